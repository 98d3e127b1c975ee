"""Checks what a metric is given. Input that it cannot handle raises ValueError, and never gives a number."""

from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Label = str | int | bool


def _column(values: ArrayLike, what: str, dtype: Any = None) -> NDArray[Any]:
    column = np.asarray(values, dtype=dtype)
    if column.ndim == 2 and column.shape[1] == 1:
        column = column[:, 0]
    if column.ndim != 1:
        raise ValueError(f"the {what} must be one value for each row, but their shape is {column.shape}")
    if not column.size:
        raise ValueError(f"there are no {what}")
    return column


def label_column(values: ArrayLike, what: str) -> NDArray[Any]:
    """Class labels: all text, or all whole numbers."""
    # NumPy would turn a list of 1 and "a" into text without a word.
    column = _column(values, what, object if isinstance(values, list | tuple) else None)
    if column.dtype.kind in "biuU":
        return column
    entries = column.tolist()
    if all(isinstance(entry, str) for entry in entries):
        return column.astype(str)
    if all(isinstance(entry, bool | np.bool_) for entry in entries):
        return column.astype(bool)
    if not all(isinstance(entry, Real | np.bool_) and np.isfinite(float(entry)) for entry in entries):
        raise ValueError(f"the {what} must be all text or all whole numbers, with none missing")
    if (column.astype(float) % 1).any():
        raise ValueError(f"the {what} hold fractions. Give classes, not scores or amounts")
    return column.astype(int)


def label_columns(y_true: ArrayLike, y_pred: ArrayLike) -> tuple[NDArray[Any], NDArray[Any]]:
    truth, predicted = label_column(y_true, "true labels"), label_column(y_pred, "predictions")
    require_pairs(truth, predicted, "predictions")
    if (truth.dtype.kind == "U") != (predicted.dtype.kind == "U"):
        raise ValueError("of the true labels and the predictions, one is text and the other numbers")
    return truth, predicted


def number_array(values: ArrayLike, what: str) -> Floats:
    try:
        numbers = np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        raise ValueError(f"the {what} must be numbers") from None
    if not np.isfinite(numbers).all():
        raise ValueError(f"the {what} hold a missing or infinite value")
    return numbers


def number_column(values: ArrayLike, what: str) -> Floats:
    return _column(number_array(values, what), what)


def require_pairs(truth: NDArray[Any], other: NDArray[Any], what: str) -> None:
    if len(truth) != len(other):
        raise ValueError(f"{len(truth)} true values do not pair with {len(other)} {what}")


def classes_in(*columns: NDArray[Any], labels: Iterable[Label] | None = None) -> list[Label]:
    """The classes in sorted order, or in that of `labels`, which must leave none out."""
    seen: list[Label] = np.unique(np.concatenate(columns)).tolist()
    if labels is None:
        return seen
    listed: list[Label] = label_column(list(labels), "labels").tolist()
    if len(set(listed)) < len(listed):
        raise ValueError("labels names a class twice")
    if missing := [label for label in seen if label not in listed]:
        raise ValueError(f"labels leaves out the class {missing[0]!r}")
    return listed


def positive_class(positive: Label | None, *columns: NDArray[Any]) -> Label:
    """The class to count against the rest. Only labels of 0 and 1, or -1 and 1, need not name it."""
    seen = classes_in(*columns)
    listed = ", ".join(map(repr, seen[:8]))
    if positive is None:
        if set(seen) <= {0, 1} or set(seen) <= {-1, 1}:
            return 1
        raise ValueError(f"the classes are {listed}, so say which is positive, as in positive={seen[-1]!r}")
    # A sample of one class may simply hold no positive row.
    could_be_absent = len(seen) == 1 and isinstance(positive, str) == isinstance(seen[0], str)
    if positive not in seen and not could_be_absent:
        raise ValueError(f"the positive class {positive!r} is not among the classes, which are {listed}")
    return positive


def class_columns(
    y_true: ArrayLike, scores: ArrayLike, labels: Iterable[Label] | None
) -> tuple[list[Label], NDArray[np.bool_], Floats]:
    """For scores with a column for each class: the classes, where each is the true one, and the scores."""
    truth, table = label_column(y_true, "true labels"), number_array(scores, "scores")
    classes = classes_in(truth, labels=labels)
    if table.ndim != 2 or table.shape[1] != len(classes):
        raise ValueError(
            f"there are {len(classes)} classes, so the scores need as many columns, but their shape is "
            f"{table.shape}. If a class has no true row, list the columns' classes in labels"
        )
    require_pairs(truth, table, "rows of scores")
    return classes, truth[:, None] == np.array(classes), table


def scored_rows(
    y_true: ArrayLike, scores: ArrayLike, positive: Label | None, labels: Iterable[Label] | None = None
) -> tuple[NDArray[np.bool_], Floats]:
    """Which rows are positive, and that class's scores, taken from its column if each class has one."""
    truth, numbers = label_column(y_true, "true labels"), number_array(scores, "scores")
    if numbers.shape[1:] in ((), (1,)):
        column = number_column(numbers, "scores")
        require_pairs(truth, column, "scores")
        return truth == positive_class(positive, truth), column
    classes, is_class, table = class_columns(truth, numbers, labels)
    index = classes.index(positive_class(positive, np.array(classes)))
    return is_class[:, index], table[:, index]
