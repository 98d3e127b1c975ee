"""Opens nbgrader's gradebook and reads marks from it.

This speaks SQL to nbgrader's own tables: its API commits for every cell, and takes seconds to import.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from types import TracebackType
from typing import Self

from graders.common.errors import WorkbookError
from graders.common.results import Kind, Status, Verdict
from graders.course.folder import Course
from graders.course.gradebook import backups, decisions
from graders.course.gradebook.decisions import DROPPED_STUDENTS, Action
from graders.course.marks import Mark, Student, Submission

_EPOCH = datetime(1970, 1, 1)

_FORMAT_1 = """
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
_FORMAT_2 = """
CREATE TABLE workbook_decision (
    id INTEGER PRIMARY KEY, action TEXT, assignment TEXT, notebook TEXT, item TEXT, student TEXT,
    details TEXT, reason TEXT, who TEXT, at TEXT, undone_by TEXT, undone_at TEXT);
CREATE INDEX workbook_decision_by_action ON workbook_decision (action, student);
ALTER TABLE workbook_verdict ADD COLUMN decision_id INTEGER;
CREATE TABLE workbook_answer (
    student_id TEXT, assignment TEXT, notebook TEXT, item TEXT, answer_digest TEXT,
    cells TEXT, result TEXT, code TEXT, files TEXT,
    PRIMARY KEY (student_id, assignment, notebook, item, answer_digest)) WITHOUT ROWID;
CREATE TABLE workbook_lowered (
    student_id TEXT, assignment TEXT, best REAL, shortfall REAL, PRIMARY KEY (student_id, assignment))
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
    verdict.expected, verdict.figures, verdict.answer, verdict.answer_digest,
    decision.reason AS class_decision
FROM grade
JOIN submitted_notebook ON submitted_notebook.id = grade.notebook_id
JOIN submitted_assignment AS handed ON handed.id = submitted_notebook.assignment_id
JOIN assignment ON assignment.id = handed.assignment_id
JOIN base_cell AS cell ON cell.id = grade.cell_id
JOIN notebook ON notebook.id = cell.notebook_id
LEFT JOIN grade_cells ON grade_cells.id = cell.id
LEFT JOIN task_cells ON task_cells.id = cell.id
LEFT JOIN workbook_verdict AS verdict ON verdict.grade_id = grade.id
LEFT JOIN workbook_decision AS decision ON decision.id = verdict.decision_id
"""

_NOT_JUDGED = Verdict(Status.NEEDS_REVIEW, None, "This item has not been graded yet. Run `workbook grade`.")


