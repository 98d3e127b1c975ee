"""Answers that are within the tolerance, though the student's method is not the task's.

The course's tolerance is there for rounding, so it excuses a setting that hardly matters. With other rows or
columns, or within a test's own wider tolerance, coming close is luck: a classmate with the same slip loses
points. Then a person decides.
"""

from collections.abc import Sequence

from graders.common.settings import Tolerances
from graders.grading.method.differences import ROUNDED, Difference
from graders.grading.readings import EXACT, Reader, Reading


def unexcused(reader: Reader, own: Sequence[Reading]) -> list[Difference]:
    """The uncharged differences that a right answer leaves in doubt. `own` reads it on the student's method.

    The models that give the answer most nearly are taken as its source, and of those the cleanest.
    """

    def telling(differences: Sequence[Difference], gives_answer: bool) -> list[Difference]:
        new = [difference for difference in reader.history.new(differences) if difference != ROUNDED]
        if reader.item.is_choice:  # Many methods lead to the same choice.
            return [difference for difference in new if difference.is_grave]
        any_counts = reader.plain.finding.rough or not gives_answer
        return [d for d in new if _is_asked_for(d, reader) and (d.is_of_data or d.is_grave or any_counts)]

    giving = [reading for reading in own if reading.explains]
    nearest = [reading for reading in giving if not reading.finding.rough] or giving or own
    methods = [telling(reading.differences, reading.explains) for reading in nearest]
    found = min(methods, key=len, default=telling(reader.unfollowed, gives_answer=True))
    if not found or (not reader.rests_on_a_model and _is_exact(reader)):
        return []
    # An instructor who loosens the course's tolerance means such answers to pass.
    return found if reader.asks.compare(reader.evidence, reader.item.expect, Tolerances()).matches else []


def excused(reader: Reader, own: Sequence[Reading]) -> list[str]:
    """The slips that changed a right answer by less than the tolerance.

    They are settled here, free. Otherwise a looser tolerance would move their cost to a later item.
    """
    item, asks = reader.item, reader.asks
    giving = [reading for reading in own if reading.explains]
    differences = giving[0].differences if giving and all(reading.differences for reading in giving) else ()
    habits = [] if "plot" in asks.spec() else [mistake for mistake in item.mistakes if mistake.habit]
    if not (differences or habits) or _is_exact(reader):
        return []
    return [difference.charged_as for difference in differences if not difference.is_grave] + [
        mistake.habit
        for mistake in habits
        if asks.compare(reader.evidence, asks.amend(item.expect, mistake.gives), EXACT).matches
    ]


def _is_asked_for(difference: Difference, reader: Reader) -> bool:
    """A seed or setting that the task's text never mentions is the student's to choose."""
    solution = reader.replays.solution
    return not (difference.setting and solution) or solution.mentions(difference.setting)


def _is_exact(reader: Reader) -> bool:
    return reader.asks.compare(reader.evidence, reader.item.expect, EXACT).matches
