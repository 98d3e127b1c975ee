"""Says in a line what a decision was."""

from datetime import datetime

from graders.course.folder import Course
from graders.course.gradebook.decisions import Action, Decision
from graders.course.late import policy
from graders.grading.versions import numbers_of


def describe(course: Course, decision: Decision) -> str:
    details = decision.details
    match decision.action:
        case Action.GIVE_POINTS:
            return f"Everyone has the points of {decision.item}"
        case Action.DROP_ITEM:
            return f"{decision.item} is dropped"
        case Action.OVERRIDE_DIAGNOSIS:
            return f'"{details["diagnosis"]}" earns {details["share"]:.0%} of {decision.item}'
        case Action.DROP_STUDENT:
            return "Dropped from the course"
        case Action.SET_MARKS:
            marks = [f"{entry['item']} set to {entry['score']:g}" for entry in details["marks"]]
            return ", ".join(marks) if len(marks) <= 2 else f"{len(marks)} items marked at once"
        case Action.CHOOSE_ATTEMPT:
            return f"Attempt {details['attempt']} chosen"
        case Action.ACCEPT_VERSION:
            return f"Marked by {numbers_of(details['version'])}"
        case Action.SET_TIME:
            return f"Handed in at {policy(course).shown(datetime.fromisoformat(details['time']))}"
        case Action.EXTEND:
            return f"Extended to {policy(course).shown(datetime.fromisoformat(details['time']))}"
        case Action.CLOSE:
            return "Closed"
