"""Answers as students write them, for the exercises that are worked by hand."""

import pytest

from tests.library.drawn import Drawn

COUNTING = """
def confusion_counts(y_true, y_pred):
    tp = fp = fn = tn = 0
    for t, p in zip(y_true, y_pred):
        {reset}
        tp += t == {positive} and p == {positive}
        fp += t != {positive} and p == {positive}
        fn += t == {positive} and p != {positive}
        tn += t != {positive} and p != {positive}
{indent}return {{"TP": tp, "FP": fp, "FN": fn, "TN": tn}}
"""
both = pytest.mark.parametrize("seed", ["", "drawn"])


def test_two_fifths_for_accuracy_is_given_both_of_its_readings():
    code = "warm_tp, warm_fp, warm_fn, warm_tn = 2, 1, 1, 1\nwarm_accuracy = warm_tp / 5"
    verdict = Drawn("f1").mark(f1_warm_up=code)["f1_warm_up"]
    assert set(verdict.diagnoses) == {"Error rate for accuracy", "True negatives left out of accuracy"}
    assert verdict.credit == pytest.approx(0.8)


@both
def test_swapped_errors_show_on_the_second_day(seed):
    notebook = Drawn("f1", seed)
    numbers = notebook.numbers["f1"]
    code = f"""
rows = list(zip({numbers["next_predicted"]}, {numbers["next_truth"]}))
next_tp, next_fp, next_fn, next_tn = (rows.count(row) for row in [(1, 1), (0, 1), (1, 0), (0, 0)])
next_accuracy = (next_tp + next_tn) / len(rows)"""
    verdict = notebook.mark(f1_next_day=code)["f1_next_day"]
    assert (verdict.credit, verdict.diagnoses) == (pytest.approx(0.6), ("FP and FN swapped",))


@both
def test_wrong_formulas_show_on_the_second_model(seed):
    notebook = Drawn("f2", seed)
    code = f"""
tp, fp, fn, tn = {tuple(notebook.numbers["f2"]["second"].counts().values())}
second_accuracy = tp / (tp + fp)
second_precision = tp / (tp + fn)
second_recall = tn / (tn + fp)
second_f1 = (second_precision + second_recall) / 2"""
    assert notebook.mark(f2_second_model=code)["f2_second_model"].credit == 0


@both
@pytest.mark.parametrize(
    ("reset", "indent", "diagnoses"),
    [
        ("", 4, ()),
        ("", 8, ("Returned inside the loop",)),
        ("tp = fp = fn = tn = 0", 4, ("Only the last row counted",)),
    ],
)
def test_a_loop_that_counts_one_row_is_named(seed, reset, indent, diagnoses):
    notebook = Drawn("f4", seed)
    code = COUNTING.format(
        positive=repr(notebook.numbers["f4"]["positive"]), reset=reset, indent=" " * indent
    )
    verdict = notebook.mark(f4_counts=code)["f4_counts"]
    assert (verdict.credit, verdict.diagnoses) == (0 if diagnoses else 1, diagnoses)


@pytest.mark.parametrize("seed", "abcdefghijkl")
def test_every_bug_hides_behind_equal_errors_and_earns_nothing(seed):
    notebook, names = Drawn("f5", seed), {}
    stub = notebook.items["f5_debug"].stub
    exec(stub, names)
    assert names["precision_recall_f1"](tp=3, fp=1, fn=1) == (0.75, 0.75, 0.75)
    verdict = notebook.mark(f5_debug=stub)["f5_debug"]
    assert (verdict.credit, len(verdict.diagnoses)) == (0, 1)


@pytest.mark.parametrize(
    ("threshold", "precision", "recall", "points"),
    [
        ("np.percentile(risk_scores, 20)", "down", "up", 4),
        ("np.percentile(risk_scores, 20)", "up", "down", 0),
        ("np.percentile(risk_scores, 80)", "up", "down", 6),
        ("np.percentile(risk_scores, 80)", "down", "up", 2),
        ("0.7", "up", "down", 4),
        ("0.5", "unchanged", "unchanged", 0),
        ("200", "up", "down", 4),
        ("...", "up", "down", 4),
    ],
)
def test_the_moves_are_judged_at_the_students_own_threshold(threshold, precision, recall, points):
    code = f"capacity_threshold = {threshold}\nprecision_moves = {precision!r}\nrecall_moves = {recall!r}"
    verdict = Drawn("ex29_19").mark(ex29_19_threshold=code)["ex29_19_threshold"]
    assert 6 * verdict.credit == pytest.approx(points)
    assert ("The move in recall misjudged" in verdict.diagnoses) == (points < 4)
    assert ("Threshold moved the wrong way" in verdict.diagnoses) == threshold.endswith("20)")


@both
@pytest.mark.parametrize(
    ("pair", "points"),
    [(("recall", "false negative"), 2), (("precision", "false positive"), 2), (("f1", "both"), 0)],
)
def test_one_pair_repeated_earns_only_the_clear_domains_that_it_fits(seed, pair, points):
    notebook = Drawn("ex29_20", seed)
    code = f"metric_matrix = {{key: {pair} for key in {list(notebook.numbers['ex29_20']['domains'])}}}"
    verdict = notebook.mark(ex29_20_matrix=code)["ex29_20_matrix"]
    assert 6 * verdict.credit == pytest.approx(points)
    assert "The two errors not told apart" in verdict.diagnoses


def test_spam_does_not_always_need_precision():
    code = 'spam_share_delivered = 1 - 0.97\ncustomer_metric = "precision"'
    verdict = Drawn("ex29_17").mark(ex29_17_new_customer=code)["ex29_17_new_customer"]
    assert (verdict.credit, verdict.diagnoses) == (0.5, ("Precision chosen",))


@both
@pytest.mark.parametrize(
    ("steps", "diagnosis"),
    [
        (
            "choose_metric cross_validate select_model hold_out_test refit test_once",
            "Test rows set aside too late",
        ),
        (
            "choose_metric cross_validate hold_out_test select_model refit test_once",
            "Test rows set aside too late",
        ),
        (
            "hold_out_test choose_metric cross_validate test_once select_model refit",
            "Model chosen after seeing the test score",
        ),
    ],
)
def test_an_order_with_leakage_earns_half(seed, steps, diagnosis):
    notebook = Drawn("ex29_22", seed)
    names = notebook.numbers["ex29_22"]["names"]
    code = f"workflow = {[names[step] for step in [*steps.split(), 'report']]}"
    verdict = notebook.mark(ex29_22_order=code)["ex29_22_order"]
    assert (verdict.credit, verdict.diagnoses[0]) == (0.5, diagnosis)


def test_one_wrong_formula_costs_once_in_an_exercise():
    notebook = Drawn("f2", "drawn")
    answers = {item: code.replace("f1 = 2 * ", "f1 = ") for item, code in notebook.solutions.items()}
    assert [verdict.credit for verdict in notebook.mark(**answers).values()] == [7 / 8, 1]
