"""F5: mending a function that swaps the two errors."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import graders as g
from graders.compare.expected import AnyOf
from graders.compare.values import Values
from graders.kit.forms import RATE, function, sequence
from graders.reference.outcomes import Outcomes
from graders.scheme.items import Item, Mistake

NAME = "precision_recall_f1"
PROBES = [
    (9, 1, 6),
    (5, 15, 2),
    (7, 0, 4),
    (30, 12, 0),
]  # FP and FN differ in each, or the swap would not show.
BROKEN = """\
# Mend this function, then run the cell.
def precision_recall_f1(tp, fp, fn):
    precision = tp / (tp + fn)
    recall = tp / (tp + fp)
    f1 = 2 * precision * recall / (precision + recall)
    return precision, recall, f1
"""


def scores(outcomes: Outcomes) -> list[float]:
    return [outcomes.precision, outcomes.recall, outcomes.f1]


def computing(result: Callable[[Outcomes], list[float]]) -> dict[str, Any]:
    return {NAME: lambda tp, fp, fn: result(Outcomes(tp, fp, fn, tn=0))}


debug = Item(
    "f5_debug",
    points=2,
    asks=Values(precision_recall_f1=function("tp, fp, fn", PROBES, sequence(RATE, RATE, RATE))),
    expect=computing(scores),
    hints=[
        "Try a model that raises no false alarm but misses a lot. What must its precision be?",
        "Hold each line against the formulas in exercise 2. More than one line may need a change.",
    ],
    mistakes=[
        Mistake(
            "Precision and recall swapped",
            "The function still gives recall where precision belongs, and the other way round.",
            computing(lambda right: scores(right.errors_swapped())),
        ),
        Mistake(
            "Only one line mended",
            "Precision and recall now come out equal on every input, so both divide by the same thing. "
            "One line is mended, and one is not.",
            AnyOf(
                computing(lambda right: scores(replace(right, fn=right.fp))),
                computing(lambda right: scores(replace(right, fp=right.fn))),
            ),
        ),
        Mistake(
            "Arithmetic mean for F1",
            "Your F1 is now the ordinary average of precision and recall. That line was right as it stood.",
            computing(lambda right: [right.precision, right.recall, (right.precision + right.recall) / 2]),
        ),
    ],
    stub=BROKEN,
)


@g.exercise("f5", title="5. Find the bug", subject="metrics")
def mark_scheme() -> g.MarkScheme:
    return [debug]
