"""Writes one submission's verdicts to the gradebook, in one transaction."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from graders.common.results import Judged
from graders.course.gradebook.answers import with_lasting_digests
from graders.course.gradebook.book import COMMENT_OF_GRADE, Book
from graders.course.gradebook.class_scores import rescore_notebook
from graders.course.gradebook.retired import restore_mark, retire_mark
from graders.course.gradebook.structure import add_missing_rows, row_id
from graders.grading.seen import Seen


@dataclass(frozen=True)
class Digests:
    """What a result was made from, to tell later whether it still holds. Empty where it must be redone."""

    state: str = ""  # Everything: the files, the source, the settings and this package.
    run: str = ""  # Only what decides the answers.
    answers: str = ""  # The digest of the stored answers.
    work: str = ""  # The digest of the submitted files, with their timestamp.


@dataclass(frozen=True)
class GradedNotebook:
    name: str
    items: Sequence[Judged]
    digests: Digests
    notes: Sequence[str] = ()
    seen: Mapping[str, Seen] = field(default_factory=dict)  # By item.


@dataclass
class Disturbed:
    """The items whose marks by a TA a regrade has touched."""

    repriced: list[str] = field(default_factory=list)  # Marked out of another number of points.
    set_aside: list[str] = field(default_factory=list)  # The answer has changed.


def stored_digests(book: Book, student: str, assignment: str) -> dict[str, Digests]:
    rows = book.db.execute(
        """SELECT notebook.name, state_key, run_key, answers_digest, work_digest
        FROM submitted_assignment AS handed
        JOIN assignment ON assignment.id = handed.assignment_id
        JOIN submitted_notebook ON submitted_notebook.assignment_id = handed.id
        JOIN notebook ON notebook.id = submitted_notebook.notebook_id
        JOIN workbook_run ON workbook_run.notebook_id = submitted_notebook.id
        WHERE handed.student_id = ? AND assignment.name = ?""",
        [student, assignment],
    )
    return {name: Digests(*keys) for name, *keys in rows.fetchall()}


def record_submission(
    book: Book, student: str, assignment: str, timestamp: datetime | None, notebooks: Sequence[GradedNotebook]
) -> Disturbed:
    disturbed = Disturbed()
    with book.transaction() as db:
        row_id(db, "student", {"id": student})
        assignment_id = row_id(db, "assignment", {"name": assignment})
        handed_id = row_id(
            db, "submitted_assignment", {"assignment_id": assignment_id, "student_id": student}
        )
        stamp = timestamp and f"{timestamp.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f}"
        db.execute("UPDATE submitted_assignment SET timestamp = ? WHERE id = ?", [stamp, handed_id])
        for notebook in notebooks:
            master_id = row_id(db, "notebook", {"name": notebook.name, "assignment_id": assignment_id})
            key = {"assignment_id": handed_id, "notebook_id": master_id}
            notebook_id = row_id(db, "submitted_notebook", key, flagged=False)
            place = (student, assignment, notebook.name)
            items = with_lasting_digests(db, place, notebook.items, notebook.seen, notebook.digests.work)
            _record_notebook(db, notebook_id, replace(notebook, items=items), disturbed)
            rescore_notebook(db, assignment, notebook_id)
    return disturbed


def _record_notebook(
    db: sqlite3.Connection, notebook_id: str, notebook: GradedNotebook, disturbed: Disturbed
) -> None:
    add_missing_rows(db, "id", notebook_id)
    rows = db.execute(
        f"""SELECT cell.name, grade.id, grade.manual_score, verdict.answer_digest, verdict.points,
            ({COMMENT_OF_GRADE}) AS comment_id
        FROM grade JOIN base_cell AS cell ON cell.id = grade.cell_id
        LEFT JOIN workbook_verdict AS verdict ON verdict.grade_id = grade.id WHERE grade.notebook_id = ?""",
        [notebook_id],
    )
    by_item = {row["name"]: row for row in rows}
    for judged in notebook.items:
        row = by_item[judged.item]
        if row["answer_digest"] not in (None, judged.answer_digest):
            retire_mark(db, row["id"])
            if row["manual_score"] is not None:
                disturbed.set_aside.append(judged.item)
        elif row["points"] not in (None, judged.points) and row["manual_score"] is not None:
            disturbed.repriced.append(judged.item)
            if row["manual_score"] > judged.points:
                retire_mark(db, row["id"])
    for position, judged in enumerate(notebook.items):
        _record_item(db, by_item[judged.item], position, judged)
    keys = notebook.digests
    db.execute(
        "INSERT OR REPLACE INTO workbook_run VALUES (?, ?, ?, ?, ?, ?)",
        [notebook_id, keys.state, keys.run, keys.answers, keys.work, json.dumps(list(notebook.notes))],
    )


def _record_item(db: sqlite3.Connection, row: sqlite3.Row, position: int, judged: Judged) -> None:
    verdict = judged.verdict
    values = {
        "grade_id": row["id"],
        "position": position,
        "kind": judged.kind,
        "points": judged.points,
        "score": judged.score,
        "status": verdict.status,
        "credit": verdict.credit,
        "message": verdict.message,
        "diagnoses": json.dumps(verdict.diagnoses),
        "expected": verdict.expected,
        "figures": json.dumps(verdict.figures),
        "answer": judged.answer,
        "answer_digest": judged.answer_digest,
        "comment_host": judged.comment_host,
    }
    db.execute(
        f"INSERT OR REPLACE INTO workbook_verdict ({', '.join(values)}) VALUES (:{', :'.join(values)})",
        values,
    )
    if (row["answer_digest"], row["points"]) != (judged.answer_digest, judged.points):
        restore_mark(db, row["id"], judged.points)
    db.execute(
        """UPDATE grade SET auto_score = :score,
            needs_manual_grade = (:score IS NULL AND manual_score IS NULL)
        WHERE id = :grade_id""",
        values,
    )
    db.execute(
        "UPDATE comment SET auto_comment = ? WHERE id = ?", [verdict.message or None, row["comment_id"]]
    )
