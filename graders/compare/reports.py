"""Lines up a student's classification report with the expected one."""

import re
from collections.abc import Mapping, Sequence

from graders.compare.expected import ReportRow

KINDS = ("rate", "rate", "rate", "count")  # Precision, recall, F1, support.
_NEGATIONS = {"not", "non", "no"}


def paired_numbers(
    given: Mapping[str, Sequence[float]], expected: Sequence[ReportRow]
) -> list[tuple[str, float | None, float]]:
    """Each expected number with its kind and the student's number for it, which is None if they have none.

    A row that names its class stands for that class. Others go by support, as 0 and 1 can mean either.
    """
    named = {label: _class_named(label, expected) for label in given}
    pairings = sorted(
        (named[label] is None, abs(numbers[-1] - row.support), index, label)
        for label, numbers in given.items()
        for index, row in enumerate(expected)
        if named[label] in (None, index)
    )
    labels: dict[int, str] = {}
    for *_, index, label in pairings:
        if index not in labels and label not in labels.values():
            labels[index] = label
    return [
        (kind, given[labels[index]][column] if index in labels else None, wanted)
        for index, row in enumerate(expected)
        for column, (kind, wanted) in enumerate(zip(KINDS, row.numbers, strict=True))
    ]


def _class_named(label: str, expected: Sequence[ReportRow]) -> int | None:
    words = set(re.findall(r"[^\W\d_]+", label))
    found = [index for index, row in enumerate(expected) if words & set(row.names)]
    if len(found) != 1:
        return None
    return 1 - found[0] if words & _NEGATIONS else found[0]
