"""A submission's processes: measures them, lets them signal only each other, and ends them all."""

import os
import resource
import select
import signal
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from graders.grading.runner import libc
from graders.grading.runner.enclosure import Enclosure
from graders.grading.runner.gates import Gate

_THREADS_TOO = 0x40000000 if sys.platform == "linux" else 0  # __WALL


def _adopt_orphans() -> bool:
    """Keep a process that leaves its parent, as a daemon does, among this one's descendants."""
    with suppress(OSError):  # gVisor may not be able to.
        if sys.platform == "linux":
            libc.prctl(libc.PR_SET_CHILD_SUBREAPER, 1)
            return True
    return False


class ProcessTree:
    """Every descendant of the supervisor. `pid` is the one that runs the notebook."""

    def __init__(self, pid: int, most: int, enclosure: Enclosure, gate: Gate) -> None:
        self.pid = pid
        self.most = most
        self.enclosure = enclosure
        self.gate = gate
        self.overcrowded = False  # The gate has refused a fork.
        self._adopts = _adopt_orphans()
        self._supervisor = psutil.Process()
        self._memory_at_start: int = self._supervisor.memory_info().rss
        self._status: int | None = None

    def end(self) -> None:
        self.most = 0
        self.gate.close()
        # The whole group at once first, since without a gate its members can still fork.
        with suppress(OSError):
            os.killpg(self.pid, signal.SIGKILL)
        while self._reap() or self._members():
            for process in self._members():
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            time.sleep(0.002)

    def wait(self, descriptors: Sequence[int], seconds: float) -> list[int]:
        """Wait for the descriptors while answering the gate. Returns those that are readable, if any."""
        gate = [] if self.gate.descriptor is None else [self.gate.descriptor]
        ready = select.select([*descriptors, *gate], [], [], seconds)[0]
        if self.gate.descriptor in ready:
            self.gate.answer(self._decide)
        self._reap()
        return [descriptor for descriptor in ready if descriptor in descriptors]

    def has_ended(self) -> bool:
        return self._status is not None

    def killed_by(self) -> int | None:
        """The signal that ended the main process, whose channel has just closed."""
        for _ in range(200):
            self._reap()
            if self.has_ended():
                break
            time.sleep(0.005)
        return os.WTERMSIG(self._status) if self._status and os.WIFSIGNALED(self._status) else None

    def measure(self) -> "Usage":
        members = self._members()
        with self.enclosure.inspecting():
            usage = Usage(members)
        usage.memory -= self._memory_at_start
        return usage

    def _decide(self, signalled: int | None) -> bool:
        members = self._members()
        if signalled is not None:
            return signalled in {process.pid for process in members}
        self.overcrowded |= sum(map(_threads, members)) >= self.most
        return not self.overcrowded

    def _members(self) -> list[psutil.Process]:
        descendants = self._supervisor.children(recursive=True)
        return descendants if self._adopts else list({*descendants, *self.enclosure.processes()})

    def _reap(self) -> bool:
        """Collect the children that have ended, and say whether any is left."""
        try:
            # A limited number, so that a stream of signals cannot keep the supervisor from its limits.
            for _ in range(100):
                pid, status = os.waitpid(-1, os.WNOHANG | _THREADS_TOO)
                if not pid:
                    break
                if os.WIFSTOPPED(status):
                    self.gate.resume(pid, status, self._decide)
                elif pid == self.pid:
                    self._status = status
        except ChildProcessError:
            return False
        return True


class Usage:
    """What the processes use at one moment."""

    def __init__(self, members: Sequence[psutil.Process]) -> None:
        ended = resource.getrusage(resource.RUSAGE_CHILDREN)
        self.processor_seconds = ended.ru_utime + ended.ru_stime
        self.memory = 0
        self.threads = sum(map(_threads, members))
        self.is_working = False  # Some thread is running, or is waiting for a processor or a disk.
        deleted: dict[int, int] = {}
        for process in members:
            with suppress(psutil.Error):
                self.processor_seconds += sum(process.cpu_times()[:4])
                self.memory += _memory(process, shared=len(members) > 1)
                self.is_working = self.is_working or _is_working(process)
            deleted |= _deleted_files(process)
        self.deleted_bytes = sum(deleted.values())  # In files that are deleted but still open.


def _threads(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return max(1, process.num_threads())
    return 0


def _memory(process: psutil.Process, shared: bool) -> int:
    # Forks share most of their pages, which plain RSS would count many times.
    if shared and sys.platform == "linux":
        with suppress(psutil.AccessDenied):
            return int(process.memory_full_info().pss)
    return int(process.memory_info().rss)


def _is_working(process: psutil.Process) -> bool:
    if sys.platform != "linux":
        return process.status() == psutil.STATUS_RUNNING
    try:
        threads = list(Path(f"/proc/{process.pid}/task").iterdir())
        states = {(thread / "stat").read_bytes().rpartition(b")")[2].split()[0] for thread in threads}
    except (OSError, IndexError):
        return True  # A thread has just ended, so it was running.
    return not states.isdisjoint({b"R", b"D"})


def _deleted_files(process: psutil.Process) -> dict[int, int]:
    sizes = {}
    with suppress(OSError):
        for descriptor in Path(f"/proc/{process.pid}/fd").iterdir():
            with suppress(OSError):
                if (status := descriptor.stat()).st_nlink == 0:
                    sizes[status.st_ino] = status.st_size
    return sizes
