"""An answer that passes or fails only by luck goes to a person."""

import pytest
from nbformat import v4

from graders.grading import messages
from tests.expect.notebooks import answer, cell, hidden, write
from tests.expect.test_following import GIVEN, SPLIT, changed
from tests.small_course import SmallCourse

RIGHT = {
    "auc": SPLIT + "model = LogisticRegression(C=0.5).fit(X_train, y_train)\n"
    "scores = model.predict_proba(X_val)[:, 1]\nauc = roc_auc_score(y_val, scores)",
    "gini": "gini = 2 * auc - 1",
    "cut": "cuts = np.linspace(0.1, 0.9, 81)\n"
    "cut = cuts[np.argmax([f1_score(y_val, scores >= c) for c in cuts])]",
    "best": "means = {c: cross_val_score(LogisticRegression(C=c), X_rest, y_rest, cv=3).mean() "
    "for c in (1e-6, 1)}\n"
    "best = max(means, key=means.get)",
}
TESTS = {
    "auc": "expect.value('auc', tolerance=0.06)",
    "gini": "expect.value('gini', tolerance=0.12)",
    "cut": "expect.value('cut', tolerance=0.001)",
    "best": "expect.choice('best', [1e-6, 1])",
}
FITTED = ".fit(X_train, y_train)"
REFITTED = "\nscores = model.set_params(C=1e-4).fit(X_val, y_val).predict_proba(X_val)[:, 1]"
LEAKY_FOLDS = "cross_val_score(LogisticRegression(C=1e-6), np.c_[X_rest, y_rest], y_rest, cv=3)"
ANOTHER_SEED = ("0.2, random_state=1", "0.2, random_state=42")
CLOSE, UNSEEN, TIE = messages.CLOSE.cause, messages.UNSEEN_MODEL.cause, messages.TIE.cause
# Changes to the right answers, an item, and its score or the cause for which it goes to a person.
STUDENTS = {
    "column_left_out": ([("X_rest, X_test,", "X = X[:, 1:]\nX_rest, X_test,")], "auc", CLOSE),
    "rows_left_out": ([(FITTED, ".fit(X_train[5:], y_train[5:])")], "auc", CLOSE),
    "stated_seed": ([ANOTHER_SEED], "auc", CLOSE),
    "stated_setting": ([("C=0.5", "C=0.0001")], "auc", CLOSE),
    "harmless_setting": ([("C=0.5", "C=0.5001")], "auc", 4),
    "unstated_setting": ([("C=0.5", "C=0.5, class_weight={1: 50}")], "auc", 4),
    "leak_after_a_clean_model": ([("\nauc =", f"{REFITTED}\nauc =")], "auc", CLOSE),
    "leak_as_an_aside": (
        [("roc_auc_score(y_val, scores)", f"roc_auc_score(y_val, scores){REFITTED}")],
        "auc",
        4,
    ),
    "charged_once": ([ANOTHER_SEED], "gini", 4),
    "may_be_a_tie": ([ANOTHER_SEED, ("\ncut = cuts[", "\ncut = 0.3 + cuts[")], "cut", TIE),
    "neighbour": ([("\ncut = cuts[", "\ncut = 0.01 + cuts[")], "cut", TIE),
    "no_tie": ([("\ncut = cuts[", "\ncut = 0.3 + cuts[")], "cut", 0),
    "guess": ([(RIGHT["best"], "best = 1")], "best", UNSEEN),
    "typed_choice_after_a_leak": ([(RIGHT["best"], f"{LEAKY_FOLDS}\nbest = 1")], "best", CLOSE),
    "worked_choice": ([("cv=3", "cv=4")], "best", 4),
}


@pytest.fixture(scope="module")
def course(tmp_path_factory, empty_gradebook):
    course = SmallCourse.create(tmp_path_factory.mktemp("doubts") / "course", empty_gradebook)
    questions = [part for id, code in RIGHT.items() for part in (answer(id, code), hidden(id, TESTS[id]))]
    task = v4.new_markdown_cell("Split with seed 1, and set `C` to 0.5.")
    write(course.root, [task, cell("given", GIVEN), *questions])
    course.run("release", "own")
    for name, (changes, *_) in STUDENTS.items():
        course.hand_in(name, "own", {f"{id}_code": changed(code, changes) for id, code in RIGHT.items()})
    course.run("grade", "own")
    return course


@pytest.mark.parametrize("student", STUDENTS)
def test_luck_neither_earns_nor_loses_a_mark(course, student):
    _, item, outcome = STUDENTS[student]
    verdict = course.marks(student)[item].verdict
    assert (verdict.cause or course.scores(student)[item]) == outcome, verdict.message
