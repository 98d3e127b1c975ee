"""Saves the whole cells at the start of a notebook that was cut off."""

import json
import re
from typing import Any

from graders.scheme.cells import Notebook

_CELLS_BEGIN = re.compile(r'"cells"\s*:\s*\[\s*')
_BETWEEN_CELLS = re.compile(r"\s*,?\s*")


def whole_cells(data: bytes) -> list[Any]:
    """The cells before the first one that cannot be read."""
    text = data.decode(json.detect_encoding(data), errors="replace")
    decoder, cells = json.JSONDecoder(strict=False), []
    gap = _CELLS_BEGIN.search(text)
    while gap:
        try:
            cell, end = decoder.raw_decode(text, gap.end())
        except (ValueError, RecursionError):
            break
        cells.append(cell)
        gap = _BETWEEN_CELLS.match(text, end)
    return cells


def flag_lost_cells(notebook: Notebook, lost_ids: set[str], cause: str) -> None:
    """Tell the judge which cells are blank only because the file lacks them."""
    for cell in notebook["cells"]:
        if cell["metadata"].get("nbgrader", {}).get("grade_id") in lost_ids:
            cell["metadata"].setdefault("workbook", {})["lost"] = cause
