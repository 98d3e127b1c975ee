"""Named values: the one comparison behind the shipped exercises and `graders.expect`."""

import copy
import re
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any, Self

from graders.common.results import Evidence
from graders.common.settings import Tolerances
from graders.compare import value_score
from graders.compare.expected import CRASH, AnyOf, Between, Encoded, Precedes, ReportRow, alternatives
from graders.compare.finding import Finding
from graders.compare.numbers import ANY_NUMBER, rounded_from, same_number
from graders.compare.showing import assignment, shown
from graders.compare.value_score import FRACTION_KINDS, Scorer, ValueScore
from graders.kit.answers import BLANK
from graders.kit.data import FUNCTION
from graders.kit.forms import NUMERIC_KINDS, Form, Path, Value, call_text, label, read_values

PERCENTAGE = "A percentage for a fraction"
ROUNDED_TOO_FAR = "Rounded too far"
_DIAGNOSES = {value_score.PERCENTAGE: PERCENTAGE, value_score.COARSE: ROUNDED_TOO_FAR}
_PLAINLY_WRONG = ("NaN", "infinity", "a set", "a function", "a NAType")
_UNWRITTEN_FUNCTION = {"type": "calls", "results": [BLANK]}  # See `grading.hidden_inputs`.
_ANY_OF = "any of"
_MOST_NAMED = 6
_MOST_SHOWN = 2000


