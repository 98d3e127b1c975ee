"""One fit serves both codings. These fit the other coding for real."""

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import cross_val_score, train_test_split

from graders.library.shared import cancer
from graders.library.shared.recipes import Folds, Forest, Logistic, Split, Tree

X, TARGET = load_breast_cancer(return_X_y=True)
# Two trees often disagree, which makes the ties that the codings settle differently.
models = pytest.mark.parametrize("model", [Logistic(), Tree(5, 42), Forest(2, 42)], ids=repr)
codings = pytest.mark.parametrize("original", [False, True])


def coded(original):
    return (TARGET, 0) if original else (1 - TARGET, 1)


def test_the_stated_sizes_are_those_of_the_data():
    assert (len(TARGET), np.sum(TARGET == 0)) == (cancer.ROWS, cancer.MALIGNANT_ROWS)


@models
@codings
@pytest.mark.parametrize("stratified", [False, True])
def test_held_out_results_are_scikit_learns(model, original, stratified):
    y, malignant = coded(original)
    train, test = train_test_split(
        range(len(y)), test_size=0.3, random_state=42, stratify=y if stratified else None
    )
    fitted, test = model.build().fit(X[train], y[train]), sorted(test)
    scored = cancer.held_out(model, Split(0.3, 42, stratified)).options[original]
    np.testing.assert_array_equal(scored.truth, y[test] == malignant)
    np.testing.assert_array_equal(scored.predicted, fitted.predict(X[test]) == malignant)
    np.testing.assert_allclose(scored.scores, fitted.predict_proba(X[test])[:, malignant], atol=1e-9)


@models
@codings
def test_fold_results_are_scikit_learns(model, original):
    folds = Folds(5, 42)
    theirs = cross_val_score(model.build(), X, coded(original)[0], cv=folds.parts(X, TARGET))
    ours = cancer.cross_validated({"model": model}, folds).options[original]["model"]
    assert [fold.accuracy for fold in ours] == pytest.approx(theirs)
