"""The breast cancer data, with the split, folds and models that several exercises use."""

from random import Random
from typing import Any

import graders as g

from .shared import cancer
from .shared.recipes import Folds, Forest, Logistic, Model, Split, Tree, draw_seed


def draw(random: Random) -> dict[str, Any]:
    return {
        "seed": draw_seed(random),
        "test_size": random.choice([0.32, 0.35, 0.36, 0.4]),
        "fold_count": random.choice([4, 6]),
        "logistic_c": random.choice([0.02, 0.05, 0.1, 0.2, 0.5]),
        "tree_depth": random.choice([4, 6, 7]),
        "forest_trees": random.choice([40, 50, 60, 70, 80]),
    }


@g.material(
    "cancer",
    book={
        "seed": 42,
        "test_size": 0.3,
        "fold_count": 5,
        "logistic_c": None,
        "tree_depth": 5,
        "forest_trees": 200,
    },
    draw=draw,
    imports=[
        "from sklearn.datasets import load_breast_cancer",
        "from sklearn.ensemble import RandomForestClassifier",
        "from sklearn.linear_model import LogisticRegression",
        "from sklearn.model_selection import StratifiedKFold, train_test_split",
        "from sklearn.pipeline import make_pipeline",
        "from sklearn.preprocessing import StandardScaler",
        "from sklearn.tree import DecisionTreeClassifier",
    ],
)
def cancer_setup(
    seed: int, test_size: float, fold_count: int, logistic_c: float | None, tree_depth: int, forest_trees: int
) -> g.MarkScheme:
    split = Split(test_size, seed)
    models: dict[str, Model] = {
        "logistic": Logistic(logistic_c),
        "tree": Tree(tree_depth, seed),
        "forest": Forest(forest_trees, seed),
    }
    # Stated here, and not by each exercise, so that a draw which fails costs only this one quick fit.
    outcomes = cancer.held_out(models["logistic"], split).options[0].outcomes
    g.require(0 < outcomes.fp != outcomes.fn > 0, "`logistic` makes both errors, in different numbers")

    def make_models(*keys: str) -> str:
        return "\n".join(
            ["models = {", *(f'    "{key}": {models[key].code},' for key in keys or models), "}"]
        )

    # Each solution cell makes its own labels, split and models, so that it stands alone.
    return [
        g.TextValues(
            models=models,
            split=split,
            folds=Folds(fold_count, seed),
            rows=cancer.ROWS,
            malignant_rows=cancer.MALIGNANT_ROWS,
            test_rows=outcomes.total,
            make_labels=cancer.MAKE_LABELS,
            make_split=f"X_train, X_test, y_train, y_test = {split.code()}",
            make_models=make_models,
        )
    ]
