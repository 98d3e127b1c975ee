"""F4: counting outcomes in code."""

from collections.abc import Callable, Sequence
from typing import Any

import graders as g
from graders.compare.values import Values
from graders.kit.forms import COUNT, function, keyed
from graders.reference.outcomes import Outcomes
from graders.scheme import mistakes
from graders.scheme.items import Item, Mistake

NAME = "confusion_counts"
KEYS = ("TP", "FP", "FN", "TN")
# True labels, then predictions.
PROBES = [
    ([1, 1, 0, 0, 0], [1, 0, 0, 0, 0]),
    ([0, 1, 0, 1, 1, 0, 1], [1, 1, 1, 0, 1, 1, 1]),
    ([1, 1, 1, 0, 1, 0], [0, 0, 1, 0, 0, 0]),
    ([1, 1, 1], [1, 0, 0]),
    ([0, 0, 0], [0, 0, 0]),
]


def counting(twist: Callable[[Outcomes], Outcomes] = lambda right: right) -> Callable[..., Any]:
    def confusion_counts(y_true: Sequence[int], y_pred: Sequence[int]) -> dict[str, int]:
        return dict(zip(KEYS, twist(Outcomes.of(y_true, y_pred)).counts().values(), strict=True))

    return confusion_counts


counts = Item(
    "f4_counts",
    points=3,
    asks=Values(confusion_counts=function("y_true, y_pred", PROBES, keyed(KEYS, COUNT))),
    expect={NAME: counting()},
    hints=[
        "Start with a dict that holds 0 under each of the four keys.",
        "`for truth, prediction in zip(y_true, y_pred):` takes the rows in pairs. "
        "Add 1 under the key that fits.",
        "End with `return`. A function that only prints its result returns `None`.",
    ],
    mistakes=[
        Mistake(
            "FP and FN swapped",
            "Your function swaps FP and FN. The second word of each name is the prediction, not the truth.",
            {NAME: counting(Outcomes.errors_swapped)},
        ),
        Mistake(
            "The other class taken as positive",
            "Your function treats 0 as the positive class. Here positive means 1.",
            {NAME: counting(Outcomes.other_class)},
        ),
        Mistake(
            "TP and TN swapped",
            "Your function swaps TP and TN. If it unpacks `ravel()`, that starts with class 0.",
            {NAME: counting(lambda right: right.other_class().errors_swapped())},
        ),
        mistakes.crash_on_one_class({NAME: mistakes.needing_both_classes(counting())}),
    ],
)


@g.exercise("f4", title="4. Count them in code", subject="counts")
def mark_scheme() -> g.MarkScheme:
    return [counts]
