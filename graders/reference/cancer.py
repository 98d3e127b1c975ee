"""What models make of the breast cancer data, under any set-up.

`one_in` thins the data: every benign row stays, and the first of every `one_in` malignant rows.
"""

import warnings
from dataclasses import astuple, dataclass
from functools import cache
from typing import Any

import numpy as np

from graders.reference.inputs import Floats
from graders.reference.memo import remembered
from graders.reference.outcomes import Outcomes
from graders.reference.recipes import Classifier, Folds, Logistic, Split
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
    model, split = model.under(setup), split.under(setup)
    # A stratified split draws other rows under the other coding.
    original_coding = setup.original_coding and (split.stratified or _depends_on_coding(model))
    table = _chances(setup, model, split, original_coding, one_in, setup.fitted_on)
    _, truth, malignant, benign = table[:, table[0] == (setup.scored_on == "test")]
    predicted = _flagged(malignant, benign, setup.original_coding)
    if setup.benign_positive:
        return Scored(1 - truth, 1 - predicted, benign, malignant)
    return Scored(truth, predicted, malignant, benign)


def class_sizes(split: Split, setup: Setup, one_in: int = 1) -> tuple[int, int]:
    """How many test rows are positive, and how many negative. Fits nothing."""
    malignant, benign = map(int, _class_sizes(setup, split.under(setup), setup.original_coding, one_in))
    return (benign, malignant) if setup.benign_positive else (malignant, benign)


def cross_validated(model: Classifier, folds: Folds, setup: Setup) -> list[Outcomes]:
    """The outcomes on each fold."""
    model = model.under(setup)
    counts = _fold_counts(
        setup, model, folds.under(setup), setup.original_coding and _depends_on_coding(model)
    )
    found = [Outcomes(*map(int, fold)) for fold in counts[:, int(setup.original_coding)].tolist()]
    return [fold.other_class() for fold in found] if setup.benign_positive else found


def learning(model: Classifier, folds: Folds, shares: tuple[float, ...], setup: Setup) -> Floats:
    """Three rows: the numbers of rows used, mean training accuracy and mean validation accuracy."""
    return _learning(setup, model.under(setup), folds.under(setup), shares, setup.original_coding)


def _depends_on_coding(model: Classifier) -> bool:
    """Other models give the same probabilities under either coding, so one fit serves both."""
    return isinstance(model, Logistic) and not model.scaled


def _flagged(malignant: Floats, benign: Floats, original_coding: bool) -> Floats:
    """As `predict` does it: a tie goes to the class that is coded 0."""
    return np.array(malignant >= benign if original_coding else malignant > benign, dtype=float)


@cache
def _data(original_coding: bool, one_in: int = 1) -> tuple[Any, Any, int]:
    """The features, the labels, and the label that means malignant."""
    from sklearn.datasets import load_breast_cancer

    features, target = load_breast_cancer(return_X_y=True)
    malignant = target == 0
    keep = ~malignant | ((np.cumsum(malignant) - 1) % one_in == 0)
    labels = target if original_coding else malignant.astype(int)
    return features[keep], labels[keep], 0 if original_coding else 1


def _fitted(model: Classifier, features: Any, labels: Any) -> Any:
    from sklearn.exceptions import ConvergenceWarning

    # Some of these models are students' mistakes, and fail to converge on purpose.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return model.build().fit(features, labels)


@remembered
def _chances(model: Classifier, split: Split, original_coding: bool, one_in: int, fitted_on: str) -> Floats:
    features, labels, malignant = _data(original_coding, one_in)
    train, test = split.rows(labels)
    seen = {"train": train, "test": test, "all": slice(None)}[fitted_on]
    chances = _fitted(model, features[seen], labels[seen]).predict_proba(features)
    tested = np.isin(np.arange(len(labels)), test)
    return np.array(
        [tested, labels == malignant, chances[:, malignant], chances[:, 1 - malignant]], dtype=float
    )


@remembered
def _class_sizes(split: Split, original_coding: bool, one_in: int) -> Floats:
    _, labels, malignant = _data(original_coding, one_in)
    tested = labels[split.rows(labels)[1]]
    return np.array([np.sum(tested == malignant), np.sum(tested != malignant)], dtype=float)


@remembered
def _fold_counts(model: Classifier, folds: Folds, original_coding: bool) -> Floats:
    """For each fold, the four counts under each way of settling a tie."""
    features, labels, malignant = _data(original_coding)
    counts = []
    for train, test in folds.build().split(features, labels):
        chances = _fitted(model, features[train], labels[train]).predict_proba(features[test])
        either = (_flagged(chances[:, malignant], chances[:, 1 - malignant], rule) for rule in (False, True))
        counts.append([astuple(Outcomes.of(labels[test] == malignant, flagged)) for flagged in either])
    return np.array(counts, dtype=float)


@remembered
def _learning(model: Classifier, folds: Folds, shares: tuple[float, ...], original_coding: bool) -> Floats:
    from sklearn.model_selection import learning_curve

    features, labels, _ = _data(original_coding)
    rows, train, validation = learning_curve(
        model.build(), features, labels, cv=folds.build(), train_sizes=np.array(shares)
    )
    return np.array([rows, train.mean(axis=1), validation.mean(axis=1)], dtype=float)
