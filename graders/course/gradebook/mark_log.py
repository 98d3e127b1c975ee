"""The log of people's changes to one item's marks and rubric. It is only ever added to.

A step is one thing that a person did, such as a save. It has a change for each answer that it touched.
"""

import json
from dataclasses import asdict, dataclass, replace
from sqlite3 import Row

from graders.course.gradebook.book import Book
from graders.course.gradebook.decisions import now
from graders.course.gradebook.rubric import Line, Rubric
from graders.course.marks import ItemPath, Mark

_FORMAT_1 = """
CREATE TABLE IF NOT EXISTS workbook_step (
    id INTEGER PRIMARY KEY, question TEXT, who TEXT, at TEXT, action TEXT, undone INTEGER DEFAULT 0);
CREATE TABLE IF NOT EXISTS workbook_change (
    id INTEGER PRIMARY KEY, step INTEGER, question TEXT, student_id TEXT, answer_digest TEXT,
    out_of REAL, before TEXT, after TEXT);
CREATE TABLE IF NOT EXISTS workbook_rubric (step INTEGER PRIMARY KEY, question TEXT, out_of REAL, lines TEXT);
CREATE TABLE IF NOT EXISTS workbook_lease (grade_id TEXT PRIMARY KEY, tab TEXT, who TEXT, until REAL);
CREATE INDEX IF NOT EXISTS workbook_change_by_answer ON workbook_change (question, student_id);
CREATE INDEX IF NOT EXISTS workbook_change_by_step ON workbook_change (step);
CREATE INDEX IF NOT EXISTS workbook_step_by_marker ON workbook_step (question, who)
"""


def ensure_marking_tables(book: Book) -> None:
    book.ensure_tables("marking", _FORMAT_1)


@dataclass(frozen=True)
class HandMark:
    """What a person gives an answer."""

    score: float | None = None  # None leaves the answer to its automatic score, or unmarked.
    comment: str = ""
    ticks: tuple[str, ...] | None = None  # None where the score was typed.

    @classmethod
    def loads(cls, text: str) -> "HandMark":
        stored = json.loads(text)
        ticks = stored["ticks"]
        return cls(stored["score"], stored["comment"], None if ticks is None else tuple(ticks))

    def under(self, rubric: Rubric) -> "HandMark":
        return self if self.ticks is None else replace(self, score=rubric.score(self.ticks))


class MarkLog:
    def __init__(self, book: Book, path: ItemPath) -> None:
        ensure_marking_tables(book)
        self.db, self.name = book.db, str(path)

    def changes(self, student: str | None = None) -> list[Row]:
        """Oldest first. `rescoring` says that a change came from a change to the rubric."""
        return self.db.execute(
            f"""SELECT change.*, who, at, action,
                change.step IN (SELECT step FROM workbook_rubric) AS rescoring
            FROM workbook_change AS change JOIN workbook_step ON workbook_step.id = change.step
            WHERE change.question = :name {"" if student is None else "AND student_id = :student"}
            ORDER BY change.id""",
            {"name": self.name, "student": student},
        ).fetchall()

    def open_steps(self, who: str) -> list[Row]:
        """The person's steps that have not been taken back, newest first."""
        return self.db.execute(
            """SELECT id, action FROM workbook_step WHERE question = ? AND who = ? AND NOT undone
            ORDER BY id DESC""",
            [self.name, who],
        ).fetchall()

    def latest_step(self, who: str, *actions: str) -> int:
        """Whether taken back or not. 0 if there is none."""
        (step,) = self.db.execute(
            f"""SELECT max(id) FROM workbook_step
            WHERE question = ? AND who = ? AND action IN ({", ".join("?" * len(actions))})""",
            [self.name, who, *actions],
        ).fetchone()
        return int(step or 0)

    def rubrics(self) -> list[Row]:
        """Newest first."""
        return self.db.execute(
            """SELECT rubric.*, who, at FROM workbook_rubric AS rubric
            JOIN workbook_step ON workbook_step.id = rubric.step
            WHERE rubric.question = ? ORDER BY step DESC""",
            [self.name],
        ).fetchall()

    def add_step(self, who: str, action: str) -> int:
        added = self.db.execute(
            "INSERT INTO workbook_step (question, who, at, action) VALUES (?, ?, ?, ?)",
            [self.name, who, now(), action],
        )
        return int(added.lastrowid or 0)

    def take_back(self, step: int) -> None:
        self.db.execute("UPDATE workbook_step SET undone = 1 WHERE id = ?", [step])

    def add_change(self, step: int, mark: Mark, out_of: float, before: HandMark, after: HandMark) -> None:
        self.db.execute(
            "INSERT INTO workbook_change VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            [
                *(step, self.name, mark.student, mark.answer_digest, out_of),
                *(json.dumps(asdict(given)) for given in (before, after)),
            ],
        )

    def add_rubric(self, step: int, rubric: Rubric) -> None:
        lines = json.dumps([asdict(line) for line in rubric.lines])
        self.db.execute(
            "INSERT INTO workbook_rubric VALUES (?, ?, ?, ?)", [step, self.name, rubric.out_of, lines]
        )


def logged_rubric(row: Row, out_of: float) -> Rubric:
    return Rubric(tuple(Line(**line) for line in json.loads(row["lines"])), row["out_of"]).scaled(out_of)
