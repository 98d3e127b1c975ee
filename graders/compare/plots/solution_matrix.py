"""A heat map or a matrix of any size, held against the solution's."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations
from typing import Any

import numpy as np

from graders.common.results import Evidence
from graders.common.settings import Tolerances
from graders.compare.plots.fits import Scale
from graders.compare.plots.matrix import CellsPlot, MatrixPlot
from graders.compare.plots.question import SLIP_SHARE, Assessment
from graders.kit.figures.confusion import (
    Layout,
    Matrix,
    TwoClasses,
    display_faults,
    read_counts,
    read_matrix,
    side_of,
)
from graders.kit.figures.faults import AXIS, PART, Fault, unknown_words
from graders.kit.figures.matrices import Side, Table, find_tables
from graders.kit.figures.names import Classes, Names, axis_faults, names_axis, without_numbers
from graders.kit.figures.words import (
    Printed,
    class_named,
    health_named,
    is_blank,
    numbers_in,
    plain,
    side_named,
)

_MOST_PERMUTED = 5  # Classes whose every order is tried, where their names are unknown.
_TITLED = 2  # What the right title adds to a likeness. The right sort of number adds 1.
_TRANSPOSED = "Your rows and columns are exchanged, but their names are not. Which argument comes first?"
_UNLABELLED = Fault("Label each row and each column.", AXIS)
_UNTITLED = Fault("Give each matrix a title that says which it is.", PART)


def values_of(table: Table) -> tuple[list[float], float]:
    """Each cell's number, NaN for a blank one, and how far rounding may have moved them."""
    printed = [numbers_in(cell)[:1] for cell in table.cells]
    pairs = zip(printed, table.shades, strict=False)
    if table.shades and all(number.could_be(shade) for numbers, shade in pairs for number in numbers):
        return table.shades, 0
    counts = read_counts(table)[0]
    first = [[count] for count in counts] or printed
    slack = max((0.5 * 10.0**-number.decimals for numbers in first for number in numbers), default=0)
    return [numbers[0].value if numbers else np.nan for numbers in first], 0 if counts else slack


def holds_counts(table: Table) -> bool:
    return bool(read_counts(table)[0]) and not any(value % 1 for value in values_of(table)[0])


