"""A master is a source notebook as it was released, but with its hidden tests. Grading starts from it."""

import json
import tempfile
from pathlib import Path

from graders.common.files import digest, file_digest, write_atomically
from graders.course.folder import Course
from graders.scheme.cells import Notebook

_MASTER_FORMAT = 1


def save_master(course: Course, assignment: str, name: str, notebook: Notebook) -> None:
    stored = {"key": _key(course, assignment, name), "notebook": notebook}
    write_atomically(_path(course, assignment, name), json.dumps(stored))


def masters_of(course: Course, assignment: str) -> dict[str, Notebook]:
    """By notebook name. They are made again if source/ has changed, without touching release/."""
    names = course.notebooks(assignment)
    found = {name: _load(course, assignment, name) for name in names}
    if not all(found.values()):
        from graders.nbg.generate import generate_assignment

        with tempfile.TemporaryDirectory() as unused:
            generate_assignment(course, assignment, Path(unused))
        found = {name: _load(course, assignment, name) for name in names}
    return found


def _load(course: Course, assignment: str, name: str) -> Notebook:
    try:
        stored = json.loads(_path(course, assignment, name).read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    notebook: Notebook = stored["notebook"]
    return notebook if stored["key"] == _key(course, assignment, name) else {}


def _key(course: Course, assignment: str, name: str) -> str:
    return digest(_MASTER_FORMAT, file_digest(course.source / assignment / f"{name}.ipynb"))


def _path(course: Course, assignment: str, name: str) -> Path:
    return course.cache / "masters" / assignment / f"{name}.json"
