"""Diagnoses for answers that can go wrong in too many ways to write each one out as a `Mistake`."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from graders.common.results import Evidence
from graders.common.settings import Tolerances
from graders.compare.finding import Finding
from graders.compare.values import Values
from graders.kit.forms import Form, Path, read_values

Remark = tuple[str, str]  # A title for the class report, and a message for the student.
Remarker = Callable[[Mapping[Path, Any]], Iterable[Remark]]  # Gets the well-formed values.


class Remarked(Values):
    """Named values, with remarks on an answer that loses credit. The remarks change no mark."""

    def __init__(self, remarker: Remarker, **forms: Form) -> None:
        super().__init__(**forms)
        self.remarker = remarker

    def compare(self, evidence: Evidence, expected: Any, tolerances: Tolerances) -> Finding:
        finding = super().compare(evidence, expected, tolerances)
        if finding.matches:
            return finding
        values = read_values(self.forms, evidence.values)
        remarks = list(self.remarker({value.path: value.value for value in values if not value.problem}))
        return replace(
            finding,
            problems=(*(message for _, message in remarks), *finding.problems),
            diagnoses=(*finding.diagnoses, *(title for title, _ in remarks)),
        )
