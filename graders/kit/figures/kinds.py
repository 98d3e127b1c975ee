"""The four kinds of plot that are made of curves: how to tell one, and what its axes and curves must say."""

from __future__ import annotations

import itertools
import re
from collections import abc
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from . import words
from .charts import Chart, Trace, read_charts
from .faults import AXIS, PART, Fault, quoted, unknown_words
from .geometry import Points
from .scene import Scene
from .words import OTHER, Printed, quantities, says

Key = tuple[str, ...]  # Which curve: ("forest",), or ("15", "train").
NOT, PERHAPS, SURELY = 0, 1, 2
_AN_AREA = r"(auc|auroc|auprc|ap|area|(average|avg) prec\w*)( score| of)?$"
_NO_AREA = r"(c|depth|estimators|threshold|size|iter|state|alpha|at|f 1|acc|accuracy|precision|recall)$"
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

    def readings(self, scenes: abc.Sequence[Scene]) -> list[list[Reading]]:
        """Figures of this kind, in the order in which to judge them: the surest, then the latest."""
        charts = [chart for index, scene in enumerate(scenes) for chart in read_charts(scene, index)]
        figures: dict[tuple[int, int], list[Reading]] = {}
        for reading in map(self._read, charts):
            if reading.likeness:
                figures.setdefault((reading.likeness, reading.chart.figure), []).append(reading)
        return [figures[rank] for rank in sorted(figures, reverse=True)]

    def naming_fault(self, series: Series, chart: Chart) -> Fault:
        """Why a reader cannot tell which curve this is."""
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
        return Fault("Add a legend that says which curve is which.", PART)

    def _read(self, chart: Chart) -> Reading:
        x, y = quantities(chart.x_label), quantities(chart.y_label)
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


class ThresholdKind(CurveKind):
    title = "precision and recall against the threshold"
    x_name, y_name = "the threshold", "the score"
    x_means = frozenset({"threshold"})

    def __init__(self, thresholds: abc.Sequence[float]) -> None:
        super().__init__(["precision", "recall"])
        self.thresholds = thresholds

    def named(self, text: str) -> list[set[str]]:
        return [words.metrics_named(text)]

    def likeness(self, chart: Chart, series: list[Series]) -> int:
        named = bool(quantities(chart.x_label) & self.x_means)
        spans = any(_spans(one.trace.points, min(self.thresholds), max(self.thresholds)) for one in series)
        counted = any(len(one.trace.points) == len(self.thresholds) for one in series)
        if self._names_some(series) and (named or ((spans or counted) and not self._x_is_another(chart))):
            return SURELY
        if named and len(series) == 2 and all(one.name == ("",) for one in series):
            return SURELY
        return PERHAPS if named or (counted and (spans or not self._x_is_another(chart))) else NOT


class ModelsKind(CurveKind):
    area_name: str

    def __init__(self, models: abc.Sequence[str]) -> None:
        super().__init__(models)
        self.models = models

    def named(self, text: str) -> list[set[str]]:
        return [words.models_named(text, self.models)]

    def printed_areas(self, series: Series, chart: Chart, key: Key) -> list[Printed]:
        """The area printed in the curve's own label, else on any line of text that names its model."""
        lines = [line for text in chart.notes + chart.titles for line in re.split(r"[\n;|]|, (?=\D)", text)]
        for texts in (series.texts, lines):
            fitting = [text for text in texts if self.named(text)[0] == {key[0]}]
            unnamed = [text for text in texts if texts is not lines and not self.named(text)[0]]
            found = [number for text in fitting + unnamed for number in self._areas_in(text)]
            if found:
                return found
        return []

    def _areas_in(self, text: str) -> list[Printed]:
        numbers = [n for n in words.numbers_in(text) if not re.search(r"(±|\+/?-|pm)\W*$", n.before)]
        titled = [n for n in numbers if says(n.before, _AN_AREA)]
        return titled or [n for n in numbers if n.decimals > 0 and not says(n.before, _NO_AREA)][:1]


class RocKind(ModelsKind):
    title = "ROC curves"
    x_name, y_name = "the false positive rate", "the true positive rate"
    x_means, y_means = frozenset({"fpr", "specificity"}), frozenset({"recall"})
    area_name = "AUC"

    def likeness(self, chart: Chart, series: list[Series]) -> int:
        x, y = quantities(chart.x_label), quantities(chart.y_label)
        shaped = any(_is_staircase(one.trace.points) for one in series)
        if OTHER in y and not shaped:
            return PERHAPS if x & self.x_means else NOT
        if (x | y) & self.x_means and "threshold" not in x:
            return SURELY
        if shaped and not self._x_is_another(chart):
            return SURELY
        titled = any(says(title, "roc|receiver") for title in chart.titles)
        return PERHAPS if shaped or titled or (self._names_some(series) and _in_unit_square(series)) else NOT

    def _as_fractions(self, chart: Chart) -> list[Trace]:
        traces = super()._as_fractions(chart)
        if "specificity" not in quantities(chart.x_label):
            return traces
        return [replace(t, points=_mirrored(t.points), view=_mirrored(t.view)) for t in traces]


