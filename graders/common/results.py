"""Results as plain data: what a run left behind, and what the judge made of it."""

import json
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from graders.common.errors import WorkbookError

ANSWERS_FORMAT = 1
# In a verdict's message, this says that its diagnoses are alternatives.
SEVERAL_SLIPS = "More than one slip gives this result."


class Status(StrEnum):
    CORRECT = "correct"
    PARTIAL = "partial"
    WRONG = "wrong"
    UNANSWERED = "unanswered"
    ERROR = "error"
    LIMIT = "limit"
    UNMARKED = "unmarked"
    NEEDS_REVIEW = "needs_review"

    @classmethod
    def of(cls, credit: float) -> "Status":
        return cls.CORRECT if credit >= 1 else cls.PARTIAL if credit > 0 else cls.WRONG


class Kind(StrEnum):
    AUTO = "auto"  # A workbook item, scored by the judge.
    WRITTEN = "written"  # Anything that a person marks.
    TEST = "test"  # An instructor's own test cell, scored by nbgrader's rules.


@dataclass(frozen=True)
class Verdict:
    status: Status
    credit: float | None  # Share of the item's points. None awaits a person.
    message: str = ""  # Plain text for the student. Never holds a right value.
    diagnoses: tuple[str, ...] = ()  # Titles of recognised mistakes, such as "FP and FN swapped".
    expected: str = ""  # The right answer as text, shown only when solutions are published.
    figures: tuple[int, ...] = ()  # Which of the item's figures were judged.


@dataclass(frozen=True)
class Judged:
    """A verdict on one place in a notebook, with the answer that it is about."""

    item: str
    kind: Kind
    points: float
    verdict: Verdict
    answer: str
    answer_digest: str
    comment_host: str = ""  # For a plain test: the solution cell where formgrader keeps its comment.

    @property
    def score(self) -> float | None:
        return None if self.verdict.credit is None else round(self.verdict.credit * self.points, 4)


@dataclass(frozen=True)
class Drawing:
    description: dict[str, Any]  # From `graders.kit.figures`. Untrusted.
    png: str = ""  # Base64.


@dataclass(frozen=True)
class Evidence:
    """What one item's cells produced. All of it is untrusted."""

    values: dict[str, Any] = field(default_factory=dict)  # By answer name; see `graders.kit.answers`.
    figures: tuple[Drawing, ...] = ()  # For a plot item: its exercise's figures, oldest first.
    error: str = ""  # Why one of the item's cells failed.
    limit: str = ""  # Which limit stopped one of them.
    unseeded: bool = False  # The code so far drew on NumPy's global generator.


@dataclass(frozen=True)
class Answers:
    """Stored beside the autograded notebook, so that judging again runs no student code."""

    items: dict[str, Evidence]

    @staticmethod
    def path(autograded: Path, student: str, assignment: str, notebook: str) -> Path:
        return autograded / student / assignment / f"{notebook}.answers.json"

    def dumps(self) -> str:
        return json.dumps({"format": ANSWERS_FORMAT, **asdict(self)})

    @classmethod
    def load(cls, path: Path) -> "Answers":
        stored = json.loads(path.read_bytes())
        if stored["format"] > ANSWERS_FORMAT:
            raise WorkbookError(f"{path} was written by a newer workbook. Upgrade the package.")
        return cls(
            {
                item: Evidence(**{**fields, "figures": tuple(Drawing(**f) for f in fields["figures"])})
                for item, fields in stored["items"].items()
            }
        )
