"""F2: the four metrics by hand."""

import graders as g
from graders.compare.values import Values
from graders.kit.forms import COUNT, RATE
from graders.reference.outcomes import Outcomes
from graders.scheme import mistakes
from graders.scheme.items import Item, Mistake

PREDICTED = [1, 0, 1, 1, 0, 1, 0, 0]
TRUE = [1, 0, 0, 1, 0, 1, 1, 0]
OUTCOMES = Outcomes.of(TRUE, PREDICTED)

by_hand = Item(
    "f2_by_hand",
    points=4,
    asks=Values(tp=COUNT, fp=COUNT, fn=COUNT, tn=COUNT, accuracy=RATE, precision=RATE, recall=RATE, f1=RATE),
    expect=OUTCOMES.counts() | OUTCOMES.rates(),
    hints=[
        "Count the four outcomes first, as in exercise 1. They must add up to the number of rows.",
        "Let Python do the sums, with brackets round each bottom line: `a / (a + b)`. Work out F1 last.",
        "To confirm, compare your number with a call such as `precision_score(true_labels, "
        "predicted_labels)`.",
    ],
    # These rows are symmetric, so that swapping the errors or the classes changes nothing.
    mistakes=[
        Mistake(
            "The 2 left out of F1",
            "Your F1 is lower than both precision and recall, but a mean lies between them. "
            "Check the formula.",
            {"f1": OUTCOMES.f1 / 2},
        )
    ],
    follows=[mistakes.rates_follow_counts("f2_by_hand"), mistakes.f1_follows_rates("f2_by_hand")],
    invariant=mistakes.counts_add_up(OUTCOMES.total, "rows"),
)


@g.exercise(
    "f2",
    title="2. Precision, recall and F1",
    subject="metrics",
    imports=["from sklearn.metrics import accuracy_score, f1_score, precision_score, recall_score"],
)
def mark_scheme() -> g.MarkScheme:
    return [by_hand, g.TextValues(**{"predicted": PREDICTED, "truth": TRUE, "o": OUTCOMES})]
