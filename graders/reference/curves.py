"""What happens as the threshold moves. A row is flagged when its score is at least the threshold.

Give one score for each row, that of the `positive` class, or a column for each class in sorted order.
"""

from collections.abc import Callable, Iterable
from statistics import fmean

import numpy as np
from numpy.typing import ArrayLike

from graders.reference.classes import AVERAGES
from graders.reference.inputs import Floats, Label, class_columns, number_array, scored_rows
from graders.reference.outcomes import Outcomes


def sweep(
    y_true: ArrayLike, scores: ArrayLike, thresholds: Iterable[float], *, positive: Label | None = None
) -> list[Outcomes]:
    """The four counts at each threshold."""
    is_positive, column = scored_rows(y_true, scores, positive)
    flagged = column >= np.array(list(thresholds), dtype=float).reshape(-1, 1)
    positives, negatives = int(is_positive.sum()), int((~is_positive).sum())
    tps, fps = ((flagged & rows).sum(axis=1).tolist() for rows in (is_positive, ~is_positive))
    return [Outcomes(tp, fp, positives - tp, negatives - fp) for tp, fp in zip(tps, fps, strict=True)]


def roc_points(
    y_true: ArrayLike, scores: ArrayLike, *, positive: Label | None = None
) -> tuple[Floats, Floats]:
    """False and true positive rates, from flagging no row to flagging all."""
    tp, fp = _flagged_at_each_score(y_true, scores, positive)
    if not tp[-1] or not fp[-1]:
        raise ValueError("a ROC curve needs rows of both classes")
    return np.r_[0.0, fp / fp[-1]], np.r_[0.0, tp / tp[-1]]


def precision_recall_points(
    y_true: ArrayLike, scores: ArrayLike, *, positive: Label | None = None
) -> tuple[Floats, Floats]:
    """Recalls and precisions, by rising recall. By convention the curve starts at precision 1."""
    tp, fp = _flagged_at_each_score(y_true, scores, positive)
    if not tp[-1]:
        raise ValueError("a precision-recall curve needs a positive row")
    return np.r_[0.0, tp / tp[-1]], np.r_[1.0, tp / (tp + fp)]


def roc_auc(
    y_true: ArrayLike,
    scores: ArrayLike,
    *,
    positive: Label | None = None,
    average: str | None = None,
    labels: Iterable[Label] | None = None,
) -> float:
    """The area under the ROC curve. With `average`, that of each class against the rest, averaged."""

    def area(is_positive: ArrayLike, column: ArrayLike) -> float:
        false_rate, true_rate = roc_points(is_positive, column)
        return float(np.sum(np.diff(false_rate) * (true_rate[1:] + true_rate[:-1]) / 2))

    return _area(area, y_true, scores, positive, average, labels)


def average_precision(
    y_true: ArrayLike,
    scores: ArrayLike,
    *,
    positive: Label | None = None,
    average: str | None = None,
    labels: Iterable[Label] | None = None,
) -> float:
    """Each threshold's precision, weighted by the recall that it adds. `average` is as for `roc_auc`."""

    def area(is_positive: ArrayLike, column: ArrayLike) -> float:
        recalls, precisions = precision_recall_points(is_positive, column)
        return float(np.sum(np.diff(recalls) * precisions[1:]))

    return _area(area, y_true, scores, positive, average, labels)


def _area(
    area: Callable[[ArrayLike, ArrayLike], float],
    y_true: ArrayLike,
    scores: ArrayLike,
    positive: Label | None,
    average: str | None,
    labels: Iterable[Label] | None,
) -> float:
    if average is None:
        if positive is None and number_array(scores, "scores").shape[1:] > (2,):
            raise ValueError('with more than two classes, give average="macro" or the like, or positive=')
        return area(*scored_rows(y_true, scores, positive, labels))
    if average not in AVERAGES:
        raise ValueError(f"average must be one of {', '.join(AVERAGES)}, not {average!r}")
    if positive is not None:
        raise ValueError("an average is over all classes, so give either average or positive")
    _, is_class, table = class_columns(y_true, scores, labels)
    if average == "micro":
        return area(is_class.ravel(), table.ravel())
    weights = is_class.sum(axis=0).tolist() if average == "weighted" else None
    return fmean(list(map(area, is_class.T, table.T)), weights)


def _flagged_at_each_score(
    y_true: ArrayLike, scores: ArrayLike, positive: Label | None
) -> tuple[Floats, Floats]:
    """True and false positives with each distinct score as the threshold, highest first."""
    is_positive, column = scored_rows(y_true, scores, positive)
    _, rank = np.unique(-column, return_inverse=True)
    return np.cumsum(np.bincount(rank, is_positive)), np.cumsum(np.bincount(rank, ~is_positive))
