"""What a comparison returns, and what an item can ask for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from graders.common.results import Evidence
from graders.common.settings import Tolerances


@dataclass(frozen=True)
class Finding:
    credit: float  # From 0 to 1.
    matches: bool  # The data are as expected, whatever was lost for presentation.
    problems: tuple[str, ...] = ()  # Sentences for the student, with no expected value in them.
    diagnoses: tuple[str, ...] = ()  # Titles of the mistakes that the comparison itself recognised.
    near: bool = False  # Off by no more than another random seed would explain.
    rough: bool = False  # A number is right only by the test's own tolerance, and not by the course's.
    undecided: bool = False  # Holds something that only a person can read.
    shares: Mapping[str, float] = field(default_factory=dict)  # The credit of each named answer.
    trivial: frozenset[str] = frozenset()  # Answers so plainly invented that nothing follows from them.
    figures: tuple[int, ...] = ()  # Which figures were judged.
    cause: str = ""  # Why it is undecided, in a few words that are the same for every student.


class Question(Protocol):
    """What an item asks for: named values, or one kind of plot."""

    def spec(self) -> dict[str, Any]:
        """For the kit and the runner: `answers` (forms by name) and, for a plot, `plot`. No answer."""

    def terms(self, tolerances: Tolerances) -> str:
        """Markdown for the notebook: what to hand in, and to what tolerance."""

    def attempted(self, evidence: Evidence) -> bool: ...

    def compare(self, evidence: Evidence, expected: Any, tolerances: Tolerances) -> Finding: ...

    def shows(self, evidence: Evidence, mistaken: Any, right: Any, tolerances: Tolerances) -> bool:
        """Whether the answer has what sets a mistaken result apart from the right one."""

    def amend(self, expected: Any, changes: Any) -> Any:
        """The expected result with the parts that a mistake or a follow-through replaces."""

    def from_solution(self, evidence: Evidence) -> Any:
        """What a replay of the solution left, as changes for `amend`. Empty if it left nothing usable."""

    def describe(self, expected: Any) -> str:
        """The expected result as plain text."""
