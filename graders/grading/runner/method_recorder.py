"""Notes what a notebook's code does with scikit-learn, as plain data. `grading.method.record` reads it.

Each entry has a `kind` and an `id`, and names other entries by their ids:

    value       an array, labels or settings: kept once, however often they recur
    split       one call of `train_test_split`, or of a splitter's `split`
    fit         a model or transformer: its class and settings, and the rows and columns that it saw
    prediction  what a fitted model gave, and for which rows
"""

import base64
import hashlib
import inspect
import json
import os
import warnings
import weakref
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import is_classifier

from graders.common.results import MOST_RECORDED_NUMBERS, sampled
from graders.grading.runner.row_finder import Cells, Origin, RowFinder
from graders.grading.runner.sklearn_hooks import FITS, PREDICTIONS, READERS, TRANSFORMS, hooked

_MOST_BYTES = 8 * 2**20  # For a notebook.
_MOST_BYTES_OF_A_CELL = 3 * 2**20  # So that one large experiment leaves room for the later answers.
_WITHOUT_EFFECT = {"n_jobs", "verbose", "copy", "copy_X", "cache_size", "warm_start", "oob_score"}
_ENCODERS = ("DictVectorizer", "OneHotEncoder", "OrdinalEncoder")

Entry = dict[str, Any]


