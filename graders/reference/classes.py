"""Metrics of predicted classes: two or more, labelled by numbers or by text.

For two classes, or for one class against the rest, name the `positive` one. To sum up all classes, give
`average`: "macro" weighs them equally, "weighted" by their true rows, and "micro" pools their counts.
"""

import math
from collections.abc import Callable, Iterable
from statistics import fmean

import numpy as np
from numpy.typing import ArrayLike, NDArray

from graders.reference.inputs import Label, classes_in, label_columns
from graders.reference.outcomes import Outcomes, ratio

AVERAGES = ("macro", "weighted", "micro")
Labels = Iterable[Label] | None


def confusion_matrix(y_true: ArrayLike, y_pred: ArrayLike, *, labels: Labels = None) -> NDArray[np.int64]:
    """A row for each true class and a column for each predicted one, sorted or in the order of `labels`.

    >>> confusion_matrix(["cat", "dog", "dog"], ["cat", "cat", "dog"]).tolist()
    [[1, 0], [1, 1]]
    """
    truth, predicted = label_columns(y_true, y_pred)
    place = {label: index for index, label in enumerate(classes_in(truth, predicted, labels=labels))}
    rows, columns = ([place[label] for label in column.tolist()] for column in (truth, predicted))
    matrix = np.zeros((len(place), len(place)), dtype=np.int64)
    np.add.at(matrix, (rows, columns), 1)
    return matrix


def class_counts(y_true: ArrayLike, y_pred: ArrayLike, *, labels: Labels = None) -> dict[Label, Outcomes]:
    """TP, FP, FN and TN for each class against the rest."""
    classes = classes_in(*label_columns(y_true, y_pred), labels=labels)
    matrix = confusion_matrix(y_true, y_pred, labels=classes)
    tp = matrix.diagonal()
    fp, fn = matrix.sum(axis=0) - tp, matrix.sum(axis=1) - tp
    rows = np.column_stack([tp, fp, fn, matrix.sum() - tp - fp - fn]).tolist()
    return {label: Outcomes(*row) for label, row in zip(classes, rows, strict=True)}


def accuracy(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """The share of rows whose class was predicted."""
    truth, predicted = label_columns(y_true, y_pred)
    return float(np.mean(truth == predicted))


def precision(
    y_true: ArrayLike, y_pred: ArrayLike, *, positive: Label | None = None, average: str | None = None
) -> float:
    """TP / (TP + FP)."""
    return _rate(lambda counts: counts.precision, y_true, y_pred, positive, average)


def recall(
    y_true: ArrayLike, y_pred: ArrayLike, *, positive: Label | None = None, average: str | None = None
) -> float:
    """TP / (TP + FN)."""
    return _rate(lambda counts: counts.recall, y_true, y_pred, positive, average)


def specificity(
    y_true: ArrayLike, y_pred: ArrayLike, *, positive: Label | None = None, average: str | None = None
) -> float:
    """TN / (TN + FP)."""
    return _rate(lambda counts: counts.specificity, y_true, y_pred, positive, average)


def f1(
    y_true: ArrayLike, y_pred: ArrayLike, *, positive: Label | None = None, average: str | None = None
) -> float:
    """The harmonic mean of precision and recall."""
    return fbeta(y_true, y_pred, beta=1, positive=positive, average=average)


def fbeta(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    beta: float,
    positive: Label | None = None,
    average: str | None = None,
) -> float:
    """Like F1, but recall counts `beta` times as much as precision."""
    return _rate(lambda counts: counts.fbeta(beta), y_true, y_pred, positive, average)


def balanced_accuracy(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """The mean recall of the classes that have a true row."""
    return fmean(counts.recall for counts in class_counts(y_true, y_pred).values() if counts.positives)


def mcc(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Matthews' correlation between the true and predicted classes. It is 0 if either never varies."""
    right, rows, true, predicted = _margins(y_true, y_pred)
    spread = (rows**2 - _dot(true, true)) * (rows**2 - _dot(predicted, predicted))
    return ratio(right * rows - _dot(true, predicted), math.sqrt(spread))


def kappa(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Cohen's kappa: agreement beyond chance, as a share of the most that there could be."""
    right, rows, true, predicted = _margins(y_true, y_pred)
    if len(true) == 1:
        raise ValueError("kappa needs two classes: with one, chance agrees every time")
    by_chance = _dot(true, predicted)
    return (right * rows - by_chance) / (rows**2 - by_chance)


def _rate(
    rate: Callable[[Outcomes], float],
    y_true: ArrayLike,
    y_pred: ArrayLike,
    positive: Label | None,
    average: str | None,
) -> float:
    if average is None:
        if positive is None and len(class_counts(y_true, y_pred)) > 2:
            raise ValueError('with more than two classes, give average="macro" or the like, or positive=')
        return rate(Outcomes.of(y_true, y_pred, positive))
    if average not in AVERAGES:
        raise ValueError(f"average must be one of {', '.join(AVERAGES)}, not {average!r}")
    if positive is not None:
        raise ValueError("an average is over all classes, so give either average or positive")
    each = class_counts(y_true, y_pred).values()
    if average == "micro":
        return rate(Outcomes(*(sum(counts.counts()[name] for counts in each) for name in Outcomes.NAMES)))
    return fmean(map(rate, each), [counts.positives if average == "weighted" else 1 for counts in each])


def _margins(y_true: ArrayLike, y_pred: ArrayLike) -> tuple[int, int, list[int], list[int]]:
    """Rows that are right, all rows, and each class's true and predicted rows, as unbounded integers."""
    matrix = confusion_matrix(y_true, y_pred)
    return int(matrix.trace()), int(matrix.sum()), matrix.sum(axis=1).tolist(), matrix.sum(axis=0).tolist()


def _dot(first: list[int], second: list[int]) -> int:
    return sum(a * b for a, b in zip(first, second, strict=True))
