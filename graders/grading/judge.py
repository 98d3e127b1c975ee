"""Answers to verdicts. It runs no student code and reads no gradebook.

An answer that is not simply right is read in other ways: as right for the student's own model, as following
from their earlier answers, and as a known mistake. It earns what the kindest reading gives. Where the grader
cannot tell, a person decides. docs/marking.md works through an example.
"""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from graders.common.results import Evidence, Status, Verdict, has_fitted_model, mistake_id
from graders.common.settings import Tolerances
from graders.grading import messages
from graders.grading.close_values import excused, unexcused
from graders.grading.estimates import with_models, with_reasons
from graders.grading.follow_through import Replays
from graders.grading.method.differences import NO_SEED, ROUNDED, UNEXPLAINED, Difference
from graders.grading.readings import History, Reader, Reading
from graders.grading.replay.solution import RunsReplays, Solution
from graders.grading.runner.job import RunnerFailed
from graders.kit.forms import quoting_advice, read_values
from graders.scheme import slips
from graders.scheme.items import Item


def judge(
    items: Iterable[Item],
    evidence: Mapping[str, Evidence],
    tolerances: Tolerances,
    solved: Mapping[str, Evidence],
    solution: Solution | None = None,
    run: RunsReplays | None = None,
) -> dict[str, Verdict]:
    """Judge one notebook's items, which must come in their order.

    `solved` is the evidence that the solution left. With `solution` and `run`, it can also be replayed.
    """
    history, verdicts = History(Replays(solved, solution, run)), {}
    history.has_no_model = has_fitted_model(evidence.values()) is False
    items = list(items)
    for item in items:
        own = with_models(item, items, evidence)
        history.record.add(own.record or [])
        try:
            verdicts[item.id] = _verdict(item, own, tolerances, history)
        except (OSError, RunnerFailed):
            raise  # The machine's trouble, such as a full disk, must not be stored as a verdict.
        except Exception as error:
            # A broken check is not a wrong answer.
            logging.getLogger(__name__).debug("Could not judge %s", item.id, exc_info=True)
            message = f"The automatic check could not judge this ({type(error).__name__}). A person will."
            verdicts[item.id] = Verdict(Status.NEEDS_REVIEW, None, message, cause="The check failed")
    return verdicts


def blocked_verdict(evidence: Evidence) -> Verdict:
    message = f"This could not be run as you ran it: {evidence.blocked}. A person will mark it."
    return Verdict(
        Status.NEEDS_REVIEW, None, message, cause=evidence.blocked[:1].upper() + evidence.blocked[1:]
    )


def _verdict(item: Item, evidence: Evidence, tolerances: Tolerances, history: History) -> Verdict:
    if item.asks.attempted(evidence):
        verdict = _Marking(Reader(item, evidence, tolerances, history)).verdict()
        verdict = with_reasons(verdict, item, history.record)
    else:
        verdict = _failure(item, evidence) or Verdict(Status.UNANSWERED, 0.0, "No answer was found.")
    if evidence.blocked and verdict.credit != 1:
        verdict = blocked_verdict(evidence)
    return replace(verdict, expected=item.asks.describe(item.expect))


def _failure(item: Item, evidence: Evidence) -> Verdict | None:
    limit, error = evidence.limit, evidence.error
    if limit:
        return Verdict(Status.LIMIT, 0.0, f"Your code was stopped: {limit}.")
    advice = quoting_advice(item.asks.spec()["answers"], error) if error else ""
    message = f"Your code failed: {error.rstrip('.')}. {advice}".strip()
    return Verdict(Status.ERROR, 0.0, message) if error else None


