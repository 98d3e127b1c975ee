"""The seeds and settings in a solution's code, and edits that replay it with others."""

import ast
import copy
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from graders.grading.replay.solution import Solution
from graders.grading.replay.statements import Statement

_SEED_OPTIONS = ("random_state", "seed")
_SEED_CALLS = ("seed", "default_rng", "RandomState", "Random")
_WITHOUT_EFFECT = ("n_jobs", "verbose")


@dataclass(frozen=True)
class Setting:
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


def settings_behind(solution: Solution, item: str) -> Iterator[Setting]:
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
                yield Setting(statement, call, "", seed)
            for option in call.keywords:
                name, value = option.arg or "**", literal(option.value)
                is_setting = path[0] in (*known, "sklearn") and (value is not None or name == "stratify")
                if (
                    isinstance(value, int)
                    if name in _SEED_OPTIONS
                    else is_setting and name not in _WITHOUT_EFFECT
                ):
                    yield Setting(statement, call, name, value)


def changed(settings: Iterable[Setting], seed_step: int = 1) -> dict[Statement, str]:
    """The settings' statements, with each seed raised by `seed_step` and each option left at its default."""
    trees: dict[Statement, ast.stmt] = {}
    calls: dict[ast.AST, ast.AST] = {}
    for setting in settings:
        if (statement := setting.statement) not in trees:
            trees[statement] = copy.deepcopy(statement.tree)
            calls.update(zip(ast.walk(statement.tree), ast.walk(trees[statement]), strict=True))
        call = calls[setting.call]
        assert isinstance(call, ast.Call)
        call.keywords = [option for option in call.keywords if option.arg != setting.name]
        if setting.is_seed and isinstance(setting.value, int):
            seed = ast.Constant(setting.value + seed_step)
            if setting.name:
                call.keywords.append(ast.keyword(setting.name, seed))
            else:
                call.args[0] = seed
    return {statement: ast.unparse(tree) for statement, tree in trees.items()}
