"""Reads a chart as one kind of plot: which way up it is, and what its axes and curves are called."""

from __future__ import annotations

import itertools
from collections import abc
from dataclasses import dataclass, replace
from types import MappingProxyType

import numpy as np

from . import words
from .charts import Chart, Trace, read_charts
from .faults import AXIS, NO_LEGEND, PART, Fault, quoted, unknown_words
from .scene import Scene
from .words import OTHER, quantities, says

Key = tuple[str, ...]  # Which curve: ("forest",), or ("15", "train").
NOT, PERHAPS, SURELY = 0, 1, 2
_DEFINITE = words.RATES | {"threshold", OTHER}  # Axis names that cannot be a wording of something else.
_PLACED = r"left|right|top|bottom|upper|lower|solid|dashed|dotted|blue|orange|green|red|black"


@dataclass(frozen=True, eq=False)
class Series:
    trace: Trace
    name: Key  # What the figure calls it. A part that it does not give is empty.

    @property
    def texts(self) -> list[str]:
        captions = self.trace.captions
        return (captions.own or captions.by_colour) + self.trace.beside


@dataclass(frozen=True, eq=False)
class Reading:
    """A chart read as one kind of plot: upright, and with rates as fractions."""

    chart: Chart
    series: list[Series]
    faults: list[Fault]
    likeness: int

    @property
    def is_close_up(self) -> bool:
        return all(not one.trace.shows(one.trace.points).all() for one in self.series)


class CurveKind:
    title: str
    x_name: str
    y_name: str
    x_means: frozenset[str]
    y_means: frozenset[str] = frozenset()  # Empty where any name will do.
    initials: abc.Mapping[str, str] = MappingProxyType({})  # What one letter on an axis is short for.
    x_is_rate = True
    one_chart = True

    def __init__(self, *facets: abc.Sequence[str]) -> None:
        self.keys: list[Key] = list(itertools.product(*facets))

    def named(self, text: str) -> list[set[str]]:
        """For each part of a key, what the text says it is."""
        raise NotImplementedError

    def likeness(self, chart: Chart, series: list[Series]) -> int:
        raise NotImplementedError

    def called(self, key: Key) -> str:
        return key[0]

    def charts(self, scene: Scene, figure: int) -> list[Chart]:
        return read_charts(scene, figure)

    def readings(self, scenes: abc.Sequence[Scene]) -> list[list[Reading]]:
        """Figures of this kind, in the order in which to judge them: the surest, then the latest."""
        charts = [chart for index, scene in enumerate(scenes) for chart in self.charts(scene, index)]
        figures: dict[tuple[int, int], list[Reading]] = {}
        for reading in map(self._read, charts):
            if reading.likeness:
                figures.setdefault((reading.likeness, reading.chart.figure), []).append(reading)
        return [figures[rank] for rank in sorted(figures, reverse=True)]

    def naming_fault(self, series: Series, chart: Chart, key: Key) -> Fault | None:
        """Why a reader cannot tell that this is the curve for `key`. None if it needs no name."""
        for part, value in enumerate(series.name):
            prose = chart.notes + [title for title in chart.titles if says(title, _PLACED)]
            if not value and any(self.named(text)[part] - {OTHER} for text in prose):
                return Fault("It is not clear which curve each label belongs to.", doubt=True)
        for text in series.trace.captions.own:
            if not words.is_empty(text) and not any(self.named(text)):
                return unknown_words(text, "in the legend")
        if len(set(series.trace.captions.own)) > 1:
            return Fault("Some curves look alike, so the legend cannot tell them apart.", PART)
        return self._unnamed(series)

    def _unnamed(self, series: Series) -> Fault:
        return NO_LEGEND

    def _read(self, chart: Chart) -> Reading:
        x_label, y_label = (self.initials.get(words.plain(s), s) for s in (chart.x_label, chart.y_label))
        chart = replace(chart, x_label=x_label, y_label=y_label)
        x, y = quantities(x_label), quantities(y_label)
        turned = bool(y & self.x_means and not x & self.x_means and (x & self.y_means or not self.y_means))
        # A y axis called "Score at this threshold" has not been turned.
        turned = turned and (bool(self.y_means) or self._runs_upwards(chart))
        if turned:
            traces = [replace(t, points=t.points[:, ::-1], view=t.view[:, ::-1]) for t in chart.traces]
            chart = replace(chart, x_label=chart.y_label, y_label=chart.x_label, traces=traces)
        chart = replace(chart, traces=self._as_fractions(chart))
        series = [Series(trace, self._name(trace, chart)) for trace in chart.traces]
        sides = "yx" if turned else "xy"
        faults = [
            *_axis_faults(chart.x_label, sides[0], self.x_name, self.x_means, self.y_means),
            *_axis_faults(chart.y_label, sides[1], self.y_name, self.y_means, self.x_means),
            *(self._turned_faults() if turned else []),
        ]
        return Reading(chart, series, faults, self.likeness(chart, series))

    def _turned_faults(self) -> list[Fault]:
        return []

    def _runs_upwards(self, chart: Chart) -> bool:
        return all(len(set(np.sign(np.diff(trace.points[:, 1])))) == 1 for trace in chart.traces)

    def _as_fractions(self, chart: Chart) -> list[Trace]:
        traces = []
        for trace in chart.traces:
            # Twin axes each have their own scale.
            fellows = [other for other in chart.traces if np.array_equal(other.view, trace.view)]
            x_top, y_top = np.median([other.points.max(axis=0) for other in fellows], axis=0)
            scale = np.array([100 if self.x_is_rate and x_top > 10 else 1, 100 if y_top > 10 else 1])
            traces.append(replace(trace, points=trace.points / scale, view=trace.view / scale))
        return traces

    def _name(self, trace: Trace, chart: Chart) -> Key:
        return tuple(self._part(part, self._sources(trace, chart, part)) for part in range(len(self.keys[0])))

    def _sources(self, trace: Trace, chart: Chart, part: int) -> list[list[str]]:
        captions = trace.captions
        by_colour = captions.by_colour if len(self.keys[0]) > 1 or not captions.own else []
        return [captions.own, by_colour, captions.by_style, trace.beside]

    def _part(self, part: int, sources: list[list[str]]) -> str:
        for texts in sources:
            said = {value for text in texts for value in self.named(text)[part]}
            if len(said) == 1:
                return said.pop()
        return ""

    def _names_some(self, series: list[Series]) -> bool:
        return any(one.name[-1] not in ("", OTHER) for one in series)

    def _x_is_another(self, chart: Chart) -> bool:
        named = quantities(chart.x_label)
        return bool(named and not named & self.x_means)


def _axis_faults(
    label: str, side: str, name: str, means: frozenset[str], other_means: frozenset[str]
) -> list[Fault]:
    said = quantities(label)
    if not said and words.names_nothing(label):
        return [Fault(f"Name the {side} axis.", AXIS)]
    if means and not said & (means | _DEFINITE):
        return [unknown_words(label, f"on the {side} axis")]
    if means:
        fits = bool(said & means and not said & other_means)
    else:
        scored = says(label, r"scores?|values?|metrics?|rates?|correct\w*|percent|accuracy|precision|recall")
        fits = not said & {"fpr", "loss"} and (scored or not said & other_means)
    return [] if fits else [Fault(f"The {side} axis should show {name}, but it says {quoted(label)}.", PART)]
