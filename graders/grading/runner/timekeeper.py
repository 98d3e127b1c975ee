"""Time limits that the machine's load cannot change.

A submission is charged for the processor time that it uses, and for the time in which it only sleeps or
waits. Time in the queue for a processor is free. If the clock runs far ahead of both, the run is given up
as the grader's failure, and no mark is made of it.
"""

import math
import time
from collections.abc import Mapping
from dataclasses import dataclass

from graders.grading.runner.job import RunnerFailed

CHECK_SECONDS = 0.2
WAITING_FACTOR = 3  # A cell may sleep for this many times its processor time.
OUT_OF_CLOCK = "the time that the grading service allows ran out"
_CLOCK_FACTOR, _CLOCK_MARGIN = 10, 120
_GRACE_SECONDS = 2  # Between asking a cell to stop and ending its process.


@dataclass
class _Spent:
    processor: float = 0
    waiting: float = 0
    clock: float = 0

    def excess(self, seconds: float, grace: float = 0) -> str:
        if self.processor > seconds + grace:
            return f"used more than {seconds:g} seconds of processor time"
        if self.waiting > WAITING_FACTOR * seconds + grace:
            return f"waited for more than {WAITING_FACTOR * seconds:g} seconds"
        if self.clock > _CLOCK_FACTOR * seconds + _CLOCK_MARGIN:
            raise RunnerFailed(f"the machine was too busy to finish it in {self.clock:.0f} seconds")
        return ""


class Timekeeper:
    """Is told several times a second what the processes are doing, and says which limit they have passed."""

    def __init__(self, limits: Mapping[str, float]) -> None:
        self.limits = limits
        self._notebook, self._cell = _Spent(), _Spent()
        self._step: object = None
        self._processor = 0.0
        self._time = time.monotonic()
        # Only Gradescope sets this, since it ends the whole run by the clock.
        self._deadline = self._time + limits.get("clock_seconds", math.inf)

    def charge(self, step: object, processor_seconds: float, is_working: bool) -> None:
        """`step` identifies the cell that is running. `processor_seconds` is the total so far."""
        now = time.monotonic()
        used, passed = max(0.0, processor_seconds - self._processor), now - self._time
        self._processor, self._time = self._processor + used, now
        charged = [self._notebook, self._cell]
        if step != self._step:
            # Part of this time belongs to the cell before, so the new one starts from nothing.
            self._step, self._cell, charged = step, _Spent(), [self._notebook]
        for spent in charged:
            spent.processor += used
            spent.clock += passed
            # A long gap means that the supervisor itself was kept waiting.
            spent.waiting += 0 if is_working else min(passed, 2 * CHECK_SECONDS)

    def notebook_limit(self) -> str:
        if self._time > self._deadline:
            return OUT_OF_CLOCK
        excess = self._notebook.excess(self.limits["notebook_seconds"])
        return excess and f"the notebook {excess} in all"

    def cell_limit(self, *, with_grace: bool = False) -> str:
        excess = self._cell.excess(self.limits["cell_seconds"], _GRACE_SECONDS if with_grace else 0)
        return excess and f"a cell {excess}"
