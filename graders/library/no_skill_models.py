"""F6: what models with no skill score."""

from collections.abc import Callable

import numpy as np

import graders as g
from graders.compare.expected import AnyOf
from graders.compare.values import Values
from graders.kit.forms import RATE, keyed
from graders.reference.outcomes import METRICS, Outcomes
from graders.scheme import mistakes
from graders.scheme.items import Item, Mistake

ROWS, SEED, ILL = 100, 6, 1
LABELS, COIN_FLIPS = np.random.RandomState(SEED).randint(0, 2, size=(2, ROWS))
BASELINES = {
    "coin_metrics": Outcomes.of(LABELS, COIN_FLIPS),
    "always_one_metrics": Outcomes.of(LABELS, np.ones(ROWS)),
    "always_healthy_metrics": Outcomes(tp=0, fp=0, fn=ILL, tn=ROWS - ILL),
}


def scored(rates: Callable[[Outcomes], dict[str, float]]) -> dict[str, dict[str, float]]:
    return {name: rates(outcomes) for name, outcomes in BASELINES.items()}


baselines = Item(
    "f6_baselines",
    points=3,
    asks=Values(**dict.fromkeys(BASELINES, keyed(METRICS, RATE))),
    expect=scored(Outcomes.rates),
    hints=[
        "Write one function that takes true labels and predictions and returns the dict. "
        "Then call it three times.",
        f"`np.ones({ROWS}, dtype=int)` is a model that always says 1, and `np.zeros` gives the opposite.",
    ],
    mistakes=[
        Mistake(
            "Precision and recall swapped",
            "Precision and recall have changed places. In scikit-learn, the true labels go first.",
            scored(lambda right: right.errors_swapped().rates()),
        ),
        Mistake(
            "The other class taken as positive",
            "`always_healthy_metrics` treats healthy as the positive class. Here positive means 1, ill.",
            {"always_healthy_metrics": BASELINES["always_healthy_metrics"].other_class().rates()},
        ),
        mistakes.averaged(
            AnyOf(
                scored(lambda right: right.averaged_rates(weighted=False)),
                scored(lambda right: right.averaged_rates(weighted=True)),
            )
        ),
    ],
)


@g.exercise(
    "f6",
    title="6. Models with no skill",
    subject="baselines",
    imports=["from sklearn.metrics import accuracy_score, f1_score, precision_score, recall_score"],
)
def mark_scheme() -> g.MarkScheme:
    return [baselines, g.TextValues(**{"rows": ROWS, "seed": SEED, "ill": ILL, **BASELINES})]
