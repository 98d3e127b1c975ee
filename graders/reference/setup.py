"""The choices behind a model's results. Each field is one that students get wrong."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Setup:
    """The default is what the tasks state. None means "as the task says"."""

    housing: Path | None = None  # The released data file.
    cache: Path | None = None  # Where slow results are kept between runs.
    original_coding: bool = False  # Malignant is 0, as scikit-learn has it. Just as right.
    benign_positive: bool = False
    scaled: bool = True
    stratified: bool | None = None
    test_size: float | None = None
    shuffled_folds: bool = True
    split_seed: int | None = None  # Of the split and the folds.
    model_seed: int | None = None