class SolutionMatrix(CellsPlot):
    weight = 1

    def __init__(self, table: Table, others: Sequence[Table], classes: Classes) -> None:
        """`others` are the solution's other matrices. Those like this one are told apart by title."""
        super().__init__()
        self.table, self.is_counts = table, holds_counts(table)
        self.title = "a matrix of {} rows and {} columns".format(*table.shape)
        alike = [one for one in others if one.shape == table.shape and holds_counts(one) == self.is_counts]
        self.is_alone, self.own_title = not alike, without_numbers(table.title)
        titles = [without_numbers(one.title) for one in alike]
        self.titles = Names([self.own_title, *titles] if alike and self.own_title not in titles else [])
        self.axes = _axis_names(table)
        self.labels = [Names(side.labels, classes=classes) for side in (table.rows, table.columns)]
        values, self.slack = values_of(table)
        grid = np.reshape(values, table.shape)
        self.same_sides = table.rows.labels == table.columns.labels
        # Either half of a correlation matrix shows all of it.
        self.mirrored = self.same_sides and not self.is_counts and not (np.abs(grid - grid.T) > 1e-6).any()
        self.expected = {
            self._cell(*place): float(value)
            for place, value in np.ndenumerate(grid)
            if not np.isnan(value) and not (self.mirrored and place[0] == place[1] and abs(value - 1) < 1e-6)
        }
        self.scale = Scale.of(np.array([*self.expected.values()] or [0]))

    def describe(self, expected: Any) -> str:
        rows = np.reshape(values_of(self.table)[0], self.table.shape)
        numbers = "; ".join(" ".join(f"{value:.4g}" for value in row) for row in rows)
        return self.title + (f": {numbers}" if rows.size <= 36 else "")

    def matrices(self, evidence: Evidence) -> list[Matrix]:
        def read() -> list[Matrix]:
            found = [
                self._matrix(table, figure)
                for figure, scene in enumerate(self.scenes(evidence))
                for table in find_tables(scene)
                if sorted(table.shape) == sorted(self.table.shape)
                and self.titles.named_by(table.title) in ("", self.own_title)
            ]
            best, figure = max(((matrix.likeness, matrix.figure) for matrix in found), default=(0, 0))
            # One of several, with no title to say which, could be in any figure.
            anywhere = not self.is_alone and best < _TITLED
            return [m for m in found if m.likeness == best and (anywhere or m.figure == figure)]

        return self.once(evidence, "matrices", read)

    def assess(self, evidence: Evidence, expected: Any, tolerances: Tolerances) -> Assessment | None:
        found = super().assess(evidence, expected, tolerances)
        if found and not found.complete and self.same_sides and not self.mirrored:
            places = np.ndindex(*self.table.shape)
            turned = {self._cell(j, i): expected.get(self._cell(i, j), np.nan) for i, j in places}
            return _named_if_transposed(found, super().assess(evidence, turned, tolerances))
        return found

    def is_set_apart(self, matrix: Matrix) -> bool:
        return not self.is_alone and not self.titles.named_by(matrix.table.title)

    def agreement(self, matrix: Matrix, wanted: Sequence[float], tolerances: Tolerances) -> list[bool]:
        if self.is_counts:
            return super().agreement(matrix, wanted, tolerances)
        printed = [numbers_in(cell) for cell in matrix.table.cells]
        shades = matrix.table.shades or [np.nan] * len(wanted)
        reach = tolerances.point * self.scale.extent + self.slack + 1e-6

        def shows(numbers: list[Printed], shade: float, value: float, factor: float) -> bool:
            room = [(n.value / factor, 0.5 * 10.0**-n.decimals / factor) for n in numbers]
            fine = [
                abs(said - value) <= max(reach, half + 1e-6)
                for said, half in room
                if half <= 0.02 * self.scale.top
            ]
            coarse = [abs(said - value) <= half + reach for said, half in room]
            shaded = any(abs(shade / scale - value) <= reach for scale in factors)
            return any(fine) or ((any(coarse) or not numbers) and shaded) or any(s == value for s, _ in room)

        # As fractions or as percentages.
        factors = (1, 100) if self.scale.top <= 1 else (1, 0.01) if self.scale.top <= 100 else (1,)
        ways = [
            [shows(*cell, factor) for cell in zip(printed, shades, wanted, strict=True)] for factor in factors
        ]
        return max(ways, key=sum)

    def _cell(self, row: int, column: int) -> str:
        return str(sorted([row, column]) if self.mirrored else [row, column])

    def _matrix(self, table: Table, figure: int) -> Matrix:
        counts, shares, faults = read_counts(table) if self.is_counts else ([], [], [])
        shape = self.table.shape
        turns = [turned for turned in (False, True) if table.shape == (shape[::-1] if turned else shape)]
        ways = [(self._layouts(table, turned), turned) for turned in turns]
        most = max(support for (support, _, _), _ in ways)
        best = [way for way, _ in ways if way[0] == most]
        # With no axis named in the solution, nothing could say that a matrix is transposed.
        layouts = [layout for _, layouts, _ in (best if any(self.axes) else best[:1]) for layout in layouts]
        faults += [*best[0][2], *display_faults(table, counts)]
        titled = bool(self.titles.named_by(table.title))
        if self.titles.names and not titled:
            faults.append(unknown_words(table.title, "as a title") if table.title else _UNTITLED)
        likeness = _TITLED * titled + (holds_counts(table) == self.is_counts)
        return Matrix(figure, table, counts, shares, layouts, faults, likeness)

    def _layouts(self, table: Table, turned: bool) -> tuple[int, list[Layout], list[Fault]]:
        """How far the labels support reading the table this way round, the layouts, and their faults."""
        order = slice(None, None, -1 if turned else 1)
        names, sides = _axis_names(table)[order], [table.rows, table.columns][order]
        own_sides = (self.table.rows, self.table.columns)
        (rows, row_fault), (columns, column_fault) = map(_order, sides, own_sides, self.labels)
        faults = [fault for fault in (row_fault, column_fault) if fault]
        support = sum(map(names_axis, names, self.axes, self.axes[::-1])) - len(faults)
        orders: list[tuple[Sequence[int], Sequence[int]]] = [(rows, columns)]
        if row_fault and column_fault and self.same_sides and len(rows) <= _MOST_PERMUTED:
            orders = [(both, both) for both in permutations(rows)]
        blank = np.isnan(table.shades) if table.shades else [False] * len(table.cells)
        layouts = []
        for down, across in orders:
            cells = np.array([[self._cell(row, column) for column in across] for row in down])
            flat = (cells.T if turned else cells).ravel().tolist()
            layouts.append(tuple("" if hidden else cell for cell, hidden in zip(flat, blank, strict=True)))
        return support, layouts, faults + axis_faults(names, self.axes, "yx"[order])


