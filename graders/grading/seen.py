"""What a TA sees of each answer, as digests. A person's mark belongs to that, and to nothing else."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from graders.common.files import digest
from graders.common.results import Kind
from graders.scheme import cells
from graders.scheme.cells import Cell, Notebook, Role

_NOT_RUN = (Role.KIT, Role.PICTURE, Role.SUMMARY)


@dataclass(frozen=True)
class Seen:
    cells: str  # The student's own text, pasted pictures and code for the item.
    result: str = ""  # The values and plots that came of it.
    code: str = ""  # All the code and files that could have shaped the result.

    def is_same_answer(self, other: "Seen") -> bool:
        """A result that differs only by chance, such as a plot of random numbers, is no new answer."""
        return self.cells == other.cells and (self.result == other.result or self.code == other.code)


def is_own(cell: Cell) -> bool:
    return cells.is_solution(cell) or cells.role(cell) == Role.ADDED


def own_cells(notebook: Notebook) -> dict[str, list[Cell]]:
    """The student's cells, by item."""
    found: dict[str, list[Cell]] = defaultdict(list)
    # An instructor's own cells name no item: a test takes the work above it, a task the work around it.
    above: list[Cell] = []
    task, tested = "", False
    for cell in notebook["cells"]:
        kind, named = cells.kind(cell), cells.workbook_info(cell).get("item")
        own = is_own(cell)
        if own and not kind and "tests" in cells.workbook_info(cell):
            above, tested, task = [*([] if tested else above), cell], False, ""
        elif own and (named or kind):
            found[named or cells.grade_id(cell)].append(cell)
            task = ""
        elif own:
            above, tested = [*([] if tested else above), cell], False
            found[task].append(cell)
        elif kind and (not named or any(named in cells.items_of(other) for other in above)):
            found[cells.grade_id(cell)][:0] = [] if tested and kind is Kind.WRITTEN else above
            task, tested = (cells.grade_id(cell) if kind is Kind.WRITTEN else ""), True
    return found


def seen_in(notebook: Notebook, results: Mapping[str, str], other_files: str, work: str) -> dict[str, Seen]:
    """For a notebook as it ran. `results` has a digest of each item's answer values.

    `other_files` is a digest of the files beside the notebook, and `work` of all that was handed in.
    """
    by_item, code = own_cells(notebook), _code_up_to(notebook, other_files)
    seen = {}
    for cell in notebook["cells"]:
        if (item := cells.grade_id(cell)) not in results:
            continue
        own = by_item[item]
        if cells.nbgrader_info(cell).get("task"):  # Its answer can be anywhere.
            own = [other for other in notebook["cells"] if not cells.nbgrader_info(other).get("locked")]
        # The judge reads no output of a cell that a person marks, but that person does.
        outputs = [_outputs(other) for other in own] if cells.kind(cell) is Kind.WRITTEN else []
        # Of a lost cell, a TA sees only the damaged file.
        content = (
            work if any(map(cells.why_lost, own)) else [part for other in own for part in _content(other)]
        )
        seen[item] = Seen(_short(content), _short(results[item], outputs), code[_scope(cell)])
    return seen


def _content(cell: Cell) -> list[object]:
    """Without the white space that editors change."""
    if cells.is_untouched(cell):
        return []
    if cell["cell_type"] == "code":
        return [line.rstrip() for line in cell["source"].splitlines() if line.strip()]
    pictures = (data for bundle in cell.get("attachments", {}).values() for data in bundle.values())
    return [*cell["source"].split(), *sorted("".join("".join(data).split()) for data in pictures)]


def _outputs(cell: Cell) -> list[object]:
    return [[output.get(part) for part in ("text", "data", "evalue")] for output in cell.get("outputs", [])]


def _code_up_to(notebook: Notebook, other_files: str) -> dict[str, str]:
    """A digest of the code from the top to the end of each exercise, or else to each graded cell."""
    found, so_far = {}, other_files
    for cell in notebook["cells"]:
        is_test = cells.kind(cell) in (Kind.AUTO, Kind.TEST)
        if cell["cell_type"] == "code" and not is_test and cells.role(cell) not in _NOT_RUN:
            so_far = _short(so_far, _content(cell))
        found[_scope(cell)] = so_far
    return found


def _scope(cell: Cell) -> str:
    return str(cells.workbook_info(cell).get("exercise") or cells.grade_id(cell))


def _short(*parts: object) -> str:
    return digest(*parts)[:20]
