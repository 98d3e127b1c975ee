"""Turns the entries of `runner.method_recorder` into trials. A student's process wrote them, so each is
checked, and one that makes no sense is left out."""

import base64
import math
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from graders.common.results import MOST_FEATURES, MOST_RECORDED_NUMBERS

_MOST_ENTRIES = 30_000
_MOST_SPLITS, _DEEPEST_SPLIT = 30, 4
_MOST_NUMBERS = 10_000_000  # Unpacked, in all.
_PLAIN = (bool, int, float, str, type(None))

Rows = NDArray[np.int64]  # Sorted positions in a table.
Checked = TypeVar("Checked")


@dataclass(frozen=True, eq=False)
class Split:
    rows: Rows
    folds: int  # 0 for a single split.
    stratified: bool
    shuffled: bool
    seed: Any
    labels: Sequence[Any]  # One for each row, in the solution's record only.
    step: int  # The cell that made it.
    number: int  # Among that cell's splits.
    table: str = ""
    parts: Sequence[Rows] = ()  # For a single split: its training rows and its test rows.
    parent: "Split | None" = None  # The split of which it divides one part.

    @property
    def lineage(self) -> list["Split"]:
        """The splits that led to this one, and itself last."""
        return [*(self.parent.lineage if self.parent else ()), self]


@dataclass(frozen=True, eq=False)
class Place:
    """Which rows a model was given, and what they had been through."""

    table: str
    rows: Rows
    steps: Sequence["Fit"]  # Transformers, in order.
    by_hand: bool  # They were also rescaled by the student's own arithmetic.
    split: Split | None
    held_out: bool


@dataclass(frozen=True, eq=False)
class Fit:
    name: str  # Of the class.
    settings: dict[str, Any]
    changed: Sequence[str]  # The settings that are not at their defaults.
    place: Place
    columns: Sequence[str]
    classes: Sequence[Any]  # Empty for a regression.
    sample: Sequence[Any]  # The labels of some rows: see `common.results.sampled`.
    sees_target: bool
    id: str

    @property
    def step(self) -> int:
        """The cell that fitted it."""
        return _step_of(self.id)


@dataclass(eq=False)
class Run:
    """One fitted model's outputs for one set of rows, by the method that gave them."""

    fit: Fit
    place: Place
    outputs: dict[str, NDArray[np.float64]] = field(default_factory=dict)
    training: "Run | None" = None  # The same model on its own training rows.


# One run, or the runs of one kind of model over the folds of one split.
Trial = Sequence[Run]


def is_folded(trial: Trial) -> bool:
    return bool(trial[0].place.split and trial[0].place.split.folds)


