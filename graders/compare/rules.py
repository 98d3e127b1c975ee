"""Named values whose parts depend on each other, so that comparing them one by one is not enough."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from graders.common.results import Evidence
from graders.common.settings import Tolerances
from graders.compare.finding import Finding
from graders.compare.values import Values
from graders.kit.forms import Form, Path, read_values

# A student's well-formed values by place: `x = 1` is under ("x",), and `d["a"][0]` under ("d", "a", 0).
Given = Mapping[Path, Any]


@dataclass(frozen=True)
class Remark:
    """A fault that a rule found, where there are too many wrong answers to list each as a `Mistake`."""

    title: str  # Short, for the class report.
    message: str
    most_credit: float = 1.0  # The answer earns no more than this share of the item's points.


class ValuesWithRules(Values):
    """Like `Values`, with rules that look at the whole answer.

    remarks  Names the faults of an answer that is not right.
    expect   Returns the parts of the right result that depend on the student's other values. Unlike
             `Follows`, these replace the item's own, which then earn nothing.
    terms    Replaces the note on tolerances in the notebook.
    """

    def __init__(
        self,
        forms: Mapping[str, Form],
        *,
        remarks: Callable[[Given], Iterable[Remark]] = lambda given: (),
        expect: Callable[[Given], Mapping[str, Any]] = lambda given: {},
        terms: str = "",
    ) -> None:
        super().__init__(**forms)
        self._remarks, self._expect, self._terms = remarks, expect, terms

    def terms(self, tolerances: Tolerances) -> str:
        if not self._terms:
            return super().terms(tolerances)
        return f"Set {', '.join(f'`{name}`' for name in self.forms)} ({self._terms})"

    def compare(self, evidence: Evidence, expected: Any, tolerances: Tolerances) -> Finding:
        values = read_values(self.forms, evidence.values)
        given = {value.path: value.value for value in values if not value.problem}
        finding = super().compare(evidence, self.amend(expected, self._expect(given)), tolerances)
        if finding.matches:
            return finding
        remarks = list(self._remarks(given))
        return replace(
            finding,
            credit=min([finding.credit, *(remark.most_credit for remark in remarks)]),
            problems=(*(remark.message for remark in remarks), *finding.problems),
            diagnoses=(*finding.diagnoses, *dict.fromkeys(remark.title for remark in remarks)),
        )
