"""Makes a course ready to grade: its gradebook, its data and its masters."""

import copy
import sqlite3
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from graders.batch.paper import Paper, paper_for
from graders.batch.solution import solution_job
from graders.common.errors import WorkbookError
from graders.course.folder import HOUSING_ASSIGNMENT, Course
from graders.course.gradebook.book import Book
from graders.course.gradebook.structure import ensure_gradebook, record_structure
from graders.grading.runner.job import Job
from graders.nbg.masters import masters_of
from graders.scheme.cells import read_notebook


def prepare_papers(course: Course, assignments: Sequence[str]) -> dict[str, list[Paper]]:
    ensure_gradebook(course)
    if HOUSING_ASSIGNMENT in assignments:
        ensure_housing(course)
    papers: dict[str, list[Paper]] = {}
    for assignment in assignments:
        masters = masters_of(course, assignment)
        with Book(course) as book:
            for name, master in masters.items():
                record_structure(book, course, assignment, name, master)
        papers[assignment] = [paper_for(course, assignment, name, master) for name, master in masters.items()]
    return papers


def ensure_housing(course: Course) -> None:
    if not course.housing.exists():
        from graders.exercises import provide_housing

        try:
            provide_housing(course, None)
        except WorkbookError as error:
            raise WorkbookError(
                f"{HOUSING_ASSIGNMENT} needs its data, which could not be downloaded. "
                "Add a copy with `workbook init . --housing FILE`."
            ) from error


def solution_jobs(course: Course, papers: dict[str, list[Paper]]) -> list[Job]:
    """The solutions that fit a model."""
    jobs = []
    for paper in (paper for group in papers.values() for paper in group):
        source = read_notebook(course.source / paper.assignment / f"{paper.name}.ipynb")
        jobs.append(solution_job(course, paper, source, pictures=False)[1])
    course.fits.mkdir(parents=True, exist_ok=True)
    return [job for job in jobs if any("sklearn" in step.code for step in job.steps)]


@contextmanager
def on_a_copy_of_the_gradebook(course: Course) -> Iterator[Course]:
    with tempfile.TemporaryDirectory(dir=course.cache) as folder:
        duplicate = Path(folder) / course.gradebook.name
        if course.gradebook.exists():
            with Book(course) as book, closing(sqlite3.connect(duplicate)) as target:
                book.db.backup(target)
        config = copy.deepcopy(course.config)
        config.CourseDirectory.db_url = f"sqlite:///{duplicate}"
        yield Course(course.root, config)
