"""Lets code that worked on a student's own machine work here too, and says when it cannot."""

import ast
import builtins
import errno
import importlib.util
import io
import re
import socket
import sys
import threading
import urllib.error
import warnings
from collections.abc import Collection
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, NoReturn

import matplotlib
import tqdm
from matplotlib import pyplot

from graders.grading.runner.job import GUESSED_TABLE

NO_NETWORK = "it needs the network, which is closed while work is graded"
_TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".parquet")
_DENIED = {errno.EPERM, errno.EACCES, errno.EROFS, errno.ENOSYS, errno.EAFNOSUPPORT, errno.ENETUNREACH}
_STAND_IN = "__workbook_stand_in__"
_GUARDED_IMPORT = f"""\
try:
    {{statement}}
except ModuleNotFoundError as __missing:
    {{name}} = {_STAND_IN}(__missing, {{imported!r}})"""


class MissingPackage:
    """Stands for what an import could not find, and fails only if it is used."""

    def __init__(self, error: ModuleNotFoundError) -> None:
        if not _is_uninstalled(error):
            raise error
        self._error = error

    def __call__(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise ModuleNotFoundError(self._error.msg, name=self._error.name)

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        self()


def _stand_in(error: ModuleNotFoundError, imported: str) -> Any:
    """Colab's helpers and Intel's accelerator change no result, so here they do nothing."""

    def nothing(*args: Any, **kwargs: Any) -> None:
        pass

    harmless = {
        "google.colab.drive": SimpleNamespace(mount=nothing, flush_and_unmount=nothing),
        "google.colab.files": SimpleNamespace(download=nothing, upload=_files_beside),
        "sklearnex.patch_sklearn": nothing,
        "sklearnex.unpatch_sklearn": nothing,
    }
    return harmless.get(imported) or MissingPackage(error)


def _files_beside() -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in sorted(Path().glob("[!.]*.*")) if path.suffix in _TABLES}


class GuardImports(ast.NodeTransformer):
    """An import at a cell's top level need not succeed until what it imports is used."""

    def __init__(self) -> None:
        setattr(builtins, _STAND_IN, _stand_in)

    def visit_Module(self, cell: ast.Module) -> ast.Module:
        cell.body = [guarded for statement in cell.body for guarded in self._guarded(statement)]
        return cell

    def _guarded(self, statement: ast.stmt) -> list[ast.stmt]:
        is_import = isinstance(statement, ast.Import | ast.ImportFrom)
        module, aliases = getattr(statement, "module", None), getattr(statement, "names", [])
        if (
            not is_import
            or module == "__future__"
            or aliases[0].name == "*"
            or getattr(statement, "level", 0)
        ):
            return [statement]
        guarded = []
        for alias in aliases:
            line = f"{f'from {module} ' if module else ''}import {ast.unparse(alias)}"
            name = alias.asname or alias.name.partition(".")[0]
            imported = f"{module}.{alias.name}" if module else alias.name
            guarded += ast.parse(_GUARDED_IMPORT.format(statement=line, name=name, imported=imported)).body
        for node in (node for each in guarded for node in ast.walk(each)):
            ast.copy_location(node, statement)
        return guarded


def ignore_display_backends() -> None:
    """There is no screen here, and figures are recorded whichever backend was asked for."""
    pyplot.switch_backend("agg")
    for module, name in ((matplotlib, "use"), (pyplot, "switch_backend")):
        setattr(module, name, lambda *args, **kwargs: None)


def show_plain_progress_bars() -> None:
    """tqdm's bars for notebooks need a browser, and its usual one a thread and a lock between processes."""
    tqdm.tqdm.monitor_interval = 0
    tqdm.tqdm.set_lock(threading.RLock())
    plain = ModuleType("tqdm.notebook")
    vars(plain).update(tqdm=tqdm.tqdm, trange=tqdm.trange, tqdm_notebook=tqdm.tqdm, tnrange=tqdm.trange)
    for name in ("notebook", "autonotebook", "auto"):
        sys.modules[f"tqdm.{name}"] = vars(tqdm)[name] = plain
    vars(tqdm).update(tqdm_notebook=tqdm.tqdm, tnrange=tqdm.trange)


def tidy_warnings() -> None:
    """Students see these. Our paths are not for them, nor is what our libraries' versions deprecate."""
    for category in (DeprecationWarning, FutureWarning):
        warnings.simplefilter("ignore", category)

    def on_one_line(message: Any, category: type[Warning], *place: Any, **more: Any) -> str:
        name = category.__name__ if category.__name__.endswith("Warning") else "Warning"
        return f"{name}: {' '.join(str(message).split())}\n"

    warnings.formatwarning = on_one_line


class MovedFiles:
    """A data file that lies beside the notebook is found under any folder that the code names for it."""

    def __init__(self, names: Collection[str]) -> None:
        self._folder = Path.cwd()
        self._placed = {Path(name).name: self._folder / name for name in sorted(names, key=len, reverse=True)}
        self._real_open = builtins.open
        self.start_cell(may_guess=False)
        builtins.open = io.open = self._open

    def start_cell(self, may_guess: bool) -> None:
        """With `may_guess`, the only table of its kind is also found under a name of the student's own."""
        self._may_guess = may_guess
        self.guess = ""  # What was guessed in this cell, if anything.

    def _open(self, file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        try:
            return self._real_open(file, mode, *args, **kwargs)
        except (FileNotFoundError, PermissionError):
            if set(mode) - set("rbt") or not (found := self._find(re.split(r"[/\\]", str(file))[-1])):
                raise
        return self._real_open(found, mode, *args, **kwargs)

    def _find(self, name: str) -> Path | None:
        suffix, path = Path(name).suffix.lower(), self._placed.get(name, self._folder / name)
        if suffix not in ("", ".ipynb", ".py", ".pyc") and path.is_file():
            return path
        alike = [path for path in self._placed.values() if path.suffix.lower() == suffix]
        if self._may_guess and suffix in _TABLES and len(alike) == 1:
            self.guess = GUESSED_TABLE
            return alike[0]
        return None


def blocked_by(error: BaseException | None, folder: Path) -> str:
    """What the code lacked here, if that is why it failed. `folder` is the one that it ran in."""
    for _ in range(10):
        if isinstance(error, ModuleNotFoundError) and _is_uninstalled(error):
            return f"it needs the package `{error.name}`, which the grader does not have"
        if isinstance(error, socket.gaierror | ConnectionError):
            return NO_NETWORK
        if isinstance(error, urllib.error.URLError) and isinstance(error.reason, OSError):
            return NO_NETWORK
        if isinstance(error, OSError) and error.errno in _DENIED:
            return f"the grader does not allow something that it does ({error})"
        if isinstance(error, FileNotFoundError) and _is_elsewhere(str(error.filename or ""), folder):
            return f"it needs a file that is not on the grader's machine ({error.filename})"
        if type(error).__name__ == "TclError":
            return "it needs a screen, which the grader does not have"
        error = error and (error.__cause__ or error.__context__)
    return ""


def _is_uninstalled(error: ModuleNotFoundError) -> bool:
    """Not so for a misspelt part of an installed package, such as `sklearn.metric`."""
    try:
        spec = importlib.util.find_spec((error.name or "").partition(".")[0])
    except (ImportError, ValueError):
        return False
    return spec is None or spec.origin is None


def _is_elsewhere(path: str, folder: Path) -> bool:
    return bool(re.match(r"[A-Za-z]:|/|~|\.\.", path)) and not Path(path).is_relative_to(folder)
