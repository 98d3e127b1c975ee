"""Answers that are within the tolerance, though the student's method is not the task's.

The course's tolerance is there for rounding, so it excuses a setting that hardly matters. With other rows or
columns, or within a test's own wider tolerance, coming close is luck: a classmate with the same slip loses
points. Then a person decides.
"""

from collections.abc import Sequence

from graders.common.settings import Tolerances
from graders.grading.method.differences import Difference
from graders.grading.readings import EXACT, Reader, Reading

_OTHER_SEEDS = 5


def unexcused(reader: Reader, own: Sequence[Reading]) -> list[Difference]:
    """The uncharged differences that a right answer leaves in doubt. `own` reads it on the student's method.

    The models that give the answer most nearly are taken as its source, and of those the cleanest.
    """
    if reader.item.is_choice or (_is_exact(reader) and not reader.rests_on_a_model):
        return []
    if not reader.asks.compare(reader.evidence, reader.item.expect, Tolerances()).matches:
        return []  # The instructor loosened the course's tolerance to let such answers pass.

    def telling(differences: Sequence[Difference]) -> list[Difference]:
        is_rough = reader.plain.finding.rough
        return [d for d in reader.history.new(differences) if d.is_of_data or d.is_grave or is_rough]

    giving = [reading for reading in own if reading.explains]
    giving = [reading for reading in giving if not reading.finding.rough] or giving
    methods = [telling(reading.differences) for reading in giving]
    methods = (
        methods
        or [reader.history.new(reading.differences) for reading in own]
        or [telling(reader.unfollowed)]
    )
    found = min(methods, key=len)
    if any(difference.is_of_chance for difference in found) and _any_seed_passes(reader):
        return [difference for difference in found if not difference.is_of_chance]
    return found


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


def _is_exact(reader: Reader) -> bool:
    return reader.asks.compare(reader.evidence, reader.item.expect, EXACT).matches


def _any_seed_passes(reader: Reader) -> bool:
    """Whether the tolerance is so wide that the instructor has left the sample to chance."""
    passes = (
        reader.asks.compare(result, reader.item.expect, reader.tolerances).matches
        for result in reader.replays.under_other_seeds(reader.item, _OTHER_SEEDS)
    )
    return next(passes, False) and all(passes)
