"""F7: why a model is scored on rows that it has not seen."""

from dataclasses import replace
from typing import Any

import graders as g
from graders.compare.values import Values
from graders.kit.forms import RATE, choice
from graders.reference.recipes import Split, Tree
from graders.reference.setup import Setup
from graders.scheme import mistakes
from graders.scheme.items import Item, Mistake

from .shared import cancer, setups

SEED = 0
SPLIT = Split(test_size=0.2, seed=SEED, stratified=True)
TRIAL = cancer.Trial(Tree(depth=None, seed=SEED), SPLIT)


def accuracies(setup: Setup) -> dict[str, Any]:
    return {
        "train_accuracy": TRIAL.outcomes(replace(setup, scored_on="train")).accuracy,
        "test_accuracy": TRIAL.outcomes(setup).accuracy,
    }


held_out = Item(
    "f7_held_out",
    points=3,
    asks=Values(train_accuracy=RATE, test_accuracy=RATE, accuracy_to_report=choice("train", "test")),
    expect=lambda setup: {**accuracies(setup), "accuracy_to_report": "test"},
    hints=[
        "Fit once, on the training rows only. Then score that same tree twice.",
        "`tree.score(rows, labels)` predicts those rows and returns the accuracy.",
        "For the choice: which rows are more like the patients that the model will meet next year?",
    ],
    mistakes=[
        Mistake(
            "Fitted on the test rows",
            "Your tree has seen the test rows. Call `fit` once, on the training rows only.",
            lambda setup: accuracies(replace(setup, fitted_on="all")),
        ),
        Mistake(
            "Training and test swapped",
            "Your two accuracies have changed places.",
            lambda setup: mistakes.swapped(accuracies(setup)),
        ),
        Mistake(
            "Training score reported",
            "A tree can learn its training rows by heart. "
            "Does a score on those say how it will do on new ones?",
            {"accuracy_to_report": "train"},
        ),
    ],
    setups=[*setups.of_split(SPLIT), *setups.other_seeds(SEED)],
    could_come_from=lambda own, *_: cancer.unrounded([own.get("test_accuracy", 0)]),
)


@g.exercise(
    "f7",
    title="7. Test on unseen rows",
    subject="validation",
    imports=[
        "from sklearn.datasets import load_breast_cancer",
        "from sklearn.metrics import accuracy_score",
        "from sklearn.model_selection import train_test_split",
        "from sklearn.tree import DecisionTreeClassifier",
    ],
)
def mark_scheme() -> g.MarkScheme:
    return [held_out, g.TextValues(**{**cancer.NUMBERS, "trial": TRIAL})]