class MethodRecorder:
    """With `trusted`, it also keeps every label that is split, which only the solution's record needs."""

    def __init__(self, trusted: bool = False) -> None:
        self.trusted = trusted
        self._rows = RowFinder()
        self._fits: weakref.WeakKeyDictionary[Any, str] = weakref.WeakKeyDictionary()
        self._values: set[str] = set()
        self._entries: list[Entry] = []
        self._cell = self._bytes = self._bytes_before_cell = 0
        self._inside = False  # A forest's own trees, for example, are not the student's doing.

    def recording(self, stand_in: Callable[..., Any] | None = None) -> AbstractContextManager[None]:
        """In a replay, each call goes through `stand_in`, with its name and the real function."""
        if stand_in is None:
            return hooked(self._between, self._pandas_call)
        return hooked(
            lambda name, real, *given: self._between(name, partial(stand_in, name, real), *given),
            self._pandas_call,
        )

    @property
    def step(self) -> int:
        """The number of the cell that is running."""
        return self._cell

    def rows_of(self, data: Any) -> Any:
        """The position of each of these rows in its data set, or None if that is not known."""
        origin = self._located(data)[1]
        return origin and origin.positions

    def look_for_data(self, values: Iterable[Any]) -> None:
        """Learn the data sets that the notebook gives, so that rows picked from them by hand are known."""
        for value in list(values):
            with suppress(Exception):
                if not isinstance(value, list) and (cells := Cells.of(value)):
                    self._rows.find(cells)

    def drain(self) -> list[Entry]:
        """The entries since the last call. Call it once after each cell."""
        entries, self._entries = self._entries, []
        self._cell, self._bytes_before_cell = self._cell + 1, self._bytes
        return entries

    def _pandas_call(self, name: str, real: Callable[..., Any], args: tuple[Any, ...], kwargs: Entry) -> Any:
        result = real(*args, **kwargs)
        with suppress(Exception):
            if not self._inside and isinstance(result, pd.DataFrame) and (cells := Cells.of(result)):
                source = args[0] if args else next(iter(kwargs.values()))
                if name in READERS:
                    has_options = len(args) + len(kwargs) > 1
                    plain = _read_plainly(real, source, len(result)) if has_options else None
                    self._rows.add_table(cells, (plain or cells).digest)
                elif origin := self._located(source)[1]:
                    self._rows.note(cells, origin)
        return result

    def _between(self, name: str, real: Callable[..., Any], args: tuple[Any, ...], kwargs: Entry) -> Any:
        if self._inside or self._bytes > min(_MOST_BYTES, self._bytes_before_cell + _MOST_BYTES_OF_A_CELL):
            return real(*args, **kwargs)
        with self.paused():
            if name == "train_test_split":
                return self._train_test_split(real, args, kwargs)
            given = {**dict(zip(("self", "X", "y"), args, strict=False)), **kwargs}
            # Found first, because a transformer may work in place.
            cells, origin = self._located(given.get("X"))
            result = real(*args, **kwargs)
            if name == "split":
                return self._folds(given["self"], result, cells, origin, given.get("y"))
            # What cannot be recorded can cost a diagnosis, but must never fail the student's code.
            with suppress(Exception):
                self._note_call(name, given, origin, result)
            return result

    @contextmanager
    def paused(self) -> Iterator[None]:
        was, self._inside = self._inside, True
        try:
            yield
        finally:
            self._inside = was

    def _located(self, data: Any) -> tuple[Cells | None, Origin | None]:
        with suppress(Exception):
            if cells := Cells.of(data):
                return cells, self._rows.find(cells)
        return None, None

    def _train_test_split(self, real: Callable[..., Any], arrays: tuple[Any, ...], options: Entry) -> Any:
        cells, origin = self._located(arrays[0] if arrays else None)
        if not cells or not origin or any(_length(array) != len(cells.rows) for array in arrays):
            return real(*arrays, **options)
        *parts, train, test = real(*arrays, np.arange(len(cells.rows)), **options)
        with suppress(Exception):
            split = self._note_split(
                origin,
                arrays[1] if len(arrays) > 1 else None,
                folds=0,
                stratified=options.get("stratify") is not None,
                shuffled=bool(options.get("shuffle", True)),
                seed=options.get("random_state"),
                train=self._row_set(origin.part(train)),
                test=self._row_set(origin.part(test)),
            )
            self._note_parts(cells, origin, split, train, test)
        return parts

    def _folds(self, splitter: Any, folds: Any, cells: Cells | None, origin: Origin | None, y: Any) -> Any:
        split = None
        with suppress(Exception):
            split = origin and self._note_split(
                origin,
                y,
                folds=getattr(splitter, "n_splits", len(origin.positions)),
                stratified="Stratified" in type(splitter).__name__,
                shuffled=bool(getattr(splitter, "shuffle", hasattr(splitter, "random_state"))),
                seed=getattr(splitter, "random_state", None),
            )
        folds = iter(folds)
        while True:
            with self.paused():
                if (fold := next(folds, None)) is None:
                    return
                if cells and origin and split:
                    with suppress(Exception):
                        self._note_parts(cells, origin, split, *fold)
            yield fold

    def _note_split(self, origin: Origin, y: Any, seed: Any, folds: Any, **how: Any) -> str:
        is_column = self.trusted and np.asarray(y, dtype=object).shape == origin.positions.shape
        is_column = is_column and np.isscalar(next(iter(y)))
        labels = self._value(_labels(y, origin)) if is_column else ""
        return self._add(
            "split",
            table=origin.table,
            rows=self._row_set(origin),
            labels=labels,
            seed=plain_setting(seed),
            folds=plain_setting(folds),
            **how,
        )

    def _note_parts(self, cells: Cells, origin: Origin, split: str, train: Any, test: Any) -> None:
        for indices, held_out in ((train, False), (test, True)):
            self._rows.note_part(cells, indices, origin.part(indices, split, held_out))

    def _note_call(self, name: str, given: Entry, origin: Origin | None, result: Any) -> None:
        estimator = given["self"]
        is_model = any(hasattr(type(estimator), method) for method in PREDICTIONS)
        if name in FITS and (origin or is_model):  # Metrics fit encoders of their own, on labels.
            self._note_fit(estimator, given.get("X"), given.get("y"), origin, is_model)
        if not origin or not (fit := self._fits.get(estimator)):
            return
        if name in TRANSFORMS and (cells := Cells.of(result)) and len(cells.rows) == len(origin.positions):
            steps = () if _only_encodes(estimator) else (fit,)
            if not steps:
                with suppress(Exception):
                    cells.names = tuple(map(str, estimator.get_feature_names_out()))
            self._rows.note(cells, replace(origin, through=(*origin.through, *steps)))
        elif name in PREDICTIONS and np.size(result) <= MOST_RECORDED_NUMBERS:
            output = np.asarray(result)[np.argsort(origin.positions, kind="stable")]
            if name == "predict" and is_classifier(estimator):
                output = np.searchsorted(estimator.classes_, output)
            # Of two probabilities that add up to 1, one is enough.
            is_pair = output.shape[1:] == (2,) and np.array_equal(output[:, 0], 1 - output[:, 1])
            kept = {"output": self._array(output[:, 1] if is_pair else output), "second_class": is_pair}
            self._add("prediction", fit=fit, method=name, **kept, **self._place(origin))

    def _note_fit(self, estimator: Any, X: Any, y: Any, origin: Origin | None, is_model: bool) -> None:
        defaults = _defaults(estimator.__class__)
        settings = {name: plain_setting(getattr(estimator, name, None)) for name in defaults}
        limit, used = settings.get("max_iter"), np.ravel(vars(estimator).get("n_iter_", np.nan)).tolist()
        if isinstance(limit, int) and all(isinstance(count, int) and count < limit for count in used):
            del settings["max_iter"]  # It stopped before the limit, which therefore changed nothing.
        changed = [name for name, value in settings.items() if value != defaults[name]]
        recipe = {"name": type(estimator).__name__, "settings": settings, "changed": changed}
        seen: Entry = {"is_model": is_model}
        if origin:
            seen |= self._place(origin) | {"columns": self._value(origin.columns)}
        if origin and is_model and np.size(y) == len(origin.positions):
            classes = np.asarray(estimator.classes_).tolist() if is_classifier(estimator) else []
            labels = self._value({"classes": classes[:100], "sample": sampled(_labels(y, origin))})
            seen |= {"labels": labels, "sees_target": _holds_target(X, y)}
        self._fits[estimator] = self._add("fit", recipe=self._value(recipe), **seen)

    def _place(self, origin: Origin) -> Entry:
        return {
            "table": origin.table,
            "rows": self._row_set(origin),
            "through": list(origin.through),
            "split": origin.split,
            "held_out": origin.held_out,
        }

    def _row_set(self, origin: Origin) -> str:
        """As the steps between sorted positions, which pack into very little."""
        return self._array(np.diff(np.sort(origin.positions), prepend=0))

    def _array(self, values: Any) -> str:
        packed = zlib.compress(np.asarray(values, dtype="<f8").tobytes(), 1)
        return self._value({"shape": np.shape(values), "packed": base64.b64encode(packed).decode()})

    def _value(self, value: Any) -> str:
        text = json.dumps(value, default=str)
        name = hashlib.blake2b(text.encode(), digest_size=6).hexdigest()
        if name not in self._values:
            self._values.add(name)
            self._bytes += len(text)
            self._entries.append({"kind": "value", "id": name, "value": json.loads(text)})
        return name

    def _add(self, kind: str, **fields: Any) -> str:
        name = f"{self._cell}.{len(self._entries)}"
        self._entries.append({"kind": kind, "id": name, **fields})
        self._bytes += len(str(self._entries[-1]))
        return name


