"""29.2: the four outcomes and the four metrics, by hand."""

import graders as g
from graders.compare.values import Values
from graders.kit.forms import COUNT, RATE
from graders.reference.outcomes import Outcomes
from graders.scheme import mistakes
from graders.scheme.items import Item

PATIENTS = Outcomes(tp=5, fp=2, fn=3, tn=10)
other_class = mistakes.wrong_positive_class(PATIENTS, positive="ill")

counts = Item(
    "ex29_2_counts",
    points=4,
    asks=Values(tp=COUNT, fp=COUNT, fn=COUNT, tn=COUNT),
    expect=PATIENTS.counts(),
    hints=[
        "Each row of the table is one of the four outcomes. "
        "Ask first what the model said, then whether it was right.",
        "A range includes both its ends: patients 31 to 34 would be four people.",
    ],
    mistakes=[
        mistakes.swapped_errors(PATIENTS, miss="an ill patient whom the model called well"),
        other_class,
    ],
    invariant=mistakes.counts_add_up(PATIENTS.total, "patients"),
)

metrics = Item(
    "ex29_2_metrics",
    points=4,
    asks=Values(accuracy=RATE, precision=RATE, recall=RATE, f1=RATE),
    expect=PATIENTS.rates(),
    hints=[
        "Precision and recall have the same top line. They differ in whom they divide by.",
        "Let Python do the sums, with brackets round each bottom line: `a / (a + b)`. Work out F1 last.",
    ],
    mistakes=[
        mistakes.swapped_precision_recall(PATIENTS),
        mistakes.arithmetic_f1(PATIENTS),
        mistakes.specificity_for_recall(PATIENTS),
        mistakes.averaged_rates(PATIENTS),
        other_class,
    ],
    follows=[mistakes.rates_follow_counts(counts.id), mistakes.f1_follows_rates("ex29_2_metrics")],
)


@g.exercise("ex29_2", title="29.2 Counting outcomes", subject="counts")
def mark_scheme() -> g.MarkScheme:
    return [counts, metrics, g.TextValues(**{"patients": PATIENTS})]
