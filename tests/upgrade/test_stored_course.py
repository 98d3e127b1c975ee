"""A course that 0.1.0 made, graded and marked. Its students are made up.

The archive holds the course's folder, with 0.1.0's own exports beside it. It lacks what can be made again.
"""

import csv
import io
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from graders.scheme.cells import Role, is_solution, role, slots
from tests.small_course import SWAPPED, SmallCourse, replace_in
from tests.support import cell_named, notebook_of, save_submission

ARCHIVE = Path(__file__).with_name("course-0.1.0.tar.xz")


@pytest.fixture
def old(tmp_path):
    return SmallCourse.unpack(ARCHIVE, tmp_path / "course")


def rows(text, *key):
    return {tuple(row[column] for column in key): row for row in csv.DictReader(io.StringIO(text))}


def marking_tables(course):
    with closing(sqlite3.connect(course / "gradebook.db")) as db:
        db.row_factory = sqlite3.Row
        names = ("workbook_step", "workbook_change", "workbook_rubric", "workbook_retired_mark")
        return {name: [dict(row) for row in db.execute(f"SELECT * FROM {name}")] for name in names}


def files_in(course, *folders):
    return {
        path: path.read_bytes() for name in folders for path in (course / name).rglob("*") if path.is_file()
    }


def hand_in_solution(course, student, assignment, answers=None):
    """The notebook that 0.1.0 released, with the solutions that it had then."""
    source = course.notebook("source", assignment)
    solutions = {c["id"]: c["source"] for c in source["cells"] if is_solution(c) and role(c) == Role.ANSWER}
    notebook = notebook_of(course.root, assignment, solutions | (answers or {}))
    save_submission(course.root, student, assignment, notebook)


def test_everything_stored_is_still_there(old):
    stored, files = marking_tables(old), files_in(old, "attempts", "submitted", "release", "source")
    assert all(stored.values())
    assert len(list((old / "attempts/made_up_1").rglob("*.ipynb"))) == 2

    def check():
        for name, options, key in (("items", ["--items"], ["item"]), ("totals", [], [])):
            then = rows((old / f"{name}-0.1.0.csv").read_text(), "student_id", "assignment", *key)
            now = rows(old.run("export", *options), "student_id", "assignment", *key)
            for place, row in then.items():
                kept = [column for column in row if column in ("score", "max_score", "comment", "penalty")]
                assert [now[place][column] for column in kept] == [row[column] for column in kept], place
        for name, table in marking_tables(old).items():
            assert len(table) == len(stored[name])
            for before, after in zip(stored[name], table, strict=True):
                assert all(
                    after[column] == value for column, value in before.items() if "digest" not in column
                )
        assert files_in(old, "attempts", "submitted", "release", "source") == files

    check()
    old.run("report")
    check()
    assert "Freezing" not in old.run("grade")
    check()
    old.run("grade", "--accept-upgrade", "--rerun")
    check()
    assert "On a second look." in (old / "feedback/made_up_2/a_concepts/a_concepts.html").read_text()


def test_notebooks_that_it_released_are_marked_rightly(old, course_folder):
    (old / ".workbook").symlink_to(course_folder / ".workbook")  # Its models are fitted already.
    names = [name for name in old.course.assignments() if name != "own"]
    for name in names:
        hand_in_solution(old, "later", name)
    hand_in_solution(old, "swapped", "a_concepts", SWAPPED)
    old.run("grade", "--student", "later", "--student", "swapped")
    for name in names:
        marks = old.marks("later", name)
        assert list(marks) == [slot.item for slot in slots(old.notebook("source", name))]
        assert {mark.status for mark in marks.values() if mark.kind == "auto"} == {"correct"}
    assert [old.scores("swapped")[item] for item in SWAPPED] == [2, 4]


def test_a_release_keeps_its_questions_and_a_build_keeps_its_edits(old):
    def edit(notebook):
        cell_named(notebook, "opening_rules")["source"] += "\n\nNo collusion."
        cell_named(notebook, "f1_warm_up")["metadata"]["nbgrader"]["points"] = 11
        notebook["cells"][0]["source"] += "\n\nDue on Friday."

    items = [slot.item for slot in slots(old.notebook("source", "foundations"))]
    hand_in_solution(old, "later", "foundations")
    old.edit("foundations", edit)
    for commands in (["release"], ["build", "release"]):
        for command in commands:
            old.run(command, "foundations")
        released = old.notebook("release", "foundations")
        assert all(json.dumps(released).count(text) == 1 for text in ("No collusion.", "Due on Friday."))
        assert ([slot.item for slot in slots(released)] == items) == (commands == ["release"])
        old.run("grade", "foundations")
        assert old.scores("later")["f1_warm_up"] == 11
        assert {old.marks("later")[item].status for item in items} <= {"correct", "unanswered"}


def test_a_fork_is_told_how_to_bring_its_exercises_in(old):
    def other_numbers(notebook):
        for name in ("ex29_2_counts_answer", "ex29_2_metrics_answer"):
            cell_named(notebook, name)["source"] = (
                cell_named(notebook, name)["source"].replace("5", "7").replace("/ 20", "/ 22")
            )

    before = old.scores("made_up_2")
    old.edit("a_concepts", other_numbers)
    refusal = old.run("grade", "a_concepts", ok=False)
    assert "ex29_2_counts" in refusal
    assert "workbook new-exercise" in refusal
    assert old.scores("made_up_2") == before
    assert not (old / "keys/a_concepts").exists()

    old.run("new-exercise", "ex29_2")
    replace_in(old / "exercises/ex29_2.py", "tp=5,", "tp=7,")
    hand_in_solution(old, "later", "a_concepts")
    old.run("grade", "a_concepts", "--student", "later")
    assert old.scores("later")["ex29_2_counts"] == 4
