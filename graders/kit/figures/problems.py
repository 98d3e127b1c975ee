"""The self-check for a plot: faults of presentation, which need no answer to see."""

from __future__ import annotations

from collections import abc
from typing import Any

from .confusion import read_matrices
from .faults import ONE_CHART, Fault, no_area
from .kinds import RocKind, kind_of
from .reading import CurveKind, Key, Reading, Series
from .scene import read_scene


def plot_problems(plot_spec: abc.Mapping[str, Any], descriptions: abc.Iterable[Any]) -> list[str] | None:
    """None if no figure is of the kind asked for."""
    scenes = list(map(read_scene, descriptions))
    if plot_spec["kind"] == "matrix":
        matrices = read_matrices(scenes, plot_spec["positive"], plot_spec["negative"])
        faults = min((matrix.faults for matrix in matrices), key=len, default=None)
    else:
        kind = kind_of(plot_spec)
        figures = kind.readings(scenes)
        faults = _curve_faults(kind, figures) if figures else None
    return None if faults is None else list(dict.fromkeys(fault.message for fault in faults))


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
    faults += [kind.naming_fault(series, reading.chart) for series, reading in unnamed]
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
