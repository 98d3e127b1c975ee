"""People's marks on one question, with who gave them and when.

Scores and comments are nbgrader's own, so formgrader reads and writes the same ones. Beside them lies a log
that is only added to. Its latest entry for an answer holds the rubric ticks, which count only while the
answer and the score are still the ones that were logged.
"""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from sqlite3 import Row
from typing import Any

from graders.common.errors import WorkbookError
from graders.common.files import digest
from graders.common.results import Kind
from graders.course.gradebook.book import Book
from graders.course.gradebook.comments import comments_on_cell, set_comment
from graders.course.gradebook.rubric import Line, Rubric
from graders.course.marks import Mark

MARKING_FORMAT = 1

_TABLES = """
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
    book.ensure_tables("marking", MARKING_FORMAT, _TABLES)


@dataclass(frozen=True)
class Question:
    assignment: str
    notebook: str
    item: str

    @classmethod
    def of(cls, mark: Mark) -> "Question":
        return cls(mark.assignment, mark.notebook, mark.item)

    def __str__(self) -> str:
        return f"{self.assignment}/{self.notebook}/{self.item}"


@dataclass(frozen=True)
class Decision:
    score: float | None = None  # None leaves the answer to its automatic score, or unmarked.
    comment: str = ""
    ticks: tuple[str, ...] | None = None  # None where the score was typed.

    @classmethod
    def loads(cls, text: str) -> "Decision":
        stored = json.loads(text)
        ticks = stored["ticks"]
        return cls(stored["score"], stored["comment"], None if ticks is None else tuple(ticks))

    def under(self, rubric: Rubric) -> "Decision":
        return self if self.ticks is None else replace(self, score=rubric.score(self.ticks))


@dataclass(frozen=True)
class Standing:
    """An answer, and what stands on it now."""

    mark: Mark
    decision: Decision
    version: str  # A save must quote it.
    who: str  # Empty where nobody marked it here, or formgrader changed it since.
    at: str
    outdated: bool  # Marked when the item was worth other points.


class Conflict(WorkbookError):
    """Something changed after the marker looked. Nothing was saved."""

    def __init__(self, cause: str, message: str, standings: Iterable[Standing] = ()) -> None:
        super().__init__(message)
        self.cause = cause  # "mark", "answer" or "rubric".
        self.standings = list(standings)


@dataclass(frozen=True)
class Impact:
    """What a changed rubric would do."""

    holders: int  # Answers that have a changed or removed line.
    up: int
    down: int


class Ledger:
    """Methods that write must be called inside `book.transaction()`."""

    def __init__(self, book: Book, question: Question, out_of: float, comment_cell: str) -> None:
        ensure_marking_tables(book)
        self.book, self.db = book, book.db
        self.question, self.out_of, self.comment_cell = question, out_of, comment_cell

    def standings(self, student: str | None = None) -> list[Standing]:
        assignment, notebook, item = self.question.assignment, self.question.notebook, self.question.item
        comments = comments_on_cell(self.book, assignment, notebook, self.comment_cell, student)
        latest = {(row["student_id"], row["answer_digest"]): row for row in self._changes(student)}
        absent = "" if self.comment_cell else None
        return [
            _standing(
                mark, comments.get(mark.student, absent), latest.get((mark.student, mark.answer_digest))
            )
            for mark in self.book.marks(assignment, student=student, item=item)
            if mark.notebook == notebook
        ]

    def standing(self, grade_id: str) -> Standing:
        mark = next(self.book.marks(grade_id=grade_id), None)
        if mark is None or Question.of(mark) != self.question:
            raise WorkbookError("That answer is no longer in the gradebook. Reload the page.")
        return self.standings(mark.student)[0]

    def history(self, mark: Mark) -> list[dict[str, Any]]:
        """Newest first."""
        return [
            {
                **{name: row[name] for name in ("who", "at", "action")},
                **json.loads(row["after"]),
                "earlier_answer": row["answer_digest"] != mark.answer_digest,
            }
            for row in reversed(self._changes(mark.student))
        ]

    def rubric(self) -> Rubric:
        stored = self._stored_rubrics()
        if stored:
            return self._rubric_in(stored[0])
        released = self.book.course.key(self.question.assignment).first.rubric(self.question.item)
        return Rubric.shipped(released, self.out_of)

    def rubric_editor(self) -> tuple[str, str]:
        """Who last changed the rubric, and when."""
        stored = self._stored_rubrics()
        return (stored[0]["who"], stored[0]["at"]) if len(stored) > 1 else ("", "")

    def save(
        self, who: str, seen: Mapping[str, tuple[str, str]], decision: Decision, rubric_version: str
    ) -> list[Standing]:
        """One decision for each answer in `seen`, which maps its id to the digest and version shown."""
        standings = [self.standing(grade_id) for grade_id in seen]
        if changed := [s for s in standings if s.mark.answer_digest != seen[s.mark.grade_id][0]]:
            raise Conflict("answer", "The student's answer changed while you were reading it.", changed)
        if changed := [s for s in standings if s.version != seen[s.mark.grade_id][1]]:
            raise Conflict("mark", "Someone else changed this mark while you had it open.", changed)
        if decision.ticks is not None:
            rubric = self._checked_rubric(rubric_version)
            decision = decision.under(rubric)
            self._keep_shipped_rubric()
        if decision.score is not None:
            if not 0 <= decision.score <= self.out_of:
                raise WorkbookError(f"Give a score from 0 to {self.out_of:g}.")
            if standings[0].mark.kind is not Kind.WRITTEN and not decision.comment.strip():
                raise WorkbookError(
                    "Give a reason for overriding an automatic mark. The student will read it."
                )
        step = self._step(who, "mark")
        for standing in standings:
            self._write(step, standing, decision)
        return standings

    def impact(self, rubric: Rubric, version: str) -> Impact:
        old = self._checked_rubric(version)
        touched = self._touched(old, rubric)
        moves = [rubric.score(s.decision.ticks or ()) - (s.decision.score or 0) for s in touched]
        return Impact(len(touched), up=sum(move > 0 for move in moves), down=sum(move < 0 for move in moves))

    def change_rubric(self, who: str, rubric: Rubric, version: str, agreed: Impact) -> list[Standing]:
        if self.impact(rubric, version) != agreed:
            raise Conflict("mark", "Marks were given since you looked, so this now affects other answers.")
        self._keep_shipped_rubric()
        return self._replace_rubric(self._step(who, "rubric"), rubric)

    def last_step(self, who: str) -> Row | None:
        """The marker's latest save or rubric change on this question that has not been taken back."""
        step: Row | None = self.db.execute(
            """SELECT id, action FROM workbook_step WHERE question = ? AND who = ? AND NOT undone
            AND action IN ('mark', 'rubric') ORDER BY id DESC LIMIT 1""",
            [str(self.question), who],
        ).fetchone()
        return step

    def undo(self, who: str, step: Row) -> list[Standing] | None:
        """None, with nothing changed, where that would overwrite later work. Either way the step is spent."""
        self.db.execute("UPDATE workbook_step SET undone = 1 WHERE id = ?", [step["id"]])
        if step["action"] == "rubric":
            stored = self._stored_rubrics()
            place = [row["step"] for row in stored].index(step["id"])
            if self._rubric_in(stored[place]).version != self.rubric().version:
                return None
            return self._replace_rubric(self._step(who, "undo"), self._rubric_in(stored[place + 1]))
        rubric, restored = self.rubric(), []
        for row in self.db.execute("SELECT * FROM workbook_change WHERE step = ?", [step["id"]]).fetchall():
            found = [
                s for s in self.standings(row["student_id"]) if s.mark.answer_digest == row["answer_digest"]
            ]
            if not found or found[0].decision.under(rubric) != Decision.loads(row["after"]).under(rubric):
                return None
            restored.append((found[0], Decision.loads(row["before"]).under(rubric)))
        undoing = self._step(who, "undo")
        for standing, decision in restored:
            self._write(undoing, standing, decision)
        return [standing for standing, _ in restored]

    def _checked_rubric(self, version: str) -> Rubric:
        rubric = self.rubric()
        if rubric.version != version:
            raise Conflict("rubric", "The rubric changed while you had it open.")
        return rubric

    def _touched(self, old: Rubric, new: Rubric) -> list[Standing]:
        changed = {line.id for line in set(old.lines) ^ set(new.lines)}
        return [
            standing
            for standing in self.standings()
            if (ticks := standing.decision.ticks) is not None
            and (
                changed.intersection(ticks)
                or standing.outdated
                or standing.decision.under(new) != standing.decision
            )
        ]

    def _replace_rubric(self, step: int, rubric: Rubric) -> list[Standing]:
        touched = self._touched(self.rubric(), rubric)
        self._store_rubric(step, rubric)
        for standing in touched:
            self._write(step, standing, standing.decision.under(rubric))
        return touched

    def _keep_shipped_rubric(self) -> None:
        """Once ticks refer to its lines, a new version of the package must not change them."""
        if not self._stored_rubrics():
            self._store_rubric(self._step("", "shipped"), self.rubric())

    def _store_rubric(self, step: int, rubric: Rubric) -> None:
        lines = json.dumps([asdict(line) for line in rubric.lines])
        self.db.execute(
            "INSERT INTO workbook_rubric VALUES (?, ?, ?, ?)",
            [step, str(self.question), rubric.out_of, lines],
        )

    def _stored_rubrics(self) -> list[Row]:
        return self.db.execute(
            """SELECT rubric.*, who, at FROM workbook_rubric AS rubric
            JOIN workbook_step ON workbook_step.id = rubric.step
            WHERE rubric.question = ? ORDER BY step DESC""",
            [str(self.question)],
        ).fetchall()

    def _rubric_in(self, row: Row) -> Rubric:
        return Rubric(tuple(Line(**line) for line in json.loads(row["lines"])), row["out_of"]).scaled(
            self.out_of
        )

    def _changes(self, student: str | None) -> list[Row]:
        return self.db.execute(
            f"""SELECT change.*, who, at, action FROM workbook_change AS change
            JOIN workbook_step ON workbook_step.id = change.step
            WHERE change.question = :question {"" if student is None else "AND student_id = :student"}
            ORDER BY change.id""",
            {"question": str(self.question), "student": student},
        ).fetchall()

    def _step(self, who: str, action: str) -> int:
        added = self.db.execute(
            "INSERT INTO workbook_step (question, who, at, action) VALUES (?, ?, ?, ?)",
            [str(self.question), who, datetime.now(UTC).isoformat(timespec="seconds"), action],
        )
        return int(added.lastrowid or 0)

    def _write(self, step: int, standing: Standing, decision: Decision) -> None:
        mark = standing.mark
        # `needs_manual_grade` follows formgrader's rule.
        self.db.execute(
            """UPDATE grade SET manual_score = :score,
            needs_manual_grade = (:score IS NULL AND auto_score IS NULL) WHERE id = :id""",
            {"score": decision.score, "id": mark.grade_id},
        )
        set_comment(self.book, mark.grade_id, self.comment_cell, decision.comment)
        before, after = (json.dumps(asdict(one)) for one in (standing.decision, decision))
        self.db.execute(
            "INSERT INTO workbook_change VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            [step, str(self.question), mark.student, mark.answer_digest, self.out_of, before, after],
        )


def _standing(mark: Mark, comment: str | None, change: Row | None) -> Standing:
    logged = Decision.loads(change["after"]) if change else Decision()
    same_score = change is not None and logged.score == mark.manual_score
    # A test with no solution cell above it has nowhere for a comment, but the log.
    comment = logged.comment if comment is None else comment
    ours = change if same_score and logged.comment == comment else None
    return Standing(
        mark=mark,
        decision=Decision(mark.manual_score, comment, logged.ticks if same_score else None),
        version=digest(mark.manual_score, comment, mark.max_score, change and change["id"])[:20],
        who=ours["who"] if ours else "",
        at=ours["at"] if ours else "",
        outdated=bool(
            change and same_score and logged.score is not None and change["out_of"] != mark.max_score
        ),
    )
