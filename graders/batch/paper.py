"""Everything that is the same for every submission of one notebook."""

from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path

from graders.common.errors import WorkbookError
from graders.common.files import digest, file_digest
from graders.common.results import Kind
from graders.course.folder import HOUSING_ASSIGNMENT, Course
from graders.exercises import items_of
from graders.grading.folders import files_digest, files_in
from graders.grading.runner.client import PACKAGE
from graders.scheme.cells import Notebook, Slot, slots
from graders.scheme.items import Item

_LIBRARIES = ("numpy", "pandas", "scikit-learn", "matplotlib")


@dataclass(frozen=True)
class Paper:
    assignment: str
    name: str
    master: Notebook
    slots: list[Slot]
    files: dict[str, Path]  # What the instructor hands out with it.
    setting_key: str  # What decides a run's answers, apart from the submission and the cells.
    state_key: str  # What decides the marks, apart from the submission.

    def items(self) -> list[Item]:
        known = items_of(self.assignment)
        wanted = [slot.item for slot in self.slots if slot.kind == Kind.AUTO]
        if unknown := [item for item in wanted if item not in known]:
            raise WorkbookError(
                f"{self.assignment} has no item {unknown[0]!r}. Restore that test cell's id in source/, "
                "or delete the cell."
            )
        return [known[item] for item in wanted]


def paper_for(course: Course, assignment: str, name: str, master: Notebook) -> Paper:
    language = master["metadata"].get("kernelspec", {}).get("language", "python")
    if language.casefold() != "python":
        raise WorkbookError(
            f"{assignment}/{name} is a notebook in {language}. Only Python can be graded here."
        )
    handed_out = files_in(course.source / assignment)
    files = {file: path for file, path in handed_out.items() if not file.endswith(".ipynb")}
    if assignment == HOUSING_ASSIGNMENT:
        files[course.housing.name] = course.housing
    setting_key = digest(files_digest(files), course.limits.as_dict(), runner_version())
    state_key = digest(setting_key, master, course.tolerances.as_dict(), _code_digest("."))
    return Paper(assignment, name, master, slots(master), files, setting_key, state_key)


@cache
def runner_version() -> str:
    """Changes when the same notebook could give other answers."""
    return digest(_code_digest("kit"), _code_digest("grading/runner"), [version(name) for name in _LIBRARIES])


@cache
def _code_digest(folder: str) -> str:
    return digest([file_digest(path) for path in sorted((PACKAGE / folder).rglob("*.py"))])
