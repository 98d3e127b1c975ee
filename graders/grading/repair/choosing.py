"""Chooses the file to grade among those in a student's folder."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from graders.grading.repair.master import Master
from graders.grading.repair.one_file import RepairedFile, WrongAssignment, repair_file
from graders.grading.repair.reading import Damaged, Unreadable, quoted, read_notebook

MOST_ENTRIES = 5000
MOST_NOTEBOOKS = 20
_NOT_WORK = ("__MACOSX", "__pycache__", "node_modules", "site-packages", "timestamp.txt")
_NOTEBOOK_KEY = re.compile(rb'\{\s*"(?:cells|metadata|nbformat|nbformat_minor|worksheets)"\s*:')


def choose(
    folder: Path, name: str, master: Master, siblings: Sequence[str]
) -> tuple[RepairedFile, list[str]]:
    """The repaired notebook, and notes on how it was chosen."""
    proper = folder / f"{name}.ipynb"
    files = [path for path in _files(folder) if not _is_named_for_sibling(path, name, siblings)]
    paths = [path for path in files if _could_be_notebook(path)]
    if not paths:
        raise _no_notebook(files, name)
    if len(paths) > MOST_NOTEBOOKS:
        if proper not in paths:
            raise Unreadable(
                f"More than {MOST_NOTEBOOKS} notebooks were handed in, and none is {proper.name}."
            )
        paths = [proper]

    repaired, failed = [], []
    for path in sorted(paths, key=lambda path: (path != proper, path.name != proper.name)):
        try:
            repaired.append(repair_file(path, folder, name, master))
        except Unreadable as cause:
            failed.append((path, cause))
    try:
        chosen = _soundest(repaired, failed, proper)
    except Damaged:
        salvaged = []
        for path in (path for path, problem in failed if isinstance(problem, Damaged)):
            with suppress(Unreadable):
                salvaged.append(repair_file(path, folder, name, master, salvage=True))
        if not any(each.work for each in salvaged):
            raise
        chosen = _fullest(salvaged, proper)

    notes = []
    if len(paths) > 1:
        others = ", ".join(quoted(path) for path in paths if path != chosen.path)
        notes.append(f"Several notebooks were handed in. {quoted(chosen.path)} was graded, not {others}.")
    elif chosen.path != proper:
        where = "" if chosen.path.parent == folder else f", in the folder {quoted(chosen.path.parent)},"
        notes.append(f"{quoted(chosen.path)}{where} was graded as {proper.name}.")
    return chosen, notes


def _soundest(
    repaired: list[RepairedFile], failed: list[tuple[Path, Unreadable]], proper: Path
) -> RepairedFile:
    """The fullest of the readable files, unless one that cannot be read may be the real work."""
    if not repaired:
        raise next((cause for _, cause in failed if not isinstance(cause, WrongAssignment)), failed[0][1])
    chosen = _fullest(repaired, proper)
    for path, problem in failed:
        may_be_a_draft = not chosen.work or (path.name == proper.name and not chosen.complete)
        if may_be_a_draft and not isinstance(problem, WrongAssignment):
            raise type(problem)(f"{problem} {quoted(chosen.path)} was not graded instead: it is unfinished.")
    return chosen


def _fullest(repaired: list[RepairedFile], proper: Path) -> RepairedFile:
    """One that holds all the work of the others; failing that, the one with the proper name."""
    for candidate in repaired:
        if all(other.work <= candidate.work for other in repaired):
            return candidate
    rivals = [each for each in repaired if not any(each.work < other.work for other in repaired)]
    named = [each for each in repaired if each.path == proper and each.work]
    named = named or [each for each in repaired if each.path.name == proper.name and each.work]
    if len(named) == 1:
        return next(each for each in rivals if named[0].work <= each.work)
    raise Unreadable(
        f"{' and '.join(quoted(each.path) for each in rivals)} hold different answers. "
        f"Say which one counts: keep only that one, or name it {proper.name}."
    )


def _files(folder: Path) -> list[Path]:
    found = []
    seen = 0
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".") and name not in _NOT_WORK]
        seen += len(folders) + len(names)
        if seen > MOST_ENTRIES:
            raise Unreadable(f"More than {MOST_ENTRIES} files were handed in. Hand in only the notebook.")
        found += [Path(parent, name) for name in names if not name.startswith(".") and name not in _NOT_WORK]
    return sorted(found)


def _is_named_for_sibling(path: Path, name: str, siblings: Sequence[str]) -> bool:
    """As "part2 (1).ipynb" is for part2, though "part10.ipynb" is not for part1."""
    named = [
        stem
        for stem in (name, *siblings)
        if re.match(rf"{re.escape(stem)}(?![^\W_])", path.name, re.IGNORECASE)
    ]
    return max(named, key=len, default=name) != name


def _could_be_notebook(path: Path) -> bool:
    suffixes = [suffix.lower() for suffix in path.suffixes]
    if ".ipynb" in suffixes and suffixes[-1] in (".ipynb", ".json", ".txt"):
        return True
    if path.is_symlink() or not path.is_file() or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        start = file.read(200).removeprefix(b"\xef\xbb\xbf").lstrip()
    return bool(_NOTEBOOK_KEY.match(start))


def _no_notebook(files: list[Path], name: str) -> Unreadable:
    if not files:
        return Unreadable(f"No file was handed in for {name}.ipynb.")
    if len(files) == 1:
        try:
            read_notebook(files[0])
        except Unreadable as cause:
            return cause
    listed = ", ".join(map(quoted, files[:5])) + (" and others" if len(files) > 5 else "")
    return Unreadable(f"No notebook was handed in, only {listed}. Hand in {name}.ipynb.")
