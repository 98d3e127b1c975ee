"""The questions of an instructor's own test, which share its points."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from graders.common.results import Evidence
from graders.common.settings import Tolerances
from graders.compare.finding import Finding, Question
from graders.compare.values import Values


class Several:
    """An expected result is a list with each question's. A change to it is `{index: what it changes}`."""

    def __init__(self, questions: Sequence[Question], shares: Sequence[float]) -> None:
        self.questions, self.shares = questions, shares

    def spec(self) -> dict[str, Any]:
        specs = [question.spec() for question in self.questions]
        answers = {name: form for spec in specs for name, form in spec["answers"].items()}
        merged = {key: value for spec in specs for key, value in spec.items()}
        return merged | {"answers": answers, "own": True}

    def terms(self, tolerances: Tolerances) -> str:
        terms = [question.terms(tolerances) for question in self.questions]
        if len(set(self.shares)) > 1:
            terms = [
                f"{text}: {share:.0%} of the points" for text, share in zip(terms, self.shares, strict=True)
            ]
        return ".\n".join(terms)

    def attempted(self, evidence: Evidence) -> bool:
        return any(question.attempted(evidence) for question in self.questions)

    def compare(self, evidence: Evidence, expected: Any, tolerances: Tolerances) -> Finding:
        findings = [
            question.compare(evidence, right, tolerances)
            for question, right in zip(self.questions, expected, strict=True)
        ]
        missed = [finding for finding in findings if not finding.matches]
        shares = {name: share for finding in findings for name, share in finding.shares.items()}
        for question, finding in zip(self.questions, findings, strict=True):
            if "plot" in question.spec():
                shares[""] = float(finding.matches)  # A plot has no name.
        return Finding(
            credit=round(fmean([finding.credit for finding in findings], self.shares), 12),
            matches=not missed,
            problems=tuple(problem for finding in findings for problem in finding.problems),
            diagnoses=tuple(dict.fromkeys(title for finding in findings for title in finding.diagnoses)),
            near=bool(missed) and all(finding.near for finding in missed),
            rough=any(finding.rough for finding in findings),
            undecided=any(finding.undecided for finding in findings),
            shares=shares,
            trivial=frozenset(name for finding in findings for name in finding.trivial),
            figures=tuple(figure for finding in findings for figure in finding.figures),
            cause=next(filter(None, (finding.cause for finding in findings)), ""),
        )

    def shows(self, evidence: Evidence, mistaken: Any, right: Any, tolerances: Tolerances) -> bool:
        parts = zip(self.questions, mistaken, right, strict=True)
        return any(wrong is not own and q.shows(evidence, wrong, own, tolerances) for q, wrong, own in parts)

    def amend(self, expected: Any, changes: Any) -> Any:
        parts = enumerate(zip(self.questions, expected, strict=True))
        return [q.amend(own, changes[index]) if index in changes else own for index, (q, own) in parts]

    def describe(self, expected: Any) -> str:
        return "\n".join(q.describe(right) for q, right in zip(self.questions, expected, strict=True))

    def own(self, evidence: Evidence) -> dict[str, Any]:
        """As `Values.own`."""
        asked = (question for question in self.questions if isinstance(question, Values))
        return {name: value for question in asked for name, value in question.own(evidence).items()}

    def from_solution(self, evidence: Evidence) -> dict[int, Any]:
        results = (question.from_solution(evidence) for question in self.questions)
        return {index: result for index, result in enumerate(results) if result}
