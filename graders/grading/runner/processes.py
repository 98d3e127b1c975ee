"""A submission's processes: counts them, lets them signal only each other, and ends them all."""

import ctypes
import errno
import os
import signal
import sys
import time
from contextlib import suppress
from types import TracebackType
from typing import Self

import psutil

from graders.grading.runner import syscalls

_PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    """Keep a process that leaves its parent, as a daemon does, among this one's descendants."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


class ProcessTree:
    def __init__(self, pid: int, most: int) -> None:
        self.pid = pid
        self.most = most
        self.gate: int | None = None  # Where the kernel asks before a fork or a signal.
        self._supervisor = psutil.Process()
        self.memory_at_start: int = self._supervisor.memory_info().rss
        self._status: int | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        if self.gate is not None:
            os.close(self.gate)  # Every later fork now fails.
        if self._status is None:
            os.kill(self.pid, signal.SIGKILL)
            os.waitpid(self.pid, 0)
        with suppress(OSError):
            if self.gate is None:
                os.killpg(self.pid, signal.SIGKILL)
        while self._reap():
            for process in self._members():
                with suppress(psutil.Error):
                    process.kill()
            time.sleep(0.005)

    def pids(self) -> list[int]:
        return [process.pid for process in self._members()]

    def has_ended(self) -> bool:
        self._reap()
        return self._status is not None

    def killed_by(self) -> int | None:
        """The signal that ended the main process, whose channel has just closed."""
        for _ in range(100):
            if self.has_ended():
                break
            time.sleep(0.005)
        return os.WTERMSIG(self._status) if self._status and os.WIFSIGNALED(self._status) else None

    def memory_used(self) -> int:
        members, total = self._members(), 0
        for process in members:
            with suppress(psutil.Error):
                # Forks share most of their pages, which plain RSS would count many times.
                shared = len(members) > 1 and sys.platform == "linux"
                total += process.memory_full_info().pss if shared else process.memory_info().rss
        return total

    def answer_request(self) -> bool:
        """Decide one fork or signal. False if it was refused for going over the limit."""
        assert self.gate is not None
        request = syscalls.receive(self.gate)
        if request is None:
            return True
        self._reap()
        if request.signalled is None:
            allowed = self._tasks() < self.most
            syscalls.respond(self.gate, request, 0 if allowed else errno.EAGAIN)
            return allowed
        syscalls.respond(self.gate, request, 0 if request.signalled in self.pids() else errno.EPERM)
        return True

    def _members(self) -> list[psutil.Process]:
        return self._supervisor.children(recursive=True)

    def _tasks(self) -> int:
        count = 0
        for process in self._members():
            with suppress(psutil.Error):
                count += max(1, process.num_threads())
        return count

    def _reap(self) -> bool:
        """Collect the children that have ended, and say whether any is left."""
        try:
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self.pid:
                    self._status = ended[1]
        except ChildProcessError:
            return False
        return True
