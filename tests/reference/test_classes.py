import doctest

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sklearn import calibration, metrics

from graders import reference

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
few = settings(max_examples=25)
CLASSES = st.sampled_from([["cat", "dog"], ["ant", "bee", "Cow"], [3, 1, 7, -2], [False, True]])
AVERAGE = st.sampled_from(["macro", "weighted", "micro"])


@st.composite
def predictions(draw):
    label = st.sampled_from(draw(CLASSES))
    rows = draw(st.lists(st.tuples(label, label), min_size=1, max_size=30))
    return tuple(map(list, zip(*rows, strict=True)))


@st.composite
def probabilities(draw):
    """Every class has a row. Few distinct weights, so that ties and exact zeros are usual."""
    classes = draw(CLASSES)
    truth = classes + draw(st.lists(st.sampled_from(classes), max_size=20))
    row = st.lists(st.integers(0, 4), min_size=len(classes), max_size=len(classes)).filter(any)
    weights = np.array([draw(row) for _ in truth])
    return truth, weights / weights.sum(axis=1, keepdims=True)


@few
@given(predictions())
def test_the_matrix_and_each_class_agree_with_scikit_learn(pair):
    assert reference.confusion_matrix(*pair).tolist() == metrics.confusion_matrix(*pair).tolist()
    counts = reference.class_counts(*pair)
    theirs = metrics.multilabel_confusion_matrix(*pair).tolist()
    assert [[[c.tn, c.fp], [c.fn, c.tp]] for c in counts.values()] == theirs
    assert all(reference.Outcomes.of(*pair, positive=label) == c for label, c in counts.items())
    backwards = list(counts)[::-1]
    ours = reference.confusion_matrix(*pair, labels=backwards)
    assert ours.tolist() == metrics.confusion_matrix(*pair, labels=backwards).tolist()


@few
@given(predictions(), AVERAGE, st.sampled_from([0, 0.5, 2]))
def test_averages_agree_with_scikit_learn(pair, average, beta):
    theirs = metrics.precision_recall_fscore_support(*pair, beta=beta, average=average, zero_division=0)
    ours = [reference.precision(*pair, average=average), reference.recall(*pair, average=average)]
    assert [*ours, reference.fbeta(*pair, beta=beta, average=average)] == pytest.approx(theirs[:3])
    f1 = metrics.f1_score(*pair, average=average, zero_division=0)
    assert reference.f1(*pair, average=average) == pytest.approx(f1)


@few
@given(predictions())
def test_whole_matrix_scores_agree_with_scikit_learn(pair):
    assume(len({*pair[0], *pair[1]}) > 1)
    assert reference.accuracy(*pair) == pytest.approx(metrics.accuracy_score(*pair))
    assert reference.balanced_accuracy(*pair) == pytest.approx(metrics.balanced_accuracy_score(*pair))
    assert reference.mcc(*pair) == pytest.approx(metrics.matthews_corrcoef(*pair))
    assert reference.kappa(*pair) == pytest.approx(metrics.cohen_kappa_score(*pair))
    rest = [np.array(column) != pair[0][0] for column in pair]
    theirs = metrics.recall_score(*rest, zero_division=0)
    assert reference.specificity(*pair, positive=pair[0][0]) == pytest.approx(theirs)


@few
@given(probabilities(), AVERAGE)
def test_scores_of_probabilities_agree_with_scikit_learn(pair, average):
    truth, table = pair
    assert reference.log_loss(*pair) == pytest.approx(metrics.log_loss(*pair))
    assert reference.brier(*pair) == pytest.approx(metrics.brier_score_loss(*pair))
    one_hot = np.array(truth)[:, None] == np.unique(truth)
    for ours, theirs in [
        (reference.roc_auc, metrics.roc_auc_score),
        (reference.average_precision, metrics.average_precision_score),
    ]:
        assert ours(*pair, average=average) == pytest.approx(theirs(one_hot, table, average=average))
        assert ours(*pair, positive=min(truth)) == pytest.approx(theirs(one_hot[:, 0], table[:, 0]))
    reordered = reference.log_loss(truth, table[:, ::-1], labels=np.unique(truth)[::-1])
    assert reordered == pytest.approx(reference.log_loss(*pair))
    one_class = metrics.brier_score_loss(one_hot[:, 0], table[:, 0])
    assert reference.brier(truth, table[:, 0], positive=min(truth)) == pytest.approx(one_class)


