"""Sends an item to a person where our run of a notebook is unlike the student's own.

The notebook's saved output shows their run. It can be forged, so it never earns a mark. The rules are in
docs/students-runs.md.
"""

import platform
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cache
from importlib.metadata import version

from graders.common.results import Answers, Judged, Kind, Status, Unlike
from graders.grading.dependence import SpoiltNames
from graders.grading.plan import Plan
from graders.grading.repair import code
from graders.grading.repair.saved import SavedCell, SavedRun, printed_in
from graders.grading.runner.job import GUESSED_TABLE, StepResult
from graders.kit.cards import LIBRARIES
from graders.scheme.cells import Cell, Role, grade_id, is_solution, is_untouched, items_of, kind, role

_NUMBER = re.compile(r"(?<![\w.])-?\d{1,15}(?:\.(\d{0,20}))?(?:e([-+]?\d{1,2}))?(?!\w)")
_VARIES = re.compile(
    r"time|second|\bsec\b|elapsed|\d ?[mµn]?s\b|it/s|\d:\d\d|\d\.\d+\.\d|memory", re.IGNORECASE
)
_SLACK = 1e-3  # Solvers' last digits differ between machines.
# These can come of any earlier cell's failure, through a file or an `import *`.
_LACKS_SOMETHING = ("NameError", "FileNotFoundError", "OSError", "EmptyDataError", "BadZipFile")
_OTHER_NUMBERS = "A cell shows other numbers here than in the saved output"
_OTHER_TABLE = Unlike(
    "A table that was not handed in, and seems not to be the handed-out one",
    "it reads a table that was not handed in, and the handed-out one gives other numbers than you saw",
    even_if_right=True,
)
_OTHER_VALUE = "The self-check saw a better answer than the grader's run gave"


def without_shared_failures(plan: Plan, results: Sequence[StepResult], saved: SavedRun) -> list[StepResult]:
    """The grader is not to blame for an error that the student's own run had too."""
    return [
        replace(result, blocked="") if _error_name(result) == _saved(cell, saved).error != "" else result
        for cell, result in zip(plan.cells, results, strict=True)
    ]


def compare_runs(plan: Plan, results: Sequence[StepResult], saved: SavedRun, answers: Answers) -> Answers:
    """Note on each item's evidence what may have spoilt it, and what its self-check saw."""
    is_alike = not any(
        result.error or result.limit or result.blocked or _numbers_differ(_saved(cell, saved).printed, result)
        for cell, result in zip(plan.cells, results, strict=True)
    )
    spoilt = {} if is_alike else _spoilt_items(plan, results, saved) | _on_another_table(plan, results, saved)
    seen = {item: _other_values(item, evidence.values, saved) for item, evidence in answers.items.items()}
    builds_on = _built_on(plan, [item for item in seen if seen[item]])
    items = {
        item: replace(evidence, unlike=spoilt.get(item), seen=seen[item], builds_on=builds_on.get(item, ""))
        for item, evidence in answers.items.items()
    }
    return replace(answers, items=items)


def _spoilt_items(plan: Plan, results: Sequence[StepResult], saved: SavedRun) -> dict[str, Unlike]:
    names, spoilt = SpoiltNames[Unlike](), dict[str, Unlike]()
    last_failure = above = None
    for cell, step, result in zip(plan.cells, plan.steps, results, strict=True):
        there, failed = _saved(cell, saved), bool(result.error or result.limit)
        unlike = _failure(result, there, saved)
        if not unlike and not there.error and _error_name(result) in _LACKS_SOMETHING:
            unlike = names.cause_of(code.needs(step.code)) or last_failure
        last_failure = unlike or last_failure
        if not unlike and not failed and not there.error and _numbers_differ(there.printed, result):
            unlike = Unlike(_OTHER_NUMBERS, f"a cell shows other numbers here{_versions(saved)}")
            names.spoil(code.needs(step.code), unlike)
        unlike = names.follow(step.code, unlike, failed)
        if there.error and _error_name(result) == there.error:
            unlike = None
        if kind(cell) == Kind.TEST:
            unlike = unlike or (above if result.error or result.limit else None)
        elif is_solution(cell):
            above = unlike
        if unlike and not is_untouched(cell):
            for item in _items_at(cell):
                spoilt.setdefault(item, unlike)
        for item in filter(None, [*step.read_first, step.read]):
            if _is_attempted(item, plan) and (unlike := names.cause_of(plan.specs[item]["answers"])):
                spoilt.setdefault(item, unlike)
    return spoilt


