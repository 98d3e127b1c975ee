"""`workbook accept`"""

from pathlib import Path

import click

from graders.cli.deciding import by_option
from graders.cli.grade import grade
from graders.course.folder import Course
from graders.course.gradebook.book import Book
from graders.course.gradebook.decisions import Action, Decision


@click.command()
@click.argument("assignment")
@click.argument("students", nargs=-1, required=True, metavar="STUDENT...")
@click.option(
    "--version",
    default="",
    metavar="LETTER|book",
    help="Mark it by this one. [default: the one that it fits]",
)
@click.option("--reason", default="Accepted as handed in", help="Why. It is kept with the decision.")
@by_option
@click.option("--unconfined", is_flag=True, help="Let students' code run with all your rights.")
def accept(
    assignment: str, students: tuple[str, ...], version: str, reason: str, who: str, unconfined: bool
) -> None:
    """Mark work that is on another version's numbers than the student's own."""
    from graders.decisions import one_student
    from graders.decisions.wording import describe

    course = Course(Path.cwd())
    (assignment,) = course.assignments([assignment])
    with Book(course) as book:
        # All are checked first, so that a mistyped id leaves nobody accepted but ungraded.
        chosen = {
            one: one_student.version_to_accept(course, book, assignment, one, version) for one in students
        }
        for student, name in chosen.items():
            decision = Decision(Action.ACCEPT_VERSION, who, reason, assignment, student=student)
            made = one_student.decide(course, book, decision, name)
            click.echo(
                f"{student}: {describe(course, made)}. `workbook decide undo {made.id}` takes it back."
            )
    click.get_current_context().invoke(
        grade, assignments=(assignment,), students=students, unconfined=unconfined
    )
