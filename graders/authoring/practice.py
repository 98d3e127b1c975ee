"""Notebooks for self-study, whose checks are the judge itself."""

from pathlib import Path

from graders.authoring.notebook import dumps
from graders.common.errors import WorkbookError
from graders.common.files import file_digest, write_atomically
from graders.course.folder import Course
from graders.scheme.cells import Role, role

_MARKING = """

try:
    from graders.hidden import mark_as_you_go
except ModuleNotFoundError as error:
    print(f"{{error}}: the workbook package is not installed here, so the checks can test form only.")
else:
    mark_as_you_go(workbook, {tolerances})
    print("Practice mode: each check marks your answer.")"""

_RULES = """\
## How this practice notebook works

This copy is for self-study, not for handing in. Its checks **mark your answers** and explain the mistakes \
that they recognise.

For that, this notebook's Python needs the `evaluation-workbook` package. Get the project's folder or wheel \
from your instructor, and run `pip install PATH` on it with Python 3.11 or later. Without the package, the \
checks test only the form of your answers.

1. **Run every cell once before you start.** That sets up the checks and draws the pictures.
2. **Answer** where a cell says `YOUR CODE HERE`: replace each `...` and keep the names. Give a rate as a \
fraction, such as `0.123` for 12.3%.
3. **Run the check** under each answer. Open its hints one at a time if you are stuck.
4. **Written answers** are not marked here, but writing them is the best test of whether you understand."""


def write_practice(course: Course, assignment: str) -> Path:
    """Make practice/ASSIGNMENT/ from the release, data files included, and return that folder."""
    import nbformat

    released, folder = course.release / assignment, course.root / "practice" / assignment
    if not any(released.glob("*.ipynb")):
        raise WorkbookError(f"{assignment} has not been released. Run `workbook release {assignment}` first.")
    for path in sorted(released.rglob("*")):
        place = path.relative_to(released)
        if not path.is_file() or any(part.startswith(".") for part in place.parts):
            continue
        if path.suffix != ".ipynb":
            write_atomically(folder / place, path.read_bytes())
            continue
        notebook = nbformat.read(path, as_version=4)
        for cell in notebook.cells:
            if role(cell) == Role.KIT:
                cell.source += _MARKING.format(tolerances=course.tolerances.as_dict())
            elif role(cell) == Role.RULES:
                cell.source = _RULES
            elif role(cell) == Role.TERMS:
                cell.source = cell.source.replace(" A person marks this.", "")
        _replace(folder / place, dumps(notebook))
    return folder


def _replace(path: Path, text: str) -> None:
    # People work in these files where they lie, so one that differs is set aside, not overwritten.
    if path.exists() and path.read_bytes() != text.encode():
        path.replace(path.with_stem(f"{path.stem}-earlier-{file_digest(path)[:8]}"))
    write_atomically(path, text)
