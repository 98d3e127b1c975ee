"""Works out which rows of which table an array holds, however it was split, cleaned, encoded or scaled."""

import hashlib
import re
from collections import Counter, deque
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from graders.common.results import MOST_FEATURES

BY_HAND = "by hand"  # In `Origin.through`: arithmetic of the student's own.
_MOST_CELLS = 25_000_000  # Stored ones, so not the zeros of a sparse matrix.
_MOST_KEPT = 5_000_000  # Of more cells, only the first columns are kept, and a code for each whole row.
_MOST_TABLES = 16
_MOST_RECENT = 16
_MOST_REMEMBERED = 5000
_MOST_COLUMNS = 100  # Only these are compared one by one.
_SAMPLE = 16
_MISSING = np.uint64(np.float32("nan").view(np.uint32))

Codes = NDArray[np.uint64]


@dataclass(frozen=True, eq=False)
class Origin:
    table: str  # A digest of the data set, so the same in every process.
    positions: NDArray[np.intp]  # Of the rows in that table.
    columns: tuple[str, ...]  # Their names there, with empty text for one that it lacks. Empty if unknown.
    through: tuple[str, ...] = ()  # The fits of the transformers that the rows have passed.
    split: str = ""  # The split of which they are a part.
    held_out: bool = False  # Whether they are its test part.

    def part(self, indices: Any, split: str = "", held_out: bool = False) -> "Origin":
        return replace(self, positions=self.positions[indices], split=split, held_out=held_out)


class Cells:
    """Rows of data in any usual container, with a code for each value."""

    def __init__(self, values: Any, names: Iterable[Any] = (), index: Any = None) -> None:
        self.rows, self.codes = _sparse_codes(values) if sparse.issparse(values) else _dense_codes(values)
        first = values[:, :1]
        self.first_column = (first.toarray() if sparse.issparse(first) else first)[:, 0].copy()
        numbered = range(min(values.shape[1], MOST_FEATURES))
        self.names = tuple(str(name)[:40] for name in list(names)[:MOST_FEATURES] or numbered)
        self.index = index  # A DataFrame's row labels.

    @classmethod
    def of(cls, data: Any) -> "Cells | None":
        if isinstance(data, list) and data and isinstance(data[0], dict):
            data = pd.DataFrame(data)
        if sparse.issparse(data):
            values = sparse.csr_array(data)
        elif isinstance(data, pd.DataFrame | pd.Series | np.ndarray | list):
            values = np.asarray(data, dtype=_common_type(data))
            values = values[:, None] if values.ndim == 1 and _are_documents(values) else values
        else:
            return None
        most = _MOST_CELLS if values.dtype.kind in "fiub" else _MOST_KEPT  # Text is slow to code.
        if values.ndim != 2 or values.dtype.kind == "c" or not 0 < values.size <= most:
            return None
        if isinstance(data, pd.DataFrame):
            return cls(values, data.columns, np.asarray(data.index))
        return cls(values)

    @property
    def digest(self) -> str:
        return _digest(self.rows).hex()

    def order(self, indices: Any = slice(None)) -> bytes:
        """What stays the same when the rows are rescaled."""
        column = self.first_column[indices]
        return _digest(np.argsort(column, kind="stable")) if column.dtype.kind == "f" else b""

    def column_keys(self, indices: Any = slice(None)) -> list[tuple[int, int]]:
        """A key for each of the first columns. It is the same only for the same values in the same order."""
        codes = self.codes[indices, :_MOST_COLUMNS]
        return [(len(codes), code) for code in (_weights(len(codes)) @ codes).tolist()]

    @cached_property
    def varied(self) -> list[int]:
        """The columns that change often enough to tell these rows from others."""
        codes = self.codes[:, :_MOST_COLUMNS]
        return [int(at) for at in np.flatnonzero((codes[1:] != codes[:-1]).sum(axis=0) >= _SAMPLE)]

    @cached_property
    def sorted_columns(self) -> Codes:
        return np.sort(self.codes, axis=0).T.copy()


