"""The judge inside an ordinary kernel: the hidden tests, and the check of a practice notebook.

`workbook grade` does not come this way, since here students' code shares a process with the answers.
"""

from pathlib import Path
from typing import Any

from graders.common.results import Drawing, Evidence, Status, Verdict
from graders.common.settings import Tolerances
from graders.course.folder import CONFIG_FILE, HOUSING_FILE, Course
from graders.exercises import items_of
from graders.grading.judge import judge
from graders.kit.selfcheck import SelfCheck
from graders.kit.states import Check, State
from graders.reference.setup import Setup

_PRACTICE_STATES = {
    Status.CORRECT: State("Correct", "✓", "#2e9e5b", done=True),
    Status.PARTIAL: State("Partly right", "◐", "#c98500"),
    Status.WRONG: State("Not right yet", "✕", "#d9534f"),
    Status.NEEDS_REVIEW: State("Could not be judged", "?", "#8a8f98"),
}


def require_full_marks(workbook: SelfCheck, item: str) -> None:
    """Fail unless the item earns all its points. nbgrader reads a cell with no error as full marks."""
    here = Path.cwd()
    root = next((folder for folder in (here, *here.parents) if (folder / CONFIG_FILE).is_file()), None)
    if root:
        course = Course(root)
        tolerances, setup = course.tolerances, Setup(housing=course.housing, cache=course.references)
    else:
        tolerances, setup = Tolerances(), Setup(housing=here / HOUSING_FILE)
    workbook.watcher.look(item)
    verdict = _verdict(workbook, item, tolerances, setup)
    if verdict.status != Status.CORRECT:
        raise AssertionError(f"{item}: {verdict.status}. {verdict.message}")


def mark_as_you_go(workbook: SelfCheck, tolerances: dict[str, Any]) -> None:
    """Make the notebook's checks give the judge's verdict, with its diagnosis."""
    here = Path.cwd()
    setup = Setup(housing=here / HOUSING_FILE, cache=here / ".workbook" / "references")

    def mark(item: str, form: Check) -> Check:
        verdict = _verdict(workbook, item, Tolerances(**tolerances), setup)
        if verdict.status not in _PRACTICE_STATES or workbook.watcher.recall(item).error:
            return form
        notes = [verdict.message] if verdict.message else []
        if verdict.status == Status.PARTIAL:
            notes.insert(0, f"This would earn {verdict.credit:.0%} of the points.")
        if verdict.status != Status.CORRECT and not form.state.done:
            notes += [note for note in form.notes if note not in verdict.message]
        return Check(_PRACTICE_STATES[verdict.status], notes)

    workbook.marker = mark


def _verdict(workbook: SelfCheck, item: str, tolerances: Tolerances, setup: Setup) -> Verdict:
    items, order = items_of(workbook.assignment), list(workbook.specs)

    def judged(names: list[str]) -> Verdict:
        evidence = {name: _evidence(workbook, name) for name in names}
        return judge([items[name] for name in names], evidence, tolerances, setup)[item]

    # Earlier items matter only for follow-through, which a right answer does not need.
    alone = judged([item])
    if alone.status in (Status.CORRECT, Status.UNANSWERED):
        return alone
    return judged(order[: order.index(item) + 1])


def _evidence(workbook: SelfCheck, item: str) -> Evidence:
    seen = workbook.watcher.recall(item)
    return Evidence(seen.values, tuple(map(Drawing, seen.figures)), seen.error)
