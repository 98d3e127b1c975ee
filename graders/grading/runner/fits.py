"""Passes stored fits between the supervisor and a confined process, which cannot reach the store's folder.

A request is a fit's key. The reply is that key, with the open file if there is one. The solution's process
can also attach a file to its request, for the supervisor to keep.
"""

import os
import re
import socket
import tempfile
import threading
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

from graders.common.files import write_atomically
from graders.common.fit_store import FitStore
from graders.grading.runner.job import Job

_KEY_LENGTH = 64
_KEY = re.compile(rb"[0-9a-f]{64}")


class SuppliedFits(FitStore):
    """The confined process's side."""

    def __init__(self, line: socket.socket, job: Job) -> None:
        super().__init__(Path(job.fit_store), writable=job.trusted)
        self._line = line
        self._turn = threading.Lock()
        self._pid = os.getpid()

    def _open(self, key: str) -> BinaryIO:
        return self._ask(key, [])

    def _save(self, key: str, data: bytes) -> None:
        with tempfile.TemporaryFile() as file:
            file.write(data)
            file.seek(0)
            self._ask(key, [file.fileno()]).close()

    def _ask(self, key: str, attached: Sequence[int]) -> BinaryIO:
        if os.getpid() == self._pid:  # A fork shares the line, and would take its parent's replies.
            with self._turn:
                _send(self._line, key.encode(), attached)
                while (reply := socket.recv_fds(self._line, _KEY_LENGTH, 1))[0]:
                    # Any other key answers a request that was interrupted.
                    if reply[0] == key.encode():
                        if reply[1]:
                            return os.fdopen(reply[1][0], "rb")
                        break
        raise FileNotFoundError(key)


def answer_request(line: socket.socket, job: Job) -> bool:
    """The supervisor's side. False once the other end is closed, or has sent something that is no request."""
    line.setblocking(False)
    with ExitStack() as stack:
        try:
            key, descriptors, _, _ = socket.recv_fds(line, _KEY_LENGTH, 1 if job.trusted else 0)
        except OSError:
            return False
        if not job.fit_store or not _KEY.fullmatch(key):
            return False
        path, found = Path(job.fit_store, key.decode()), []
        with suppress(OSError):
            for descriptor in descriptors:
                write_atomically(path, stack.enter_context(os.fdopen(descriptor, "rb")).read())
            found = [stack.enter_context(path.open("rb")).fileno()]
        for attached in (found, []):  # The kernel limits how many files can be on their way at once.
            with suppress(OSError):
                _send(line, key, attached)
                return True
    return False


def _send(line: socket.socket, key: bytes, descriptors: Sequence[int]) -> None:
    socket.send_fds(line, [key], descriptors) if descriptors else line.send(key)