class _Marking:
    """The marking of one item that was attempted."""

    def __init__(self, reader: Reader) -> None:
        self.reader, self.item, self.history, self.plain = reader, reader.item, reader.history, reader.plain
        self.has_no_model = self.history.has_no_model and reader.rests_on_a_model
        self.history.sources[self.item.id] = replace(reader.as_source(), has_no_model=self.has_no_model)
        self.own: list[Reading] = []  # On the student's own method.
        self.readings = self._read()
        self.best = self._kindest(self.readings)
        self.causes = self._causes()
        self.fullest = self._kindest([cause for cause in self.causes if cause.explains] or [self.best])
        is_right = self.plain.explains and self._worth(self.best) == 1
        self.unexcused = unexcused(reader, self.own) if is_right else []

    def verdict(self) -> Verdict:
        credit = self._worth(self.best)
        new = self._new(self.fullest)
        carried = next(
            filter(None, [self.best.paid_at, *map(self.history.paid_at, self.best.differences)]), ""
        )
        departures = [] if self.fullest.explains or self._differences() else self._departures()
        review = self._for_a_person(credit, [*new, *departures, *self.unexcused])
        self._remember(credit)
        if review:
            return review

        failure = _failure(self.item, self.reader.evidence) if credit < 1 else None
        is_cut_short = self._is_cut_short()
        seen = self.fullest.finding
        sentences = [
            failure.message if failure and is_cut_short else "",
            messages.explanation(self.causes, self.item),
            messages.departures(departures, self.item),
            *(() if seen.undecided else seen.problems),
            messages.own_model(self.fullest),
            messages.followed(self.best.follows, self.item.id),
            messages.carried(carried, credit),
            messages.also_failed(self.reader.evidence) if failure and not is_cut_short else "",
        ]
        named = {mistake.id: mistake.title for cause in self.causes for mistake in cause.mistakes}
        named |= {difference.id: difference.title for difference in (*self._differences(), *departures)}
        named |= {mistake_id(title): title for title in seen.diagnoses}
        return Verdict(
            failure.status if failure and is_cut_short and credit == 0 else Status.of(credit),
            credit,
            " ".join(filter(None, sentences)),
            tuple(named.values()),
            figures=seen.figures,
            carried_from=carried or (self.best.follows if self.best.follows != self.item.id else ""),
            mistake_ids=tuple(named),
        )

    # Readings

    def _read(self) -> list[Reading]:
        reader, plain = self.reader, self.plain
        followed = plain if plain.explains else reader.followed_through(plain)
        if self.item.model or followed is plain or not followed.explains:
            self.own = reader.on_own_method()
        starts = [plain, *(reading for reading in self.own if reading.differences)]
        grave = self._grave()
        if plain.explains and not grave:
            return [plain]
        readings = [*starts, followed, *(reader.followed_through(r) for r in starts[1:] if not r.explains)]
        if not any(reading.explains and not self._new(reading) for reading in readings):
            readings += [reading for start in starts for reading in reader.mistaken(start)]
        if grave:  # Values that happen to be right do not excuse it.
            return [
                grave,
                *(replace(r, credit=min(r.credit, self._worth(grave))) for r in readings if r.mistakes),
            ]
        return readings

    def _grave(self) -> Reading | None:
        """A model with a grave, uncharged fault that gives this answer, unless a clean one gives it too."""
        giving = [reading for reading in self.own if reading.explains]
        if all(reading.is_grave for reading in giving):
            return next((r for r in giving if any(difference.is_grave for difference in self._new(r))), None)
        return None

    def _new(self, reading: Reading) -> list[Difference]:
        return [difference for difference in reading.differences if not self.history.paid_at(difference)]

    def _worth(self, reading: Reading) -> float:
        return reading.credit * (1 - slips.MOST_COST if self._new(reading) else 1)

    def _kindest(self, readings: Iterable[Reading]) -> Reading:
        """On a tie, the first: the readings come in order of how much they assume."""
        return max(readings, key=lambda reading: (self._worth(reading), reading.explains))

    def _causes(self) -> list[Reading]:
        """The readings to name: the simplest that account for all of it, else those that fit a part."""
        best = self.best
        if best.explains and self._worth(best) == best.finding.credit:
            return [best]
        whole = [r for r in self.readings if r.explains and (r.mistakes or r.differences)]
        whole = [r for r in whole if not any(mistake.invented for mistake in r.mistakes)] or whole
        if whole:
            return [r for r in whole if not (r.mistakes and r.differences)] or whole
        # A value that follows from their own is not also a mistake that it happens to resemble.
        partial = [r for r in self.readings if r.mistakes and not r.differences]
        partial = [r for r in partial if r is best or not best.follows or best.missed - r.missed]
        return [*partial, best] if best.differences else partial

    def _differences(self) -> list[Difference]:
        return [difference for cause in self.causes for difference in cause.differences]

    def _departures(self) -> list[Difference]:
        """How the method differs, where that does not account for the answer either."""
        found = (
            self.reader.departures()
            or self.reader.unfollowed
            or (self.own[0].differences if self.own else [])
        )
        return [difference for difference in found if difference != UNEXPLAINED]

    def _is_cut_short(self) -> bool:
        """Whether a failure can be why the answer is not right. A scratch cell's may have no part in it."""
        evidence, spec = self.reader.evidence, self.item.asks.spec()
        return "plot" in spec or any(value.blank for value in read_values(spec["answers"], evidence.values))

    # What the judge cannot settle

    def _for_a_person(self, credit: float, new: Sequence[Difference]) -> Verdict | None:
        doubt = next((r.finding for r in (self.fullest, self.plain) if r.finding.undecided), None)
        is_half_right = (
            self.plain.finding.undecided and not self.plain.finding.shares and self.plain.credit > 0.5
        )
        if doubt and (is_half_right or not self.fullest.explains):
            message = " ".join(doubt.problems)
            return Verdict(Status.NEEDS_REVIEW, None, message, figures=doubt.figures, cause=doubt.cause)
        if not (why := self._doubt(credit, new)):
            return None
        told = messages.explanation(self.causes, self.item) or messages.departures(new, self.item)
        return Verdict(
            Status.NEEDS_REVIEW,
            None,
            f"{told} {why.message}".strip(),
            (NO_SEED,) if why is messages.UNSEEDED else (),
            figures=self.fullest.finding.figures,
            cause=why.cause,
        )

    def _doubt(self, credit: float, new: Sequence[Difference]) -> messages.Doubt | None:
        reader, explains = self.reader, self.fullest.explains
        source = self.history.sources.get(self.best.follows)
        has_failed = reader.evidence.error and self._is_cut_short()
        if (self.has_no_model or (source and source.has_no_model)) and (credit or not has_failed):
            return messages.NO_MODEL
        if credit == 1 and reader.lacks_its_models:
            return messages.UNSEEN_MODEL
        if self.unexcused:
            return messages.CLOSE
        if credit == 1 or has_failed:
            return None
        is_unseeded = NO_SEED in [difference.title for difference in new] or (
            not explains and reader.is_unseeded
        )
        if is_unseeded and self.plain.finding.near:
            return messages.UNSEEDED
        if new == [ROUNDED]:
            return messages.ROUNDED
        if explains:
            return messages.UNEXPLAINED if new == [UNEXPLAINED] else None
        if (
            reader.uses_own_choice
            or reader.unfollowed
            or (reader.is_method_unseen and self.history.has_missed_a_model)
        ):
            return messages.UNFOLLOWED
        if reader.may_tie(self.best, self.own):
            return messages.TIE
        return messages.OWN_FUNCTION if reader.own_function_behind(self.best) else None

    # What later items need to know

    def _remember(self, credit: float) -> None:
        history, explaining = self.history, [reading for reading in self.readings if reading.explains]
        mistakes = [mistake for reading in explaining for mistake in reading.mistakes]
        if explaining and all(any(mistake.invented for mistake in r.mistakes) for r in explaining):
            del history.sources[self.item.id]
        else:
            ids = frozenset(mistake.id for mistake in mistakes)
            history.sources[self.item.id] = replace(history.sources[self.item.id], mistakes=ids)
        if credit < 1:
            history.has_missed_a_model |= self.reader.rests_on_a_model
            charged = [mistake.habit for cause in self.causes if cause.explains for mistake in cause.mistakes]
            if self.fullest.explains or self.best.differences:
                charged += [difference.charged_as for difference in self._differences()]
        elif self.plain.explains:
            charged = [*(d.charged_as for d in self.unexcused), *excused(self.reader, self.own)]
        else:
            charged = []
        history.paid |= {name: self.item.id for name in charged if name and name not in history.paid}
