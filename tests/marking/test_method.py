"""A wrong number is explained from the record of what the code did."""

import copy
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_iris
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier

import graders as g
from graders.common.results import Answers, Evidence, Status
from graders.grading.judge import judge
from graders.grading.runner.method_recorder import MethodRecorder
from tests.marking.classroom import ITEMS, answered

PIPELINE = "make_pipeline(StandardScaler(), LogisticRegression(max_iter=5000))"
SPLIT = "X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.3, random_state=42)"
BARE = (PIPELINE, "LogisticRegression(max_iter=5000)")
REFITTED = """
scaler = StandardScaler()
X_train, X_test = scaler.fit_transform(X_train), scaler.fit_transform(X_test)"""
BY_HAND = """
mean, spread = X_train.mean(0), X_train.std(0)
X_train, X_test = (X_train - mean) / spread, (X_test - mean) / spread"""
MIN_MAX = "\nfrom sklearn.preprocessing import MinMaxScaler"
SMALLER = ("n_estimators=200", "n_estimators=5")

# The item, changes to its solution, the one diagnosis, and part of the message.
DIFFERENCES = [
    ("ex29_8_counts", [BARE, (SPLIT, SPLIT + REFITTED)], "Scaler fitted on the test rows", "fitted again"),
    (
        "ex29_10_metrics",
        [BARE, (SPLIT, SPLIT + "\nX_train = StandardScaler().fit_transform(X_train)")],
        "Test rows prepared differently",
        "raw rows",
    ),
    ("ex29_10_metrics", [("max_iter=5000", "C=0.01, random_state=1, n_jobs=2")], "Another C", "`C=0.01`"),
    ("ex29_10_metrics", [("max_iter=5000", "max_iter=1")], "Stopped before converging", "`max_iter=1`"),
    (
        "ex29_10_metrics",
        [(PIPELINE, "LogisticRegression(C=0.01)"), (SPLIT, SPLIT + BY_HAND)],
        "Another C",
        "default",
    ),
    (
        "ex29_8_counts",
        [("StandardScaler()", "MinMaxScaler()"), (SPLIT, SPLIT + MIN_MAX)],
        "Another scaler",
        "MinMaxScaler",
    ),
    (
        "ex29_8_counts",
        [(PIPELINE, "make_pipeline(StandardScaler(), DecisionTreeClassifier(random_state=0))")],
        "Another model",
        "LogisticRegression",
    ),
    ("ex29_8_counts", [("split(X, y", "split(X[:, :5], y")], "Other features", "5 features"),
    ("ex29_8_counts", [("split(X, y", "split(np.c_[X, y], y")], "The target among the features", "leakage"),
    (
        "ex29_8_counts",
        [("fit(X_train, y_train)", "fit(X_train[:40], y_train[:40])")],
        "Other training rows",
        "40 rows",
    ),
    (
        "ex29_8_counts",
        [(SPLIT, "X_train, X_test, y_train, y_test = X[:398], X[398:], y[:398], y[398:]")],
        "Other test rows",
        "other rows",
    ),
    ("ex29_8_counts", [("random_state=42", "shuffle=False")], "Unshuffled split", "not shuffled"),
    ("ex29_11_auc", [("max_depth=5", "max_depth=3")], "Another max_depth", "The task says `max_depth=5`."),
    ("ex29_12_table", [("StratifiedKFold(5", "StratifiedKFold(2")], "Another number of folds", "2 folds"),
    (
        "ex29_13_plot",
        [("tree, X, y,", "tree, X_train, y_train,"), ("_, axes", SPLIT + "\n_, axes")],
        "Other rows used",
        "The task uses all 569 rows.",
    ),
    ("ex29_13_plot", [("linspace(0.1, 1, 10)", "linspace(0.1, 1, 3)")], "Other training rows", "3 sizes"),
    (
        "ex29_14_metrics",
        [('housing.drop(columns="MedHouseVal")', "housing"), ("Regressor(", "Regressor(100, ")],
        "The target among the features",
        "leakage",
    ),
    (
        "ex29_14_metrics",
        [('columns="MedHouseVal"', 'columns=["MedHouseVal", "MedInc"]')],
        "Other features",
        "without `MedInc`",
    ),
]


