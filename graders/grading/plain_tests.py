"""Scores an instructor's own test cell by nbgrader's rules."""

from collections.abc import Sequence
from typing import Any

from graders.common.results import Evidence, Status, Verdict


def first_signal(outputs: Sequence[dict[str, Any]]) -> dict[str, str]:
    """nbgrader looks only at the first error, text on stderr, or result."""
    for output in outputs:
        if output["output_type"] == "error":
            return {"raised": output["ename"]}
        if output.get("name") == "stderr":
            return {"stderr": ""}
        if output["output_type"] == "execute_result":
            return {"result": output["data"].get("text/plain", "")[:100]}
    return {}


def judge_test(evidence: Evidence, points: float, untouched: bool) -> Verdict:
    """No message quotes the error, which could show a hidden test or its expected value."""
    signal = evidence.values
    if evidence.limit:
        return Verdict(Status.LIMIT, 0.0, f"Your code was stopped: {evidence.limit}.")
    if "raised" in signal or (evidence.error and not signal):
        if untouched:
            return Verdict(Status.UNANSWERED, 0.0, "No answer was found.")
        if signal.get("raised") == "AssertionError":
            return Verdict(Status.WRONG, 0.0, "Your answer did not pass this test.")
        return Verdict(Status.ERROR, 0.0, f"This test ended in an error ({signal.get('raised', 'a crash')}).")
    if "stderr" in signal:
        return Verdict(
            Status.WRONG, 0.0, "A warning was printed during this test, which counts as failing it."
        )
    try:
        earned = float(signal.get("result", points))
    except ValueError:
        earned = points
    if earned > points:
        return Verdict(Status.NEEDS_REVIEW, None, "This test awarded more points than it is worth.")
    credit = earned / points if 0 <= earned < points else 1.0
    return Verdict(
        Status.of(credit), credit, "" if credit == 1 else "This test awarded less than full points."
    )
