"""`workbook init`"""

from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--housing",
    metavar="FILE|synthetic",
    help="A copy of the California Housing data, or a made-up stand-in. [default: download it]",
)
@click.option(
    "--seed",
    metavar="N|book",
    help="Draws the course's numbers. `book` keeps the published ones. [default: a new secret one]",
)
@click.option("--empty", is_flag=True, help="Leave out the shipped assignments, to write your own.")
def init(folder: Path, housing: str | None, seed: str | None, empty: bool) -> None:
    """Make a course that is ready to hand out and to grade."""
    from graders.cli.new_course import make_course

    course = make_course(folder, housing, seed, empty)
    click.echo(
        f"The course is ready in {course.root}\n"
        + (
            "Write a notebook in source/ASSIGNMENT/, then run `workbook release`."
            if empty
            else "Hand out the folders in release/. Keep the rest private: it holds the answers."
        )
    )
