"""`workbook new-exercise`"""

import re
from importlib.resources import files
from pathlib import Path

import click

from graders.common.errors import WorkbookError


@click.command("new-exercise")
@click.argument("id")
def new_exercise(id: str) -> None:
    """Start an exercise of your own in exercises/.

    A new ID gets a small exercise that already works. The ID of a shipped exercise gets a copy of it, which
    then takes its place in this course.
    """
    from graders import library
    from graders.common.files import write_atomically
    from graders.course.folder import Course
    from graders.scheme.catalogue import Catalogue

    course = Course(Path.cwd())
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", id):
        raise WorkbookError("An exercise's id starts with a letter, and holds only letters, digits and _.")
    catalogue = Catalogue(library.FOLDER, course.exercises)
    if (known := catalogue.exercises.get(id)) and catalogue.is_own(known):
        raise WorkbookError(f"You already have {id}, in {known.path}.")
    if known:
        paths = {".py": known.path, ".py.jinja": known.text_path}
        texts = {ending: path.read_text(encoding="utf-8") for ending, path in paths.items() if path.exists()}
    else:
        starters = files("graders.cli") / "templates"
        texts = {
            ending: (starters / f"starter{ending}").read_text(encoding="utf-8").replace("STARTER", id)
            for ending in (".py", ".py.jinja")
        }
    targets = {course.exercises / f"{id}{ending}": text for ending, text in texts.items()}
    for path in (path for path in targets if path.exists()):
        raise WorkbookError(f"{path} exists already. Rename it, or choose another id.")
    for path, text in targets.items():
        write_atomically(path, text)
        click.echo(f"Wrote {path.relative_to(course.root)}")
    listing = "" if known else f', list "{id}" in c.Workbook.assignments'
    click.echo(f"Edit them{listing}, and run `workbook release`.")
