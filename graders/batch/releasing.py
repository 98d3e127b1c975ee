"""From source/ to release/ and solutions/, once the solution has earned full marks."""

import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import nbformat

from graders.authoring.generated import refresh_generated
from graders.batch.grading import Progress, cores, course_lock
from graders.batch.paper import Paper, paper_for
from graders.batch.preparing import ensure_housing
from graders.batch.solution import Solved, solve
from graders.common.errors import WorkbookError
from graders.common.files import write_atomically
from graders.course.folder import HOUSING_ASSIGNMENT, Course
from graders.exercises import filled_of
from graders.grading.runner.client import Runner, WarmInterpreter
from graders.grading.runner.job import RunnerFailed
from graders.nbg.generate import generate_assignment, with_header_and_footer, without_hidden_tests
from graders.scheme.cells import Notebook, is_solution, read_notebook, without_markers


def release_assignments(course: Course, assignments: Sequence[str], progress: Progress) -> None:
    with course_lock(course, progress), closing(WarmInterpreter(course.cache / "runner")) as warm:
        if HOUSING_ASSIGNMENT in assignments:
            ensure_housing(course)
        papers = [
            _paper(course, assignment, name)
            for assignment in assignments
            for name in course.notebooks(assignment)
        ]
        solved = _solve_all(course, papers, warm.runner, progress)
        faults = [
            f"  {paper.assignment}/{paper.name}: {fault}"
            for paper, result in zip(papers, solved, strict=True)
            for fault in result.faults
        ]
        if faults:
            raise WorkbookError(
                "\n".join(
                    ["Nothing was released, because a solution in source/ does not earn full marks:", *faults]
                )
            )
        for assignment in assignments:
            generate_assignment(course, assignment, course.release)
        for paper, result in zip(papers, solved, strict=True):
            _write_solution(course, paper, result.notebook)


def _paper(course: Course, assignment: str, name: str) -> Paper:
    source = with_header_and_footer(course, read_notebook(course.source / assignment / f"{name}.ipynb"))
    refresh_generated(source, filled_of(assignment).values(), course.tolerances)
    return paper_for(course, assignment, name, source)


def _solve_all(course: Course, papers: Sequence[Paper], runner: Runner, progress: Progress) -> list[Solved]:
    solved: list[Solved] = []
    with ThreadPoolExecutor(cores()) as pool:
        try:
            for result in pool.map(lambda paper: solve(course, paper, paper.master, runner), papers):
                solved.append(result)
                progress.count(len(solved), len(papers))
        except RunnerFailed as error:
            raise WorkbookError(f"Nothing was released, because {error}.") from error
    return solved


def _write_solution(course: Course, paper: Paper, executed: Notebook) -> None:
    notebook = without_hidden_tests(course, executed)
    for cell in filter(is_solution, notebook["cells"]):
        cell["source"] = without_markers(cell["source"])
    folder = course.solutions / paper.assignment
    write_atomically(folder / f"{paper.name}.ipynb", nbformat.writes(notebook) + "\n")
    for name, path in paper.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / name)