def _on_another_table(plan: Plan, results: Sequence[StepResult], saved: SavedRun) -> dict[str, Unlike]:
    """The items that rest on a guessed table, if the first telling numbers after it are not the student's.

    Later numbers say less, since solvers differ between machines.
    """
    guessed = [result.blocked == GUESSED_TABLE for result in results]
    start = guessed.index(True) if any(guessed) else len(results)
    for cell, result in zip(plan.cells[start:], results[start:], strict=True):
        printed = _saved(cell, saved).printed
        if _numbers_differ(printed, result):
            only_guesses = [StepResult(blocked=GUESSED_TABLE * is_guess) for is_guess in guessed]
            return dict.fromkeys(_spoilt_items(plan, only_guesses, SavedRun()), _OTHER_TABLE)
        theirs, ours = _numbers(printed), _numbers(printed_in(result.outputs))
        if len(theirs) == len(ours) and any(abs(n) >= 100 or 0 < rounding < 0.001 for n, rounding in theirs):
            break
    return {}


def _built_on(plan: Plan, items: Collection[str]) -> dict[str, str]:
    """For each item whose cells use what those of one of `items` set: that one."""
    names, found = SpoiltNames[str](), dict[str, str]()
    for cell, step in zip(plan.cells, plan.steps, strict=True) if items else ():
        used = names.cause_of(code.needs(step.code))
        names.follow(step.code, next((item for item in items_of(cell) if item in items), None), failed=False)
        for item in _items_at(cell):
            if used and used != item and not is_untouched(cell):
                found.setdefault(item, used)
    return found


def _items_at(cell: Cell) -> list[str]:
    return [grade_id(cell)] if kind(cell) == Kind.TEST else items_of(cell)


def for_a_person(
    judged: Sequence[Judged], answers: Answers, judge: Callable[[Answers], Sequence[Judged]]
) -> list[Judged]:
    """Hand over the items that lost points and may have been spoilt here. `judge` marks other answers."""
    short = {
        entry.item: entry.verdict.credit
        for entry in judged
        if entry.item in answers.items and entry.verdict.credit != 1
    }
    causes = {item: unlike for item in short if (unlike := answers.items[item].unlike)}
    # The judge's own doubt about an answer says more, unless the item's code failed.
    causes = {i: why for i, why in causes.items() if short[i] is not None or answers.items[i].error}
    causes |= {i: e.unlike for i, e in answers.items.items() if e.unlike and e.unlike.even_if_right}
    if any(answers.items[item].seen for item in short.keys() - causes.keys()):
        as_seen = {
            item: replace(evidence, values=evidence.values | evidence.seen, error="", limit="")
            if evidence.seen
            else evidence
            for item, evidence in answers.items.items()
        }
        better = {
            entry.item
            for entry in judge(replace(answers, items=as_seen))
            if entry.item in short and (entry.verdict.credit or 0) > (short[entry.item] or 0)
        }
        for item in short.keys() - causes.keys():
            if (source := item if item in better else answers.items[item].builds_on) in better:
                detail = f"the self-check of `{source}` saw other values than the grader's run gave"
                causes[item] = Unlike(_OTHER_VALUE, detail)
    return [
        _handed_over(entry, causes[entry.item])
        if entry.item in causes and (entry.kind, entry.verdict.status) != (Kind.TEST, Status.UNANSWERED)
        else entry
        for entry in judged
    ]


def maybe_older(saved: SavedRun) -> list[str]:
    """The libraries that the student may have had in an older version. For pandas, an older series."""
    older = []
    for name in LIBRARIES:
        ours = _release(_our_versions()[name])[: 1 if name == "pandas" else 2]
        if _release(saved.versions.get(name, "")) < ours:
            older.append(name)
    return older


