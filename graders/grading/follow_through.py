"""What is right for an item, given the student's own earlier answers."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from graders.common.results import Evidence
from graders.grading.method.record import Record
from graders.grading.replay.solution import Answer, RunsReplays, Solution
from graders.kit.answers import encode
from graders.kit.data import FUNCTION
from graders.scheme.checks import same_data
from graders.scheme.items import Item, Own


@dataclass(frozen=True)
class Source:
    """An item's answers, as later ones may build on them."""

    item: Item
    evidence: Evidence
    own: Own  # The well-formed ones, less any that were plainly invented.
    missed: frozenset[str]  # The names that plain marking found wrong.
    mistakes: frozenset[str] = frozenset()  # The ids of those that account for it.
    has_no_model: bool = False  # They should have come from one, so a person must look at what follows too.

    def is_function(self, name: str) -> bool:
        form = self.item.spec()["answers"][name]
        return bool(form["kind"] == "function" or form.get("type") == FUNCTION)

    def encoded(self, name: str) -> Any:
        """With options and keys spelled as the task spells them."""
        is_as_given = self.item.spec()["answers"][name]["kind"] in ("data", "report")
        return self.evidence.values[name] if is_as_given else encode(self.own[name])


@dataclass
class Replays:
    """Replays one notebook's solution. Without a solution and a way to run it, nothing is replayed."""

    solved: Mapping[str, Evidence]  # What the solution's own run left.
    solution: Solution | None = None
    run: RunsReplays | None = None
    _records: dict[str, Record] = field(default_factory=dict)

    def record_by(self, item: str) -> Record:
        """The solution's, up to and including this item."""
        if item not in self._records:
            order = [*self.solved, item]
            so_far = (self.solved.get(name, Evidence()) for name in order[: order.index(item) + 1])
            self._records[item] = Record(entry for evidence in so_far for entry in evidence.record or ())
        return self._records[item]

    def steps_behind(self, item: str) -> set[int]:
        return self.solution.computing_steps(item) if self.solution and self.run else set()

    def used_by(
        self, item: str, names: frozenset[str], sources: Mapping[str, Source]
    ) -> Iterator[tuple[Source, str]]:
        """The student's answers from which the solution works out these names of the item."""
        if not (solution := self.solution) or not self.run:
            return
        answers = (answer for answer in solution.answers_of(item) if answer[1] in names)
        used = (other for answer in answers for other in solution.sources(answer))
        for source, name in dict.fromkeys(used):
            if source in sources and name in sources[source].own:
                yield sources[source], name

    def stand_ins(
        self, item: Item, names: frozenset[str], sources: Mapping[str, Source]
    ) -> dict[Answer, Any]:
        """Those of them that are not the solution's, encoded."""
        forms = item.spec()["answers"]
        # Rounding makes ties, so no choice follows from an answer that was right but rounded.
        worked = frozenset(name for name in names if "options" not in forms.get(name, {}))
        behind_worked = [(source.item.id, name) for source, name in self.used_by(item.id, worked, sources)]
        found = {}
        for source, name in self.used_by(item.id, names, sources):
            answer, value = (source.item.id, name), source.encoded(name)
            is_other = not same_data(value, self.solved.get(source.item.id, Evidence()).values.get(name))
            if not source.is_function(name) and (
                name in source.missed or (is_other and answer in behind_worked)
            ):
                found[answer] = value
        return found

    def replay(
        self, item: Item, values: Mapping[Answer, Any], method: dict[str, Any] | None = None
    ) -> Evidence:
        assert self.solution and self.run
        return self.solution.replay(item.id, self.run, values, method)


def only(names: frozenset[str], replayed: Evidence) -> Evidence:
    """A replay's results for these names. A plot's name is empty."""
    values = {name: value for name, value in replayed.values.items() if name in names}
    return replace(replayed, values=values, figures=replayed.figures if "" in names else ())
