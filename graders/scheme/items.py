"""The parts of a mark scheme: items, their known mistakes, and rubrics."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from graders.common.settings import Tolerances
from graders.compare.finding import Question
from graders.reference.setup import Setup

Own = Mapping[str, Any]  # A student's well-formed answers, by name.


def result_of(expect: Any, setup: Setup) -> Any:
    """An expected result is given outright, or as a function of the set-up."""
    return expect(setup) if callable(expect) else expect


@dataclass(frozen=True)
class Mistake:
    title: str  # Short, for the class report: "FP and FN swapped".
    message: str  # What was seen and what to look at. Never the right value.
    gives: Any  # The parts of the result that it changes, or a function of the set-up that returns them.
    credit: float = 0.0  # The least that a value spoilt by it earns.


@dataclass(frozen=True)
class SetupMistake:
    """Costs points on the first item that it touches. Later items are judged under it.

    Those that share a title are forms of one mistake, such as two wrong seeds, and cost once between them.
    """

    title: str
    message: str
    changes: Mapping[str, Any]  # Fields of `Setup`.
    credit: float = 0.5


@dataclass(frozen=True)
class Follows:
    """What is right given the student's own answers to an earlier item, or to this one.

    A mistake that was recognised in the earlier item costs nothing when it shows again in this one.
    """

    item: str
    names: Sequence[str]  # The answers that `gives` needs.
    # The parts of this item's result that follow from them, or a function of the set-up that returns those.
    gives: Callable[[Own], Any]
    # Also from answers that were right but rounded. Not for a choice, as rounding makes ties.
    from_rounded: bool = False


@dataclass(frozen=True)
class AddsUpTo:
    """An invariant that the task itself states, so the self-check may test it too."""

    names: Sequence[str]
    total: int
    what: str  # Such as "patients".


@dataclass(frozen=True)
class Item:
    id: str
    points: float
    asks: Question
    expect: Any  # The right result, or a function of the set-up that returns it.
    hints: Sequence[str] = ()  # In steps, from a nudge to a method. Students get them, so no answer.
    mistakes: Sequence[Mistake] = ()
    setups: Sequence[SetupMistake] = ()  # Those that can touch this item.
    # How many new ones it can recognise together. 0 where a guess would fit one as well.
    setups_at_once: int = 1
    follows: Sequence[Follows] = ()
    invariant: AddsUpTo | None = None
    # A quick test that spares a slow fit: could these answers have come from this set-up?
    could_come_from: Callable[[Own, Setup, Tolerances], bool] | None = None
    stub: str = ""  # Starting code, where the usual `name = ...` lines will not do.

    def spec(self) -> dict[str, Any]:
        """What the kit and the runner may know."""
        rule = self.invariant
        adds_up = {"names": list(rule.names), "total": rule.total, "what": rule.what} if rule else None
        return {"id": self.id, **self.asks.spec(), "hints": list(self.hints), "adds_up": adds_up}


@dataclass(frozen=True)
class RubricLine:
    points: float
    text: str


@dataclass(frozen=True)
class Written:
    id: str
    rubric: Sequence[RubricLine]

    @property
    def points(self) -> float:
        return sum(line.points for line in self.rubric)