def try_recording() -> None:
    """Fail at start-up, and not in a student's mark, if scikit-learn has changed under the hooks."""
    import sklearn
    from sklearn.ensemble import BaggingClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    recorder, rows = MethodRecorder(), np.arange(80.0).reshape(40, 2)
    with recorder.recording():
        train, test, labels, _ = sklearn.model_selection.train_test_split(rows, [0, 1] * 20, random_state=0)
        model = make_pipeline(StandardScaler(), BaggingClassifier(n_estimators=2, random_state=0))
        model.fit(train, labels).predict(test)
        next(sklearn.model_selection.StratifiedKFold(2).split(train, labels))
    noted = [entry["kind"] for entry in recorder.drain() if entry["kind"] != "value"]
    if noted != ["split", "fit", "fit", "prediction", "split"]:
        raise RuntimeError(f"calls to scikit-learn {sklearn.__version__} cannot be recorded (got {noted})")


@cache
def _defaults(kind: Any) -> dict[str, Any]:
    parameters = list(inspect.signature(kind).parameters.values())[:60]
    return {each.name: plain_setting(each.default) for each in parameters if each.name not in _WITHOUT_EFFECT}


def plain_setting(setting: Any) -> Any:
    setting = setting.item() if isinstance(setting, np.generic) else setting
    if setting is None or isinstance(setting, int | float):
        return setting
    is_simple = isinstance(setting, str | dict | list | tuple)
    return str(setting)[:60] if is_simple else f"{type(setting).__name__}(...)"


def _read_plainly(read: Callable[..., Any], source: Any, rows: int) -> Cells | None:
    """The file as read with no options, which gives it one name however each person reads it."""
    with suppress(Exception), warnings.catch_warnings(action="ignore"), _from_its_start(source):
        if len(table := read(source, nrows=rows + 1)) == rows:
            return Cells.of(table)
    return None


@contextmanager
def _from_its_start(source: Any) -> Iterator[None]:
    """An open file, such as a member of a zip, is left where it was."""
    if isinstance(source, str | os.PathLike):
        yield
        return
    place = source.tell()
    source.seek(0)
    try:
        yield
    finally:
        source.seek(place)


def _only_encodes(transformer: Any) -> bool:
    """Whether it only spells the same values another way. Like `get_dummies`, that is no step of a method."""
    if type(transformer).__name__ == "ColumnTransformer":
        return all(isinstance(part, str) or _only_encodes(part) for _, part, _ in transformer.transformers)
    return type(transformer).__name__ in _ENCODERS


def _length(array: Any) -> int | None:
    with suppress(Exception):
        return int(array.shape[0] if hasattr(array, "shape") else len(array))
    return None


def _labels(y: Any, origin: Origin) -> list[Any]:
    labels: list[Any] = np.ravel(y)[np.argsort(origin.positions, kind="stable")].tolist()
    return labels


def _holds_target(X: Any, y: Any) -> bool:
    """Whether a feature is the target itself, in whatever unit."""
    try:
        # A copy, since working with a sparse matrix sorts it in place.
        features = (
            sparse.csr_array(X, dtype=float, copy=True) if sparse.issparse(X) else np.asarray(X, dtype=float)
        )
        target = np.ravel(np.asarray(y, dtype=float))
    except (TypeError, ValueError):
        return False
    if features.ndim != 2:
        return False
    with np.errstate(all="ignore"):
        target, means = target - target.mean(), features.mean(axis=0)
        # The features are not centred, since that would copy them and fill in a sparse matrix.
        squares = (
            np.einsum("ij,ij->j", features, features)
            if isinstance(features, np.ndarray)
            else features.power(2).sum(axis=0)
        )
        spreads = squares - len(target) * means**2
        varies = spreads > 1e-9 * len(target) * means**2
        return bool((varies & ((target @ features) ** 2 > 0.999999 * spreads * (target @ target))).any())
