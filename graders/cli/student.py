"""`workbook student`"""

from pathlib import Path

import click

from graders.cli.deciding import by_option, reason_option, renew_feedback
from graders.common.errors import WorkbookError
from graders.course.folder import Course
from graders.course.gradebook import decisions
from graders.course.gradebook.book import Book
from graders.course.gradebook.decisions import NEED_GRADING, Action, Decision
from graders.course.late import policy


@click.group()
def student() -> None:
    """Drop or restore a student, choose their attempt, or change their times."""


@student.command()
@click.argument("name", metavar="STUDENT")
@reason_option
@by_option
def drop(name: str, reason: str, who: str) -> None:
    """Leave a student out of grading, marking, reports and exports. Nothing is deleted."""
    _decide(Action.DROP_STUDENT, name, "", "", reason, who)


@student.command()
@click.argument("name", metavar="STUDENT")
@by_option
def restore(name: str, who: str) -> None:
    """Bring a dropped student back, with all their marks."""
    from graders.decisions import one_student

    course = Course(Path.cwd())
    with Book(course) as book:
        if not (dropped := decisions.in_force(book.db, Action.DROP_STUDENT, student=name)):
            raise WorkbookError(f"{name!r} has not been dropped. `workbook decide list` shows who has.")
        one_student.undo(course, book, dropped[0], who)
    click.echo(f"{name} is back. `workbook grade` takes in any work that arrived meanwhile.")


@student.command()
@click.argument("name", metavar="STUDENT")
@click.argument("assignment")
@click.argument("number", required=False)
@click.option("--reason", help="Why. It is kept with the decision.")
@by_option
def attempt(name: str, assignment: str, number: str | None, reason: str | None, who: str) -> None:
    """Choose the attempt that counts, and grade it. With no NUMBER, list them."""
    from graders.decisions.one_student import find_student
    from graders.lms.attempts import History

    if number:
        _decide(Action.CHOOSE_ATTEMPT, name, assignment, number, reason or click.prompt("Reason"), who)
        return
    course = Course(Path.cwd())
    with Book(course) as book:
        history = History(course, find_student(course, book, name).id, *course.assignments([assignment]))
    for each in history.attempts:
        moment = history.moment(each)
        time = policy(course).shown(moment) if moment else "time not known"
        counts = "  (counts)" if each is history.latest else ""
        click.echo(f"{each.folder:>3}  {time}, {each.platform}{counts}")
    if not history.attempts:
        click.echo("No attempt was collected. Only `workbook collect` keeps attempts.")


@student.command("handed-in")
@click.argument("name", metavar="STUDENT")
@click.argument("assignment")
@click.argument("time")
@reason_option
@by_option
def handed_in(name: str, assignment: str, time: str, reason: str, who: str) -> None:
    """Set when the graded work was handed in, such as "2026-01-31 23:40"."""
    _decide(Action.SET_TIME, name, assignment, time, reason, who)


@student.command()
@click.argument("name", metavar="STUDENT")
@click.argument("assignment")
@click.argument("time")
@reason_option
@by_option
def extend(name: str, assignment: str, time: str, reason: str, who: str) -> None:
    """Give a student a later due date, such as "2026-02-03 23:59"."""
    _decide(Action.EXTEND, name, assignment, time, reason, who)


def follow_up(course: Course, book: Book, decision: Decision) -> None:
    """Bring the student's marks and feedback in line with a decision that was made or undone."""
    from graders.cli.grade import grade

    if decision.action in NEED_GRADING:
        click.get_current_context().invoke(
            grade, assignments=(decision.assignment,), students=(decision.student,)
        )
    else:
        renew_feedback(course, book, decision.assignment, [decision.student])


def _decide(action: Action, name: str, assignment: str, value: str, reason: str, who: str) -> None:
    from graders.decisions import one_student
    from graders.decisions.wording import describe

    course = Course(Path.cwd())
    assignment = assignment and course.assignments([assignment])[0]
    with Book(course) as book:
        made = one_student.decide(
            course, book, Decision(action, who, reason, assignment, student=name), value
        )
        click.echo(f"{name}: {describe(course, made)}. `workbook decide undo {made.id}` takes it back.")
        follow_up(course, book, made)