@pytest.mark.parametrize(("item", "changes", "title", "words"), DIFFERENCES, ids=[d[2] for d in DIFFERENCES])
def test_a_difference_is_named_and_costs_at_most_half(classroom, item, changes, title, words):
    verdict = classroom.mark(**{item: classroom.solution(item, *changes)})[item]
    assert verdict.diagnoses == (title,)
    assert words in verdict.message
    assert 0.5 <= verdict.credit < 1


def throughout(classroom, items, *changes):
    return list(classroom.mark(**{item: classroom.solution(item, *changes) for item in items}).values())


def test_a_refitted_scaler_costs_once(classroom):
    items = ["ex29_8_counts", "ex29_9_report", "ex29_10_metrics", "ex29_10_plot"]
    first, *later = throughout(classroom, items, BARE, (SPLIT, SPLIT + REFITTED))
    assert first.credit == 0.5
    assert {(verdict.credit, verdict.carried_from) for verdict in later} == {(1, "ex29_8_counts")}


SCALED_FIRST = (
    "X_train, X_test, y_train, y_test = ",
    "X = StandardScaler().fit_transform(X)\nX_train, X_test, y_train, y_test = ",
)
ON_ALL_ROWS = ("fit(X_train, y_train)", "fit(X, y)")


@pytest.mark.parametrize(
    ("item", "change"),
    [
        *((item, SCALED_FIRST) for item in ("f8_scorecard", "ex29_8_counts", "ex29_24_ap")),
        *((item, ON_ALL_ROWS) for item in ("f8_scorecard", "ex29_8_counts", "ex29_24_ap", "ex29_11_auc")),
        (
            "f11_imbalanced",
            ("train_test_split(X_rare", "train_test_split(StandardScaler().fit_transform(X_rare)"),
        ),
    ],
)
def test_leakage_costs_half_even_where_the_values_come_out_right(classroom, item, change):
    verdict = classroom.mark(**{item: classroom.solution(item, change)})[item]
    assert verdict.credit == 0.5
    assert "That is leakage" in verdict.message


def test_nobody_is_accused_whose_answer_also_came_from_a_clean_model(classroom):
    code = "\n".join(classroom.solution("ex29_8_counts", *changes) for changes in ([], [SCALED_FIRST]))
    verdict = classroom.mark(ex29_8_counts=code)["ex29_8_counts"]
    assert (verdict.credit, verdict.message) == (1, "")


def test_rows_that_were_scaled_by_a_charged_leak_cost_nothing_more(classroom):
    rest = "probabilities = " + classroom.solution("ex29_10_metrics").partition("probabilities = ")[2]
    first, later = classroom.mark(
        ex29_8_counts=classroom.solution("ex29_8_counts", BARE, (SPLIT, SPLIT + REFITTED)),
        ex29_10_metrics=f"logistic = {PIPELINE}\n{rest}",
    ).values()
    assert (first.credit, later.credit, later.diagnoses) == (0.5, 1, first.diagnoses)


@pytest.mark.parametrize("leak", [SCALED_FIRST, ON_ALL_ROWS])
@pytest.mark.parametrize("item", ["ex29_12_table", "ex29_13_plot"])
@pytest.mark.slow
def test_folds_after_a_charged_leak_cost_nothing_more(classroom, leak, item):
    answers = {"ex29_8_counts": classroom.solution("ex29_8_counts", leak), item: classroom.solution(item)}
    assert [verdict.credit for verdict in classroom.mark(**answers).values()] == [0.5, 1]


@pytest.mark.parametrize(
    ("item", "code"),
    [
        ("ex29_11_auc", "aucs = {'logistic': 1.0, 'tree': 0.91, 'forest': 1.0}\nbest_model = 'logistic'"),
        ("ex29_8_counts", "tp, fp, fn, tn = 62, 2, 1, 106"),
    ],
)
def test_a_models_results_with_no_model_go_to_a_person(classroom, item, code):
    verdict = classroom.mark(**{item: code})[item]
    assert (verdict.credit, verdict.cause) == (None, "Results with no model fitted")


def test_a_faithful_plot_of_values_that_were_already_charged_earns_everything(classroom):
    typed = classroom.solution("ex29_10_metrics") + "\nrecalls = [0.95, 0.9, 0.85, 0.8, 0.7]"
    plot = (
        "plt.plot(thresholds, precisions, label='precision'), plt.plot(thresholds, recalls, label='recall')\n"
    )
    plot += "plt.xlabel('Threshold'), plt.ylabel('Score'), plt.legend()"
    assert [v.credit for v in classroom.mark(ex29_10_metrics=typed, ex29_10_plot=plot).values()] == [0.5, 1]


