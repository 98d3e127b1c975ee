"""What our run may have spoilt goes to a person. Saved output never earns a mark."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import graders
from graders.common.results import Answers
from graders.grading.dependence import SpoiltNames
from graders.grading.repair.saved import printed_in, saved_cells, saved_run
from graders.kit.cards import SEEN_TYPE, check_card
from graders.kit.states import READY, Check
from tests.small_course import SmallCourse
from tests.support import cell_named, notebook_of, plain_cell, save_submission, write_plain_notebook

SOLUTION = "### BEGIN SOLUTION\n{}\n### END SOLUTION"
HIDDEN = "### BEGIN HIDDEN TESTS\n{}\n### END HIDDEN TESTS"
EXPECTS = "from graders import expect\nexpect.value({!r})"
QUESTIONS = {
    "share": ("share = 0.25", EXPECTS.format("share")),
    "double": ("double = 2 * share", EXPECTS.format("double")),
    "apart": ("apart = 7", EXPECTS.format("apart")),
    "plain": ("rest = 1 - share", "assert rest == 0.75"),
}
# `share` is left wrong and nothing fails after it. `apart` is wrong, whatever happens above.
FAILS = "share = 0.9\nshare = share.gone()"
LATER = {"double": "double = 2 * share", "apart": "apart = 8", "plain": "rest = 1 - share"}
RAN = {"execution_count": 1}
PERSON, ZERO = ["needs_review", "needs_review", "wrong", "needs_review"], ["wrong"] * 4


def failed(name):
    return RAN | {"outputs": [{"output_type": "error", "ename": name, "evalue": "", "traceback": []}]}


def printed(text):
    return {"outputs": [{"output_type": "stream", "name": "stdout", "text": [text]}]}


def self_check(values):
    card = check_card({"id": "share", "hints": []}, Check(READY, []), values)
    return {"outputs": [{"output_type": "display_data", "data": card._repr_mimebundle_(), "metadata": {}}]}


# The first answer, what its cell and its check saved, and the statuses that follow.
STUDENTS = {
    "ran_there": (FAILS, RAN, {}, PERSON),
    "colab_without_counts": (FAILS, {}, printed("Ready"), PERSON),
    "failed_there": (FAILS, failed("AttributeError"), {}, ZERO),
    "never_run": (FAILS, {}, {}, ZERO),
    "blocked": ("import gone\nshare = 0.9\nshare = gone.f()", {}, {}, PERSON),
    "missing_there_too": ("share = 0.9\nimport gone\ngone.f()", failed("ModuleNotFoundError"), {}, ZERO),
    "other_numbers": ("share = 0.9\nprint('share', share)", RAN | printed("share 0.25\n"), {}, PERSON),
    "same_numbers": ("share = 0.9\nprint('share', share)", RAN | printed("share 0.900\n"), {}, ["wrong"] * 4),
    "right_there": ("share = 0.9", RAN, self_check({"share": 0.25}), PERSON),
    "wrong_there_too": ("share = 0.9", RAN, self_check({"share": 0.8}), ["wrong"] * 4),
    "nonsense_there": ("share = 0.9", RAN, self_check({"share": {"type": "series"}}), ["wrong"] * 4),
}


@pytest.fixture(scope="module")
def course(tmp_path_factory, empty_gradebook):
    course = SmallCourse.create(tmp_path_factory.mktemp("their") / "course", empty_gradebook).set()
    cells = []
    for name, (solution, test) in QUESTIONS.items():
        cells.append(plain_cell(f"{name}_answer", SOLUTION.format(solution), solution=True))
        cells.append(plain_cell(name, HIDDEN.format(test), grade=True, locked=True, points=1))
    write_plain_notebook(course / "source" / "hw" / "hw.ipynb", cells)
    course.run("release")
    for student, (first, saved, checked, _) in STUDENTS.items():
        notebook = notebook_of(course.root, "hw", {"share": first, **LATER})
        notebook["metadata"]["language_info"] = {"name": "python", "version": "3.8.10"}
        cell_named(notebook, "share_answer").update(saved)
        cell_named(notebook, "share").update(checked)
        save_submission(course.root, student, "hw", notebook)
    course.run("grade")
    return course


@pytest.mark.parametrize("student", STUDENTS)
def test_only_what_our_run_may_have_spoilt_goes_to_a_person(course, student):
    marks, wanted = course.marks(student), STUDENTS[student][-1]
    # The second answer may earn its mark by following from the first.
    assert [marks[item].status for item in ("share", "apart", "plain")] == [wanted[0], *wanted[2:]]
    assert marks["double"].status in (wanted[1], "correct")


def test_the_cause_is_shared_and_the_message_is_the_students_own(course):
    marks = course.marks("ran_there")
    assert {marks[item].verdict.cause for item in ("share", "plain")} == {
        "A cell that ran for the student fails here with AttributeError"
    }
    assert "'gone' (Python 3.8 there" in marks["share"].verdict.message


def test_a_right_answer_from_a_guessed_table_stands_unless_the_saved_output_shows_another(small):
    reads = "import pandas as pd\nrows = len(pd.read_csv({!r}))\nprint(rows)"
    answers = {"rows": reads.format("all.csv"), "apart": "apart = 7"}
    cells = []
    for name, solution in answers.items():
        cells.append(plain_cell(f"{name}_answer", SOLUTION.format(solution), solution=True))
        cells.append(plain_cell(name, HIDDEN.format(EXPECTS.format(name)), grade=True, locked=True, points=1))
    write_plain_notebook(small / "source" / "hw" / "hw.ipynb", cells)
    (small / "source" / "hw" / "all.csv").write_text("n" + "\n1" * 400)
    small.set().run("release")
    for student, rows in {"copy": 400, "sample": 40}.items():
        notebook = notebook_of(small.root, "hw", answers | {"rows": reads.format("mine.csv")})
        cell_named(notebook, "rows_answer").update(RAN | printed(f"{rows}\n"))
        save_submission(small.root, student, "hw", notebook)
    small.run("grade")
    assert small.scores("copy") == {"rows": 1, "apart": 1}
    assert small.scores("sample") == {"rows": None, "apart": 1}


def test_a_new_tolerance_runs_nothing_and_every_entry_agrees(course, tmp_path, monkeypatch):
    alone = graders.grade(course / "submitted" / "ran_there" / "hw", course / "keys" / "hw")
    assert alone.items["plain"].status == "needs_review"
    copy = course.copy_to(tmp_path).configure("c.Tolerances.count = 1")
    monkeypatch.setattr("graders.course.batch.submission.run", None)
    copy.run("grade")
    assert [copy.marks(s)["share"].status for s in ("ran_there", "right_there")] == ["needs_review"] * 2


def test_answers_of_format_2_load(tmp_path):
    stored = {"format": 2, "items": {"a": {"values": {"x": 1}, "figures": [], "blocked": "", "record": []}}}
    (tmp_path / "old").write_text(json.dumps(stored))
    evidence = Answers.load(tmp_path / "old").items["a"]
    assert (evidence.values, evidence.unlike, evidence.seen) == ({"x": 1}, None, {})


@pytest.mark.parametrize(
    ("cells", "is_spoilt"),
    [
        (["result = bad + 1"], True),
        (["bad = 1", "result = bad"], False),
        (["result = 0", "result += bad"], True),
        (["model.fit(bad)", "result = model.score()"], True),
        (["table['a'] = bad", "result = table.sum()"], True),
        (["def f(): return late", "late = bad", "result = f()"], True),
        (["import numpy as np", "np.append(bad, 1)", "result = np.pi"], False),
    ],
)
def test_trouble_follows_the_names(cells, is_spoilt):
    names = SpoiltNames()
    names.follow("bad = gone()", "cause", failed=True)
    for cell in cells:
        names.follow(cell, None, failed=False)
    assert bool(names.cause_of(["result"])) == is_spoilt


KEYS = ["outputs", "data", "text", "name", "item", "values", "versions", "text/plain", "metadata", SEEN_TYPE]
ANYTHING = st.recursive(
    st.sampled_from([None, 1, "stdout", "error"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner),
)
OUTPUT = st.dictionaries(st.sampled_from([*KEYS, "output_type"]), ANYTHING)


@given(st.lists(OUTPUT, max_size=2), ANYTHING)
def test_saved_output_of_any_shape_is_read(outputs, language):
    cells = [{"outputs": outputs}]
    assert saved_cells(cells)[0].printed == printed_in(outputs)
    assert all(isinstance(v, str) for v in saved_run(cells, {"language_info": language}).versions.values())
