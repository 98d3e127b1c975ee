"""29.1: a model that does no better than a constant guess."""

import graders as g
from graders.compare.expected import AnyOf
from graders.compare.values import Values
from graders.kit.forms import RATE, choice
from graders.reference.outcomes import Outcomes
from graders.scheme.items import Follows, Item, Mistake, RubricLine, Written

STAY, LEAVE = 92, 8  # Out of 100 customers. The text takes staying to be the commoner.
ALWAYS = {
    "churn": Outcomes(tp=LEAVE, fp=STAY, fn=0, tn=0),
    "no churn": Outcomes(tp=0, fp=0, fn=LEAVE, tn=STAY),
}
BEST_GUESS = max(ALWAYS, key=lambda guess: ALWAYS[guess].accuracy)
BASELINE = ALWAYS[BEST_GUESS]

baseline = Item(
    "ex29_1_baseline",
    points=2,
    asks=Values(always_predict=choice(*ALWAYS), churn_recall=RATE),
    expect={"always_predict": BEST_GUESS, "churn_recall": BASELINE.recall},
    hints=[
        "There are only two such models. For each, count the customers in the picture that it gets right.",
        "For the recall, look only at the customers who leave. How many of them does your model flag?",
    ],
    mistakes=[
        Mistake(
            "The rare class as the baseline",
            "A model that says every customer will leave is right only about those who do leave. "
            "What accuracy does that give?",
            {"always_predict": "churn", "churn_recall": AnyOf(*(model.recall for model in ALWAYS.values()))},
        ),
        Mistake(
            "Accuracy for recall",
            "Your `churn_recall` is the model's accuracy. Recall looks only at the customers who leave.",
            {"churn_recall": BASELINE.accuracy},
        ),
        Mistake(
            "Share of positives for recall",
            "Your `churn_recall` is the share of customers who leave. "
            "Recall asks how many of those are flagged.",
            {"churn_recall": BASELINE.positives / BASELINE.total},
        ),
        Mistake(
            "Specificity for recall",
            "Your `churn_recall` is the recall for the customers who stay. The positive class here is churn.",
            {"churn_recall": BASELINE.specificity},
        ),
    ],
    follows=[
        Follows(
            "ex29_1_baseline",
            ["always_predict"],
            lambda own: {"churn_recall": ALWAYS[own["always_predict"]].recall},
        )
    ],
)

why = Written(
    "ex29_1_why",
    [
        RubricLine(1, "Says that a model with this accuracy may find none of the customers who leave"),
        RubricLine(1, "Names the imbalance: the large class alone makes accuracy look high"),
    ],
)


@g.exercise("ex29_1", title="29.1 When accuracy flatters", subject="baselines")
def mark_scheme() -> g.MarkScheme:
    return [
        baseline,
        why,
        g.TextValues(**{"stay": STAY, "leave": LEAVE, "baseline": BASELINE, "best_guess": BEST_GUESS}),
    ]
