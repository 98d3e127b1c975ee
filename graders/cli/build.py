"""`workbook build`"""

from pathlib import Path

import click

from graders.common.errors import WorkbookError


@click.command()
@click.argument("assignments", nargs=-1, metavar="[ASSIGNMENT]...")
@click.option("--force", is_flag=True, help="Replace edited notebooks too, keeping a copy of each.")
def build(assignments: tuple[str, ...], force: bool) -> None:
    """Make source/ afresh from the exercises' texts."""
    from graders.authoring.notebook import dumps
    from graders.common.files import file_digest, write_atomically
    from graders.course.folder import Course
    from graders.exercises import assignment_names, build_source

    course = Course(Path.cwd())
    names = [Path(name).name for name in assignments] or assignment_names()
    built = {course.source / name / f"{name}.ipynb": dumps(build_source(course, name)) for name in names}
    edited = [path for path in built if path.exists() and _holds_edits(path)]
    if edited and not force:
        listed = ", ".join(f"{path.parent.name}/{path.name}" for path in edited)
        raise WorkbookError(
            f"Nothing was built, because that would overwrite your edits to {listed}. "
            "Name only the other assignments, or add --force to replace these and keep a copy."
        )
    for path in edited:
        copy = course.cache / "replaced" / f"{path.stem}-{file_digest(path)[:8]}.ipynb"
        write_atomically(copy, path.read_bytes())
        click.echo(f"Your edited {path.name} is kept as {copy.relative_to(course.root)}")
    for path, text in built.items():
        write_atomically(path, text)
        click.echo(f"Built {path.parent.name}")
    click.echo("Next, run `workbook release` to make the students' notebooks.")


def _holds_edits(path: Path) -> bool:
    import nbformat

    try:
        return not nbformat.read(path, as_version=4)
    except (ValueError, KeyError, AttributeError, nbformat.ValidationError):
        return True  # Unreadable, but it may still hold someone's work.
