"""What the judge tells a student about the readings of their answer."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from graders.common.results import SEVERAL_SLIPS, Evidence
from graders.grading.method.differences import Difference
from graders.grading.readings import Reading
from graders.scheme.items import Item


@dataclass(frozen=True)
class Doubt:
    """Why a person must mark an answer."""

    cause: str  # For staff, who see the answers grouped by it.
    message: str


NO_MODEL = Doubt(
    "Results with no model fitted",
    "These results should come from a model, but the notebook fitted none with scikit-learn. "
    "A person will look at how you got them.",
)
UNSEEN_MODEL = Doubt(
    "A right answer without the models behind it",
    "This is the expected answer, but the grader did not see your code fit the models that it needs. "
    "A person will look at how you got it.",
)
UNSEEDED = Doubt(
    "Close values, with no random seed",
    "Your values are close, and your code used randomness with no `random_state`. A person will look.",
)
CLOSE = Doubt(
    "Close values, from another method",
    "Your answer is close to the expected one all the same, so a person will decide.",
)
UNEXPLAINED = Doubt("Other predictions from the same settings", "A person will look at why.")
ROUNDED = Doubt("A split that differs by one row", "The task may allow that, so a person will decide.")
UNFOLLOWED = Doubt(
    "An own model that could not be followed",
    "This is not the expected answer, but it may be right for your own model. A person will check that.",
)
TIE = Doubt(
    "An answer that may tie with the expected one",
    "This is not the expected answer, but your own results may make it as good. A person will check that.",
)
OWN_FUNCTION = Doubt(
    "Built on an own function that was wrong",
    "This is not the expected answer, but it may be right for your own function. A person will check that.",
)


def explanation(causes: Sequence[Reading], item: Item) -> str:
    told = (
        " ".join([departures(cause.differences, item), *(m.message for m in cause.mistakes)])
        for cause in causes
    )
    messages = list(dict.fromkeys(filter(None, map(str.strip, told))))
    if len(messages) > 1 and all(cause.explains for cause in causes):
        return f"{SEVERAL_SLIPS} " + " Or: ".join(messages)
    return " ".join(messages)


def departures(differences: Sequence[Difference], item: Item) -> str:
    """Advice that several share is given once, after the last of them."""

    def wanted(difference: Difference) -> str:
        # Outside a model item, the solution's setting may be the answer to this task or another.
        is_safe = item.model or not difference.wanted.startswith("The task")
        return difference.wanted if is_safe else "That differs from the solution."

    parts = [part for difference in differences for part in (difference.seen, wanted(difference)) if part]
    return " ".join(reversed(dict.fromkeys(reversed(parts))))


def own_model(reading: Reading) -> str:
    is_only_cause = reading.differences and reading.explains and not reading.mistakes and not reading.follows
    return "Your answer is right for your own model." if is_only_cause else ""


def followed(earlier: str, item: str) -> str:
    place = "" if earlier == item else f" in `{earlier}`"
    why = "since a mistake costs points only once"
    return f"Credit was given for what follows from your own values{place}, {why}." if earlier else ""


def carried(earlier: str, credit: float) -> str:
    if not earlier:
        return ""
    if credit == 1:
        return f"This has already cost points in `{earlier}`, and costs nothing more here."
    return f"What already cost points in `{earlier}` was not charged again. The loss here is for the rest."


def also_failed(evidence: Evidence) -> str:
    failure = (evidence.limit or evidence.error).rstrip(".")
    return f"Apart from that, one of your cells here did not finish: {failure}."


def in_students_names(message: str, labels: Mapping[str, str]) -> str:
    """The judge names other items by id."""
    return re.sub(r"`([\w-]+)`", lambda name: f"`{labels.get(name[1], name[1])}`", message)
