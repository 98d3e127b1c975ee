"""One grading run. This process is the only one that writes the gradebook."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any

from filelock import FileLock, Timeout

from graders.batch.paper import Paper
from graders.batch.preparing import on_a_copy_of_the_gradebook, prepare_papers, solution_jobs
from graders.batch.solution import fill_fit_store
from graders.batch.submission import Graded, Grader, Task
from graders.batch.summary import Summary
from graders.batch.workers import Workers, worker_processes, worker_threads
from graders.common.errors import WorkbookError
from graders.common.results import Status
from graders.course.folder import Course
from graders.course.gradebook.book import Book
from graders.course.gradebook.penalties import apply_penalties
from graders.course.gradebook.writer import record_submission, stored_keys
from graders.course.late import policy
from graders.grading.runner.client import WarmInterpreter
from graders.grading.runner.confine import why_unavailable
from graders.grading.runner.job import RunnerFailed


@dataclass(frozen=True)
class Options:
    jobs: int | None = None
    scheduler: str = ""
    unconfined: bool = False
    dry_run: bool = False
    rerun: bool = False
    feedback: bool = True


class Progress:
    """Hears how a run is going. This one keeps quiet."""

    def say(self, text: str) -> None:
        pass

    def count(self, done: int, total: int) -> None:
        pass


def grade_course(
    course: Course,
    assignments: Sequence[str],
    is_chosen: Callable[[str], bool],
    options: Options,
    progress: Progress | None = None,
) -> Summary:
    progress = progress or Progress()
    confined = not (options.unconfined or course.options.unconfined)
    if confined and not options.scheduler:
        _require_confinement()
    policy(course)  # A bad late setting stops the run before any work is done.
    handed_in = _handed_in(course, assignments, is_chosen)
    if not handed_in:
        return Summary()
    with ExitStack() as stack:
        stack.enter_context(course_lock(course, progress))
        if not options.scheduler:
            # It imports its libraries while the rest is made ready.
            runner = stack.enter_context(closing(WarmInterpreter(course.cache / "runner"))).runner
        if options.dry_run:
            course = stack.enter_context(on_a_copy_of_the_gradebook(course))
        papers = prepare_papers(course, list(dict.fromkeys(assignment for _, assignment in handed_in)))
        solutions = solution_jobs(course, papers) if course.options.fit_store else []
        if options.scheduler:
            from graders.batch.cluster import Cluster

            cluster = stack.enter_context(closing(Cluster(options.scheduler, solutions, progress.say)))
            grader = Grader(course, papers, cluster, confined, options.dry_run)
            workers = stack.enter_context(worker_threads(grader, options.jobs or cluster.width()))
        else:
            try:
                for job in solutions:
                    fill_fit_store(job, runner)
            except RunnerFailed as error:
                raise WorkbookError(f"Nothing was graded, because {error}.") from error
            grader = Grader(course, papers, runner, confined, options.dry_run)
            workers = stack.enter_context(
                worker_processes(grader, min(options.jobs or cores(), len(handed_in)))
            )
        book = stack.enter_context(Book(course))
        return _Run(course, book, workers, options, progress).grade(_longest_first(handed_in, papers))


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def course_lock(course: Course, progress: Progress) -> Iterator[None]:
    course.cache.mkdir(exist_ok=True)
    lock = FileLock(course.cache / "grading.lock")
    try:
        lock.acquire(timeout=2)
    except Timeout:
        progress.say("Another run is at work in this course. Waiting for it to finish.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


class _Run:
    def __init__(
        self, course: Course, book: Book, workers: Workers, options: Options, progress: Progress
    ) -> None:
        self.course = course
        self.book = book
        self.workers = workers
        self.options = options
        self.progress = progress
        self.summary = Summary()

    def grade(self, handed_in: Sequence[tuple[str, str]]) -> Summary:
        # The gradebook cannot hold a name that is not valid text.
        misnamed = {
            student for student, _ in handed_in if student.encode(errors="replace").decode() != student
        }
        self.summary.failures += [f"{name}: rename this folder in submitted/" for name in misnamed]
        tasks = (
            self._task(student, assignment) for student, assignment in handed_in if student not in misnamed
        )
        pending: set[Future[Any]] = set()
        done = 0
        try:
            # Only a few are in flight, so memory stays flat however large the class is.
            while pending := pending | {
                self.workers.grade(task)
                for task in islice(tasks, max(0, 3 * self.workers.count - len(pending)))
            }:
                self.progress.count(done, len(handed_in))
                finished, pending = wait(pending, return_when=FIRST_COMPLETED)
                for result in (future.result() for future in finished):
                    if isinstance(result, Graded):
                        pending.update(self._record(result))
                        done += 1
                    elif result:
                        self.summary.failures.append(result)
        except BrokenExecutor as error:
            raise WorkbookError(
                "A worker process was killed, perhaps for want of memory. Finished work is kept: "
                "run the command again, with fewer --jobs."
            ) from error
        self.progress.count(done, len(handed_in))
        return self.summary

    def _task(self, student: str, assignment: str) -> Task:
        stored = {} if self.options.rerun else stored_keys(self.book, student, assignment)
        marks = self.book.marks(assignment, student=student)
        return Task(student, assignment, stored, any(m.verdict.status == Status.NEEDS_REVIEW for m in marks))

    def _record(self, outcome: Graded) -> list[Future[str]]:
        student, assignment = outcome.task.student, outcome.task.assignment
        before = []
        if outcome.notebooks:
            before = list(self.book.marks(assignment, student=student))
            repriced = record_submission(self.book, student, assignment, outcome.timestamp, outcome.notebooks)
            self.summary.repriced.update(repriced)
        apply_penalties(self.course, self.book, assignment, student)
        (submission,) = self.book.submissions(assignment, student)
        self.summary.add(outcome, before, submission)
        wants_page = self.options.feedback and not self.options.dry_run
        return [self.workers.write_feedback(student, assignment)] if wants_page else []


def _require_confinement() -> None:
    if reason := why_unavailable():
        raise WorkbookError(
            f"Submissions cannot be confined on this machine: {reason}. Either grade in a container built "
            "from the project's Containerfile, or accept that students' code runs with all your rights and "
            "pass --unconfined (for nbgrader's own commands, set c.Workbook.unconfined = True)."
        )


def _handed_in(
    course: Course, assignments: Sequence[str], is_chosen: Callable[[str], bool]
) -> list[tuple[str, str]]:
    students = sorted(path.name for path in course.submitted.glob("[!.]*") if is_chosen(path.name))
    return [
        (student, assignment)
        for assignment in assignments
        for student in students
        if (course.submitted / student / assignment).is_dir()
    ]


def _longest_first(
    handed_in: Sequence[tuple[str, str]], papers: dict[str, list[Paper]]
) -> list[tuple[str, str]]:
    """Items that fit models take the time. Starting with them keeps every core busy to the end."""
    fits = {
        name: sum(bool(item.setups) for p in group for item in p.items()) for name, group in papers.items()
    }
    return sorted(handed_in, key=lambda entry: -fits[entry[1]])
