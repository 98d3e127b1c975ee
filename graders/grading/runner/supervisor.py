"""Runs one job in a confined child, holds it to its limits, and starts again past a cell that kills it."""

import json
import os
import select
import shutil
import signal
import socket
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from multiprocessing.connection import Connection
from pathlib import Path

from graders.grading.runner import confine
from graders.grading.runner.job import Job, RunnerFailed, StepResult
from graders.grading.runner.processes import ProcessTree, adopt_orphans
from graders.grading.runner.scratch import disk_used, scratch_folder
from graders.grading.runner.session import INTERRUPT, Session
from graders.grading.runner.transcript import MEGABYTE, Garbled, Transcript

_CHECK_SECONDS = 0.2
_GRACE_SECONDS = 2  # Between asking a cell to stop and killing its process.


def serve_job(connection: Connection, session: Session) -> None:
    job = Job.loads(connection.recv_bytes())
    try:
        adopt_orphans()
        reply: dict[str, object] = {"results": [asdict(step) for step in _run(job, session, connection)]}
    except Exception as error:
        reply = {"failure": str(error) or type(error).__name__}
    connection.send_bytes(json.dumps(reply).encode())


def _run(job: Job, session: Session, connection: Connection) -> list[StepResult]:
    transcript = Transcript(job)
    deadline = time.monotonic() + job.limits["notebook_seconds"]
    while not transcript.finished and time.monotonic() < deadline:
        with scratch_folder() as scratch:
            _copy_in(job.files, scratch)
            transcript.restart()
            _Attempt(job, transcript, scratch, deadline).run(session, connection)
    transcript.give_up(_out_of_time(job))
    return transcript.results


def _copy_in(files: Mapping[str, str], scratch: Path) -> None:
    for name, origin in files.items():
        (scratch / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(origin, scratch / name)


def _out_of_time(job: Job) -> str:
    return f"the notebook ran for more than {job.limits['notebook_seconds']:g} seconds in all"


class _Attempt:
    """One process's pass through the notebook. It ends at the last step, or at one that is fatal."""

    def __init__(self, job: Job, transcript: Transcript, scratch: Path, deadline: float) -> None:
        self.job = job
        self.transcript = transcript
        self.scratch = scratch
        self.deadline = deadline
        self.interrupted_step: int | None = None

    def run(self, session: Session, connection: Connection) -> None:
        events, child_end = socket.socketpair()
        pid = os.fork()
        if pid == 0:
            try:
                events.close()
                connection.close()
                if confine.enter(self.job, self.scratch, child_end):
                    session.run(self.job, self.transcript.skipped, child_end)
            finally:
                os._exit(0)
        child_end.close()
        with events, ProcessTree(pid, int(self.job.limits["processes"])) as tree:
            tree.gate = confine.wait_for_entry(events)
            try:
                self._watch(tree, events, connection)
            except Garbled as problem:
                self.transcript.fatal(limit=str(problem))

    def _watch(self, tree: ProcessTree, events: socket.socket, connection: Connection) -> None:
        next_check = time.monotonic() + _CHECK_SECONDS
        watched = [connection.fileno(), events.fileno(), *([] if tree.gate is None else [tree.gate])]
        while not self.transcript.finished:
            # Asked first: a process that reports and then ends must have its reports read.
            ended = tree.has_ended()
            ready = select.select(watched, [], [], 0 if ended else _CHECK_SECONDS)[0]
            if connection.fileno() in ready:
                raise RunnerFailed("the grading run was stopped")
            if events.fileno() in ready:
                data = events.recv(MEGABYTE)
                if not data:
                    return self._crashed(tree)
                self.transcript.feed(data)
            elif ended:
                return self._crashed(tree)
            if tree.gate in ready and not tree.answer_request():
                self.transcript.note_limit(f"it started more than {tree.most} processes or threads")
            if time.monotonic() >= next_check and not self.transcript.finished:
                if exceeded := self._exceeded_limit(tree):
                    return self.transcript.fatal(limit=exceeded)
                next_check = time.monotonic() + _CHECK_SECONDS

    def _crashed(self, tree: ProcessTree) -> None:
        if tree.killed_by() == signal.SIGKILL:
            self.transcript.fatal(limit="the system ended it, most likely for want of memory")
        else:
            self.transcript.fatal(error="Python itself crashed or was told to exit")

    def _exceeded_limit(self, tree: ProcessTree) -> str:
        limits, now = self.job.limits, time.monotonic()
        if now > self.deadline:
            return _out_of_time(self.job)
        if tree.memory_used() > limits["memory_mb"] * MEGABYTE + tree.memory_at_start:
            return f"it used more than {limits['memory_mb']:g} MB of memory"
        if disk_used(self.scratch, tree.pids()) > limits["scratch_mb"] * MEGABYTE:
            return f"it wrote more than {limits['scratch_mb']:g} MB of files, or too many of them"
        overdue = now - self.transcript.step_started - limits["cell_seconds"]
        too_slow = f"a cell ran for more than {limits['cell_seconds']:g} seconds"
        if overdue > 0 and self.interrupted_step != self.transcript.position:
            # An interrupt keeps the variables that later cells need.
            self.interrupted_step = self.transcript.position
            self.transcript.note_limit(too_slow)
            with suppress(ProcessLookupError):
                os.kill(tree.pid, INTERRUPT)
        return too_slow if overdue > _GRACE_SECONDS else ""
