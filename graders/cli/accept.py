"""`workbook accept`"""

from pathlib import Path

import click

from graders.common.errors import WorkbookError


@click.command()
@click.argument("assignment")
@click.argument("students", nargs=-1, required=True, metavar="STUDENT...")
@click.option("--version", metavar="LETTER|book", help="Mark it by this one. [default: the one that it fits]")
@click.option("--undo", is_flag=True, help="Take an acceptance back.")
@click.option("--unconfined", is_flag=True, help="Let students' code run with all your rights.")
def accept(
    assignment: str, students: tuple[str, ...], version: str | None, undo: bool, unconfined: bool
) -> None:
    """Mark work that is on another version's numbers than the student's own."""
    from graders.batch.grading import Options, grade_course
    from graders.cli.terminal import progress_bar, show_summary
    from graders.course.folder import Course
    from graders.course.gradebook.book import Book
    from graders.course.gradebook.releases import Releases

    course = Course(Path.cwd())
    (assignment,) = course.assignments([assignment])
    known = {name.casefold(): name for name in course.key(assignment).versions}
    if version and version.casefold() not in known:
        raise WorkbookError(
            f"{assignment} has no version {version!r}. Choose from: {', '.join(known.values())}."
        )
    with Book(course) as book:
        releases, chosen = Releases(book), {}
        for student in students:
            stored = releases.version(assignment, student)
            if not (course.submitted / student / assignment).is_dir():
                raise WorkbookError(f"There is no work from {student!r} for {assignment}.")
            chosen[student] = (
                "" if undo else known[version.casefold()] if version else stored.doubted or stored.accepted
            )
            if not undo and not chosen[student]:
                raise WorkbookError(
                    f"{student}'s version is not in doubt. To mark by another, give --version."
                )
        for student, name in chosen.items():
            releases.accept(assignment, student, name)
    with progress_bar("Grading") as progress:
        summary = grade_course(
            course, [assignment], chosen.__contains__, Options(unconfined=unconfined), progress
        )
    show_summary(summary)
    if summary.failures:
        raise SystemExit(1)
