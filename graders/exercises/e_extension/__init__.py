"""Part E: beyond the standard metrics."""

from graders.exercises.cancer import NUMBERS

__all__ = ["NUMBERS"]
