"""The usual mistakes with counts and metrics, each with the value that it gives on the instructor's data."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from graders import reference
from graders.reference import Outcomes
from graders.reference.classes import AVERAGES
from graders.reference.inputs import Label, classes_in, label_column, label_columns, positive_class
from graders.scheme.items import Mistake

SWAPPED_ARGUMENTS = "Arguments swapped"  # Many metrics are the same either way round.
_OTHER_CLASS = "Another class taken as positive"
_AVERAGED = ("precision", "recall", "specificity", "f1", "fbeta", "roc_auc", "average_precision")
_OF_SCORES = ("roc_auc", "average_precision", "log_loss", "brier")
_OF_AMOUNTS = ("mae", "mse", "rmse", "mape", "mean_error", "r2")
_MOST_CLASSES = 10  # With more, some class would match a wrong answer by chance.
# The metric that is often worked out in place of each, and the question that tells them apart.
_CONFUSED = {
    "precision": ("recall", "Precision divides by the rows that were predicted positive."),
    "recall": ("precision", "Recall divides by the rows that are truly positive."),
    "specificity": ("recall", "Specificity is about the rows that are truly negative."),
    "balanced_accuracy": ("accuracy", "Balanced accuracy weighs each class equally, whatever its size."),
    "rmse": ("mse", "Take its square root."),
    "mse": ("rmse", "The task asks for the error before the square root."),
    "mae": ("mean_error", "Errors of opposite sign cancel unless you take their absolute values."),
    "average_precision": ("roc_auc", "Average precision sums up the precision-recall curve."),
}
_SPELLED = {"rmse": "the RMSE", "mse": "the MSE", "mean_error": "the mean error", "roc_auc": "the ROC AUC"}

Slip = tuple[str, str, Callable[[], Any]]  # A title, a message, and how to work out its value.


def of_counts(y_true: Any, y_pred: Any, positive: Label | None) -> Iterator[Mistake]:
    chosen = positive_class(positive, *label_columns(y_true, y_pred))
    right, each = Outcomes.of(y_true, y_pred, chosen), reference.class_counts(y_true, y_pred)
    yield Mistake(
        "FP and FN swapped",
        f"Your FP and FN are swapped. A false negative is a row of the class {chosen!r} that the model "
        "called something else: which rows are those?",
        right.errors_swapped(),
    )
    for label, counts in list(each.items())[:_MOST_CLASSES]:
        if label != chosen:
            message = f"Your counts treat {label!r} as the positive class. Here it is {chosen!r}."
            yield Mistake(_OTHER_CLASS, message, counts)
    if len(each) == 2:
        # What `tp, fp, fn, tn` and `tp, tn, fp, fn` make of (tn, fp, fn, tp).
        for unpacked in (
            replace(right, tp=right.tn, tn=right.tp),
            Outcomes(right.tn, right.fn, right.tp, right.fp),
        ):
            yield Mistake(
                "ravel() unpacked in the wrong order",
                "These are the four counts, under the wrong names. `confusion_matrix(...).ravel()` reads the "
                "matrix row by row, with the classes in sorted order: which outcome comes first?",
                unpacked,
            )


def of_metric(
    name: str, metric: str, y_true: Any, y_pred: Any, options: Mapping[str, Any]
) -> Iterator[Mistake]:
    for title, message, work_out in _slips(f"`{name}`", metric, y_true, y_pred, options):
        with suppress(ValueError):  # On these data that slip gives an error, and no value to recognise.
            yield Mistake(title, message, work_out(), 0.5 if title.startswith("A percentage") else 0.0)


def _slips(name: str, metric: str, y_true: Any, y_pred: Any, options: Mapping[str, Any]) -> Iterator[Slip]:
    def with_(
        truth: Any = y_true, given: Any = y_pred, metric: str = metric, **changes: Any
    ) -> Callable[[], Any]:
        return lambda: getattr(reference, metric)(truth, given, **{**options, **changes})

    swapped = f"{name} is what you get with the predictions first. The true values come first."
    if metric not in _OF_SCORES:
        yield SWAPPED_ARGUMENTS, swapped, with_(y_pred, y_true)
    if metric in _CONFUSED:
        other, advice = _CONFUSED[metric]
        title = f"{_SPELLED.get(other, other)} for {metric.replace('_', ' ')}".removeprefix("the ")
        yield (
            title[0].upper() + title[1:],
            f"{name} is {_SPELLED.get(other, other)}. {advice}",
            with_(metric=other),
        )
    if metric == "mape":
        yield "A percentage for a fraction", f"Give {name} as a fraction.", lambda: 100 * with_()()
    if metric == "f1":
        parts = [with_(metric=part) for part in ("precision", "recall")]
        message = f"{name} is the plain mean of precision and recall. F1 is their harmonic mean."
        yield "Arithmetic mean for F1", message, lambda: sum(part() for part in parts) / 2
    if metric in _OF_AMOUNTS:
        return
    classes = classes_in(label_column(y_true, "true labels"), labels=options.get("labels"))
    asked = options.get("average")
    if metric in _AVERAGED:
        wanted = f"the {asked} average" if asked else "the positive class alone"
        for average in (one for one in AVERAGES if one != asked):
            message = f"{name} is the {average} average. The task asks for {wanted}."
            yield "The wrong average", message, with_(average=average, positive=None)
        if asked and len(classes) == 2:
            message = f"{name} is for one class alone. The task asks for {wanted}."
            yield "The wrong average", message, with_(average=None, positive=classes[1])
    if metric in _AVERAGED + _OF_SCORES and not asked:
        # Log loss and the Brier score of a whole table have no positive class.
        chosen = options.get("positive", 1 if metric in _AVERAGED or np.ndim(y_pred) == 1 else None)
        for label in (one for one in classes[:_MOST_CLASSES] if chosen is not None and one != chosen):
            message = f"{name} treats {label!r} as the positive class. Here it is {chosen!r}."
            if not (metric in _OF_SCORES and len(classes) == 2):
                yield _OTHER_CLASS, message, with_(positive=label)
    if metric in _OF_SCORES:
        scores = np.asarray(y_pred, dtype=float)
        by_class = scores.ndim == 2 and scores.shape[1] > 1
        probabilities = scores.min() >= 0 and scores.max() <= 1
        hard = np.eye(scores.shape[1])[scores.argmax(axis=1)] if by_class else scores > 0.5 * probabilities
        message = f"{name} comes from hard predictions. It needs scores, such as those of `predict_proba`."
        yield "Hard predictions for scores", message, with_(given=hard)
        if len(classes) == 2 and not asked:
            message = f"{name} pairs one class with the other's scores. Which column is the positive class?"
            yield _OTHER_CLASS, message, with_(given=1 - scores)