@pytest.mark.parametrize("change", [("max_iter=5000", "C=0.05"), ("y_test, p", "p"), ("state=42", "state=8")])
def test_a_looser_tolerance_lowers_no_mark(classroom, change):
    swapped = {"ex29_8_counts": ("y_test, predictions", "predictions, y_test")}
    swapped["ex29_10_metrics"] = ("y_test, probabilities >= t", "probabilities >= t, y_test")
    evidence = classroom.run(
        {
            item: classroom.solution(item, swap if change[1] == "p" else change)
            for item, swap in swapped.items()
        }
    )
    marks = [[v.credit for v in classroom.judge(evidence, count=count).values()] for count in (0, 1, 3, 20)]
    assert marks[0] != marks[-1]
    assert all(list(item) == sorted(item) for item in zip(*marks, strict=True))


def test_another_number_of_trees_costs_once(classroom):
    first, *later = throughout(classroom, ["ex29_11_auc", "ex29_11_plot", "ex29_12_table"], SMALLER)
    assert "Your forest has 5 trees. The task says 200." in first.message
    assert (first.credit, [verdict.credit for verdict in later]) == (0.75, [1, 1])


def test_an_experiment_is_not_blamed_for_a_slip_in_the_real_answer(classroom):
    code = classroom.solution("ex29_8_counts", ("y_test, predictions", "predictions, y_test"))
    code += "\nDecisionTreeClassifier(random_state=1).fit(X, y).predict(X_test)\nlogistic.predict(X_train)"
    assert classroom.mark(ex29_8_counts=code)["ex29_8_counts"].diagnoses == ("FP and FN swapped",)


def test_predictions_before_labels_cost_once(classroom):
    first = ("y_test, predictions", "predictions, y_test")
    verdicts = classroom.mark(
        f8_scorecard=classroom.solution("f8_scorecard", first),
        f8_thresholds=classroom.solution(
            "f8_thresholds", ("y_test, probabilities >= t", "probabilities >= t, y_test")
        ),
        f11_imbalanced=classroom.solution(
            "f11_imbalanced", ("y_held, rare_predictions", "rare_predictions, y_held")
        ),
    )
    assert [verdict.credit == 1 for verdict in verdicts.values()] == [False, True, True]


def test_names_in_the_wrong_order_do_not_get_advice_to_recode(classroom):
    names = ('"benign", "malignant"', '"malignant", "benign"')
    verdicts = throughout(classroom, ["f8_scorecard", "f8_plot", "f11_imbalanced"], names)
    assert [verdict.credit for verdict in verdicts] == [0.5, 1, 1]
    assert verdicts[0].diagnoses == ("Class names in the wrong order",)
    assert "recode" not in verdicts[0].message


def test_invented_rates_earn_no_follow_through(classroom):
    plot = (
        "for name in ('precision', 'recall'):\n    plt.plot([0.3, 0.4, 0.5, 0.6, 0.7], recalls, label=name)\n"
    )
    verdicts = classroom.mark(
        ex29_8_counts=classroom.solution("ex29_8_counts"),
        ex29_10_metrics="precisions = recalls = [0.98] * 5",
        ex29_10_plot=plot + "plt.xlabel('Threshold'), plt.ylabel('Score'), plt.legend()",
        ex29_10_choice="chosen_threshold = 0.7",
    )
    assert [verdict.credit for verdict in verdicts.values()] == [1, 0.5, 0, 0]


def test_a_report_of_the_truth_against_itself_earns_no_follow_through(classroom):
    twice = ("y_held, rare_predictions", "y_held, y_held")
    report, plot = throughout(classroom, ["f11_imbalanced", "f11_plot"], twice)
    assert report.diagnoses == ("The true labels used as predictions",)
    assert plot.credit == throughout(classroom, ["f11_plot"], twice)[0].credit < 1


def test_the_record_says_whether_a_model_was_fitted(classroom):
    typed = "tp, fp, fn, tn = 62, 2, 1, 106"
    answers = Answers(
        classroom.run({"ex29_8_counts": typed, "ex29_9_report": classroom.solution("ex29_9_report")})
    )
    assert [answers.fitted_by(item) for item in answers.items] == [False, True]
    assert Answers({"old": Evidence()}).fitted_by("old") is None


