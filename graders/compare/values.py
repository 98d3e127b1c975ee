"""Named values, compared one by one."""

from collections.abc import Mapping
from statistics import fmean
from typing import Any

from graders.common.results import Evidence
from graders.common.settings import Tolerances
from graders.compare.expected import CRASH, AnyOf, Between, Precedes, ReportRow, alternatives
from graders.compare.finding import Finding
from graders.compare.numbers import same_number
from graders.compare.value_score import FRACTION_KINDS, Style, ValueScore, score_value
from graders.kit.forms import NUMERIC_KINDS, Form, Path, Value, call_text, label, read_values

PERCENTAGE = "A percentage for a fraction"
ROUNDED_TOO_FAR = "Rounded too far"
_MOST_NAMED = 6


class Values:
    """Asks for answers by name. An expected result is a dict by name, shaped as a student would write it.

    A table is nested dicts by row, a function is the function itself, and a report is a list of `ReportRow`.
    """

    def __init__(self, **forms: Form) -> None:
        self.forms = forms
        self._asked = read_values(forms, {})
        self._probes = {
            (name, call_text(probe)): probe
            for name, form in forms.items()
            for probe in form.get("probes", ())
        }

    def spec(self) -> dict[str, Any]:
        return {"answers": self.forms}

    def terms(self, tolerances: Tolerances) -> str:
        rounded = ", or rounded to two or more decimals" if tolerances.accept_rounded else ""
        count = f"within {tolerances.count:g}" if tolerances.count else "must be exact"
        rules = {  # What each kind is called, and its rule.
            "count": ("counts", count),
            "rate": ("rates", f"within {tolerances.rate:g}{rounded}"),
            "report": ("rates", f"within {tolerances.rate:g}{rounded}"),
            "area": (
                "areas",
                f"within {tolerances.area:g}",
            ),  # Rounding passes too, but can call for a review.
            "amount": ("amounts", f"within {tolerances.amount * 100:g}%"),
            "choice": ("choices", "ignore letter case"),
            "order": ("credit", "for pairs in the right order"),
        }
        asked = dict.fromkeys(
            f"{value.form.get('called', rules[value.form['kind']][0])} {rules[value.form['kind']][1]}"
            for value in self._asked
        )
        verb = "Define" if self._probes else "Set"
        return f"{verb} {', '.join(f'`{name}`' for name in self.forms)} ({'; '.join(asked)})"

    def attempted(self, evidence: Evidence) -> bool:
        return not all(value.blank for value in read_values(self.forms, evidence.values))

    def compare(self, evidence: Evidence, expected: Any, tolerances: Tolerances) -> Finding:
        values = read_values(self.forms, evidence.values)
        scores = self._best_scores(values, expected, tolerances)
        missed = [(value, scores[value.path]) for value in values if scores[value.path].credit < 1]
        near = [score.near for _, score in missed if score.near is not None]
        titles = [
            PERCENTAGE if o.percentage else ROUNDED_TOO_FAR for _, o in missed if o.percentage or o.coarse
        ]
        return Finding(
            credit=_credit(values, scores),
            matches=all(score.fits for _, score in missed),
            problems=_problems(missed),
            diagnoses=tuple(dict.fromkeys(titles)),
            near=bool(near) and all(near),
            undecided=any(score.doubtful for _, score in missed),
            shares={name: _credit([v for v in values if v.path[0] == name], scores) for name in self.forms},
        )

    def shows(self, evidence: Evidence, mistaken: Any, right: Any, tolerances: Tolerances) -> bool:
        values = read_values(self.forms, evidence.values)
        as_right = self._best_scores(values, right, tolerances)
        for wrong in alternatives(mistaken):
            as_wrong = self._best_scores(values, wrong, tolerances)
            mended = {path for path, score in as_wrong.items() if score.fits and not as_right[path].fits}
            if mended:
                apart = min(
                    (self.paths_apart(wrong, one, tolerances) for one in alternatives(right)), key=len
                )
                if all(as_wrong[path].fits for path in apart) and mended.intersection(apart):
                    return True
        return False

    def amend(self, expected: Any, changes: Any) -> Any:
        return AnyOf(
            *(_merged(one, change) for one in alternatives(expected) for change in alternatives(changes))
        )

    def describe(self, expected: Any) -> str:
        options = alternatives(expected)
        lines = []
        for value in self._asked:
            shown = dict.fromkeys(_text(self._at(option, value.path)) for option in options)
            lines.append(f"{label(value.path)} = {' or '.join(shown)}")
        return "\n".join(lines)

    def by_label(self, expected: Mapping[str, Any]) -> dict[str, Any]:
        """Each single value that is asked for, taken from a result with no alternatives in it."""
        return {label(value.path): self._at(expected, value.path) for value in self._asked}

    def own(self, evidence: Evidence) -> dict[str, Any]:
        """The student's well-formed answers as plain values: sequences as lists, percentages as fractions.

        A function is a dict from `call_text` to the result, for each call that gave a well-formed one.
        """
        values = read_values(self.forms, evidence.values)
        faulty = {self._whole(value) for value in values if value.problem}
        by_path = {
            value.path: value.value / 100 if _is_percentage(value) else value.value
            for value in values
            if self._whole(value) not in faulty
        }
        return {name: _rebuilt(by_path, (name,)) for name in dict.fromkeys(path[0] for path in by_path)}

    def _whole(self, value: Value) -> Path:
        return value.path[:2] if value.path[:2] in self._probes else value.path[:1]

    def _at(self, expected: Mapping[str, Any], path: Path) -> Any:
        found, steps = expected[path[0]], path[1:]
        if path[:2] in self._probes:
            found, steps = found(*self._probes[path[0], path[1]]), steps[1:]
        for step in steps:
            found = found if found is CRASH else found[step]
        return found

    def _best_scores(
        self, values: list[Value], expected: Any, tolerances: Tolerances
    ) -> dict[Path, ValueScore]:
        style = Style.of(values)
        tried = [
            {
                value.path: score_value(value, self._at(option, value.path), tolerances, style)
                for value in values
            }
            for option in alternatives(expected)
        ]
        return max(
            tried,
            key=lambda found: (
                all(score.fits for score in found.values()),
                _credit(values, found),
                sum(score.near is True for score in found.values()),
            ),
        )

    def paths_apart(self, wrong: Any, right: Any, tolerances: Tolerances) -> list[Path]:
        apart = []
        for value in self._asked:
            first, second = self._at(wrong, value.path), self._at(right, value.path)
            kind = value.form["kind"]
            if isinstance(second, Between) and isinstance(first, int | float):
                first = second if second.low < first <= second.high else first
            numeric = kind in NUMERIC_KINDS and not any(
                one is CRASH or isinstance(one, Between) for one in (first, second)
            )
            if not (same_number(kind, first, second, tolerances) if numeric else first == second):
                apart.append(value.path)
        return apart


