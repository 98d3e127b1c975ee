"""Decisions by course staff that reach beyond one answer. Each has a reason and a name, and can be undone.

A decision is never deleted: undoing it records who did so. What each kind does is in `graders.decisions`.
"""

import json
import sqlite3
from dataclasses import dataclass, field, fields, replace
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any

from graders.common.errors import WorkbookError


class Action(StrEnum):
    """What is decided. The comments list the decision's `details`."""

    GIVE_POINTS = "give_points"  # steps: the entries in the mark log that set TAs' marks aside.
    DROP_ITEM = "drop_item"  # steps.
    OVERRIDE_DIAGNOSIS = "override_diagnosis"  # diagnosis; share: of the item's points.
    DROP_STUDENT = "drop_student"
    SET_MARKS = "set_marks"  # marks: the notebook, item, score and step of each.
    CHOOSE_ATTEMPT = "choose_attempt"  # attempt; previous; work: the digest of its files.
    ACCEPT_VERSION = "accept_version"  # version: the one to mark the work by.
    SET_TIME = "set_time"  # time; work: the digest of the files that it is the time of.
    EXTEND = "extend"  # time.
    CLOSE = "close"  # late: the late policy then; ungraded: whose work had not been graded.


FOR_WHOLE_CLASS = (Action.GIVE_POINTS, Action.DROP_ITEM, Action.OVERRIDE_DIAGNOSIS)
NEED_GRADING = (Action.CHOOSE_ATTEMPT, Action.ACCEPT_VERSION)  # When made, and when undone.
DROPPED_STUDENTS = (
    f"SELECT student FROM workbook_decision WHERE action = '{Action.DROP_STUDENT}' AND undone_at = ''"
)


@dataclass(frozen=True)
class Decision:
    action: Action
    who: str
    reason: str
    assignment: str = ""
    notebook: str = ""
    item: str = ""
    student: str = ""
    details: dict[str, Any] = field(default_factory=dict)
    id: int | None = None  # None until it is recorded.
    at: str = ""
    undone_by: str = ""
    undone_at: str = ""


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def record(db: sqlite3.Connection, decision: Decision) -> Decision:
    if not decision.reason.strip():
        raise WorkbookError("Give a reason.")
    decision = replace(decision, at=now())
    names = [each.name for each in fields(Decision)]
    added = db.execute(
        f"INSERT INTO workbook_decision ({', '.join(names)}) VALUES (:{', :'.join(names)})",
        {**vars(decision), "details": json.dumps(decision.details)},
    )
    return replace(decision, id=added.lastrowid)


def record_undoing(db: sqlite3.Connection, decision: Decision, who: str) -> None:
    changed = db.execute(
        "UPDATE workbook_decision SET undone_by = ?, undone_at = ? WHERE id = ? AND undone_at = ''",
        [who, now(), decision.id],
    )
    if not changed.rowcount:
        raise WorkbookError("That decision has been undone already.")


def find(db: sqlite3.Connection, *actions: Action, **columns: object) -> list[Decision]:
    """Oldest first, undone ones too. With no action, all of them. A column given as None is not compared."""
    wanted = {name: value for name, value in columns.items() if value is not None}
    kinds = ", ".join(f"'{action}'" for action in actions or Action)
    where = "".join(f" AND {name} = :{name}" for name in wanted)
    rows = db.execute(f"SELECT * FROM workbook_decision WHERE action IN ({kinds}){where} ORDER BY id", wanted)
    return [
        Decision(**{**row, "action": Action(row["action"]), "details": json.loads(row["details"])})
        for row in map(dict, rows.fetchall())
    ]


def in_force(db: sqlite3.Connection, *actions: Action, **columns: object) -> list[Decision]:
    return find(db, *actions, undone_at="", **columns)


def numbered(db: sqlite3.Connection, number: int) -> Decision:
    if not 0 < number < 2**63 or not (found := find(db, id=number)):
        raise WorkbookError(f"There is no decision {number}. `workbook decide list` shows them.")
    return found[0]


def closing(db: sqlite3.Connection, assignment: str) -> Decision | None:
    """The decision that closed the assignment, or None while it is open."""
    return next(iter(in_force(db, Action.CLOSE, assignment=assignment)), None)


def dropped_students(db: sqlite3.Connection) -> set[str]:
    return {student for (student,) in db.execute(DROPPED_STUDENTS).fetchall()}