def _handed_over(entry: Judged, unlike: Unlike) -> Judged:
    # A test's own error could show what it hides.
    reason = unlike.cause[:1].lower() + unlike.cause[1:] if entry.kind == Kind.TEST else unlike.detail
    verdict = replace(
        entry.verdict,
        status=Status.NEEDS_REVIEW,
        credit=None,
        message=f"This could not be run as you ran it: {reason}. A person will mark it.",
        diagnoses=(),
        carried_from="",
        cause=unlike.cause,
    )
    return replace(entry, verdict=verdict)


def _failure(result: StepResult, there: SavedCell, saved: SavedRun) -> Unlike | None:
    if result.blocked:
        cause = result.blocked.partition(" (")[0]  # The rest is particular to this student.
        return Unlike(cause[:1].upper() + cause[1:], result.blocked)
    error = _error_name(result)
    if there.error or not (result.error or result.limit):
        return None
    if there.ran and result.limit:
        return Unlike("A cell that ran for the student hit a limit", f"a cell was stopped, as {result.limit}")
    if there.ran or (error == "SyntaxError" and _has_newer_python(saved)):
        # The name is the student's text, and must not make a cause of its own for each of them.
        named = error if re.fullmatch(r"[A-Za-z]{1,30}(Error|Exception)", error) else "an error"
        detail = f"a cell that ran for you fails here with {result.error[:200].rstrip('.')}{_versions(saved)}"
        return Unlike(f"A cell that ran for the student fails here with {named}", detail)
    return None


def _numbers_differ(printed: str, result: StepResult) -> bool:
    """Only outputs of one layout are compared, number by number."""
    theirs = _numbers(printed)
    ours = _numbers(printed_in(result.outputs)) if theirs else []
    return len(theirs) == len(ours) and any(
        abs(there - here) > max(rounding, other_rounding, _SLACK * max(1, abs(there)))
        for (there, rounding), (here, other_rounding) in zip(theirs, ours, strict=True)
    )


def _numbers(text: str) -> list[tuple[float, float]]:
    """Each number, with how far it may have been rounded."""
    lines = (line for line in text.splitlines() if not _VARIES.search(line))
    return [
        (float(found[0]), 0.51 * 10.0 ** (int(found[2] or 0) - len(found[1])) if found[1] else 0.0)
        for line in lines
        for found in _NUMBER.finditer(line)
    ]


def _other_values(item: str, values: dict[str, object], saved: SavedRun) -> dict[str, object]:
    seen = saved.values.get(item, {}).items()
    return {name: value for name, value in seen if value != values.get(name) and not _is_untried(value)}


def _is_untried(value: object) -> bool:
    """The self-check has no hidden inputs, so what it saw of a model or function earns nothing."""
    return isinstance(value, dict) and (value.get("type") == "model" or value.get("results") == [])


def _is_attempted(item: str, plan: Plan) -> bool:
    own = (cell for cell in plan.cells if item in items_of(cell) and role(cell) in (Role.ANSWER, Role.ADDED))
    return not all(map(is_untouched, own))


def _saved(cell: Cell, saved: SavedRun) -> SavedCell:
    return saved.cells.get(cell.get("id", ""), SavedCell())


def _error_name(result: StepResult) -> str:
    return result.error.partition(":")[0]


@cache
def _our_versions() -> dict[str, str]:
    return {"Python": platform.python_version()} | {name: version(name) for name in LIBRARIES}


def _release(text: str) -> tuple[int, ...]:
    found = re.match(r"(\d{1,3})\.(\d{1,3})", text)
    return (int(found[1]), int(found[2])) if found else ()


def _has_newer_python(saved: SavedRun) -> bool:
    return _release(saved.versions.get("Python", "")) > _release(platform.python_version())


def _versions(saved: SavedRun) -> str:
    """The versions that differ, as words to add to a cause."""
    pairs = {
        name: (".".join(map(str, theirs)), ".".join(map(str, _release(ours))))
        for name, ours in _our_versions().items()
        if (theirs := _release(saved.versions.get(name, ""))) and theirs != _release(ours)
    }
    listed = ", ".join(f"{name} {theirs} there and {ours} here" for name, (theirs, ours) in pairs.items())
    return f" ({listed})" if listed else ""
