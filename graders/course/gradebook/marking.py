"""People's marks on one item, with who gave them and when.

Scores and comments are nbgrader's own, so formgrader reads and writes the same ones. The latest entry in the
mark log holds an answer's rubric ticks, which count only while its score is still the one that was logged.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from sqlite3 import Row

from graders.common.errors import WorkbookError
from graders.common.files import digest
from graders.common.results import Kind
from graders.course.gradebook.book import Book
from graders.course.gradebook.comments import comments_on_cell, set_comment
from graders.course.gradebook.mark_log import HandMark, MarkLog, logged_rubric
from graders.course.gradebook.rubric import Rubric
from graders.course.marks import ItemPath, Mark


@dataclass(frozen=True)
class CurrentMark:
    """An answer's mark as it is now, with what a person gave it."""

    mark: Mark
    given: HandMark
    version: str  # A save must quote it. Repricing a rubric line leaves it the same.
    who: str  # Empty where nobody marked it here, or formgrader changed it since.
    at: str
    outdated: bool  # Marked when the item was worth other points.


class Conflict(WorkbookError):
    """Something changed after the marker looked. Nothing was saved."""

    def __init__(self, cause: str, message: str, marks: Iterable[CurrentMark] = ()) -> None:
        super().__init__(message)
        self.cause = cause  # "mark", "answer" or "rubric".
        self.marks = list(marks)


@dataclass(frozen=True)
class Impact:
    """What a changed rubric would do."""

    holders: int  # Answers that have a changed or removed line.
    up: int
    down: int


