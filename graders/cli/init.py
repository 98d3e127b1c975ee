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
def init(folder: Path, housing: str | None) -> None:
    """Make a course that is ready to hand out and to grade."""
    from graders.batch.new_course import found_course
    from graders.batch.releasing import release_assignments
    from graders.cli.terminal import progress_bar

    course = found_course(folder, housing)
    with progress_bar("Checking the solutions") as progress:
        release_assignments(course, course.assignments(), progress)
    click.echo(
        f"The course is ready in {course.root}\n"
        "Hand out the folders in release/. Keep the rest private: source/ and solutions/ hold the answers."
    )
