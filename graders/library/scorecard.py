"""F8: a full scorecard for one model."""

from collections.abc import Mapping
from typing import Any

import graders as g
from graders.compare.expected import AnyOf
from graders.compare.plots import MatrixPlot
from graders.compare.values import Values
from graders.kit import forms
from graders.kit.forms import RATE, choice, sequence
from graders.reference.outcomes import Outcomes
from graders.reference.setup import Setup
from graders.scheme import mistakes
from graders.scheme.items import Follows, Item, Mistake, Own

from .shared import cancer
from .unseen_rows import SPLIT

TRIAL = cancer.Trial(cancer.MODELS["logistic"], SPLIT)
THRESHOLDS = (0.3, 0.5, 0.7)
OTHER_MODEL = Outcomes(tp=40, fp=2, fn=2, tn=70)


def class_with(recall: float, recalls: Mapping[str, float]) -> dict[str, AnyOf]:
    return {"lowest_recall_class": AnyOf(*(name for name in recalls if recalls[name] == recall))}


def weakest(setup: Setup, pick: Any = min) -> dict[str, AnyOf]:
    outcomes = TRIAL.outcomes(setup)
    recalls = {"malignant": outcomes.recall, "benign": outcomes.specificity}
    return class_with(pick(recalls.values()), recalls)


def weakest_in_own_report(own: Own) -> dict[str, AnyOf]:
    rows = sorted(own["scorecard"].values(), key=lambda row: row[-1])
    recalls = {"malignant": rows[0][1], "benign": rows[-1][1]}  # Malignant is the smaller class.
    return class_with(min(recalls.values()), recalls) if len(rows) == 2 else {}


def swept(setup: Setup, metric: str = "recall", *, wrong_column: bool = False) -> dict[str, list[float]]:
    sweep = TRIAL.sweep(THRESHOLDS, setup, wrong_column=wrong_column)
    return {"threshold_recalls": [getattr(outcomes, metric) for outcomes in sweep]}


scorecard = Item(
    "f8_scorecard",
    points=2,
    asks=Values(scorecard=forms.report(TRIAL.test_rows)),
    expect=cancer.report_of(TRIAL, "scorecard"),
    hints=[
        "Fit the pipeline as you fitted the tree, and predict the test rows.",
        "`classification_report` takes the true labels first. "
        "Store what it returns, then print it on the next line.",
    ],
    mistakes=cancer.report_mistakes(TRIAL, "scorecard"),
    setups=TRIAL.setups,
    setups_at_once=2,
    could_come_from=TRIAL.fits_report("scorecard"),
)

plot = Item(
    "f8_plot",
    points=2,
    asks=MatrixPlot(positive="malignant", negative="benign"),
    expect=TRIAL.counts,
    hints=[
        "`ConfusionMatrixDisplay.from_predictions` takes the true labels first, then the predictions.",
        "Its `display_labels` name the classes in the order 0, 1.",
    ],
    mistakes=cancer.matrix_mistakes(TRIAL),
    setups=TRIAL.setups,
    follows=[cancer.matrix_follows_report(scorecard.id, "scorecard")],
)

weakest_class = Item(
    "f8_weakest",
    points=1,
    asks=Values(lowest_recall_class=choice("benign", "malignant")),
    expect=weakest,
    hints=["Read down the recall column of your report. Which class does each row belong to?"],
    mistakes=[
        Mistake(
            "The report misread",
            "Compare the two class rows in the recall column, and check which class each row is.",
            lambda setup: weakest(setup, max),
        )
    ],
    setups=TRIAL.setups,
    setups_at_once=0,
    follows=[Follows(scorecard.id, ["scorecard"], weakest_in_own_report)],
)

thresholds = Item(
    "f8_thresholds",
    points=2,
    asks=Values(threshold_recalls=sequence(*[RATE] * len(THRESHOLDS))),
    expect=swept,
    hints=[
        "`predict_proba(X_test)` has a column for each class, in the order 0, 1.",
        "`probabilities >= t` gives the predictions at threshold `t`. Pass them to `recall_score`.",
    ],
    mistakes=[
        Mistake(
            "Precision and recall swapped",
            "Your values are precisions. `recall_score` takes the true labels first.",
            lambda setup: swept(setup, "precision"),
        ),
        Mistake(
            "The threshold not applied",
            "Your recall is the same at every threshold, as it is when the predictions come from `predict`. "
            "Compare the probabilities with each threshold yourself.",
            lambda setup: {"threshold_recalls": [TRIAL.outcomes(setup).recall] * len(THRESHOLDS)},
        ),
        cancer.wrong_column(lambda setup: swept(setup, wrong_column=True)),
        cancer.on_training_rows(swept),
    ],
    setups=TRIAL.setups,
    could_come_from=lambda own, *_: cancer.unrounded(own.get("threshold_recalls", ())),
)

by_hand = Item(
    "f8_by_hand",
    points=2,
    asks=Values(**dict.fromkeys(OTHER_MODEL.rates("hand_"), RATE)),
    expect=OTHER_MODEL.rates("hand_"),
    hints=["The formulas are in exercise 2. Use the counts in this task, not those of your own model."],
    mistakes=[
        mistakes.wrong_positive_class(OTHER_MODEL, "hand_", positive="malignant"),
        mistakes.specificity_for_recall(OTHER_MODEL, "hand_"),
        mistakes.averaged_rates(OTHER_MODEL, "hand_"),
    ],
    follows=[mistakes.f1_follows_rates("f8_by_hand", "hand_")],
)


@g.exercise(
    "f8",
    title="8. A full scorecard",
    subject="metrics",
    needs=["f7"],
    imports=[
        "from sklearn.linear_model import LogisticRegression",
        "from sklearn.metrics import ConfusionMatrixDisplay, classification_report, recall_score",
        "from sklearn.model_selection import train_test_split",
        "from sklearn.pipeline import make_pipeline",
        "from sklearn.preprocessing import StandardScaler",
    ],
)
def mark_scheme() -> g.MarkScheme:
    return [
        scorecard,
        plot,
        weakest_class,
        thresholds,
        by_hand,
        g.TextValues(
            **{"trial": TRIAL, "stated": cancer.STATED, "thresholds": list(THRESHOLDS), "other": OTHER_MODEL}
        ),
    ]
