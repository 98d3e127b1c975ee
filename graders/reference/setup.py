"""The choices behind a model's results. Each field is one that students get wrong."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

Choice = TypeVar("Choice")


@dataclass(frozen=True)
class Setup:
    """The default is what the tasks state. None means "as the task says"."""

    housing: Path | None = None  # The released data file.
    cache: Path | None = None  # Where slow results are kept between runs.
    fits: Path | None = None  # The fit store, which the reference shares with students' code.
    original_coding: bool = False  # Malignant is 0, as scikit-learn has it. Just as right.
    benign_positive: bool = False
    scaled: bool = True
    max_iter: int | None = None  # Of the logistic regression. It matters only with no scaler.
    stratified: bool | None = None  # Of the split.
    test_size: float | None = None
    shuffled_folds: bool | None = None
    stratified_folds: bool = True
    split_seed: int | None = None  # Of the split and the folds.
    model_seed: int | None = None
    fitted_on: Literal["train", "test", "all"] = "train"
    scored_on: Literal["test", "train"] = "test"


def chosen(own: Choice | None, stated: Choice) -> Choice:
    return stated if own is None else own
