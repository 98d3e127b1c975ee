"""Runs the instructor's own solution: to check it, to show it, and to fill the fit store."""

import copy
from dataclasses import dataclass, replace
from pathlib import Path

from graders.batch.paper import Paper, runner_version
from graders.batch.submission import RunsJobs, job_for, with_outputs
from graders.common.files import digest, write_atomically
from graders.common.results import Kind
from graders.course.folder import Course
from graders.grading.folders import files_digest
from graders.grading.plan import Plan, gather_answers, outputs_of, plan_run
from graders.grading.runner.confine import why_unavailable
from graders.grading.runner.job import Job
from graders.grading.verdicts import judge_notebook
from graders.scheme.cells import Notebook, Role, role


@dataclass(frozen=True)
class Solved:
    notebook: Notebook  # With its outputs.
    faults: list[str]


def solution_job(course: Course, paper: Paper, source: Notebook, pictures: bool) -> tuple[Plan, Job]:
    plan = plan_run(source, {item.id: item.spec() for item in paper.items()}, pictures)
    # Confined where possible, so that a solution which needs more than students get fails here first.
    confined = not course.options.unconfined and not why_unavailable()
    return plan, replace(job_for(course, plan, paper.files, confined), trusted=True)


def solve(course: Course, paper: Paper, source: Notebook, runner: RunsJobs) -> Solved:
    notebook = copy.deepcopy(source)
    plan, job = solution_job(course, paper, notebook, pictures=True)
    course.fits.mkdir(parents=True, exist_ok=True)
    results = runner.run(job)
    faults = [
        f"{cell['source'].strip().splitlines()[0][:60]!r} failed: {result.limit or result.error}"
        for cell, result in zip(plan.cells, results, strict=True)
        if (result.error or result.limit) and role(cell) in (Role.GIVEN, Role.PICTURE)
    ]
    faults += [
        f"{entry.item} is {entry.verdict.status}. {entry.verdict.message}"
        for entry in judge_notebook(course, paper, notebook, gather_answers(plan, results))
        if entry.kind != Kind.WRITTEN and entry.verdict.credit != 1
    ]
    if course.options.fit_store:
        write_atomically(_filled_marker(job), "")
    return Solved(with_outputs(notebook, plan, [outputs_of(result) for result in results], []), faults)


def fill_fit_store(job: Job, runner: RunsJobs) -> None:
    if not _filled_marker(job).exists():
        Path(job.fit_store).mkdir(parents=True, exist_ok=True)
        runner.run(job)
        write_atomically(_filled_marker(job), "")


def _filled_marker(job: Job) -> Path:
    files = files_digest({name: Path(path) for name, path in job.files.items()})
    solutions = [step.code for step in job.steps if step.is_answer or "SOLUTION" in step.code]
    return Path(job.fit_store) / f"filled-{digest(solutions, files, runner_version())}"
