"""An assignment of named values, and its simulated class, as Otter-Grader would have them."""

import subprocess
from pathlib import Path

import nbformat

from graders.course.folder import Course
from graders.scheme.cells import Role, read_notebook, role

_TEST = """\
from otter.test_files import test_case

OK_FORMAT = False
name = {item!r}
points = {points}
"""
_CASE = """
@test_case()
def test_{name}({name}):
    expected = {expected!r}
    assert abs({name} - expected) <= 0.005 if isinstance(expected, float) else {name} == expected
"""


def prepare_otter(course: Course, assignment: str, otter: Path, folder: Path) -> list[list[str | Path]]:
    """Returns the command that grades each submission."""
    (folder / "tests").mkdir(parents=True)
    for item in course.key(assignment).first.items.values():
        cases = [_CASE.format(name=name, expected=value) for name, value in item.expect.items()]
        (folder / "tests" / f"{item.id}.py").write_text(
            _TEST.format(item=item.id, points=item.points) + "".join(cases)
        )
    subprocess.run([otter, "generate"], cwd=folder, check=True, capture_output=True)

    commands: list[list[str | Path]] = []
    for path in sorted(course.submitted.glob(f"*/{assignment}/*.ipynb")):
        notebook = read_notebook(path)
        # Otter is spared the cells that the workbook's runner also skips.
        skipped = (Role.KIT, Role.PICTURE, Role.TEST, Role.SUMMARY)
        notebook["cells"] = [cell for cell in notebook["cells"] if role(cell) not in skipped]
        own = folder / path.parent.parent.name
        own.mkdir()
        nbformat.write(nbformat.from_dict(notebook), own / path.name)
        commands.append([otter, "run", "--no-logo", "--output-dir", own, own / path.name])
    return commands
