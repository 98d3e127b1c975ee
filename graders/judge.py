"""Answers to verdicts. Pure: it runs no student code and reads no gradebook."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from graders.compare.expected import AnyOf
from graders.compare.finding import Finding
from graders.compare.values import Values
from graders.reference.setup import Setup
from graders.results import Evidence, Status, Verdict
from graders.scheme import Item, Mistake, Own, SetupMistake, result_of
from graders.settings import Tolerances

_FOLLOWED = "This is right for your own earlier values, so that mistake costs nothing more here."
_UNSEEDED = (
    "Your values are close, and your code used randomness with no seed. "
    "Give every model and split the `random_state` that the task names. A person will look at this."
)


def judge(
    items: Iterable[Item], evidence: Mapping[str, Evidence], tolerances: Tolerances, setup: Setup
) -> dict[str, Verdict]:
    """Judge one notebook's items, which must come in their order."""
    marker = _Marker(tolerances, setup)
    verdicts = {}
    for item in items:
        try:
            verdicts[item.id] = marker.mark(item, evidence.get(item.id, Evidence()))
        except Exception as error:
            # A broken check is not a wrong answer.
            message = f"The automatic check could not judge this ({type(error).__name__}). A person will."
            verdicts[item.id] = Verdict(Status.NEEDS_REVIEW, None, message)
    return verdicts


@dataclass(frozen=True)
class _Reading:
    """One way to account for an answer."""

    finding: Finding
    credit: float
    expected: Any
    notes: tuple[str, ...] = ()
    causes: tuple[Mistake | SetupMistake, ...] = ()


