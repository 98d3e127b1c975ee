"""Opens nbgrader's gradebook and reads marks from it.

This speaks SQL to nbgrader's own tables: its API commits for every cell, and takes seconds to import.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from types import TracebackType
from typing import Self

from graders.common.errors import WorkbookError
from graders.common.results import Kind, Status, Verdict
from graders.course.folder import Course
from graders.course.marks import Mark, Student, Submission

TABLES_FORMAT = 1
_EPOCH = datetime(1970, 1, 1)

_TABLES = """
CREATE TABLE IF NOT EXISTS workbook_format (part TEXT PRIMARY KEY, version INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS workbook_verdict (
    grade_id TEXT PRIMARY KEY, position INTEGER, kind TEXT, score REAL, status TEXT, credit REAL,
    message TEXT, diagnoses TEXT, expected TEXT, figures TEXT, answer TEXT, answer_digest TEXT, points REAL,
    comment_host TEXT);
CREATE TABLE IF NOT EXISTS workbook_run (
    notebook_id TEXT PRIMARY KEY, state_key TEXT, run_key TEXT, answers_digest TEXT,
    work_digest TEXT, notes TEXT);
CREATE TABLE IF NOT EXISTS workbook_retired_mark (
    id INTEGER PRIMARY KEY, student_id TEXT, assignment TEXT, notebook TEXT, item TEXT, answer TEXT,
    answer_digest TEXT, manual_score REAL, extra_credit REAL, comment TEXT, retired_at TEXT);
CREATE INDEX IF NOT EXISTS workbook_retired_by_student ON workbook_retired_mark (student_id, item);
CREATE INDEX IF NOT EXISTS workbook_grade_by_notebook ON grade (notebook_id);
CREATE INDEX IF NOT EXISTS workbook_submitted_by_assignment ON submitted_notebook (assignment_id)
"""

# nbgrader hangs a comment on a solution cell: the item's own cell, or the answer cell above its test.
COMMENT_OF_GRADE = """
SELECT comment.id FROM base_cell AS host JOIN comment ON comment.cell_id = host.id
WHERE host.notebook_id = cell.notebook_id AND host.name IN (cell.name, cell.name || '_answer')
    AND comment.notebook_id = grade.notebook_id
ORDER BY host.name LIMIT 1
"""

_MARKS = f"""
SELECT grade.id AS grade_id, handed.student_id, assignment.name AS assignment, notebook.name AS notebook,
    cell.name AS item, coalesce(grade_cells.max_score, task_cells.max_score) AS max_score,
    grade.auto_score, grade.manual_score, grade.extra_credit,
    (SELECT manual_comment FROM comment WHERE id = ({COMMENT_OF_GRADE})) AS comment,
    verdict.kind, verdict.score, verdict.status, verdict.credit, verdict.message, verdict.diagnoses,
    verdict.expected, verdict.figures, verdict.answer, verdict.answer_digest
FROM grade
JOIN submitted_notebook ON submitted_notebook.id = grade.notebook_id
JOIN submitted_assignment AS handed ON handed.id = submitted_notebook.assignment_id
JOIN assignment ON assignment.id = handed.assignment_id
JOIN base_cell AS cell ON cell.id = grade.cell_id
JOIN notebook ON notebook.id = cell.notebook_id
LEFT JOIN grade_cells ON grade_cells.id = cell.id
LEFT JOIN task_cells ON task_cells.id = cell.id
LEFT JOIN workbook_verdict AS verdict ON verdict.grade_id = grade.id
"""

_NOT_JUDGED = Verdict(Status.NEEDS_REVIEW, None, "This item has not been graded yet. Run `workbook grade`.")


class Book:
    """One connection to the gradebook. Use it in a `with` block, on one thread."""

    def __init__(self, course: Course) -> None:
        if not course.gradebook.exists():
            raise WorkbookError("This course has no gradebook yet. Run `workbook grade` first.")
        self.course = course
        self.db = sqlite3.connect(course.gradebook, timeout=60, isolation_level=None)
        self.db.row_factory = sqlite3.Row
        self.ensure_tables("marks", TABLES_FORMAT, _TABLES)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.db.close()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All or nothing, with the write lock taken first so that what is read inside stays true."""
        self.db.execute("BEGIN IMMEDIATE")
        try:
            yield self.db
            self.db.commit()
        except BaseException:
            self.db.rollback()
            raise

    def ensure_tables(self, part: str, version: int, statements: str) -> None:
        """Add one part of the workbook's own tables beside nbgrader's, and record its format version."""
        stored = None
        if self.db.execute("SELECT 1 FROM sqlite_master WHERE name = 'workbook_format'").fetchone():
            stored = self.db.execute("SELECT version FROM workbook_format WHERE part = ?", [part]).fetchone()
        if stored is None:
            with self.transaction() as db:
                for statement in statements.split(";"):
                    db.execute(statement)
                db.execute("INSERT OR IGNORE INTO workbook_format VALUES (?, ?)", [part, version])
        elif stored["version"] > version:
            raise WorkbookError("This gradebook was written by a newer workbook. Upgrade the package.")

    def students(self) -> list[Student]:
        return [_student(row) for row in self.db.execute("SELECT * FROM student ORDER BY id")]

    def marks(
        self,
        assignment: str | None = None,
        *,
        student: str | None = None,
        item: str | None = None,
        grade_id: str | None = None,
    ) -> Iterator[Mark]:
        where, values = _where(
            {
                "assignment.name": assignment,
                "handed.student_id": student,
                "cell.name": item,
                "grade.id": grade_id,
            }
        )
        order = "ORDER BY handed.student_id, assignment.name, notebook.name, verdict.position, cell.name"
        # Fetched whole: an open cursor would block every writer while the caller works.
        return map(_mark, self.db.execute(f"{_MARKS} {where} {order}", values).fetchall())

    def submissions(self, assignment: str | None = None, student: str | None = None) -> Iterator[Submission]:
        where, values = _where({"assignment.name": assignment, "student.id": student})
        rows = self.db.execute(
            f"""SELECT student.*, assignment.name AS assignment, assignment.duedate,
                handed.id AS handed_id, handed.timestamp, handed.extension
            FROM submitted_assignment AS handed
            JOIN student ON student.id = handed.student_id
            JOIN assignment ON assignment.id = handed.assignment_id
            {where} ORDER BY student.id, assignment.name""",
            values,
        ).fetchall()
        for row in rows:
            runs = self.db.execute(
                """SELECT notes FROM workbook_run JOIN submitted_notebook AS notebook
                ON notebook.id = workbook_run.notebook_id WHERE notebook.assignment_id = ?""",
                [row["handed_id"]],
            ).fetchall()
            yield Submission(
                student=_student(row),
                assignment=row["assignment"],
                marks=tuple(self.marks(row["assignment"], student=row["id"])),
                timestamp=_moment(row["timestamp"]),
                duedate=_moment(row["duedate"]),
                extension=_interval(row["extension"]),
                notes=tuple(note for run in runs for note in json.loads(run["notes"])),
            )


def _where(filters: dict[str, str | None]) -> tuple[str, list[str]]:
    given = {column: value for column, value in filters.items() if value is not None}
    return "WHERE " + " AND ".join(["1", *(f"{column} = ?" for column in given)]), list(given.values())


def _moment(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text).replace(tzinfo=UTC) if text else None


def _interval(text: str | None) -> timedelta | None:
    # SQLAlchemy stores an interval in SQLite as a date counted from 1970.
    return datetime.fromisoformat(text) - _EPOCH if text else None


def _student(row: sqlite3.Row) -> Student:
    return Student(*(row[key] or "" for key in ("id", "first_name", "last_name", "email", "lms_user_id")))


def _mark(row: sqlite3.Row) -> Mark:
    # A score with no verdict behind it, such as nbgrader's 0 for a file it did not find, is not trusted.
    judged = row["status"] is not None and row["score"] == row["auto_score"]
    verdict = _NOT_JUDGED
    if judged:
        verdict = Verdict(
            Status(row["status"]),
            row["credit"],
            row["message"],
            tuple(json.loads(row["diagnoses"])),
            row["expected"],
            tuple(json.loads(row["figures"])),
        )
    return Mark(
        grade_id=row["grade_id"],
        student=row["student_id"],
        assignment=row["assignment"],
        notebook=row["notebook"],
        item=row["item"],
        kind=Kind(row["kind"] or Kind.TEST),
        max_score=row["max_score"],
        verdict=verdict,
        answer=row["answer"] or "",
        answer_digest=row["answer_digest"] or "",
        auto_score=row["auto_score"] if judged else None,
        manual_score=row["manual_score"],
        extra_credit=row["extra_credit"] or 0.0,
        comment=row["comment"] or "",
    )
