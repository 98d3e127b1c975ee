"""Starts the warm interpreter and sends it jobs."""

import json
import socket
import subprocess
from multiprocessing.connection import Connection, wait
from pathlib import Path

from graders.common.system import can_fork
from graders.grading.runner.job import Job, RunnerFailed, StepResult
from graders.grading.runner.launch import command_for, environment
from graders.grading.runner.readable import refuse_readable
from graders.grading.runner.unforked import run_unforked


class Runner:
    """A line to the warm interpreter. Any number of processes and threads can share it."""

    def __init__(self, line: socket.socket | None, state: Path) -> None:
        self.line = line  # None where there is no `fork`, and so no warm interpreter.
        self.state = state

    def run(self, job: Job) -> list[StepResult]:
        if job.confined:
            refuse_readable(job.secret_paths)
        if self.line is None:
            return run_unforked(job, self.state)
        # Each job gets its own socket, so the warm interpreter never holds one student's work for the next.
        ours, theirs = socket.socketpair()
        with Connection(ours.detach()) as connection:
            try:
                with theirs:
                    socket.send_fds(self.line, [b"j"], [theirs.fileno()])
                    # macOS can lose a socket that is closed on its way, so wait to hear that it has arrived.
                    # The line becomes readable only when the warm interpreter ends.
                    wait([connection, self.line])
                connection.recv_bytes()
                connection.send_bytes(job.dumps())
                reply = json.loads(connection.recv_bytes())
            except (EOFError, OSError) as error:
                raise RunnerFailed("the process that runs notebooks ended unexpectedly") from error
        if "failure" in reply:
            raise RunnerFailed(reply["failure"])
        return [StepResult(**result) for result in reply["results"]]


class WarmInterpreter:
    """A fresh Python that has imported the libraries. It ends when its line is closed."""

    def __init__(self, state: Path) -> None:
        state.mkdir(parents=True, exist_ok=True)
        self.runner = Runner(None, state)
        if not can_fork():
            return
        self.runner.line, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                command_for("zygote", "serve", theirs.fileno()),
                pass_fds=[theirs.fileno()],
                env=environment(state),
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                start_new_session=True,
            )

    def close(self) -> None:
        if self.runner.line:
            self.runner.line.close()
            self._process.kill()
            self._process.wait()
