"""Reads a chart's marks as curves, as values by category, as histograms or as marked levels."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from graders.compare.plots.shapes import stepped
from graders.compare.plots.solution.pieces import assembled, outline_as_bars
from graders.kit.figures.charts import Chart, Trace, read_charts
from graders.kit.figures.geometry import Points
from graders.kit.figures.legends import Captions
from graders.kit.figures.scene import MOST_PARTS, Scene
from graders.kit.figures.words import numbers_in, says

_GUIDE = r"chance|random|baseline|perfect\w*|ideal|zero|guess\w*|no skill|reference"


@dataclass(eq=False, kw_only=True)
class Shown(Trace):
    """One thing to compare: a curve, a scatter, one bar, one box, a histogram or a level."""

    axes: tuple[str, ...]  # Their names: for x and y, or for the categories or bins and then the values.
    sideways: bool = False  # Whether those are y and x.
    category: str = ""
    values: Any = None  # A bar's or level's one number, a box's five, or a histogram's heights.
    edges: Any = None  # Of a histogram's bins.
    pooled: bool = False  # Several scatters, taken as one.


Reader = Callable[[Chart], Iterator[Shown]]


def charts_of(scene: Scene, figure: int = 0) -> list[Chart]:
    return read_charts(assembled(scene), figure, least_points=1)


def curves_in(chart: Chart) -> Iterator[Shown]:
    for trace in chart.traces:
        if not is_guide(trace) and trace.kind != "boxes":
            shown = _shown(trace, chart)
            if (places := _numbered(trace, chart)) is not None:
                shown.points = np.column_stack([places, shown.points[:, 1]])
                shown.view[:, 0] = places.min(), places.max()
            yield shown


def pooled(scatters: list[Shown]) -> Shown:
    points = np.concatenate([one.points for one in scatters])
    return replace(scatters[0], points=points, captions=Captions(), beside=[], pooled=True)


def values_in(chart: Chart) -> Iterator[Shown]:
    for trace in chart.traces:
        if is_guide(trace) or len(trace.mark.points) > MOST_PARTS:
            continue
        shown = _shown(trace, chart)
        labels = categories(trace) or [f"{place:.6g}" for place in _undodged(trace, chart)]
        if len(set(labels)) < len(labels):
            continue
        values = trace.mark.outline if trace.kind == "boxes" else shown.points[:, 1:]
        for point, label, numbers in zip(shown.points, labels, values, strict=True):
            # What is seen of a bar is its length, wherever it starts or is cut off.
            seen = np.clip(point, *np.sort(shown.view, axis=0)) if trace.kind == "bars" else point
            yield replace(shown, points=np.array([[point[0], seen[1]]]), category=label, values=numbers)


def histograms_in(chart: Chart) -> Iterator[Shown]:
    for trace in chart.traces:
        if is_guide(trace) or trace.kind not in ("bars", "line") or len(trace.mark.points) < 2:
            continue
        if trace.kind == "line":
            late = {"steps": False, "steps-pre": False, "steps-post": True}.get(trace.steps)
            path = trace.mark.points if late is None else stepped(trace.mark.points, late)
            trace = replace(trace, mark=outline_as_bars(path, trace.look) or trace.mark)
        shown, numbered = _shown(trace, chart), _numbered(trace, chart)
        centres = shown.points[:, 0] if numbered is None else numbered
        order = np.argsort(centres)
        centres = centres[order]
        if touches(trace) and not categories(trace):
            halves = np.array(trace.mark.widths)[order] / 2
            edges = np.append(centres - halves, centres[-1] + halves[-1])
        else:
            between = (centres[1:] + centres[:-1]) / 2
            edges = np.concatenate([[2 * centres[0] - between[0]], between, [2 * centres[-1] - between[-1]]])
        if (np.diff(edges) > 0).all():
            yield replace(shown, edges=edges, values=shown.points[order, 1])


def levels_in(chart: Chart) -> Iterator[Shown]:
    for trace in chart.traces:
        if trace.kind == "line" and len(trace.mark.points) == 2:
            start, end = trace.mark.points
            if (start == end).sum() == 1:
                yield replace(_shown(trace, chart), axes=("", ""), values=start[start == end])


def is_guide(trace: Trace) -> bool:
    """A level or upright stroke, the diagonal, the zero line, or an error bar with its caps."""
    points = trace.mark.points
    if trace.kind != "line":
        return False
    x, y = points.T
    if len(points) == 2 and (x[0] == x[1] or y[0] == y[1]):
        return not trace.look.marker
    capped = len(points) == 6 and sorted([len(set(x)), len(set(y))]) == [2, 3]
    plain = not trace.look.marker or len(points) == 2 or any(says(t, _GUIDE) for t in trace.captions.own)
    return bool(plain and (np.allclose(x, y, atol=0) or not y.any() or (capped and x[0] != x[-1] != x[2])))


def marks_a_result(level: Shown) -> bool:
    """Whether a level is part of what a solution shows, as a chosen threshold is and a baseline is not."""
    texts = level.captions.own
    return bool(texts and level.values[0] and not any(says(text, _GUIDE) for text in texts))


def categories(trace: Trace) -> list[str]:
    """The written label of the tick at each point, if each has a tick of its own."""
    sideways = _is_sideways(trace)
    axis, places = (trace.panel.y if sideways else trace.panel.x), trace.mark.points[:, int(sideways)]
    if not axis.named_ticks or len(places) > len(axis.ticks):
        return []
    ticks = np.array([place for place, _ in axis.ticks])
    nearest = np.abs(places[:, None] - ticks).argmin(axis=1)
    offsets = places - ticks[nearest]
    spacing = np.diff(np.sort(ticks)).min() if len(ticks) > 1 else 1
    fits = np.ptp(offsets) <= 1e-4 * spacing and abs(offsets[0]) < 0.5 * spacing
    return [axis.ticks[index][1] for index in nearest] if fits and len(set(nearest)) == len(nearest) else []


def is_number(label: str) -> bool:
    return len(numbers_in(label)) == 1 and not any(letter.isalpha() and letter != "e" for letter in label)


def touches(trace: Trace) -> bool:
    """Whether the trace is bars with no gaps between them."""
    if not trace.mark.widths or len(trace.mark.widths) != len(trace.mark.points):
        return False
    places = trace.mark.points[:, int(trace.mark.sideways)]
    widths = np.array(trace.mark.widths)[np.argsort(places)]
    return bool(np.allclose(np.diff(np.sort(places)), (widths[1:] + widths[:-1]) / 2, rtol=0.01, atol=0))


def has_bins(trace: Trace, chart: Chart) -> bool:
    """Whether a solution's mark is a histogram, and not bars for categories or a curve in steps."""
    if len(trace.mark.points) < 3 or categories(trace):
        return False
    if trace.kind == "line":
        rises = np.diff(trace.mark.points[:, 1])
        in_steps = trace.steps or outline_as_bars(trace.mark.points, trace.look)
        return bool(in_steps and rises.min() < 0 and says(chart.y_label, "counts?|frequency|density|number"))
    places = _undodged(trace, chart)
    even = np.allclose(np.diff(places), places[1] - places[0], rtol=0.01, atol=0)
    # Bars at places such as 1, 2, 3 or 0.1, 0.2 are categories. Bins fall anywhere.
    return trace.kind == "bars" and (touches(trace) or bool(even and (places != places.round(2)).any()))