@few
@given(probabilities(), st.integers(1, 10), st.sampled_from(["uniform", "quantile"]))
def test_calibration_bins_agree_with_scikit_learn(pair, bins, strategy):
    truth, table = pair
    ours = reference.calibration_bins(*pair, positive=min(truth), bins=bins, strategy=strategy)
    theirs = calibration.calibration_curve(
        np.array(truth) == min(truth), table[:, 0], n_bins=bins, strategy=strategy
    )
    np.testing.assert_allclose([ours.observed, ours.predicted], theirs)
    assert ours.rows.sum() == len(truth)


@few
@given(st.lists(st.tuples(st.integers(-50, 50).filter(bool), st.integers(-50, 50)), min_size=1))
def test_mape_agrees_with_scikit_learn(rows):
    pair = np.array(rows).T
    assert reference.mape(*pair) == pytest.approx(metrics.mean_absolute_percentage_error(*pair))


@pytest.mark.parametrize(
    "column",
    [tuple, np.array, pd.Series, pd.Categorical, pd.DataFrame, lambda v: pd.Series(v, [9, 3, 5], "string")],
)
def test_any_container_of_labels_gives_the_same_result(column):
    found = reference.Outcomes.of(column(["a", "b", "b"]), column(["b", "b", "a"]), "b")
    assert found == reference.Outcomes(tp=1, fp=1, fn=1, tn=0)


def test_a_column_vector_is_not_broadcast_against_a_row():
    assert reference.mae([[1], [2], [3]], [1, 2, 3]) == 0


@pytest.mark.parametrize(
    ("call", "says"),
    [
        ("Outcomes.of([0, 1, 2, 2], [2, 1, 0, 0])", "say which is positive"),
        ("Outcomes.of(['spam', 'ham'], ['ham', 'ham'])", "say which is positive"),
        ("Outcomes.of([1, 2], [2, 2])", "say which is positive"),
        ("Outcomes.of(['spam', 'ham'], ['ham', 'ham'], 'Spam')", "not among"),
        ("Outcomes.of([0, 1], [0.2, 0.9])", "fractions"),
        ("accuracy([0, 1], ['0', '1'])", "one is text"),
        ("accuracy([0, 'a'], [0, 'a'])", "all text"),
        ("accuracy([0, None], [0, 1])", "missing"),
        ("accuracy([0, float('nan')], [0, 1])", "missing"),
        ("accuracy([], [])", "there are no"),
        ("accuracy([[0, 1], [1, 0]], [[0, 1], [1, 0]])", "shape"),
        ("f1([0, 1, 2], [0, 1, 2])", "give average"),
        ("f1([0, 1], [0, 1], average='mean')", "one of macro"),
        ("f1([0, 1], [0, 1], average='macro', positive=1)", "either"),
        ("fbeta([0, 1], [0, 1], beta=-1)", "beta"),
        ("kappa([1, 1], [1, 1])", "two classes"),
        ("confusion_matrix([0, 1], [0, 2], labels=[0, 1])", "leaves out"),
        ("roc_auc([0, 1, 2], [0.1, 0.5, 0.9])", "say which is positive"),
        ("roc_auc([0, 1, 2], [[1, 0, 0]] * 3)", "give average"),
        ("roc_auc([0, 1], [0.1, float('nan')])", "missing"),
        ("roc_auc([0, 1, 1], [0.1, 0.2])", "do not pair"),
        ("log_loss([0, 1], [[0.2, 0.3, 0.5]] * 2)", "columns"),
        ("log_loss([0, 1], [[0.2, 0.3]] * 2)", "add up to 1"),
        ("brier([0, 1], [-1.5, 2])", "between 0 and 1"),
        ("calibration_bins([0, 1], [0.1, 0.9], bins=0)", "bins"),
        ("mse([1, 2, 3], [1])", "do not pair"),
        ("mae(['a'], [1])", "numbers"),
        ("mape([0, 1], [1, 1])", "is 0"),
        ("r2([1], [1])", "two rows"),
    ],
)
def test_input_that_a_metric_cannot_handle_is_refused(call, says):
    with pytest.raises(ValueError, match=says):
        eval(call, vars(reference))


@pytest.mark.parametrize("module", [reference, reference.classes, reference.outcomes])
def test_the_examples_in_the_docstrings_hold(module):
    failed, tried = doctest.testmod(module)
    assert tried and not failed
