"""Keeps nbgrader's own late penalty in step with the course's policy."""

from graders.course.folder import Course
from graders.course.gradebook.book import Book
from graders.course.gradebook.decisions import closing
from graders.course.late import final_total, policy

_NOTEBOOKS = """
SELECT submitted_notebook.id, notebook.name, submitted_notebook.late_submission_penalty AS penalty
FROM submitted_notebook
JOIN notebook ON notebook.id = submitted_notebook.notebook_id
JOIN submitted_assignment AS handed ON handed.id = submitted_notebook.assignment_id
JOIN assignment ON assignment.id = handed.assignment_id
WHERE assignment.name = ? AND handed.student_id = ?
"""

_PENALISED = """
SELECT DISTINCT handed.student_id FROM submitted_assignment AS handed
JOIN assignment ON assignment.id = handed.assignment_id
JOIN submitted_notebook ON submitted_notebook.assignment_id = handed.id
WHERE assignment.name = :assignment AND (:student IS NULL OR handed.student_id = :student)
    AND (submitted_notebook.late_submission_penalty OR :closed
        OR handed.student_id IN (SELECT student FROM workbook_decision)
        OR (:charging AND datetime(handed.timestamp) >= datetime(coalesce(:due, assignment.duedate))))
"""


def apply_penalties(course: Course, book: Book, assignment: str, student: str | None = None) -> None:
    """nbgrader stores a penalty for each notebook, so the total's is shared out by points earned."""
    late = policy(course)
    due = late.due.get(assignment)
    asked = {
        "assignment": assignment,
        "student": student,
        "closed": bool(closing(book.db, assignment)),
        "charging": late.settings.percent_per_day > 0,
        "due": due.isoformat() if due else None,
    }
    for (name,) in book.db.execute(_PENALISED, asked).fetchall():
        if book.db.in_transaction:
            _store(course, book, assignment, name)
        else:
            with book.transaction():
                _store(course, book, assignment, name)


def _store(course: Course, book: Book, assignment: str, student: str) -> None:
    for submission in book.submissions(assignment, student):
        total = final_total(course, submission)
        for row in book.db.execute(_NOTEBOOKS, [assignment, student]).fetchall():
            earned = sum(mark.score or 0 for mark in submission.marks if mark.notebook == row["name"])
            share = round(total.penalty * earned / total.raw, 6) if total.penalty else None
            if share != row["penalty"]:
                book.db.execute(
                    "UPDATE submitted_notebook SET late_submission_penalty = ? WHERE id = ?",
                    [share, row["id"]],
                )
