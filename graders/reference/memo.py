"""Keeps slow results, in this process and on disk, so that a course fits each reference model once."""

import io
from collections.abc import Callable, Hashable
from contextlib import ExitStack, nullcontext, suppress
from functools import cache, partial, wraps
from pathlib import Path
from typing import Concatenate, ParamSpec

import numpy as np

from graders.common.files import digest, file_digest, write_atomically
from graders.reference.inputs import Floats
from graders.reference.setup import Setup

FORMAT = 1
LIBRARIES = ("numpy", "scipy", "scikit-learn", "pandas")

Arguments = ParamSpec("Arguments")


def remembered(compute: Callable[Arguments, Floats]) -> Callable[Concatenate[Setup, Arguments], Floats]:
    """Adds a first argument: a set-up, of which only the folders are used.

    The other arguments are the key, so each must be hashable and have a `repr` that says all that matters.
    """
    known: dict[Hashable, Floats] = {}

    @wraps(compute)
    def recall(where: Setup, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Floats:
        key = (args, tuple(kwargs.items()))
        if key not in known:
            work = partial(_as_in_the_runner, where.fits, partial(compute, *args, **kwargs))
            if where.cache is None:
                found = work()
            else:
                name = digest(_environment(), compute.__module__, compute.__name__, repr(key))[:32]
                found = _from_disk(where.cache / f"v{FORMAT}-{name}.npy", work)
            found.setflags(write=False)
            known[key] = found
        return known[key]

    return recall


@cache
def _environment() -> str:
    """Everything but the arguments that could change a result."""
    from importlib.metadata import version

    sources = [file_digest(path) for path in sorted(Path(__file__).parent.glob("*.py"))]
    return digest(sources, [version(library) for library in LIBRARIES])


def _as_in_the_runner(fits: Path | None, compute: Callable[[], Floats]) -> Floats:
    from threadpoolctl import threadpool_limits

    from graders.common.fit_store import FitStore

    # One thread, as students' code has: more are far slower on data this small, and can round differently.
    with threadpool_limits(1), FitStore(fits, writable=True).serving() if fits else nullcontext():
        return compute()


def _from_disk(path: Path, compute: Callable[[], Floats]) -> Floats:
    if (found := _load(path)) is not None:
        return found
    from filelock import FileLock

    # A folder that is full or read-only costs time, never a mark.
    with ExitStack() as held:
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            held.enter_context(FileLock(path.with_suffix(".lock")))
        if (found := _load(path)) is None:
            found = compute()
            stored = io.BytesIO()
            np.save(stored, found, allow_pickle=False)
            with suppress(OSError):
                write_atomically(path, stored.getvalue())
        return found


def _load(path: Path) -> Floats | None:
    try:
        found: Floats = np.load(path, allow_pickle=False)
    except (OSError, ValueError, EOFError):
        return None
    return found