class ItemMarks:
    """Methods that write must be called inside `book.transaction()`."""

    def __init__(
        self, book: Book, path: ItemPath, out_of: float, comment_cell: str, released_rubric: Rubric
    ) -> None:
        self.book, self.log = book, MarkLog(book, path)
        self.path, self.out_of, self.comment_cell = path, out_of, comment_cell
        self.released_rubric = released_rubric

    def current(self, student: str | None = None) -> list[CurrentMark]:
        path = self.path
        comments = comments_on_cell(self.book, path.assignment, path.notebook, self.comment_cell, student)
        changes: dict[tuple[str, str], list[Row]] = {}
        for row in self.log.changes(student):
            changes.setdefault((row["student_id"], row["answer_digest"]), []).append(row)
        absent = "" if self.comment_cell else None
        return [
            _current(
                mark, comments.get(mark.student, absent), changes.get((mark.student, mark.answer_digest), [])
            )
            for mark in self.book.marks(path.assignment, student=student, item=path.item)
            if mark.notebook == path.notebook
        ]

    def of_answer(self, grade_id: str) -> CurrentMark:
        mark = next(self.book.marks(grade_id=grade_id), None)
        if mark is None or mark.path != self.path:
            raise WorkbookError("That answer is no longer in the gradebook. Reload the page.")
        return self.current(mark.student)[0]

    def rubric(self) -> Rubric:
        stored = self.log.rubrics()
        return logged_rubric(stored[0], self.out_of) if stored else self.released_rubric

    def rubric_editor(self) -> tuple[str, str]:
        """Who last changed the rubric, and when."""
        stored = self.log.rubrics()
        return (stored[0]["who"], stored[0]["at"]) if len(stored) > 1 else ("", "")

    def as_seen(self, who: str, seen: Mapping[str, tuple[str, str]]) -> list[CurrentMark]:
        """The answers in `seen`, which maps an id to the digest and version that `who` was shown."""
        marks = [self.of_answer(grade_id) for grade_id in seen]
        if changed := [one for one in marks if one.mark.answer_digest != seen[one.mark.grade_id][0]]:
            raise Conflict("answer", "The student's answer changed while you were reading it.", changed)
        if changed := [one for one in marks if one.version != seen[one.mark.grade_id][1] and one.who != who]:
            raise Conflict("mark", "Someone else changed this mark while you had it open.", changed)
        return marks

    def save(self, who: str, marks: list[CurrentMark], given: HandMark, rubric_version: str) -> None:
        """Give each of the answers the same mark."""
        if given.ticks is not None:
            given = given.under(self._checked_rubric(rubric_version))
            self._keep_released_rubric()
        self.check(marks[0].mark, given)
        # A save that is sent again, after its reply was lost, must not take a second undo.
        if any((one.given, one.who, one.outdated) != (given, who, False) for one in marks):
            step = self.log.add_step(who, "mark")
            for one in marks:
                self.write(step, one, given)

    def check(self, mark: Mark, given: HandMark) -> None:
        if given.score is None:
            return
        if not 0 <= given.score <= self.out_of:
            raise WorkbookError(f"Give {self.path.item} a score from 0 to {self.out_of:g}.")
        if mark.kind is not Kind.WRITTEN and not given.comment.strip():
            raise WorkbookError("Give a reason for overriding an automatic mark. The student will read it.")

    def impact(self, rubric: Rubric, version: str) -> Impact:
        touched = self.touched(self._checked_rubric(version), rubric)
        moves = [rubric.score(one.given.ticks or ()) - (one.given.score or 0) for one in touched]
        return Impact(len(touched), up=sum(move > 0 for move in moves), down=sum(move < 0 for move in moves))

    def change_rubric(self, who: str, rubric: Rubric, version: str, agreed: Impact) -> list[CurrentMark]:
        if self.impact(rubric, version) != agreed:
            raise Conflict("mark", "Marks were given since you looked, so this now affects other answers.")
        self._keep_released_rubric()
        touched, step = self.touched(self.rubric(), rubric), self.log.add_step(who, "rubric")
        self.log.add_rubric(step, rubric)
        for one in touched:
            self.write(step, one, one.given.under(rubric))
        return touched

    def touched(self, old: Rubric, new: Rubric) -> list[CurrentMark]:
        """The ticked answers that a change from the old rubric to the new one affects."""
        changed = {line.id for line in set(old.lines) ^ set(new.lines)}
        return [
            one
            for one in self.current()
            if (ticks := one.given.ticks) is not None
            and (changed.intersection(ticks) or one.outdated or one.given.under(new) != one.given)
        ]

    def write(self, step: int, one: CurrentMark, given: HandMark, out_of: float | None = None) -> None:
        """`out_of` is what the item was worth when the mark was first given, if not today's points."""
        # `needs_manual_grade` follows formgrader's rule.
        self.book.db.execute(
            """UPDATE grade SET manual_score = :score,
            needs_manual_grade = (:score IS NULL AND auto_score IS NULL) WHERE id = :id""",
            {"score": given.score, "id": one.mark.grade_id},
        )
        set_comment(self.book, one.mark.grade_id, self.comment_cell, given.comment)
        self.log.add_change(step, one.mark, self.out_of if out_of is None else out_of, one.given, given)

    def _checked_rubric(self, version: str) -> Rubric:
        rubric = self.rubric()
        if rubric.version != version:
            raise Conflict("rubric", "The rubric changed while you had it open.")
        if not self.out_of:
            raise WorkbookError("This item is worth no points, so its rubric is not in use.")
        return rubric

    def _keep_released_rubric(self) -> None:
        """Once ticks refer to its lines, a new release must not change them."""
        if not self.log.rubrics():
            self.log.add_rubric(self.log.add_step("", "shipped"), self.rubric())


def _current(mark: Mark, comment: str | None, changes: list[Row]) -> CurrentMark:
    logged = HandMark.loads(changes[-1]["after"]) if changes else HandMark()
    same_score = bool(changes) and logged.score == mark.manual_score
    # A test with no solution cell above it has nowhere for a comment, but the log.
    comment = logged.comment if comment is None else comment
    ticks = logged.ticks if same_score else None
    by_people = [row for row in changes if not row["rescoring"]]
    author = by_people[-1] if by_people and same_score and logged.comment == comment else None
    return CurrentMark(
        mark=mark,
        given=HandMark(mark.manual_score, comment, ticks),
        version=digest(mark.manual_score if ticks is None else ticks, comment, mark.max_score)[:20],
        who=author["who"] if author else "",
        at=author["at"] if author else "",
        outdated=same_score and logged.score is not None and changes[-1]["out_of"] != mark.max_score,
    )
