"""29.10: precision and recall as the threshold moves."""

from collections.abc import Sequence

import numpy as np

import graders as g
from graders.common.settings import Tolerances
from graders.compare.expected import AnyOf
from graders.compare.numbers import same_number
from graders.compare.plots import Curve, ThresholdPlot
from graders.compare.values import Values
from graders.kit.forms import RATE, sequence
from graders.reference.outcomes import Outcomes
from graders.reference.setup import Setup
from graders.scheme import mistakes
from graders.scheme.items import Follows, Item, Mistake, Own, RubricLine, Written

from .shared import cancer

THRESHOLDS = (0.3, 0.4, 0.5, 0.6, 0.7)
TRIAL = cancer.TRIALS["logistic"]
ONE_FOR_EACH = sequence(*[RATE] * len(THRESHOLDS))


def lists(sweep: Sequence[Outcomes]) -> dict[str, list[float]]:
    return {"precisions": [o.precision for o in sweep], "recalls": [o.recall for o in sweep]}


def rates(setup: Setup) -> dict[str, list[float]]:
    return lists(TRIAL.sweep(THRESHOLDS, setup))


def averages(setup: Setup) -> AnyOf:
    sweep = TRIAL.sweep(THRESHOLDS, setup)
    both = ([o.averaged_rates(weighted=weighted) for o in sweep] for weighted in (False, True))
    return AnyOf(
        *({f"{name}s": [at[name] for at in one] for name in ("precision", "recall")} for one in both)
    )


def lines(found: Own) -> dict[str, Curve]:
    return {name: Curve(THRESHOLDS, found[f"{name}s"]) for name in ("precision", "recall")}


def chart(setup: Setup) -> dict[str, Curve]:
    scores = np.unique(TRIAL.scored(setup).scores).tolist()
    found, dense = rates(setup), lists(TRIAL.sweep(scores, setup))
    return {
        name: Curve(THRESHOLDS, found[f"{name}s"], sweep=Curve(scores, dense[f"{name}s"]))
        for name in ("precision", "recall")
    }


def with_highest(values: Sequence[float]) -> dict[str, AnyOf]:
    best = [threshold for threshold, value in zip(THRESHOLDS, values, strict=True) if value == max(values)]
    return {"chosen_threshold": AnyOf(*best)}


def recalls_count_whole_rows(own: Own, setup: Setup, tolerances: Tolerances) -> bool:
    positives, _ = TRIAL.class_sizes(setup)
    return "recalls" in own and all(
        same_number("rate", recall, round(recall * positives) / positives, tolerances)
        for recall in own["recalls"]
    )


metrics = Item(
    "ex29_10_metrics",
    points=5,
    asks=Values(precisions=ONE_FOR_EACH, recalls=ONE_FOR_EACH),
    expect=rates,
    hints=[
        "You need only one fitted model. What changes is how you turn its probabilities into predictions.",
        "`probabilities >= t` gives the predictions at threshold `t`. Pass them to `precision_score` and "
        "`recall_score`, after the true labels.",
        "Check yourself: as the threshold rises, recall can fall or stay level but never rise.",
    ],
    mistakes=[
        Mistake(
            "Precision and recall swapped",
            "`precisions` and `recalls` have changed places. In scikit-learn, the true labels go first.",
            lambda setup: mistakes.swapped(rates(setup)),
        ),
        Mistake(
            "The threshold not applied",
            "Your values are the same at every threshold, as they are when the predictions come from "
            "`predict`. Compare the probabilities with each threshold yourself.",
            lambda setup: lists([TRIAL.outcomes(setup)] * len(THRESHOLDS)),
        ),
        Mistake(
            "Specificity for recall",
            "`recalls` holds the share of benign tumours that were cleared, which is called specificity. "
            "Recall is about the malignant ones.",
            lambda setup: {"recalls": [o.specificity for o in TRIAL.sweep(THRESHOLDS, setup)]},
        ),
        cancer.wrong_column(lambda setup: lists(TRIAL.sweep(THRESHOLDS, setup, wrong_column=True))),
        mistakes.averaged(averages),
        cancer.on_training_rows(rates),
        cancer.fitted_on_test_rows(rates),
    ],
    setups=TRIAL.setups,
    setups_at_once=2,
    could_come_from=recalls_count_whole_rows,
)

plot = Item(
    "ex29_10_plot",
    points=3,
    asks=ThresholdPlot(THRESHOLDS),
    expect=chart,
    hints=[
        "Call `plt.plot` twice, each time with the thresholds as x and with a `label=`.",
        "Then add `plt.legend()`, `plt.xlabel(...)` and `plt.ylabel(...)`.",
    ],
    mistakes=[
        Mistake(
            "Precision and recall swapped",
            "The line that your legend calls precision is recall, and the other way round.",
            lambda setup: mistakes.swapped(chart(setup)),
        ),
        cancer.wrong_column(lambda setup: lines(lists(TRIAL.sweep(THRESHOLDS, setup, wrong_column=True)))),
        cancer.on_training_rows(chart),
    ],
    setups=TRIAL.setups,
    follows=[Follows(metrics.id, ["precisions", "recalls"], lines)],
)

choice = Item(
    "ex29_10_choice",
    points=1,
    asks=Values(chosen_threshold=RATE),
    expect=lambda setup: with_highest(rates(setup)["recalls"]),
    hints=["Which of your two lists counts the cancers that are missed?"],
    mistakes=[
        Mistake(
            "Threshold chosen for precision",
            "That threshold raises the fewest false alarms, but it misses more cancers than another one "
            "does. Which metric counts the misses?",
            lambda setup: with_highest([round(value, 2) for value in rates(setup)["precisions"]]),
        )
    ],
    setups=TRIAL.setups,
    setups_at_once=0,
    follows=[Follows(metrics.id, ["recalls"], lambda own: with_highest(own["recalls"]))],
)

why = Written(
    "ex29_10_why",
    [
        RubricLine(1, "Says that a missed cancer costs more than a follow-up test, so recall comes first"),
        RubricLine(
            1, "Notes how few malignant cases were tested, so that a lower threshold is the cautious one"
        ),
    ],
)


@g.exercise(
    "ex29_10",
    title="29.10 Moving the threshold",
    subject="thresholds",
    needs=["cancer"],
    imports=["import pandas as pd", "from sklearn.metrics import precision_score, recall_score"],
)
def mark_scheme() -> g.MarkScheme:
    return [
        metrics,
        plot,
        choice,
        why,
        g.TextValues(**{**cancer.NUMBERS, "trial": TRIAL, "thresholds": list(THRESHOLDS)}),
    ]
