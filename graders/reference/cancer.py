"""What models make of the breast cancer data, under any set-up.

`one_in` thins the data: every benign row stays, and the first of every `one_in` malignant rows.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from graders.reference.curves import Floats
from graders.reference.memo import remembered
from graders.reference.outcomes import Outcomes
from graders.reference.recipes import Classifier, Folds, Split
from graders.reference.setup import Setup

ROWS, MALIGNANT_ROWS = 569, 212


@dataclass(frozen=True)
class Scored:
    """One entry for each row that was scored. 1 is the positive class."""

    truth: Floats
    predicted: Floats
    scores: Floats  # The probability of the positive class.
    other_scores: Floats  # The other column of `predict_proba`.

    @property
    def outcomes(self) -> Outcomes:
        return Outcomes.of(self.truth, self.predicted)


def rows_kept(one_in: int) -> int:
    return ROWS - MALIGNANT_ROWS + len(range(0, MALIGNANT_ROWS, one_in))


def held_out(model: Classifier, split: Split, setup: Setup, one_in: int = 1) -> Scored:
    table = _predictions(
        setup, model.under(setup), split.under(setup), setup.original_coding, one_in, setup.fitted_on
    )
    _, truth, predicted, malignant, benign = table[:, table[0] == (setup.scored_on == "test")]
    if setup.benign_positive:
        return Scored(1 - truth, 1 - predicted, benign, malignant)
    return Scored(truth, predicted, malignant, benign)


def class_sizes(split: Split, setup: Setup, one_in: int = 1) -> tuple[int, int]:
    """How many test rows are positive, and how many negative. Fits nothing."""
    malignant, benign = map(int, _class_sizes(setup, split.under(setup), setup.original_coding, one_in))
    return (benign, malignant) if setup.benign_positive else (malignant, benign)


def cross_validated(model: Classifier, folds: Folds, setup: Setup) -> list[Outcomes]:
    """The outcomes on each fold."""
    counts = _fold_counts(setup, model.under(setup), folds.under(setup), setup.original_coding)
    found = [Outcomes(*map(int, fold)) for fold in counts.tolist()]
    return [fold.other_class() for fold in found] if setup.benign_positive else found


def learning(model: Classifier, folds: Folds, shares: tuple[float, ...], setup: Setup) -> Floats:
    """Three rows: the numbers of rows used, mean training accuracy and mean validation accuracy."""
    return _learning(setup, model.under(setup), folds.under(setup), shares, setup.original_coding)


@cache
def _data(original_coding: bool, one_in: int = 1) -> tuple[Any, Any, int]:
    """The features, the labels, and the label that means malignant."""
    from sklearn.datasets import load_breast_cancer

    features, target = load_breast_cancer(return_X_y=True)
    malignant = target == 0
    keep = ~malignant | ((np.cumsum(malignant) - 1) % one_in == 0)
    labels = target if original_coding else malignant.astype(int)
    return features[keep], labels[keep], 0 if original_coding else 1


@remembered
def _predictions(
    model: Classifier, split: Split, original_coding: bool, one_in: int, fitted_on: str
) -> Floats:
    features, labels, malignant = _data(original_coding, one_in)
    train, test = split.rows(labels)
    seen = {"train": train, "test": test, "all": slice(None)}[fitted_on]
    fitted = model.build().fit(features[seen], labels[seen])
    chances = fitted.predict_proba(features)
    columns = [
        np.isin(np.arange(len(labels)), test),
        labels == malignant,
        fitted.predict(features) == malignant,
        chances[:, malignant],
        chances[:, 1 - malignant],
    ]
    return np.array(columns, dtype=float)


@remembered
def _class_sizes(split: Split, original_coding: bool, one_in: int) -> Floats:
    _, labels, malignant = _data(original_coding, one_in)
    tested = labels[split.rows(labels)[1]]
    return np.array([np.sum(tested == malignant), np.sum(tested != malignant)], dtype=float)


@remembered
def _fold_counts(model: Classifier, folds: Folds, original_coding: bool) -> Floats:
    features, labels, malignant = _data(original_coding)
    counts = []
    for train, test in folds.build().split(features, labels):
        predicted = model.build().fit(features[train], labels[train]).predict(features[test])
        counts.append(list(Outcomes.of(labels[test] == malignant, predicted == malignant).counts().values()))
    return np.array(counts, dtype=float)


@remembered
def _learning(model: Classifier, folds: Folds, shares: tuple[float, ...], original_coding: bool) -> Floats:
    from sklearn.model_selection import learning_curve

    features, labels, _ = _data(original_coding)
    rows, train, validation = learning_curve(
        model.build(), features, labels, cv=folds.build(), train_sizes=np.array(shares)
    )
    return np.array([rows, train.mean(axis=1), validation.mean(axis=1)], dtype=float)
