"""Metrics of predicted probabilities.

Give one probability for each row, that of the `positive` class. Or give a column for each class, as
`predict_proba` does: in sorted order, or in the order of `labels`.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from graders.reference.inputs import Floats, Label, class_columns, scored_rows

_SUM_SLACK = 1e-4  # Leaves room for float32.
_LEAST = float(np.finfo(float).eps)


def log_loss(
    y_true: ArrayLike,
    probabilities: ArrayLike,
    *,
    positive: Label | None = None,
    labels: Iterable[Label] | None = None,
) -> float:
    """The mean of -ln(the probability given to the true class). As in scikit-learn, 0 counts as 2e-16."""
    is_class, table = _table(y_true, probabilities, positive, labels)
    return float(-np.mean(np.log(np.clip(table[is_class], _LEAST, 1 - _LEAST))))


def brier(
    y_true: ArrayLike,
    probabilities: ArrayLike,
    *,
    positive: Label | None = None,
    labels: Iterable[Label] | None = None,
) -> float:
    """The mean squared error of the probabilities: of one class if there are two, else summed over all."""
    is_class, table = _table(y_true, probabilities, positive, labels)
    summed = float(np.mean(np.sum((table - is_class) ** 2, axis=1)))
    return summed / 2 if table.shape[1] == 2 else summed


@dataclass(frozen=True)
class CalibrationBins:
    """One entry for each bin that holds a row, from the lowest probabilities to the highest."""

    predicted: Floats  # The mean probability.
    observed: Floats  # The share of rows that are positive.
    rows: NDArray[np.int64]


def calibration_bins(
    y_true: ArrayLike,
    probabilities: ArrayLike,
    *,
    bins: int = 5,
    strategy: str = "uniform",
    positive: Label | None = None,
    labels: Iterable[Label] | None = None,
) -> CalibrationBins:
    """Bins of equal width ("uniform") or with equal rows ("quantile"). Each includes its upper edge."""
    if strategy not in ("uniform", "quantile"):
        raise ValueError(f'strategy must be "uniform" or "quantile", not {strategy!r}')
    if bins < 1 or bins != int(bins):
        raise ValueError("bins must be a whole number, 1 or more")
    is_positive, scores = scored_rows(y_true, probabilities, positive, labels)
    _require_probabilities(scores)
    edges = np.linspace(0, 1, int(bins) + 1)
    if strategy == "quantile":
        edges = np.percentile(scores, edges * 100)
    _, place, rows = np.unique(np.searchsorted(edges[1:-1], scores), return_inverse=True, return_counts=True)
    return CalibrationBins(np.bincount(place, scores) / rows, np.bincount(place, is_positive) / rows, rows)


def _table(
    y_true: ArrayLike, probabilities: ArrayLike, positive: Label | None, labels: Iterable[Label] | None
) -> tuple[NDArray[np.bool_], Floats]:
    """For each row and class: whether it is the true class, and its probability."""
    if positive is None and np.shape(probabilities)[1:] not in ((), (1,)):
        _, is_class, table = class_columns(y_true, probabilities, labels)
    else:
        is_positive, scores = scored_rows(y_true, probabilities, positive, labels)
        is_class, table = np.column_stack([~is_positive, is_positive]), np.column_stack([1 - scores, scores])
    _require_probabilities(table)
    if np.abs(table.sum(axis=1) - 1).max() > _SUM_SLACK:
        raise ValueError("each row's probabilities must add up to 1")
    return is_class, table


def _require_probabilities(values: Floats) -> None:
    if values.min() < 0 or values.max() > 1:
        raise ValueError("probabilities must lie between 0 and 1")
