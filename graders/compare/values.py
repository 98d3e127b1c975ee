"""Named values, compared one by one."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from graders.compare.expected import AnyOf, Between, Precedes, ReportRow, alternatives
from graders.compare.finding import Finding
from graders.compare.numbers import near_number, same_number
from graders.kit.forms import NUMERIC_KINDS, Form, Path, Value, label, read_values
from graders.results import Evidence
from graders.settings import Tolerances

PERCENTAGE = "A percentage for a fraction"
_MOST_NAMED = 6


@dataclass(frozen=True)
class _Outcome:
    credit: float
    near: bool = False
    percentage: bool = False


class Values:
    """Asks for answers by name. An expected result is a dict by name, shaped as a student would write it.

    A table is nested dicts by row, a function is the function itself, and a report is a list of `ReportRow`.
    """

    def __init__(self, **forms: Form) -> None:
        self.forms = forms

    def spec(self) -> dict[str, Any]:
        return {"answers": self.forms}

    def terms(self, tolerances: Tolerances) -> str:
        rounded = ", or rounded to two or more decimals" if tolerances.accept_rounded else ""
        rules = {
            "count": f"counts within {tolerances.count:g}" if tolerances.count else "counts are exact",
            "rate": f"rates within {tolerances.rate:g}{rounded}",
            "report": f"rates within {tolerances.rate:g}{rounded}",
            "area": f"within {tolerances.area:g}{rounded}",
            "amount": f"amounts within {tolerances.amount * 100:g}%",
            "choice": "choices ignore letter case",
            "order": "credit for pairs in the right order",
        }
        asked = dict.fromkeys(rules[value.form["kind"]] for value in read_values(self.forms, {}))
        return f"Set {', '.join(f'`{name}`' for name in self.forms)} ({'; '.join(asked)})"

    def attempted(self, evidence: Evidence) -> bool:
        return not all(value.blank for value in read_values(self.forms, evidence.values))

    def compare(self, evidence: Evidence, expected: Any, tolerances: Tolerances) -> Finding:
        values = read_values(self.forms, evidence.values)
        outcomes = self._best_outcomes(values, expected, tolerances)
        missed = [value for value in values if outcomes[value.path].credit < 1]
        scaled = [value for value in missed if outcomes[value.path].percentage]
        differing = [value for value in missed if not value.problem and value not in scaled]
        problems = list(dict.fromkeys(value.problem for value in missed if value.problem))[:_MOST_NAMED]
        if scaled:
            problems.append(f"Give {_named(scaled)} as a fraction between 0 and 1, not as a percentage.")
        if differing:
            problems.append(f"Look again at {_named(differing)}.")
        return Finding(
            credit=_credit(values, outcomes),
            matches=len(missed) == len(scaled),
            problems=tuple(problems),
            diagnoses=(PERCENTAGE,) if scaled else (),
            near=all(outcomes[value.path].near for value in missed),
        )

    def shows(self, evidence: Evidence, mistaken: Any, right: Any, tolerances: Tolerances) -> bool:
        values = read_values(self.forms, evidence.values)
        as_right = self._best_outcomes(values, right, tolerances)
        for wrong in alternatives(mistaken):
            as_wrong = self._best_outcomes(values, wrong, tolerances)
            apart = min((self._paths_apart(wrong, one, tolerances) for one in alternatives(right)), key=len)
            all_shown = all(as_wrong[path].credit == 1 or as_wrong[path].percentage for path in apart)
            if all_shown and any(as_wrong[path].credit > as_right[path].credit for path in apart):
                return True
        return False

    def amend(self, expected: Any, changes: Any) -> Any:
        return AnyOf(
            *(_merged(one, change) for one in alternatives(expected) for change in alternatives(changes))
        )

    def describe(self, expected: Any) -> str:
        options = alternatives(expected)
        lines = []
        for value in read_values(self.forms, {}):
            shown = dict.fromkeys(_text(self._at(option, value.path)) for option in options)
            lines.append(f"{label(value.path)} = {' or '.join(shown)}")
        return "\n".join(lines)

    def own(self, evidence: Evidence) -> dict[str, Any]:
        """The student's answers that are well-formed, as plain values. Sequences are lists."""
        values = read_values(self.forms, evidence.values)
        faulty = {value.path[0] for value in values if value.problem}
        by_path = {value.path: value.value for value in values}
        return {name: _rebuilt(by_path, (name,)) for name in self.forms if name not in faulty}

    def _at(self, expected: Mapping[str, Any], path: Path) -> Any:
        found, steps = expected[path[0]], path[1:]
        form = self.forms[path[0]]
        if form["kind"] == "function":
            probes = {f"({', '.join(map(repr, probe))})": probe for probe in form["probes"]}
            try:
                found, steps = found(*probes[steps[0]]), steps[1:]
            except (ValueError, IndexError, ZeroDivisionError):
                return _CRASH
        for step in steps:
            found = found[step]
        return found

    def _best_outcomes(
        self, values: list[Value], expected: Any, tolerances: Tolerances
    ) -> dict[Path, _Outcome]:
        tried = (
            {value.path: _outcome(value, self._at(option, value.path), tolerances) for value in values}
            for option in alternatives(expected)
        )
        return max(tried, key=lambda found: (_credit(values, found), sum(o.near for o in found.values())))

    def _paths_apart(self, wrong: Any, right: Any, tolerances: Tolerances) -> list[Path]:
        apart = []
        for value in read_values(self.forms, {}):
            first, second = self._at(wrong, value.path), self._at(right, value.path)
            kind = value.form["kind"]
            if kind in NUMERIC_KINDS and not any(
                v is _CRASH or isinstance(v, Between) for v in (first, second)
            ):
                same = same_number(kind, first, second, tolerances)
            else:
                same = first == second
            if not same:
                apart.append(value.path)
        return apart


