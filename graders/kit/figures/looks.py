"""How an artist looks, which is all that ties a legend's entry to a curve."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.collections import Collection, LineCollection, PathCollection
from matplotlib.colors import to_hex, to_rgba
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.patches import Patch

Look = dict[str, Any]
_FAINTEST = 0.04
_NOTHING = ("None", "none", "", " ", None)


def look_of(artist: Any, index: int = 0) -> Look | None:
    """None if it leaves no ink. `index` picks one member of a collection."""
    if not artist.get_visible():
        return None
    if isinstance(artist, Line2D):
        return _line_look(artist)
    if isinstance(artist, Patch):
        return _look([artist.get_facecolor(), artist.get_edgecolor()], fill=artist.get_hatch() or "plain")
    if not isinstance(artist, Collection):
        return None
    face, edge = _nth(artist.get_facecolor(), index), _nth(artist.get_edgecolor(), index)
    if isinstance(artist, LineCollection):
        width = _nth(artist.get_linewidth(), index)
        dash = _dash(_nth(artist.get_linestyle(), index)[1])
        return _look([edge], dash=dash, width=width) if width else None
    if isinstance(artist, PathCollection):
        shape = _nth(artist.get_paths(), index)
        drawn = shape is not None and _nth(artist.get_sizes(), index) != 0
        return _look([face, edge], marker=_marker(shape)) if drawn else None
    return _look([face, edge], fill="plain")


def colour_of(colour: Any) -> str:
    return str(to_hex(colour, keep_alpha=False))


def is_inked(colour: Any, alpha: float | None) -> bool:
    return bool(to_rgba(colour, alpha)[3] >= _FAINTEST)


def _line_look(line: Any) -> Look | None:
    dash = marker = ""
    colours = []
    if line.get_linestyle() not in _NOTHING and line.get_linewidth() > 0:
        # `get_linestyle` calls every custom pattern "--".
        dash = _dash(getattr(line, "_unscaled_dash_pattern", (0, None))[1])
        colours.append(line.get_color())
    style = MarkerStyle(line.get_marker())
    if len(style.get_path()) and line.get_markersize() > 0:
        marker = _marker(style.get_path().transformed(style.get_transform()))
        colours += [line.get_markerfacecolor(), line.get_markeredgecolor()]
    inks = [to_rgba(colour, line.get_alpha()) for colour in colours]
    return _look(inks, dash=dash, marker=marker, width=line.get_linewidth() if dash else 0)


def _look(inks: list[Any], dash: str = "", marker: str = "", fill: str = "", width: float = 0) -> Look | None:
    seen = [ink for ink in inks if ink is not None and ink[3] >= _FAINTEST]
    if not seen:
        return None
    # A hollow marker is known by its outline.
    ink = next((ink for ink in seen if colour_of(ink) != "#ffffff"), seen[0])
    return {
        "colour": colour_of(ink),
        "alpha": round(float(ink[3]), 2),
        "dash": dash,
        "marker": marker,
        "fill": fill,
        "width": round(float(width), 2),
    }


def _nth(values: Any, index: int) -> Any:
    return values[index % len(values)] if len(values) else None


def _dash(pattern: Any) -> str:
    if pattern is None or len(pattern) < 2 or not pattern[1]:
        return "solid"
    return " ".join(f"{length / pattern[1]:.1f}" for length in pattern[:6])


def _marker(path: Any) -> str:
    """A name for the shape that is the same for a line's marker and a scatter's."""
    corners = np.asarray(path.vertices)
    x, y = np.round(corners[0] / (np.abs(corners).max() or 1), 1) + 0.0
    return f"{len(corners)} {x} {y}"
