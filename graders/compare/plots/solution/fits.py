"""How closely one drawn series follows one of the solution's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from graders.common.settings import Tolerances
from graders.compare.plots.curve import Curve
from graders.compare.plots.curves import CUT_OFF, Fit
from graders.compare.plots.shapes import averaged_by_x, fit_shape, stepped
from graders.compare.plots.solution.series import Shown
from graders.compare.plots.solution.wording import axis_faults, meaning, names_axis
from graders.kit.figures.faults import MAJOR, PART, Fault
from graders.kit.figures.geometry import Points, distances
from graders.kit.figures.kinds import is_falling, is_staircase
from graders.kit.figures.words import says

FAR = Fit(False, 1.0)
_MOST_HIDDEN = 0.15
_LARGE_SAMPLE = 500
_MOST_SAMPLES = 20_000
_OTHER_POINTS = Fault("A series follows the expected one, but has more points or fewer.", doubt=True)
_OTHER_BINS = Fault("The histogram could be of the right data, but its bins or its scale differ.", doubt=True)
_OTHER_PLACES = Fault("A series has the expected values, but at other places along its axis.", doubt=True)
_OTHER_SIGN = Fault("The errors have the opposite sign to those expected.", doubt=True)
_OTHER_WHISKERS = Fault("The boxes are as expected, but their whiskers are not.", doubt=True)
_TURNED = Fault("The data are as expected only with the x and y axes exchanged.", doubt=True)
_BY_INDEX = Fault("The points stand at 0, 1, 2 and so on, not at their own x values.", MAJOR)
_ZIGZAG = Fault("The line joins its points out of order. Sort them, or draw them as dots.", PART)


@dataclass(frozen=True)
class Scale:
    """What the solution shows along one axis. A tolerance is a share of its `extent`."""

    top: float  # The largest size of a value.
    extent: float
    log: bool
    in_percent: bool

    @classmethod
    def of(cls, values: Any, name: str = "", log: bool = False) -> "Scale":
        log = log and bool((values > 0).all())
        top, span = float(np.abs(values).max()), float(np.ptp(np.log10(values) if log else values))
        # Scores from 0.94 to 0.97 are held more tightly than their size alone would hold them.
        extent = span if log else min(max(top, span), 4 * span or top)
        return cls(top, extent or 1.0, log, says(name, "percent"))

    def in_units(self, values: Any, top: float | None = None) -> Any:
        """Drawn values as fractions or as percentages, whichever the solution has."""
        top = float(np.abs(values).max()) if top is None else top
        if self.top <= 1 and top > 20 * self.top > 0:
            return values / 100
        return values * 100 if self.in_percent and top <= 1 < self.top else values

    def shares(self, values: Any) -> Any:
        return (np.log10(np.maximum(values, 1e-300)) if self.log else values) / self.extent

    def reach(self, values: Any, tolerances: Tolerances) -> float:
        """The tolerance as a share of the extent. Rates rounded to two decimals get room for that."""
        rounded = np.allclose(values, np.round(values, 2), rtol=0, atol=1e-9) and not self.log
        room = tolerances.accept_rounded and rounded and 0.1 <= self.top <= 1
        return max(tolerances.point, 0.005 / self.extent if room else 0) + 1e-6


def fit_value(drawn: Shown, wanted: Shown, scale: Scale, tolerances: Tolerances) -> Fit:
    """For one bar, box or level."""
    if len(drawn.values) != len(wanted.values):
        return FAR
    alike = [mark.points[:, int(not drawn.sideways)] for mark in drawn.panel.marks if mark.kind == drawn.kind]
    top = max(np.abs(values).max() for values in alike) if drawn.category and alike else None
    values = scale.in_units(drawn.values, top)
    misses = np.abs(scale.shares(values) - scale.shares(wanted.values))
    gap, reach = float(misses[1:4].max() if len(misses) > 1 else misses[0]), scale.reach(values, tolerances)
    faults = [_OTHER_WHISKERS] if gap <= reach < misses.max() else []
    # The categories name themselves.
    faults += axis_faults(("", drawn.axes[1]), ("", wanted.axes[1]), _letters(drawn))
    return Fit(gap <= reach, gap, tuple(faults))


def fit_histogram(drawn: Shown, wanted: Shown, tolerances: Tolerances) -> Fit:
    """Compares the two outlines, so empty bins at either end do not matter."""
    # "Count", "Number of rows" and "Patients" all name the heights.
    counted = all(
        meaning(one.axes[1]) & {"count", "rows"} or says(one.axes[1], r"^\w+s$") for one in (drawn, wanted)
    )
    names = (drawn.axes[0], wanted.axes[1] if counted else drawn.axes[1])
    faults = tuple(axis_faults(names, wanted.axes, _letters(drawn)))
    edges = np.union1d(drawn.edges, wanted.edges)
    middles = ((edges[1:] + edges[:-1]) / 2)[np.diff(edges) > 0.02 * np.diff(wanted.edges).min()]
    own, right = (np.r_[0, one.values, 0][np.searchsorted(one.edges, middles)] for one in (drawn, wanted))
    gap = float(np.abs(own - right).max() / (np.abs(wanted.values).max() or 1))
    if gap <= tolerances.point + 1e-6:
        return Fit(True, gap, faults + _cut_off(drawn, wanted))
    moved = len(drawn.values) == len(wanted.values) and np.allclose(drawn.values, wanted.values)
    if moved or _could_share_rows(drawn, wanted):
        return Fit(True, gap, (*faults, _OTHER_BINS))
    return Fit(False, gap, faults)


def _could_share_rows(drawn: Shown, wanted: Shown) -> bool:
    """Whether one set of rows could give both: no edge has more rows below it than the other's bins allow."""
    totals = [one.values.sum() for one in (drawn, wanted)]
    counted = not (drawn.values % 1).any() and not (wanted.values % 1).any()
    if min(totals) <= 0 or (counted and totals[0] != totals[1]):
        return False
    own, right = (
        np.r_[0, one.values.cumsum()] / total for one, total in zip((drawn, wanted), totals, strict=True)
    )
    slack = 1e-3 * np.diff(wanted.edges).min()
    least = right[np.maximum(np.searchsorted(wanted.edges, drawn.edges - slack) - 1, 0)]
    most = right[np.minimum(np.searchsorted(wanted.edges, drawn.edges + slack), len(right) - 1)]
    return bool(((least - 1e-4 <= own) & (own <= most + 1e-4)).all())


