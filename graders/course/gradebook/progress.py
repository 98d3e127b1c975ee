"""How far marking has got, counted in SQL: a large class has too many marks to load for one glance."""

from collections.abc import Sequence
from dataclasses import dataclass

from graders.course.gradebook.book import Book
from graders.course.gradebook.decisions import DROPPED_STUDENTS
from graders.course.gradebook.mark_log import ensure_marking_tables
from graders.course.marks import ItemPath

# CROSS JOIN fixes the order. Left to itself, SQLite looks at every notebook to find the dropped students'.
_GRADES = f"""
FROM grade LEFT JOIN workbook_verdict AS verdict ON verdict.grade_id = grade.id
WHERE grade.notebook_id NOT IN (
    SELECT copy.id FROM assignment
    CROSS JOIN submitted_assignment AS handed ON handed.assignment_id = assignment.id
    CROSS JOIN submitted_notebook AS copy ON copy.assignment_id = handed.id
    WHERE handed.student_id IN ({DROPPED_STUDENTS}))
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
    path: ItemPath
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
        path = ItemPath(row["assignment"], row["notebook"], row["item"])
        counts = {
            name: row[name] for name in ("out_of", "answers", "waiting", "undecided", "by_hand", "mean")
        }
        repriced = any(name == str(path) and price != row["out_of"] for name, price in prices)
        found.append(Progress(path, repriced=repriced, **counts))
    return found


def undecided(book: Book, most: int) -> list[str]:
    """The ids of marks that are `needs_review`."""
    rows = book.db.execute(f"SELECT grade.id {_GRADES} AND {_UNDECIDED} LIMIT ?", [most])
    return [row["id"] for row in rows.fetchall()]


def lost_overrides(book: Book) -> list[str]:
    """The ids of automatic marks that took the place of a person's, and that nobody has looked at since."""
    rows = book.db.execute(
        f"""SELECT DISTINCT grade.id FROM workbook_retired_mark AS old
        CROSS JOIN assignment ON assignment.name = old.assignment
        CROSS JOIN submitted_assignment AS handed
            ON handed.assignment_id = assignment.id AND handed.student_id = old.student_id
        CROSS JOIN notebook ON notebook.assignment_id = assignment.id AND notebook.name = old.notebook
        CROSS JOIN submitted_notebook AS copy
            ON copy.assignment_id = handed.id AND copy.notebook_id = notebook.id
        CROSS JOIN base_cell AS cell ON cell.notebook_id = notebook.id AND cell.name = old.item
        CROSS JOIN grade ON grade.notebook_id = copy.id AND grade.cell_id = cell.id
        CROSS JOIN workbook_verdict AS verdict ON verdict.grade_id = grade.id
        WHERE grade.manual_score IS NULL AND grade.auto_score != old.manual_score
            AND verdict.decision_id IS NULL AND verdict.answer_digest != old.answer_digest
            AND old.student_id NOT IN ({DROPPED_STUDENTS})
            AND NOT EXISTS (SELECT 1 FROM workbook_change AS seen
                WHERE seen.question = old.assignment || '/' || old.notebook || '/' || old.item
                AND seen.student_id = old.student_id AND seen.answer_digest = verdict.answer_digest)"""
    )
    return [row["id"] for row in rows.fetchall()]


def waiting_among(book: Book, grade_ids: Sequence[str]) -> set[str]:
    among = f"grade.id IN ({', '.join('?' * len(grade_ids))})"
    rows = book.db.execute(f"SELECT grade.id {_GRADES} AND {among} AND {_SCORE} IS NULL", grade_ids)
    return {row["id"] for row in rows.fetchall()}


def points_of(book: Book, path: ItemPath) -> float | None:
    """None where the gradebook has no such item."""
    row = book.db.execute(
        f"""SELECT {_POINTS} AS points FROM base_cell AS cell {_CELLS}
        WHERE assignment.name = ? AND notebook.name = ? AND cell.name = ? AND {_POINTS} IS NOT NULL""",
        [path.assignment, path.notebook, path.item],
    ).fetchone()
    return float(row["points"]) if row else None
