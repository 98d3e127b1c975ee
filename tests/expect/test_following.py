"""In an instructor's own notebook, a slip costs once: later answers are judged by replaying the solution."""

import json
import re
from dataclasses import replace
from uuid import uuid4

import pytest
from nbformat import v4

from graders.grading.runner.client import Runner
from graders.scheme.key import KeyNotebook, index_digest
from tests.expect.notebooks import answer, cell, hidden, write
from tests.small_course import SmallCourse

GIVEN = """\
import matplotlib.pyplot as plt, numpy as np
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix, f1_score, roc_auc_score
from sklearn.model_selection import KFold, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
X, y = make_classification(400, 6, flip_y=0.2, random_state=0)"""
SPLIT = """\
X_rest, X_test, y_rest, y_test = train_test_split(X, y, test_size=0.2, random_state=1)
X_train, X_val, y_train, y_val = train_test_split(X_rest, y_rest, test_size=0.25, random_state=1)
"""
IN_TWO_STEPS = """\
X_train, X_out, y_train, y_out = train_test_split(X, y, test_size=0.4, random_state=1)
X_val, X_test, y_val, y_test = train_test_split(X_out, y_out, test_size=0.5, random_state=1)
X_rest, y_rest = np.r_[X_train, X_val], np.r_[y_train, y_val]
"""
RIGHT = {
    "auc": SPLIT
    + "model = make_pipeline(StandardScaler(), LogisticRegression(C=0.5)).fit(X_train, y_train)\n"
    "scores = model.predict_proba(X_val)[:, 1]\nauc = roc_auc_score(y_val, scores)",
    "counts": "tn, fp, fn, tp = confusion_matrix(y_val, scores >= 0.45).ravel()",
    "cost": "cost = 3 * fp + 20 * fn\nper_row = cost / 80",
    "sweep": "cuts = np.linspace(0.3, 0.7, 9)\nf1s = [f1_score(y_val, scores >= cut) for cut in cuts]",
    "plot": "plt.plot(cuts, f1s);",
    "spread": "folds = KFold(4, shuffle=True, random_state=3)\n"
    "spread = cross_val_score(model, X_rest, y_rest, cv=folds, scoring='roc_auc').std()",
    "saving": "def saving(n):\n    return 7 * n",
    "saved": "saved = saving(11)",
}
TESTS = {
    "auc": "expect.metric('auc', 'roc_auc', y_val, scores)",
    "counts": "expect.counts(y_val, scores >= 0.45)",
    "cost": "expect.value('cost'); expect.value('per_row')",
    "sweep": "expect.value('f1s')",
    "plot": "expect.figure()",
    "spread": "expect.value('spread', tolerance=1e-5, also=[spread * (4 / 3) ** 0.5])",
    "saving": "expect.function('saving', 1, 2)",
    "saved": "expect.value('saved')",
}
TASK = "Split 60%, 20% and 20% with `random_state=1`. Shuffle the rows into 4 folds."
COUNTED, ANOTHER_SEED = ".ravel()", ("random_state=1", "random_state=42")
# Changes to the right answers, and the marks that are not full.
STUDENTS = {
    "right": ([], {}),
    "setting": ([("C=0.5", "C=0.001")], {"auc": 2}),
    "seed": ([ANOTHER_SEED, (".std()", ".std(ddof=1)")], {"auc": 2}),
    "two_steps": ([(SPLIT, IN_TWO_STEPS)], {"auc": 2}),
    "one_row_moved": ([("test_size=0.25", "test_size=81")], {"auc": None}),
    "second_split": ([("test_size=0.25", "test_size=0.2")], {"auc": 2}),
    "two_slips": ([ANOTHER_SEED, ("KFold(4", "KFold(3")], {"auc": 2, "spread": 2}),
    "seed_and_wrong": ([ANOTHER_SEED, ("cut) for", "cut / 2) for")], {"auc": 2, "sweep": 0}),
    "no_seed": ([("0.25, random_state=1", "0.25")], {"auc": None}),
    "leak": ([("X_rest, X_test,", "X = StandardScaler().fit_transform(X)\nX_rest, X_test,")], {"auc": 2}),
    "miscount": ([(COUNTED, f"{COUNTED} + [-2, 2, 1, -1]")], {"counts": 0}),
    "wrong_price": ([("3 * fp", "4 * fp")], {"cost": 2}),
    "invented": ([(COUNTED, f"{COUNTED} * [1, 0, 0, 1]")], {"counts": 2, "cost": 0}),
    "own_function": ([("7 * n", "8 * n")], {"saving": 0, "saved": None}),
}