def _is_sideways(trace: Trace) -> bool:
    if trace.mark.kind in ("bars", "boxes"):
        return trace.mark.sideways
    worded = [
        axis.named_ticks and not all(is_number(label) for _, label in axis.ticks)
        for axis in (trace.panel.x, trace.panel.y)
    ]
    return worded == [False, True]


def _shown(trace: Trace, chart: Chart) -> Shown:
    """As drawn, but upright."""
    panel, sideways = trace.panel, _is_sideways(trace)
    order = slice(None, None, -1 if sideways else 1)
    fields = {
        **vars(trace),
        "points": trace.mark.points[:, order],
        "view": np.column_stack([panel.x.limits, panel.y.limits])[:, order],
    }
    names = [panel.x.label or chart.x_label, panel.y.label or chart.y_label]
    return Shown(**fields, axes=tuple(names[order]), sideways=sideways)


def _numbered(trace: Trace, chart: Chart) -> Points | None:
    """The numbers that the points stand at, where their places on the axis are only for show."""
    printed = [numbers_in(label) for label in categories(trace)]
    if printed and all(len(numbers) == 1 for numbers in printed):
        return np.array([numbers[0].value for numbers in printed])
    return _undodged(trace, chart) if trace.kind == "bars" else None


def _undodged(trace: Trace, chart: Chart) -> Points:
    """For bars that stand side by side with others, the middle of each group."""
    side = int(_is_sideways(trace))
    places = trace.mark.points[:, side]
    if trace.kind not in ("bars", "boxes") or len(places) < 2 or touches(trace):
        return places
    alike = [
        t.mark.points[:, side]
        for t in chart.traces
        if t.kind == trace.kind and len(t.mark.points) == len(places)
    ]
    group = [other for other in alike if np.abs(other - places).max() < np.abs(np.diff(places)).min()]
    return np.mean(group or [places], axis=0).round(12)
