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
from contextlib import chdir, nullcontext
from pathlib import Path
from types import FrameType, SimpleNamespace
from typing import Any, NoReturn

import joblib
import numpy as np
from matplotlib.figure import Figure

from graders.common.fit_store import try_serving
from graders.grading.runner import environment
from graders.grading.runner.downloads import Downloads
from graders.grading.runner.job import Job, Step
from graders.grading.runner.method_recorder import MethodRecorder, try_recording
from graders.grading.runner.older_libraries import OlderLibraries
from graders.grading.runner.replaying import OwnMethod
from graders.grading.runner.scratch import disk_used
from graders.grading.runner.shell import LimitReached, Outputs, Shell, error_output, stream
from graders.grading.runner.timekeeper import CHECK_SECONDS
from graders.grading.runner.transcript import MEGABYTE
from graders.kit.choosing import ValueReader
from graders.kit.figures import FigureRecorder
from graders.kit.figures.probe import require_readable_figures

INTERRUPT = getattr(signal, "SIGUSR1", signal.SIGINT)  # Windows has no SIGUSR1.
_SECONDS_TO_BE_FOUND = 10
_SEED = 2_029_173  # Unlike any seed that a task names or a student picks.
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
        self.shell.ast_transformers.append(environment.GuardImports())
        self.older_libraries = OlderLibraries()
        self.shell.ast_transformers.append(self.older_libraries)
        environment.ignore_display_backends()
        environment.show_plain_progress_bars()
        for try_patches in (require_readable_figures, try_recording, try_serving):
            try_patches()
        self.recorder = FigureRecorder(render=True)
        self.recorder.install()
        self.method = MethodRecorder()
        self.interruptible_from = math.inf
        joblib.parallel_config(backend="sequential")
        builtins.input = getpass.getpass = _no_input
        Figure.show = _nothing  # type: ignore[method-assign]
        self.shell.run_cell(_WARM_UP).raise_error()
        self.recorder.drain()

    def run(self, job: Job, skipped: Collection[int], channel: socket.socket) -> None:
        sys.path.insert(0, "")
        sys.stdout, sys.stderr = stream(self.shell, "stdout"), stream(self.shell, "stderr")
        signal.signal(INTERRUPT, self._interrupt)
        if self.shell.display_formatter and not job.trusted:
            self.shell.display_formatter.active_types = ["text/plain", "image/png", "image/jpeg"]
        random.seed(_SEED)
        np.random.seed(_SEED)
        self.folder, self.method.trusted = Path.cwd(), job.trusted
        code = "\n".join(step.code for step in job.steps)
        self.downloads, self.moved_files = Downloads(job.files, code), environment.MovedFiles(job.files)
        self.shell.user_ns["open"] = builtins.open  # IPython's own would pass the moved files by.
        environment.tidy_warnings()
        self.older_libraries.choose(job.older_libraries, code)
        # The self-check is for the student. Grading reads the answers itself.
        self.shell.user_ns["workbook"] = SimpleNamespace(
            check=_nothing, hint=_nothing, summary=_nothing, picture=lambda draw: draw(), folder=self.folder
        )
        stand_in = OwnMethod(job.own_method, self.method) if job.own_method else None
        if job.answers_only:
            self.recorder.uninstall()
        with self.method.recording(stand_in) if job.specs and not job.answers_only else nullcontext():
            self._take_all(job, skipped, channel)

    def _take_all(self, job: Job, skipped: Collection[int], channel: socket.socket) -> None:
        own_pid = os.getpid()
        seeded = _generator_state()
        reader = ValueReader(job.specs, self.shell.user_ns)
        for index, step in enumerate(job.steps):
            self.shell.outputs = Outputs(job.limits["output_mb"])
            report: dict[str, Any] = {"step": index, "figures": [], "answers": {}, "error": "", "limit": ""}
            if index not in skipped:
                # Code that catches an error may expect a file to be absent.
                may_lack_file = "except" in step.code or step.authors_error.startswith("FileNotFoundError")
                self.moved_files.start_cell(may_guess=not job.trusted and not may_lack_file)
                self.older_libraries.start_cell(step.authors_error)
                self._take(step, reader, report, job)
            if os.getpid() != own_pid:
                return  # The cell forked, and this is the copy.
            self._wait_if_disk_is_over(job)
            report |= {"outputs": self.shell.outputs.kept, "unseeded": _generator_state() != seeded}
            report["record"] = self.method.drain()
            channel.sendall(json.dumps(report).encode() + b"\n")

    def _take(self, step: Step, reader: ValueReader, report: dict[str, Any], job: Job) -> None:
        error: BaseException | None = None
        try:
            # An interrupt that arrives just too late for one cell must not stop the next.
            self.interruptible_from = time.monotonic() + job.limits["cell_seconds"] / 2
            report["answers"] = {item: reader.check(item, item) for item in step.read_first}
            if step.code:
                error = self._run_cell(step)
                report["figures"] = self._figures()
                report["answers"] |= reader.after_cell(step.code, bool(error), step.exercise, step.answers)
            if step.read:
                # The trial of a model on a few rows is not the student's doing.
                has_model = any(form["kind"] == "model" for form in job.specs[step.read]["answers"].values())
                with self.method.paused() if has_model else nullcontext():
                    report["answers"][step.read] = reader.check(step.read, step.exercise)
        except BaseException as raised:
            error = error or raised
        self.interruptible_from = math.inf
        report["limit"] = self.shell.outputs.limit or _limit_behind(error, job)
        if error is not None:
            output = error_output(error)
            self.shell.outputs.kept.append(output)
            report["error"] = f"{output['ename']}: {output['evalue']}".removesuffix(": ")
        refused = environment.NO_NETWORK if self.downloads.was_refused() else ""
        report["blocked"] = environment.blocked_by(error, self.folder) or refused or self.moved_files.guess

    def _wait_if_disk_is_over(self, job: Job) -> None:
        """The supervisor looks only now and then. It must find the files while their cell is running."""
        deadline = time.monotonic() + _SECONDS_TO_BE_FOUND
        while disk_used(self.folder) > job.limits["scratch_mb"] * MEGABYTE and time.monotonic() < deadline:
            time.sleep(CHECK_SECONDS)

    def _run_cell(self, step: Step) -> BaseException | None:
        # Given code must find the files that were handed out, wherever the student's code has moved to.
        with chdir(self.folder) if step.is_given else nullcontext():
            result = self.shell.run_cell(step.code, store_history=True)
        if step.gives_data:
            self.method.look_for_data(self.shell.user_ns.values())
        error: BaseException | None = result.error_before_exec or result.error_in_exec
        return error

    def _figures(self) -> list[dict[str, Any]]:
        return [
            {"key": s.key, "description": s.description, "png": base64.b64encode(s.png).decode()}
            for s in self.recorder.drain()
        ]

    def _interrupt(self, number: int, frame: FrameType | None) -> None:
        if time.monotonic() >= self.interruptible_from:
            raise LimitReached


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
