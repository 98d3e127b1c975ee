"""What happens as the threshold moves. A row is flagged when its score is at least the threshold."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from graders.reference.outcomes import Outcomes

Floats = NDArray[np.float64]


def sweep(y_true: ArrayLike, scores: ArrayLike, thresholds: Iterable[float]) -> list[Outcomes]:
    positive = np.asarray(y_true) == 1
    flagged = np.asarray(scores) >= np.array(list(thresholds)).reshape(-1, 1)
    positives, negatives = int(positive.sum()), int((~positive).sum())
    found = zip(
        (flagged & positive).sum(axis=1).tolist(), (flagged & ~positive).sum(axis=1).tolist(), strict=True
    )
    return [Outcomes(tp, fp, positives - tp, negatives - fp) for tp, fp in found]


def roc_points(y_true: ArrayLike, scores: ArrayLike) -> tuple[Floats, Floats]:
    """False and true positive rates, from flagging no row to flagging all."""
    tp, fp = _flagged_at_each_score(y_true, scores)
    if not tp[-1] or not fp[-1]:
        raise ValueError("a ROC curve needs rows of both classes")
    return np.r_[0.0, fp / fp[-1]], np.r_[0.0, tp / tp[-1]]


def roc_auc(y_true: ArrayLike, scores: ArrayLike) -> float:
    false_rate, true_rate = roc_points(y_true, scores)
    return float(np.sum(np.diff(false_rate) * (true_rate[1:] + true_rate[:-1]) / 2))


def precision_recall_points(y_true: ArrayLike, scores: ArrayLike) -> tuple[Floats, Floats]:
    """Recalls and precisions, by rising recall. By convention the curve starts at precision 1."""
    tp, fp = _flagged_at_each_score(y_true, scores)
    if not tp[-1]:
        raise ValueError("a precision-recall curve needs a positive row")
    return np.r_[0.0, tp / tp[-1]], np.r_[1.0, tp / (tp + fp)]


def average_precision(y_true: ArrayLike, scores: ArrayLike) -> float:
    """Each threshold's precision, weighted by the recall that it adds."""
    recalls, precisions = precision_recall_points(y_true, scores)
    return float(np.sum(np.diff(recalls) * precisions[1:]))


def _flagged_at_each_score(y_true: ArrayLike, scores: ArrayLike) -> tuple[Floats, Floats]:
    """True and false positives with each distinct score as the threshold, highest first."""
    positive = np.asarray(y_true) == 1
    _, rank = np.unique(-np.asarray(scores, dtype=float), return_inverse=True)
    return np.cumsum(np.bincount(rank, weights=positive)), np.cumsum(np.bincount(rank, weights=~positive))
