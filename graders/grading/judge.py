"""Answers to verdicts. It runs no student code, fits no model and reads no gradebook.

An answer that is not simply right is read in other ways: as right for the student's own model, as following
from their earlier answers, and as a listed mistake. It earns what the kindest reading gives, and its message
names the readings that account for it. docs/marking.md works through an example.
"""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any

from graders.common.results import SEVERAL_SLIPS, Evidence, Status, Verdict
from graders.common.settings import Tolerances
from graders.compare.finding import Finding
from graders.compare.values import Values
from graders.grading.method.differences import NO_SEED, Difference
from graders.grading.method.own_models import OwnModels, departures, own_models
from graders.grading.method.record import Record, Trial
from graders.kit.forms import quoting_advice
from graders.scheme.items import Follows, Item, Mistake, Own, result_for
from graders.scheme.predictions import NotPredicted

OWN_MODEL_CREDIT = 0.5
_UNLIKE = "That differs from the solution."
_UNSEEDED = (
    "Your values are close, and your code used randomness with no `random_state`. A person will look at this."
)


def judge(
    items: Iterable[Item],
    evidence: Mapping[str, Evidence],
    tolerances: Tolerances,
    solution: Mapping[str, Evidence],
) -> dict[str, Verdict]:
    """Judge one notebook's items, which must come in their order. `solution` is the solution's evidence."""
    history, verdicts = _History(solution), {}
    for item in items:
        own = evidence.get(item.id, Evidence())
        history.record += own.record or []
        try:
            verdicts[item.id] = _Case(item, own, tolerances, history).verdict()
        except OSError:
            raise  # The machine's trouble, such as a full disk, must not be stored as a verdict.
        except Exception as error:
            # A broken check is not a wrong answer.
            logging.getLogger(__name__).debug("Could not judge %s", item.id, exc_info=True)
            message = f"The automatic check could not judge this ({type(error).__name__}). A person will."
            verdicts[item.id] = Verdict(Status.NEEDS_REVIEW, None, message)
    return verdicts


@dataclass(frozen=True)
class _Source:
    """An answer that is sound enough for others to follow from."""

    own: Own
    missed: Sequence[str]  # The names that plain marking found wrong.
    mistakes: Sequence[str] = ()  # Titles.


@dataclass
class _History:
    """What a notebook's items have shown so far."""

    solution: Mapping[str, Evidence]
    record: list[Any] = field(default_factory=list)
    paid: dict[str, str] = field(default_factory=dict)  # For a difference or a habit, the item that it cost.
    sound: dict[str, _Source] = field(default_factory=dict)

    def solution_trials(self, item: str, including: bool = True) -> list[Trial]:
        """Those that the solution had made by this item."""
        order = [*self.solution, item]
        so_far = [self.solution.get(name, Evidence()) for name in order[: order.index(item) + including]]
        return Record(entry for evidence in so_far for entry in evidence.record or ()).trials()


@dataclass(frozen=True)
class _Reading:
    """An answer set against one result that it may have been meant as."""

    expected: Any
    finding: Finding
    credit: float  # Before the charge for a new difference of method.
    model: OwnModels | None = None
    mistake: Mistake | None = None
    follows: str = ""  # The item whose own values it builds on.
    paid_at: str = ""  # The item on which its mistake has already cost points.

    @property
    def differences(self) -> Sequence[Difference]:
        return self.model.differences if self.model else ()

    @property
    def explains(self) -> bool:
        return self.finding.matches and (not self.finding.undecided or self.mistake is not None)


