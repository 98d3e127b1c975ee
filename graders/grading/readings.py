"""The ways in which one item's answer can be read, and what each would earn. The judge takes the kindest."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import Any

from graders.common.results import Evidence
from graders.common.settings import Tolerances
from graders.compare.finding import Finding
from graders.compare.several import Several
from graders.compare.values import Values
from graders.grading.follow_through import Replays, Source, only
from graders.grading.method.differences import UNEXPLAINED, Difference
from graders.grading.method.own_method import (
    HARD,
    OwnMethod,
    departures,
    own_methods,
    trials_in,
    with_hard_predictions,
)
from graders.grading.method.own_models import own_models
from graders.grading.method.record import Record
from graders.grading.replay.solution import Answer
from graders.kit.forms import is_own_choice
from graders.scheme import slips
from graders.scheme.items import Follows, Item, Mistake, result_for
from graders.scheme.predictions import Models, NotPredicted

EXACT = Tolerances(count=0, rate=1e-9, area=1e-9, amount=1e-9, point=1e-6, curve=1e-6, accept_rounded=False)


@dataclass
class History:
    """What a notebook's items have shown so far."""

    replays: Replays
    record: Record = field(default_factory=Record)
    paid: dict[str, str] = field(default_factory=dict)  # For a difference or a habit, the item that it cost.
    sources: dict[str, Source] = field(default_factory=dict)
    has_no_model: bool = False  # The whole notebook fitted none.
    has_missed_a_model: bool = False  # An item that rests on a model has lost points.

    def paid_at(self, difference: Difference) -> str:
        """Empty if it has not been charged yet."""
        names = (difference.charged_as, *difference.follows_from)
        return next((self.paid[name] for name in names if name in self.paid), "")

    def new(self, differences: Sequence[Difference]) -> list[Difference]:
        """Those that have a name, and have not been charged yet."""
        return [d for d in differences if d != UNEXPLAINED and not self.paid_at(d)]


@dataclass(frozen=True)
class Reading:
    """An answer set against one result that it may have been meant as."""

    expected: Any
    finding: Finding
    credit: float  # Before the charge for a new difference of method.
    differences: Sequence[Difference] = ()  # Of the student's own method, if the result comes from that.
    predictions: Models | None = None  # Theirs, for an item whose result is a function of predictions.
    mistakes: Sequence[Mistake] = ()
    follows: str = ""  # The item whose wrong values it builds on.
    paid_at: str = ""  # The item on which its mistake has already cost points.

    @property
    def explains(self) -> bool:
        """Whether it accounts for the whole answer."""
        return self.finding.matches and (not self.finding.undecided or bool(self.mistakes))

    @property
    def is_grave(self) -> bool:
        return any(difference.is_grave for difference in self.differences)

    @property
    def missed(self) -> frozenset[str]:
        """The names of the answers that it does not give full credit. A plot's name is empty."""
        shares = self.finding.shares or {"": float(self.finding.matches)}
        return frozenset(name for name, share in shares.items() if share < 1)


