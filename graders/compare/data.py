"""One named answer of any shape, held against the solution's: numbers, text, collections or a function."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from graders.common.results import Evidence
from graders.common.settings import Tolerances
from graders.compare.finding import Finding
from graders.compare.numbers import decimals_of, rounded_from
from graders.kit.data import FUNCTION, TABLE, unpack_input
from graders.kit.forms import Form, is_number, pairs_of, read_values

_MOST_CREDITED = 20  # Values that each earn a share. Most of a long array is right under the wrong model too.
_WHOLE = 0.4  # A float such as 300.0 may be a count, which 301 must not pass for.
_NOISE = 1e-12
_MOST_SHOWN = 2000


@dataclass(frozen=True)
class _Miss:
    """Why one value is not as expected."""

    place: str = ""  # Such as "['recall']", where the student's own answer has that place.
    why: str = "value"


class Data:
    """An expected result is a list of the right answers, encoded as in `graders.kit.answers`."""

    def __init__(self, name: str, form: Form, tolerance: float | None = None) -> None:
        """`tolerance` is absolute, and holds for every number."""
        self.name, self.form, self.tolerance = name, form, tolerance

    def spec(self) -> dict[str, Any]:
        return {"answers": {self.name: self.form}}

    def terms(self, tolerances: Tolerances) -> str:
        asked = f"Set `{self.name}` to {self.form['type']}"
        asked = f"Define the function `{self.name}`" if self.form["type"] == FUNCTION else asked
        if self.tolerance is not None:
            return f"{asked} (within {self.tolerance:g})"
        rounded = ", or rounded to two or more decimals" if tolerances.accept_rounded else ""
        return asked + (f" (keep every digit{rounded})" if self.form.get("inexact") else "")

    def attempted(self, evidence: Evidence) -> bool:
        return evidence.values.get(self.name) is not None

    def compare(self, evidence: Evidence, expected: Any, tolerances: Tolerances) -> Finding:
        (value,) = read_values({self.name: self.form}, evidence.values)
        if value.problem:
            return Finding(0, False, (value.problem,))
        judge = self._calls if self.form["type"] == FUNCTION else self._values
        return max((judge(value.value, right, tolerances) for right in expected), key=lambda f: f.credit)

    def shows(self, evidence: Evidence, mistaken: Any, right: Any, tolerances: Tolerances) -> bool:
        as_mistaken, as_right = (self.compare(evidence, one, tolerances) for one in (mistaken, right))
        return as_mistaken.matches and not as_right.matches

    def amend(self, expected: Any, changes: Any) -> Any:
        return changes

    def describe(self, expected: Any) -> str:
        if self.form["type"] == FUNCTION:
            calls = zip(self.form["inputs"], expected[0]["results"], strict=True)
            return "\n".join(f"{self._call(inputs)} = {shown(result)}" for inputs, result in calls)[
                :_MOST_SHOWN
            ]
        return f"{self.name} = {' or '.join(map(shown, expected))}"[:_MOST_SHOWN]

    def _values(self, given: Any, right: Any, tolerances: Tolerances) -> Finding:
        ways = [given]
        if self.form["type"] == TABLE and (turned := _transposed(given)):
            ways.append(turned)
        results = min((list(self._walk(way, right, "", tolerances)) for way in ways), key=_share_missed)
        misses = [miss for miss in results if miss]
        small = len(results) <= _MOST_CREDITED
        credit = 1 - _share_missed(results) if small else float(not misses)
        places: dict[str, list[str]] = {}
        for miss in misses:
            places.setdefault(miss.why, []).append(f"`{self.name}{miss.place * small}`")
        problems = tuple(_ADVICE[why].format(_listed(names)) for why, names in places.items())
        return Finding(credit, not misses, problems, ("Rounded too far",) * ("rounded" in places))

    def _calls(self, given: Any, right: Any, tolerances: Tolerances) -> Finding:
        inputs, results = self.form["inputs"], given.get("results")
        if not isinstance(results, list) or len(results) != len(inputs):
            return Finding(0, False, (f"`{self.name}` could not be called.",))
        calls = zip(inputs, results, right["results"], strict=True)
        failed = [(args, got) for args, got, wanted in calls if any(self._walk(got, wanted, "", tolerances))]
        if not failed:
            return Finding(1, True)
        arguments, got = failed[0]
        raised = isinstance(got, dict) and got.get("type") == "raised"
        outcome = f"failed with {str(got.get('error'))[:200]}" if raised else f"gave {shown(got)[:80]}"
        count = f"`{self.name}` is not right for {len(failed)} of {len(inputs)} inputs."
        return Finding(1 - len(failed) / len(inputs), False, (count, f"`{self._call(arguments)}` {outcome}."))

    def _call(self, inputs: Sequence[Any]) -> str:
        arguments = " ".join(", ".join(map(repr, unpack_input(inputs))).split())
        return f"{self.name}({arguments[:100]}{'…' * (len(arguments) > 100)})"

    def _walk(self, given: Any, right: Any, place: str, tolerances: Tolerances) -> Iterator[_Miss | None]:
        """For each expected value, and each one too many: None, or what is wrong."""
        if isinstance(right, dict) and "members" in right:
            members = given.get("members") if isinstance(given, dict) else given
            same = isinstance(members, list) and sorted(map(_key, members)) == sorted(
                map(_key, right["members"])
            )
            yield None if same else _Miss(place)
        elif (entries := _entries(right)) is None:
            yield self._single(given, right, place, tolerances)
        elif (pairs := _paired(given, right, spare_keys=bool(place) and self.form["type"] == TABLE)) is None:
            yield from [_Miss(place, "shape")] * max(1, _size(right))
        else:
            yield from [None] * (not entries and not pairs)
            for step, own, wanted in pairs:
                if own is _ABSENT or wanted is _ABSENT:
                    yield from [_Miss(place, "keys")] * (1 if wanted is _ABSENT else max(1, _size(wanted)))
                else:
                    yield from self._walk(own, wanted, f"{place}[{shown(step)[:40]}]", tolerances)

    def _single(self, given: Any, right: Any, place: str, tolerances: Tolerances) -> _Miss | None:
        if not (is_number(right) and (is_number(given) or isinstance(given, bool))):
            # What a function returns is compared to the letter, since case may be its very job.
            loose = isinstance(right, str) and isinstance(given, str) and self.form["type"] != FUNCTION
            return None if (_key(given) == _key(right) if loose else given == right) else _Miss(place)
        if self._is_close(given, right, tolerances):
            return None
        return _Miss(place, "rounded" if isinstance(right, float) and rounded_from(given, right) else "value")

    def _is_close(self, given: float, right: float, tolerances: Tolerances) -> bool:
        gap = abs(given - right) - _NOISE * max(1, abs(right))
        if self.tolerance is not None:
            return gap <= self.tolerance
        if isinstance(right, int):
            return gap <= 0
        # Nothing says whether this is a rate or a tiny setting such as alpha, so both limits hold.
        relative = min(tolerances.amount * abs(right), _WHOLE if right.is_integer() else math.inf)
        if gap <= (min(relative, tolerances.rate) if abs(right) <= 1 else relative):
            return True
        decimals = max(2, decimals_of(given))
        two_digits = abs(right) >= 10.0 ** (1 - decimals)
        return bool(tolerances.accept_rounded and two_digits and gap <= 0.5 * 10.0**-decimals)


_ABSENT = object()
_ADVICE = {
    "value": "Look again at {}.",
    "rounded": "Keep more decimals in {}.",
    "shape": "The length or shape of {} is not what the task asks for.",
    "keys": "The keys or labels of {} are not those that the task asks for.",
}


def shown(value: Any) -> str:
    """An encoded answer, much as Python would print it."""
    if (pairs := pairs_of(value)) is not None:
        return "{" + ", ".join(f"{shown(key)}: {shown(entry)}" for key, entry in pairs) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(shown, value))}]"
    if isinstance(value, dict):
        if "results" in value:
            return f"a function that gave {shown(value['results'])}"
        if "members" in value:
            return f"{{{shown(value['members'])[1:-1]}}}"
        return str(value.get("what") or value.get("error") or "...")
    if isinstance(value, str) and "\n" in value:
        return f"\n{value}"
    return f"{value:.6g}" if isinstance(value, float) else repr(value)


def _entries(value: Any) -> list[tuple[Any, Any]] | None:
    return list(enumerate(value)) if isinstance(value, list) else pairs_of(value)


def _size(value: Any) -> int:
    entries = _entries(value)
    return 1 if entries is None else sum(_size(entry) for _, entry in entries)


def _key(key: Any) -> str:
    """Case, spacing, and hyphens or underscores between words make no difference."""
    if isinstance(key, list):
        return " ".join(map(_key, key))
    text = f"{key:.12g}" if is_number(key) else str(key)
    return " ".join(re.sub(r"_|(?<=[^\W\d])-(?=\w)", " ", text).casefold().split())


def _paired(given: Any, right: Any, spare_keys: bool) -> list[tuple[Any, Any, Any]] | None:
    """Each entry's key, its given value and its right one: by label where both have labels, else in order."""
    own, wanted = _entries(given), _entries(right) or []
    if own is None or (
        isinstance(right, list)
        and isinstance(given, dict)
        and given["type"] == "mapping"
        and not _is_table(given)
    ):
        return None
    if not isinstance(right, list) and not isinstance(given, list):
        for read in (repr, _key):  # Loosely only where no two keys then read alike.
            found, keys = {read(key): (key, entry) for key, entry in own}, [read(key) for key, _ in wanted]
            unique = len(found) == len(own) and len(set(keys)) == len(keys)
            renumbered = all(type(key) is int for key, _ in own + wanted) and given["type"] == "series"
            if unique and (found.keys() == set(keys) or (read is _key and not renumbered)):
                pairs = [
                    (*found.pop(key, (key, _ABSENT)), entry)
                    for key, (_, entry) in zip(keys, wanted, strict=True)
                ]
                return pairs + ([] if spare_keys else [(*pair, _ABSENT) for pair in found.values()])
    elif isinstance(right, dict) and right["type"] == "mapping" and not _is_table(right):
        return None  # A dict's keys are part of the answer.
    if len(own) != len(wanted):
        return None
    return [(step, entry, other) for (step, entry), (_, other) in zip(own, wanted, strict=True)]


def _is_table(value: Any) -> bool:
    rows = pairs_of(value)
    return bool(rows) and all(isinstance(row, dict) and row.get("type") == "series" for _, row in rows or [])


def _transposed(table: Any) -> Any:
    turned: dict[str, tuple[Any, list[Any]]] = {}
    for outer, line in pairs_of(table) or []:
        for inner, entry in pairs_of(line) or []:
            turned.setdefault(repr(inner), (inner, []))[1].append([outer, entry])
    items = [[key, {"type": "series", "items": line}] for key, line in turned.values()]
    return {"type": "mapping", "items": items} if items else None


def _share_missed(results: Sequence[_Miss | None]) -> float:
    return fmean(map(bool, results))


def _listed(places: list[str]) -> str:
    distinct = list(dict.fromkeys(places))
    return ", ".join(distinct[:4]) + (f" and {len(distinct) - 4} more" if len(distinct) > 4 else "")
