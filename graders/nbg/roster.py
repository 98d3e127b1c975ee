"""The class, in the gradebook: nbgrader's student table, groups, and who has handed in again."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict

from graders.marks import Student
from graders.nbg.book import Book

GROUPS_FORMAT = 1
_GROUPS = """CREATE TABLE IF NOT EXISTS workbook_group (
    assignment TEXT, student_id TEXT, group_id TEXT, PRIMARY KEY (assignment, student_id))"""

_REPLACED = "replaced"
_RUNS = """FROM submitted_assignment AS handed
JOIN assignment ON assignment.id = handed.assignment_id
JOIN submitted_notebook ON submitted_notebook.assignment_id = handed.id
JOIN workbook_run ON workbook_run.notebook_id = submitted_notebook.id
WHERE assignment.name = :assignment"""

# A blank never wipes out what the instructor entered through nbgrader.
_ENROL = """
INSERT INTO student (id, first_name, last_name, email, lms_user_id)
VALUES (:id, nullif(:first_name, ''), nullif(:last_name, ''), nullif(:email, ''), nullif(:lms_user_id, ''))
ON CONFLICT (id) DO UPDATE SET
    first_name = coalesce(excluded.first_name, first_name),
    last_name = coalesce(excluded.last_name, last_name),
    email = coalesce(excluded.email, email),
    lms_user_id = coalesce(excluded.lms_user_id, lms_user_id)
"""


def enrol(book: Book, students: Iterable[Student]) -> None:
    with book.transaction() as db:
        db.executemany(_ENROL, map(asdict, students))


def assignment_names(book: Book) -> list[str]:
    return [row["name"] for row in book.db.execute("SELECT name FROM assignment ORDER BY name")]


def record_groups(book: Book, assignment: str, groups: Mapping[str, str]) -> None:
    """For each member, the id under which their group's work is graded."""
    book.ensure_tables("groups", GROUPS_FORMAT, _GROUPS)
    with book.transaction() as db:
        db.execute("DELETE FROM workbook_group WHERE assignment = ?", [assignment])
        db.executemany(
            "INSERT INTO workbook_group VALUES (?, ?, ?)", [(assignment, *e) for e in groups.items()]
        )


def group_of_each_member(book: Book, assignment: str) -> dict[str, str]:
    book.ensure_tables("groups", GROUPS_FORMAT, _GROUPS)
    rows = book.db.execute(
        "SELECT student_id, group_id FROM workbook_group WHERE assignment = ?", [assignment]
    )
    return dict(map(tuple, rows))


def mark_replaced(book: Book, assignment: str, student: str) -> None:
    """Their marks are for work that is no longer in submitted/. The next grading run clears this."""
    book.db.execute(
        f"""UPDATE workbook_run SET state_key = :replaced WHERE notebook_id IN
        (SELECT notebook_id {_RUNS} AND handed.student_id = :student)""",
        {"replaced": _REPLACED, "assignment": assignment, "student": student},
    )


def outdated(book: Book, assignment: str) -> set[str]:
    asked = {"replaced": _REPLACED, "assignment": assignment}
    return {
        name for (name,) in book.db.execute(f"SELECT student_id {_RUNS} AND state_key = :replaced", asked)
    }
