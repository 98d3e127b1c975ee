"""What `graders.expect` asked in an instructor's hidden tests, as plain data, and the items made from it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from graders.common.errors import WorkbookError
from graders.common.results import Drawing
from graders.compare.data import Data
from graders.compare.finding import Question
from graders.compare.plots import FigurePlot
from graders.compare.several import Several
from graders.compare.values import Values
from graders.scheme.items import AddsUpTo, Item, Mistake

EXPECTATIONS_FORMAT = 1


@dataclass
class Expectation:
    """One call of `expect`."""

    forms: dict[str, Any]  # By answer name. Empty for a figure.
    right: Any  # As its question takes it. For a figure, the solution's drawings.
    tolerance: float | None = None
    total: int | None = None  # The rows that four counts add up to.
    classes: list[list[str]] = field(default_factory=list)  # For a figure: class names, in order of code.
    mistakes: list[dict[str, Any]] = field(default_factory=list)  # The fields of each `Mistake`.

    def question(self) -> Question:
        if not self.forms:
            return FigurePlot([Drawing(**drawing) for drawing in self.right], self.tolerance, self.classes)
        name, form = next(iter(self.forms.items()))
        return Data(name, form, self.tolerance) if form["kind"] == "data" else Values(**self.forms)


Tests = Mapping[str, Sequence[Expectation]]  # By the id of the test cell.


def item_of(id: str, points: float, expectations: Sequence[Expectation]) -> Item:
    totals = [AddsUpTo(list(one.forms), one.total, "rows") for one in expectations if one.total]
    return Item(
        id,
        points,
        Several([one.question() for one in expectations]),
        [one.right if one.forms else {} for one in expectations],
        mistakes=[
            Mistake(**{**mistake, "gives": {index: mistake["gives"]}})
            for index, one in enumerate(expectations)
            for mistake in one.mistakes
        ],
        invariant=next(iter(totals), None),
    )


def dumps(tests: Tests) -> str:
    plain = {id: list(map(asdict, expectations)) for id, expectations in tests.items()}
    return json.dumps({"format": EXPECTATIONS_FORMAT, "tests": plain})


def loads(text: str | bytes) -> dict[str, list[Expectation]]:
    stored = json.loads(text)
    if stored["format"] > EXPECTATIONS_FORMAT:
        raise WorkbookError("A key's hidden tests were frozen by a newer workbook. Upgrade the package.")
    return {id: [Expectation(**fields) for fields in calls] for id, calls in stored["tests"].items()}