def _is_percentage(value: Value) -> bool:
    return value.form["kind"] in FRACTION_KINDS and 1 < value.value <= 100


def _credit(values: list[Value], scores: Mapping[Path, ValueScore]) -> float:
    units: dict[Path, float] = {}
    for value in values:
        units[value.unit] = min(units.get(value.unit, 1.0), scores[value.path].credit)
    return fmean(units.values())


def _problems(missed: list[tuple[Value, ValueScore]]) -> tuple[str, ...]:
    """Faults of form first, then one sentence for each way in which values are wrong."""
    faults = list(dict.fromkeys(value.problem for value, _ in missed if value.problem))[:_MOST_NAMED]
    groups: dict[str, list[Value]] = {}
    for value, score in missed:
        if not value.problem:
            groups.setdefault(_advice(score), []).append(value)
    return (*faults, *(advice.format(_named(values)) for advice, values in groups.items()))


def _advice(score: ValueScore) -> str:
    if score.percentage:
        return "Give {} as a fraction between 0 and 1, not as a percentage."
    if score.doubtful:
        return (
            "A perfect score for {} can come from rounding, or from a model that saw the test rows in "
            "training. A person will look at which it was."
        )
    return "Keep more decimals in {}." if score.coarse else "Look again at {}."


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
        rates = f"precision {row.precision:.4f}, recall {row.recall:.4f}, F1 {row.f1:.4f}"
        return f"\n  {row.names[0]}: {rates}, support {row.support}"
    if isinstance(expected, list | tuple):
        return f"[{', '.join(map(_text, expected))}]"
    return f'"{expected}"' if isinstance(expected, str) else f"{round(float(expected), 4) + 0:g}"
