"""Follows a notebook's cells as they run, to know what each item's answer is.

The grader reads a notebook from top to bottom. A student runs cells in any order, and only some editors
tell the kernel which cell is running, so a cell is placed by its id, else by an item that its text
names, else by the check that is run next.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

from .answers import read_answers

MOST_FIGURES = 40  # For each exercise.


@dataclass(frozen=True)
class Seen:
    """What an item's cells have produced."""

    values: dict[str, Any] = field(default_factory=dict)
    figures: list[dict[str, Any]] = field(default_factory=list)
    error: str = ""


@dataclass
class _Figure:
    description: dict[str, Any]
    cell: str
    exercise: str  # Empty until a check claims it.


class Watcher:
    def __init__(self, specs: dict[str, dict[str, Any]], namespace: dict[str, Any]) -> None:
        self.specs = specs
        self.namespace = namespace
        self._values: dict[str, dict[str, Any]] = {}
        self._errors: dict[str, str] = {}
        self._figures: dict[Any, _Figure] = {}
        self._cell = self._source = self._owner = ""
        self._recorder: Any = None
        if any("plot" in spec for spec in specs.values()):
            from .figures import FigureRecorder

            self._recorder = FigureRecorder(render=False)
            self._recorder.install()

    def follow(self, shell: Any) -> None:
        shell.events.register("pre_run_cell", self._before_cell)
        shell.events.register("post_run_cell", self._after_cell)

    def look(self, item: str) -> Seen:
        """Read the item's answers now, as the grader does on reaching its check."""
        self._collect_figures()
        for figure in self._figures.values():
            figure.exercise = figure.exercise or self.specs[item]["exercise"]
        self._values[item] = read_answers(self.specs[item], self.namespace)
        return self.recall(item)

    def recall(self, item: str) -> Seen:
        """The item as it was last read, since later exercises may use the same names for other things."""
        spec = self.specs[item]
        values = self._values[item] if item in self._values else read_answers(spec, self.namespace)
        drawn = [figure for figure in self._figures.values() if figure.exercise == spec["exercise"]]
        figures = [figure.description for figure in drawn[-MOST_FIGURES:]] if "plot" in spec else []
        return Seen(values, figures, self._errors.get(item, ""))

    def ignore_new_figures(self) -> None:
        if self._recorder:
            self._recorder.drain()

    def _before_cell(self, info: Any) -> None:
        self._source = info.raw_cell or ""
        cell_id = getattr(info, "cell_id", None) or ""
        self._owner = self._owner_of(cell_id)
        self._cell = cell_id or self._owner or self._source
        # A cell that is run again replaces what it drew before.
        self._figures = {key: figure for key, figure in self._figures.items() if figure.cell != self._cell}

    def _after_cell(self, result: Any) -> None:
        self._collect_figures()
        error = result and (result.error_before_exec or result.error_in_exec)
        for item in [self._owner] if self._owner else self._items_set_here():
            self._errors[item] = f"{type(error).__name__}: {error}"[:300] if error else ""
        if self._owner:
            self._values[self._owner] = read_answers(self.specs[self._owner], self.namespace)

    def _owner_of(self, cell_id: str) -> str:
        if cell_id.endswith("_answer") and cell_id.removesuffix("_answer") in self.specs:
            return cell_id.removesuffix("_answer")
        named = [item for item in self.specs if re.search(rf"(?m)^#.*\b{item}\b", self._source)]
        return named[0] if len(named) == 1 else ""

    def _items_set_here(self) -> list[str]:
        def is_set(name: str) -> bool:
            return bool(re.search(rf"(?m)^(def {name}\b|[\w, ]*\b{name}\b[\w, ]*=(?!=))", self._source))

        return [
            item for item, spec in self.specs.items() if spec["answers"] and all(map(is_set, spec["answers"]))
        ]

    def _collect_figures(self) -> None:
        exercise = self.specs[self._owner]["exercise"] if self._owner else ""
        for snapshot in self._recorder.drain() if self._recorder else []:
            self._figures.pop(snapshot.key, None)
            self._figures[snapshot.key] = _Figure(snapshot.description, self._cell, exercise)
