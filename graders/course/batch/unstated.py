"""Finds the seeds and settings that an instructor's result depends on, and that students are never told."""

import ast
import copy
import re
from collections.abc import Iterator
from dataclasses import dataclass

from graders.common.settings import Tolerances
from graders.grading.replay.solution import RunsReplays, Solution
from graders.grading.replay.statements import Statement
from graders.grading.replay.store import solution_of
from graders.scheme.cells import Role, role
from graders.scheme.key import KeyNotebook

_SEED_OPTIONS = ("random_state", "seed")
_SEED_CALLS = ("seed", "default_rng", "RandomState", "Random")
_WITHOUT_EFFECT = ("n_jobs", "verbose")


@dataclass(frozen=True)
class _Setting:
    statement: Statement
    call: ast.Call
    name: str  # Empty for a seed that is given by position.
    value: object  # None where it is not a literal, as in `stratify=y`.

    @property
    def is_seed(self) -> bool:
        return self.name in ("", *_SEED_OPTIONS)

    def __str__(self) -> str:
        given = next((option for option in self.call.keywords if option.arg == self.name), None)
        return f"`{ast.unparse(self.call.func)}({ast.unparse(given or self.call.args[0])})`"


def unstated_settings(keyed: KeyNotebook, tolerances: Tolerances, run: RunsReplays) -> Iterator[str]:
    """One note for each. The solution is replayed with the setting changed, to see that it matters."""
    solution, tried = solution_of(keyed), set[tuple[ast.Call, str]]()
    text = "\n".join(cell["source"] for cell in keyed.released["cells"] if role(cell) != Role.KIT).casefold()
    for id in keyed.hidden_tests:
        item = keyed.items[id]
        for setting in _settings(solution, id):
            if (setting.call, setting.name) in tried or _is_stated(setting, text):
                continue
            result = solution.replay(
                id, run, {}, edits={setting.statement: _changed(setting)}, with_test=False
            )
            if not result.error and not item.asks.compare(result, item.expect, tolerances).matches:
                tried.add((setting.call, setting.name))
                yield (
                    f"{id}: Its result depends on {setting}, which the text never states. "
                    "Say it in the task, or students who choose otherwise will lose points."
                )


def _settings(solution: Solution, item: str) -> Iterator[_Setting]:
    """The seeds, and the options of scikit-learn's models and splits, behind the item's result."""
    imports = (node for statement in solution.statements for node in ast.walk(statement.tree))
    known = {
        alias.asname or alias.name
        for node in imports
        if isinstance(node, ast.ImportFrom) and re.match(r"sklearn(?!\.metrics)", node.module or "")
        for alias in node.names
    }
    constants = {
        target.id: statement.tree.value
        for statement in solution.statements
        if isinstance(statement.tree, ast.Assign) and isinstance(statement.tree.value, ast.Constant)
        for target in statement.tree.targets
        if isinstance(target, ast.Name)
    }

    def literal(node: ast.expr) -> object:
        node = constants.get(node.id, node) if isinstance(node, ast.Name) else node
        return node.value if isinstance(node, ast.Constant) else None

    for statement in sorted(set(solution.statements_for(item)), key=solution.statements.index):
        for call in (node for node in ast.walk(statement.tree) if isinstance(node, ast.Call)):
            path = ast.unparse(call.func).split(".")
            if path[-1] in _SEED_CALLS and call.args and isinstance(seed := literal(call.args[0]), int):
                yield _Setting(statement, call, "", seed)
            for option in call.keywords:
                name, value = option.arg or "**", literal(option.value)
                is_setting = path[0] in (*known, "sklearn") and (value is not None or name == "stratify")
                if (
                    isinstance(value, int)
                    if name in _SEED_OPTIONS
                    else is_setting and name not in _WITHOUT_EFFECT
                ):
                    yield _Setting(statement, call, name, value)


def _is_stated(setting: _Setting, text: str) -> bool:
    value = setting.value
    if value is None or isinstance(value, bool):
        return setting.name.casefold()[:6] in text  # Such as "shuffl" or "strati".
    if isinstance(value, str):
        return value.casefold() in text
    spellings = [re.escape(f"{value}"), re.escape(f"{value:g}")]
    if isinstance(value, float) and 0 < value < 1:
        spellings += [rf"{100 * share:g} ?(%|per)" for share in (value, 1 - value)]
    number = rf"(?<![\w.])({'|'.join(spellings)})(?!\.?\d)"
    if setting.is_seed:  # A small number stands in most texts, so it counts only after such a word.
        return bool(re.search(rf"(seed|random.?state|default_rng)\D{{0,40}}{number}", text))
    # A second split's size is often stated as a share of the whole, as in "60%, 20% and 20%".
    is_shared_out = setting.name.endswith("_size") and bool(
        re.search(r"(\d\d\D{1,8}){2}\d\d ?%|\d\d/\d\d/\d\d", text)
    )
    return is_shared_out or bool(re.search(number, text))


def _changed(setting: _Setting) -> str:
    """The statement with another seed, or with the setting left at its default."""
    place = list(ast.walk(setting.statement.tree)).index(setting.call)
    tree = copy.deepcopy(setting.statement.tree)
    call = list(ast.walk(tree))[place]
    assert isinstance(call, ast.Call)
    other = ast.Constant(setting.value + 1) if setting.is_seed and isinstance(setting.value, int) else None
    call.keywords = [option for option in call.keywords if option.arg != setting.name]
    if other and setting.name:
        call.keywords.append(ast.keyword(setting.name, other))
    elif other:
        call.args[0] = other
    return ast.unparse(tree)
