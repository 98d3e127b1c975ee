"""Answers to verdicts. Pure: it runs no student code and reads no gradebook.

An answer is read in each of these ways in turn, until one accounts for all of it:

1. as the task states it, under either coding of the classes;
2. under a set-up that the student has already paid for;
3. as following from their own earlier answers;
4. as a listed mistake, or under a set-up that is new.

It earns what the kindest of those readings gives, so never less than the first.
"""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations, islice, starmap
from math import prod
from statistics import fmean
from typing import Any

from graders.common.errors import WorkbookError
from graders.common.results import SEVERAL_SLIPS, Evidence, Status, Verdict
from graders.common.settings import Tolerances
from graders.compare.finding import Finding
from graders.compare.values import Values
from graders.reference.setup import Setup
from graders.scheme.items import Follows, Item, Mistake, Own, SetupMistake, result_of

NO_SEED = "No random seed"
_UNSEEDED = (
    "Your values are close, and your code used randomness with no seed. "
    "Give every model and split the `random_state` that the task names. A person will look at this."
)
_NEAR = (
    "Your results are close, as they would be with other settings. Compare each split, seed and model "
    "parameter in your code with the task's."
)
_FOLLOWED = "Credit was given for what follows from your own values, since a mistake costs points only once."
_PAID = "That has already cost its points, and costs nothing more here."

Departure = tuple[SetupMistake, ...]  # All the ways in which one set-up differs from the stated one.


def judge(
    items: Iterable[Item], evidence: Mapping[str, Evidence], tolerances: Tolerances, setup: Setup
) -> dict[str, Verdict]:
    """Judge one notebook's items, which must come in their order."""
    history = _History()
    verdicts = {}
    for item in items:
        try:
            verdicts[item.id] = _Case(
                item, evidence.get(item.id, Evidence()), tolerances, setup, history
            ).mark()
        except OSError:
            raise  # The machine's trouble, such as a full disk, must not be stored as a verdict.
        except Exception as error:
            # A broken check is not a wrong answer.
            logging.getLogger(__name__).debug("Could not judge %s", item.id, exc_info=True)
            cause = error if isinstance(error, WorkbookError) else type(error).__name__
            message = f"The automatic check could not judge this ({cause}). A person will."
            verdicts[item.id] = Verdict(Status.NEEDS_REVIEW, None, message)
    return verdicts


@dataclass(frozen=True)
class _Basis:
    """An answer that is sound enough for others to build on."""

    own: Own
    missed: Sequence[str]  # The names that plain marking found wrong.
    mistakes: frozenset[str] = frozenset()  # Titles.


@dataclass
class _History:
    """What the earlier items of a notebook showed."""

    departures: list[Departure] = field(default_factory=list)
    sound: dict[str, _Basis] = field(default_factory=dict)

    @property
    def paid(self) -> set[str]:
        return {cause.title for departure in self.departures for cause in departure}


@dataclass(frozen=True)
class _Reading:
    """An answer set against one result that it might be meant as."""

    finding: Finding
    expected: Any
    setup: Setup
    departure: Departure = ()
    followed: bool = False

    @property
    def rank(self) -> tuple[float, bool]:
        return self.finding.credit, self.finding.matches


@dataclass(frozen=True)
class _Diagnosis:
    causes: Sequence[Mistake | SetupMistake]  # All of them together.
    reading: _Reading  # Against the result that those causes give.
    credit: float
    free: bool = False  # Paid for on an earlier item.


