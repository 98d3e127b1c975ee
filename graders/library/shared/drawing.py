"""Helpers for drawing an exercise's numbers.

They use only `Random`'s own methods and never loop over a set, so a seed draws the same on every machine.
"""

from collections.abc import Callable, Iterable, Mapping
from itertools import combinations
from random import Random
from typing import TypeVar

import graders as g

Entry = TypeVar("Entry")
_MOST_TRIES = 5000


def shuffled(random: Random, entries: Iterable[Entry]) -> list[Entry]:
    listed = list(entries)
    return random.sample(listed, len(listed))


def shuffled_options(random: Random, options: Mapping[str, Iterable[str]]) -> dict[str, list[str]]:
    return {name: shuffled(random, listed) for name, listed in options.items()}


def hundredths(random: Random, low: int, high: int) -> float:
    """A rate with two decimals, from `low` to `high` per cent."""
    return random.randint(low, high) / 100


def apart(*rates: float, by: float = 0.02) -> bool:
    """Whether no rate could be taken for another, even rounded to two decimals."""
    return all(abs(first - second) >= by - 1e-9 for first, second in combinations(rates, 2))


def draw_outcomes(random: Random, total: int, suits: Callable[[g.Outcomes], bool]) -> g.Outcomes:
    """Counts of a model that beats a coin, in which every outcome occurs and a swap of two names shows."""
    for _ in range(_MOST_TRIES):
        first, second, third = sorted(random.sample(range(1, total), 3))
        drawn = g.Outcomes(tp=first, fp=second - first, fn=third - second, tn=total - third)
        if drawn.fp != drawn.fn and drawn.tp != drawn.tn and drawn.accuracy >= 0.6 and suits(drawn):
            return drawn
    raise ValueError(f"no counts that add up to {total} suit the exercise")


def formulas_differ(outcomes: g.Outcomes) -> bool:
    """Whether each metric differs from the others, and from the formulas that students confuse it with."""
    o = outcomes
    return (
        apart(o.accuracy, o.precision, o.recall, o.f1)
        and apart(o.recall, o.specificity)
        and apart(o.f1, (o.precision + o.recall) / 2, by=0.011)
        and min(o.precision, o.recall) >= 0.4
    )


def draw_rows(random: Random, outcomes: g.Outcomes) -> tuple[list[int], list[int]]:
    """True labels and predictions that have these outcomes, in a random order."""
    o = outcomes
    rows = shuffled(random, [(1, 1)] * o.tp + [(0, 1)] * o.fp + [(1, 0)] * o.fn + [(0, 0)] * o.tn)
    return [truth for truth, _ in rows], [prediction for _, prediction in rows]
