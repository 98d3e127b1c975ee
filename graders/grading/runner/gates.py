"""Gates: the kernel asks the supervisor before a submission forks or sends a signal.

The kernel's own limit on processes ignores root and counts all of a user's work, so it cannot do this job.
"""

import ctypes
import errno
import fcntl
import os
import platform
import select
import signal
import struct
from collections.abc import Callable
from contextlib import suppress

from graders.grading.runner import libc, syscalls

# Is given the target of a signal, or None for a fork, and says whether that may go ahead.
# A refused signal fails. A refused fork is left waiting, and the supervisor ends the submission.
Decide = Callable[[int | None], bool]


class Gate:
    """No gate at all. That is enough for a job with a user of its own, which the kernel limits."""

    name = "no gate"
    action = syscalls.ALLOW
    descriptor: int | None = None  # Becomes readable when a process waits for an answer.

    def attach(self, pid: int) -> None:
        """In the supervisor, before the child confines itself."""

    def load(self, program: bytes) -> list[int]:
        """In the child: load its seccomp filter, and return the descriptors that the supervisor needs."""
        syscalls.load(program)
        return []

    def answer(self, decide: Decide) -> None:
        """Answer the waiting process, once `descriptor` is readable."""

    def resume(self, pid: int, status: int, decide: Decide) -> None:
        """Deal with a process that `waitpid` reports as stopped."""

    def close(self) -> None:
        if self.descriptor is not None:
            os.close(self.descriptor)


class Listener(Gate):
    """A seccomp listener. A process can have only one, and under WSL2 its parent has taken it."""

    name = "a seccomp listener"
    action = 0x7FC00000  # SECCOMP_RET_USER_NOTIF
    # From <linux/seccomp.h>. pyseccomp can read requests only in the process that loaded the filter.
    _RECEIVE, _SEND, _CONTINUE, _NEW_LISTENER = 0xC0502100, 0xC0182101, 1, 8
    _REQUEST, _RESPONSE = struct.Struct("=QIIiIQ6Q"), struct.Struct("=QqiI")

    def load(self, program: bytes) -> list[int]:
        return [syscalls.load(program, self._NEW_LISTENER)]

    def answer(self, decide: Decide) -> None:
        assert self.descriptor is not None
        waiting = select.poll()
        waiting.register(self.descriptor, select.POLLIN)
        if not any(events & select.POLLIN for _, events in waiting.poll(0)):
            return
        # The process that asked can end, or be interrupted, at any moment.
        with suppress(FileNotFoundError, InterruptedError):
            request = bytearray(self._REQUEST.size)
            fcntl.ioctl(self.descriptor, self._RECEIVE, request)
            request_id, _, _, number, _, _, first_argument, *_ = self._REQUEST.unpack(request)
            is_signal = number in syscalls.numbers(syscalls.SIGNALS)
            allowed = decide(ctypes.c_int(first_argument).value if is_signal else None)
            if not allowed and not is_signal:
                return
            reply = (0, self._CONTINUE) if allowed else (-errno.EPERM, 0)
            fcntl.ioctl(self.descriptor, self._SEND, bytearray(self._RESPONSE.pack(request_id, 0, *reply)))


class Tracer(Gate):
    """The supervisor traces the submission, as a debugger would."""

    name = "a tracer"
    action = 0x7FF00000  # SECCOMP_RET_TRACE
    # From <linux/ptrace.h>.
    _CONTINUE, _GET_REGISTERS, _SET_REGISTERS, _SEIZE = 7, 0x4204, 0x4205, 0x4206
    _OPTIONS = 0x2 | 0x4 | 0x8 | 0x80 | 0x100000  # TRACEFORK, TRACEVFORK, TRACECLONE, TRACESECCOMP, EXITKILL
    _SECCOMP_EVENT, _GENERAL_REGISTERS = 7, 1
    _NO_PROCESS = 2**31 - 1

    def attach(self, pid: int) -> None:
        # Which registers hold a call's number and its first argument.
        places = {"x86_64": (15, 14), "aarch64": (8, 0)}
        if platform.machine() not in places:
            raise OSError(f"tracing is not written for {platform.machine()}")
        self._number, self._argument = places[platform.machine()]
        libc.call("ptrace", self._SEIZE, pid, 0, self._OPTIONS)
        # A traced process that stops sends SIGCHLD, which this pipe turns into something to wait for.
        self.descriptor, self._bell = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        signal.set_wakeup_fd(self._bell, warn_on_full_buffer=False)

    def answer(self, decide: Decide) -> None:
        assert self.descriptor is not None
        os.read(self.descriptor, 4096)

    def resume(self, pid: int, status: int, decide: Decide) -> None:
        event = status >> 16
        with suppress(ProcessLookupError):
            if event == self._SECCOMP_EVENT and not self._vet(pid, decide):
                return
            libc.call("ptrace", self._CONTINUE, pid, 0, 0 if event else os.WSTOPSIG(status))

    def _vet(self, pid: int, decide: Decide) -> bool:
        registers = (ctypes.c_uint64 * 34)()
        vector = (ctypes.c_size_t * 2)(ctypes.addressof(registers), ctypes.sizeof(registers))
        libc.call("ptrace", self._GET_REGISTERS, pid, self._GENERAL_REGISTERS, vector)
        # The kernel reads only the low half of either register.
        if ctypes.c_int(registers[self._number]).value not in syscalls.numbers(syscalls.SIGNALS):
            return decide(None)
        if not decide(ctypes.c_int(registers[self._argument]).value):
            registers[self._argument] = self._NO_PROCESS
            libc.call("ptrace", self._SET_REGISTERS, pid, self._GENERAL_REGISTERS, vector)
        return True

    def close(self) -> None:
        if self.descriptor is not None:
            signal.set_wakeup_fd(-1)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            os.close(self._bell)
        super().close()