def fit_curve(drawn: Shown, wanted: Shown, scales: Sequence[Scale], tolerances: Tolerances) -> Fit:
    """For a line or a scatter, whichever way round its axes are."""
    fits: list[Fit] = []
    for way, doubts in _ways(drawn, wanted):
        points = np.column_stack([scale.in_units(way.points[:, i]) for i, scale in enumerate(scales)])
        ratio = (np.abs(points).max(axis=0) + 1e-300) / (np.abs(way.points).max(axis=0) + 1e-300)
        fit = _fit_data(replace(way, points=points, view=way.view * ratio), wanted, scales, tolerances)
        # Only the data, or the axes' own names, can show that a plot is meant another way.
        if fit.same or not fits:
            names = axis_faults(way.axes, wanted.axes, _letters(way))
            fits.append(replace(fit, faults=(*fit.faults, *doubts, *names) if fit.same else ()))
    return max(fits, key=lambda fit: (fit.same, -len(fit.faults)))


def _ways(drawn: Shown, wanted: Shown) -> Iterator[tuple[Shown, tuple[Fault, ...]]]:
    """The series as it is drawn, then as it may be meant."""
    yield drawn, ()
    turned = replace(drawn, points=drawn.points[:, ::-1], view=drawn.view[:, ::-1], axes=drawn.axes[::-1])
    turned.sideways = not drawn.sideways
    yield turned, () if any(wanted.axes) else (_TURNED,)
    said, asked = meaning(drawn.axes[0]), meaning(wanted.axes[0])
    if "specificity" in said and "fpr" in asked - said:
        points, view = (part * [-1, 1] + [1, 0] for part in (drawn.points, drawn.view))
        yield replace(drawn, points=points, view=view, axes=(wanted.axes[0], drawn.axes[1])), ()
    if "log" in said - asked and np.abs(drawn.view[:, 0]).max() < 100 > np.abs(drawn.points[:, 0]).max():
        points, view = (
            np.column_stack([10 ** part[:, 0], part[:, 1]]) for part in (drawn.points, drawn.view)
        )
        yield replace(drawn, points=points, view=view), ()
    # Residuals have no agreed sign, but a label that spells out the subtraction settles it.
    if "residual" in meaning(wanted.axes[1]) and not (
        "-" in wanted.axes[1] and drawn.axes[1] == wanted.axes[1]
    ):
        yield replace(drawn, points=drawn.points * [1, -1], view=drawn.view * [1, -1]), (_OTHER_SIGN,)


