"""Finds each expected series among those drawn, for every plot that is not a matrix."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from graders.common.results import Evidence
from graders.common.settings import Tolerances
from graders.compare.numbers import same_rate
from graders.compare.plots import fits
from graders.compare.plots.curve import Curve, Fit
from graders.compare.plots.fits import Target
from graders.compare.plots.question import SLIP_SHARE, Assessment, PlotQuestion
from graders.compare.plots.shapes import PRECISION_RECALL, area_under
from graders.kit.figures.charts import Trace
from graders.kit.figures.faults import MAJOR, ONE_CHART, RIVALS, Fault, no_area, unknown_words
from graders.kit.figures.geometry import corners
from graders.kit.figures.names import printed_scores
from graders.kit.figures.reading import Key, Kind, Series, is_close_up
from graders.kit.figures.scene import Scene
from graders.kit.figures.words import RATES, Printed, meaning, plain, says

# Instructors' overrides name these mistakes by ids that derive from the titles.
MISNAMED = "Curves under the wrong names"
MISPRINTED = "Wrong number in the legend"
SWAPPED = "Axes swapped"
NEAR = 0.1  # As far as another random seed moves a curve.
_SET_APART = r"train\w*|zoom\w*|folds?|sd|std|hard|smooth\w*"
_SAME_NAME = Fault("More than one curve has the same name, and they disagree.", doubt=RIVALS)
_EXTRA = Fault("The plot holds more than was asked for, so it is unclear which part is meant.", doubt=RIVALS)
_MIXED_UNITS = Fault("One curve is in percent, and another on the same axis is not.", MAJOR)
_MIRRORED = "The x and y values have changed places. Check which of them the plotting call takes first."


@dataclass(frozen=True)
class Found:
    """The drawn series that stands for an expected one."""

    series: Series
    fit: Fit
    faults: tuple[Fault, ...] = ()  # In how it is named.
    misnamed: bool = False


class SeriesPlot(PlotQuestion):
    def __init__(self, kind: Kind) -> None:
        super().__init__()
        self.kind, self.title = kind, kind.title

    @abstractmethod
    def targets(self, expected: Any) -> Mapping[Key, Target]: ...

    def figures(self, evidence: Evidence) -> list[list[Series]]:
        return self.once(evidence, "figures", lambda: self.kind.figures(self.scenes(evidence)))

    def has_figure(self, evidence: Evidence) -> bool:
        return bool(self.figures(evidence))

    def is_unread(self, scene: Scene) -> bool:
        return scene.unread or any(chart.unread for chart in self.kind.charts(scene, 0))

    def assess(self, evidence: Evidence, expected: Any, tolerances: Tolerances) -> Assessment | None:
        figures, targets = self.figures(evidence), self.targets(expected)
        findings = cache(lambda index: self._find(figures[index], targets, tolerances))
        assessed = []
        for start, latest in enumerate(figures):
            found: dict[Key, Found] = {}
            for index in range(start, len(figures)):
                found = {**findings(index), **found}
                if len(found) == len(targets):
                    break
            assessed.append(self._total(found, targets, tolerances, latest))
            # Drawing a part again, alone or close up, does not spoil the full chart before it.
            in_part = len(findings(start)) < len(targets) or is_close_up(latest)
            if not (in_part and assessed[-1].complete and (assessed[-1].credit < 1 or assessed[-1].doubted)):
                break
        return max(assessed, key=lambda assessment: assessment.merit, default=None)

    def _find(
        self, figure: Sequence[Series], targets: Mapping[Key, Target], tolerances: Tolerances
    ) -> dict[Key, Found]:
        """What one figure offers for each target: by name where it gives names, else by shape."""

        @cache
        def held_to(key: Key, series: Series) -> Found:
            return Found(series, fits.fit(series.trace, targets[key], tolerances))

        drawn = [series for series in figure if is_seen(series.trace)]
        found = {}
        for key in targets:
            if named := [held_to(key, series) for series in drawn if series.name == key]:
                found[key] = _best_of(named)

        spare = [series for series in drawn if series.name not in targets]
        pairs = [
            (key, held_to(key, s)) for key in targets if key not in found for s in spare if s.could_be(key)
        ]
        for key, match in sorted(pairs, key=lambda pair: (*_order(pair[1]), pair[1].fit.gap)):
            if key not in found and all(other.series is not match.series for other in found.values()):
                fault = self.kind.naming_fault(match.series, key)
                found[key] = replace(match, faults=(fault,) if fault else ())

        for key in targets:
            if key not in found or not found[key].fit.same:
                in_use = [match.series for match in found.values() if match.fit.same]
                others = (held_to(key, s) for s in drawn if not s.could_be(key) and s not in in_use)
                for match in (
                    other for other in others if other.fit.same and set(other.fit.faults) <= fits.OF_VIEW
                ):
                    found[key] = Found(match.series, Fit(False, match.fit.gap), misnamed=True)
        return found

    def _total(
        self,
        found: Mapping[Key, Found],
        targets: Mapping[Key, Target],
        tolerances: Tolerances,
        latest: list[Series],
    ) -> Assessment:
        """What the series that were found earn together. `latest` is the figure that was judged first."""
        faults = [
            f for match in found.values() for f in (*match.series.faults, *match.faults, *match.fit.faults)
        ]
        misprinted = []
        for key in (key for key, match in found.items() if match.fit.same):
            agrees, more = self._check_numbers(found[key].series, key, targets[key], tolerances)
            misprinted += [] if agrees else [key]
            faults += more
        if self.kind.one_chart and len({match.series.chart for match in found.values()}) > 1:
            faults.append(ONE_CHART)
        if _has_mixed_units(found, targets):
            faults.append(_MIXED_UNITS)
        right = frozenset(key for key, match in found.items() if match.fit.same and key not in misprinted)
        if len(right) == len(targets) and _has_extra(found, targets, tolerances, latest):
            faults.append(_EXTRA)
        slips = {
            MISNAMED: [key for key, match in found.items() if match.misnamed],
            SWAPPED: [key for key, match in found.items() if match.fit.swapped],
            MISPRINTED: misprinted,
        }
        return Assessment(
            share=(len(right) + SLIP_SHARE * sum(map(len, slips.values()))) / len(targets),
            right=right,
            wrong=frozenset(found) - right,
            complete=len(right) == len(targets),
            problems=tuple(self._problems(found, targets, misprinted)),
            faults=tuple(faults),
            diagnoses=tuple(title for title, keys in slips.items() if keys),
            near=len(found) == len(targets)
            and all(m.fit.gap <= NEAR and not m.misnamed for m in found.values()),
            figures=tuple(sorted({match.series.chart.figure for match in found.values()}))
            or (latest[0].chart.figure,),
        )

    def _check_numbers(
        self, series: Series, key: Key, target: Target, tolerances: Tolerances
    ) -> tuple[bool, list[Fault]]:
        """Whether the scores printed for a series are right, and any fault in how they are shown."""
        if target.area is None:
            return _check_scores(series, target)
        printed, lacking = self.kind.areas(series, key), [no_area(self.kind.area_name)]
        if all(_is_area(number, target, tolerances) for number in printed):
            return True, lacking if self.kind.needs_area and not printed else []
        too_short = all(number.decimals < 2 and number.could_be(target.area) for number in printed)
        return too_short, lacking if too_short else []

    def _problems(
        self, found: Mapping[Key, Found], targets: Mapping[Key, Target], misprinted: list[Key]
    ) -> Iterator[str]:
        # Which categories belong in a plot may be the very question, so they are not named.
        by_category = any(key.category for key in targets)
        if any(match.misnamed for match in found.values()):
            what = "A value" if by_category else "A curve"
            yield f"{what} is drawn under the wrong name. Check that each label goes with its own data."
        if any(match.fit.swapped for match in found.values()):
            yield _MIRRORED
        differing = [key for key, m in found.items() if not (m.fit.same or m.misnamed or m.fit.swapped)]
        missing = [key for key in targets if key not in found]
        if differing:
            listed = ", ".join(dict.fromkeys(map(self.kind.called, differing)))
            what = "the values that the plot shows" if by_category else f"the data for {listed}"
            yield f"Look again at {what}."
        if missing and by_category:
            yield "Some of the values that the task asks for are not in the plot."
        elif missing:
            yield f"No curve can be seen for {', '.join(map(self.kind.called, missing))}."
        for key in misprinted:
            yield f"The number printed for {self.kind.called(key)} does not fit its data."


def is_seen(trace: Trace) -> bool:
    between = np.linspace(trace.points[:-1], trace.points[1:], 10).reshape(-1, 2)
    return bool(trace.shows(trace.points).any() or (trace.kind == "line" and trace.shows(between).any()))


def _order(match: Found) -> tuple[bool, bool, int]:
    """Sorts the better of two matches first."""
    return not match.fit.same, not match.fit.swapped, len(match.fit.faults) + len(match.series.faults)


def _best_of(named: Sequence[Found]) -> Found:
    best = min(named, key=lambda match: (*_order(match), match.fit.gap))
    rivals = (other for other in named if _is_worse(other.fit, best.fit))
    disputed = best.fit.same and any(_could_stand_for(other.series, best.series) for other in rivals)
    return replace(best, faults=(_SAME_NAME,)) if disputed else best


def _has_extra(
    found: Mapping[Key, Found], targets: Mapping[Key, Target], tolerances: Tolerances, latest: list[Series]
) -> bool:
    """Where no name says which series is meant, or bars are added, drawing more must not pay."""
    used = {match.series for match in found.values()}
    # One bar speaks for its chart.
    open_to_doubt = {m.series.chart: m for key, m in found.items() if key.category or not key.label}.values()
    return any(
        all(_is_worse(fits.fit(other.trace, target, tolerances), match.fit) for target in targets.values())
        for match in open_to_doubt
        for other in latest
        if other not in used and _could_stand_for(other, match.series)
    )


def _has_mixed_units(found: Mapping[Key, Found], targets: Mapping[Key, Target]) -> bool:
    """Whether one axis holds a right curve in percent and another in fractions."""
    units = set()
    for key, match in found.items():
        trace, heights = match.series.trace, match.series.trace.points[:, 1]
        if match.fit.same and targets[key].values is None and heights.any():
            units.add((id(trace.panel), np.array_equal(targets[key].scales[1].in_units(heights), heights)))
    return len(units) > len({panel for panel, _ in units})


def _is_worse(fit: Fit, best: Fit) -> bool:
    return not fit.same or len(set(fit.faults) - fits.OF_VIEW) > len(best.faults)


def _could_stand_for(other: Series, found: Series) -> bool:
    """Whether a reader could take the other series for the same thing.

    Not so for a highlight, a straight trend, or one that says what else it is, such as F1 or one fold's line.
    """
    trace, best = other.trace, found.trace
    if trace.pooled or trace.kind != best.kind or list(map(plain, trace.axes)) != list(map(plain, best.axes)):
        return False
    if trace.category:
        return True
    own = [*found.texts, found.chart.titles[1]]
    if any(text not in own and says(text, _SET_APART) for text in (*other.texts, other.chart.titles[1])):
        return False
    measure = _measure(found)
    if measure and not measure & _measure(other) and (best.captions.own or _measure(other)):
        return False
    if best.captions.own and found.name.label and not trace.captions.own:
        return False
    return len(corners(trace.points)) > 2 and not set(map(tuple, trace.points)) <= set(
        map(tuple, best.points)
    )


def _measure(series: Series) -> set[str]:
    """The rates that a series' own words name."""
    initials = {"p": "precision", "r": "recall"}
    return {word for text in series.texts for word in meaning(initials.get(plain(text), text)) & RATES}


