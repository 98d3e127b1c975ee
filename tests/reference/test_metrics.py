import numpy as np
import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st
from sklearn import metrics

from graders.reference import curves, regression
from graders.reference.outcomes import Outcomes

label = st.integers(0, 1)
# Few distinct scores, so that ties are the usual case.
score = st.one_of(st.sampled_from([0.0, 0.25, 0.5, 1.0]), st.floats(0, 1))
amount = st.integers(-400, 400).map(lambda quarters: quarters / 4)


def columns(first, second, least=1):
    rows = st.lists(st.tuples(first, second), min_size=least, max_size=25)
    return rows.map(lambda drawn: tuple(map(list, zip(*drawn, strict=True))))


@given(columns(label, label))
@example(([0, 0], [0, 0]))
@example(([1, 1], [0, 0]))
@example(([0, 0], [1, 1]))
@example(([1], [1]))
def test_counts_and_rates_agree_with_scikit_learn(pair):
    found = Outcomes.of(*pair)
    matrix = metrics.confusion_matrix(*pair, labels=[0, 1])
    assert [found.tn, found.fp, found.fn, found.tp] == matrix.ravel().tolist()
    assert found.accuracy == pytest.approx(metrics.accuracy_score(*pair))
    by_class = metrics.precision_recall_fscore_support(*pair, labels=[0, 1], zero_division=0)
    for index, outcomes in enumerate([found.other_class(), found]):
        ours = [outcomes.precision, outcomes.recall, outcomes.f1, outcomes.positives]
        assert ours == pytest.approx([values[index] for values in by_class])
    assert found.specificity == pytest.approx(by_class[1][0])
    assert found.errors_swapped() == Outcomes.of(*reversed(pair))


@given(columns(label, label), st.booleans())
def test_averages_agree_with_scikit_learn(pair, weighted):
    average = "weighted" if weighted else "macro"
    theirs = metrics.precision_recall_fscore_support(*pair, labels=[0, 1], average=average, zero_division=0)
    ours = Outcomes.of(*pair).averaged_rates(weighted=weighted)
    assert [ours["precision"], ours["recall"], ours["f1"]] == pytest.approx(theirs[:3])


@given(columns(label, label))
def test_cost_prices_each_row(pair):
    prices = {(1, 0): 500, (0, 1): 100}
    by_row = sum(prices.get(row, 0) for row in zip(*pair, strict=True))
    assert Outcomes.of(*pair).cost(false_negative=500, false_positive=100) == by_row


def test_labels_of_different_lengths_are_refused():
    with pytest.raises(ValueError, match="do not pair"):
        Outcomes.of([1, 0, 1], [1])


@given(columns(label, score, least=2))
@example(([0, 1, 0, 1], [0.5, 0.5, 0.5, 0.5]))
def test_roc_agrees_with_scikit_learn(pair):
    assume(len(set(pair[0])) == 2)
    np.testing.assert_allclose(
        curves.roc_points(*pair), metrics.roc_curve(*pair, drop_intermediate=False)[:2]
    )
    assert curves.roc_auc(*pair) == pytest.approx(metrics.roc_auc_score(*pair))


@given(columns(label, score))
@example(([1, 1], [0.2, 0.7]))
def test_precision_recall_agrees_with_scikit_learn(pair):
    assume(1 in pair[0])
    precisions, recalls, _ = metrics.precision_recall_curve(*pair)
    np.testing.assert_allclose(curves.precision_recall_points(*pair), [recalls[::-1], precisions[::-1]])
    assert curves.average_precision(*pair) == pytest.approx(metrics.average_precision_score(*pair))


@pytest.mark.parametrize(
    ("area", "labels"),
    [(curves.roc_auc, [1, 1]), (curves.roc_auc, [0, 0]), (curves.average_precision, [0, 0])],
)
def test_an_undefined_area_is_refused(area, labels):
    with pytest.raises(ValueError, match="needs"):
        area(labels, [0.1, 0.9])


@given(columns(label, score))
def test_a_sweep_flags_scores_equal_to_the_threshold(pair):
    assume(1 in pair[0])
    precisions, recalls, thresholds = metrics.precision_recall_curve(*pair)
    swept = curves.sweep(*pair, thresholds)
    assert [outcomes.precision for outcomes in swept] == pytest.approx(precisions[:-1])
    assert [outcomes.recall for outcomes in swept] == pytest.approx(recalls[:-1])


@given(columns(amount, amount, least=2))
@example(([3.0, 3.0], [3.0, 3.0]))
@example(([3.0, 3.0], [3.0, 4.0]))
def test_regression_errors_agree_with_scikit_learn(pair):
    assert regression.mae(*pair) == pytest.approx(metrics.mean_absolute_error(*pair))
    assert regression.mse(*pair) == pytest.approx(metrics.mean_squared_error(*pair))
    assert regression.rmse(*pair) == pytest.approx(metrics.root_mean_squared_error(*pair))
    assert regression.r2(*pair) == pytest.approx(metrics.r2_score(*pair))
    assert regression.mean_error(*pair) == pytest.approx(np.mean(pair[1]) - np.mean(pair[0]))