# A record that was tampered with


@pytest.fixture(scope="module")
def slipped(classroom):
    return classroom.run({"ex29_8_counts": classroom.solution("ex29_8_counts", ("state=42", "state=1"))})


JUNK = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from(["", "0.0", "0.3", "fit", "<b>"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["shape", "name"]), inner),
    max_leaves=4,
)


@given(st.data())
def test_a_forged_record_gains_no_more_than_the_slip(classroom, slipped, data):
    evidence = slipped["ex29_8_counts"]
    record = copy.deepcopy(evidence.record)
    for _ in range(data.draw(st.integers(1, 3))):
        entry = data.draw(st.sampled_from(record))
        if isinstance(entry.get("value"), dict) and data.draw(st.booleans()):
            entry = entry["value"]
        entry[data.draw(st.sampled_from(sorted(entry)))] = data.draw(JUNK)
    verdict = classroom.verdict("ex29_8_counts", replace(evidence, record=record))
    assert verdict.credit <= 0.5 if verdict.credit is not None else verdict.cause != "The check failed"


def test_a_record_that_claims_the_stated_method_goes_to_a_person(classroom, slipped):
    record = copy.deepcopy(slipped["ex29_8_counts"].record)
    next(entry for entry in record if entry["kind"] == "split")["seed"] = 42
    verdict = classroom.verdict("ex29_8_counts", replace(slipped["ex29_8_counts"], record=record))
    assert (verdict.credit, verdict.cause) == (None, "Other predictions from the same settings")


def test_a_record_does_not_excuse_values_that_its_model_did_not_give(classroom, slipped):
    typed = answered("ex29_8_counts", tp=50, fp=10, fn=11, tn=100)
    evidence = replace(slipped["ex29_8_counts"], values=typed.values)
    assert classroom.verdict("ex29_8_counts", evidence).credit == 0


def test_a_record_is_bounded():
    recorder, rows = MethodRecorder(), np.random.RandomState(0).normal(size=(60_000, 2))
    with recorder.recording():
        from sklearn.linear_model import Ridge

        for alpha in range(30):
            Ridge(alpha).fit(rows, rows[:, 0] ** 2).predict(rows)
    size = len(str(recorder.drain()))
    assert 2 * 2**20 < size < 4 * 2**20


# A course's own exercise: three classes, labels of text, and repeated rows

IRIS = load_iris()
SPECIES = IRIS.target_names[IRIS.target]


def flowers(neighbours):
    from sklearn import model_selection

    recorder = MethodRecorder(trusted=True)
    with recorder.recording():
        train, test, labels, truth = model_selection.train_test_split(IRIS.data, SPECIES, random_state=1)
        accuracy = KNeighborsClassifier(neighbours).fit(train, labels).score(test, truth)
    return {"flowers": Evidence({"accuracy": accuracy}, record=recorder.drain())}


def test_an_own_exercise_is_judged_on_the_students_model():
    train, test, labels, truth = train_test_split(IRIS.data, SPECIES, random_state=1)
    on = g.Predictions(truth, KNeighborsClassifier(3).fit(train, labels).predict(test))
    item = g.model_item(
        "flowers", 2, g.Values(accuracy=g.RATE), on=on, expect=lambda p: {"accuracy": p.accuracy}
    )
    verdict = judge([item], flowers(80), g.Tolerances(), flowers(3))["flowers"]
    assert (verdict.credit, verdict.diagnoses) == (0.5, ("Another n_neighbors",))
    assert "The task says `n_neighbors=3`." in verdict.message

    plain = judge([replace(item, model=None)], flowers(80), g.Tolerances(), flowers(3))["flowers"]
    assert (plain.status, plain.diagnoses) == (Status.WRONG, ("Another n_neighbors",))
    assert "n_neighbors=3" not in plain.message


def test_judging_fits_nothing(classroom, slipped):
    solution, recorder = classroom.solved("b_applied"), MethodRecorder()
    with recorder.recording():
        verdict = judge([ITEMS["ex29_8_counts"]], slipped, g.Tolerances(), solution)["ex29_8_counts"]
    assert (verdict.diagnoses, recorder.drain()) == (("Another random seed",), [])
