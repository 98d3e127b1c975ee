"""Follows a notebook's cells as they run, to know what each item's answer is.

The grader reads a notebook from top to bottom. A student runs cells in any order, and only some editors
tell the kernel which cell is running, so a cell is placed by its id, else by an item that its text
names, else by the check that is run next.
"""

from __future__ import annotations

import io
import re
from contextlib import redirect_stderr, redirect_stdout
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
        # Items whose names another item's answer cell may have reused since they were read.
        self._superseded: set[str] = set()
        self._errors: dict[str, str] = {}
        # The latest cell's error, under the items that the cell seems to be about.
        self._likely_errors: dict[str, str] = {}
        self._figures: dict[int, _Figure] = {}
        self._source = self._cell = self._answering = self._about = ""
        self._recorder: Any = None
        if any("plot" in spec for spec in specs.values()):
            from .figures import FigureRecorder

            self._recorder = FigureRecorder(render=False)
            self._recorder.install()

    def follow(self, shell: Any) -> None:
        shell.events.register("pre_run_cell", self._before_cell)
        shell.events.register("post_run_cell", self._after_cell)

    def look(self, item: str) -> None:
        """Read the item's answers now, as the grader does on reaching its check."""
        self._collect_figures()
        for figure in self._figures.values():
            figure.exercise = figure.exercise or self.specs[item]["exercise"]
        if item not in self._superseded:
            self._values[item] = self._read(item)

    def recall(self, item: str) -> Seen:
        """The item as it was last read, since later exercises may use the same names for other things."""
        spec = self.specs[item]
        values = self._values[item] if item in self._values else self._read(item)
        drawn = [figure for figure in self._figures.values() if figure.exercise == spec["exercise"]]
        figures = [figure.description for figure in drawn[-MOST_FIGURES:]] if "plot" in spec else []
        return Seen(values, figures, self._errors.get(item) or self._likely_errors.get(item, ""))

    def ignore_new_figures(self) -> None:
        if self._recorder:
            self._recorder.drain()

    def _read(self, item: str) -> dict[str, Any]:
        spec = self.specs[item]
        # What a student's function prints would bury the check, and nbgrader fails a cell for any stderr.
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            values = read_answers(spec, self.namespace)
            if "given_code" not in spec:
                return values
            # A function to mend is not attempted while it still behaves as it was given.
            as_given = dict(self.namespace)
            exec(spec["given_code"], as_given)
            return {} if values == read_answers(spec, as_given) else values

    def _before_cell(self, info: Any) -> None:
        self._source = info.raw_cell or ""
        cell_id = getattr(info, "cell_id", None) or ""
        self._answering = next((item for item in self.specs if cell_id == f"{item}_answer"), "")
        named = [item for item in self.specs if re.search(rf"(?m)^#.*\b{item}\b", self._source)]
        self._about = self._answering or (named[0] if len(named) == 1 else "")
        self._cell = cell_id or self._about or self._source
        # A cell that is run again replaces what it drew before.
        self._figures = {key: figure for key, figure in self._figures.items() if figure.cell != self._cell}

    def _after_cell(self, result: Any) -> None:
        self._collect_figures()
        if self._source.startswith("workbook."):
            return
        failure = (result.error_before_exec or result.error_in_exec) if result else None
        error = f"{type(failure).__name__}: {failure}"[:300] if failure else ""
        self._likely_errors = {}
        if item := self._answering:
            self._errors[item] = error
            self._values.pop(item, None)
            self._superseded = set(self._values)
            # Defining a function should not run it: that waits for the check.
            if all(form["kind"] != "function" for form in self.specs[item]["answers"].values()):
                self._values[item] = self._read(item)
            return
        words = set(re.findall(r"\w+", self._source))
        for item, spec in self.specs.items():
            if item == self._about or words.intersection(spec["answers"]):
                self._superseded.discard(item)
                self._likely_errors[item] = error

    def _collect_figures(self) -> None:
        exercise = self.specs[self._about]["exercise"] if self._about else ""
        for snapshot in self._recorder.drain() if self._recorder else []:
            self._figures.pop(snapshot.key, None)
            self._figures[snapshot.key] = _Figure(snapshot.description, self._cell, exercise)
