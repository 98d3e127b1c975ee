"""Part B: the metrics applied to fitted models."""

from graders.exercises.cancer import NUMBERS

__all__ = ["NUMBERS"]
