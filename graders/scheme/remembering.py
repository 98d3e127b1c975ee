"""Slow results, such as a model's predictions: worked out once in a course, and then frozen in its key."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from importlib.metadata import version
from pathlib import Path
from typing import Any, ParamSpec

import numpy as np
from numpy.typing import ArrayLike, NDArray

from graders.common.files import digest, file_digest

Arguments = ParamSpec("Arguments")
Results = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class _Keeping:
    results: Results = field(default_factory=dict)
    cache: Path | None = None
    fits: Path | None = None


_keeping: ContextVar[_Keeping | None] = ContextVar("keeping", default=None)
_in_this_process: Results = {}


@contextmanager
def keeping(results: Results, cache: Path | None = None, fits: Path | None = None) -> Iterator[None]:
    """Serve remembered results from `results`, and add new ones to it.

    `cache` keeps them between commands. `fits` is the fit store, which then serves students' code too.
    """
    token = _keeping.set(_Keeping(results, cache, fits))
    try:
        yield
    finally:
        _keeping.reset(token)


def remembered(compute: Callable[Arguments, ArrayLike]) -> Callable[Arguments, NDArray[Any]]:
    """Decorate a slow function that returns one array, so that grading never has to call it.

    Each argument must be a file's path, or have a `repr` that says all that matters.
    """

    @wraps(compute)
    def recall(*args: Arguments.args, **kwargs: Arguments.kwargs) -> NDArray[Any]:
        kept = _keeping.get() or _Keeping()
        given = [(name, _identity(value)) for name, value in [*enumerate(args), *sorted(kwargs.items())]]
        name = digest(compute.__module__.partition(".")[2], compute.__qualname__, given)[:32]
        if name not in kept.results:
            call = f"{_code_beside(Path(inspect.getfile(compute)))} {name}"
            if call not in _in_this_process:
                _in_this_process[call] = _cached(call, lambda: compute(*args, **kwargs), kept)
                _in_this_process[call].setflags(write=False)
            kept.results[name] = _in_this_process[call]
        return kept.results[name]

    return recall


def _code_beside(module: Path) -> str:
    """An edit to the function's module, or to one that it may call, must not be served an old result."""
    return digest([file_digest(path) for path in sorted(module.parent.rglob("*.py"))])


def _identity(value: object) -> object:
    if isinstance(value, np.ndarray):
        return value.tolist()
    return file_digest(value) if isinstance(value, Path) else repr(value)


def _cached(call: str, compute: Callable[[], ArrayLike], kept: _Keeping) -> NDArray[Any]:
    from joblib import Memory

    cached = Memory(kept.cache, verbose=0).cache(_as_students_run_it, ignore=["compute", "fits"])
    libraries = [version(library) for library in ("numpy", "scipy", "scikit-learn", "pandas")]
    result: NDArray[Any] = cached(call, libraries, compute, kept.fits)
    return result


def _as_students_run_it(
    call: str, libraries: list[str], compute: Callable[[], ArrayLike], fits: Path | None
) -> NDArray[Any]:
    from threadpoolctl import threadpool_limits

    from graders.common.fit_store import FitStore

    # On one thread: more are far slower on small data, and can round differently.
    with threadpool_limits(1), FitStore(fits, writable=True).serving() if fits else nullcontext():
        result = np.array(compute())
    if result.dtype.hasobject:
        raise TypeError("a remembered function must return one array of numbers or text")
    return result
