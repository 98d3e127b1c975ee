"""A solution that can be run again from a student's earlier results. Only the solution's code ever runs."""

import ast
import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any

from graders.common.results import Drawing, Evidence
from graders.compare.values import any_of
from graders.grading.plan import plan_run
from graders.grading.replay.statements import Slice, Statement, slice_for, statements_of, steps_to_run
from graders.grading.runner.job import ALSO, Step, StepResult
from graders.kit.data import ANYTHING
from graders.kit.forms import is_own_choice
from graders.scheme.cells import Notebook, Role, is_solution, kind, role

Answer = tuple[str, str]  # An item, and one of its names. A plot's name is empty.
# A confined process cannot import from this package, but it has this module already.
_IN_THE_RUNNER = '__import__("sys").modules["graders.grading.runner.replaying"]'
_PICKS = re.compile(r"(arg|idx)(max|min|sort)\(|\.index\(|\bkey=|sort_values\(|n(larg|small)est\(")
_NOT_THE_TASK = (Role.KIT, Role.RULES, Role.EXPLANATION)
_ANY_VALUE = {"kind": "data", "type": ANYTHING}
_WORKED_OUT = (
    "_worked_out_"  # Before a name: what the solution gave, until the student's value took its place.
)


@dataclass(frozen=True)
class Replay:
    """What to run."""

    steps: list[Step]
    specs: dict[str, dict[str, Any]]
    method: dict[str, Any] = field(default_factory=dict)  # See `runner.replaying.OwnMethod`.


RunsReplays = Callable[[Replay], Sequence[StepResult]]


