"""TAs' comments, which nbgrader keeps by solution cell."""

from graders.nbg.book import Book


def comments_by_cell(book: Book, student: str, assignment: str, notebook: str) -> dict[str, str]:
    rows = book.db.execute(
        """SELECT cell.name, comment.manual_comment FROM comment
        JOIN submitted_notebook ON submitted_notebook.id = comment.notebook_id
        JOIN submitted_assignment AS handed ON handed.id = submitted_notebook.assignment_id
        JOIN assignment ON assignment.id = handed.assignment_id
        JOIN notebook ON notebook.id = submitted_notebook.notebook_id
        JOIN base_cell AS cell ON cell.id = comment.cell_id
        WHERE handed.student_id = ? AND assignment.name = ? AND notebook.name = ?
            AND comment.manual_comment != ''""",
        [student, assignment, notebook],
    )
    return dict(map(tuple, rows.fetchall()))
