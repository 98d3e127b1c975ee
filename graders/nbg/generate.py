"""Calls nbgrader to make a gradebook and to release an assignment."""

import copy
import io
import logging
import os
import sys
import tempfile
from contextlib import chdir, suppress
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.api import Gradebook
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import ClearHiddenTests, ClearMarkScheme, IncludeHeaderFooter

from graders.common.errors import WorkbookError
from graders.course.folder import Course
from graders.nbg.wiring import RELEASE_STAGES
from graders.scheme.cells import Notebook


def create_gradebook(course: Course) -> None:
    # nbgrader starts `alembic` by name, which fails in an environment that has not been activated.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    with tempfile.TemporaryDirectory(dir=course.gradebook.parent, prefix=".") as folder:
        draft = Path(folder) / course.gradebook.name
        Gradebook(f"sqlite:///{draft}", course.course_id).close()
        if not course.gradebook.exists():
            draft.rename(course.gradebook)


def generate_assignment(course: Course, assignment: str, into: Path) -> None:
    """Write the students' version to `into`/ASSIGNMENT, and record the assignment in the gradebook."""
    if not course.gradebook.exists():
        create_gradebook(course)
    config = copy.deepcopy(course.config)
    config.GenerateAssignment.setdefault("preprocessors", RELEASE_STAGES)
    config.CourseDirectory.update(
        root=str(course.root),
        assignment_id=assignment,
        notebook_id="*",
        release_directory=str(into),
        db_url=f"sqlite:///{course.gradebook}",
    )
    errors = io.StringIO()
    log = logging.Logger("generate_assignment", logging.ERROR)
    log.addHandler(logging.StreamHandler(errors))
    converter = GenerateAssignment(CourseDirectory(config=config), config=config, log=log, force=True)
    with suppress(NbGraderException):
        converter.start()
        return
    raise WorkbookError(f"nbgrader could not release {assignment}. {_without_frames(errors.getvalue())}")


def without_hidden_tests(course: Course, notebook: Notebook) -> Notebook:
    return _through(course, notebook, ClearHiddenTests, ClearMarkScheme)


def with_header_and_footer(course: Course, notebook: Notebook) -> Notebook:
    with chdir(course.root):
        return _through(course, notebook, IncludeHeaderFooter)


def _through(course: Course, notebook: Notebook, *stages: Any) -> Notebook:
    for stage in stages:
        notebook = stage(config=course.config).preprocess(nbformat.from_dict(notebook), {})[0]
    return notebook


def _without_frames(log: str) -> str:
    noise = (" ", "Traceback", "There was an error", "Please see")
    return " ".join(line for line in log.splitlines() if line and not line.startswith(noise))
