"""`workbook reopen`"""

from pathlib import Path

import click

from graders.cli.deciding import by_option
from graders.course.folder import Course
from graders.course.gradebook.book import Book
from graders.course.gradebook.decisions import closing
from graders.course.totals import student_totals


@click.command()
@click.argument("assignment")
@by_option
def reopen(assignment: str, who: str) -> None:
    """Let grading and the settings reach a closed assignment again."""
    from graders.cli.terminal import show_list
    from graders.course.late import final_total
    from graders.decisions.closing import reopen_assignment

    course = Course(Path.cwd())
    (assignment,) = course.assignments([assignment])
    with Book(course) as book:
        if not (closed := closing(book.db, assignment)):
            click.echo(f"{assignment} is not closed.")
            return
        before = {one.student.id: final_total(course, one).penalty for one in book.submissions(assignment)}
        reopen_assignment(course, book, closed, who)
        after = {one.student.id: final_total(course, one).penalty for one in book.submissions(assignment)}
        totals = student_totals(course, book, assignment)
    moved = [f"{name}: {old:g} -> {after[name]:g}" for name, old in before.items() if after[name] != old]
    show_list("Late penalties that moved, under today's settings", moved)
    show_list("Work that is not graded yet", [name for name, one in totals.items() if not one.submission])
    click.echo(f"{assignment} is open. `workbook grade {assignment} --dry-run` shows whose marks would move.")