def _fit_data(drawn: Shown, wanted: Shown, scales: Sequence[Scale], tolerances: Tolerances) -> Fit:
    if (ideal := _ideal_corner(wanted)) and len(drawn.points) > 2:
        shape = fit_shape(drawn, Curve(*wanted.points.T), tolerances.curve, ideal)
        if shape.same:
            return shape
    reach = np.array([scale.reach(drawn.points[:, i], tolerances) for i, scale in enumerate(scales)])
    # In these units the tolerance is 1.
    own, right = (
        np.column_stack([scale.shares(one.points[:, i]) for i, scale in enumerate(scales)]) / reach
        for one in (drawn, wanted)
    )
    apart = max(_farthest(own, right), _farthest(right, own))
    gap, cut_off = apart * tolerances.point, _cut_off(drawn, wanted)
    if apart <= 1:
        zigzag = (
            drawn.kind == "line" and _turns_back(own) and not (wanted.kind == "line" and _turns_back(right))
        )
        sizes = [len(np.unique(one, axis=0)) for one in (own, right)]
        thinned = wanted.kind == "points" and len(own) != len(right) and sizes[0] != sizes[1]
        return Fit(True, gap, cut_off + (_ZIGZAG,) * zigzag + (_OTHER_POINTS,) * thinned)
    few, many = sorted((own, right), key=len)
    # scikit-learn's display draws a sample of 1,000 rows.
    if wanted.kind == drawn.kind == "points" and _LARGE_SAMPLE <= len(few) < len(many) and _covers(many, few):
        return Fit(True, gap, (_OTHER_POINTS,))
    if wanted.kind == "line" and drawn.kind == "line":
        lines = [*_paths(right, wanted.steps), averaged_by_x(right)]
        for path in _paths(own, drawn.steps):
            # A few corners settle most pairs, and spare filling the lines with points.
            near = [_filled(line) for line in lines if distances(line[:: 1 + len(line) // 8], path).max() < 2]
            filled = _filled(path) if near else path
            if any(_covers(filled, line) and _covers(line, filled) for line in near):
                return Fit(True, gap, cut_off)
            if near and len(right) > 2 and _covers(filled, right) and not _turns_back(own) and not ideal:
                return Fit(True, gap, (_OTHER_POINTS,))
    if len(own) == len(right) > 3 and wanted.kind == "line" and not ideal and np.ptp(right[:, 1]) > 2:
        rising = [one[np.argsort(one[:, 0], kind="stable"), 1] for one in (own, right)]
        if np.abs(rising[0] - rising[1]).max() <= 1:
            by_index = np.array_equal(np.sort(drawn.points[:, 0]), np.arange(len(own)))
            return Fit(True, gap, (_BY_INDEX if by_index else _OTHER_PLACES,))
    return Fit(False, gap)


def _ideal_corner(wanted: Shown) -> tuple[float, float] | None:
    """For a ROC or precision-recall curve, which have their own usual forms. None for any other."""
    if wanted.kind != "line" or len(wanted.points) < 3 or np.abs(wanted.points - 0.5).max() > 0.5:
        return None
    if is_staircase(wanted.points):
        return 0, 1
    named = names_axis(wanted.axes[0], "recall", "precision") and names_axis(
        wanted.axes[1], "precision", "recall"
    )
    return (1, 1) if named and is_falling(wanted.points) else None


def _covers(others: Points, points: Points) -> bool:
    return _farthest(points, others, most=1 + 1e-9) <= 1


def _farthest(points: Points, others: Points, most: float = np.inf) -> float:
    """How far the loneliest of the points lies from the nearest of the others, along either axis."""
    from scipy.spatial import KDTree  # Slow to import, and most notebooks ask for no such plot.

    tree = KDTree(others, balanced_tree=False)
    return float(tree.query(points, p=np.inf, distance_upper_bound=most)[0].max())


def _paths(points: Points, steps: str) -> list[Points]:
    return [points, stepped(points, late=steps == "steps-post")] if steps and len(points) > 1 else [points]


def _filled(path: Points) -> Points:
    """The line's corners, and points close together along it."""
    along = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(path, axis=0).T))])
    stops = np.linspace(0, along[-1], int(min(2 * along[-1], _MOST_SAMPLES)) + 2)
    return np.concatenate([path, np.column_stack([np.interp(stops, along, column) for column in path.T])])


def _turns_back(points: Points) -> bool:
    moves = np.diff(points[:, 0])
    return bool((moves > 1).any() and (moves < -1).any())


def _cut_off(drawn: Shown, wanted: Shown) -> tuple[Fault, ...]:
    hidden = wanted.shows(wanted.points).mean() - drawn.shows(drawn.points).mean()
    return (CUT_OFF,) if hidden > _MOST_HIDDEN else ()


def _letters(drawn: Shown) -> str:
    return "yx" if drawn.sideways else "xy"
