"""Grades one submission, doing only what has changed. It writes autograded/, but never the gradebook."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from enum import IntEnum
from pathlib import Path
from typing import Any, Protocol

from graders.batch.paper import Paper
from graders.common.files import digest, file_digest, is_disk_trouble, write_atomically
from graders.common.results import Answers, Kind
from graders.course.folder import Course
from graders.course.gradebook.writer import GradedNotebook, Judged, Keys
from graders.grading.folders import (
    TIMESTAMP_FILE,
    read_folder,
    read_timestamp,
    within_size,
)
from graders.grading.plan import Plan, gather_answers, outputs_of, plan_run
from graders.grading.repair import Unreadable, repair
from graders.grading.runner.job import Job, StepResult
from graders.grading.runner.transcript import MEGABYTE
from graders.grading.verdicts import all_for_review, judge_notebook
from graders.scheme.cells import Notebook, grade_id


class RunsJobs(Protocol):
    def run(self, job: Job) -> list[StepResult]: ...


class Effort(IntEnum):
    NONE = 0
    JUDGED = 1  # From stored answers, with no student code run.
    RUN = 2


@dataclass(frozen=True)
class Task:
    student: str
    assignment: str
    stored: Mapping[str, Keys]  # By notebook.
    doubted: bool  # The gradebook holds an item that awaits review, so judging it again may settle it.


@dataclass
class Graded:
    task: Task
    effort: Effort = Effort.NONE
    timestamp: datetime | None = None
    notebooks: list[GradedNotebook] = field(default_factory=list)  # Empty when nothing has changed.
    failure: str = ""  # The grader's own, and so worth another try.


def job_for(course: Course, plan: Plan, files: Mapping[str, Path], confined: bool) -> Job:
    course_folders = (course.source, course.solutions, course.submitted, course.autograded, course.feedback)
    return Job(
        steps=plan.steps,
        specs={item: {"answers": spec["answers"]} for item, spec in plan.specs.items()},
        files={name: str(path) for name, path in files.items()},
        limits=course.limits.as_dict(),
        confined=confined,
        secret_paths=[str(path) for path in (course.root, course.gradebook, *course_folders)],
        fit_store=str(course.fits) if course.options.fit_store else "",
    )


@dataclass(frozen=True)
class Grader:
    course: Course
    papers: Mapping[str, Sequence[Paper]]  # By assignment.
    runner: RunsJobs
    confined: bool
    dry_run: bool

    def grade(self, task: Task) -> Graded:
        outcome = Graded(task)
        papers = self.papers[task.assignment]
        try:
            handed = read_folder(self.course.submitted / task.student / task.assignment)
            notes = _read_time(outcome, handed.stamp)
        except OSError as error:
            outcome.failure = f"its folder could not be read ({error.strerror})"
            outcome.notebooks = [self._failed(paper, outcome.failure) for paper in papers]
            return outcome
        states = {paper.name: digest(paper.state_key, handed.stamped_digest) for paper in papers}
        current = all(self._holds(task, paper, states[paper.name]) for paper in papers)
        if current and not task.doubted:
            return outcome
        for paper in papers:
            try:
                graded = self._grade_notebook(outcome, paper, handed.files, handed.work_digest)
                keys = replace(graded.keys, state=states[paper.name], work=handed.stamped_digest)
                graded = replace(graded, keys=keys)
            except Exception as error:
                if is_disk_trouble(error):
                    raise
                outcome.failure = str(error) or type(error).__name__
                graded = self._failed(paper, outcome.failure)
            outcome.notebooks.append(replace(graded, notes=[*graded.notes, *notes]))
            notes = []
        outcome.effort = max(outcome.effort, Effort.NONE if current else Effort.JUDGED)
        return outcome

    def _holds(self, task: Task, paper: Paper, state: str) -> bool:
        stored = task.stored.get(paper.name, Keys())
        return stored.state == state and (not stored.answers or self._is_intact(task, paper))

    def _is_intact(self, task: Task, paper: Paper) -> bool:
        notebook, answers = self._paths(task, paper)
        return (
            notebook.exists() and answers.exists() and file_digest(answers) == task.stored[paper.name].answers
        )

    def _paths(self, task: Task, paper: Paper) -> tuple[Path, Path]:
        answers = Answers.path(self.course.autograded, task.student, task.assignment, paper.name)
        return answers.with_name(f"{paper.name}.ipynb"), answers

    def _failed(self, paper: Paper, failure: str) -> GradedNotebook:
        cause = f"This was not graded, through no fault in the work: {failure}."
        return GradedNotebook(paper.name, all_for_review(paper, cause, ""), Keys())

    def _grade_notebook(
        self, outcome: Graded, paper: Paper, files: Mapping[str, Path], work: str
    ) -> GradedNotebook:
        task = outcome.task
        notebook_path, answers_path = self._paths(task, paper)
        siblings = [other.name for other in self.papers[task.assignment] if other is not paper]
        try:
            folder = self.course.submitted / task.student / task.assignment
            repaired = repair(folder, paper.name, paper.master, siblings)
        except Unreadable as cause:
            if not self.dry_run:
                notebook_path.unlink(missing_ok=True)
                answers_path.unlink(missing_ok=True)
            return GradedNotebook(paper.name, all_for_review(paper, str(cause), work), Keys())

        plan = plan_run(repaired.notebook, {item.id: item.spec() for item in paper.items()})
        own_files = within_size(files, self.course.limits.file_mb * MEGABYTE)
        job = job_for(self.course, plan, {**_clear_of(own_files, paper.files), **paper.files}, self.confined)
        plots = [spec.get("plot") is not None for spec in plan.specs.values()]
        tests = [slot.item for slot in paper.slots if slot.kind == Kind.TEST]
        run_key = digest(
            paper.setting_key, work, [asdict(step) for step in job.steps], job.specs, plots, tests
        )
        if task.stored.get(paper.name, Keys()).run == run_key and self._is_intact(task, paper):
            answers, outputs = Answers.load(answers_path), _stored_outputs(notebook_path)
        else:
            results = self.runner.run(job)
            outcome.effort = Effort.RUN
            answers, outputs = gather_answers(plan, results), [outputs_of(result) for result in results]

        judged = judge_notebook(self.course, paper, repaired.notebook, answers)
        notes = list(repaired.notes)
        if left_out := sorted(set(files) - set(own_files)):
            notes.append(f"Too large to place beside the notebook when it ran: {ascii(left_out[:5])[1:-1]}.")
        if self.dry_run:
            return GradedNotebook(paper.name, judged, Keys(), notes)
        # Stale answers go first, so that a run which is cut off here cannot pair them with the new notebook.
        if outcome.effort == Effort.RUN:
            answers_path.unlink(missing_ok=True)
        write_atomically(notebook_path, json.dumps(with_outputs(repaired.notebook, plan, outputs, judged)))
        write_atomically(answers_path, answers.dumps())
        return GradedNotebook(paper.name, judged, Keys(run=run_key, answers=file_digest(answers_path)), notes)


def with_outputs(
    notebook: Notebook, plan: Plan, outputs: Sequence[list[dict[str, Any]]], judged: Sequence[Judged]
) -> Notebook:
    """Fill in the plan's cells. A workbook test cell shows its verdict, for those who mark in formgrader."""
    verdicts = {entry.item: entry.verdict for entry in judged if entry.kind == Kind.AUTO}
    for count, (cell, shown) in enumerate(zip(plan.cells, outputs, strict=False), start=1):
        if verdict := verdicts.get(grade_id(cell)):
            text = f"{verdict.status}. {verdict.message}".strip()
            shown = [{"output_type": "stream", "name": "stdout", "text": text}]
        cell["execution_count"] = count
        cell["outputs"] = [{**o, "execution_count": count} if "execution_count" in o else o for o in shown]
    return notebook


def _stored_outputs(path: Path) -> list[list[dict[str, Any]]]:
    return [cell["outputs"] for cell in json.loads(path.read_bytes())["cells"] if cell.get("execution_count")]


def _clear_of(files: Mapping[str, Path], taken: Mapping[str, Path]) -> dict[str, Path]:
    """The files whose places the instructor's files do not need, as a file or as a folder."""
    return {
        name: path
        for name, path in files.items()
        if not any(Path(name).is_relative_to(other) or Path(other).is_relative_to(name) for other in taken)
    }


def _read_time(outcome: Graded, stamp: Path | None) -> list[str]:
    try:
        outcome.timestamp = read_timestamp(stamp) if stamp else None
    except ValueError as error:
        return [f"The time in {TIMESTAMP_FILE} was not used: {error}."]
    return []
