"""A student's marks, as read from the gradebook."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from graders.common.results import Kind, Status, Verdict


@dataclass(frozen=True)
class Student:
    id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    lms_user_id: str = ""

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()


@dataclass(frozen=True)
class ItemPath:
    """Names one item of a course."""

    assignment: str
    notebook: str
    item: str

    def __str__(self) -> str:
        return f"{self.assignment}/{self.notebook}/{self.item}"


@dataclass(frozen=True)
class Mark:
    grade_id: str  # The row in nbgrader's `grade` table.
    student: str
    assignment: str
    notebook: str
    item: str
    kind: Kind
    max_score: float
    verdict: Verdict
    answer: str  # A written answer in full; named values as short text.
    answer_digest: str  # Changes exactly when the answer does.
    auto_score: float | None
    manual_score: float | None
    extra_credit: float
    comment: str  # The TA's.
    class_decision: str = ""  # The reason, where a decision for the whole class gave `auto_score`.

    @property
    def path(self) -> ItemPath:
        return ItemPath(self.assignment, self.notebook, self.item)

    @property
    def score(self) -> float | None:
        """None while the item awaits a person."""
        base = self.auto_score if self.manual_score is None else self.manual_score
        return None if base is None else base + self.extra_credit

    @property
    def status(self) -> Status:
        base = self.auto_score if self.manual_score is None else self.manual_score
        decided = bool(self.class_decision and self.max_score)
        if base is None or (self.manual_score is None and not decided and self.verdict.credit is not None):
            return self.verdict.status
        return Status.of(base / self.max_score if self.max_score else 1)


@dataclass(frozen=True)
class Submission:
    student: Student
    assignment: str
    marks: tuple[Mark, ...]  # In notebook order.
    timestamp: datetime | None = None  # UTC, with its zone set.
    duedate: datetime | None = None  # As set through nbgrader. UTC, with its zone set.
    extension: timedelta | None = None  # As set through nbgrader.
    notes: tuple[str, ...] = ()  # What was repaired.
    extended_to: datetime | None = None  # As set on the student's page.
    closing_policy: str = ""  # For a closed assignment: the late policy of that day, as JSON.
    work: str = ""  # The digest of the files that were graded.

    @property
    def max_score(self) -> float:
        return sum(mark.max_score for mark in self.marks)

    @property
    def points_so_far(self) -> float:
        return sum(mark.score or 0 for mark in self.marks)

    @property
    def complete(self) -> bool:
        return all(mark.score is not None for mark in self.marks)