# What a deliberately wrong implementation gives where it fails.
_CRASH = object()


def _credit(values: list[Value], outcomes: Mapping[Path, _Outcome]) -> float:
    units: dict[Path, float] = {}
    for value in values:
        units[value.unit] = min(units.get(value.unit, 1.0), outcomes[value.path].credit)
    return fmean(units.values())


def _outcome(value: Value, expected: Any, tolerances: Tolerances) -> _Outcome:
    if expected is _CRASH:
        return _Outcome(float(value.crashed))
    if value.problem:
        return _Outcome(0)
    kind, given = value.form["kind"], value.value
    if kind == "choice":
        return _Outcome(float(given == expected), near=True)
    if kind == "order":
        return _Outcome(_order_credit(given, expected), near=True)
    if kind == "report":
        return _report_outcome(given, expected, tolerances)
    if isinstance(expected, Between):
        return _Outcome(float(expected.low < given <= expected.high))
    if same_number(kind, given, expected, tolerances):
        return _Outcome(1, near=True)
    if kind in ("rate", "area") and given > 1 and same_number(kind, given / 100, expected, tolerances):
        return _Outcome(0.5, percentage=True)
    return _Outcome(0, near=near_number(kind, given, expected))


def _order_credit(given: list[str], expected: Any) -> float:
    pairs = (expected if isinstance(expected, Precedes) else Precedes.chains(expected)).pairs
    kept = fmean(given.index(earlier) < given.index(later) for earlier, later in pairs)
    return max(0.0, 2 * kept - 1)


def _report_outcome(
    given: dict[str, list[float]], expected: list[ReportRow], tolerances: Tolerances
) -> _Outcome:
    """Rows are told apart by their support, as 0 and 1 can mean either class. A class's name must fit it."""
    kinds = ("rate", "rate", "rate", "count")
    right, near = [], []
    for row in expected:
        wanted = (row.precision, row.recall, row.f1, row.support)
        other_names = [name for other in expected if other is not row for name in other.names]
        usable = [numbers for name, numbers in given.items() if not _means(name, other_names, row.names)]
        if len(given) != len(expected) or not usable:
            right += [False] * len(kinds)
            near.append(False)
            continue
        seen = min(usable, key=lambda numbers: abs(numbers[-1] - row.support))
        right += [same_number(*triple, tolerances) for triple in zip(kinds, seen, wanted, strict=True)]
        near += [near_number(*triple) for triple in zip(kinds, seen, wanted, strict=True)]
    return _Outcome(fmean(right), near=all(near))


def _means(row_label: str, names: Iterable[str], own_names: Iterable[str]) -> bool:
    """Whether the label names another class: "not malignant" does not name the malignant one."""
    words = row_label.replace("(", " ").replace(")", " ").split()
    if {"not", "non", "no"} & set(words):
        return any(name in words for name in own_names)
    return any(name in words for name in names) and not any(name in words for name in own_names)


def _merged(expected: Any, changes: Any) -> Any:
    if isinstance(expected, dict) and isinstance(changes, dict):
        return {
            key: _merged(entry, changes[key]) if key in changes else entry for key, entry in expected.items()
        }
    return changes


def _rebuilt(by_path: Mapping[Path, Any], path: Path) -> Any:
    if path in by_path:
        return by_path[path]
    steps = dict.fromkeys(other[len(path)] for other in by_path if other[: len(path)] == path)
    parts = {step: _rebuilt(by_path, (*path, step)) for step in steps}
    return list(parts.values()) if all(isinstance(step, int) for step in steps) else parts


def _named(values: list[Value]) -> str:
    names = list(dict.fromkeys(f"`{label(value.unit)}`" for value in values))
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more


def _text(expected: Any) -> str:
    if isinstance(expected, Between):
        return f"above {expected.low:.6g}, up to {expected.high:.6g}"
    if isinstance(expected, Precedes):
        steps = sorted({step for pair in expected.pairs for step in pair})
        return _text(sorted(steps, key=lambda step: sum(later == step for _, later in expected.pairs)))
    if isinstance(expected, ReportRow):
        row = expected
        return f"{row.names[0]}: {row.precision:.4f} / {row.recall:.4f} / {row.f1:.4f}, support {row.support}"
    if isinstance(expected, list | tuple):
        return f"[{', '.join(map(_text, expected))}]"
    return f'"{expected}"' if isinstance(expected, str) else f"{round(float(expected), 4):g}"
