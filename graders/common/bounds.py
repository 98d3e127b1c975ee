"""Bounds the grader's own work on one notebook, which a made-up file could otherwise make endless."""

import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from types import FrameType

from graders.common.system import can_fork

MOST_SECONDS = 20  # Of processor time, so the machine's load does not matter.
MOST_MB = 512
_CHECK_SECONDS = 0.05


class TooHeavy(Exception):
    """The text says which bound was passed."""


class _Stop(BaseException):
    """Not an `Exception`, so that no library swallows it."""


@contextmanager
def bounded(*, refuse_allocations: bool = False) -> Iterator[None]:
    """Raise `TooHeavy` if the block takes too much processor time or memory.

    The checks are signals, so they reach only a process's main thread, and not Windows. They fall between
    two calls into C. `refuse_allocations` also stops a single call, such as a parser's. It is not for code
    that may load a numerical library, which reserves much memory and cannot take a refusal.
    """
    if threading.current_thread() is not threading.main_thread() or not can_fork():
        yield
        return
    import psutil

    process, started = psutil.Process(), time.thread_time()
    most_bytes = process.memory_info().rss + MOST_MB * 2**20
    refusing = refuse_allocations and sys.platform == "linux"  # macOS does not enforce the limit.
    too_large = f"more than {MOST_MB} MB of memory"

    def check(number: int, frame: FrameType | None) -> None:
        if time.thread_time() - started > MOST_SECONDS:
            raise _Stop(f"more than {MOST_SECONDS} seconds of processor time")
        if process.memory_info().rss > most_bytes:
            raise _Stop(too_large)

    handler = signal.signal(signal.SIGPROF, check)
    timer = signal.setitimer(signal.ITIMER_PROF, _CHECK_SECONDS, _CHECK_SECONDS)
    try:
        try:
            with _allocations_limited(process.memory_info().vms) if refusing else nullcontext():
                yield
        finally:
            signal.setitimer(signal.ITIMER_PROF, *timer)
    except (_Stop, MemoryError) as stop:
        raise TooHeavy(str(stop) if isinstance(stop, _Stop) else too_large) from None
    finally:
        signal.signal(signal.SIGPROF, handler)


@contextmanager
def _allocations_limited(bytes_now: int) -> Iterator[None]:
    import resource

    before = resource.getrlimit(resource.RLIMIT_AS)
    ceilings = [limit for limit in before if limit != resource.RLIM_INFINITY]
    resource.setrlimit(resource.RLIMIT_AS, (min([bytes_now + MOST_MB * 2**20, *ceilings]), before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, before)
