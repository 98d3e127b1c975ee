"""The four kinds of plot that are made of curves: how to tell one, and what its axes and curves must say."""

from __future__ import annotations

import re
from collections import abc
from dataclasses import replace
from types import MappingProxyType
from typing import Any

import numpy as np

from . import words
from .charts import Chart, Trace
from .faults import PART, Fault
from .geometry import Points
from .reading import NOT, PERHAPS, SURELY, CurveKind, Key, Series
from .words import OTHER, Printed, quantities, says

_AN_AREA = r"(auc|auroc|auprc|ap|area|(average|avg) prec\w*)( score| of)?$"
_NO_AREA = r"(c|depth|estimators|threshold|size|iter|state|alpha|at|f 1|acc|accuracy|precision|recall)$"


class ThresholdKind(CurveKind):
    title = "precision and recall against the threshold"
    x_name, y_name = "the threshold", "the score"
    x_means = frozenset({"threshold"})
    initials = MappingProxyType({"p": "probability"})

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
            unnamed = [text for text in texts if texts is not lines and self._is_only_an_area(text)]
            found = [number for text in fitting + unnamed for number in self._areas_in(text)]
            if found:
                return found
        return []

    def _is_only_an_area(self, text: str) -> bool:
        return not self.named(text)[0] and says(text, "auc|auroc|auprc|ap|area")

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
        shaped = any(is_staircase(one.trace.points) for one in series)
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
    initials = MappingProxyType({"p": "precision", "r": "recall"})
    area_name = "average precision"

    def likeness(self, chart: Chart, series: list[Series]) -> int:
        x, y = quantities(chart.x_label), quantities(chart.y_label)
        if (x & self.x_means and not y & {"fpr"}) or (y & self.y_means and not self._x_is_another(chart)):
            return SURELY if _in_unit_square(series) or chart.unread else PERHAPS
        shaped = any(is_falling(one.trace.points) for one in series)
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


def _spans(points: Points, low: float, high: float) -> bool:
    return bool(-0.01 <= points[:, 0].min() <= low + 0.01 and high - 0.01 <= points[:, 0].max() <= 1.01)


def _in_unit_square(series: list[Series]) -> bool:
    return any(one.trace.points.min() >= -0.01 and one.trace.points.max() <= 1.01 for one in series)


def is_staircase(points: Points) -> bool:
    """Whether the points climb from near (0, 0) to (1, 1), partly along an edge, as a ROC curve does."""
    steps = np.diff(points, axis=0)
    climbs = (steps >= 0).all() or (steps <= 0).all()
    ends = np.allclose(points.max(axis=0), 1) and abs(points.min()) < 1e-6
    return bool(climbs and ends and (steps == 0).any())


def is_falling(points: Points) -> bool:
    """Whether the points run along the top of the unit square, then drop at its right."""
    first, last = points[points[:, 0].argmin()], points[points[:, 0] == points[:, 0].max()]
    return bool(abs(first[1] - 1) < 1e-6 and abs(last[0, 0] - 1) < 1e-6 and len(last) > 1)


def _mirrored(points: Points) -> Points:
    return points * [-1, 1] + [1, 0]
