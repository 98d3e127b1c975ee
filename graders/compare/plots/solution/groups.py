"""The solution's series that are of one form and share their axes, as a kind of plot to look for."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from graders.common.settings import Tolerances
from graders.compare.plots.curves import CUT_OFF, CurvePlot, Fit, Found
from graders.compare.plots.question import Assessment
from graders.compare.plots.solution import fits, series
from graders.compare.plots.solution.series import Reader, Shown
from graders.compare.plots.solution.wording import (
    Classes,
    Names,
    axis_faults,
    printed_scores,
    without_numbers,
)
from graders.kit.figures.charts import Chart, Trace
from graders.kit.figures.faults import NO_LEGEND, Fault, quoted, unknown_words
from graders.kit.figures.reading import CurveKind, Key, Reading, Series
from graders.kit.figures.scene import Scene
from graders.kit.figures.words import is_blank, plain

_CATEGORY, _LABEL, _TITLE = range(3)  # The parts of a key. A fourth numbers series that have no name.
_MOST_SERIES = 1000  # In one figure. Each bar is one.
_MOST_LISTED = 5
_EXTRA = Fault("The plot holds more than was asked for, so it is unclear which part is meant.", doubt=True)


class SolutionKind(CurveKind):
    one_chart = False

    def __init__(self, reader: Reader, wanted: Sequence[tuple[Shown, Chart]], classes: Classes) -> None:
        self.reader, self.wanted = reader, [one for one, _ in wanted]
        self.keys = _keys(wanted)
        facets = [[key[part] for key in self.keys] for part in range(3)]
        self.names = [
            Names(own, (n for other in facets if other is not own for n in set(other)), classes)
            for own in facets
        ]

    def called(self, key: Key) -> str:
        return quoted(", ".join(filter(None, key[:3]))) if any(key[:3]) else "the plot"

    def charts(self, scene: Scene, figure: int) -> list[Chart]:
        return series.charts_of(scene, figure)

    def readings(self, scenes: Sequence[Scene]) -> list[list[Reading]]:
        """A figure is judged whole, so that one panel's unknown wording cannot hide it behind another."""
        figures: dict[int, list[Reading]] = {}
        for readings in super().readings(scenes):
            figures.setdefault(readings[0].chart.figure, []).extend(readings)
        return list(figures.values())

    def likeness(self, chart: Chart, drawn: list[Series]) -> int:
        first, shown = self.wanted[0], [cast(Shown, one.trace) for one in drawn]
        wanted = ("", first.axes[1]) if first.category else first.axes
        named = any(not axis_faults(axes, wanted) for one in shown for axes in (one.axes, one.axes[::-1]))
        return bool(shown) + named + any(one.kind == first.kind for one in shown)

    def naming_fault(self, drawn: Series, chart: Chart, key: Key) -> Fault | None:
        missing = next((part for part in range(3) if key[part] and not drawn.name[part]), None)
        if missing is None:
            return None
        texts = [
            text
            for texts in self._sources(drawn.trace, chart, missing)
            for text in texts
            if not is_blank(text)
        ]
        unlabelled = (
            missing == _LABEL and len(chart.traces) > 1 and not (drawn.texts or chart.notes or key[_CATEGORY])
        )
        return NO_LEGEND if unlabelled or not texts else unknown_words(texts[0], "as a name")

    def _read(self, chart: Chart) -> Reading:
        shown = list(self.reader(chart))[:_MOST_SERIES]
        scatters = [one for one in shown if one.kind == "points"]
        if self.reader is series.curves_in and len(scatters) > 1:
            shown.append(series.pooled(scatters))
        drawn = [Series(one, self._name(one, chart)) for one in shown]
        return Reading(chart, drawn, [], self.likeness(chart, drawn))

    def _name(self, trace: Trace, chart: Chart) -> Key:
        return (*(self._part(part, self._sources(trace, chart, part)) for part in range(3)), "")

    def named(self, text: str) -> list[set[str]]:
        return [{names.named_by(text)} - {""} for names in self.names]

    def _sources(self, trace: Trace, chart: Chart, part: int) -> list[list[str]]:
        """Where a reader looks for each part of a name, the likeliest place first."""
        captions, category = trace.captions, [cast(Shown, trace).category]
        legend = [
            captions.own,
            captions.by_colour if part == _TITLE or not captions.own else [],
            captions.by_style,
        ]
        titles = [[title] for title in chart.titles]
        if part == _CATEGORY:
            return [category, *legend, titles[1]]
        if part == _LABEL:
            # A title such as "Validation curve" does not name one of several curves.
            alone = len({one.look for one in chart.traces if not series.is_guide(one)}) == 1 or category[0]
            return [*legend, trace.beside, category, *([titles[1], [chart.y_label]] if alone else [])]
        return [titles[1], *legend, trace.beside, category, titles[0], *titles[2:]]


