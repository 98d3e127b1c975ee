"""Finds tables of numbers in a figure: heat maps, drawn tables, or texts in rows and columns."""

from __future__ import annotations

import re
from collections import Counter, abc
from dataclasses import dataclass

import numpy as np

from .charts import shared_label
from .scene import LARGEST_GRID, Axis, Grid, Note, Panel, Scene
from .words import numbers_in, plain, side_named

Shape = tuple[int, ...]  # Rows, then columns.
_TOTAL = r"((row|col|column|grand|actual|true|predicted|pred) )?(totals?|all|sum)( actual| true| pred\w*)?"


@dataclass(frozen=True)
class Side:
    """The rows, or the columns."""

    name: str
    labels: list[str]


@dataclass(frozen=True)
class Table:
    cells: list[str]  # The text in each, row by row.
    shades: list[float]  # The values behind the colours, if there are any. NaN for a blank cell.
    rows: Side
    columns: Side
    title: str
    cut_off: bool = False

    @property
    def shape(self) -> Shape:
        return len(self.rows.labels), len(self.columns.labels)


def find_tables(scene: Scene, shape: Shape | None = None) -> list[Table]:
    """Those of the given shape, or of any. Totals are left out."""
    found: list[Table | None] = []
    for panel in scene.panels:
        found += [_from_texts(texts, panel, scene, shape) for texts in panel.tables]
        # A later heat map covers an earlier one.
        grid = panel.grids[-1] if panel.grids else _lattice(panel)
        if grid:
            found.append(_from_grid(grid, panel, scene))
    return [table for table in found if table and min(table.shape) and shape in (None, table.shape)]


def _is_total(label: str) -> bool:
    return re.fullmatch(_TOTAL, plain(label)) is not None


def _from_texts(texts: list[list[str]], panel: Panel, scene: Scene, shape: Shape | None) -> Table | None:
    if len({len(row) for row in texts}) != 1 or len(texts[0]) < 2:
        return None
    kept = [c for c, heading in enumerate(texts[0]) if not _is_total(heading)]
    rows = [[row[c] for c in kept] for row in texts if not _is_total(row[0])]
    if len(rows) < 2 or len(kept) < 2:
        return None
    top = len(rows) - shape[0] if shape else int(not all(map(numbers_in, rows[0])))
    labelled = not rows[0][0] or not all(numbers_in(row[0]) for row in rows[top:])
    left = len(kept) - shape[1] if shape else int(labelled)
    cells = [cell for row in rows[top:] for cell in row[left:]]
    if min(top, left) < 0 or not all(map(numbers_in, cells)):
        return None
    corner = " ".join(text for row in rows[:top] for text in row[:left])
    down, _, across = re.sub(r"[/|]", r"\\", corner).partition("\\")
    # Of two names written beside a table, the one further left is for its rows.
    beside = sorted((note.at[0], note.text) for note in panel.notes if note.at and side_named(note.text))
    if len(beside) == 2 and beside[0][0] < beside[1][0]:
        down, across = (text for _, text in beside)
    headings = [" ".join(row[c] for row in rows[:top]) for c in range(left, len(kept))]
    return Table(
        cells,
        [],
        Side(shared_label(panel, scene, "y") or down, [" ".join(row[:left]) for row in rows[top:]]),
        Side(shared_label(panel, scene, "x") or across, headings),
        _title(panel),
    )


def _lattice(panel: Panel) -> Grid | None:
    """Where numbers stand in full rows and columns, with or without shapes behind them."""
    if any(mark.kind in ("bars", "line") and len(mark.points) > 2 for mark in panel.marks):
        return None
    spots = {note.at for note in panel.notes if note.at and numbers_in(note.text)}
    across, down = (Counter(spot[axis] for spot in spots) for axis in (0, 1))
    x, y = (sorted(place for place, count in seen.items() if count > 1) for seen in (across, down))
    if not 2 <= min(len(x), len(y)) <= max(len(x), len(y)) <= LARGEST_GRID:
        return None
    # Labels such as "Class 0" add a row and a column, whose corner is empty.
    gaps = [(a, b) for a in x for b in y if (a, b) not in spots]
    if len(gaps) == 1:
        x.remove(gaps[0][0])
        y.remove(gaps[0][1])
    return Grid(tuple(x), tuple(y), []) if len(gaps) < 2 <= min(len(x), len(y)) else None


def _from_grid(grid: Grid, panel: Panel, scene: Scene) -> Table | None:
    if len(set(grid.x)) * len(set(grid.y)) < 2:
        return None
    placed = [
        (_index(grid.y, note.at[1]), _index(grid.x, note.at[0]), note) for note in panel.notes if note.at
    ]
    left = [note for _, column, note in placed if column is None]
    above = [note for row, column, note in placed if row is None and column is not None]
    rows = _side(grid.y, panel.y, shared_label(panel, scene, "y"), left, 1)
    columns = _side(grid.x, panel.x, shared_label(panel, scene, "x"), above, 0)
    down, across = ([i for i, text in enumerate(s.labels) if not _is_total(text)] for s in (rows, columns))
    texts: dict[tuple[int | None, int | None], list[str]] = {}
    for row, column, note in placed:
        texts.setdefault((row, column), []).append(note.text)
    cells = [(i, j) for i in down for j in across]
    shaded = cells if grid.values else []
    return Table(
        ["\n".join(texts.get(cell, [])) for cell in cells],
        [np.nan if i * len(grid.x) + j in grid.masked else grid.values[i][j] for i, j in shaded],
        Side(rows.name, [rows.labels[i] for i in down]),
        Side(columns.name, [columns.labels[j] for j in across]),
        _title(panel),
        cut_off=not (
            _in_view([grid.x[j] for j in across], panel.x) and _in_view([grid.y[i] for i in down], panel.y)
        ),
    )


def _index(centres: abc.Sequence[float], place: float, reach: float = 0.5) -> int | None:
    gaps = np.abs(np.array(centres) - place)
    spacing = abs(centres[1] - centres[0]) if len(centres) > 1 else 1
    return int(gaps.argmin()) if gaps.min() <= reach * spacing else None


def _side(centres: abc.Sequence[float], axis: Axis, name: str, outside: list[Note], along: int) -> Side:
    ticks = [(_index(centres, place, 0.1), label) for place, label in axis.ticks]
    written = [(_index(centres, note.at[along], 0.25), note.text) for note in outside if note.at]
    labels = [" ".join(text for at, text in ticks + written if at == i) for i in range(len(centres))]
    return Side(name or " ".join(text for at, text in written if at is None), labels)


def _in_view(places: list[float], axis: Axis) -> bool:
    return all(min(axis.limits) - 1e-6 <= place <= max(axis.limits) + 1e-6 for place in places)


def _title(panel: Panel) -> str:
    return panel.title or next(filter(None, panel.headings), "")
