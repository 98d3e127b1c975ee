"""A TA's mark belongs to one answer. It is set aside when that answer goes, and returns with it."""

import sqlite3
from datetime import UTC, datetime

from graders.course.gradebook.book import COMMENT_OF_GRADE
from graders.course.gradebook.decisions import Action, in_force

_PLACE = f"""
SELECT handed.student_id, assignment.name AS assignment, notebook.name AS notebook, cell.name AS item,
    verdict.answer, verdict.answer_digest, grade.manual_score, grade.extra_credit,
    comment.id AS comment_id, comment.manual_comment AS comment
FROM grade
JOIN base_cell AS cell ON cell.id = grade.cell_id
JOIN notebook ON notebook.id = cell.notebook_id
JOIN assignment ON assignment.id = notebook.assignment_id
JOIN submitted_notebook ON submitted_notebook.id = grade.notebook_id
JOIN submitted_assignment AS handed ON handed.id = submitted_notebook.assignment_id
LEFT JOIN workbook_verdict AS verdict ON verdict.grade_id = grade.id
LEFT JOIN comment ON comment.id = coalesce(({COMMENT_OF_GRADE}), (
    SELECT above.id FROM comment AS above JOIN base_cell AS host ON host.id = above.cell_id
    WHERE above.notebook_id = grade.notebook_id AND host.name = verdict.comment_host))
WHERE grade.id = ?
"""
_KEPT = "student_id assignment notebook item answer answer_digest manual_score extra_credit comment".split()  # noqa: SIM905


def retire_mark(db: sqlite3.Connection, grade_id: str) -> None:
    place = db.execute(_PLACE, [grade_id]).fetchone()
    if place["manual_score"] is not None or place["extra_credit"] or place["comment"]:
        db.execute(
            f"INSERT INTO workbook_retired_mark ({', '.join(_KEPT)}, retired_at) "
            f"VALUES ({'?, ' * len(_KEPT)}?)",
            [*(place[column] for column in _KEPT), datetime.now(UTC).isoformat()],
        )
        _set_mark(db, grade_id, place["comment_id"], None, None, None)


def restore_mark(db: sqlite3.Connection, grade_id: str, max_score: float) -> None:
    """Bring back the latest mark that was given to the answer which this grade now holds."""
    place = db.execute(_PLACE, [grade_id]).fetchone()
    old = db.execute(
        """SELECT * FROM workbook_retired_mark WHERE student_id = :student_id AND item = :item
        AND assignment = :assignment AND notebook = :notebook AND answer_digest = :answer_digest
        ORDER BY id DESC LIMIT 1""",
        dict(place),
    ).fetchone()
    item = {column: place[column] for column in ("assignment", "notebook", "item")}
    overruled = old and in_force(db, Action.GIVE_POINTS, Action.DROP_ITEM, **item)
    if old and not overruled and place["manual_score"] is None and (old["manual_score"] or 0) <= max_score:
        comment = "\n\n".join(dict.fromkeys(filter(None, [old["comment"], place["comment"]]))) or None
        _set_mark(db, grade_id, place["comment_id"], old["manual_score"], old["extra_credit"], comment)
        db.execute("DELETE FROM workbook_retired_mark WHERE id = ?", [old["id"]])


def _set_mark(
    db: sqlite3.Connection,
    grade_id: str,
    comment_id: str | None,
    score: float | None,
    extra_credit: float | None,
    comment: str | None,
) -> None:
    db.execute(
        "UPDATE grade SET manual_score = ?, extra_credit = ? WHERE id = ?", [score, extra_credit, grade_id]
    )
    db.execute("UPDATE comment SET manual_comment = ? WHERE id = ?", [comment, comment_id])
