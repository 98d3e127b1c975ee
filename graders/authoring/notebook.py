"""Assembles an assignment's source notebook."""

import importlib
import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from graders import exercises
from graders.authoring.generated import GENERATED, refresh_generated
from graders.authoring.stubs import stub_for
from graders.authoring.texts import Passage, read_text
from graders.common.errors import WorkbookError
from graders.common.files import digest
from graders.course.folder import Course
from graders.scheme.cells import Cell, Notebook, Role, grade_id, nbgrader_info, role
from graders.scheme.exercise import Exercise, Item

FORMAT = 1

_CODE = (Role.KIT, Role.GIVEN, Role.PICTURE, Role.ANSWER, Role.TEST, Role.SUMMARY)
_TEST = """\
workbook.check("{item}")
### BEGIN HIDDEN TESTS
from graders.hidden import require_full_marks
require_full_marks(workbook, "{item}")
### END HIDDEN TESTS"""
_CLOSING = "## Before you hand in\n\nThis last cell lists what is still open."


def build_source(course: Course, assignment: str) -> Notebook:
    """The same texts and settings always give the same notebook."""
    if assignment not in exercises.assignment_names():
        known = ", ".join(exercises.assignment_names())
        raise WorkbookError(f"The workbook has no text for {assignment!r}. Choose from: {known}.")
    folder = exercises.FOLDER / assignment
    shared = {"synthetic": course.options.housing == "synthetic", "tolerances": course.tolerances}
    numbers = getattr(importlib.import_module(f"{exercises.__name__}.{assignment}"), "NUMBERS", {})

    title, *opening = read_text(folder / "opening.py.jinja", {**shared, **numbers})
    cells = _cells(
        Exercise("opening", "", []), [title, Passage(Role.RULES, ""), Passage(Role.KIT, ""), *opening]
    )
    for name, exercise in exercises.exercises_of(assignment).items():
        text = read_text(folder / f"{name}.py.jinja", {**shared, **exercise.numbers})
        _check_text(exercise, text)
        cells += _cells(exercise, [*_with_heading(exercise, text)])
    closing = [Passage(Role.TEXT, _CLOSING), Passage(Role.SUMMARY, "workbook.summary()")]
    cells += _cells(Exercise("closing", "", []), closing)

    notebook: Notebook = {
        "cells": cells,
        "metadata": {
            "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
            "language_info": {"name": "python"},
            "workbook": {"format": FORMAT, "assignment": assignment, "built": _fingerprint(cells)},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    refresh_generated(notebook, assignment, course)
    return notebook


def is_edited(notebook: Notebook) -> bool:
    """Whether its text, code or points differ from what was built. Running or saving it is no edit."""
    return bool(notebook["metadata"].get("workbook", {}).get("built") != _fingerprint(notebook["cells"]))


def dumps(notebook: Notebook) -> str:
    """Laid out as Jupyter saves it, so that a later save makes a small diff."""
    cells = [{**cell, "source": cell["source"].splitlines(keepends=True)} for cell in notebook["cells"]]
    return json.dumps({**notebook, "cells": cells}, indent=1, sort_keys=True, ensure_ascii=False) + "\n"


def _fingerprint(cells: list[Cell]) -> str:
    authored = [cell for cell in cells if role(cell) not in GENERATED and cell["source"].strip()]
    return digest(
        [
            (cell["cell_type"], cell["source"], grade_id(cell), float(nbgrader_info(cell).get("points", 0)))
            for cell in authored
        ]
    )


def _check_text(exercise: Exercise, text: list[Passage]) -> None:
    wanted = [(Role.ANSWER if isinstance(item, Item) else Role.WRITTEN, item.id) for item in exercise.items]
    found = [(passage.role, passage.item) for passage in text if passage.role in (Role.ANSWER, Role.WRITTEN)]
    if found != wanted:
        headers = ", ".join(f'{kind}="{item}"' for kind, item in wanted)
        raise WorkbookError(
            f"The text of {exercise.id} needs these cells, once each and in order: {headers}."
        )
    ids = {item.id for item in exercise.items}
    for stray in sorted({passage.item for passage in text if passage.item} - ids):
        raise WorkbookError(f"The text of {exercise.id} names {stray!r}, which is not one of its items.")
    for bare in sorted(ids - {passage.item for passage in text if passage.role == Role.TASK}):
        raise WorkbookError(f'The text of {exercise.id} needs a cell headed task="{bare}".')


def _with_heading(exercise: Exercise, text: list[Passage]) -> Iterator[Passage]:
    """The author's cells, and those that the builder puts around them."""
    yield Passage(Role.TEXT, f"## {exercise.title}")
    for passage in text:
        if passage.role in (Role.ANSWER, Role.WRITTEN):
            yield Passage(Role.TERMS, "", passage.item)
        yield passage
        if passage.role == Role.ANSWER:
            yield Passage(Role.TEST, _TEST.format(item=passage.item), passage.item)


def _cells(exercise: Exercise, passages: list[Passage]) -> list[Cell]:
    taken: Counter[str] = Counter()
    cells = []
    for passage in passages:
        scored = passage.role in (Role.TEST, Role.WRITTEN)
        name = passage.item if scored else f"{passage.item or exercise.id}_{passage.role}"
        taken[name] += 1
        cells.append(_cell(exercise, passage, name if taken[name] == 1 else f"{name}_{taken[name]}"))
    return cells


def _cell(exercise: Exercise, passage: Passage, name: str) -> Cell:
    item = next((item for item in exercise.items if item.id == passage.item), None)
    solution = passage.role in (Role.ANSWER, Role.WRITTEN)
    scored = passage.role in (Role.TEST, Role.WRITTEN)
    nbgrader: dict[str, Any] = {
        "schema_version": 3,
        "grade_id": name,
        "grade": scored,
        "solution": solution,
        "locked": not solution,
        "task": False,
    }
    workbook = {"exercise": exercise.id, "role": passage.role.value}
    if item:
        workbook["item"] = item.id
    if item and scored:
        nbgrader["points"] = item.points
    if isinstance(item, Item) and solution:
        workbook["stub"] = stub_for(item)
    # Colab keeps a cell's id in its metadata.
    metadata: dict[str, Any] = {"id": name, "nbgrader": nbgrader, "workbook": workbook}
    if passage.role in (Role.KIT, Role.PICTURE):
        metadata |= {"jupyter": {"source_hidden": True}, "cellView": "form"}
    cell: Cell = {"id": name, "cell_type": "markdown", "metadata": metadata, "source": _source(passage)}
    if passage.role in _CODE:
        cell |= {"cell_type": "code", "execution_count": None, "outputs": []}
    return cell


def _source(passage: Passage) -> str:
    match passage.role:
        case Role.ANSWER:
            return f"### BEGIN SOLUTION\n{passage.source}\n### END SOLUTION"
        case Role.WRITTEN:
            return f"<!-- BEGIN SOLUTION -->\n{passage.source}\n<!-- END SOLUTION -->"
        case Role.PICTURE:
            return f"# @title Picture: run this cell to see it\n{passage.source}"
        case _:
            return passage.source