class Solution:
    def __init__(
        self,
        source: Notebook,
        specs: Mapping[str, dict[str, Any]],
        tests: Mapping[str, str] | None = None,
        solved: Mapping[str, Evidence] | None = None,
    ) -> None:
        """`tests` holds the code of the hidden tests that call `graders.expect`, and `solved` its answers."""
        self.specs, self._tests, self._solved = specs, tests or {}, solved or {}
        # The steps keep their numbers from the run at release, since its record names cells by them.
        self.steps = [
            replace(step, code=self._tests.get(step.read, step.code))
            for step in plan_run(source, specs, pictures=True).steps
        ]
        self._checks = {
            item: at for at, step in enumerate(self.steps) for item in (*step.read_first, step.read)
        }
        self.slice = cache(self._slice)
        given = (cell for cell in source["cells"] if not (is_solution(cell) or kind(cell)))
        self._task_text = "\n".join(cell["source"] for cell in given if role(cell) not in _NOT_THE_TASK)

    @cached_property
    def statements(self) -> list[Statement]:
        return statements_of([step.code for step in self.steps])

    def answers_of(self, item: str) -> list[Answer]:
        """Those that can be replayed, which a model of the student's own choice cannot."""
        spec = self.specs[item]
        names = [name for name, form in spec["answers"].items() if not is_own_choice(form)]
        return [(item, name) for name in [*names, *([""] if "plot" in spec else [])]]

    def lacks_test(self, item: str) -> bool:
        """Keys of format 1 keep no code of `expect` tests, so replays miss the other answers they allow."""
        return "own" in self.specs[item] and item not in self._tests

    def mentions(self, setting: str) -> bool:
        """Whether the text or the code that students are given names this option."""
        words = "random.state|seed" if setting == "random_state" else re.escape(setting)
        return bool(re.search(rf"(?i)\b({words})s?\b", self._task_text))

    def picks(self, item: str, name: str) -> bool:
        """Whether this answer is the place of a best value, as by `argmax`, and not one of listed options."""
        if not name or "options" in self.specs[item]["answers"].get(name, {}):
            return False
        own = {s for s in self.slice((item, name)).statements if self.steps[s.step].answers == item}
        # A value that is worked out from another answer, which was picked, follows from that.
        own -= {s for source in self.sources((item, name)) for s in self.slice(source).statements}
        return any(_PICKS.search(ast.unparse(statement.tree)) for statement in own)

    def lists_fixed_answers(self, item: str) -> bool:
        """Whether its test's `also` holds typed values, which are right only for the solution's own data."""
        computed = (s for s in self._before(item) if not isinstance(s.tree, ast.Import | ast.ImportFrom))
        names = {name for statement in computed for name in statement.writes}
        test = (
            node for s in self.statements if s.step == self._checks.get(item) for node in ast.walk(s.tree)
        )
        return any(
            names.isdisjoint(part.id for part in ast.walk(node) if isinstance(part, ast.Name))
            for node in test
            if isinstance(node, ast.keyword) and node.arg == "also"
        )

    def uses_own_choice(self, item: str) -> bool:
        """Whether one of its answers is worked out from a model that students choose for themselves."""
        used = (source for answer in self.answers_of(item) for source in self.sources(answer))
        return any(is_own_choice(self.specs[source]["answers"][name]) for source, name in used)

    def sources(self, answer: Answer) -> list[Answer]:
        """The other named answers from which the solution works this one out, in the notebook's order."""
        used = self.slice(answer).values
        found = (
            other for other, setters in self._setters.items() if any((s, other[1]) in used for s in setters)
        )
        return [other for other in found if other != answer]

    def rests_on(self, item: str) -> set[str]:
        """The other items whose answers the solution uses for this one."""
        return {source for answer in self.answers_of(item) for source, _ in self.sources(answer)} - {item}

    def computing_steps(self, item: str) -> set[int]:
        """The steps whose splits and fits can have shaped the item's result."""
        return {statement.step for statement in self.statements_for(item) if statement.computes}

    def statements_for(self, item: str) -> list[Statement]:
        return [statement for answer in self.answers_of(item) for statement in self.slice(answer).statements]

    def replay(
        self,
        item: str,
        run: RunsReplays,
        values: Mapping[Answer, Any],
        method: dict[str, Any] | None = None,
        edits: Mapping[Statement, str] | None = None,
        with_test: bool = True,
    ) -> Evidence:
        """What the solution gives for the item when these encoded values take the place of its own.

        `method` holds splits and predictions to take the place of its own too, and `edits` code for some of
        its statements. `with_test` adds the other answers that its hidden test then accepts.
        The evidence holds the record of the whole replay, and its first failure.
        """
        check, forms = self._checks.get(item, 0), self.specs[item]["answers"]
        tested = [
            statement
            for statement in self.statements
            if with_test and item in self._tests and statement.step == check
        ]
        active = steps_to_run([*self._before(item), *tested], Slice([*self.statements_for(item), *tested]))
        code = [self._code(at, item, values, edits or {}) if at in active else "" for at in range(check)]
        # The check sees what the solution worked out for this item, and not the student's own values for it.
        ending = [f"{name} = {_WORKED_OUT}{name}" for name in forms if (item, name) in values]
        if tested:
            code[0] = f"{_IN_THE_RUNNER}.Expect(globals())\n{code[0]}"
            ending.append(self._tests[item])
        steps = [
            Step(text, is_given=step.is_given, gives_data=step.gives_data)
            for text, step in zip(code, self.steps, strict=False)
        ]
        asked = forms | {ALSO + name: _ANY_VALUE for name in forms if tested}
        specs = {item: {"answers": asked, "own": True}}
        results = run(Replay([*steps, Step("\n".join(ending), read=item)], specs, method or {}))

        found = results[-1].answers.get(item, {})
        drawn = (
            result.figures
            for step, result in zip(self.steps, results[:-1], strict=False)
            if step.answers == item
        )
        latest = {figure["key"]: Drawing(figure["description"]) for figures in drawn for figure in figures}
        return Evidence(
            {name: any_of(found[name], found.get(ALSO + name)) for name in forms if name in found},
            tuple(latest.values()),
            error=next(filter(None, (result.limit or result.error for result in results)), ""),
            record=[entry for result in results for entry in result.record],
        )

    def _before(self, item: str) -> list[Statement]:
        return [statement for statement in self.statements if statement.step < self._checks.get(item, 0)]

    def _slice(self, answer: Answer) -> Slice:
        item, name = answer
        if name:
            return slice_for(self._before(item), names=[name])
        return slice_for(
            self._before(item), steps=[at for at, step in enumerate(self.steps) if step.answers == item]
        )

    @cached_property
    def _setters(self) -> dict[Answer, list[Statement]]:
        """For each named answer, the last statement that sets it, and any later ones that restate it."""
        found: dict[Answer, list[Statement]] = {}
        for item, spec in self.specs.items():
            for name in spec["answers"]:
                found[item, name] = [s for s in self._before(item) if name in s.writes][-1:]
        for statement in self.statements:
            for name, value in statement.literals.items():
                if any(statement in setters for (_, other), setters in found.items() if other == name):
                    continue
                earlier = [a for a in found if a[1] == name and self._checks.get(a[0], 0) <= statement.step]
                known = {a: self._solved.get(a[0], Evidence()).values.get(name, value) for a in earlier}
                for answer in [a for a in earlier if known[a] == value][-1:]:
                    found[answer].append(statement)
        return found

    def _code(
        self, step: int, item: str, values: Mapping[Answer, Any], edits: Mapping[Statement, str]
    ) -> str:
        lines = []
        for statement in (statement for statement in self.statements if statement.step == step):
            lines.append(edits.get(statement) or ast.unparse(statement.tree))
            for (source, name), value in values.items():
                if statement in self._setters[source, name]:
                    if source == item:
                        lines.append(f"{_WORKED_OUT}{name} = {name}")
                    # As one string literal, so that nothing of the student's is ever code.
                    lines.append(f"{name} = {_IN_THE_RUNNER}.shaped_like({name}, {json.dumps(value)!r})")
        return "\n".join(lines)
