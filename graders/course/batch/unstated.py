"""Finds the seeds and settings that an instructor's result depends on, and that students are never told."""

import ast
import re
from collections.abc import Iterator

from graders.common.settings import Tolerances
from graders.grading.replay.settings import Setting, changed, settings_behind
from graders.grading.replay.solution import RunsReplays
from graders.grading.replay.store import solution_of
from graders.scheme.cells import Role, role
from graders.scheme.key import KeyNotebook


def unstated_settings(keyed: KeyNotebook, tolerances: Tolerances, run: RunsReplays) -> Iterator[str]:
    """One note for each. The solution is replayed with the setting changed, to see that it matters."""
    solution, tried = solution_of(keyed), set[tuple[ast.Call, str]]()
    text = "\n".join(cell["source"] for cell in keyed.released["cells"] if role(cell) != Role.KIT).casefold()
    for id in keyed.hidden_tests:
        item = keyed.items[id]
        for setting in settings_behind(solution, id):
            if (setting.call, setting.name) in tried or _is_stated(setting, text):
                continue
            result = solution.replay(id, run, {}, edits=changed([setting]), with_test=False)
            if not result.error and not item.asks.compare(result, item.expect, tolerances).matches:
                tried.add((setting.call, setting.name))
                yield (
                    f"{id}: Its result depends on {setting}, which the text never states. "
                    "Say it in the task, or students who choose otherwise will lose points."
                )


def _is_stated(setting: Setting, text: str) -> bool:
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