class _Marker:
    def __init__(self, tolerances: Tolerances, setup: Setup) -> None:
        self.tolerances = tolerances
        self.stated = setup
        # Set-ups that the student has already paid for, with the mistakes in each.
        self.paid_for: dict[Setup, tuple[SetupMistake, ...]] = {}
        # Earlier answers that later ones may build on.
        self.sound: dict[str, Own] = {}

    def mark(self, item: Item, evidence: Evidence) -> Verdict:
        right = self._expected(item, self.stated)
        expected_text = item.asks.describe(result_of(item.expect, self.stated))
        if not item.asks.attempted(evidence):
            return replace(_failure(evidence) or _UNANSWERED, expected=expected_text)

        own = item.asks.own(evidence) if isinstance(item.asks, Values) else {}
        plain = self._read(item, evidence, right)
        best = plain if plain.finding.matches else self._account_for(item, evidence, own, plain)
        if best.finding.matches or (best.credit >= 0.5 and _keeps_invariant(item, own)):
            self.sound[item.id] = own
            best = self._follow(item, evidence, best, only=item.id)
        return replace(
            self._verdict(item, evidence, best), expected=expected_text, figures=best.finding.figures
        )

    def _expected(self, item: Item, setup: Setup, mistake: Mistake | None = None) -> Any:
        if not callable(item.expect) and not (mistake and callable(mistake.gives)):
            codings = [setup]
        else:
            codings = [setup, replace(setup, original_coding=True)]
        results = [result_of(item.expect, coding) for coding in codings]
        if mistake:
            results = [
                item.asks.amend(result, result_of(mistake.gives, coding))
                for result, coding in zip(results, codings, strict=True)
            ]
        return AnyOf(*results)

    def _read(self, item: Item, evidence: Evidence, expected: Any, *notes: str) -> _Reading:
        finding = item.asks.compare(evidence, expected, self.tolerances)
        return _Reading(finding, finding.credit, expected, notes)

    def _account_for(self, item: Item, evidence: Evidence, own: Own, plain: _Reading) -> _Reading:
        """The kindest reading of an answer that is not simply right."""
        bases = {self.stated: plain}
        for setup, causes in self.paid_for.items():
            if any(cause in item.setups for cause in causes) and _possible(item, own, setup):
                titles = "; ".join(cause.title for cause in causes)
                note = f"Judged under your own set-up ({titles}), which has already cost its points."
                bases[setup] = self._read(item, evidence, self._expected(item, setup), note)
        setup, base = max(bases.items(), key=lambda entry: _kindness(entry[1]))
        earlier = [follows.item for follows in item.follows if follows.item != item.id]
        best = base
        for source in earlier:
            best = self._follow(item, evidence, best, only=source)
        if best.finding.matches:
            return best

        diagnosed = [self._diagnose(item, evidence, s, reading) for s, reading in bases.items()]
        diagnosis = max(diagnosed, key=lambda reading: (reading.finding.matches, reading.credit))
        if not diagnosis.finding.matches:
            diagnosis = self._recognise_setup(item, evidence, own, list(bases)) or diagnosis
        if not diagnosis.causes:
            return best
        return replace(diagnosis, credit=max(diagnosis.credit, best.credit))

    def _diagnose(self, item: Item, evidence: Evidence, setup: Setup, base: _Reading) -> _Reading:
        shown = []
        for mistake in item.mistakes:
            mistaken = self._expected(item, setup, mistake)
            if item.asks.shows(evidence, mistaken, base.expected, self.tolerances):
                shown.append((mistake, item.asks.compare(evidence, mistaken, self.tolerances)))
        # A mistake that explains the whole answer outranks those that explain a part.
        shown = [entry for entry in shown if entry[1].matches] or shown
        if not shown:
            return base
        mistake, finding = max(shown, key=lambda entry: entry[0].credit)
        credit = base.credit + mistake.credit * max(0.0, finding.credit - base.credit)
        causes = tuple(mistake for mistake, _ in shown)
        return replace(
            base, finding=finding if finding.matches else base.finding, credit=credit, causes=causes
        )

    def _recognise_setup(
        self, item: Item, evidence: Evidence, own: Own, starts: Sequence[Setup]
    ) -> _Reading | None:
        found = []
        for setup, cause, causes in list(self._new_setups(item, starts)):
            if _possible(item, own, setup):
                reading = self._read(item, evidence, self._expected(item, setup))
                if reading.finding.matches:
                    self.paid_for[setup] = causes
                    found.append(replace(reading, credit=reading.credit * cause.credit, causes=(cause,)))
        if not found:
            return None
        by_title = {reading.causes[0].title: reading.causes[0] for reading in found}
        return replace(max(found, key=_kindness), causes=tuple(by_title.values()))

    def _new_setups(
        self, item: Item, starts: Sequence[Setup]
    ) -> Iterator[tuple[Setup, SetupMistake, tuple[SetupMistake, ...]]]:
        for start in starts:
            for cause in item.setups:
                setup = replace(start, **cause.changes)
                if setup not in starts:
                    yield setup, cause, (*self.paid_for.get(start, ()), cause)

    def _follow(self, item: Item, evidence: Evidence, reading: _Reading, only: str) -> _Reading:
        own = self.sound.get(only, {})
        for follows in item.follows:
            if follows.item != only or reading.credit >= 1 or not set(follows.names) <= set(own):
                continue
            if only == item.id and reading.causes and reading.finding.matches:
                base = self._expected(item, self.stated)
            else:
                base = reading.expected
            try:
                changes = follows.gives(own)
            except (ArithmeticError, ValueError):
                continue  # Nothing follows from values that make no sense.
            followed = self._read(item, evidence, item.asks.amend(base, changes), *reading.notes, _FOLLOWED)
            if followed.credit > reading.credit:
                finding = reading.finding if reading.finding.matches else followed.finding
                reading = replace(followed, finding=finding, causes=reading.causes)
        return reading

    def _verdict(self, item: Item, evidence: Evidence, reading: _Reading) -> Verdict:
        finding = reading.finding
        if not finding.matches:
            if finding.undecided:
                return Verdict(Status.NEEDS_REVIEW, None, " ".join(finding.problems))
            if finding.near and evidence.unseeded and item.setups:
                return Verdict(Status.NEEDS_REVIEW, None, _UNSEEDED, ("No random seed",))
        causes = [cause.message for cause in reading.causes]
        if len(causes) > 1 and finding.matches:
            causes = ["More than one slip gives this result.", " Or: ".join(causes)]
        failure = _failure(evidence) if reading.credit < 1 else None
        sentences = [*([failure.message] if failure else []), *causes, *finding.problems, *reading.notes]
        status = failure.status if failure and reading.credit == 0 else Status.of(reading.credit)
        titles = (*(cause.title for cause in reading.causes), *finding.diagnoses)
        return Verdict(
            status, reading.credit, " ".join(dict.fromkeys(sentences)), tuple(dict.fromkeys(titles))
        )


_UNANSWERED = Verdict(Status.UNANSWERED, 0.0, "No answer was found.")


def _failure(evidence: Evidence) -> Verdict | None:
    if evidence.limit:
        return Verdict(Status.LIMIT, 0.0, f"Your code was stopped: {evidence.limit}.")
    if evidence.error:
        return Verdict(Status.ERROR, 0.0, f"Your code failed: {evidence.error.rstrip('.')}.")
    return None


def _kindness(reading: _Reading) -> tuple[float, bool]:
    return reading.credit, reading.finding.matches


def _possible(item: Item, own: Own, setup: Setup) -> bool:
    return item.could_come_from is None or item.could_come_from(own, setup)


def _keeps_invariant(item: Item, own: Own) -> bool:
    rule = item.invariant
    if rule is None:
        return True
    counts = [own.get(name, -1) for name in rule.names]
    return all(count >= 0 and count == int(count) for count in counts) and sum(counts) == rule.total
