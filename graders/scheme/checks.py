"""What must be true of any mark scheme, ours or a course's."""

import dataclasses
import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from graders.common.settings import Tolerances
from graders.compare.expected import AnyOf, alternatives
from graders.compare.plots import Curve
from graders.compare.values import Values
from graders.scheme.items import Item, Mistake


def frozen_result(item: Item) -> Any:
    """The item's right result as plain data, for the key."""
    return [_plain_result(item, one) for one in alternatives(item.expect)]


def same_data(first: Any, second: Any, gap: float = 1e-9) -> bool:
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(same_data(first[k], second[k], gap) for k in first)
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(
            same_data(*pair, gap) for pair in zip(first, second, strict=True)
        )
    if isinstance(first, int | float) and isinstance(second, int | float):
        return math.isclose(first, second, rel_tol=1e-9, abs_tol=gap)
    return bool(first == second)


def mistakes_that_pass(item: Item, tolerances: Tolerances) -> Iterator[Mistake]:
    """The listed mistakes whose result would be marked as right."""
    rights = alternatives(item.expect)
    for mistake in item.mistakes:
        wrongs = alternatives(item.asks.amend(item.expect, mistake.gives))
        if all(any(_passes(item, wrong, right, tolerances) for right in rights) for wrong in wrongs):
            yield mistake


def mistakes_lost_in_rounding(item: Item, tolerances: Tolerances) -> Iterator[Mistake]:
    """The listed mistakes that, in any of their forms, would pass once rounded to two decimals."""
    # Good models' scores all round to much the same, so their tasks ask for unrounded values.
    if item.model or not isinstance(item.asks, Values):
        return
    rights = alternatives(item.expect)
    for mistake in item.mistakes:
        wrongs = alternatives(item.asks.amend(item.expect, mistake.gives))
        if any(_passes(item, _rounded(wrong), right, tolerances) for wrong in wrongs for right in rights):
            yield mistake


def _rounded(result: Any) -> Any:
    if isinstance(result, dict):
        return {key: _rounded(entry) for key, entry in result.items()}
    if isinstance(result, list | tuple):
        return type(result)(map(_rounded, result))
    return round(result, 2) if isinstance(result, float) else result


def _passes(item: Item, wrong: Any, right: Any, tolerances: Tolerances) -> bool:
    if isinstance(item.asks, Values):
        return not item.asks.paths_apart(wrong, right, tolerances)
    return same_data(_plain(wrong), _plain(right), tolerances.area)


def _plain_result(item: Item, result: Any) -> Any:
    return _plain(item.asks.by_label(result) if isinstance(item.asks, Values) else result)


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, AnyOf):
        value = value.options
    if isinstance(value, Curve):
        value = {"x": value.x, "y": value.y, "area": value.area}
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {str(key): _plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [_plain(entry) for entry in (value if isinstance(value, list | tuple) else sorted(value))]
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return value if isinstance(value, str | int | float) else None
