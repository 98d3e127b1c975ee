"""The questions of an instructor's own test, which share its points equally."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from graders.common.results import Evidence
from graders.common.settings import Tolerances
from graders.compare.finding import Finding, Question


class Several:
    """An expected result is a list with each question's. A mistake gives `{index: what it changes}`."""

    def __init__(self, questions: Sequence[Question]) -> None:
        self.questions = questions

    def spec(self) -> dict[str, Any]:
        specs = [question.spec() for question in self.questions]
        answers = {name: form for spec in specs for name, form in spec["answers"].items()}
        merged = {key: value for spec in specs for key, value in spec.items()}
        return merged | {"answers": answers, "own": True}

    def terms(self, tolerances: Tolerances) -> str:
        return ".\n".join(question.terms(tolerances) for question in self.questions)

    def attempted(self, evidence: Evidence) -> bool:
        return any(question.attempted(evidence) for question in self.questions)

    def compare(self, evidence: Evidence, expected: Any, tolerances: Tolerances) -> Finding:
        found = [
            q.compare(evidence, right, tolerances) for q, right in zip(self.questions, expected, strict=True)
        ]
        return Finding(
            credit=fmean(one.credit for one in found),
            matches=all(one.matches for one in found),
            problems=tuple(problem for one in found for problem in one.problems),
            diagnoses=tuple(dict.fromkeys(title for one in found for title in one.diagnoses)),
            undecided=any(one.undecided for one in found),
            figures=tuple(figure for one in found for figure in one.figures),
        )

    def shows(self, evidence: Evidence, mistaken: Any, right: Any, tolerances: Tolerances) -> bool:
        parts = zip(self.questions, mistaken, right, strict=True)
        return any(wrong is not own and q.shows(evidence, wrong, own, tolerances) for q, wrong, own in parts)

    def amend(self, expected: Any, changes: Any) -> Any:
        parts = enumerate(zip(self.questions, expected, strict=True))
        return [q.amend(own, changes[index]) if index in changes else own for index, (q, own) in parts]

    def describe(self, expected: Any) -> str:
        return "\n".join(q.describe(right) for q, right in zip(self.questions, expected, strict=True))
