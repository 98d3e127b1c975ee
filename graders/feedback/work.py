"""One student's cells, outputs and plots, item by item, as HTML. Test cells are never among them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from markupsafe import Markup

from graders.common.results import Answers, Evidence, Kind
from graders.course.folder import Course
from graders.course.marks import Mark
from graders.feedback import markup
from graders.feedback.paper import Paper, read_if_there
from graders.scheme import cells
from graders.scheme.cells import Cell, Role

MOST_OUTPUTS = 12
MOST_PRINTED = 4000
_MOST_IN_TABLE = 50_000
_TERMINAL_COLOURS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


class Work:
    def __init__(self, course: Course, paper: Paper, student: str, assignment: str, notebook: str) -> None:
        self.paper = paper
        self.answers_path = Answers.path(course.autograded, student, assignment, notebook)
        self.notebook_path = self.answers_path.with_name(f"{notebook}.ipynb")

    def html(self, mark: Mark) -> Markup:
        """Empty where the student wrote nothing."""
        own = self._cells_by_item.get(mark.item, [])
        if mark.kind is Kind.WRITTEN and mark.answer.strip() and not self._cells:
            return markup.student_cell(mark.answer)
        plots = self.plots(mark)
        parts = [part for cell in own for part in self._cell(cell, with_images=not plots)]
        return Markup("").join([*parts, *(markup.image(png, "The plot that was judged") for png in plots)])

    def everything(self) -> Markup:
        """All that the student wrote: in an instructor's own notebook, an answer can be anywhere."""
        own = filter(_is_own, self._cells)
        return Markup("").join(part for cell in own for part in self._cell(cell, with_images=True))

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
        found: dict[str, list[Cell]] = defaultdict(list)
        # An instructor's own cells name no item: a test takes the work above it, a task the work around it.
        above: list[Cell] = []
        task, tested = "", False
        for cell in self._cells:
            kind, named = cells.kind(cell), cells.workbook_info(cell).get("item")
            own = _is_own(cell)
            if own and (named or kind):
                found[named or cells.grade_id(cell)].append(cell)
                task = ""
            elif own:
                above, tested = [*([] if tested else above), cell], False
                found[task].append(cell)
            elif kind and not named:
                found[cells.grade_id(cell)] += [] if tested and kind is Kind.WRITTEN else above
                task, tested = (cells.grade_id(cell) if kind is Kind.WRITTEN else ""), True
        return found

    def _cell(self, cell: Cell, with_images: bool) -> Iterator[Markup]:
        if cells.is_untouched(cell) or not cell["source"].strip():
            return
        if cell["cell_type"] != "code":
            yield markup.student_cell(cell["source"])
            for name, bundle in list(cell.get("attachments", {}).items())[:MOST_OUTPUTS]:
                yield _picture(bundle, name)
            return
        yield markup.code(cell["source"])
        outputs = cell.get("outputs", [])
        shown = [self._output(output, with_images) for output in outputs[:MOST_OUTPUTS]]
        if len(outputs) > MOST_OUTPUTS:
            shown.append(markup.preformatted(f"… and {len(outputs) - MOST_OUTPUTS:,} more outputs"))
        if any(shown):
            yield Markup('<div class="output">{}</div>').format(Markup("").join(shown))

    def _output(self, output: dict[str, Any], with_images: bool) -> Markup:
        data = output.get("data", {})
        if picture := _picture(data, "A figure drawn by this cell"):
            return picture if with_images else Markup("")
        page = _joined(data.get("text/html"))
        if 'class="dataframe"' in page and len(page) <= _MOST_IN_TABLE:
            return markup.table(self._without_tests(page))
        if output["output_type"] == "error":
            # Not the traceback: it quotes the lines that it passed through, which can be a hidden test's.
            text = f"{output['ename']}: {output['evalue']}"
        else:
            text = _joined(output.get("text") or data.get("text/markdown") or data.get("text/plain"))
        text = self._without_tests(_TERMINAL_COLOURS.sub("", text))
        return markup.preformatted(text, MOST_PRINTED) if text.strip() else Markup("")

    def _without_tests(self, text: str) -> str:
        """A warning, or IPython's history, can quote a test that ran earlier."""
        for line in self.paper.hidden_lines:
            text = text.replace(line, "[hidden test]")
        return text


def _is_own(cell: Cell) -> bool:
    return cells.is_solution(cell) or cells.role(cell) == Role.ADDED


def _picture(bundle: dict[str, Any], description: str) -> Markup:
    for kind in ("image/png", "image/jpeg"):
        if kind in bundle:
            return markup.image(_joined(bundle[kind]), description, kind)
    return Markup("")


def _joined(text: object) -> str:
    return "".join(map(str, text)) if isinstance(text, list) else str(text or "")
