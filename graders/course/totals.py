"""The marks that may leave the course, and their CSV forms."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from graders.common.results import Status
from graders.course.folder import Course
from graders.course.gradebook.book import Book
from graders.course.gradebook.outdated import outdated
from graders.course.gradebook.roster import group_of_each_member
from graders.course.late import Total, final_total, policy
from graders.course.marks import Student, Submission

ITEM_COLUMNS = ("student_id", "assignment", "item", "score", "max_score", "status", "message")
# nbgrader's own columns, then why a score is blank or reduced.
TOTAL_COLUMNS = (
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score", "note"),
)
NOTHING_HANDED_IN = "Nothing was handed in."
_OUTDATED = "The work in submitted/ has not been graded. Run `workbook grade`."
_HARMLESS = re.compile(r"[-+]?\d*[.,]?\d*")


@dataclass(frozen=True)
class Standing:
    """Where one student stands on one assignment."""

    student: Student
    assignment: str
    submission: Submission | None  # None unless the work now in submitted/ has been graded.
    total: Total | None
    held: str  # Why there is no final score. Empty if there is one.

    @property
    def score(self) -> float | None:
        return self.total.score if self.total else None


def standings(course: Course, book: Book, assignment: str) -> dict[str, Standing]:
    """By student id, for everyone who handed something in."""
    students = {student.id: student for student in book.students()}
    found = {}
    stale = outdated(course, book, assignment)
    for submission in book.submissions(assignment):
        if submission.marks and submission.student.id not in stale:
            total = final_total(course, submission)
            standing = Standing(submission.student, assignment, submission, total, _waiting(submission))
            found[submission.student.id] = standing
    for name in stale:
        found[name] = Standing(students.get(name, Student(name)), assignment, None, None, _OUTDATED)
    return found


def idle_extensions(course: Course, book: Book, assignments: Iterable[str]) -> list[str]:
    """Those granted to an id that nobody has, or to one member of a group. Someone pays for each typo."""
    ids = {student.id for student in book.students()}
    names = set(assignments)
    return [
        f"{student} ({assignment})"
        for assignment, student in policy(course).extensions
        if assignment in names and (student not in ids or student in group_of_each_member(book, assignment))
    ]


def total_rows(
    course: Course, book: Book, assignments: Iterable[str], students: Sequence[str] = ()
) -> Iterator[Sequence[object]]:
    """Every student on each assignment that anyone has handed in."""
    yield TOTAL_COLUMNS
    enrolled = book.students()
    for assignment in assignments:
        known = standings(course, book, assignment)
        if not known:
            continue
        groups = group_of_each_member(book, assignment)
        most = next((each.total.max_score for each in known.values() if each.total), None)
        for student in enrolled:
            if student.id not in known and (group := known.get(groups.get(student.id, ""))):
                known[student.id] = replace(group, student=student)
            known.setdefault(student.id, Standing(student, assignment, None, None, NOTHING_HANDED_IN))
        for name in sorted(known.keys() - groups.values()):
            if not students or name in students:
                yield _total_row(course, known[name], most)


def item_rows(course: Course, book: Book, assignments: Iterable[str]) -> Iterator[Sequence[object]]:
    yield ITEM_COLUMNS
    for assignment in assignments:
        stale = outdated(course, book, assignment)
        for mark in book.marks(assignment):
            score, status = mark.score, mark.status
            message = mark.verdict.message if mark.manual_score is None else mark.comment
            if mark.student in stale:
                score, status, message = None, Status.NEEDS_REVIEW, _OUTDATED
            yield (mark.student, assignment, mark.item, score, mark.max_score, status.value, message)


def as_csv(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([_cell(value) for value in row] for row in rows)
    return text.getvalue()


def inert(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets the apostrophe that keeps it text."""
    # The csv module leaves a bare carriage return unquoted, where it would start a new row.
    text = re.sub(r"\r(?!\n)", "\n", text)
    risky = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith("\t")
    return f"'{text}" if risky and not _HARMLESS.fullmatch(text.strip()) else text


def number(value: float, decimals: int = 6) -> str:
    return f"{value:.{decimals}f}".rstrip("0").rstrip(".")


def _cell(value: object) -> str:
    if isinstance(value, datetime):
        return value.replace(tzinfo=None).isoformat(" ")  # UTC, as nbgrader writes it.
    if isinstance(value, float):
        return number(value)
    return "" if value is None else inert(str(value))


def _total_row(course: Course, standing: Standing, most: float | None) -> Sequence[object]:
    student, submission, total = standing.student, standing.submission, standing.total
    times = (policy(course).due_date(submission), submission.timestamp) if submission else (None, None)
    scores = (total.raw, total.penalty, total.score) if total and not standing.held else (None,) * 3
    note = " ".join(filter(None, [standing.held, total.note if total else ""]))
    who = (student.id, student.last_name, student.first_name, student.email)
    return (standing.assignment, *times, *who, *scores, total.max_score if total else most, note)


def _waiting(submission: Submission) -> str:
    waiting = [mark.status for mark in submission.marks if mark.score is None]
    unmarked = waiting.count(Status.UNMARKED)
    counts = {"unmarked": unmarked, "in need of review": len(waiting) - unmarked}
    parts = [f"{count} item{'s' * (count > 1)} {state}" for state, count in counts.items() if count]
    return f"Incomplete: {' and '.join(parts)}." if parts else ""
