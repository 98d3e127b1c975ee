"""Distances between points and polylines."""

from __future__ import annotations

from typing import Any

import numpy as np

Points = Any  # An array of (x, y).
_MOST_PAIRS = 250_000  # Held in memory at once.


def distances(points: Points, path: Points) -> Any:
    """From each point to the nearest place on the path."""
    ends = path if len(path) > 1 else np.repeat(path, 2, axis=0)
    (x, y), (dx, dy) = ends[:-1].T, np.diff(ends, axis=0).T
    squared = np.maximum(dx * dx + dy * dy, 1e-30)
    found = []
    for part in np.array_split(points, 1 + len(points) * len(path) // _MOST_PAIRS):
        px, py = part[:, :1] - x, part[:, 1:] - y
        along = np.clip((px * dx + py * dy) / squared, 0, 1)
        found.append(np.sqrt(((px - along * dx) ** 2 + (py - along * dy) ** 2).min(axis=1)))
    return np.concatenate(found)


def corners(path: Points) -> Points:
    """The same polyline, without repeated points or those in the middle of a straight run."""
    path = path[np.concatenate([[True], np.diff(path, axis=0).any(axis=1)])]
    if len(path) < 3:
        return path
    steps = np.diff(path, axis=0)
    heading = steps / np.maximum(np.hypot(*steps.T), 1e-30)[:, None]
    turns = np.abs(np.diff(heading, axis=0)).max(axis=1) > 1e-4
    return path[np.concatenate([[True], turns, [True]])]
