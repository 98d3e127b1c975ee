"""Finds two-by-two tables of numbers in a figure: heat maps, tables, or four texts in a square."""

from __future__ import annotations

import re
from collections import abc
from dataclasses import dataclass

import numpy as np

from .charts import shared_label
from .scene import Axis, Grid, Note, Panel, Scene
from .words import numbers_in, says, side_named

_TOTAL = "totals?|all|sum"


@dataclass(frozen=True)
class Side:
    """The rows, or the columns."""

    name: str
    labels: list[str]


@dataclass(frozen=True)
class Square:
    cells: list[list[str]]  # The text in each, row by row.
    shades: list[list[float]]  # The values behind the colours, if there are any.
    rows: Side
    columns: Side
    title: str
    cut_off: bool = False


def find_squares(scene: Scene) -> list[Square]:
    found: list[Square | None] = []
    for panel in scene.panels:
        found += [_from_table(table, panel, scene) for table in panel.tables]
        # A later heat map covers an earlier one.
        grid = panel.grids[-1] if panel.grids else _lattice(panel)
        if grid:
            found.append(_from_grid(grid, panel, scene))
    return [square for square in found if square]


def _from_table(table: list[list[str]], panel: Panel, scene: Scene) -> Square | None:
    if len({len(row) for row in table}) != 1 or len(table[0]) < 2:
        return None
    rows = [row for row in table if not says(row[0], _TOTAL)]
    kept = [c for c, heading in enumerate(table[0]) if not says(heading, _TOTAL)]
    rows = [[row[c] for c in kept] for row in rows]
    cells = [row[-2:] for row in rows[-2:]]
    if len(rows) < 2 or len(kept) < 2 or not all(numbers_in(cell) for row in cells for cell in row):
        return None
    corner = " ".join(text for row in rows[:-2] for text in row[:-2])
    down, _, across = re.sub(r"[/|]", r"\\", corner).partition("\\")
    # Of two names written beside a table, the one further left is for its rows.
    beside = sorted((note.at[0], note.text) for note in panel.notes if note.at and side_named(note.text))
    if len(beside) == 2 and beside[0][0] < beside[1][0]:
        down, across = (text for _, text in beside)
    return Square(
        cells,
        [],
        Side(shared_label(panel, scene, "y") or down, [" ".join(row[:-2]) for row in rows[-2:]]),
        Side(
            shared_label(panel, scene, "x") or across, [" ".join(r[c] for r in rows[:-2]) for c in (-2, -1)]
        ),
        _title(panel),
    )


def _lattice(panel: Panel) -> Grid | None:
    """Where four numbers stand in two rows and two columns, with or without shapes behind them."""
    if any(mark.kind in ("bars", "line") and len(mark.points) > 2 for mark in panel.marks):
        return None
    spots = {note.at for note in panel.notes if note.at and numbers_in(note.text)}
    squares = [
        ((x0, x1), (y0, y1))
        for x0, y0 in spots
        for x1, y1 in spots
        if x0 < x1 and y0 < y1 and (x0, y1) in spots and (x1, y0) in spots
    ]
    return Grid(*squares[0], []) if len(squares) == 1 else None


def _from_grid(grid: Grid, panel: Panel, scene: Scene) -> Square | None:
    if min(len(set(grid.x)), len(set(grid.y))) < 2:
        return None
    placed = [
        (_index(grid.y, note.at[1]), _index(grid.x, note.at[0]), note) for note in panel.notes if note.at
    ]
    left = [note for _, column, note in placed if column is None]
    above = [note for row, column, note in placed if row is None and column is not None]
    rows = _side(grid.y, panel.y, shared_label(panel, scene, "y"), left, 1)
    columns = _side(grid.x, panel.x, shared_label(panel, scene, "x"), above, 0)
    down, across = ([i for i, text in enumerate(s.labels) if not says(text, _TOTAL)] for s in (rows, columns))
    if len(down) != 2 or len(across) != 2:
        return None
    return Square(
        [["\n".join(n.text for r, c, n in placed if (r, c) == (i, j)) for j in across] for i in down],
        [[grid.values[i][j] for j in across] for i in down] if grid.values else [],
        Side(rows.name, [rows.labels[i] for i in down]),
        Side(columns.name, [columns.labels[j] for j in across]),
        _title(panel),
        cut_off=not (
            _in_view([grid.x[j] for j in across], panel.x) and _in_view([grid.y[i] for i in down], panel.y)
        ),
    )


def _index(centres: abc.Sequence[float], place: float, reach: float = 0.5) -> int | None:
    gaps = np.abs(np.array(centres) - place)
    return int(gaps.argmin()) if gaps.min() <= reach * abs(centres[1] - centres[0]) else None


def _side(centres: abc.Sequence[float], axis: Axis, name: str, outside: list[Note], along: int) -> Side:
    ticks = [(_index(centres, place, 0.1), label) for place, label in axis.ticks]
    written = [(_index(centres, note.at[along], 0.25), note.text) for note in outside if note.at]
    labels = [" ".join(text for at, text in ticks + written if at == i) for i in range(len(centres))]
    return Side(name or " ".join(text for at, text in written if at is None), labels)


def _in_view(places: list[float], axis: Axis) -> bool:
    return all(min(axis.limits) - 1e-6 <= place <= max(axis.limits) + 1e-6 for place in places)


def _title(panel: Panel) -> str:
    return panel.title or next(filter(None, panel.headings), "")