def _is_area(number: Printed, target: Target, tolerances: Tolerances) -> bool:
    value, decimals = number.value, number.decimals
    if value > 1 and not number.percent:
        value, decimals = value / 100, decimals + 2
    # round(0.998, 2) prints as 1.0, so a shorter number is read as having two decimals.
    shown = max(decimals, 2) if tolerances.accept_rounded else None
    areas = [target.area or 0.0]
    if target.ideal == PRECISION_RECALL and says(number.before, r"au\w*c|area"):
        areas.append(area_under(Curve(*target.points.T), in_steps=False))
    return any(same_rate(value, area, tolerances.area, shown) for area in areas)


def _check_scores(series: Series, target: Target) -> tuple[bool, list[Fault]]:
    """A score need not be printed, but one that the solution prints too must agree with it."""
    right = printed_scores(target.label)
    for text in series.trace.captions.own:
        for what, number in printed_scores(text):
            alike = [(said, other) for said, other in right if said == what or not (said and what)]
            if alike and not any(_agree(number, other) for _, other in alike):
                return (False, []) if what and alike[0][0] else (True, [unknown_words(text, "in the legend")])
    return True, []


def _agree(number: Printed, right: Printed) -> bool:
    """To their last digits. A rate is held to two decimals, or to as many as the solution prints."""
    decimals = max(number.decimals, min(2, right.decimals)) if abs(right.value) <= 1 else number.decimals
    values = [(number.value, decimals)]
    if abs(right.value) <= 1 < number.value and not number.percent:
        values.append((number.value / 100, number.decimals + 2))
    return any(
        abs(value - right.value) < 0.5 * (10.0**-d + 10.0**-right.decimals) - 1e-12 for value, d in values
    )
