"""Inside the confined process: runs the steps, and reports outputs, figures and answers as JSON."""

import base64
import builtins
import errno
import getpass
import json
import math
import os
import random
import signal
import socket
import sys
import time
from collections.abc import Collection
from types import FrameType, SimpleNamespace
from typing import Any, NoReturn

import joblib
import numpy as np
from matplotlib.figure import Figure

from graders.grading.runner.job import Job, Step
from graders.grading.runner.shell import LimitReached, Outputs, Shell, Stream, error_output
from graders.kit.answers import read_answers
from graders.kit.figures import FigureRecorder

INTERRUPT = getattr(signal, "SIGUSR1", signal.SIGINT)  # Windows has no SIGUSR1.
_SEED = 2_029_173  # Unlike any seed that a task names or a student picks.
_UNSET = object()
# Libraries import and cache much on first use, which every fork would otherwise repeat.
_WARM_UP = """
def warm_up():
    import matplotlib.pyplot as plt, pandas, sklearn.tree
    plt.plot([0, 1], label="line"); plt.legend(); plt.colorbar(plt.imshow([[0, 1]])); plt.title("Title")
    table = pandas.DataFrame({"x": [0, 1]})
    sklearn.tree.DecisionTreeClassifier(random_state=0).fit(table, table["x"]).predict(table)
warm_up()
del warm_up
"""


class Session:
    """Made once in the warm interpreter. Each fork calls `run` on its own copy."""

    def __init__(self) -> None:
        self.shell = Shell.start()
        self.recorder = FigureRecorder(render=True)
        self.recorder.install()
        self.interruptible_from = math.inf
        joblib.parallel_config(backend="sequential")
        builtins.input = getpass.getpass = _no_input
        Figure.show = _nothing  # type: ignore[method-assign]
        self.shell.run_cell(_WARM_UP).raise_error()
        self.recorder.drain()
        # The self-check is for the student. Grading reads the answers itself.
        self.shell.user_ns["workbook"] = SimpleNamespace(
            check=_nothing, hint=_nothing, summary=_nothing, picture=lambda draw: draw()
        )

    def run(self, job: Job, skipped: Collection[int], channel: socket.socket) -> None:
        sys.path.insert(0, "")
        sys.stdout, sys.stderr = Stream(self.shell, "stdout"), Stream(self.shell, "stderr")
        signal.signal(INTERRUPT, self._interrupt)
        if self.shell.display_formatter and not job.trusted:
            self.shell.display_formatter.active_types = ["text/plain", "image/png", "image/jpeg"]
        random.seed(_SEED)
        np.random.seed(_SEED)
        self._take_all(job, skipped, channel)

    def _take_all(self, job: Job, skipped: Collection[int], channel: socket.socket) -> None:
        own_pid = os.getpid()
        seeded = _generator_state()
        reader = _AnswerReader(job, self.shell.user_ns)
        for index, step in enumerate(job.steps):
            self.shell.outputs = Outputs(job.limits["output_mb"])
            report: dict[str, Any] = {"step": index, "figures": [], "answers": {}, "error": "", "limit": ""}
            if index not in skipped:
                self._take(step, reader, report, job)
            if os.getpid() != own_pid:
                return  # The cell forked, and this is the copy.
            report |= {"outputs": self.shell.outputs.kept, "unseeded": _generator_state() != seeded}
            channel.sendall(json.dumps(report).encode() + b"\n")

    def _take(self, step: Step, reader: "_AnswerReader", report: dict[str, Any], job: Job) -> None:
        error: BaseException | None = None
        try:
            # An interrupt that arrives just too late for one cell must not stop the next.
            self.interruptible_from = time.monotonic() + job.limits["cell_seconds"] / 2
            reader.forget(step.forget)
            if step.code:
                result = self.shell.run_cell(step.code, store_history=True)
                error = result.error_before_exec or result.error_in_exec
                report["figures"] = self._figures()
            report["answers"] = reader.after(step)
        except BaseException as raised:
            error = error or raised
        self.interruptible_from = math.inf
        report["limit"] = self.shell.outputs.limit or _limit_behind(error, job)
        if error is not None:
            output = error_output(error)
            self.shell.outputs.kept.append(output)
            report["error"] = f"{output['ename']}: {output['evalue']}".removesuffix(": ")

    def _figures(self) -> list[dict[str, Any]]:
        return [
            {"key": s.key, "description": s.description, "png": base64.b64encode(s.png).decode()}
            for s in self.recorder.drain()
        ]

    def _interrupt(self, number: int, frame: FrameType | None) -> None:
        if time.monotonic() >= self.interruptible_from:
            raise LimitReached


class _AnswerReader:
    def __init__(self, job: Job, namespace: dict[str, Any]) -> None:
        self.specs = job.specs
        self.namespace = namespace
        self.seen = {name: _UNSET for spec in job.specs.values() for name in spec["answers"]}
        self.set_by_answer_cell: set[str] = set()
        self.missing: dict[str, set[str]] = {}

    def forget(self, names: Collection[str]) -> None:
        """Working left over from another exercise is no answer to this one."""
        for name in self.set_by_answer_cell.intersection(names):
            self.namespace.pop(name, None)
            self.seen[name] = _UNSET

    def after(self, step: Step) -> dict[str, dict[str, Any]]:
        changed = {name for name, value in self.seen.items() if self.namespace.get(name, _UNSET) is not value}
        self.seen |= {name: self.namespace.get(name, _UNSET) for name in changed}
        self.set_by_answer_cell -= changed
        if step.is_answer:
            self.set_by_answer_cell |= changed
        wanted = {item: self.missing.get(item, set()) & changed for item in step.supplies}
        if step.read:
            wanted[step.read] = self.missing[step.read] = set(self.specs[step.read]["answers"])
        found = {}
        for item, names in wanted.items():
            if names:
                values = {name: self.namespace[name] for name in names if name in self.namespace}
                found[item] = read_answers(self.specs[item], values)
                self.missing[item] = self.missing[item] - set(found[item])
        return found


def _limit_behind(error: BaseException | None, job: Job) -> str:
    if isinstance(error, MemoryError) or (isinstance(error, OSError) and error.errno == errno.ENOMEM):
        return f"it asked for more than {job.limits['memory_mb']:g} MB of memory"
    if isinstance(error, OSError) and error.errno == errno.EFBIG:
        return f"it wrote a file of more than {job.limits['file_mb']:g} MB"
    if (isinstance(error, BlockingIOError) and error.errno == errno.EAGAIN) or (
        isinstance(error, RuntimeError) and error.args == ("can't start new thread",)
    ):
        return f"it started more than {job.limits['processes']:g} processes or threads"
    return ""


def _generator_state() -> bytes:
    _, key, position, *_ = np.random.get_state()
    return np.append(key, position).tobytes()


def _no_input(*args: Any, **kwargs: Any) -> NoReturn:
    raise EOFError("nobody is at the keyboard while work is graded, so input() cannot be used")


def _nothing(*args: Any, **kwargs: Any) -> None:
    pass