class _Case:
    """The marking of one item."""

    def __init__(self, item: Item, evidence: Evidence, tolerances: Tolerances, history: _History) -> None:
        self.item, self.asks = item, item.asks
        self.evidence, self.tolerances, self.history = evidence, tolerances, history

    def verdict(self) -> Verdict:
        if self.asks.attempted(self.evidence):
            verdict = self._mark()
        else:
            verdict = self._failure() or Verdict(Status.UNANSWERED, 0.0, "No answer was found.")
        if self.evidence.blocked and verdict.credit != 1:
            verdict = blocked_verdict(self.evidence)
        return replace(verdict, expected=self.asks.describe(self.item.expect))

    def _mark(self) -> Verdict:
        plain = self._read(self.item.expect)
        own = self.asks.own(self.evidence) if isinstance(self.asks, Values) else {}
        source = _Source(own, [name for name, share in plain.finding.shares.items() if share < 1])
        starts = [plain] if plain.explains else [plain, *self._on_own_models()]
        readings = starts if plain.explains else [*starts, *self._following_earlier(starts)]
        if not any(reading.explains and not self._new(reading) for reading in readings):
            readings += [found for start in starts for found in self._mistaken(start, source)]

        whole = [reading for reading in readings if reading.explains]
        recognised = any(not (reading.mistake and reading.mistake.invented) for reading in whole)
        if recognised or self._is_honest([self._kindest(readings).credit]):
            titles = [reading.mistake.title for reading in whole if reading.mistake]
            self.history.sound[self.item.id] = replace(source, mistakes=titles)
        unmistaken = self._kindest(reading for reading in readings if not reading.mistake)
        readings.append(self._following_itself(unmistaken, source, recognised))
        return self._verdict(plain, readings)

    # Readings

    def _read(self, expected: Any, model: OwnModels | None = None) -> _Reading:
        finding = self.asks.compare(self.evidence, expected, self.tolerances)
        return _Reading(expected, finding, finding.credit, model)

    def _result(self, gives: Any, predictions: Any) -> Any:
        """None where a student's predictions cannot give it, as when they hold no probabilities."""
        try:
            return result_for(gives, predictions)
        except (NotPredicted, ValueError, ArithmeticError):
            return None

    def _on_own_models(self) -> Iterator[_Reading]:
        if not (basis := self.item.model):
            return

        def merit(predictions: Any) -> tuple[bool, float]:
            expected = self._result(basis.expect, predictions)
            reading = expected and self._read(expected)
            return (reading.explains, reading.credit) if reading else (False, -1)

        own = Record(self.history.record).trials()
        for model in own_models(basis, own, self.history.solution_trials(self.item.id), merit) if own else ():
            if (expected := self._result(basis.expect, model.predictions)) is not None:
                yield self._read(expected, model)
            else:
                yield _Reading(self.item.expect, Finding(0, False), 0, model)

    def _following_earlier(self, starts: Sequence[_Reading]) -> Iterator[_Reading]:
        for follows in self.item.follows:
            if source := self.history.sound.get(follows.item):
                yield from filter(None, (self._following(start, follows, source) for start in starts))

    def _following_itself(self, reading: _Reading, source: _Source, recognised: bool) -> _Reading:
        """Some of an item's values may follow from its others, as a choice does from a table."""
        for follows in self.item.follows:
            shares = [reading.finding.shares.get(name, 0) for name in follows.names]
            if follows.item == self.item.id and (recognised or min(shares) == 1 or self._is_honest(shares)):
                reading = self._kindest([reading, self._following(reading, follows, source) or reading])
        return reading

    def _following(self, start: _Reading, follows: Follows, source: _Source) -> _Reading | None:
        names = set(follows.names)
        if not names <= set(source.own) or (names.isdisjoint(source.missed) and not follows.from_rounded):
            return None
        stated = self.item.model.stated[0] if self.item.model else None
        changes = self._result(follows.gives(source.own), start.model.predictions if start.model else stated)
        reading = self._read(self.asks.amend(start.expected, changes or {}), start.model)
        return replace(reading, follows=start.follows if names.isdisjoint(source.missed) else follows.item)

    def _mistaken(self, start: _Reading, source: _Source) -> Iterator[_Reading]:
        for mistake in self.item.model.mistakes if start.model and self.item.model else self.item.mistakes:
            changes = self._result(mistake.gives, start.model and start.model.predictions)
            mistaken = self.asks.amend(start.expected, changes or {})
            if self.asks.shows(self.evidence, mistaken, start.expected, self.tolerances):
                reading = self._following_itself(self._read(mistaken, start.model), source, recognised=False)
                paid_at = self._paid_at(mistake) if reading.finding.matches else ""
                spoilt = max(0.0, reading.credit - start.credit)
                credit = reading.credit if paid_at else start.credit + spoilt * mistake.credit
                yield replace(reading, credit=credit, mistake=mistake, paid_at=paid_at, follows="")

    # Credit

    def _paid_at(self, mistake: Mistake) -> str:
        for follows in self.item.follows:
            if (source := self.history.sound.get(follows.item)) and mistake.title in source.mistakes:
                return follows.item
        return self.history.paid.get(mistake.habit, "")

    def _new(self, reading: _Reading) -> list[Difference]:
        return [difference for difference in reading.differences if difference.title not in self.history.paid]

    def _worth(self, reading: _Reading) -> float:
        return reading.credit * (OWN_MODEL_CREDIT if self._new(reading) else 1)

    def _kindest(self, readings: Iterable[_Reading]) -> _Reading:
        """On a tie the first, which assumes least."""
        return max(readings, key=lambda reading: (self._worth(reading), reading.explains))

    def _is_honest(self, shares: Sequence[float]) -> bool:
        """Whether values that nothing explains are still an attempt. Those of a model must come from one."""
        rule = self.item.invariant
        if self.item.model or fmean(shares) < 0.5 or rule is None:
            return not self.item.model and fmean(shares) >= 0.5
        own = self.asks.own(self.evidence) if isinstance(self.asks, Values) else {}
        counts = [own.get(name, -1) for name in rule.names]
        return all(count >= 0 and count == int(count) for count in counts) and sum(counts) == rule.total

    # The verdict

    def _verdict(self, plain: _Reading, readings: Sequence[_Reading]) -> Verdict:
        best = self._kindest(readings)
        credit, causes = self._worth(best), _causes(readings, best, self._worth)
        fullest = self._kindest([cause for cause in causes if cause.explains] or [best])
        seen = fullest.finding
        if doubt := next((r.finding for r in (fullest, plain) if r.finding.undecided), None):
            if not fullest.explains:
                return Verdict(Status.NEEDS_REVIEW, None, " ".join(doubt.problems), figures=doubt.figures)
            seen = replace(seen, problems=()) if seen.undecided else seen

        differences = [difference for cause in causes for difference in cause.differences]
        habits = [cause.mistake.habit for cause in causes if cause.mistake and cause.explains]
        paid_at = [best.paid_at, *(self.history.paid.get(one.title, "") for one in best.differences)]
        carried = next(filter(None, paid_at), "")
        unseeded = NO_SEED in [one.title for one in self._new(fullest)] or (
            self.item.model and self.evidence.unseeded and not fullest.explains
        )
        if credit < 1:
            charged = [*habits, *(one.title for one in differences if fullest.explains or best.model)]
            self.history.paid |= {name: self.item.id for name in charged if name not in self.history.paid}
            self.history.paid.pop("", None)

        failure = self._failure() if credit < 1 else None
        unpriced = self._departures() if not fullest.explains and not differences else []
        sentences = [
            failure.message if failure else "",
            _explanation(causes),
            # In an item that is not a model item, a setting of the solution may be the answer.
            *(f"{one.seen} {one.wanted if self.item.model else _UNLIKE}".strip() for one in unpriced),
            *seen.problems,
            "Your values are right for your own model." if fullest.model and _is_only_cause(fullest) else "",
            _followed(best.follows, self.item.id),
            f"This has already cost points in `{carried}`, and costs nothing more here." if carried else "",
        ]
        titles = [cause.mistake.title for cause in causes if cause.mistake]
        titles += [difference.title for difference in (*differences, *unpriced)]
        if unseeded and plain.finding.near:
            message = f"{_explanation(causes)} {_UNSEEDED}".strip()
            return Verdict(Status.NEEDS_REVIEW, None, message, (NO_SEED,), figures=seen.figures)
        return Verdict(
            failure.status if failure and credit == 0 else Status.of(credit),
            credit,
            " ".join(filter(None, sentences)),
            tuple(dict.fromkeys([*titles, *seen.diagnoses])),
            figures=seen.figures,
            carried_from=carried or (best.follows if best.follows != self.item.id else ""),
        )

    def _failure(self) -> Verdict | None:
        limit, error = self.evidence.limit, self.evidence.error
        if limit:
            return Verdict(Status.LIMIT, 0.0, f"Your code was stopped: {limit}.")
        advice = quoting_advice(self.asks.spec()["answers"], error) if error else ""
        message = f"Your code failed: {error.rstrip('.')}. {advice}".strip()
        return Verdict(Status.ERROR, 0.0, message) if error else None

    def _departures(self) -> list[Difference]:
        """How the method differs, where the student's predictions cannot be scored."""
        if not (own := Record(self.history.record).trials()):
            return []
        trials = self.history.solution_trials(self.item.id)
        earlier = len(self.history.solution_trials(self.item.id, including=False))
        tasks = [trial for trial in trials[: len(trials) - earlier] if trial[0].place.held_out]
        return list(dict.fromkeys(difference for task in tasks for difference in departures(own, task)))


