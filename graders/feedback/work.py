"""One student's cells, outputs and plots, item by item, as HTML. Only `as_run` shows tests."""

from functools import cached_property

from markupsafe import Markup

from graders.common.results import Answers, Evidence, Kind
from graders.course.folder import Course
from graders.course.marks import Mark
from graders.feedback import markup
from graders.feedback.cells import CellRenderer
from graders.feedback.paper import Paper, read_if_there
from graders.grading.seen import is_own, own_cells
from graders.scheme import cells
from graders.scheme.cells import Cell, Role

_NOT_WORTH_READING = (Role.KIT, Role.RULES, Role.PICTURE, Role.SUMMARY)


class Work:
    def __init__(self, course: Course, paper: Paper, student: str, assignment: str, notebook: str) -> None:
        self._renderer = CellRenderer(paper.hidden_lines)
        self.answers_path = Answers.path(course.autograded, student, assignment, notebook)
        self.notebook_path = self.answers_path.with_name(f"{notebook}.ipynb")

    def html(self, mark: Mark) -> Markup:
        """Empty where the student wrote nothing."""
        own = self._cells_by_item.get(mark.item, [])
        if mark.kind is Kind.WRITTEN and mark.answer.strip() and not self._cells:
            return markup.student_cell(mark.answer)
        plots = self.plots(mark)
        parts = [self._own_cell(cell, with_images=not plots) for cell in own]
        return Markup("").join([*parts, *(markup.image(png, "The plot that was judged") for png in plots)])

    def everything(self) -> Markup:
        """All that the student wrote: in an instructor's own notebook, an answer can be anywhere."""
        return Markup("").join(self._own_cell(cell) for cell in self._cells if is_own(cell))

    def as_run(self) -> Markup:
        """The whole notebook, for staff. Empty if it could not be run."""
        shown = [cell for cell in self._cells if cells.role(cell) not in _NOT_WORTH_READING]
        return Markup("").join(map(self._any_cell, shown if self.answers_path.exists() else ()))

    def plots(self, mark: Mark) -> list[str]:
        """The figures that the judge looked at, as base64 PNG."""
        if not mark.verdict.figures:
            return []
        drawn = self.evidence(mark.item).figures
        return [drawn[index].png for index in mark.verdict.figures if index < len(drawn) and drawn[index].png]

    def evidence(self, item: str) -> Evidence:
        return self._answers.items.get(item, Evidence())

    @cached_property
    def _answers(self) -> Answers:
        return Answers.load(self.answers_path) if self.answers_path.exists() else Answers({})

    @cached_property
    def _cells(self) -> list[Cell]:
        return list(read_if_there(self.notebook_path)["cells"])

    @cached_property
    def _cells_by_item(self) -> dict[str, list[Cell]]:
        return own_cells({"cells": self._cells})

    def _own_cell(self, cell: Cell, with_images: bool = True) -> Markup:
        return Markup("") if cells.is_untouched(cell) else self._renderer.render(cell, with_images)

    def _any_cell(self, cell: Cell) -> Markup:
        if is_own(cell):
            return Markup('<div class="own">{}</div>').format(self._renderer.render(cell))
        if cell["cell_type"] == "markdown" and cells.nbgrader_info(cell).get("locked"):  # Repair restored it.
            return Markup('<div class="prose">{}</div>').format(markup.course_text(cell["source"]))
        return self._renderer.render(cell)
