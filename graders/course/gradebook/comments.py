"""TAs' comments, which nbgrader keeps by solution cell."""

import uuid

from graders.course.gradebook.book import Book

# CROSS JOIN fixes the order. Left to itself, SQLite reads every comment in the course.
_COMMENTS = """
SELECT handed.student_id, cell.name AS cell, comment.manual_comment AS text FROM assignment
CROSS JOIN notebook ON notebook.assignment_id = assignment.id
CROSS JOIN base_cell AS cell ON cell.notebook_id = notebook.id
CROSS JOIN submitted_assignment AS handed ON handed.assignment_id = assignment.id
CROSS JOIN submitted_notebook AS copy ON copy.assignment_id = handed.id AND copy.notebook_id = notebook.id
CROSS JOIN comment ON comment.cell_id = cell.id AND comment.notebook_id = copy.id
WHERE assignment.name = :assignment AND notebook.name = :notebook AND comment.manual_comment != ''
"""


def comments_by_cell(book: Book, student: str, assignment: str, notebook: str) -> dict[str, str]:
    asked = {"assignment": assignment, "notebook": notebook, "student": student}
    rows = book.db.execute(f"{_COMMENTS} AND handed.student_id = :student", asked).fetchall()
    return {row["cell"]: row["text"] for row in rows}


def comments_on_cell(
    book: Book, assignment: str, notebook: str, cell: str, student: str | None = None
) -> dict[str, str]:
    """By student."""
    if student is not None:
        own = comments_by_cell(book, student, assignment, notebook)
        return {student: own[cell]} if cell in own else {}
    asked = {"assignment": assignment, "notebook": notebook, "cell": cell}
    rows = book.db.execute(f"{_COMMENTS} AND cell.name = :cell", asked).fetchall()
    return {row["student_id"]: row["text"] for row in rows}


def set_comment(book: Book, grade_id: str, cell: str, text: str) -> None:
    """On the named cell of the notebook that this grade belongs to."""
    book.db.execute(
        """INSERT INTO comment (id, notebook_id, cell_id, manual_comment)
        SELECT :id, grade.notebook_id, host.id, :text FROM grade
        JOIN base_cell AS graded ON graded.id = grade.cell_id
        JOIN base_cell AS host ON host.notebook_id = graded.notebook_id
        WHERE grade.id = :grade AND host.name = :cell AND host.type IN ('SolutionCell', 'TaskCell')
        ON CONFLICT (cell_id, notebook_id) DO UPDATE SET manual_comment = :text""",
        {"id": uuid.uuid4().hex, "grade": grade_id, "cell": cell, "text": text or None},
    )