class Reader:
    """Reads one item's answer."""

    def __init__(self, item: Item, evidence: Evidence, tolerances: Tolerances, history: History) -> None:
        self.item, self.asks, self.evidence = item, item.asks, evidence
        self.tolerances, self.history, self.replays = tolerances, history, history.replays
        self.plain = self._read(item.expect)
        self.unfollowed: list[Difference] = []  # Of a method that differs, and could not be replayed.
        self.is_method_unseen = False  # The record holds no model of theirs for one of the solution's.
        self._replayed: dict[str, Evidence] = {}

    def as_source(self) -> Source:
        own = self.asks.own(self.evidence) if isinstance(self.asks, Values | Several) else {}
        usable = {name: value for name, value in own.items() if name not in self.plain.finding.trivial}
        return Source(self.item, self.evidence, usable, self.plain.missed)

    @cached_property
    def uses_own_choice(self) -> bool:
        """Whether the answer is worked out from a model that the student was free to choose."""
        solution = self.replays.solution
        return bool(solution and self.item.id in solution.specs and solution.uses_own_choice(self.item.id))

    @cached_property
    def rests_on_a_model(self) -> bool:
        steps = () if self.uses_own_choice else self.replays.steps_behind(self.item.id)
        return bool(self.item.model or (steps and trials_in(self.replays.record_by(self.item.id), steps)))

    @property
    def lacks_its_models(self) -> bool:
        """Whether no model of theirs was seen for an answer that could be a guess, or from code that failed.

        An exact number from code that ran shows by itself that the work was done.
        """
        could_be_typed = self.item.is_choice or self.plain.finding.rough
        has_failed = self.evidence.error or self.evidence.limit
        return self.is_method_unseen and self.rests_on_a_model and bool(could_be_typed or has_failed)

    @property
    def is_unseeded(self) -> bool:
        """Whether chance can have shaped this answer, as it did not the solution's."""
        solved = self.replays.solved.get(self.item.id, Evidence())
        return self.evidence.unseeded and not solved.unseeded and self.rests_on_a_model

    # Their own model

    def departures(self) -> list[Difference]:
        """How the student's nearest models differ from those that the solution fits for this very item."""
        if self.uses_own_choice or any(map(is_own_choice, self.asks.spec()["answers"].values())):
            return []
        fitted = {entry.get("id") for entry in self.replays.solved.get(self.item.id, Evidence()).record or ()}
        tasks = [
            trial for trial in self.replays.record_by(self.item.id).trials() if trial[0].fit.id in fitted
        ]
        found = (departures(self.history.record, task) for task in tasks if task[0].place.held_out)
        return list(dict.fromkeys(difference for differences in found for difference in differences))

    def on_own_method(self) -> list[Reading]:
        """The likeliest first. One with no differences shows that the task's own method gives the answer."""
        if self.item.model:
            return list(self._on_own_predictions()) if self.history.record.trials() else []
        if self.uses_own_choice or not (steps := self.replays.steps_behind(self.item.id)):
            return []
        task = self.replays.record_by(self.item.id)
        if not task.trials() and not task.single_splits:
            return []
        values = self._stand_ins(self.plain.missed)
        if values and (replayed := self._replay(values)).record and not replayed.error:
            task = Record(replayed.record)  # A setting may be one of their earlier answers.
        methods: Iterable[OwnMethod] = own_methods(self.history.record, task, steps)
        is_disputed = False
        if self.plain.finding.rough:
            # A wide tolerance fits several models. If one has a new fault, it matters which gave the answer.
            methods = list(methods)
            is_disputed = any(self.history.new(method.differences) for method in methods)
        readings = []
        for method in methods:
            if HARD in method.differences and not self._needs_scores(task, steps):
                method = replace(method, differences=[other for other in method.differences if other != HARD])
            if reading := self._on_replayed_method(method, is_disputed):
                readings.append(reading)
                if reading.explains and not (is_disputed and reading.finding.rough):
                    break
        return readings

    def _needs_scores(self, task: Record, steps: set[int]) -> bool:
        """A solution that only compares its probabilities with one half does not."""
        hard = self.replays.replay(self.item, {}, with_hard_predictions(task, steps))
        solved = self.replays.solved.get(self.item.id, Evidence())
        if any(solved.values.get(name) != value for name, value in hard.values.items()):
            return True  # Even by less than a test's own tolerance.
        expected = self.asks.amend(self.item.expect, self.asks.from_solution(hard) or {})
        return not self.asks.compare(solved, expected, EXACT).matches

    def _on_own_predictions(self) -> Iterator[Reading]:
        basis = self.item.model
        assert basis

        def merit(predictions: Any) -> tuple[bool, float]:
            expected = _result(basis.expect, predictions)
            reading = expected and self._read(expected)
            return (reading.explains, reading.credit) if reading else (False, -1)

        tasks = self.replays.record_by(self.item.id).trials()
        for model in own_models(basis, self.history.record.trials(), tasks, merit):
            reading = self.plain
            if model.differences:
                expected = _result(basis.expect, model.predictions)
                reading = (
                    self._read(expected) if expected else Reading(self.item.expect, Finding(0, False), 0)
                )
            yield replace(reading, differences=model.differences, predictions=model.predictions)

    def _on_replayed_method(self, method: OwnMethod, is_disputed: bool) -> Reading | None:
        self.is_method_unseen = not method.is_whole
        if not method.differences:
            return self.plain if method.is_whole else None
        if self.plain.explains and not is_disputed and not self.history.new(method.differences):
            return self.plain  # Nothing could come of a replay.
        names = frozenset(self.plain.finding.shares or [""])
        values = self._stand_ins(names)
        replayed = self.replays.replay(self.item, values, method.plan) if method.is_whole else Evidence()
        if replayed.error or not (changes := self.asks.from_solution(replayed)):
            self.unfollowed = self.unfollowed or list(method.differences)
            return None
        reading = self._read(self.asks.amend(self.item.expect, changes))
        if not reading.explains and self.replays.solution and self.replays.solution.lacks_test(self.item.id):
            self.unfollowed = self.unfollowed or list(method.differences)
        return replace(reading, differences=method.differences)

    # Their own earlier answers

    def followed_through(self, start: Reading) -> Reading:
        """The reading in which each answer that it missed may follow from the student's other answers."""
        reading = start
        for follows in self.item.follows:
            reading = self._better(reading, self._by_rule(reading, follows))
        values = self._stand_ins(reading.missed)
        first = {answer: value for answer, value in values.items() if answer[0] == next(iter(values))[0]}
        # They may have gone on from each of their answers, or from the first slip alone.
        for stand_ins in [values] if first == values else [values, first]:
            if stand_ins and not reading.explains:
                reading = self._better(reading, self._by_replay(reading, stand_ins))
        return reading

    def may_tie(self, reading: Reading, own: Sequence[Reading]) -> bool:
        """Whether a missed answer could be as right as the replay's, which finds only one of several."""
        if not (solution := self.replays.solution) or self.item.id not in solution.specs:
            return False
        picked = frozenset(name for name in reading.missed if solution.picks(self.item.id, name))
        tying = reading.missed if solution.lists_fixed_answers(self.item.id) else picked
        if tying and (any(other.differences for other in own) or self._stand_ins(tying)):
            return True
        # Another machine's solver can put a neighbour first.
        return bool(picked) and self.rests_on_a_model and reading.finding.near

    def own_function_behind(self, reading: Reading) -> str:
        """The name of a wrong function of theirs that the missed answers use. A replay cannot call that."""
        ruled = {follows.item for follows in self.item.follows}
        for source, name in self.replays.used_by(self.item.id, reading.missed, self.history.sources):
            if name in source.missed and source.is_function(name) and source.item.id not in ruled:
                return name
        return ""

    def _by_rule(self, start: Reading, follows: Follows) -> Reading | None:
        source, names = self.history.sources.get(follows.item), set(follows.names)
        if (
            not source
            or not names <= set(source.own)
            or (names.isdisjoint(source.missed) and not follows.from_rounded)
        ):
            return None
        stated = self.item.model.stated[0] if self.item.model else None
        changes = _result(follows.gives(source.own), start.predictions or stated)
        return self._amended(start, changes, "" if names.isdisjoint(source.missed) else follows.item)

    def _by_replay(self, start: Reading, values: dict[Answer, Any]) -> Reading | None:
        changes = self.asks.from_solution(only(start.missed, self._replay(values)))
        wrong = (item for item, name in values if name in self.history.sources[item].missed)
        return self._amended(start, changes, next(wrong, ""))

    def _amended(self, start: Reading, changes: Any, follows: str) -> Reading | None:
        if not changes:
            return None
        reading = self._read(self.asks.amend(start.expected, changes))
        earlier = start.follows if start.follows not in ("", self.item.id) else follows or start.follows
        return replace(
            start, expected=reading.expected, finding=reading.finding, credit=reading.credit, follows=earlier
        )

    def _stand_ins(self, names: frozenset[str]) -> dict[Answer, Any]:
        return self.replays.stand_ins(self.item, names, self.history.sources)

    def _replay(self, values: dict[Answer, Any]) -> Evidence:
        if (name := repr(list(values))) not in self._replayed:
            self._replayed[name] = self.replays.replay(self.item, values)
        return self._replayed[name]

    @staticmethod
    def _better(first: Reading, second: Reading | None) -> Reading:
        return (
            second if second and (second.credit, second.explains) > (first.credit, first.explains) else first
        )

    # Known mistakes

    def mistaken(self, start: Reading) -> Iterator[Reading]:
        """One for each mistake that the answer shows, and for each habit that shows in several."""
        is_on_predictions = start.predictions is not None and self.item.model
        shown: dict[str, list[tuple[Mistake, Any]]] = {}
        for mistake in (
            self.item.model.mistakes if is_on_predictions and self.item.model else self.item.mistakes
        ):
            changes = _result(mistake.gives, start.predictions) or {}
            if self.asks.shows(
                self.evidence, self.asks.amend(start.expected, changes), start.expected, self.tolerances
            ):
                shown.setdefault(mistake.habit or mistake.id, []).append((mistake, changes))
        for alike in shown.values():
            singly = [self._with_mistakes(start, [found]) for found in alike]
            yield from singly
            if len(alike) > 1 and not any(reading.explains for reading in singly):
                yield self._with_mistakes(start, alike)

    def _with_mistakes(self, start: Reading, found: Sequence[tuple[Mistake, Any]]) -> Reading:
        mistakes = [mistake for mistake, _ in found]
        expected = reduce(self.asks.amend, (changes for _, changes in found), start.expected)
        as_mistaken = self._read(expected)
        reading = self.followed_through(
            replace(as_mistaken, differences=start.differences, predictions=start.predictions)
        )
        # Starting code may hold the very slip, and a wrong choice shows none of the work.
        is_worked = not self.item.stub and not self.item.is_choice
        paid_at = self._paid_at(mistakes[0]) if reading.finding.matches else ""
        credit = start.credit + max(0.0, reading.credit - start.credit) * mistakes[0].credit
        if paid_at:
            credit = reading.credit
        elif reading.finding.matches and is_worked and mistakes[0].id in slips.CATALOGUE:
            credit = max(credit, reading.credit * (1 - slips.MOST_COST))
        return replace(reading, credit=credit, mistakes=mistakes, paid_at=paid_at, follows="")

    def _paid_at(self, mistake: Mistake) -> str:
        """A mistake in an answer that this one builds on costs nothing when it shows again."""
        built_on = {follows.item for follows in self.item.follows}
        built_on |= self.replays.solution.rests_on(self.item.id) if self.replays.solution else set()
        for id, source in self.history.sources.items():
            if id in built_on and mistake.id in source.mistakes:
                return id
        return self.history.paid.get(mistake.habit, "")

    def _read(self, expected: Any) -> Reading:
        finding = self.asks.compare(self.evidence, expected, self.tolerances)
        return Reading(expected, finding, finding.credit)


def _result(gives: Any, predictions: Any) -> Any:
    """None where a student's predictions cannot give it, as when they hold no probabilities."""
    try:
        return result_for(gives, predictions)
    except (NotPredicted, ValueError, ArithmeticError):
        return None
