"""How one value of an answer compares with what was expected of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from graders.common.settings import Tolerances
from graders.compare.expected import CRASH, Between, Precedes
from graders.compare.numbers import decimals_of, near_number, rounded_from, same_number, same_rate
from graders.compare.reports import paired_numbers
from graders.kit.forms import Value

FRACTION_KINDS = ("rate", "area")
PERCENTAGE_CREDIT = 0.5


@dataclass(frozen=True)
class ValueScore:
    credit: float
    near: bool | None = None  # For a wrong number: whether another seed could explain it.
    percentage: bool = False  # Right, but a hundred times too large.
    coarse: bool = False  # Rounded further than the tolerance allows.
    doubtful: bool = False  # A perfect area, which may be a rounded one or the mark of a leak.

    @property
    def fits(self) -> bool:
        return self.credit == 1 or self.percentage or self.doubtful


@dataclass(frozen=True)
class Style:
    """How a student wrote an item's numbers, which settles what one number alone cannot."""

    percentages: bool
    rounded_areas: bool

    @classmethod
    def of(cls, values: Sequence[Value]) -> "Style":
        fractions = [v for v in values if v.form["kind"] in FRACTION_KINDS and not v.problem]
        areas = [value.value for value in fractions if value.form["kind"] == "area" and value.value != 1]
        return cls(
            percentages=any(value.value > 1 for value in fractions),
            rounded_areas=bool(areas) and all(decimals_of(area) <= 2 for area in areas),
        )


def score_value(value: Value, expected: Any, tolerances: Tolerances, style: Style) -> ValueScore:
    if expected is CRASH:
        return ValueScore(float(value.crashed))
    if value.problem:
        return ValueScore(0)
    kind, given = value.form["kind"], value.value
    if kind == "choice":
        return ValueScore(float(given == expected))
    if kind == "order":
        return ValueScore(_order_credit(given, expected))
    if kind == "report":
        return _report_score(given, expected, tolerances)
    if isinstance(expected, Between):
        return ValueScore(float(expected.low < given <= expected.high))
    return _number_score(kind, given, expected, tolerances, style)


def _number_score(
    kind: str, given: float, expected: float, tolerances: Tolerances, style: Style
) -> ValueScore:
    if same_number(kind, given, expected, tolerances):
        perfect = kind == "area" and given == 1 and not same_rate(1, expected, tolerances.area, None)
        return ValueScore(0, doubtful=True) if perfect and not style.rounded_areas else ValueScore(1)
    # Next to other percentages, 0.8 may be 0.8%. But a hundredth of any small number is close to 0.
    percentage = kind in FRACTION_KINDS and (given > 1 or (style.percentages and expected > tolerances.rate))
    if percentage and same_number(kind, given / 100, expected, tolerances):
        return ValueScore(PERCENTAGE_CREDIT, percentage=True)
    near = near_number(kind, given, expected)
    return ValueScore(0, near=near, coarse=kind != "count" and near and rounded_from(given, expected))


def _order_credit(given: list[str], expected: Any) -> float:
    pairs = (expected if isinstance(expected, Precedes) else Precedes.chains(expected)).pairs
    kept = fmean(given.index(earlier) < given.index(later) for earlier, later in pairs)
    return max(0.0, 2 * kept - 1)


def _report_score(given: Any, expected: Any, tolerances: Tolerances) -> ValueScore:
    pairs = paired_numbers(given, expected)
    right = [seen is not None and same_number(kind, seen, wanted, tolerances) for kind, seen, wanted in pairs]
    near = all(seen is not None and near_number(kind, seen, wanted) for kind, seen, wanted in pairs)
    return ValueScore(fmean(right), near=None if all(right) else near)
