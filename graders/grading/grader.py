"""Grades a notebook by a key: repair, run, judge. It needs no course and no gradebook."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from graders.common.bounds import TooHeavy, bounded
from graders.common.files import digest
from graders.common.results import Answers, Judged, Kind
from graders.common.settings import Limits, Tolerances
from graders.common.software import runner_digest
from graders.grading.folders import within_size
from graders.grading.hidden_inputs import run_in_full
from graders.grading.plan import Plan, gather_answers, outputs_of, plan_run
from graders.grading.repair import Repaired, Unreadable, repair
from graders.grading.repair.saved import SavedRun
from graders.grading.replay.store import ReplayStore
from graders.grading.runner.job import Job, RunsJobs
from graders.grading.runner.transcript import MEGABYTE
from graders.grading.their_run import compare_runs, for_a_person, maybe_older, without_shared_failures
from graders.grading.verdicts import all_for_review, for_review, judge_notebook
from graders.grading.versions import VersionDoubt, fitting_version, version_handed_in
from graders.kit.forms import without_inputs
from graders.scheme.cells import Notebook, grade_id
from graders.scheme.key import Key, KeyNotebook

Outputs = Sequence[list[dict[str, Any]]]  # For each step of a plan.

_UNSOUND = (
    "The grading software has changed since this was set, and no longer agrees with the solution. "
    "A person will mark this."
)


@dataclass(frozen=True)
class Prepared:
    """A notebook that is ready to run."""

    keyed: KeyNotebook  # Of the version that it is judged by.
    notebook: Notebook
    plan: Plan
    job: Job
    notes: Sequence[str] = ()
    doubt: VersionDoubt | None = None
    may_be_doubted: bool = False
    saved: SavedRun = field(default_factory=SavedRun)


@dataclass(frozen=True)
class Grader:
    """One assignment's key, with the settings to grade it under."""

    key: Key
    tolerances: Tolerances
    limits: Limits
    confined: bool = True
    secret_paths: Sequence[Path] = ()
    fit_store: Path | None = None
    students_files: Sequence[str] = ()  # Handed out, but the student's own copy is the one to run.
    ignored: Sequence[str] = ()  # Patterns of submitted files that are not placed beside the notebook.
    unsound: frozenset[tuple[str, str]] = field(default=frozenset())  # Version and item: see `checked`.
    data_folders: Sequence[Path] = ()  # Readable in place.
    replay_store: Path | None = None
    # By "VERSION/NOTEBOOK" and item: today's record of the solution's method. See `checked`.
    records: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    def prepare(
        self, folder: Path, files: Mapping[str, Path], name: str, dealt: str = "", accepted: str = ""
    ) -> Prepared:
        """Find and repair notebook `name` among a student's files. Raises `Unreadable`.

        `dealt` is the version that they were given, if known. `accepted` is one that a person has settled on.
        """
        keyed = self.key.versions.get(accepted or dealt, self.key.first).notebooks[name]
        repaired = self._repair(folder, keyed)
        doubt = None
        if not accepted and len(self.key.versions) > 1:
            found, doubt = version_handed_in(repaired.path, keyed, dealt)
            if found is not keyed:
                keyed, repaired = found, self._repair(folder, found)

        own = {file: path for file, path in files.items() if not self._is_ignored(file)}
        placed = within_size(own, self.limits.file_mb * MEGABYTE)
        given = {file: path for file, path in self.key.files.items() if file not in self.students_files}
        notes = list(repaired.notes)
        if left_out := sorted(set(own) - set(placed)):
            notes.append(f"Too large to place beside the notebook when it ran: {ascii(left_out[:5])[1:-1]}.")
        plan = plan_run(repaired.notebook, keyed.specs)
        job = self._job(plan, {**_clear_of(placed, given), **given})
        failed = {name: f"{c.error}: {c.message}" for name, c in repaired.saved.cells.items() if c.error}
        steps = [
            replace(step, authors_error=failed.get(cell["id"], ""))
            for cell, step in zip(plan.cells, plan.steps, strict=True)
        ]
        job = replace(job, steps=steps, older_libraries=maybe_older(repaired.saved))
        return Prepared(keyed, repaired.notebook, plan, job, notes, doubt, not accepted, repaired.saved)

    def prepare_solution(self, keyed: KeyNotebook, pictures: bool = False) -> Prepared:
        notebook = copy.deepcopy(keyed.source)
        plan = plan_run(notebook, keyed.specs, pictures)
        return Prepared(
            keyed, notebook, plan, replace(self._job(plan, self._solutions_files(keyed)), trusted=True)
        )

    def replays(self, keyed: KeyNotebook, runner: RunsJobs) -> ReplayStore:
        """Not trusted as the solution's own run is, since a student's values steer them."""
        job = self._job(Plan([], [], {}), self._solutions_files(keyed) | self.key.private_files)
        return ReplayStore(runner, job, f"{self.key.digest} {keyed.version.name}", self.replay_store)

    def _solutions_files(self, keyed: KeyNotebook) -> dict[str, Path]:
        notebooks = keyed.version.notebooks
        return {f"{name}.ipynb": notebooks[name].path("source.ipynb") for name in notebooks} | self.key.files

    def run_digest(self, prepared: Prepared, work: str) -> str:
        """Changes when running the notebook again could give other answers. `work` is the files' digest."""
        given = {file: self.key.index["files"][f"files/{file}"] for file in self.key.files}
        plots = [spec.get("plot") is not None for spec in prepared.plan.specs.values()]
        tests = [slot.item for slot in prepared.keyed.slots if slot.kind == Kind.TEST]
        steps = [asdict(step) for step in prepared.job.steps]
        placed = [list(prepared.job.files), self.students_files, prepared.job.data_folders]
        asked = [prepared.job.specs, [spec["answers"] for spec in prepared.plan.specs.values()]]
        return digest(runner_digest(), given, placed, prepared.job.limits, work, steps, asked, plots, tests)

    def judge(
        self, prepared: Prepared, answers: Answers, runner: RunsJobs | None, solution: Answers | None = None
    ) -> tuple[list[Judged], VersionDoubt | None]:
        """`runner` replays the solution. `solution` stands in for the key's, while the key is being made."""
        try:
            with bounded():
                return self._judge(prepared, answers, runner, solution)
        except TooHeavy as cost:
            cause = f"Judging these answers took {cost}. A person will mark them."
            return all_for_review(prepared.keyed, cause, digest(answers.dumps())), None

    def _judge(
        self, prepared: Prepared, answers: Answers, runner: RunsJobs | None, solution: Answers | None
    ) -> tuple[list[Judged], VersionDoubt | None]:
        keyed, doubt = prepared.keyed, prepared.doubt
        replays = self.replays(keyed, runner) if runner else None

        def judge(answers: Answers) -> list[Judged]:
            solved = solution or self._solved(keyed)
            return judge_notebook(keyed, prepared.notebook, answers, self.tolerances, solved, replays)

        judged = judge(answers)
        if prepared.may_be_doubted and not doubt:
            doubt = fitting_version(keyed, answers, judged, self.tolerances)
        if doubt:
            return for_review(judged, doubt.message, doubt.items), doubt
        judged = for_a_person(judged, answers, judge)
        short = {entry.item for entry in judged if entry.verdict.credit != 1}
        unsound = {item for version, item in self.unsound if version == keyed.version.name}
        return for_review(judged, _UNSOUND, keyed.version.drifted | (unsound & short)), None

    def _solved(self, keyed: KeyNotebook) -> Answers:
        stored, records = keyed.solution, self.records.get(f"{keyed.version.name}/{keyed.name}", {})
        renewed = {item: replace(stored.items[item], record=records[item]) for item in records}
        return replace(stored, items={**stored.items, **renewed})

    def checked(self, runner: RunsJobs) -> "Grader":
        """Run the solutions under today's software, and distrust the items that they no longer pass.

        Otherwise a library that splits or fits differently would mark every right answer as wrong.
        The record of their method is taken from this run too, so that it names rows as students' records do.
        """
        unsound, records = set(), {}
        for letter in self.key.letters:
            for keyed in self.key.versions[letter].notebooks.values():
                prepared = self.prepare_solution(keyed, pictures=True)  # As replays number their steps.
                answers = run(prepared, runner)[0]
                both = [item for item in keyed.solution.items if item in answers.items]
                records[f"{letter}/{keyed.name}"] = {item: answers.items[item].record for item in both}
                judged, _ = replace(self, records=records).judge(prepared, answers, None)
                unsound |= {
                    (letter, j.item) for j in judged if j.kind != Kind.WRITTEN and j.verdict.credit != 1
                }
        return replace(self, unsound=frozenset(unsound), records=records)

    def _repair(self, folder: Path, keyed: KeyNotebook) -> Repaired:
        siblings = [other for other in self.key.notebook_names if other != keyed.name]
        master = keyed.master
        try:
            with bounded(refuse_allocations=True):
                return repair(folder, keyed.name, master, siblings)
        except TooHeavy as cost:
            raise Unreadable(
                f"Reading the notebook took {cost}. Clear its outputs and any very long cells."
            ) from None

    def _is_ignored(self, file: str) -> bool:
        return any(fnmatch(part, pattern) for part in Path(file).parts for pattern in self.ignored)

    def _job(self, plan: Plan, files: Mapping[str, Path]) -> Job:
        return Job(
            steps=plan.steps,
            specs={
                item: {"answers": without_inputs(spec["answers"]), "own": "own" in spec}
                for item, spec in plan.specs.items()
            },
            files={name: str(path) for name, path in files.items()},
            limits=self.limits.as_dict(),
            confined=self.confined,
            secret_paths=[str(path) for path in (self.key.folder, *self.secret_paths)],
            data_folders=list(map(str, self.data_folders)),
            fit_store=str(self.fit_store or ""),
        )


