"""What has happened to one student's mark on one item."""

from dataclasses import dataclass, replace
from sqlite3 import Row

from graders.course.gradebook.mark_log import HandMark
from graders.course.gradebook.marking import CurrentMark, ItemMarks


@dataclass(frozen=True)
class Event:
    action: str  # A step's action in the mark log; "elsewhere" for formgrader; or "set_aside".
    score: float | None
    comment: str
    who: str = ""
    at: str = ""  # Empty for "elsewhere": formgrader records neither a name nor a time.
    earlier_answer: bool = False


def set_aside_marks(item: ItemMarks, student: str) -> list[Row]:
    """Marks that wait for their answer to come back, oldest first."""
    path = item.path
    return item.book.db.execute(
        """SELECT * FROM workbook_retired_mark
        WHERE student_id = ? AND item = ? AND assignment = ? AND notebook = ? ORDER BY id""",
        [student, path.item, path.assignment, path.notebook],
    ).fetchall()


def history(item: ItemMarks, current: CurrentMark) -> list[Event]:
    """Newest first. A change in formgrader shows as a gap between what was logged and what was found next."""
    mark = current.mark
    set_aside = set_aside_marks(item, mark.student)
    logged: dict[str, HandMark] = {}  # By answer.
    events = []

    def note_gap(answer: str, found: HandMark) -> None:
        was_set_aside = found.score is None and any(row["answer_digest"] == answer for row in set_aside)
        if (
            replace(logged.get(answer, HandMark()), ticks=None) != replace(found, ticks=None)
            and not was_set_aside
        ):
            events.append(
                Event("elsewhere", found.score, found.comment, "", "", answer != mark.answer_digest)
            )

    entries = [(row["at"], row) for row in item.log.changes(mark.student)]
    entries += [(row["retired_at"], row) for row in set_aside]
    for at, row in sorted(entries, key=lambda entry: entry[0][: len("2026-01-31T23:59:59")]):
        answer = row["answer_digest"]
        earlier = answer != mark.answer_digest
        if row in set_aside:
            events.append(Event("set_aside", row["manual_score"], row["comment"] or "", "", at, earlier))
            continue
        note_gap(answer, HandMark.loads(row["before"]))
        after = logged[answer] = HandMark.loads(row["after"])
        events.append(Event(row["action"], after.score, after.comment, row["who"], at, earlier))
    note_gap(mark.answer_digest, current.given)
    return events[::-1]