class RowFinder:
    def __init__(self) -> None:
        self._tables: list[tuple[Cells, Origin]] = []
        self._recent: deque[tuple[Cells, Origin]] = deque(maxlen=_MOST_RECENT)
        self._exact: dict[bytes, Origin] = {}
        self._by_order: dict[bytes, Origin] = {}
        self._by_column: dict[tuple[int, int], Origin] = {}
        self._column_names: dict[tuple[int, int], str] = {}  # For when an array has lost them.

    def find(self, cells: Cells) -> Origin | None:
        """Rows that come from no known table become a table themselves."""
        if origin := self._exact.get(_digest(cells.rows)):
            return origin
        for search in (self._same_columns, self._by_index, self._subset, self._other_columns, self._rescaled):
            if origin := search(cells):
                self.note(cells, origin)
                return origin
        return self.add_table(cells, cells.digest)

    def add_table(self, cells: Cells, name: str) -> Origin | None:
        origin = Origin(name, np.arange(len(cells.rows)), cells.names)
        if not any(table.digest == cells.digest for table, _ in self._tables):
            if len(self._tables) >= _MOST_TABLES or len(cells.rows) < _SAMPLE:
                return None
            self._tables.append((cells, origin))
        self.note(cells, origin)
        return origin

    def note(self, cells: Cells, origin: Origin) -> None:
        self._recent.appendleft((cells, origin))
        _remember(self._exact, _digest(cells.rows), origin)
        if not origin.through:
            _remember(self._by_order, cells.order(), origin)
        for key, name in zip(cells.column_keys(), cells.names, strict=False):
            if not name.isdigit():
                _remember(self._column_names, key, name)
            # A column that passed through a transformer unchanged owes nothing to it.
            _remember(self._by_column, key, self._by_column.get(key, origin))

    def note_part(self, whole: Cells, indices: Any, origin: Origin) -> None:
        _remember(self._exact, _digest(whole.rows[indices]), origin)
        _remember(self._by_order, whole.order(indices), origin)
        for key in whole.column_keys(indices):
            _remember(self._by_column, key, origin)

    def _same_columns(self, cells: Cells) -> Origin | None:
        """Known rows in their known order, with some columns dropped, added, filled in or recoded."""
        keys = cells.column_keys()
        found = [self._by_column[keys[at]] for at in cells.varied if keys[at] in self._by_column]
        if not found:
            return None
        votes = Counter(found)
        best = votes.most_common(1)[0][0]
        alike = (origin for origin in votes if np.array_equal(origin.positions, best.positions))
        through = tuple(dict.fromkeys(step for origin in alike for step in origin.through))
        return self._with_names(cells, replace(best, through=through))

    def _by_index(self, cells: Cells) -> Origin | None:
        """Rows that still carry their numbers in the table as labels. That tells equal rows apart."""
        index = cells.index
        if index is None or index.dtype.kind != "i" or index.min() < 0:
            return None
        for table, origin in self._tables:
            if index.max() < len(table.rows):
                theirs = table.codes[index, :_MOST_COLUMNS]
                if any(_equal_columns(cells.codes[:, at], theirs) for at in cells.varied):
                    return self._with_names(cells, origin.part(index))
        return None

    def _subset(self, cells: Cells) -> Origin | None:
        for whole, origin in (*self._tables, *self._recent):
            if cells.rows[0] in whole.rows and (indices := _places(cells.rows, whole.rows)) is not None:
                return origin.part(indices)
        return None

    def _other_columns(self, cells: Cells) -> Origin | None:
        """Rows in a new order, known by the columns that they share with a table."""
        for table, origin in self._tables:
            homes = [_columns_holding(column, table) for column in cells.codes[:_SAMPLE, :_MOST_COLUMNS].T]
            sure = {own: home[0] for own, home in enumerate(homes) if len(home) == 1}
            # A column that was filled in or recoded can look like one of the table's at first.
            for shared in filter(None, (sure, _intact_columns(cells, table, homes))):
                theirs = _row_codes(table.codes[:, list(shared.values())])
                if (indices := _places(_row_codes(cells.codes[:, list(shared)]), theirs)) is not None:
                    return self._with_names(cells, origin.part(indices))
        return None

    def _rescaled(self, cells: Cells) -> Origin | None:
        origin = self._by_order.get(cells.order()) if len(cells.rows) >= _SAMPLE else None
        return origin and replace(origin, through=(*origin.through, BY_HAND))

    def _with_names(self, cells: Cells, origin: Origin) -> Origin:
        """Name the table's columns that the cells hold. The dummies of one column count as that column."""
        table = next(table for table, whole in reversed(self._tables) if whole.table == origin.table)
        by_values = dict(zip(table.column_keys(origin.positions), table.names, strict=False))
        keys, names, has_dummies = cells.column_keys(), list[str](), False
        for at, own in enumerate(cells.names):
            name = by_values.get(keys[at], "") if at < len(keys) else ""
            if not name and at < len(keys):
                equal = _equal_columns(cells.codes[:, at], table.codes[:, :_MOST_COLUMNS], origin.positions)
                name = table.names[equal[0]] if equal else ""
            if own.isdigit() and at < len(keys):
                own = self._column_names.get(keys[at], own)
            name = name or ("" if own.isdigit() else _source_of(own, table.names))
            has_dummies |= bool(name) and name in names
            if not name or name not in names:
                names.append(name)
        if has_dummies and len(cells.names) > len(keys) and cells.names[-1].isdigit():
            names = []  # Too many to trace, so they cannot be counted.
        return replace(origin, columns=tuple(names))


def _source_of(column: str, names: Iterable[str]) -> str:
    """The table's name for a recoded column, or for a dummy such as `owner_yes`."""

    def spelt(name: str) -> str:
        return re.sub(r"\W", "_", name.casefold()) + "_"

    return max((name for name in names if spelt(column).startswith(spelt(name))), key=len, default="")


