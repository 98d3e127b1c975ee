"""The solution's series that are of one form and share their axes, as a kind of plot to look for."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from graders.compare.plots import forms
from graders.compare.plots.curve import Curve
from graders.compare.plots.fits import Scale, Target
from graders.compare.plots.matcher import SeriesPlot
from graders.compare.plots.shapes import PRECISION_RECALL, ROC, area_under
from graders.kit.figures.charts import Chart, Trace
from graders.kit.figures.curves import curves_in
from graders.kit.figures.faults import Fault
from graders.kit.figures.geometry import is_falling, is_staircase
from graders.kit.figures.names import Classes, axis_faults, names_axis, printed_areas, without_numbers
from graders.kit.figures.reading import CATEGORY, LABEL, TITLE, Key, Kind, Series
from graders.kit.figures.scene import Scene
from graders.kit.figures.words import is_blank, meaning, says

Reader = Callable[[Chart], Iterator[Trace]]
_MOST_LISTED = 5


class SolutionKind(Kind):
    def __init__(self, reader: Reader, wanted: Sequence[tuple[Trace, Chart]], classes: Classes) -> None:
        self.reader, self.first = reader, wanted[0][0]
        # Categories name themselves.
        axes = ("", self.first.axes[1]) if self.first.category else self.first.axes
        super().__init__(_title(reader, [trace for trace, _ in wanted]), axes, _keys(wanted), classes)

    def charts(self, scene: Scene, figure: int) -> list[Chart]:
        return forms.charts_of(scene, figure)

    def traces(self, chart: Chart) -> list[Trace]:
        return super().traces(chart) if self.reader is curves_in else list(self.reader(chart))

    def figures(self, scenes: Sequence[Scene]) -> list[list[Series]]:
        """A figure is judged whole, so that one panel's unknown wording cannot hide it behind another."""
        whole: dict[int, list[Series]] = {}
        for series in super().figures(scenes):
            whole.setdefault(series[0].chart.figure, []).extend(series)
        return list(whole.values())

    def likeness(self, chart: Chart, series: list[Series]) -> int:
        named = any(self.names[LABEL].names and s.name.label in self.names[LABEL].names for s in series)
        has_axes = any(not s.faults for s in series)
        # Axes that the solution names say what a chart is, with or without a legend.
        named |= has_axes and not any(map(is_blank, self.axes)) and not any(s.texts for s in series)
        return 1 + named + has_axes + any(s.trace.kind == self.first.kind for s in series)

    def axis_faults(self, trace: Trace) -> list[Fault]:
        # "Count", "Number of rows" and "Patients" all name the heights of a histogram.
        heights = trace.axes[1], self.axes[1]
        counted = all(meaning(name) & {"count", "rows"} or says(name, r"^\w+s$") for name in heights)
        if self.reader is forms.histograms_in and counted:
            return axis_faults((trace.axes[0], self.axes[1]), self.axes, "yx" if trace.sideways else "xy")
        return super().axis_faults(trace)


class SolutionSeries(SeriesPlot):
    kind: SolutionKind

    def __init__(self, reader: Reader, wanted: Sequence[tuple[Trace, Chart]], classes: Classes) -> None:
        super().__init__(SolutionKind(reader, wanted, classes))
        traces, first = [trace for trace, _ in wanted], self.kind.first
        self.weight = len({(id(trace.panel), id(trace.mark)) for trace in traces})
        logs = [first.panel.x.log, first.panel.y.log][:: -1 if first.sideways else 1]
        if reader is curves_in:
            columns = list(np.concatenate([trace.points for trace in traces]).T)
        else:
            columns = [np.concatenate([trace.values for trace in traces])] * 2
        scales = list(map(Scale.of, columns, first.axes, logs))
        self.expected = {
            key: _target(trace, scales) for key, trace in zip(self.kind.keys, traces, strict=True)
        }

    def targets(self, expected: Any) -> dict[Key, Target]:
        return self.expected

    def describe(self, expected: Any) -> str:
        names = list(dict.fromkeys(self.kind.called(key) for key in self.kind.keys if any(key[:3])))
        more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
        return self.title + (f": {', '.join(names[:_MOST_LISTED])}{more}" if names else "")


def _target(trace: Trace, scales: Sequence[Scale]) -> Target:
    label, ideal, area = " ".join(trace.captions.own), _ideal_corner(trace), None
    if ideal:
        area = area_under(Curve(*trace.points.T), in_steps=ideal == PRECISION_RECALL)
        # The solution may print something else, such as a mean over folds.
        area = area if all(number.could_be(area) for number in printed_areas(label)) else None
    in_view = float(trace.shows(trace.points).mean())
    return Target(
        trace.points,
        scales,
        trace.axes,
        label,
        trace.kind,
        trace.steps,
        in_view,
        trace.values,
        trace.edges,
        ideal,
        area,
    )


def _ideal_corner(trace: Trace) -> tuple[float, float] | None:
    """For a ROC or precision-recall curve, which have their own usual forms. None for any other."""
    points, (x, y) = trace.points, trace.axes
    if (
        trace.kind != "line"
        or len(points) < 3
        or np.abs(points - 0.5).max() > 0.5
        or "threshold" in meaning(x)
    ):
        return None
    if is_staircase(points):
        return ROC
    named = names_axis(x, "recall", "precision") and names_axis(y, "precision", "recall")
    return PRECISION_RECALL if named and is_falling(points) else None


def _keys(wanted: Sequence[tuple[Trace, Chart]]) -> list[Key]:
    """Each series' category, label and title, as far as they are needed to tell it from the others."""
    keys = []
    for trace, chart in wanted:
        notes = [text for text in trace.beside if text in chart.notes and not trace.category]
        label = next(iter(trace.captions.own or notes), "")
        keys.append(Key(trace.category, without_numbers(label), without_numbers(chart.titles[1])))
    lone_box = len(wanted) == 1 and wanted[0][0].kind == "boxes"
    for part in (TITLE, LABEL, CATEGORY) if lone_box else (TITLE, LABEL):
        without = [key._replace(**{Key._fields[part]: ""}) for key in keys]
        if len(set(without)) == len(set(keys)):
            keys = without
    seen = Counter(keys)
    return [key if seen[key] == 1 and any(key) else key._replace(number=str(n)) for n, key in enumerate(keys)]


def _title(reader: Reader, wanted: Sequence[Trace]) -> str:
    count, kinds = len(wanted), {trace.kind for trace in wanted}
    if reader is forms.histograms_in:
        bins = {len(trace.values) for trace in wanted}
        size = f" of {bins.pop()} bins" if len(bins) == 1 else ""
        return f"{count} histograms{size}" if count > 1 else f"a histogram{size}"
    if reader is forms.values_in:
        return "a box plot" if "boxes" in kinds else "a value for each category"
    noun = "marked level" if reader is forms.levels_in else "scatter" if kinds == {"points"} else "curve"
    return f"{count} {noun}s" if count > 1 else f"a {noun}"
