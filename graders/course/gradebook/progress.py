"""How far marking has got, counted in SQL: a large class has too many marks to load for one glance."""

from collections.abc import Sequence
from dataclasses import dataclass

from graders.course.gradebook.book import Book
from graders.course.gradebook.marking import Question, ensure_marking_tables

_GRADES = """
FROM grade LEFT JOIN workbook_verdict AS verdict ON verdict.grade_id = grade.id
"""
_CELLS = """
JOIN notebook ON notebook.id = cell.notebook_id
JOIN assignment ON assignment.id = notebook.assignment_id
LEFT JOIN grade_cells ON grade_cells.id = cell.id
LEFT JOIN task_cells ON task_cells.id = cell.id
"""
_POINTS = "coalesce(grade_cells.max_score, task_cells.max_score)"
# As `Mark.score` has it: an automatic score counts only with its verdict.
_SCORE = "coalesce(grade.manual_score, CASE WHEN verdict.score = grade.auto_score THEN verdict.score END)"
_UNDECIDED = f"({_SCORE} IS NULL AND verdict.status IS NOT 'unmarked')"


@dataclass(frozen=True)
class Progress:
    question: Question
    out_of: float
    answers: int
    waiting: int
    undecided: int  # Those of `waiting` that are `needs_review`.
    by_hand: int
    mean: float | None
    repriced: bool  # Some marks were given when the item was worth other points.


def progress(book: Book) -> list[Progress]:
    ensure_marking_tables(book)
    rows = book.db.execute(
        f"""SELECT assignment.name AS assignment, notebook.name AS notebook, cell.name AS item,
            {_POINTS} AS out_of, answers, waiting, undecided, by_hand, mean
        FROM (SELECT cell_id, count(*) AS answers, count(*) - count({_SCORE}) AS waiting,
                sum({_UNDECIDED}) AS undecided, count(manual_score) AS by_hand, avg({_SCORE}) AS mean,
                min(verdict.position) AS position
            {_GRADES} GROUP BY +cell_id) AS counted
        JOIN base_cell AS cell ON cell.id = counted.cell_id {_CELLS}
        ORDER BY assignment.name, notebook.name, position, cell.name"""
    ).fetchall()
    prices = book.db.execute("SELECT DISTINCT question, out_of FROM workbook_change").fetchall()
    found = []
    for row in rows:
        question = Question(row["assignment"], row["notebook"], row["item"])
        counts = {
            name: row[name] for name in ("out_of", "answers", "waiting", "undecided", "by_hand", "mean")
        }
        repriced = any(name == str(question) and price != row["out_of"] for name, price in prices)
        found.append(Progress(question, repriced=repriced, **counts))
    return found


def undecided(book: Book, most: int) -> list[str]:
    """The ids of marks that are `needs_review`."""
    rows = book.db.execute(f"SELECT grade.id {_GRADES} WHERE {_UNDECIDED} LIMIT ?", [most])
    return [row["id"] for row in rows.fetchall()]


def waiting_among(book: Book, grade_ids: Sequence[str]) -> set[str]:
    among = f"grade.id IN ({', '.join('?' * len(grade_ids))})"
    rows = book.db.execute(f"SELECT grade.id {_GRADES} WHERE {among} AND {_SCORE} IS NULL", grade_ids)
    return {row["id"] for row in rows.fetchall()}


def points_of(book: Book, question: Question) -> float | None:
    """None where the gradebook has no such question."""
    row = book.db.execute(
        f"""SELECT {_POINTS} AS points FROM base_cell AS cell {_CELLS}
        WHERE assignment.name = ? AND notebook.name = ? AND cell.name = ? AND {_POINTS} IS NOT NULL""",
        [question.assignment, question.notebook, question.item],
    ).fetchone()
    return float(row["points"]) if row else None