class Values:
    """Asks for answers by name. An expected result is a dict by name, shaped as a student would write it.

    A table is nested dicts by row, a function is the function itself, and a report is a list of `ReportRow`.
    An answer whose shape is the solution's to decide is `Encoded`.
    """

    def __init__(self, **forms: Form) -> None:
        self.forms = forms
        self._within: float | None = None
        self._asked = read_values(forms, {})
        self._probes = {
            (name, call_text(probe)): probe
            for name, form in forms.items()
            for probe in form.get("probes", ())
        }

    def within(self, tolerance: float | None) -> Self:
        """The same question with an absolute tolerance of its own, in place of the course's."""
        question = copy.copy(self)
        question._within = tolerance
        return question

    def spec(self) -> dict[str, Any]:
        return {"answers": self.forms}

    def terms(self, tolerances: Tolerances) -> str:
        is_function = self._probes or any(form.get("type") == FUNCTION for form in self.forms.values())
        names = ", ".join(
            f"`{name}` to {form['type']}" if form["kind"] == "data" and not is_function else f"`{name}`"
            for name, form in self.forms.items()
        )
        rules = "; ".join(dict.fromkeys(filter(None, (self._rule(v.form, tolerances) for v in self._asked))))
        return f"{'Define' if is_function else 'Set'} {names}" + (f" ({rules})" if rules else "")

    def _rule(self, form: Form, tolerances: Tolerances) -> str:
        rounded = ", or rounded to two or more decimals" if tolerances.accept_rounded else ""
        if self._within is not None:
            return f"within {self._within:g}"
        if form["kind"] == "data":
            return f"keep every digit{rounded}" if form.get("inexact") else ""
        called, rule = {
            "count": ("counts", f"within {tolerances.count:g}" if tolerances.count else "must be exact"),
            "rate": ("rates", f"within {tolerances.rate:g}{rounded}"),
            "report": ("rates", f"within {tolerances.rate:g}{rounded}"),
            # Rounding passes too, but can call for a review.
            "area": ("areas", f"within {tolerances.area:g}"),
            "amount": ("amounts", f"within {tolerances.amount * 100:g}%"),
            "choice": ("choices", "ignore letter case"),
            "choices": ("a list of all that apply:", "wrong ones cancel right ones"),
            "order": ("credit", "for pairs in the right order"),
        }[form["kind"]]
        return f"{form.get('called', called)} {rule}"

    def attempted(self, evidence: Evidence) -> bool:
        # Starting code often sets a name to None, which is all that a form of any shape can go by.
        unset = {name for name, form in self.forms.items() if form["kind"] == "data"}
        given = {name: v for name, v in evidence.values.items() if v is not None or name not in unset}
        given = {name: value for name, value in given.items() if value != _UNWRITTEN_FUNCTION}
        return not all(value.blank for value in read_values(self.forms, given))

    def compare(self, evidence: Evidence, expected: Any, tolerances: Tolerances) -> Finding:
        values = read_values(self.forms, evidence.values)
        scores = self._best_scores(values, expected, tolerances)
        shares = {name: _credit([v for v in values if v.path[0] == name], scores) for name in self.forms}
        for name in (name for name, share in shares.items() if share < 1):
            given = evidence.values.get(name)
            if isinstance(given, dict) and (outcome := value_score.not_repeated(name, given)) and outcome[1]:
                return Finding(_credit(values, scores), False, outcome[:1], undecided=True, cause=outcome[1])
            if what := _unreadable_part(given):
                is_hidden = "inputs" in self.forms[name] and isinstance(given, dict) and "results" in given
                what = (
                    "a result of an unknown kind" if is_hidden else what
                )  # A type's name is the student's text.
                problem = f"The grader cannot read `{name}`, which holds {what}. A person will mark it."
                cause = "A value that the grader cannot read"
                return Finding(_credit(values, scores), False, (problem,), undecided=True, cause=cause)
        missed = [score for score in scores.values() if score.credit < 1]
        near = [score.near for score in missed if score.near is not None]
        advice = dict.fromkeys(sentence for score in missed for sentence, _ in score.advice)
        is_trivial = _are_trivial([number for score in scores.values() for number in score.numbers])
        return Finding(
            credit=_credit(values, scores),
            matches=all(score.fits for score in missed),
            problems=_problems(missed),
            diagnoses=tuple(_DIAGNOSES[sentence] for sentence in advice if sentence in _DIAGNOSES),
            near=bool(near) and all(near),
            rough=self._is_rough(scores, tolerances),
            undecided=value_score.PERFECT in advice,
            cause="A perfect score" if value_score.PERFECT in advice else "",
            shares=shares,
            trivial=frozenset(path[0] for path, score in scores.items() if is_trivial and score.numbers),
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
            rights = [self._at(option, value.path) for option in options]
            if value.form["kind"] == "data":
                lines.append("\n".join(_data_lines(value, rights))[:_MOST_SHOWN])
            else:
                lines.append(f"{label(value.path)} = {' or '.join(dict.fromkeys(map(_text, rights)))}")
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

    def from_solution(self, evidence: Evidence) -> dict[str, Any]:
        """The answers that a run of the solution left, as the parts of an expected result."""
        found = {name: _as_expected(self.forms[name], value) for name, value in self.own(evidence).items()}
        for name in self.forms.keys() & evidence.values.keys():
            if isinstance(value := evidence.values[name], dict) and value.get("type") == _ANY_OF:
                others = (self.from_solution(Evidence({name: option})) for option in value["options"])
                found[name] = AnyOf(*(other[name] for other in others if name in other))
        return found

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
        scorer = Scorer.of(values, tolerances, self._within)
        tried = [
            {value.path: scorer.score(value, self._at(option, value.path)) for value in values}
            for option in alternatives(expected)
        ]
        return max(
            tried,
            key=lambda found: (
                all(score.fits for score in found.values()),
                _credit(values, found),
                sum(score.near is True for score in found.values()),
                not self._is_rough(found, tolerances),
            ),
        )

    def _is_rough(self, scores: Mapping[Path, ValueScore], tolerances: Tolerances) -> bool:
        """Either number may be the other one rounded."""
        right = (number for score in scores.values() if score.credit == 1 for number in score.numbers)
        return self._within is not None and not all(
            same_number(kind, given, wanted, tolerances)
            or rounded_from(wanted, given)
            or rounded_from(given, wanted)
            for kind, given, wanted in right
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
            if not (
                same_number(kind, first, second, tolerances, self._within) if numeric else first == second
            ):
                apart.append(value.path)
        return apart


def any_of(encoded: Any, others: Any) -> Any:
    """For the evidence of a replay: the solution's answer, with any others that its hidden test accepts."""
    return (
        {"type": _ANY_OF, "options": [encoded, *others]} if others and isinstance(others, list) else encoded
    )


def _is_percentage(value: Value) -> bool:
    return value.form["kind"] in FRACTION_KINDS and 1 < value.value <= 100


def _credit(values: list[Value], scores: Mapping[Path, ValueScore]) -> float:
    units: dict[Path, float] = {}
    for value in values:
        units[value.unit] = min(units.get(value.unit, 1.0), scores[value.path].credit)
    return fmean(units.values())


def _problems(missed: Sequence[ValueScore]) -> tuple[str, ...]:
    """Faults of form first, then one sentence for each way in which values are wrong."""
    faults = list(dict.fromkeys(problem for score in missed for problem in score.problems))[:_MOST_NAMED]
    places: dict[str, list[str]] = {}
    for sentence, place in dict.fromkeys(advice for score in missed for advice in score.advice):
        places.setdefault(sentence, []).append(f"`{place}`")
    return (*faults, *(sentence.format(_listed(names)) for sentence, names in places.items()))


def _unreadable_part(value: Any) -> str:
    """What an answer holds that the runner could only describe, such as a tensor or a huge table."""
    if isinstance(value, dict) and value.get("type") == "other":
        what = str(value.get("what"))[:100]
        return "" if what in _PLAINLY_WRONG else what
    parts = value.get("items", value.get("results")) if isinstance(value, dict) else value
    return next(filter(None, map(_unreadable_part, parts)), "") if isinstance(parts, list) else ""


def _are_trivial(numbers: Sequence[tuple[str, float, float]]) -> bool:
    """Return True for numbers that no real attempt gives, or that leave later steps nothing to work out.

    Those are impossible counts and rates, one number for everything, and half or more at 0 or a rate of 1.
    """
    extremes = 0
    for kind, given, right in numbers:
        is_count = kind == "count" or (kind == ANY_NUMBER and isinstance(right, int) and right >= 0)
        if is_count and (given < 0 or given != int(given)):
            return True
        if kind in FRACTION_KINDS and given < 0 <= right:
            return True
        extremes += given != right and (given == 0 or (given == 1 and kind in FRACTION_KINDS))
    all_alike = len({given for _, given, _ in numbers}) == 1 < len({right for *_, right in numbers})
    return all_alike or 0 < len(numbers) <= 2 * extremes


def _as_expected(form: Form, own: Any) -> Any:
    if form["kind"] == "data":
        return Encoded(own)
    if form["kind"] == "function":
        return lambda *probe: own.get(call_text(probe), CRASH)
    if form["kind"] == "report":
        return [
            ReportRow(tuple(re.findall(r"[^\W\d_]+", name)) or (name,), *row) for name, row in own.items()
        ]
    return own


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


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more


def _data_lines(value: Value, rights: Sequence[Encoded]) -> Iterator[str]:
    name = label(value.path)
    if value.form["type"] == FUNCTION:
        for arguments, result in zip(value.form["inputs"], rights[0].value["results"], strict=True):
            yield f"{value_score.call(name, arguments)} = {shown(result)}"
    else:
        yield " or ".join([assignment(name, rights[0].value), *(shown(right.value) for right in rights[1:])])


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
    if isinstance(expected, bool):
        return str(expected)
    return f'"{expected}"' if isinstance(expected, str) else f"{round(float(expected), 4) + 0:g}"