def _equal_columns(column: Codes, table: Codes, rows: Any = slice(None)) -> list[int]:
    """The table's columns that equal this one, but for gaps in them that it has filled."""
    rows = np.arange(len(table))[rows]
    start = table[rows[:_SAMPLE]]
    likely = ((start == column[:_SAMPLE, None]) | (start == _MISSING)).all(axis=0)
    equal = []
    for at in np.flatnonzero(likely):
        known = (theirs := table[rows, at]) != _MISSING
        if known.mean() > 0.5 and (theirs[known] == column[known]).all():
            equal.append(int(at))
    return equal


def _are_documents(values: NDArray[Any]) -> bool:
    """Whether these are texts to learn from. Labels repeat far more."""
    start = values[: 4 * _SAMPLE].tolist()
    return all(isinstance(value, str) for value in start) and len(set(start)) > 0.9 * max(len(start), _SAMPLE)


def _common_type(data: Any) -> type | None:
    """Where NumPy's own choice is slow: fixed-width text, or objects for numbers beside dummies."""
    if isinstance(data, pd.DataFrame):
        kinds = {kind.kind if isinstance(kind, np.dtype) else "O" for kind in data.dtypes}
        return float if "b" in kinds and kinds <= set("fiub") else None
    return object if isinstance(data, list) and data and isinstance(data[0], str) else None


def _dense_codes(values: NDArray[Any]) -> tuple[Codes, Codes]:
    """A code for each row, and one for each value of the columns that are kept."""
    step = max(1, _MOST_KEPT // len(values)) if values.dtype.kind in "fiub" else 1
    weights, rows, kept = _weights(values.shape[1]), np.zeros(len(values), np.uint64), []
    for start in range(0, values.shape[1], step):
        codes = _value_codes(values[:, start : start + step])
        rows += codes @ weights[start : start + step]
        kept += [codes] if start == 0 or (start + step) * len(values) <= _MOST_KEPT else []
    return rows, np.hstack(kept)


def _sparse_codes(matrix: Any) -> tuple[Codes, Codes]:
    """As `_dense_codes` would give, since the code of a zero is 0."""
    terms = _value_codes(matrix.data) * _weights(matrix.shape[1])[matrix.indices]
    totals = np.concatenate([np.zeros(1, np.uint64), terms.cumsum()])
    width = max(1, min(_MOST_COLUMNS, _MOST_KEPT // matrix.shape[0]))
    return np.diff(totals[matrix.indptr]), _value_codes(matrix[:, :width].toarray())


def _value_codes(values: NDArray[Any]) -> Codes:
    try:
        # As float32, which is all that trees keep.
        with np.errstate(all="ignore"):
            return values.astype(np.float32).view(np.uint32).astype(np.uint64)
    except (TypeError, ValueError):
        codes: Codes = pd.util.hash_array(values.astype(str).astype(object).ravel()).reshape(values.shape)
        return codes


@lru_cache(maxsize=32)
def _weights(count: int) -> Codes:
    return np.random.PCG64(0).random_raw(count) | np.uint64(1)


def _row_codes(codes: Codes) -> Codes:
    return codes @ _weights(codes.shape[1])


def _digest(values: NDArray[Any]) -> bytes:
    return hashlib.blake2b(values.tobytes(), digest_size=8).digest()


def _places(wanted: Codes, among: Codes) -> NDArray[np.intp] | None:
    """Where each wanted row is. None if one is absent, or if equal rows leave that in doubt."""
    order = np.argsort(among, kind="stable")
    first, after = (np.searchsorted(among, wanted, side, sorter=order) for side in ("left", "right"))
    copies = after - first
    if copies.min() == 0 or np.median(copies) > 1:
        return None
    if copies.max() == 1:
        return order[first]
    groups = pd.Series(first).groupby(first)
    places: NDArray[np.intp] = order[first + np.minimum(groups.cumcount().to_numpy(), copies - 1)]
    # A guess could put one row in both parts of a split, which would look like leakage.
    has_all_copies = (groups.transform("size").to_numpy() >= copies).all()
    return places if has_all_copies or (np.diff(places) > 0).all() else None


def _columns_holding(values: Codes, table: Cells) -> list[int]:
    return [
        index
        for index, column in enumerate(table.sorted_columns)
        if (column.take(np.searchsorted(column, values), mode="clip") == values).all()
    ]


def _intact_columns(cells: Cells, table: Cells, homes: list[list[int]]) -> dict[int, int]:
    """For each varied column, the one column among its `homes` that holds each of its values as often."""
    intact = {}
    for own, candidates in enumerate(homes):
        values, counts = np.unique(cells.codes[:, own] if candidates else [], return_counts=True)
        holding = []
        for home in candidates if len(values) >= _SAMPLE else ():
            column = table.sorted_columns[home]
            held = np.searchsorted(column, values, "right") - np.searchsorted(column, values)
            holding += [home] if (held >= counts).all() and _MISSING not in column else []
        if len(holding) == 1:
            intact[own] = holding[0]
    return intact


def _remember(known: dict[Any, Any], key: Any, value: Origin | str) -> None:
    if key:
        known.pop(key, None)
        known[key] = value
    if len(known) > _MOST_REMEMBERED:
        del known[next(iter(known))]
