"""What models make of the breast cancer data. In every result, 1 means malignant.

Students may recode the labels or keep scikit-learn's, in which malignant is 0. That changes a stratified
split, and which way a tied vote goes, so each function returns the predictions under both codings.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

import graders as g

from .recipes import Folds, Model, Split

ROWS, MALIGNANT_ROWS = 569, 212
CLASSES = ("benign", "malignant")
MAKE_LABELS = "y = (target == 0).astype(int)  # 1 means malignant"
Thinning = tuple[int, int]  # Of the malignant rows, the first to keep and the step to the next.
_UNUSED, _TRAINING, _TEST = range(3)


def held_out(model: Model, split: Split, thinning: Thinning = (0, 1)) -> g.AnyOf:
    return g.AnyOf(*(_fits(model, split, original, thinning)[0] for original in (False, True)))


def each_held_out(models: Mapping[str, Model], split: Split) -> g.AnyOf:
    return _by_key({key: held_out(model, split).options for key, model in models.items()})


def cross_validated(models: Mapping[str, Model], folds: Folds) -> g.AnyOf:
    return _by_key(
        {key: [_fits(model, folds, way) for way in (False, True)] for key, model in models.items()}
    )


def learning(models: Mapping[int, Model], folds: Folds, shares: Sequence[float]) -> g.AnyOf:
    """For each model, the fits that `learning_curve` makes: one for each fold and size."""

    def fits(model: Model, original: bool) -> list[g.Predictions]:
        found = _learning(model, folds, tuple(shares), original)
        return [_with_training(roles, truth, predicted, None) for roles, truth, predicted in found]

    return _by_key({key: [fits(model, way) for way in (False, True)] for key, model in models.items()})


def _by_key(codings: Mapping[Any, Sequence[Any]]) -> g.AnyOf:
    return g.AnyOf(*({key: both[way] for key, both in codings.items()} for way in range(2)))


def _fits(model: Model, rows: Split | Folds, original: bool, thinning: Thinning = (0, 1)) -> list[Any]:
    # On the same rows, a model gives the same probabilities under either coding, so one fit serves both.
    found = _probabilities(model, rows, original and isinstance(rows, Split) and rows.stratified, thinning)
    fits = []
    for roles, truth, benign, malignant in found:
        # As `predict` does it: a tie goes to the class that is coded 0.
        flagged = malignant >= benign if original else malignant > benign
        fits.append(_with_training(roles, truth, flagged, np.column_stack([benign, malignant])))
    return fits


def _with_training(roles: Any, truth: Any, predicted: Any, chances: Any) -> g.Predictions:
    test, training = (
        g.Predictions(
            truth[rows].astype(int),
            predicted[rows].astype(int),
            chances if chances is None else chances[rows],
        )
        for rows in (roles == _TEST, roles == _TRAINING)
    )
    return replace(test, on_training_rows=training)


def _data(original: bool, thinning: Thinning = (0, 1)) -> tuple[Any, Any, Any]:
    """The features, the labels in that coding, and which rows are malignant."""
    from sklearn.datasets import load_breast_cancer

    features, target = load_breast_cancer(return_X_y=True)
    keep = target == 1
    keep[np.flatnonzero(target == 0)[thinning[0] :: thinning[1]]] = True
    return features[keep], (target if original else 1 - target)[keep], target[keep] == 0


def _roles(rows: int, train: Any, test: Any) -> Any:
    roles = np.full(rows, _UNUSED)
    roles[train], roles[test] = _TRAINING, _TEST
    return roles


@g.remembered
def _probabilities(model: Model, rows: Split | Folds, original: bool, thinning: Thinning) -> Any:
    features, labels, malignant = _data(original, thinning)
    found = []
    for train, test in rows.parts(features, labels):
        chances = model.build().fit(features[train], labels[train]).predict_proba(features)
        found.append([_roles(len(labels), train, test), malignant, *chances.T[:: -1 if original else 1]])
    return np.array(found, dtype=float)


@g.remembered
def _learning(model: Model, folds: Folds, shares: tuple[float, ...], original: bool) -> Any:
    features, labels, malignant = _data(original)
    parts = folds.parts(features, labels)
    found = []
    for train, test in parts:
        for size in (np.array(shares) * len(parts[0][0])).astype(int):
            predicted = model.build().fit(features[train[:size]], labels[train[:size]]).predict(features)
            found.append([_roles(len(labels), train[:size], test), malignant, predicted == (not original)])
    return np.array(found, dtype=np.int8)
