"""29.11: three models compared by their ROC curves."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import graders as g
from graders.common.settings import Tolerances
from graders.compare.expected import AnyOf
from graders.compare.numbers import same_number
from graders.compare.plots import RocPlot
from graders.compare.values import Values
from graders.kit.forms import AREA, choice, keyed
from graders.reference.cancer import Scored
from graders.reference.curves import roc_auc
from graders.reference.setup import Setup
from graders.scheme.items import Follows, Item, Own, RubricLine, Written

from .shared import cancer

KEYS = tuple(cancer.MODELS)


def auc(scored: Scored) -> float:
    return roc_auc(scored.truth, scored.scores)


def auc_of(key: str, setup: Setup) -> float:
    return auc(cancer.TRIALS[key].scored(setup))


def best_of(aucs: Mapping[str, float]) -> dict[str, AnyOf]:
    return {"best_model": AnyOf(*(key for key in aucs if aucs[key] == max(aucs.values())))}


def answers(setup: Setup) -> dict[str, Any]:
    aucs = {key: auc_of(key, setup) for key in KEYS}
    return {"aucs": aucs, **best_of(aucs)}


def quick_aucs_agree(own: Own, setup: Setup, tolerances: Tolerances) -> bool:
    same = partial(same_number, "area", tolerances=tolerances)
    aucs = own.get("aucs", {})
    return cancer.unrounded(aucs.values()) and cancer.quick_models_agree(aucs, auc_of, setup, same)


roc_curves = cancer.for_each(KEYS, cancer.roc_curve)

areas = Item(
    "ex29_11_auc",
    points=4,
    asks=Values(aucs=keyed(KEYS, AREA), best_model=choice(*KEYS)),
    expect=answers,
    hints=[
        "Put the three models in a dict and loop over it: fit, take the probabilities, score.",
        "`roc_auc_score` needs the true labels and a probability for each row, not the 0 or 1 of `predict`.",
        "Two of the models are close. Compare their AUCs before you round them.",
    ],
    mistakes=cancer.ranking_mistakes(KEYS, auc, "aucs"),
    setups=cancer.ON_THE_SPLIT,
    setups_at_once=2,
    could_come_from=quick_aucs_agree,
    follows=[Follows("ex29_11_auc", ["aucs"], lambda own: best_of(own["aucs"]))],
)

plot = Item(
    "ex29_11_plot",
    points=3,
    asks=RocPlot(KEYS),
    expect=roc_curves,
    hints=[
        "`roc_curve` returns false positive rates, true positive rates and thresholds, in that order.",
        'Draw each curve with a label such as `f"{name} (AUC {value:.4f})"`, then call `plt.legend()` once.',
    ],
    mistakes=[
        *cancer.ranking_mistakes(KEYS, cancer.roc_curve),
        cancer.swapped_axes(roc_curves, "the false positive rate", "the true positive rate"),
    ],
    setups=cancer.ON_THE_SPLIT,
    follows=[Follows(areas.id, ["aucs"], lambda own: own["aucs"])],
)

why = Written(
    "ex29_11_why",
    [
        RubricLine(1, "Says that the top two models are nearly tied, so one split cannot separate them"),
        RubricLine(1, "Says that one tree gives few distinct scores, so its curve has few corners"),
    ],
)


@g.exercise(
    "ex29_11",
    title="29.11 Comparing ROC curves",
    subject="curves",
    needs=["cancer"],
    imports=["from sklearn.metrics import roc_auc_score, roc_curve"],
)
def mark_scheme() -> g.MarkScheme:
    return [areas, plot, why, g.TextValues(**cancer.NUMBERS)]
