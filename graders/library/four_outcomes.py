"""F1: the four outcomes, on five rows."""

import graders as g
from graders.compare.values import Values
from graders.kit.forms import COUNT, RATE
from graders.reference.outcomes import Outcomes
from graders.scheme import mistakes
from graders.scheme.items import Item, Mistake

PREDICTED = [1, 0, 1, 0, 1]
TRUE = [1, 1, 1, 0, 0]
OUTCOMES = Outcomes.of(TRUE, PREDICTED)

warm_up = Item(
    "f1_warm_up",
    points=2,
    asks=Values(warm_tp=COUNT, warm_fp=COUNT, warm_fn=COUNT, warm_tn=COUNT, warm_accuracy=RATE),
    expect={**OUTCOMES.counts("warm_"), "warm_accuracy": OUTCOMES.accuracy},
    hints=[
        "Take one email at a time. The prediction gives the second word: 1 is positive and 0 is negative.",
        "The first word is true if the prediction equals the truth, and false if not. Keep a tally of each.",
    ],
    mistakes=[
        mistakes.wrong_positive_class(OUTCOMES, "warm_", positive="1, spam"),
        Mistake(
            "Error rate for accuracy",
            "`warm_accuracy` is the share of predictions that were wrong. "
            "Accuracy counts those that were right.",
            {"warm_accuracy": 1 - OUTCOMES.accuracy},
        ),
        Mistake(
            "A count for a share",
            "`warm_accuracy` is the number of right predictions. "
            "Accuracy is their share of all the predictions.",
            {"warm_accuracy": OUTCOMES.tp + OUTCOMES.tn},
        ),
    ],
    follows=[mistakes.rates_follow_counts("f1_warm_up", "warm_")],
    invariant=mistakes.counts_add_up(OUTCOMES.total, "emails", "warm_"),
)


@g.exercise("f1", title="1. Four ways to be right or wrong", subject="counts")
def mark_scheme() -> g.MarkScheme:
    return [warm_up, g.TextValues(**{"predicted": PREDICTED, "truth": TRUE, "o": OUTCOMES})]
