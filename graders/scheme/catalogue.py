"""Finds exercises in folders, and loads them by path: from the package, a course or a key."""

import importlib
import re
import sys
import threading
import traceback
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from graders.common.errors import WorkbookError, nearest
from graders.common.files import digest, file_digest, is_disk_trouble
from graders.scheme.exercise import Exercise, Unfit

_IMPORTING = threading.RLock()


def code_files(folder: Path) -> dict[str, Path]:
    """Mark schemes, texts and their helpers, by name inside the folder."""
    found = {path.relative_to(folder): path for path in sorted(folder.rglob("*")) if path.is_file()}
    return {
        name.as_posix(): path
        for name, path in found.items()
        if name.suffix in (".py", ".jinja") and not any(part.startswith(".") for part in name.parts)
    }


def code_digest(folder: Path) -> str:
    return digest({name: file_digest(path) for name, path in code_files(folder).items()})


class Catalogue:
    """The exercises of a library and of a course's own folder. An own one replaces its shipped namesake."""

    def __init__(self, library: Path, own: Path | None = None, only: Collection[str] | None = None) -> None:
        """`only` names the modules to import, which is quicker where they are known."""
        self.library, self.own = library, own
        self.exercises = _load([library], only)
        if own and own.is_dir():
            # With the library behind it, a copy of a shipped exercise still finds `.shared`.
            self.exercises |= _load([own, library], only)

    def __getitem__(self, id: str) -> Exercise:
        if id not in self.exercises:
            raise WorkbookError(
                f"There is no exercise {id!r}.{nearest(id, self.exercises)} `workbook exercises` lists them."
            )
        return self.exercises[id]

    def is_own(self, exercise: Exercise) -> bool:
        return bool(self.own and exercise.path.is_relative_to(self.own))

    def with_needs(self, ids: Iterable[str], _needed_by: Sequence[str] = ()) -> list[Exercise]:
        """These exercises and all that they need, each once, and after what it needs."""
        found: dict[str, Exercise] = {}
        for id in ids:
            if id in _needed_by:
                raise WorkbookError(f"These exercises need each other: {', '.join(_needed_by)}.")
            for exercise in [*self.with_needs(self[id].needs, [*_needed_by, id]), self[id]]:
                found.setdefault(exercise.id, exercise)
        return list(found.values())


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Turn an error in an exercise's code or text into a message that names its file and line."""
    try:
        yield
    except (WorkbookError, Unfit):
        raise
    except Exception as error:
        if is_disk_trouble(error):
            raise
        places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
        if isinstance(error, SyntaxError):
            places.append((error.filename or "", error.lineno))
        inside = [f"{file}, line {line}" for file, line in places if Path(file).is_relative_to(path.parent)]
        cause = error.msg if isinstance(error, SyntaxError) else error
        raise WorkbookError(f"{inside[-1] if inside else path}: {type(error).__name__}: {cause}") from error


def _load(folders: Sequence[Path], only: Collection[str] | None) -> dict[str, Exercise]:
    """Import each module of the first folder, in a package that is named by the folders' content."""
    name = f"workbook_exercises_{digest([(folder, code_digest(folder)) for folder in folders])[:16]}"
    found: dict[str, Exercise] = {}
    with _importing(name, folders):
        for path in sorted(folders[0].glob("[!._]*.py")):
            if only is not None and path.stem not in only:
                continue
            with blaming(path):
                module = importlib.import_module(f"{name}.{path.stem}")
            for exercise in _declared(vars(module), path):
                if (other := found.setdefault(exercise.id, exercise)) is not exercise:
                    raise WorkbookError(f"{other.path} and {path} both declare {exercise.id!r}. Rename one.")
    return found


def _declared(names: Mapping[str, object], path: Path) -> list[Exercise]:
    declared = [value for value in names.values() if isinstance(value, Exercise) and value.path == path]
    for exercise in declared:
        if not re.fullmatch(r"[A-Za-z0-9_-]+", exercise.id):
            raise WorkbookError(f"{path}: the id {exercise.id!r} may hold only letters, digits, _ and -.")
    return declared


@contextmanager
def _importing(name: str, folders: Sequence[Path]) -> Iterator[None]:
    with _IMPORTING:
        sys.modules.setdefault(name, ModuleType(name)).__path__ = list(map(str, folders))
        importlib.invalidate_caches()
        # Python would take cached bytecode for a file that was edited within the same second.
        usual, sys.dont_write_bytecode = sys.dont_write_bytecode, True
        try:
            yield
        finally:
            sys.dont_write_bytecode = usual
