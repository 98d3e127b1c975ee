"""`workbook close`"""

from pathlib import Path

import click

from graders.cli.deciding import by_option
from graders.course.folder import Course
from graders.course.gradebook.book import Book
from graders.course.gradebook.decisions import closing
from graders.course.totals import student_totals


@click.command()
@click.argument("assignment")
@click.option("--reason", default="The marks are final.", help="It is kept with the decision.")
@by_option
def close(assignment: str, reason: str, who: str) -> None:
    """Keep an assignment's marks still, whatever the settings or the software do later.

    People can still mark and override. Work that arrives afterwards is listed, and not graded.
    """
    from graders.cli.terminal import show_list
    from graders.decisions.closing import close_assignment

    course = Course(Path.cwd())
    (assignment,) = course.assignments([assignment])
    with Book(course) as book:
        if not closing(book.db, assignment):
            close_assignment(course, book, assignment, who, reason)
        totals = student_totals(course, book, assignment)
    show_list("No total yet", [f"{name}: {one.held}" for name, one in totals.items() if one.held])
    show_list("To check", [f"{name}: {one.warning}" for name, one in totals.items() if one.warning])
    click.echo(
        f"{assignment} is closed: only a person moves its marks, until `workbook reopen {assignment}`."
    )
