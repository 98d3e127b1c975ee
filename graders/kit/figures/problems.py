"""The self-check for a plot: faults of presentation, which need no answer to see."""

from __future__ import annotations

from collections import abc
from typing import Any

from .charts import shared_label
from .confusion import read_matrices, side_of
from .faults import AXIS, NO_LEGEND, ONE_CHART, Fault, no_area
from .kinds import RocKind, kind_of
from .matrices import find_tables
from .reading import CurveKind, Key, Reading, Series
from .scene import Scene, read_scene
from .words import is_blank


def plot_problems(plot_spec: abc.Mapping[str, Any], descriptions: abc.Iterable[Any]) -> list[str] | None:
    """None if no figure is of the kind asked for."""
    scenes = list(map(read_scene, descriptions))
    if plot_spec["kind"] == "figure":
        faults = _figure_faults(plot_spec, scenes)
    elif plot_spec["kind"] == "matrix":
        matrices = read_matrices(scenes, plot_spec["positive"], plot_spec["negative"])
        faults = min((matrix.faults for matrix in matrices), key=len, default=None)
    else:
        kind = kind_of(plot_spec)
        figures = kind.readings(scenes)
        faults = _curve_faults(kind, figures) if figures else None
    return None if faults is None else list(dict.fromkeys(fault.message for fault in faults))


def _figure_faults(spec: abc.Mapping[str, Any], scenes: list[Scene]) -> list[Fault] | None:
    """For a plot that must show what the solution's does. Even its labels could give an answer away."""
    found = []
    for scene in scenes:
        tables = find_tables(scene)
        if tables if spec["only_matrices"] else tables or any(panel.marks for panel in scene.panels):
            labels = [[shared_label(panel, scene, side) for side in "xy"] for panel in scene.panels]
            # A matrix can name its axes in its ticks, as with "Actual cat".
            labels += [[side_of(side) or side.name for side in (t.rows, t.columns)] for t in tables]
            named = max(sum(not is_blank(label) for label in pair) for pair in labels)
            keyed = scene.legends or any(p.legends or p.notes or p.x.named_ticks for p in scene.panels)
            faults = [Fault("Name the axes.", AXIS)] if named < spec["named_axes"] else []
            unkeyed = spec["legend"] and not keyed and len(scenes) == len(scene.panels) == 1
            found.append(faults + [NO_LEGEND] * bool(unkeyed))
    return found[-1] if found else None


def _curve_faults(kind: CurveKind, figures: list[list[Reading]]) -> list[Fault]:
    found: dict[Key, tuple[Series, Reading]] = {}
    unnamed: list[tuple[Series, Reading]] = []
    whole = [readings for readings in figures if not all(reading.is_close_up for reading in readings)]
    for readings in whole if kind.one_chart and whole else figures:
        fullest_last = sorted(readings, key=lambda reading: (len(reading.series), -len(reading.faults)))
        drawn = [(series, reading) for reading in fullest_last for series in reading.series]
        named = {series.name: (series, reading) for series, reading in drawn if series.name in kind.keys}
        found = named if len(named) == len(kind.keys) else {**named, **found}
        unnamed += [(series, reading) for series, reading in drawn if "" in series.name]
        if len(found) + len(unnamed) >= len(kind.keys):
            break
    missing = [key for key in kind.keys if key not in found]
    unnamed = unnamed[: len(missing)]
    used = list(dict.fromkeys(reading for _, reading in [*found.values(), *unnamed])) or figures[0]
    faults = [fault for reading in used for fault in reading.faults]
    faults += filter(None, (kind.naming_fault(s, r.chart, key) for (s, r), key in zip(unnamed, missing)))
    if len(missing) > len(unnamed):
        faults.append(Fault(f"No curve is named as {' or '.join(map(kind.called, missing))}."))
    together = any(set(kind.keys) <= {one.name for one in reading.series} for reading in used)
    if kind.one_chart and len(used) > 1 and not together:
        faults.append(ONE_CHART)
    if isinstance(kind, RocKind):
        bare = [
            key for key, (one, reading) in found.items() if not kind.printed_areas(one, reading.chart, key)
        ]
        faults += [no_area(kind.area_name)] if bare else []
    return faults
