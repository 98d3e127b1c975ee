"""Lets code that worked on a student's own machine work here too, and says when it cannot."""

import ast
import builtins
import errno
import importlib.util
import io
import re
import socket
from collections.abc import Collection
from pathlib import Path
from typing import Any, NoReturn

import matplotlib
from matplotlib import pyplot

_DENIED = {errno.EPERM, errno.EACCES, errno.EROFS, errno.ENOSYS, errno.EAFNOSUPPORT, errno.ENETUNREACH}
_STAND_IN = "__workbook_stand_in__"
_GUARDED_IMPORT = f"""\
try:
    {{statement}}
except ModuleNotFoundError as __missing:
    {{name}} = {_STAND_IN}(__missing)"""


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


class GuardImports(ast.NodeTransformer):
    """An import at a cell's top level need not succeed until what it imports is used."""

    def __init__(self) -> None:
        setattr(builtins, _STAND_IN, MissingPackage)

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
            guarded += ast.parse(_GUARDED_IMPORT.format(statement=line, name=name)).body
        for node in (node for each in guarded for node in ast.walk(each)):
            ast.copy_location(node, statement)
        return guarded


def ignore_display_backends() -> None:
    """There is no screen here, and figures are recorded whichever backend was asked for."""
    pyplot.switch_backend("agg")
    for module, name in ((matplotlib, "use"), (pyplot, "switch_backend")):
        setattr(module, name, lambda *args, **kwargs: None)


def find_moved_files(names: Collection[str]) -> None:
    """A data file that lies beside the notebook is found under any folder that the code names for it."""
    beside = {name: Path(name).resolve() for name in names if Path(name).suffix not in (".ipynb", ".py")}
    real_open = builtins.open

    def open_file(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        try:
            return real_open(file, mode, *args, **kwargs)
        except (FileNotFoundError, PermissionError):
            name = re.split(r"[/\\]", str(file))[-1]
            if name not in beside or set(mode) - set("rbt"):
                raise
        return real_open(beside[name], mode, *args, **kwargs)

    builtins.open = io.open = open_file


def blocked_by(error: BaseException | None, folder: Path) -> str:
    """What the code lacked here, if that is why it failed. `folder` is the one that it ran in."""
    for _ in range(10):
        if isinstance(error, ModuleNotFoundError) and _is_uninstalled(error):
            return f"it needs the package `{error.name}`, which the grader does not have"
        if isinstance(error, socket.gaierror | ConnectionError):
            return "it needs the network, which is closed while work is graded"
        if isinstance(error, OSError) and error.errno in _DENIED:
            return f"the grader does not allow something that it does ({error})"
        if isinstance(error, FileNotFoundError) and _is_elsewhere(str(error.filename or ""), folder):
            return f"it needs {error.filename}, which is not on the grader's machine"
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