class _Case:
    """The marking of one item."""

    def __init__(
        self, item: Item, evidence: Evidence, tolerances: Tolerances, stated: Setup, history: _History
    ) -> None:
        self.item, self.asks = item, item.asks
        self.evidence, self.tolerances = evidence, tolerances
        self.stated, self.history = stated, history

    @cached_property
    def own(self) -> Own:
        return self.asks.own(self.evidence) if isinstance(self.asks, Values) else {}

    def mark(self) -> Verdict:
        right = result_of(self.item.expect, self.stated)
        if self.asks.attempted(self.evidence):
            verdict = self._mark_attempt(self._read(right, self.stated))
        else:
            verdict = _failure(self.evidence) or Verdict(Status.UNANSWERED, 0.0, "No answer was found.")
        return replace(verdict, expected=self.asks.describe(right))

    def _mark_attempt(self, plain: _Reading) -> Verdict:
        bases = _until_match(self._bases(plain))
        shares = _kindest(base for base in bases if not base.departure).finding.shares
        basis = _Basis(self.own, [name for name, share in shares.items() if share < 1])
        best = bases[-1] if bases[-1].finding.matches else self._follow_earlier(bases)
        if best.finding.matches:
            self.history.sound[self.item.id] = basis
            return self._verdict(_kindest([*bases, best]), best, [])

        unseeded = self.evidence.unseeded and bool(self.item.setups) and any(b.finding.near for b in bases)
        found = self._mistakes(bases, basis)
        whole = [diagnosis for diagnosis in found if diagnosis.reading.finding.matches]
        most = self.item.setups_at_once
        if self.item.could_come_from:
            whole += self._new_setups(min(most, 1) if whole else most, unseeded)
        elif not whole and not best.finding.diagnoses:
            # With no quick test each set-up needs its models fitted, so this is the last resort.
            whole = self._new_setups(most, unseeded)

        if whole or unseeded or self._half_right([best.finding.credit]):
            titles = frozenset(cause.title for diagnosis in whole for cause in diagnosis.causes)
            self.history.sound[self.item.id] = replace(basis, mistakes=titles)
        best = self._follow_own(best, basis, recognised=bool(whole))
        if unseeded and not whole and not best.finding.matches:
            return Verdict(Status.NEEDS_REVIEW, None, _UNSEEDED, (NO_SEED,), figures=best.finding.figures)
        seen = max(whole, key=lambda diagnosis: diagnosis.credit).reading if whole else best
        return self._verdict(best, seen, whole or found)

    def _read(
        self, expected: Any, setup: Setup, departure: Departure = (), followed: bool = False
    ) -> _Reading:
        finding = self.asks.compare(self.evidence, expected, self.tolerances)
        return _Reading(finding, expected, setup, departure, followed)

    def _setups(self, departure: Departure) -> list[Setup]:
        changes = {name: value for cause in departure for name, value in cause.changes.items()}
        codings = (False, True) if callable(self.item.expect) else (False,)
        return [replace(self.stated, original_coding=coding, **changes) for coding in codings]

    def _known_departures(self) -> list[Departure]:
        """The stated set-up, then those paid for, each cut down to what can touch this item."""
        titles = {cause.title for cause in self.item.setups}
        known: list[Departure] = [()]
        for departure in reversed(self.history.departures):
            if (touching := tuple(cause for cause in departure if cause.title in titles)) not in known:
                known.append(touching)
        return known

    def _bases(self, plain: _Reading) -> Iterator[_Reading]:
        for departure in self._known_departures():
            for setup in self._setups(departure):
                if setup == plain.setup:
                    yield plain
                else:
                    yield self._read(result_of(self.item.expect, setup), setup, departure)

    def _follow_earlier(self, bases: list[_Reading]) -> _Reading:
        sound = self.history.sound
        sources = [follows for follows in self.item.follows if follows.item in sound]
        followed = (self._follow(base, follows, sound[follows.item]) for follows in sources for base in bases)
        return _kindest([*bases, *followed])

    def _follow_own(self, reading: _Reading, basis: _Basis, *, recognised: bool) -> _Reading:
        """Some of an item's values may follow from its others, as a choice does from a table."""
        for follows in self.item.follows:
            if follows.item == self.item.id and (
                recognised or self._half_right([reading.finding.shares[name] for name in follows.names])
            ):
                reading = _kindest([reading, self._follow(reading, follows, basis)])
        return reading

    def _follow(self, base: _Reading, follows: Follows, basis: _Basis) -> _Reading:
        names = set(follows.names)
        if not names <= set(basis.own) or (names.isdisjoint(basis.missed) and not follows.from_rounded):
            return base
        changes = result_of(follows.gives(basis.own), base.setup)
        return self._read(self.asks.amend(base.expected, changes), base.setup, base.departure, followed=True)

    def _mistakes(self, bases: list[_Reading], basis: _Basis) -> list[_Diagnosis]:
        earlier = [self.history.sound.get(follows.item) for follows in self.item.follows]
        paid = {title for source in earlier if source for title in source.mistakes}
        found = []
        for mistake in self.item.mistakes:
            shown = []
            for base in bases:
                mistaken = self.asks.amend(base.expected, result_of(mistake.gives, base.setup))
                if self.asks.shows(self.evidence, mistaken, base.expected, self.tolerances):
                    reading = self._read(mistaken, base.setup, base.departure)
                    reading = self._follow_own(reading, basis, recognised=False)
                    free = reading.finding.matches and mistake.title in paid
                    spoilt = max(0.0, reading.finding.credit - base.finding.credit)
                    credit = reading.finding.credit if free else base.finding.credit + spoilt * mistake.credit
                    shown.append(_Diagnosis([mistake], reading, credit, free))
                    if reading.finding.matches:
                        break
            found += shown[-1:]
        return found

    def _new_setups(self, most: int, unseeded: bool) -> list[_Diagnosis]:
        """The set-ups with the fewest new mistakes that account for the whole answer."""
        # What no seed gave is no evidence of a wrong seed, whichever it happens to match.
        causes = [c for c in self.item.setups if not (unseeded and any("seed" in name for name in c.changes))]
        known = self._known_departures()
        for count in range(1, most + 1):
            matching = filter(None, starmap(self._under, _extensions(known, causes, count)))
            if found := list(matching if self.item.could_come_from else islice(matching, 1)):
                # Two set-ups can be within tolerance of each other, but unrounded values tell them apart.
                found = [d for d in found if self._exactly(d.reading.expected)] or found
                self.history.departures += [diagnosis.reading.departure for diagnosis in found]
                return found
        return []

    def _under(self, departure: Departure, added: Departure) -> _Diagnosis | None:
        possible = self.item.could_come_from
        for setup in self._setups(departure):
            if possible is None or possible(self.own, setup, self.tolerances):
                reading = self._read(result_of(self.item.expect, setup), setup, departure)
                if reading.finding.matches:
                    charged = [cause for cause in added if cause.title not in self.history.paid]
                    credit = reading.finding.credit * prod(cause.credit for cause in charged)
                    return _Diagnosis(added, reading, credit, free=not charged)
        return None

    def _exactly(self, expected: Any) -> bool:
        return self.asks.compare(self.evidence, expected, Tolerances(rate=0, area=0, amount=0)).matches

    def _half_right(self, shares: Sequence[float]) -> bool:
        """Whether values that no known mistake explains are still an honest attempt, not an invention."""
        rule = self.item.invariant
        if fmean(shares) < 0.5 or rule is None:
            return fmean(shares) >= 0.5
        counts = [self.own.get(name, -1) for name in rule.names]
        return all(count >= 0 and count == int(count) for count in counts) and sum(counts) == rule.total

    def _verdict(self, best: _Reading, fullest: _Reading, diagnoses: Sequence[_Diagnosis]) -> Verdict:
        """`best` earns most without a diagnosis. `fullest` accounts for most of the answer."""
        seen = fullest.finding
        listed = any(isinstance(d.causes[0], Mistake) and d.reading.finding.matches for d in diagnoses)
        if not listed and (seen.undecided or best.finding.undecided):
            doubt = seen if seen.undecided else best.finding
            return Verdict(Status.NEEDS_REVIEW, None, " ".join(doubt.problems), figures=doubt.figures)

        credit = max([best.finding.credit, *(diagnosis.credit for diagnosis in diagnoses)])
        named = [cause.title for diagnosis in diagnoses for cause in diagnosis.causes]
        carried = [cause.title for cause in fullest.departure if cause.title not in named]
        failure = _failure(self.evidence) if credit < 1 else None
        near = bool(self.item.setups) and seen.near and not seen.matches and not diagnoses
        sentences = [
            failure.message if failure else "",
            _explanation(diagnoses, alternatives=seen.matches),
            *(() if listed and seen.undecided else seen.problems),
            _NEAR if near and self.item.setups_at_once else "",
            _FOLLOWED if best.followed and best.finding.credit == credit else "",
            f"This was judged under your own set-up ({'; '.join(carried)})." if carried else "",
            _PAID if carried or any(d.free and d.credit == credit for d in diagnoses) else "",
        ]
        return Verdict(
            failure.status if failure and credit == 0 else Status.of(credit),
            credit,
            " ".join(filter(None, sentences)),
            tuple(dict.fromkeys([*named, *carried, *seen.diagnoses])),
            figures=seen.figures,
        )


