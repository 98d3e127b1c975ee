"""Works out which rows of which data set an array holds, however it was sliced, split or scaled."""

import hashlib
from collections import deque
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

BY_HAND = "by hand"  # In `Origin.through`: arithmetic of the student's own.
_MOST_CELLS = 5_000_000
_MOST_TABLES = 16
_MOST_RECENT = 16
_MOST_REMEMBERED = 2000
_SAMPLE = 16

Codes = NDArray[np.uint64]


@dataclass(frozen=True)
class Origin:
    table: str  # A digest of the data set, so the same in every process.
    positions: NDArray[np.intp]  # Of the rows in that table.
    columns: tuple[str, ...]  # Their names there. Empty text for a column that the table lacks.
    through: tuple[str, ...] = ()  # The fits of the transformers that the rows have passed.
    split: str = ""  # The split of which they are a part.
    held_out: bool = False  # Whether they are its test part.

    def part(self, indices: Any, split: str = "", held_out: bool = False) -> "Origin":
        return replace(self, positions=self.positions[indices], split=split, held_out=held_out)


class Cells:
    """A two-dimensional array or DataFrame, with a code for each value."""

    def __init__(self, codes: Codes, first_column: NDArray[Any], names: tuple[str, ...]) -> None:
        self.codes, self.first_column, self.names = codes, first_column, names
        self.rows = _row_codes(codes)

    @classmethod
    def of(cls, data: Any) -> "Cells | None":
        is_frame = isinstance(data, pd.DataFrame)
        if not is_frame and not isinstance(data, np.ndarray | list):
            return None
        values = np.asarray(data)
        if values.ndim != 2 or not 0 < values.size <= _MOST_CELLS:
            return None
        columns = [values] if values.dtype.kind in "fiub" else np.split(values, values.shape[1], axis=1)
        names = data.columns if is_frame else range(values.shape[1])
        codes = np.hstack([_value_codes(column) for column in columns])
        return cls(codes, values[:, 0].copy(), tuple(str(name)[:40] for name in names))

    def order(self, indices: Any = slice(None)) -> bytes:
        """What stays the same when the rows are rescaled."""
        column = self.first_column[indices]
        return _digest(np.argsort(column, kind="stable")) if column.dtype.kind == "f" else b""

    @cached_property
    def sorted_columns(self) -> Codes:
        return np.sort(self.codes, axis=0).T.copy()


class RowFinder:
    def __init__(self) -> None:
        self._tables: list[tuple[Cells, Origin]] = []
        self._recent: deque[tuple[Cells, Origin]] = deque(maxlen=_MOST_RECENT)
        self._exact: dict[bytes, Origin] = {}
        self._by_order: dict[bytes, Origin] = {}

    def find(self, cells: Cells) -> Origin | None:
        """Rows that come from no known table become a table themselves."""
        if origin := self._exact.get(_digest(cells.rows)):
            return origin
        origin = self._subset(cells) or self._other_columns(cells) or self._rescaled(cells)
        if origin is None and len(self._tables) < _MOST_TABLES and len(cells.rows) >= _SAMPLE:
            origin = Origin(_digest(cells.rows).hex(), np.arange(len(cells.rows)), cells.names)
            self._tables.append((cells, origin))
        if origin:
            self.note(cells, origin)
        return origin

    def note(self, cells: Cells, origin: Origin) -> None:
        self._recent.appendleft((cells, origin))
        _remember(self._exact, _digest(cells.rows), origin)
        if not origin.through:
            _remember(self._by_order, cells.order(), origin)

    def note_part(self, whole: Cells, indices: Any, origin: Origin) -> None:
        _remember(self._exact, _digest(whole.rows[indices]), origin)
        _remember(self._by_order, whole.order(indices), origin)

    def _subset(self, cells: Cells) -> Origin | None:
        for whole, origin in (*self._tables, *self._recent):
            if cells.rows[0] in whole.rows and (indices := _places(cells.rows, whole.rows)) is not None:
                return origin.part(indices)
        return None

    def _other_columns(self, cells: Cells) -> Origin | None:
        for table, origin in self._tables:
            homes = [_columns_holding(column, table) for column in cells.codes[:_SAMPLE].T]
            sure = {own: home[0] for own, home in enumerate(homes) if len(home) == 1}
            if not sure:
                continue
            theirs = _row_codes(table.codes[:, list(sure.values())])
            if (indices := _places(_row_codes(cells.codes[:, list(sure)]), theirs)) is not None:
                names = (
                    next((table.names[at] for at in home if (table.codes[indices, at] == column).all()), "")
                    for column, home in zip(cells.codes.T, homes, strict=True)
                )
                return replace(origin.part(indices), columns=tuple(names))
        return None

    def _rescaled(self, cells: Cells) -> Origin | None:
        origin = self._by_order.get(cells.order()) if len(cells.rows) >= _SAMPLE else None
        return origin and replace(origin, through=(*origin.through, BY_HAND))


def _value_codes(values: NDArray[Any]) -> Codes:
    try:
        # As float32, which is all that trees keep.
        return values.astype(np.float32).view(np.uint32).astype(np.uint64)
    except (TypeError, ValueError):
        codes: Codes = pd.util.hash_array(values.astype(str).astype(object).ravel()).reshape(values.shape)
        return codes


@cache
def _weights(count: int) -> Codes:
    return np.random.PCG64(0).random_raw(count) | np.uint64(1)


def _row_codes(codes: Codes) -> Codes:
    return codes @ _weights(codes.shape[1])


def _digest(values: NDArray[Any]) -> bytes:
    return hashlib.blake2b(values.tobytes(), digest_size=8).digest()


def _places(wanted: Codes, among: Codes) -> NDArray[np.intp] | None:
    """None unless each wanted row occurs exactly once."""
    order = np.argsort(among)
    first, after = (np.searchsorted(among, wanted, side, sorter=order) for side in ("left", "right"))
    return order[first] if (after - first == 1).all() else None


def _columns_holding(values: Codes, table: Cells) -> list[int]:
    return [
        index
        for index, column in enumerate(table.sorted_columns)
        if (column.take(np.searchsorted(column, values), mode="clip") == values).all()
    ]


def _remember(origins: dict[bytes, Origin], key: bytes, origin: Origin) -> None:
    if key:
        origins.pop(key, None)
        origins[key] = origin
    if len(origins) > _MOST_REMEMBERED:
        del origins[next(iter(origins))]
