"""`workbook release`"""

from pathlib import Path

import click


@click.command()
@click.argument("assignments", nargs=-1, metavar="[ASSIGNMENT]...")
@click.option(
    "--practice", is_flag=True, help="Also write self-study notebooks, with the full judge, to practice/."
)
def release(assignments: tuple[str, ...], practice: bool) -> None:
    """Check the solutions in source/, then write release/ and solutions/."""
    from graders.batch.releasing import release_assignments
    from graders.cli.terminal import progress_bar
    from graders.course.folder import Course
    from graders.exercises import assignment_names

    course = Course(Path.cwd())
    names = course.assignments(assignments)
    with progress_bar("Checking the solutions") as progress:
        release_assignments(course, names, progress)
    click.echo(f"Released {', '.join(names)}. Hand out the folders in release/.")
    if practice:
        from graders.authoring.practice import write_practice

        for name in (name for name in names if name in assignment_names()):
            click.echo(f"For self-study: {write_practice(course, name).relative_to(course.root)}")