def _failure(evidence: Evidence) -> Verdict | None:
    if evidence.limit:
        return Verdict(Status.LIMIT, 0.0, f"Your code was stopped: {evidence.limit}.")
    if evidence.error:
        return Verdict(Status.ERROR, 0.0, f"Your code failed: {evidence.error.rstrip('.')}.")
    return None


def _kindest(readings: Iterable[_Reading]) -> _Reading:
    """On a tie the first, which assumes least."""
    return max(readings, key=lambda reading: reading.rank)


def _until_match(readings: Iterable[_Reading]) -> list[_Reading]:
    """Each further reading may need a model to be fitted."""
    taken = []
    for reading in readings:
        taken.append(reading)
        if reading.finding.matches:
            break
    return taken


def _extensions(
    known: Sequence[Departure], causes: Sequence[SetupMistake], count: int
) -> Iterator[tuple[Departure, Departure]]:
    """Each set-up that is `count` mistakes away from a known one, with those mistakes."""
    seen = {frozenset(map(id, departure)) for departure in known}
    for start in known:
        for added in combinations(causes, count):
            titles = {cause.title for cause in added}
            departure = (*(cause for cause in start if cause.title not in titles), *added)
            if len(titles) == count and (key := frozenset(map(id, departure))) not in seen:
                seen.add(key)
                yield departure, added


def _explanation(diagnoses: Sequence[_Diagnosis], *, alternatives: bool) -> str:
    messages = list(dict.fromkeys(" ".join(cause.message for cause in d.causes) for d in diagnoses))
    if alternatives and len(messages) > 1:
        return f"{SEVERAL_SLIPS} " + " Or: ".join(messages)
    return " ".join(messages)