def blocked_verdict(evidence: Evidence) -> Verdict:
    return Verdict(
        Status.NEEDS_REVIEW,
        None,
        f"This could not be run as you ran it: {evidence.blocked}. A person will mark it.",
    )


def _causes(
    readings: Sequence[_Reading], best: _Reading, worth: Callable[[_Reading], float]
) -> list[_Reading]:
    """The readings to name: the simplest that account for the whole answer, else those that fit a part."""
    if best.explains and worth(best) == best.finding.credit:
        return [best]
    whole = [reading for reading in readings if reading.explains and (reading.mistake or reading.model)]
    whole = [reading for reading in whole if not (reading.mistake and reading.mistake.invented)] or whole
    if whole:
        return [reading for reading in whole if not (reading.mistake and reading.model)] or whole
    return [reading for reading in readings if reading.mistake and not reading.model] + [best] * bool(
        best.model
    )


def _explanation(causes: Sequence[_Reading]) -> str:
    def told(reading: _Reading) -> str:
        # Advice that several differences share is given once, after the last of them.
        parts = [part for difference in reading.differences for part in (difference.seen, difference.wanted)]
        return " ".join(
            filter(
                None,
                [
                    *reversed(dict.fromkeys(reversed(parts))),
                    reading.mistake.message if reading.mistake else "",
                ],
            )
        )

    messages = list(dict.fromkeys(filter(None, map(told, causes))))
    if len(messages) > 1 and all(cause.explains for cause in causes):
        return f"{SEVERAL_SLIPS} " + " Or: ".join(messages)
    return " ".join(messages)


def _is_only_cause(reading: _Reading) -> bool:
    return reading.explains and not reading.mistake and not reading.follows


def _followed(earlier: str, item: str) -> str:
    place = "" if earlier == item else f" in `{earlier}`"
    why = "since a mistake costs points only once"
    return f"Credit was given for what follows from your own values{place}, {why}." if earlier else ""
