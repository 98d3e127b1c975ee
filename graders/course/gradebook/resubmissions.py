"""Flags a resubmission that scores less than the attempt it replaced, as a late or blank one can."""

from graders.common.results import Status
from graders.course.folder import Course
from graders.course.gradebook.book import Book
from graders.course.gradebook.decisions import DROPPED_STUDENTS, Action, in_force
from graders.course.late import penalty_on
from graders.course.marks import Submission


def note_resubmission(course: Course, book: Book, before: Submission, after: Submission) -> float:
    """Returns how many points the new attempt is short of the best one that it replaced, or 0."""
    # A time written in for work that had none is no new attempt.
    only_timed = before.timestamp is None and _answers(before) == _answers(after)
    if "" in (before.work, after.work) or before.work == after.work or only_timed:
        return 0
    key = [after.student.id, after.assignment]
    chosen = in_force(book.db, Action.CHOOSE_ATTEMPT, student=after.student.id, assignment=after.assignment)
    if any(decision.details["work"] == after.work for decision in chosen):
        return 0
    stored = book.db.execute("SELECT best FROM workbook_lowered WHERE student_id = ? AND assignment = ?", key)
    best = max([_at_best(course, before), *(row["best"] for row in stored.fetchall())])
    shortfall = round(best - _at_best(course, after), 2)
    if shortfall <= 0:
        clear_flag(book, *key)
        return 0
    if course.root.joinpath("attempts", *key, "2").is_dir():  # Otherwise there is nothing to choose from.
        book.db.execute(
            "INSERT OR REPLACE INTO workbook_lowered VALUES (?, ?, ?, ?)", [*key, best, shortfall]
        )
    return shortfall


def clear_flag(book: Book, student: str, assignment: str) -> None:
    book.db.execute(
        "DELETE FROM workbook_lowered WHERE student_id = ? AND assignment = ?", [student, assignment]
    )


def lowered(book: Book, assignment: str) -> dict[str, float]:
    """The shortfall of each flagged student."""
    rows = book.db.execute(
        f"""SELECT student_id, shortfall FROM workbook_lowered
        WHERE assignment = ? AND student_id NOT IN ({DROPPED_STUDENTS})""",
        [assignment],
    )
    return dict(map(tuple, rows.fetchall()))


def _answers(submission: Submission) -> list[str]:
    return [mark.answer_digest for mark in submission.marks]


def _at_best(course: Course, submission: Submission) -> float:
    """The total if every unmarked answer earned full marks."""
    unmarked = sum(mark.max_score for mark in submission.marks if mark.status is Status.UNMARKED)
    raw = submission.points_so_far + unmarked
    return raw - penalty_on(course, submission, raw)[0]
