"""Starts the warm interpreter and sends it jobs."""

import json
import os
import socket
import subprocess
import sys
from multiprocessing.connection import Connection
from pathlib import Path

from graders.grading.runner.job import Job, RunnerFailed, StepResult

PACKAGE = Path(__file__).resolve().parents[2]
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
_START = """
import sys
line, home, *libraries = sys.argv[1:]
sys.path.insert(0, home)
import graders
sys.path = sys.path[1:] + [path for path in libraries if path not in sys.path[1:]]
from graders.grading.runner.zygote import serve
serve(int(line))
"""


class Runner:
    """A line to the warm interpreter. Any number of processes and threads can share it."""

    def __init__(self, line: socket.socket) -> None:
        self.line = line

    def run(self, job: Job) -> list[StepResult]:
        # Each job gets its own socket, so the warm interpreter never holds one student's work for the next.
        ours, theirs = socket.socketpair()
        with Connection(ours.detach()) as connection:
            try:
                with theirs:
                    socket.send_fds(self.line, [b"j"], [theirs.fileno()])
                connection.send_bytes(job.dumps())
                reply = json.loads(connection.recv_bytes())
            except (EOFError, OSError) as error:
                raise RunnerFailed("the process that runs notebooks ended unexpectedly") from error
        if "failure" in reply:
            raise RunnerFailed(reply["failure"])
        return [StepResult(**result) for result in reply["results"]]


class WarmInterpreter:
    """A fresh Python with a clean environment and no reference code. It ends when its line is closed."""

    def __init__(self, state: Path) -> None:
        state.mkdir(parents=True, exist_ok=True)
        ours, theirs = socket.socketpair()
        libraries = [path for path in sys.path if Path(path).name in ("site-packages", "dist-packages")]
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _START, str(theirs.fileno()), str(PACKAGE.parent), *libraries],
                pass_fds=[theirs.fileno()],
                env=_environment(state),
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                start_new_session=True,
            )
        self.runner = Runner(ours)

    def close(self) -> None:
        self.runner.line.close()
        self._process.kill()
        self._process.wait()


def _environment(state: Path) -> dict[str, str]:
    environment = {
        **ONE_THREAD,
        "PATH": f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin",
        "LANG": "C.UTF-8",
        "PYTHONUTF8": "1",
        "PYTHONHASHSEED": "0",
        "MALLOC_ARENA_MAX": "2",
        "LOKY_MAX_CPU_COUNT": "1",
        "MPLBACKEND": "Agg",
        "MPLCONFIGDIR": str(state / "matplotlib"),
        "IPYTHONDIR": str(state / "ipython"),
        "NBGRADER_EXECUTION": "autograde",
        "PIP_NO_INDEX": "1",
        "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",
    }
    # Where scratch folders go, and where some installations find their shared libraries.
    return environment | {
        name: os.environ[name] for name in ("TMPDIR", "LD_LIBRARY_PATH") if name in os.environ
    }
