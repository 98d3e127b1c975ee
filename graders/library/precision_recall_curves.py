"""29.24: precision-recall curves and average precision."""

from functools import partial

import graders as g
from graders.common.settings import Tolerances
from graders.compare.numbers import same_number
from graders.compare.plots import Curve, PrecisionRecallPlot
from graders.compare.values import Values
from graders.kit.forms import AREA, keyed
from graders.reference import curves
from graders.reference.cancer import Scored
from graders.reference.setup import Setup
from graders.scheme.items import Follows, Item, Mistake, Own, RubricLine, Written

from .shared import cancer

KEYS = ("logistic", "forest")
NAME = "average_precisions"


def average_precision(scored: Scored) -> float:
    return curves.average_precision(scored.truth, scored.scores)


def roc_points(scored: Scored) -> Curve:
    return Curve(*curves.roc_points(scored.truth, scored.scores), average_precision(scored))


def logistic_agrees(own: Own, setup: Setup, tolerances: Tolerances) -> bool:
    given = own.get(NAME, {})
    return cancer.unrounded(given.values()) and cancer.quick_models_agree(
        given,
        lambda key, under: average_precision(cancer.TRIALS[key].scored(under)),
        setup,
        partial(same_number, "area", tolerances=tolerances),
    )


precision_recall_curves = cancer.for_each(KEYS, cancer.precision_recall_curve)

areas = Item(
    "ex29_24_ap",
    points=4,
    asks=Values(average_precisions=keyed(KEYS, AREA)),
    expect=cancer.for_each(KEYS, average_precision, NAME),
    hints=[
        "Recode the labels, split, and then for each model: fit, take the probabilities, score.",
        "`average_precision_score` takes the true labels and the probability of the positive class.",
    ],
    mistakes=[
        *cancer.ranking_mistakes(KEYS, average_precision, NAME),
        Mistake(
            "ROC AUC for average precision",
            "Your values are the areas under the ROC curves. "
            "Average precision sums up the precision-recall curve.",
            cancer.for_each(KEYS, lambda scored: curves.roc_auc(scored.truth, scored.scores), NAME),
        ),
    ],
    setups=cancer.ON_THE_SPLIT,
    setups_at_once=2,
    could_come_from=logistic_agrees,
)

plot = Item(
    "ex29_24_plot",
    points=3,
    asks=PrecisionRecallPlot(KEYS),
    expect=precision_recall_curves,
    hints=[
        "`precision_recall_curve` returns precisions first, then recalls. "
        "The chart needs them the other way round.",
        "Or let `PrecisionRecallDisplay.from_predictions` draw each curve, with the same `ax=` and its own "
        "`name=`.",
    ],
    mistakes=[
        *cancer.ranking_mistakes(KEYS, cancer.precision_recall_curve),
        cancer.swapped_axes(precision_recall_curves, "recall", "precision"),
        Mistake(
            "ROC curves for precision-recall curves",
            "These are ROC curves. A precision-recall curve comes from `precision_recall_curve`.",
            cancer.for_each(KEYS, roc_points),
        ),
    ],
    setups=cancer.ON_THE_SPLIT,
    follows=[Follows(areas.id, [NAME], lambda own: own[NAME])],
)

why = Written(
    "ex29_24_why",
    [
        RubricLine(
            1, "Says that the many true negatives keep the false positive rate low, so ROC looks too good"
        ),
        RubricLine(
            1, "Says that precision compares false alarms with the rare true positives, and so shows them"
        ),
    ],
)


@g.exercise(
    "ex29_24",
    title="29.24 Precision–recall curves",
    subject="curves",
    needs=["cancer"],
    imports=[
        "from sklearn.metrics import PrecisionRecallDisplay, average_precision_score, precision_recall_curve"
    ],
)
def mark_scheme() -> g.MarkScheme:
    return [areas, plot, why, g.TextValues(**cancer.NUMBERS)]
