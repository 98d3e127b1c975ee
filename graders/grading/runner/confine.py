"""Whether, and how, this machine can confine submissions. This module can be imported on any system."""

import json
import sys
from dataclasses import dataclass
from functools import cache

from graders.common.errors import WorkbookError
from graders.common.system import can_fork
from graders.grading.runner.launch import run_module


@dataclass(frozen=True)
class Choice:
    way: str  # Empty if no way works.
    failures: dict[str, str]  # Why each way that was tried first did not work.


@cache
def choice() -> Choice:
    if sys.platform != "linux" or not can_fork():
        return Choice("", {"Landlock, or a user for each job": "it needs Linux"})
    # A new process, because trying means forking, and the caller may have threads.
    trial = run_module("ways", "report")
    if trial.returncode:
        last_words = trial.stderr.strip().rpartition("\n")[2] or f"exit code {trial.returncode}"
        return Choice("", {"The trial": last_words})
    return Choice(**json.loads(trial.stdout))


def why_unavailable() -> str:
    """Why submissions cannot be confined on this machine. Empty if they can."""
    return "" if choice().way else "; ".join(f"{way}: {why}" for way, why in choice().failures.items())


def require_confinement() -> None:
    if reason := why_unavailable():
        raise WorkbookError(
            f"Submissions cannot be confined on this machine ({reason}). Either grade in a container built "
            "from the project's Containerfile, as docs/confinement.md shows, or accept that students' code "
            "runs with all your rights and pass --unconfined (for nbgrader's own commands, set "
            "c.Workbook.unconfined = True)."
        )
