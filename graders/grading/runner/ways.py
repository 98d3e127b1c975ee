"""Chooses how to confine by trying each way for real. What a kernel says it can do is not always true."""

import json
import os
import socket
import sys
import time
from collections.abc import Callable
from pathlib import Path

from graders.grading.runner.child import Way, start_child
from graders.grading.runner.gates import Gate, Listener, Tracer
from graders.grading.runner.landlock import Landlock
from graders.grading.runner.own_user import OwnUser
from graders.grading.runner.readable import PACKAGE

WAYS = (
    Way(Landlock, Listener),
    Way(Landlock, Tracer),
    Way(OwnUser, Listener),
    Way(OwnUser, Tracer),
    Way(OwnUser, Gate),
)
_LIMITS = {"processes": 8, "file_mb": 1, "memory_mb": 256, "notebook_seconds": 10}
_MOST_SECONDS = 60
_WORKED = "worked"


def choose() -> tuple[Way | None, dict[str, str]]:
    """The first way that works, and why each one before it did not."""
    failures: dict[str, str] = {}
    if sys.platform != "linux":
        return None, failures
    for way in WAYS:
        try:
            way.enclosure.prepare()
        except OSError as error:
            failures[way.enclosure.name] = _cause(error)
            continue
        try:
            _try(way)
            return way, failures
        except Exception as error:
            failures[describe(way)] = _cause(error)
    return None, failures


def describe(way: Way) -> str:
    return f"{way.enclosure.name}, with {way.gate.name}"


def report() -> None:
    """Print the choice as JSON. `confine.choice` runs this in a process of its own."""
    way, failures = choose()
    print(json.dumps({"way": describe(way) if way else "", "failures": failures}))


def _cause(error: Exception) -> str:
    return str(error).removeprefix("the submission could not be confined: ") or type(error).__name__


def _try(way: Way) -> None:
    try:
        import pyseccomp  # noqa: F401
    except (ImportError, OSError, RuntimeError) as error:
        raise OSError("it needs libseccomp (the libseccomp2 package on Debian and Ubuntu)") from error
    way.program()
    deadline = time.monotonic() + _MOST_SECONDS
    with start_child(way, _LIMITS, {}, _trial) as child:
        child.tree.measure()
        while not child.tree.wait([child.reports.fileno()], 1):
            if time.monotonic() > deadline:
                raise OSError("a trial did not finish")
        if (outcome := child.reports.recv(1000).decode()) != _WORKED:
            raise OSError(outcome or "a trial process was ended")


def _trial(reports: socket.socket, fits: socket.socket) -> None:
    """In the child. What honest code needs must work, and a sample of what is forbidden must not."""
    forbidden: dict[str, Callable[[], object]] = {
        "read the graders package": (PACKAGE / "__init__.py").read_bytes,
        "list other jobs' folders": lambda: list(Path("..").iterdir()),
        "change Python's library": lambda: os.close(os.open(os.__file__, os.O_WRONLY)),
        "open a socket": lambda: socket.socket().close(),
        "signal its supervisor": lambda: os.kill(os.getppid(), 0),
    }
    try:
        Path(os.__file__).read_bytes()
        Path("own").write_text("own")
        if not (pid := os.fork()):
            os._exit(0)
        os.kill(pid, 0)
        os.waitpid(pid, 0)
        leaks = [f"a trial could {name}" for name, attempt in forbidden.items() if _succeeds(attempt)]
        reports.sendall((leaks[0] if leaks else _WORKED).encode())
    except OSError as error:
        reports.sendall(f"ordinary work failed in a trial: {error}".encode())


def _succeeds(attempt: Callable[[], object]) -> bool:
    try:
        attempt()
    except OSError:
        return False
    return True