class Book:
    """One connection to the gradebook. Use it in a `with` block, on one thread.

    A dropped student is left out of whatever it lists, unless asked for by id.
    """

    def __init__(self, course: Course, restored: bool = False) -> None:
        """`restored` says that the user chose this gradebook, even if it is a new one."""
        if not course.gradebook.exists():
            backups.refuse_if_lost(course)
            raise WorkbookError("This course has no gradebook yet. Run `workbook grade` first.")
        self.course = course
        self.db = sqlite3.connect(course.gradebook, timeout=60, isolation_level=None)
        self.db.row_factory = sqlite3.Row
        with ExitStack() as on_failure:
            on_failure.push(self)
            if not self._has_table("grade"):
                raise backups.DamagedGradebook(course, "nbgrader's tables are not in it")
            # In kB, taken as needed. Ids are random, so a large class's indexes are read all over.
            self.db.execute("PRAGMA cache_size = -16000")
            if not restored and not self._format_of("marks"):
                # Any nbgrader command makes a new one where it finds none.
                backups.refuse_if_graded_before(course, "is a new one")
            self.ensure_tables("marks", _FORMAT_1, _FORMAT_2)
            on_failure.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.db.close()
        if backups.is_damage(error):
            raise backups.DamagedGradebook(self.course, error) from error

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

    def ensure_tables(self, part: str, *formats: str) -> None:
        """Bring one part of our own tables up to date. Each format is SQL that builds on the one before."""
        stored = self._format_of(part)
        if stored > len(formats):
            raise WorkbookError("This gradebook was written by a newer workbook. Upgrade the package.")
        if stored == len(formats):
            return
        if stored:
            backups.keep_copy(self.course, "before-upgrade")
        with self.transaction() as db:
            for statements in formats[self._format_of(part) :]:  # Another process may have got here first.
                for statement in statements.split(";"):
                    db.execute(statement)
            db.execute("INSERT OR REPLACE INTO workbook_format VALUES (?, ?)", [part, len(formats)])

    def students(self, dropped_too: bool = False) -> list[Student]:
        where = "" if dropped_too else f"WHERE id NOT IN ({DROPPED_STUDENTS})"
        return [_student(row) for row in self.db.execute(f"SELECT * FROM student {where} ORDER BY id")]

    def student(self, name: str) -> Student | None:
        row = self.db.execute("SELECT * FROM student WHERE id = ?", [name]).fetchone()
        return _student(row) if row else None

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
        where, values = _where({"assignment.name": assignment, "handed.student_id": student})
        rows = self.db.execute(
            f"""SELECT student.*, assignment.name AS assignment, assignment.duedate,
                handed.id AS handed_id, handed.timestamp, handed.extension
            FROM submitted_assignment AS handed
            JOIN student ON student.id = handed.student_id
            JOIN assignment ON assignment.id = handed.assignment_id
            {where} ORDER BY student.id, assignment.name""",
            values,
        ).fetchall()
        return map(self._submission, rows)

    def due_date(self, assignment: str) -> datetime | None:
        """As set through nbgrader."""
        row = self.db.execute("SELECT duedate FROM assignment WHERE name = ?", [assignment]).fetchone()
        return _moment(row and row["duedate"])

    def extended_to(self, student: str, assignment: str) -> datetime | None:
        """The longest extension that was decided. It holds for every attempt."""
        made = decisions.in_force(self.db, Action.EXTEND, student=student, assignment=assignment)
        return max((datetime.fromisoformat(one.details["time"]) for one in made), default=None)

    def _submission(self, row: sqlite3.Row) -> Submission:
        student, assignment = row["id"], row["assignment"]
        runs = self.db.execute(
            """SELECT notes, work_digest FROM workbook_run JOIN submitted_notebook AS notebook
            ON notebook.id = workbook_run.notebook_id WHERE notebook.assignment_id = ?""",
            [row["handed_id"]],
        ).fetchall()
        work = max((run["work_digest"] for run in runs), default="")
        # A time of handing in belongs to one attempt.
        made = decisions.in_force(self.db, Action.SET_TIME, student=student, assignment=assignment)
        times = [one.details["time"] for one in made if one.details["work"] == work]
        closing = decisions.closing(self.db, assignment)
        return Submission(
            student=_student(row),
            assignment=assignment,
            marks=tuple(self.marks(assignment, student=student)),
            timestamp=datetime.fromisoformat(times[-1]) if times else _moment(row["timestamp"]),
            duedate=None if closing else _moment(row["duedate"]),
            extension=_interval(row["extension"]),
            notes=tuple(note for run in runs for note in json.loads(run["notes"])),
            extended_to=self.extended_to(student, assignment),
            closing_policy=closing.details["late"] if closing else "",
            work=work,
        )

    def _has_table(self, name: str) -> bool:
        return bool(self.db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [name]).fetchone())

    def _format_of(self, part: str) -> int:
        if not self._has_table("workbook_format"):
            return 0
        stored = self.db.execute("SELECT version FROM workbook_format WHERE part = ?", [part]).fetchone()
        return int(stored["version"]) if stored else 0


def _where(filters: dict[str, str | None]) -> tuple[str, list[str]]:
    given = {column: value for column, value in filters.items() if value is not None}
    by_name = given.keys() & {"handed.student_id", "grade.id"}
    whose = "1" if by_name else f"handed.student_id NOT IN ({DROPPED_STUDENTS})"
    return "WHERE " + " AND ".join([whose, *(f"{column} = ?" for column in given)]), list(given.values())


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
        class_decision=row["class_decision"] or "" if judged else "",
    )
