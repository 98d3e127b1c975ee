"""The reference drawn over a student's plot. Imports matplotlib, so it is loaded only when needed."""

import threading

from graders.common.results import Evidence
from graders.compare.plots import overlay
from graders.course.folder import Course
from graders.exercises import items_of
from graders.reference.setup import Setup
from graders.scheme.items import result_of

_DRAWING = threading.Lock()  # matplotlib is not thread-safe, and the marking page has threads.


def reference_plot(
    course: Course, assignment: str, item_id: str, evidence: Evidence, figures: tuple[int, ...] = ()
) -> bytes:
    """PNG. With no evidence, the reference alone."""
    item = items_of(assignment)[item_id]
    setup = Setup(housing=course.housing, cache=course.references)
    with _DRAWING:
        return overlay(item.asks, evidence, result_of(item.expect, setup), figures)