class Record:
    def __init__(self, entries: Iterable[Any] = ()) -> None:
        self._values: dict[str, Any] = {}
        self._arrays: dict[str, NDArray[np.float64]] = {}
        self._numbers_left = _MOST_NUMBERS
        self._splits: dict[str, Split] = {}
        self._fits: dict[str, Fit] = {}
        self._runs: dict[tuple[Any, ...], Run] = {}
        self._entries_left = _MOST_ENTRIES
        self._splits_made = Counter[int]()
        self._trials: list[Trial] | None = None
        self.add(entries)

    def add(self, entries: Iterable[Any]) -> None:
        for entry in islice(entries, self._entries_left):
            self._entries_left, self._trials = self._entries_left - 1, None
            with suppress(ValueError, TypeError, LookupError, OverflowError, zlib.error):
                self._read(entry)

    @property
    def single_splits(self) -> list[Split]:
        """Those into one training part and one test part, the latest first."""
        return [split for split in reversed(self._splits.values()) if split.parts][:_MOST_SPLITS]

    @property
    def models(self) -> list[Fit]:
        """The fits that were given labels, in order."""
        return [fit for fit in self._fits.values() if fit.sample]

    def trials(self) -> list[Trial]:
        """The latest first."""
        if self._trials is None:
            self._trials = self._find_trials()
        return self._trials

    def _find_trials(self) -> list[Trial]:
        on_training = {run.fit: run for run in self._runs.values() if is_training(run)}
        folded = {run.fit for run in self._runs.values() if is_folded([run])}
        trials: dict[Any, dict[Any, Run]] = {}
        for run in self._runs.values():
            run.training = on_training.get(run.fit)
            fit, split = run.fit, run.place.split
            if fit not in folded:
                trials[run] = {None: run}
            elif is_folded([run]) and run.place.held_out:
                # `max_iter` is recorded only for the folds in which it was reached.
                settings = {name: value for name, value in fit.settings.items() if name != "max_iter"}
                kind = (split, fit.name, str(settings), *(step.name for step in fit.place.steps))
                fold = (fit.place.rows.tobytes(), run.place.rows.tobytes())
                trials.setdefault(kind, {})[fold] = run
        return [list(runs.values()) for runs in reversed(trials.values())]

    def _read(self, entry: Any) -> None:
        name, kind = _checked(entry["id"], str), entry["kind"]
        if kind == "value":
            self._values.setdefault(name, entry["value"])
        elif kind == "split":
            self._splits[name] = self._split(entry)
        elif kind == "fit":
            self._fits[name] = self._fit(entry)
        elif kind == "prediction":
            self._add_prediction(entry)

    def _split(self, entry: Any) -> Split:
        step, rows, table = (
            _step_of(entry["id"]),
            self._rows(entry["rows"]),
            _checked(entry.get("table", ""), str),
        )
        self._splits_made[step] += 1
        parents = (
            split
            for split in self.single_splits
            if split.table == table and any(np.array_equal(rows, part) for part in split.parts)
        )
        parent = next(parents, None)
        parts = [self._rows(entry[name]) for name in ("train", "test")] if "train" in entry else []
        if any(len(part) >= len(rows) for part in parts):
            raise ValueError
        return Split(
            rows,
            _checked(entry["folds"], int),
            bool(entry["stratified"]),
            bool(entry["shuffled"]),
            _plain([entry["seed"]])[0],
            _checked(self._values.get(entry["labels"], []), list),
            step,
            self._splits_made[step] - 1,
            table,
            parts,
            parent if parent and len(parent.lineage) < _DEEPEST_SPLIT else None,
        )

    def _fit(self, entry: Any) -> Fit:
        recipe = self._values[entry["recipe"]]
        labels = self._values[entry["labels"]] if "labels" in entry else {"classes": [], "sample": []}
        settings = _checked(recipe["settings"], dict)
        if not re.fullmatch(r"\w{1,60}", recipe["name"]):
            raise ValueError
        return Fit(
            recipe["name"],
            dict(zip(settings, _plain(list(settings.values())), strict=True)),
            _plain(recipe["changed"]),
            self._place(entry),
            [str(name) for name in _plain(self._values[entry["columns"]], most=MOST_FEATURES)],
            _plain(labels["classes"]),
            _plain(labels["sample"]),
            bool(entry.get("sees_target")),
            entry["id"],
        )

    def _add_prediction(self, entry: Any) -> None:
        fit, place, output = self._fits[entry["fit"]], self._place(entry), self._array(entry["output"])
        if entry.get("second_class"):
            output = np.column_stack([1 - output, output])
        if len(output) != len(place.rows) or place.table != fit.place.table:
            raise ValueError
        key = (entry["fit"], entry["rows"], *entry["through"])
        run = self._runs.pop(key, None) or Run(fit, place)
        run.outputs[_checked(entry["method"], str)] = output
        self._runs[key] = run

    def _place(self, entry: Any) -> Place:
        through = _plain(entry["through"], most=10)
        steps = [self._fits[name] for name in through if name in self._fits]
        return Place(
            _checked(entry["table"], str),
            self._rows(entry["rows"]),
            steps,
            len(steps) < len(through),
            self._splits.get(entry["split"]),
            bool(entry["held_out"]),
        )

    def _rows(self, name: str) -> Rows:
        steps = self._array(name)
        if steps.ndim != 1 or steps.min() < 0 or steps.max() > MOST_RECORDED_NUMBERS:
            raise ValueError
        return np.cumsum(steps.astype(np.int64))

    def _array(self, name: str) -> NDArray[np.float64]:
        shape = [_checked(size, int) for size in _plain(self._values[name]["shape"], most=2)]
        if not shape or min(shape) < 1 or math.prod(shape) > min(MOST_RECORDED_NUMBERS, self._numbers_left):
            raise ValueError
        self._numbers_left -= math.prod(shape)
        if name not in self._arrays:
            packed = base64.b64decode(self._values[name]["packed"])
            unpacked = zlib.decompressobj().decompress(packed, 8 * math.prod(shape))
            array = np.frombuffer(unpacked, "<f8").reshape(shape)
            if not (np.abs(array) < 1e100).all():
                raise ValueError
            self._arrays[name] = array
        return self._arrays[name]


def _step_of(id: str) -> int:
    return int(id.partition(".")[0])


def is_training(run: Run) -> bool:
    is_training_part = run.place.split is not None and not run.place.held_out
    return is_training_part or np.array_equal(run.place.rows, run.fit.place.rows)


def _checked(value: Any, kind: type[Checked]) -> Checked:
    if not isinstance(value, kind):
        raise TypeError
    return value


def _plain(values: Any, most: int = 100) -> list[Any]:
    if len(_checked(values, list)) > most or not all(isinstance(value, _PLAIN) for value in values):
        raise ValueError
    if any(isinstance(value, int) and abs(value) > 2**64 for value in values):
        raise ValueError
    return [value[:60] if isinstance(value, str) else value for value in values]
