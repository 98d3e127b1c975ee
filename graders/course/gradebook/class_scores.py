"""Works out automatic scores from stored verdicts and the decisions for the whole class. Nothing is run.

The judge's own credit stays in its verdict, so a decision can be undone at any time.
"""

import json
import sqlite3
from collections.abc import Sequence

from graders.course.gradebook.decisions import FOR_WHOLE_CLASS, Action, Decision, in_force

_VERDICTS = """
SELECT verdict.*, notebook.name AS notebook, cell.name AS item FROM grade
JOIN workbook_verdict AS verdict ON verdict.grade_id = grade.id
JOIN base_cell AS cell ON cell.id = grade.cell_id
JOIN notebook ON notebook.id = cell.notebook_id
"""
_CELL = """
SELECT cell.id FROM base_cell AS cell
JOIN notebook ON notebook.id = cell.notebook_id
JOIN assignment ON assignment.id = notebook.assignment_id
WHERE assignment.name = ? AND notebook.name = ? AND cell.name = ? AND cell.type != 'SolutionCell'
"""


def diagnosis_title(diagnoses: Sequence[str]) -> str:
    """One name for all that was recognised in an answer: forgiving one slip must not forgive a second."""
    return "; ".join(diagnoses)


def rescore_notebook(db: sqlite3.Connection, assignment: str, submitted_notebook_id: str) -> None:
    """After one student's verdicts were written."""
    rows = db.execute(f"{_VERDICTS} WHERE grade.notebook_id = ?", [submitted_notebook_id]).fetchall()
    _rescore(db, assignment, rows)


def rescore_item(db: sqlite3.Connection, decision: Decision) -> None:
    """After a decision on an item was made or undone."""
    place = [decision.assignment, decision.notebook, decision.item]
    rows = db.execute(f"{_VERDICTS} WHERE grade.cell_id = ({_CELL})", place).fetchall()
    _rescore(db, decision.assignment, rows)
    if decision.action is Action.DROP_ITEM and rows:
        _set_points(db, decision, max(row["points"] for row in rows))
        zero_dropped_items(db, decision.assignment)


def zero_dropped_items(db: sqlite3.Connection, assignment: str) -> None:
    """In nbgrader's own tables, so that formgrader's totals agree."""
    for decision in in_force(db, Action.DROP_ITEM, assignment=assignment):
        _set_points(db, decision, 0)


def _set_points(db: sqlite3.Connection, decision: Decision, points: float) -> None:
    for table in ("grade_cells", "task_cells"):
        db.execute(
            f"UPDATE {table} SET max_score = ? WHERE id = ({_CELL})",
            [points, decision.assignment, decision.notebook, decision.item],
        )


def _rescore(db: sqlite3.Connection, assignment: str, rows: list[sqlite3.Row]) -> None:
    decisions = in_force(db, *FOR_WHOLE_CLASS, assignment=assignment)
    for row in rows:
        own = [each for each in decisions if (each.notebook, each.item) == (row["notebook"], row["item"])]
        share, decision_id = _share(row, own)
        score = None if share is None else round(share * row["points"], 4)
        if (score, decision_id) != (row["score"], row["decision_id"]):
            values = {"score": score, "decision": decision_id, "id": row["grade_id"]}
            db.execute(
                "UPDATE workbook_verdict SET score = :score, decision_id = :decision WHERE grade_id = :id",
                values,
            )
            db.execute(
                """UPDATE grade SET auto_score = :score,
                needs_manual_grade = (:score IS NULL AND manual_score IS NULL) WHERE id = :id""",
                values,
            )


def _share(verdict: sqlite3.Row, decisions: list[Decision]) -> tuple[float | None, int | None]:
    """The share of its points that an answer gets, and the decision that gives it, if one does."""
    for decision in decisions:
        if decision.action is not Action.OVERRIDE_DIAGNOSIS:
            return float(decision.action is Action.GIVE_POINTS), decision.id
    for decision in decisions:
        if decision.details["diagnosis"] == diagnosis_title(json.loads(verdict["diagnoses"])):
            return decision.details["share"], decision.id
    if verdict["credit"] is None and not verdict["points"]:
        return 0.0, None  # With no points at stake, there is nothing to mark.
    return verdict["credit"], None