def run(prepared: Prepared, runner: RunsJobs) -> tuple[Answers, Outputs]:
    plan, saved = prepared.plan, prepared.saved
    results = without_shared_failures(plan, run_in_full(plan, prepared.job, runner), saved)
    answers = compare_runs(plan, results, saved, gather_answers(plan, results))
    return answers, [outputs_of(result) for result in results]


def with_outputs(prepared: Prepared, outputs: Outputs, judged: Sequence[Judged] = ()) -> Notebook:
    """Fill in the cells that ran. A workbook test cell shows its verdict, for formgrader."""
    verdicts = {entry.item: entry.verdict for entry in judged if entry.kind == Kind.AUTO}
    for count, (cell, shown) in enumerate(zip(prepared.plan.cells, outputs, strict=False), start=1):
        if verdict := verdicts.get(grade_id(cell)):
            text = f"{verdict.status}. {verdict.message}".strip()
            shown = [{"output_type": "stream", "name": "stdout", "text": text}]
        cell["execution_count"] = count
        cell["outputs"] = [{**o, "execution_count": count} if "execution_count" in o else o for o in shown]
    return prepared.notebook


def _clear_of(files: Mapping[str, Path], taken: Mapping[str, Path]) -> dict[str, Path]:
    """The files whose places the instructor's files do not need, as a file or as a folder."""
    return {
        name: path
        for name, path in files.items()
        if not any(Path(name).is_relative_to(other) or Path(other).is_relative_to(name) for other in taken)
    }
