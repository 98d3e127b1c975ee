"""Reads the class rows of a `classification_report`, given as text, a dict or a DataFrame."""

from __future__ import annotations

import re
from typing import Any

from .forms import is_number, normalise, pairs_of

COLUMNS = ("precision", "recall", "f1 score", "support")
_NUMBER = r"(\d{1,9}(?:\.\d{1,20})?)"
_ROW = re.compile(rf"(.+?) {_NUMBER} {_NUMBER} {_NUMBER} {_NUMBER}")


def read_report(given: Any) -> dict[str, list[float]]:
    """Each class's precision, recall, F1 and support, by its label. Empty when this is no report."""
    rows = _from_text(given) if isinstance(given, str) else _from_mapping(given)
    return {name: row for name, row in rows.items() if name != "accuracy" and not name.endswith(" avg")}


def _from_text(text: str) -> dict[str, list[float]]:
    matches = (_ROW.fullmatch(" ".join(line[:300].split())) for line in text.splitlines())
    return {normalise(row[1]): [float(number) for number in row.groups()[1:]] for row in matches if row}


def _from_mapping(given: Any) -> dict[str, list[float]]:
    cells: dict[str, dict[str, float]] = {}
    for outer, line in pairs_of(given) or []:
        for inner, number in pairs_of(line) or []:
            row, column = normalise(outer), normalise(inner)
            if row in COLUMNS:
                row, column = column, row
            if is_number(number):
                cells.setdefault(row, {})[column] = number
    return {name: [row[c] for c in COLUMNS] for name, row in cells.items() if set(COLUMNS) <= set(row)}
