"""Turns a repaired notebook into steps for the runner, and the runner's results into evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from graders.common.results import Answers, Drawing, Evidence, Kind
from graders.grading.plain_tests import first_signal
from graders.grading.runner.job import Step, StepResult
from graders.scheme.cells import Cell, Notebook, Role, grade_id, is_untouched, kind, role, workbook_info

_MOST_FIGURES = 40  # For one exercise. The latest are kept.


@dataclass(frozen=True)
class Plan:
    cells: list[Cell]  # The cell behind each step.
    steps: list[Step]
    specs: dict[str, dict[str, Any]]


def plan_run(notebook: Notebook, specs: Mapping[str, dict[str, Any]], pictures: bool = False) -> Plan:
    skipped = {Role.KIT, Role.SUMMARY, *([] if pictures else [Role.PICTURE])}
    blank_names: dict[str, list[str]] = {}
    for cell in filter(_is_blank_answer, notebook["cells"]):
        blank_names.setdefault(_exercise(cell), []).extend(specs.get(_item(cell), {}).get("answers", ()))

    cells, steps = [], []
    read_so_far: dict[str, str] = {}
    for cell in notebook["cells"]:
        if cell["cell_type"] != "code" or role(cell) in skipped or _is_blank_answer(cell):
            continue
        forget = blank_names.pop(_exercise(cell), [])
        if kind(cell) == Kind.AUTO:
            steps.append(Step(read=grade_id(cell), forget=forget))
            read_so_far[grade_id(cell)] = _exercise(cell)
        else:
            is_answer = role(cell) == Role.ANSWER
            supplies = [
                item
                for item, exercise in read_so_far.items()
                if role(cell) == Role.ADDED or (is_answer and exercise == _exercise(cell))
            ]
            steps.append(Step(code=cell["source"], supplies=supplies, forget=forget, is_answer=is_answer))
        cells.append(cell)
    return Plan(cells, steps, dict(specs))


def gather_answers(plan: Plan, results: Sequence[StepResult]) -> Answers:
    ran = list(zip(plan.cells, results, strict=True))
    items = {}
    for cell, result in ran:
        if kind(cell) == Kind.AUTO:
            items[grade_id(cell)] = _evidence(cell, result, ran, "plot" in plan.specs[grade_id(cell)])
        elif kind(cell) == Kind.TEST:
            items[grade_id(cell)] = Evidence(
                first_signal(result.outputs), error=result.error, limit=result.limit
            )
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


def _evidence(
    test: Cell, read: StepResult, ran: Sequence[tuple[Cell, StepResult]], is_plot: bool
) -> Evidence:
    item = grade_id(test)
    own = [(cell, result) for cell, result in ran if _item(cell) == item and cell is not test]
    # What a stopped cell had set by then depends on timing, so none of it counts.
    stopped = [result.limit for cell, result in own if result.limit and role(cell) == Role.ANSWER]
    if stopped:
        return Evidence(limit=stopped[0])
    values = {name: value for _, result in ran for name, value in result.answers.get(item, {}).items()}
    results = [*(result for _, result in own), read]
    evidence = Evidence(
        values=values,
        error=next((result.error for result in results if result.error), ""),
        limit=next((result.limit for result in results if result.limit), ""),
        unseeded=read.unseeded,
    )
    if not is_plot:
        return evidence
    drawn: dict[str, Drawing] = {}
    for cell, result in ran:
        if _exercise(cell) == _exercise(test) and role(cell) in (Role.ANSWER, Role.ADDED):
            for figure in result.figures:
                drawn.pop(figure["key"], None)
                drawn[figure["key"]] = Drawing(figure["description"], figure["png"])
    return replace(evidence, figures=tuple(drawn.values())[-_MOST_FIGURES:])


def _is_blank_answer(cell: Cell) -> bool:
    return role(cell) == Role.ANSWER and is_untouched(cell)


def _exercise(cell: Cell) -> str:
    return str(workbook_info(cell).get("exercise", ""))


def _item(cell: Cell) -> str:
    return str(workbook_info(cell).get("item", ""))