class SolutionConfusion(MatrixPlot):
    """A confusion matrix of two classes, which is judged as the shipped one is."""

    weight = 1

    def __init__(self, table: Table, classes: TwoClasses, counts: dict[str, float]) -> None:
        super().__init__()
        self.classes, self.expected, self.axes = classes, counts, _axis_names(table)

    def assess(self, evidence: Evidence, expected: Any, tolerances: Tolerances) -> Assessment | None:
        found = super().assess(evidence, expected, tolerances)
        turned = {**expected, "fp": expected["fn"], "fn": expected["fp"]}
        return _named_if_transposed(found, super().assess(evidence, turned, tolerances))


def matrix_asked(
    table: Table, others: Sequence[Table], classes: Classes
) -> SolutionMatrix | SolutionConfusion:
    """`others` are the solution's other matrices."""
    is_confusion = set(map(side_named, _axis_names(table))) == {"true", "predicted"} and holds_counts(table)
    # Rows in another order than a list of names may mean that the notebook has recoded its classes.
    classes = [names for names in classes if _is_in_order(table.rows.labels, names)]
    if is_confusion and table.shape == (2, 2) and not others and (two := _two_classes(table.rows, classes)):
        matrix = read_matrix(table, 0, two)
        if len(matrix.layouts) == 1 and not matrix.faults:
            return SolutionConfusion(table, two, matrix.outcomes())
    return SolutionMatrix(table, others, classes)


def _is_in_order(labels: Sequence[str], names: Sequence[str]) -> bool:
    places = [names.index(name) for name in map(Names(names).named_by, labels) if name in names]
    return places == sorted(places)


def _two_classes(rows: Side, classes: Classes) -> TwoClasses | None:
    """None where nothing says which is the positive class."""
    by_health = {health_named(label): label for label in rows.labels}
    if by_health.keys() == {"ill", "well"}:
        return TwoClasses(by_health["ill"], by_health["well"])
    labels = Names(rows.labels, classes=classes)
    names = labels.named_by("1"), labels.named_by("0")
    if set(names) != set(rows.labels):
        return None
    if class_named(names[0], "positive", "negative"):
        listed = {(names[1], names[0]) for names in classes if len(names) == 2}
        names = listed.pop() if len(listed) == 1 else ("positive", "negative")
    return TwoClasses(*names, coded=True)


def _named_if_transposed(found: Assessment | None, turned: Assessment | None) -> Assessment | None:
    if found and not found.complete and turned and turned.complete:
        return replace(found, share=SLIP_SHARE, problems=(_TRANSPOSED,), diagnoses=("Matrix transposed",))
    return found


def _axis_names(table: Table) -> tuple[str, ...]:
    return tuple(side_of(side) if is_blank(side.name) else side.name for side in (table.rows, table.columns))


def _order(drawn: Side, wanted: Side, names: Names) -> tuple[list[int], Fault | None]:
    """Which of the solution's rows each drawn row is, and why that is uncertain if it is."""
    said, places = list(map(names.named_by, drawn.labels)), list(range(len(wanted.labels)))
    if sorted(said) == sorted(wanted.labels) and len(set(said)) == len(said):
        return [wanted.labels.index(name) for name in said], None
    if not any(drawn.labels):
        return places, _UNLABELLED if any(wanted.labels) else None
    # A large heat map labels only some of its rows.
    pairs = zip(drawn.labels, said, wanted.labels, strict=True)
    odd = [
        label for label, name, own in pairs if label and own and name != own and plain(label) != plain(own)
    ]
    return places, unknown_words(odd[0], "as a row or column") if odd else None
