"""A drawn confusion matrix."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from graders.common.results import Evidence
from graders.common.settings import Tolerances
from graders.compare.expected import alternatives
from graders.compare.numbers import near_number, same_number
from graders.compare.plots.question import Assessment, PlotQuestion
from graders.kit.figures.confusion import TITLE, Layout, Matrix, read_matrices, shares_of
from graders.kit.figures.faults import Fault
from graders.kit.figures.matrices import find_squares
from graders.kit.figures.scene import Scene
from graders.kit.figures.words import numbers_in, says

_SET_APART = r"train\w*|threshold|tree|forest|baseline|normali\w+|percent\w*"
_RIVALS = Fault("The figure has more than one matrix, and they disagree.", doubt=True)


class MatrixPlot(PlotQuestion):
    title = TITLE

    def __init__(self, positive: str = "malignant", negative: str = "benign") -> None:
        super().__init__()
        self.positive, self.negative = positive, negative

    def plot_spec(self) -> dict[str, Any]:
        return {"kind": "matrix", "positive": self.positive, "negative": self.negative}

    def terms(self, tolerances: Tolerances) -> str:
        exactness = f"within {tolerances.count:g}" if tolerances.count else "exact"
        return f"Draw the matrix with a count in each cell ({exactness}), its classes and both axes named"

    def describe(self, expected: Any) -> str:
        options = (", ".join(f"{k.upper()} {n:g}" for k, n in one.items()) for one in alternatives(expected))
        return " or ".join(dict.fromkeys(options))

    def matrices(self, evidence: Evidence) -> list[Matrix]:
        scenes = self.scenes(evidence)
        return self.once(evidence, "matrices", lambda: read_matrices(scenes, self.positive, self.negative))

    def has_figure(self, evidence: Evidence) -> bool:
        return bool(self.matrices(evidence))

    def is_unread(self, scene: Scene) -> bool:
        if find_squares(scene):
            return False
        for panel in scene.panels:
            numbers = sum(bool(numbers_in(note.text)) for note in panel.notes)
            if panel.tables or (numbers >= 4 and not any(mark.kind == "bars" for mark in panel.marks)):
                return True
        return super().is_unread(scene) or sum(bool(numbers_in(text)) for text in scene.texts) >= 4

    def assess(self, evidence: Evidence, expected: Any, tolerances: Tolerances) -> Assessment | None:
        assessed = [
            (max((_assess(m, way, expected, tolerances) for way in m.layouts), key=lambda a: a.merit), m)
            for m in self.matrices(evidence)
        ]
        if not assessed:
            return None
        best = max((assessment for assessment, _ in assessed), key=lambda assessment: assessment.merit)
        if best.complete and any(a.wrong and not says(matrix.title, _SET_APART) for a, matrix in assessed):
            return replace(best, faults=(*best.faults, _RIVALS))
        return best


def _assess(
    matrix: Matrix, layout: Layout, expected: Mapping[str, float], tolerances: Tolerances
) -> Assessment:
    wanted = [expected[outcome] for outcome in layout]
    agrees = _agreement(matrix, wanted, tolerances)
    right = frozenset(outcome for outcome, same in zip(layout, agrees, strict=True) if same)
    problem = "Some cells do not hold the count that their row and column call for."
    return Assessment(
        share=len(right) / len(layout),
        right=right,
        wrong=frozenset(layout) - right,
        complete=all(agrees),
        problems=() if all(agrees) else (problem,),
        faults=tuple(matrix.faults),
        near=bool(matrix.counts)
        and all(near_number("count", n.value, count) for n, count in zip(matrix.counts, wanted, strict=True)),
        figures=(matrix.figure,),
    )


def _agreement(matrix: Matrix, wanted: Sequence[float], tolerances: Tolerances) -> list[bool]:
    if matrix.counts:
        return [
            same_number("count", printed.value, count, tolerances)
            or (printed.decimals < 0 and printed.could_be(count))
            for printed, count in zip(matrix.counts, wanted, strict=True)
        ]
    if matrix.shares:
        ways = [
            [n.could_be(share) for n, share in zip(matrix.shares, way, strict=True)]
            for way in shares_of(wanted)
        ]
    elif matrix.shades:
        ways = [
            [abs(shade - value) < 1e-4 for shade, value in zip(matrix.shades, way, strict=True)]
            for way in (wanted, *shares_of(wanted))
        ]
    else:
        ways = [[False] * len(wanted)]
    return max(ways, key=sum)
