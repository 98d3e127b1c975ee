"""The class, in the gradebook: nbgrader's student table, and who works in which group."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict

from graders.course.gradebook.book import Book
from graders.course.marks import Student

ANONYMOUS = "anonymous-"  # How the id of a hand-in begins, if its sender is not known.
_GROUPS = """CREATE TABLE IF NOT EXISTS workbook_group (
    assignment TEXT, student_id TEXT, group_id TEXT, PRIMARY KEY (assignment, student_id))"""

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


def class_list(book: Book, assignment: str) -> list[Student]:
    """Who could hand this assignment in: not another assignment's groups, and no anonymous ids."""
    book.ensure_tables("groups", _GROUPS)
    rows = book.db.execute(
        """SELECT group_id FROM workbook_group WHERE assignment != ?
        EXCEPT SELECT student_id FROM workbook_group""",
        [assignment],
    )
    elsewhere = {row["group_id"] for row in rows.fetchall()}
    return [one for one in book.students() if one.id not in elsewhere and not one.id.startswith(ANONYMOUS)]


def students_with_marks(book: Book, assignment: str) -> set[str]:
    rows = book.db.execute(
        """SELECT handed.student_id FROM submitted_assignment AS handed
        JOIN assignment ON assignment.id = handed.assignment_id
        JOIN submitted_notebook ON submitted_notebook.assignment_id = handed.id WHERE assignment.name = ?""",
        [assignment],
    )
    return {row["student_id"] for row in rows.fetchall()}


def assignment_names(book: Book) -> list[str]:
    return [row["name"] for row in book.db.execute("SELECT name FROM assignment ORDER BY name")]


def record_groups(book: Book, assignment: str, groups: Mapping[str, str]) -> None:
    """For each member, the id under which their group's work is graded."""
    book.ensure_tables("groups", _GROUPS)
    with book.transaction() as db:
        db.execute("DELETE FROM workbook_group WHERE assignment = ?", [assignment])
        db.executemany(
            "INSERT INTO workbook_group VALUES (?, ?, ?)", [(assignment, *e) for e in groups.items()]
        )


def group_of_each_member(book: Book, assignment: str) -> dict[str, str]:
    book.ensure_tables("groups", _GROUPS)
    rows = book.db.execute(
        "SELECT student_id, group_id FROM workbook_group WHERE assignment = ?", [assignment]
    )
    return dict(map(tuple, rows))