def changed(code, changes):
    for old, new in changes:
        code = code.replace(old, new)
    return code


@pytest.fixture(scope="module")
def course(tmp_path_factory, empty_gradebook):
    course = SmallCourse.create(tmp_path_factory.mktemp("following") / "course", empty_gradebook)
    questions = [part for id, code in RIGHT.items() for part in (answer(id, code), hidden(id, TESTS[id]))]
    write(course.root, [v4.new_markdown_cell(TASK), cell("given", GIVEN), *questions])
    course.released = course.run("release", "own")
    for name, (changes, _) in STUDENTS.items():
        course.hand_in(name, "own", {f"{id}_code": changed(code, changes) for id, code in RIGHT.items()})
    course.hand_in("typed", "own", {"auc_code": "auc = 0.85"})
    course.run("grade", "own")
    return course


@pytest.mark.parametrize("student", STUDENTS)
def test_a_slip_costs_where_it_happens_and_nowhere_else(course, student):
    messages = {item: mark.verdict.message for item, mark in course.marks(student).items()}
    assert course.scores(student) == dict.fromkeys(RIGHT, 4) | STUDENTS[student][1], messages


@pytest.mark.parametrize(
    ("student", "words"),
    [
        ("setting", "`C=0.001`"),
        ("seed", "`random_state=42`"),
        ("two_steps", "holds out 40%"),
        ("one_row_moved", "one row more or less"),
        ("second_split", "Your second split holds out 20%"),
        ("leak", "That is leakage"),
        ("typed", "fitted none"),
    ],
)
def test_the_first_slip_is_named_and_the_solutions_setting_is_not(course, student, words):
    message = course.marks(student)["auc"].verdict.message
    assert words in message and "C=0.5" not in message


def test_parts_that_were_cut_in_another_order_are_not_called_other_rows(course):
    assert "made from" not in course.marks("two_steps")["auc"].verdict.message


def test_release_names_the_settings_that_matter_and_that_the_text_never_states(course):
    noted = re.findall(r"depends on\s+`(.*?)`", course.released)
    assert noted == ["LogisticRegression(C=0.5)", "KFold(random_state=3)"]


def test_a_change_of_tolerance_runs_no_student_code_and_lowers_no_mark(course, tmp_path, monkeypatch):
    looser = course.copy_to(tmp_path).configure("c.Tolerances.area = 0.2")
    run = Runner.run

    def noting(runner, job):
        (tmp_path / f"job-{uuid4()}").write_text("".join(step.code for step in job.steps))
        return run(runner, job)

    monkeypatch.setattr(Runner, "run", noting)
    looser.run("grade", "own")
    assert not any("C=0.001" in path.read_text() for path in tmp_path.glob("job-*"))
    assert set(looser.scores("setting").values()) == set(looser.scores("seed").values()) == {4}
    assert looser.scores("leak")["auc"] == 2


@pytest.mark.slow
def test_a_key_of_format_1_gets_a_new_record_and_doubts_what_it_cannot_replay(course, tmp_path, monkeypatch):
    def without_record(keyed):
        solved = stored(keyed)
        return replace(solved, items={id: replace(one, record=[]) for id, one in solved.items.items()})

    old, stored = course.copy_to(tmp_path), KeyNotebook.solution.func
    index = json.loads((old / "keys/own/key.json").read_text()) | {"format": 1, "software": "older"}
    (old / "keys/own/key.json").write_text(json.dumps(index | {"digest": index_digest(index)}))
    monkeypatch.setattr(KeyNotebook, "solution", property(without_record))
    monkeypatch.setattr(KeyNotebook, "hidden_tests", {})
    old.run("grade", "own", "--rerun", "--accept-upgrade", "--student", "seed_and_wrong")
    assert old.scores("seed_and_wrong") == dict.fromkeys(RIGHT, 4) | {"auc": 2, "sweep": None}