class SeriesGroup(CurvePlot):
    kind: SolutionKind

    def __init__(self, reader: Reader, wanted: Sequence[tuple[Shown, Chart]], classes: Classes) -> None:
        kind = SolutionKind(reader, wanted, classes)
        kind.title = _title(reader, kind.wanted)
        super().__init__(kind)
        self.weight = len({(id(one.panel), id(one.mark)) for one in kind.wanted})
        first = kind.wanted[0]
        logs = [first.panel.x.log, first.panel.y.log][:: -1 if first.sideways else 1]
        if reader is series.curves_in:
            columns = list(np.concatenate([one.points for one in kind.wanted]).T)
        else:
            columns = [np.concatenate([one.values for one in kind.wanted])] * 2
        self.scales = list(map(fits.Scale.of, columns, first.axes, logs))

    @property
    def expected(self) -> dict[Key, Shown]:
        return dict(zip(self.kind.keys, self.kind.wanted, strict=True))

    def by_key(self, expected: Any) -> dict[Key, Any]:
        return self.expected

    def fit(self, trace: Trace, chart: Chart, curve: Any, tolerances: Tolerances) -> Fit:
        drawn = cast(Shown, trace)
        if self.kind.reader is series.curves_in:
            return fits.fit_curve(drawn, curve, self.scales, tolerances)
        if self.kind.reader is series.histograms_in:
            return fits.fit_histogram(drawn, curve, tolerances)
        return fits.fit_value(drawn, curve, self.scales[1], tolerances)

    def check_numbers(
        self, drawn: Series, chart: Chart, key: Key, curve: Any, tolerances: Tolerances
    ) -> tuple[str, list[Fault]]:
        """A score need not be printed, but one that the solution prints too must agree with it."""
        right = [score for text in curve.captions.own for score in printed_scores(text)]
        for what, number in (score for text in drawn.trace.captions.own for score in printed_scores(text)):
            alike = [(said, other) for said, other in right if said == what or not (said and what)]
            slack = [0.5 * (10.0**-number.decimals + 10.0**-other.decimals) for _, other in alike]
            misses = [
                abs(number.value - other.value) - room for (_, other), room in zip(alike, slack, strict=True)
            ]
            if alike and min(misses) > -1e-12:
                if what and alike[0][0]:
                    return f"The number printed for {self.kind.called(key)} does not fit its data.", []
                return "", [unknown_words(drawn.trace.captions.own[0], "in the legend")]
        return "", []

    def is_rival(self, other: Found, best: Found) -> bool:
        return _is_worse(other.fit, best.fit) and _could_stand_for(other.series, best.series)

    def total(
        self,
        found: Mapping[Key, Found],
        curves: Mapping[Key, Any],
        tolerances: Tolerances,
        latest: list[Reading],
    ) -> Assessment:
        """Where no name says which series is meant, or bars are added, drawing more must not pay."""
        assessment = super().total(found, curves, tolerances, latest)
        if not assessment.complete or self.kind.reader is series.levels_in:
            return assessment
        used = {one.series for one in found.values()}
        # One bar speaks for its chart.
        open_to_doubt = {one.reading: one for key, one in found.items() if key[_CATEGORY] or not key[_LABEL]}
        for one in open_to_doubt.values():
            others = [(s, r.chart) for r in {*latest, one.reading} for s in r.series if s not in used]
            for other, chart in (pair for pair in others if _could_stand_for(pair[0], one.series)):
                tried = (self.fit(other.trace, chart, curve, tolerances) for curve in curves.values())
                if all(_is_worse(fit, one.fit) for fit in tried):
                    return replace(assessment, faults=(*assessment.faults, _EXTRA))
        return assessment

    def problems(self, found: Mapping[Key, Found], curves: Mapping[Key, Any]) -> Iterator[str]:
        if self.kind.reader is series.values_in:
            # Which categories belong in the plot may be the very question.
            if any(one.misnamed for one in found.values()):
                yield "A value is under the wrong name. Check that labels and values are in the same order."
            if any(not one.fit.same and not one.misnamed for one in found.values()):
                yield "Look again at the values that the plot shows."
            if len(found) < len(curves):
                yield "Some of the values that the task asks for are not in the plot."
        else:
            yield from super().problems(found, curves)

    def describe(self, expected: Any) -> str:
        names = list(dict.fromkeys(self.kind.called(key) for key in self.kind.keys if any(key[:3])))
        more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
        return self.title + (f": {', '.join(names[:_MOST_LISTED])}{more}" if names else "")


