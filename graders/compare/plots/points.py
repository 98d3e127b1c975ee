"""Plots of values at stated places: metrics by threshold, and learning curves. Compared point by point."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from graders.common.settings import Tolerances
from graders.compare.expected import alternatives
from graders.compare.plots.curve import Curve
from graders.compare.plots.curves import CUT_OFF, CurvePlot, Fit
from graders.kit.figures.charts import Chart, Trace
from graders.kit.figures.faults import MAJOR, Fault
from graders.kit.figures.geometry import Points
from graders.kit.figures.kinds import LearningKind, ThresholdKind
from graders.kit.figures.reading import Key
from graders.kit.figures.words import quantities

_SLACK = 1e-6
_DENSE = 10  # Points that make a sweep of thresholds.
_MOST_HIDDEN = 0.15
_FAR = 1.0
_MOST_WANDER = 0.05


class _PointsPlot(CurvePlot):
    def describe(self, expected: Any) -> str:
        lines = []
        for key in self.kind.keys:
            curves = (self.by_key(option)[key] for option in alternatives(expected))
            values = dict.fromkeys(", ".join(f"{y:.3f}" for y in curve.y) for curve in curves)
            lines.append(f"{self.kind.called(key)}: {' or '.join(values)}")
        return "\n".join(lines)

    def _fit_at(
        self, places: Any, reach: float, trace: Trace, curve: Curve, tolerances: Tolerances
    ) -> Fit | None:
        """None unless the trace has a point at each place."""
        if trace.kind == "bars" and len(places) > 1:
            reach = 0.45 * np.abs(np.diff(places)).min()
        apart = np.abs(trace.points[:, :1] - places)
        if (apart.min(axis=0) > reach).any():
            return None
        # A step drawn as two points has both heights at one place.
        misses = np.where(apart <= apart.min(axis=0) + _SLACK, np.abs(trace.points[:, 1:] - curve.y), np.inf)
        gap = float(misses.min(axis=0).max())
        same = gap <= tolerances.point + _SLACK
        if same and _strays(trace.points, places, curve):
            return Fit(False, _FAR)
        return Fit(same, gap, _view_faults(trace.points[misses.argmin(axis=0)], trace) if same else ())

    def _fit_misplaced(self, trace: Trace, curve: Curve, tolerances: Tolerances) -> Fit:
        """The right values in the right order, against something else, such as 0, 1, 2."""
        if len(trace.points) != len(curve.y):
            return Fit(False, _FAR)
        gap = float(np.abs(trace.points[np.argsort(trace.points[:, 0]), 1] - curve.y).max())
        same = gap <= tolerances.point + _SLACK
        fault = Fault(f"The positions along the x axis are not {self.kind.x_name}.", MAJOR)
        return Fit(same, gap, (fault,) * same)


class ThresholdPlot(_PointsPlot):
    def __init__(self, thresholds: Sequence[float]) -> None:
        self.thresholds = [float(threshold) for threshold in thresholds]
        super().__init__(ThresholdKind(self.thresholds))

    def plot_spec(self) -> dict[str, Any]:
        return {"kind": "threshold", "thresholds": self.thresholds}

    def terms(self, tolerances: Tolerances) -> str:
        return (
            f"Draw both on one chart (points within {tolerances.point:g}), with both axes named and a legend"
        )

    def fit(self, trace: Trace, chart: Chart, curve: Curve, tolerances: Tolerances) -> Fit:
        return (
            self._fit_at(np.array(curve.x), 1e-4, trace, curve, tolerances)
            or _fit_sweep(trace, curve, tolerances)
            or self._fit_misplaced(trace, curve, tolerances)
        )


class LearningPlot(_PointsPlot):
    def __init__(self, depths: Sequence[int]) -> None:
        self.depths = list(depths)
        super().__init__(LearningKind(self.depths))

    def plot_spec(self) -> dict[str, Any]:
        return {"kind": "learning", "depths": self.depths}

    def terms(self, tolerances: Tolerances) -> str:
        return (
            f"Draw the curves in one figure or two (points within {tolerances.point:g}), "
            "with both axes named, a legend, and each depth in a title or in the legend"
        )

    def by_key(self, expected: Any) -> dict[Key, Curve]:
        return {key: expected[int(key[0])][key[1]] for key in self.kind.keys}

    def fit(self, trace: Trace, chart: Chart, curve: Curve, tolerances: Tolerances) -> Fit:
        rows = np.array(curve.x)
        scales = [(rows, 1.5)]
        if chart.x_in_percent or "share" in quantities(chart.x_label):
            scales += [(whole * rows / rows.max(), 0.01 * whole) for whole in (1, 100)]
        fits = (self._fit_at(places, reach, trace, curve, tolerances) for places, reach in scales)
        return next(filter(None, fits), None) or self._fit_misplaced(trace, curve, tolerances)


def _strays(points: Points, places: Any, curve: Curve) -> bool:
    """Whether the points between the stated places wander far from the stated values."""
    between = points[(points[:, 0] > places.min()) & (points[:, 0] < places.max()), 1]
    return bool(((between < min(curve.y) - _MOST_WANDER) | (between > max(curve.y) + _MOST_WANDER)).any())


def _view_faults(points: Points, trace: Trace) -> tuple[Fault, ...]:
    return (CUT_OFF,) if 1 - trace.shows(points).mean() > _MOST_HIDDEN else ()


def _fit_sweep(trace: Trace, curve: Curve, tolerances: Tolerances) -> Fit | None:
    """For a plot of many thresholds that pass over the stated ones without landing on them."""
    x, y = trace.points[np.argsort(trace.points[:, 0], kind="stable")].T
    if len(x) < _DENSE or x[0] > min(curve.x) + _SLACK or x[-1] < max(curve.x) - _SLACK:
        return None
    after = np.minimum(np.searchsorted(x, np.array(curve.x) - _SLACK), len(x) - 1)
    if curve.sweep is None:
        misses = np.minimum(np.abs(y[after] - curve.y), np.abs(y[np.maximum(after - 1, 0)] - curve.y))
    else:
        scores, values = np.array(sorted(zip(curve.sweep.x, curve.sweep.y, strict=True))).T
        span = slice(max(after.min() - 1, 0), after.max() + 1)
        # A point that lies on a score may have been computed with > as well as with >=.
        sides = (np.searchsorted(scores, x[span] + nudge) for nudge in (-_SLACK, _SLACK))
        misses = np.min(
            [np.abs(y[span] - values[np.minimum(side, len(scores) - 1)]) for side in sides], axis=0
        )
    gap = float(misses.max())
    same = gap <= tolerances.point + _SLACK
    return Fit(same, gap, _view_faults(np.column_stack([curve.x, curve.y]), trace) if same else ())