class PrecisionRecallKind(ModelsKind):
    title = "precision-recall curves"
    x_name, y_name = "recall", "precision"
    x_means, y_means = frozenset({"recall"}), frozenset({"precision"})
    area_name = "average precision"

    def likeness(self, chart: Chart, series: list[Series]) -> int:
        x, y = quantities(chart.x_label), quantities(chart.y_label)
        if (x & self.x_means and not y & {"fpr"}) or (y & self.y_means and not self._x_is_another(chart)):
            return SURELY if _in_unit_square(series) or chart.unread else PERHAPS
        shaped = any(_is_falling(one.trace.points) for one in series)
        if shaped and not self._x_is_another(chart):
            return SURELY
        return PERHAPS if shaped or (self._names_some(series) and _in_unit_square(series)) else NOT

    def _turned_faults(self) -> list[Fault]:
        return [Fault("Put recall on the x axis and precision on the y axis.", PART)]


class LearningKind(CurveKind):
    title = "learning curves"
    x_name, y_name = "the number of training rows", "the accuracy"
    x_means = frozenset({"rows", "share"})
    x_is_rate = False
    one_chart = False

    def __init__(self, depths: abc.Sequence[int]) -> None:
        super().__init__(list(map(str, depths)), ["train", "validation"])
        self.depths = depths

    def named(self, text: str) -> list[set[str]]:
        return [words.depths_named(text, self.depths), words.sets_named(text)]

    def called(self, key: Key) -> str:
        return f"{'training' if key[1] == 'train' else key[1]} at depth {key[0]}"

    def likeness(self, chart: Chart, series: list[Series]) -> int:
        tops = [(one, one.trace.points[:, 1].max()) for one in series if len(one.trace.points) >= 5]
        scores = [one for one, top in tops if 0.5 < top < 1.01]
        timed = says(chart.y_label, "times?|seconds")
        if self._x_is_another(chart) or timed or not (scores or chart.unread):
            return PERHAPS if self._names_some(series) else NOT
        named = bool(quantities(chart.x_label))
        if self._names_some(scores):
            return SURELY if named or any(one.name[0] for one in scores) else PERHAPS
        return SURELY if named and len(scores) > 1 else PERHAPS

    def _name(self, trace: Trace, chart: Chart) -> Key:
        depth, rows = super()._name(trace, chart)
        titled = self.named(chart.titles[1])[0]
        return "" if titled and depth not in titled and depth != OTHER else depth, rows

    def _sources(self, trace: Trace, chart: Chart, part: int) -> list[list[str]]:
        around = [[chart.titles[0]], [chart.titles[1]], chart.notes, [chart.y_label], chart.titles[2:]]
        return super()._sources(trace, chart, part) + (around if part == 0 else [[chart.titles[1]]])

    def _part(self, part: int, sources: list[list[str]]) -> str:
        # "Accuracy against training size" does not make a panel's curves training curves.
        cleaned = [
            [re.sub(r"(?i)train\w*[ _-](set.)?(size|rows)", "", t) for t in texts] for texts in sources
        ]
        return super()._part(part, cleaned)

    def _unnamed(self, series: Series) -> Fault:
        if series.name[1]:
            return Fault("Say in a title or in the legend which depth each curve is for.", PART)
        return super()._unnamed(series)


def kind_of(spec: abc.Mapping[str, Any]) -> CurveKind:
    makers: dict[str, abc.Callable[[], CurveKind]] = {
        "threshold": lambda: ThresholdKind(spec["thresholds"]),
        "roc": lambda: RocKind(spec["models"]),
        "precision_recall": lambda: PrecisionRecallKind(spec["models"]),
        "learning": lambda: LearningKind(spec["depths"]),
    }
    return makers[spec["kind"]]()


def _axis_faults(
    label: str, side: str, name: str, means: frozenset[str], other_means: frozenset[str]
) -> list[Fault]:
    said = quantities(label)
    if not said and words.is_empty(label):
        return [Fault(f"Name the {side} axis.", AXIS)]
    if means and not said & (means | _DEFINITE):
        return [unknown_words(label, f"on the {side} axis")]
    if means:
        fits = bool(said & means and not said & other_means)
    else:
        scored = says(label, r"scores?|values?|metrics?|rates?|correct\w*|percent|accuracy|precision|recall")
        fits = not said & {"fpr", "loss"} and (scored or not said & other_means)
    return [] if fits else [Fault(f"The {side} axis should show {name}, but it says {quoted(label)}.", PART)]


def _spans(points: Points, low: float, high: float) -> bool:
    return bool(-0.01 <= points[:, 0].min() <= low + 0.01 and high - 0.01 <= points[:, 0].max() <= 1.01)


def _in_unit_square(series: list[Series]) -> bool:
    return any(one.trace.points.min() >= -0.01 and one.trace.points.max() <= 1.01 for one in series)


def _is_staircase(points: Points) -> bool:
    """Whether the points climb from near (0, 0) to (1, 1), partly along an edge, as a ROC curve does."""
    steps = np.diff(points, axis=0)
    climbs = (steps >= 0).all() or (steps <= 0).all()
    ends = np.allclose(points.max(axis=0), 1) and abs(points.min()) < 1e-6
    return bool(climbs and ends and (steps == 0).any())


def _is_falling(points: Points) -> bool:
    """Whether the points run along the top of the unit square, then drop at its right."""
    first, last = points[points[:, 0].argmin()], points[points[:, 0] == points[:, 0].max()]
    return bool(abs(first[1] - 1) < 1e-6 and abs(last[0, 0] - 1) < 1e-6 and len(last) > 1)


def _mirrored(points: Points) -> Points:
    return points * [-1, 1] + [1, 0]
