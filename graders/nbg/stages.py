"""The workbook's stages in `nbgrader generate_assignment`."""

import copy
from pathlib import Path
from typing import Any

from nbgrader.preprocessors import ClearMarkScheme, ClearSolutions, NbGraderPreprocessor, SaveCells

from graders.authoring.generated import refresh_generated
from graders.course.folder import Course
from graders.course.gradebook.book import Book
from graders.course.gradebook.structure import record_structure
from graders.exercises import filled_of
from graders.nbg.masters import save_master
from graders.scheme.cells import Role, role, workbook_info


def course_of(converter: Any) -> Course:
    """The course as an nbgrader converter sees it, with any options from its command line."""
    config = copy.deepcopy(converter.config)
    config.CourseDirectory.update(converter.coursedir.trait_values(config=True))
    return Course(Path(converter.coursedir.root), config)


class PrepareWorkbookCells(NbGraderPreprocessor):
    """Drops the worked explanations, and prints today's points and tolerances."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        nb.cells = [cell for cell in nb.cells if role(cell) != Role.EXPLANATION]
        nb.metadata.get("workbook", {}).pop("built", None)  # A digest of the answers.
        refresh_generated(
            nb,
            filled_of(resources["nbgrader"]["assignment"]).values(),
            course_of(self.parent.parent).tolerances,
        )
        return nb, resources


class ClearSolutionsToStubs(ClearSolutions):
    """Gives each workbook answer cell its own starting code."""

    code_stub: dict[str, str]

    def preprocess_cell(self, cell: Any, resources: Any, cell_index: int) -> Any:
        usual = self.code_stub
        if stub := workbook_info(cell).get("stub"):
            self.code_stub = {resources["language"]: stub}
        try:
            return super().preprocess_cell(cell, resources, cell_index)
        finally:
            self.code_stub = usual


class SaveCellsKeepingMarks(SaveCells):
    """Unlike nbgrader's stage, this lets items be added or removed after work has been graded."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        course = course_of(self.parent.parent)
        assignment, name = resources["nbgrader"]["assignment"], resources["nbgrader"]["notebook"]
        with Book(course) as book:
            record_structure(book, course, assignment, name, nb)
        master, _ = ClearMarkScheme(parent=self.parent).preprocess(copy.deepcopy(nb), resources)
        save_master(course, assignment, name, master)
        return nb, resources
