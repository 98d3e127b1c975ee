"""An expected curve."""

from collections.abc import Iterable
from typing import Self


class Curve:
    """Points in order along a curve.

    `area` is the AUC or average precision that a legend may print. `sweep`, for a metric against the
    threshold, is that metric with every distinct score as the threshold, to check a denser plot.
    """

    def __init__(
        self, x: Iterable[float], y: Iterable[float], area: float | None = None, sweep: Self | None = None
    ) -> None:
        self.x = tuple(map(float, x))
        self.y = tuple(map(float, y))
        self.area = area
        self.sweep = sweep
        if not self.x or len(self.x) != len(self.y):
            raise ValueError("A curve needs one y for each x, and at least one point.")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Curve) and (self.x, self.y, self.area) == (other.x, other.y, other.area)

    def __hash__(self) -> int:
        return hash((self.x, self.y))

    def __repr__(self) -> str:
        return f"Curve({self.x}, {self.y}, area={self.area})"
