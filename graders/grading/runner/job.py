"""What the runner is asked to do, and what it reports. Both cross process borders as JSON."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, Protocol

GUESSED_TABLE = "it reads a table that was not handed in, for which the handed-out one stood in"
ALSO = "_also_"  # Before an answer's name, in a replay: the other answers that its hidden test accepts.


@dataclass(frozen=True)
class Step:
    """One cell to run, or one item's answers to read."""

    code: str = ""
    exercise: str = ""
    answers: str = ""  # For an answer cell, its item.
    is_given: bool = False
    gives_data: bool = False  # The instructor wrote it, so the tables that it leaves are the task's.
    read: str = ""  # The item whose answers are read here.
    read_first: list[str] = field(default_factory=list)  # Items with no test cell, read before the code runs.
    authors_error: str = ""  # In its saved output. Nothing is done here to get around that error.


@dataclass(frozen=True)
class Job:
    steps: list[Step]
    specs: dict[str, dict[str, Any]]  # Answer forms by item. They hold no answer.
    files: dict[str, str]  # Name in the scratch folder -> file to copy there.
    limits: dict[str, float]
    confined: bool
    secret_paths: list[str]  # The job is refused if one of these lies where it could be read.
    fit_store: str = ""
    trusted: bool = False  # The instructor's solution: may fill the fit store, and keeps HTML output.
    # Readable in place, and linked from the scratch folder.
    data_folders: list[str] = field(default_factory=list)
    older_libraries: list[str] = field(default_factory=list)  # Those that its author may have had older.
    own_method: dict[str, Any] = field(default_factory=dict)  # For a replay: see `replaying.OwnMethod`.
    answers_only: bool = False  # No figure or record is wanted: see `grading.hidden_inputs`.

    def dumps(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    @classmethod
    def loads(cls, data: bytes) -> "Job":
        fields = json.loads(data)
        return cls(**{**fields, "steps": [Step(**step) for step in fields["steps"]]})


@dataclass
class StepResult:
    outputs: list[dict[str, Any]] = field(default_factory=list)  # In nbformat's shape.
    figures: list[dict[str, Any]] = field(default_factory=list)  # Each has a key, a description and a png.
    answers: dict[str, dict[str, Any]] = field(default_factory=dict)  # By item, then by name.
    error: str = ""
    limit: str = ""
    unseeded: bool = False
    blocked: str = ""  # What the code lacked in this environment, if that is why it failed.
    record: list[dict[str, Any]] = field(default_factory=list)  # See `method_recorder`.


class RunsJobs(Protocol):
    def run(self, job: Job) -> list[StepResult]: ...


class RunnerFailed(Exception):
    """The runner itself failed. This says nothing about the student's work."""
