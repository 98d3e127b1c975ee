"""Recognises what matplotlib draws in pieces: box plots, and histograms that are one outline."""

from dataclasses import replace

import numpy as np

from graders.kit.figures.geometry import Points
from graders.kit.figures.scene import Look, Mark, Panel, Scene

_BOX_CORNERS = (4, 5, 10, 11)  # Plain or notched, with or without the first corner again.


def assembled(scene: Scene) -> Scene:
    """The scene with each such outline as bars, and each set of boxes as one mark of the kind "boxes".

    That mark has a point at each median. Its `outline` has each box's five numbers, from the lowest.
    """
    return replace(scene, panels=[replace(panel, marks=_marks(panel)) for panel in scene.panels])


def outline_as_bars(outline: Points, look: Look) -> Mark | None:
    """A bar under each level stretch along the top. None unless every side is level or upright."""
    moves = np.diff(outline, axis=0) != 0
    edges = np.unique(outline[:, 0])
    if len(edges) < 4 or moves.all(axis=1).any():
        return None
    heights = np.zeros(len(edges) - 1)
    for start, end in zip(outline[:-1][moves[:, 0]], outline[1:][moves[:, 0]], strict=True):
        under = slice(*np.searchsorted(edges, sorted([start[0], end[0]])))
        heights[under] = np.maximum(heights[under], start[1])
    centres = (edges[1:] + edges[:-1]) / 2
    return Mark("bars", np.column_stack([centres, heights]), "", look, tuple(np.diff(edges)))


def _marks(panel: Panel) -> list[Mark]:
    strokes = [mark.points for mark in panel.marks if mark.kind == "line" and len(mark.points) == 2]
    boxes: dict[tuple[Look, bool], list[list[float]]] = {}
    for mark in panel.marks:
        corners = mark.outline if mark.kind == "band" else mark.points
        if mark.kind in ("band", "line") and len(corners) in _BOX_CORNERS:
            for sideways in (False, True):
                order = slice(None, None, -1 if sideways else 1)
                if box := _box(corners[:, order], [stroke[:, order] for stroke in strokes]):
                    boxes.setdefault((mark.look, sideways), []).append(box)
                    break
    if boxes:  # The other marks are their whiskers, their outliers or the rows behind them.
        return [_boxes(np.array(found), *style) for style, found in boxes.items()]
    return [
        (outline_as_bars(mark.outline, mark.look) if mark.kind == "band" else None) or mark
        for mark in panel.marks
    ]


def _box(corners: Points, strokes: list[Points]) -> list[float] | None:
    """An upright box's place and five numbers, if it has two whiskers and a median."""
    # Not the highest and lowest corners: a notch can reach beyond the quartiles.
    left, right = corners[:, 0].min(), corners[:, 0].max()
    low, high = corners[0, 1], corners[len(corners) // 2, 1]
    middle, slack = (left + right) / 2, (right - left) * 1e-3
    centred = [stroke for stroke in strokes if abs(stroke[:, 0].mean() - middle) < slack]
    whiskers = [stroke[:, 1] for stroke in centred if np.ptp(stroke[:, 0]) < slack]
    below = [ends.min() for ends in whiskers if ends.max() == low]
    above = [ends.max() for ends in whiskers if ends.min() == high]
    across = [s for s in centred if np.ptp(s[:, 0]) > slack and low <= s[0, 1] == s[1, 1] <= high]
    if not (below and above and across):
        return None
    # A cap is narrower than the median, and a mean's line is drawn after it.
    median = max(across, key=lambda stroke: round(np.ptp(stroke[:, 0]) / slack))[0, 1]
    return [middle, min(below), low, median, high, max(above)]


def _boxes(found: Points, look: Look, sideways: bool) -> Mark:
    medians = found[:, [3, 0] if sideways else [0, 3]]
    return Mark("boxes", medians, "", look, sideways=sideways, outline=found[:, 1:])
