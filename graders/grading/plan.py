"""Turns a repaired notebook into steps for the runner, and the runner's results into evidence."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from graders.common.results import Answers, Drawing, Evidence, Kind
from graders.grading.plain_tests import first_signal
from graders.grading.runner.job import Step, StepResult
from graders.kit.choosing import RanCell, choose_figures
from graders.kit.figures.scene import unread_figure
from graders.scheme.cells import (
    Cell,
    Notebook,
    Role,
    grade_id,
    is_solution,
    is_untouched,
    items_of,
    kind,
    role,
    workbook_info,
)

Ran = Sequence[tuple[Cell, StepResult]]
_OTHER_LIBRARY = re.compile(r"\b(plotly|altair|bokeh|holoviews|hvplot|pygal|cufflinks|lets_plot)\b")
# Outputs that are not kept, and could hold a plot.
_IS_DRAWN = re.compile(r"<(IPython\.[\w.]+\.(SVG|HTML|IFrame|Image)|pandas\.io\.formats\.style\.Styler)\b")


@dataclass(frozen=True)
class Plan:
    cells: list[Cell]  # The cell behind each step.
    steps: list[Step]
    specs: dict[str, dict[str, Any]]


def plan_run(notebook: Notebook, specs: Mapping[str, dict[str, Any]], pictures: bool = False) -> Plan:
    """An item of `specs` that has no test cell is read just before the next item's cells."""
    skipped = {Role.KIT, Role.SUMMARY, *([] if pictures else [Role.PICTURE])}
    tested = {grade_id(cell) for cell in notebook["cells"] if kind(cell) == Kind.AUTO}
    ahead, removed = list(specs), list[str]()
    cells, steps = [], []
    for cell in notebook["cells"]:
        if role(cell) != Role.ADDED and _item(cell) in tested and _item(cell) in ahead:
            place = ahead.index(_item(cell))
            removed += [item for item in ahead[:place] if item not in tested]
            ahead = ahead[place + 1 :]
        if cell["cell_type"] != "code" or role(cell) in skipped:
            continue
        is_answer, is_test = role(cell) == Role.ANSWER, kind(cell) == Kind.AUTO
        # An instructor's own answer cell can hold given code, which later cells need.
        is_blank = is_answer and is_untouched(cell) and "tests" not in workbook_info(cell)
        steps.append(
            Step(
                code="" if is_test or is_blank else cell["source"],
                exercise=_exercise(cell),
                answers=_item(cell) if is_answer else "",
                is_given=role(cell) == Role.GIVEN,
                gives_data=_gives_data(cell),
                read=grade_id(cell) if is_test else "",
                read_first=removed,
            )
        )
        cells.append(cell)
        removed = []
    return Plan(cells, steps, dict(specs))


def gather_answers(plan: Plan, results: Sequence[StepResult]) -> Answers:
    ran = list(zip(plan.cells, results, strict=True))
    drawn = [
        RanCell(step.exercise, step.answers, step.read, [*_pictures(result), *result.figures])
        for step, (cell, result) in zip(plan.steps, ran, strict=True)
        if role(cell) in (Role.ANSWER, Role.ADDED, Role.TEST)
    ]
    items: dict[str, Evidence] = {}
    record: list[Any] = []
    for step, (cell, result) in zip(plan.steps, ran, strict=True):
        for item in step.read_first:
            items[item], record = Evidence(_values(item, ran), record=record), []
        # What is fitted just below a check still belongs to that item.
        above = items.get(_item(cell)) if role(cell) == Role.ADDED else None
        (record if above is None or above.record is None else above.record).extend(result.record)
        if step.read:
            evidence = replace(_evidence(step.read, result, ran), record=record)
            if (plot := plan.specs[step.read].get("plot")) and not _was_stopped(step.read, ran):
                chosen = choose_figures(drawn, step.read, step.exercise, plot).figures
                figures = tuple(Drawing(f["description"], f["png"]) for f in chosen)
                evidence = replace(evidence, figures=figures or _unseen_chart(step.read, ran))
            items[step.read], record = evidence, []
        elif kind(cell) == Kind.TEST:
            signal = first_signal(result.outputs, step.code)
            items[grade_id(cell)] = Evidence(signal, error=result.error, limit=result.limit)
    return Answers(items)


def outputs_of(result: StepResult) -> list[dict[str, Any]]:
    """The cell's outputs as a notebook would show them."""
    figures = [
        {"output_type": "display_data", "data": {"image/png": figure["png"]}, "metadata": {}}
        for figure in result.figures
        if figure["png"]
    ]
    if not result.limit and (not result.error or any("ename" in output for output in result.outputs)):
        return [*result.outputs, *figures]
    cause = result.limit or result.error
    stopped = {
        "output_type": "error",
        "ename": "Stopped",
        "evalue": cause,
        "traceback": [f"Stopped: {cause}"],
    }
    return [*(output for output in result.outputs if "ename" not in output), *figures, stopped]


def _gives_data(cell: Cell) -> bool:
    """In an instructor's own notebook, given code has no role."""
    return role(cell) == Role.GIVEN or not (role(cell) or kind(cell) or is_solution(cell))


def _pictures(result: StepResult) -> list[dict[str, Any]]:
    """What a cell displayed that matplotlib did not draw, as figures that only a person can read."""
    bundles = [output.get("data", {}) for output in result.outputs]
    return [
        {
            "key": f"picture {id(data)}",
            "description": unread_figure("image"),
            "png": data.get("image/png", ""),
        }
        for data in bundles
        if any(mime.startswith("image/") for mime in data) or _IS_DRAWN.match(data.get("text/plain", ""))
    ]


def _unseen_chart(item: str, ran: Ran) -> tuple[Drawing, ...]:
    """Another library may open its chart in a browser, or write it to a file, and so leave no output."""
    own = [result for cell, result in ran if _is_for(cell, item) and role(cell) == Role.ANSWER]
    code = (cell["source"] for cell, _ in ran if role(cell) in (Role.ANSWER, Role.ADDED))
    if own and not any(result.error for result in own) and any(map(_OTHER_LIBRARY.search, code)):
        return (Drawing(unread_figure("another library")),)
    return ()


def _evidence(item: str, read: StepResult, ran: Ran) -> Evidence:
    # What a stopped cell had set by then depends on timing, so none of it counts.
    if limit := _was_stopped(item, ran):
        return Evidence(limit=limit)
    results = [result for cell, result in ran if _is_for(cell, item)]
    error = next((result.error for result in results if result.error), "")
    blocked = next((result.blocked for result in results if result.blocked and result.error), "")
    return Evidence(
        values=_values(item, ran),
        error=error,
        limit=next((result.limit for result in results if result.limit), ""),
        unseeded=read.unseeded,
        blocked=blocked,
    )


def _was_stopped(item: str, ran: Ran) -> str:
    limits = (result.limit for cell, result in ran if _is_for(cell, item) and role(cell) == Role.ANSWER)
    return next(filter(None, limits), "")


def _is_for(cell: Cell, item: str) -> bool:
    """Whether the cell's failure is the item's. Starting code that was never replaced has not failed."""
    return item in items_of(cell) and not is_untouched(cell)


def _values(item: str, ran: Ran) -> dict[str, Any]:
    return {name: value for _, result in ran for name, value in result.answers.get(item, {}).items()}


def _exercise(cell: Cell) -> str:
    return str(workbook_info(cell).get("exercise", ""))


def _item(cell: Cell) -> str:
    return str(workbook_info(cell).get("item", ""))