def _keys(wanted: Sequence[tuple[Shown, Chart]]) -> list[Key]:
    """Each series' category, label and title, as far as they are needed to tell it from the others."""
    keys = [
        (
            one.category,
            without_numbers(next(iter(one.captions.own or _notes(one, chart)), "")),
            without_numbers(chart.titles[1]),
        )
        for one, chart in wanted
    ]
    lone_box = len(wanted) == 1 and wanted[0][0].kind == "boxes"
    for part in (_TITLE, _LABEL, _CATEGORY) if lone_box else (_TITLE, _LABEL):
        without = [(*key[:part], "", *key[part + 1 :]) for key in keys]
        if len(set(without)) == len(set(keys)):
            keys = cast(Any, without)
    seen = Counter(keys)
    return [(*key, "" if seen[key] == 1 and any(key) else str(index)) for index, key in enumerate(keys)]


def _notes(one: Shown, chart: Chart) -> list[str]:
    return [text for text in one.beside if text in chart.notes and not one.category]


def _title(reader: Reader, wanted: Sequence[Shown]) -> str:
    count, kinds = len(wanted), {one.kind for one in wanted}
    if reader is series.histograms_in:
        bins = {len(one.values) for one in wanted}
        size = f" of {bins.pop()} bins" if len(bins) == 1 else ""
        return f"{count} histograms{size}" if count > 1 else f"a histogram{size}"
    if reader is series.values_in:
        return "a box plot" if "boxes" in kinds else "a value for each category"
    noun = "marked level" if reader is series.levels_in else "scatter" if kinds == {"points"} else "curve"
    return f"{count} {noun}s" if count > 1 else f"a {noun}"


def _is_worse(fit: Fit, best: Fit) -> bool:
    return not fit.same or len(set(fit.faults) - {CUT_OFF}) > len(best.faults)


def _could_stand_for(drawn: Series, found: Series) -> bool:
    """Whether a reader could take the other series for the same thing: not so for a highlight or a trend."""
    other, best = cast(Shown, drawn.trace), cast(Shown, found.trace)
    alike = other.kind == best.kind and list(map(plain, other.axes)) == list(map(plain, best.axes))
    if not alike or other.pooled or other.category:
        return alike and not other.pooled
    return len(other.points) > 2 and not set(map(tuple, other.points)) <= set(map(tuple, best.points))
