"""Results as plain data: what a run left behind, and what the judge made of it."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Any

from graders.common.errors import WorkbookError

ANSWERS_FORMAT = 3  # Format 1 has no record of the method, and 2 nothing on the student's own run.
MOST_RECORDED_NUMBERS = 500_000  # In one array of that record.
MOST_FEATURES = 10_000  # That the record names for one fit.
# In a verdict's message, this says that its diagnoses are alternatives.
SEVERAL_SLIPS = "More than one slip gives this result."
# Other titles under which stored keys and decisions name a mistake.
_SAME_MISTAKE = {
    "another-class-taken-as-positive": "the-other-class-taken-as-positive",
    "the-wrong-average": "macro-or-weighted-average",
    "f1-without-its-factor-of-2": "the-2-left-out-of-f1",
    "recall-for-precision": "precision-and-recall-swapped",
    "precision-for-recall": "precision-and-recall-swapped",
    "mean-error-for-mae": "signed-errors",
}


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
    carried_from: str = ""  # The earlier item whose slip shows here again, at no further cost.
    mistake_ids: tuple[str, ...] = ()  # A stable id for each of the diagnoses, in their order.
    cause: str = ""  # Why a person must look, in the same few words for every student with that cause.

    def __post_init__(self) -> None:
        if len(self.mistake_ids) != len(self.diagnoses):
            object.__setattr__(self, "mistake_ids", tuple(map(mistake_id, self.diagnoses)))


def mistake_id(title: str) -> str:
    """The id of a mistake that was given none. Every title of version 0.2.0 maps to its id this way."""
    spelled = "-".join(re.findall(r"\w+", title.casefold()))
    return _SAME_MISTAKE.get(spelled, spelled)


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
class Unlike:
    """A way in which the grader's run of a notebook was unlike the student's own."""

    cause: str  # The same few words for every student with that cause.
    detail: str  # For this student.
    even_if_right: bool = False  # Our run may have mended their work.


@dataclass(frozen=True)
class Evidence:
    """What one item's cells produced. All of it is untrusted."""

    values: dict[str, Any] = field(default_factory=dict)  # By answer name; see `graders.kit.answers`.
    figures: tuple[Drawing, ...] = ()  # For a plot item: the figures to judge, the one to prefer last.
    error: str = ""  # Why one of the item's cells failed.
    limit: str = ""  # Which limit stopped one of them.
    unseeded: bool = False  # The code so far drew on NumPy's global generator.
    blocked: str = ""  # What the code needed, and the grader's environment did not give it.
    # What the code did with scikit-learn since the item before: see `runner.method_recorder`.
    record: list[Any] | None = None
    unlike: Unlike | None = None  # What may have spoilt this item here: see `grading.their_run`.
    seen: dict[str, Any] = field(default_factory=dict)  # Values that were different at the self-check.
    builds_on: str = ""  # An earlier item with such values, whose variables this one uses.


def has_fitted_model(evidence: Iterable[Evidence]) -> bool | None:
    """None if nothing was recorded."""
    records = [one.record for one in evidence if one.record is not None]
    entries = (entry for record in records for entry in record if isinstance(entry, dict))
    return any(entry.get("is_model") for entry in entries) if records else None


def sampled(values: list[Any]) -> list[Any]:
    """Up to 64, evenly spread. The record keeps only these of the labels that a model was fitted on."""
    return values[:: len(values) // 64 + 1]


@dataclass(frozen=True)
class Answers:
    """Stored beside the autograded notebook, so that judging again runs no student code."""

    items: dict[str, Evidence]

    @staticmethod
    def path(autograded: Path, student: str, assignment: str, notebook: str) -> Path:
        return autograded / student / assignment / f"{notebook}.answers.json"

    def fitted_by(self, item: str) -> bool | None:
        """Whether the code up to and including this item's fitted a model. None if nothing was recorded."""
        names = list(self.items)
        return has_fitted_model(self.items[name] for name in names[: names.index(item) + 1])

    def dumps(self) -> str:
        return json.dumps({"format": ANSWERS_FORMAT, **vars(self)}, default=vars)

    @classmethod
    def load(cls, path: Path) -> "Answers":
        stored = json.loads(path.read_bytes())
        if stored["format"] > ANSWERS_FORMAT:
            raise WorkbookError(f"{path} was written by a newer workbook. Upgrade the package.")
        return cls({item: _evidence(**fields) for item, fields in stored["items"].items()})


def _evidence(figures: list[Any], unlike: Any = None, **fields: Any) -> Evidence:
    drawings = tuple(Drawing(**figure) for figure in figures)
    return Evidence(figures=drawings, unlike=unlike and Unlike(**unlike), **fields)
