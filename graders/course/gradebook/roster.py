"""The class, in the gradebook: nbgrader's student table, and who works in which group."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict

from graders.course.gradebook.book import Book
from graders.course.marks import Student

GROUPS_FORMAT = 1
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
