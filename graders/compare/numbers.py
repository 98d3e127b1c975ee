"""When two numbers count as the same."""

from decimal import Decimal

from graders.common.settings import Tolerances

# Keeps a value that lies exactly on a tolerance's edge inside it.
_SLACK = 1e-9
_LEAST_DECIMALS = 2


def decimals_of(number: float) -> int:
    """How many decimals the number was written with, overlooking float noise as in 1 - 0.38."""
    return max(0, -int(Decimal(f"{number:.12g}").as_tuple().exponent))


def same_rate(given: float, expected: float, tolerance: float, decimals: int | None) -> bool:
    """`decimals` is how many digits the given rate shows, or None if rounding earns no allowance."""
    if decimals is not None and decimals >= _LEAST_DECIMALS:
        tolerance = max(tolerance, 0.5 * 10.0**-decimals)
    return abs(given - expected) <= tolerance + _SLACK


def same_number(kind: str, given: float, expected: float, tolerances: Tolerances) -> bool:
    if kind == "count":
        return abs(given - expected) <= tolerances.count + _SLACK
    if kind == "amount":
        return abs(given - expected) <= tolerances.amount * abs(expected) + _SLACK
    # Python drops the zeros of 0.80 and 1.00, so a shorter number is read as having two decimals.
    decimals = max(decimals_of(given), _LEAST_DECIMALS) if tolerances.accept_rounded else None
    return same_rate(given, expected, tolerances.area if kind == "area" else tolerances.rate, decimals)


def near_number(kind: str, given: float, expected: float) -> bool:
    """Whether another random seed could explain the difference. Wide, since it only calls in a person."""
    if kind == "count":
        return abs(given - expected) <= max(6, 0.25 * expected)
    if kind == "amount":
        return abs(given - expected) <= 0.5 * abs(expected)
    return abs(given - expected) <= 0.15


def rounded_from(given: float, expected: float) -> bool:
    """Whether the given number is the expected one, cut to however few decimals."""
    decimals = decimals_of(given)
    return decimals > 0 and abs(given - expected) <= 0.5 * 10.0**-decimals + _SLACK
