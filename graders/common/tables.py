"""Reads and writes the delimited text that rosters and grade sheets come in."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from graders.common.errors import WorkbookError
from graders.common.text import decoded

MOST_MB = 20
_MOST_TITLE_ROWS = 30
_DELIMITERS = ",;\t|"
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]  # As many as the header has.


@dataclass(frozen=True)
class Table:
    path: Path
    header: list[str]
    rows: list[Row]
    delimiter: str
    encoding: str
    newline: str
    quoted: bool  # Every cell is, as in Blackboard's sheets.

    def dumps(self, rows: Iterable[Sequence[str]]) -> bytes:
        """Other rows, in this table's dialect."""
        text = io.StringIO()
        csv.writer(
            text,
            delimiter=self.delimiter,
            lineterminator=self.newline,
            quoting=csv.QUOTE_ALL if self.quoted else csv.QUOTE_MINIMAL,
        ).writerows(rows)
        return text.getvalue().encode(self.encoding)


def read_table(path: Path, header_score: Callable[[list[str]], int], wanted: str) -> Table:
    """The header is the row that scores highest, under any delimiter. Titles above it are left out."""
    if path.stat().st_size > MOST_MB * 1e6:
        raise WorkbookError(
            f"{path} is larger than {MOST_MB} MB, which is too large to be the file that is wanted."
        )
    data = path.read_bytes()
    if data.startswith(_WORKBOOK_SIGNATURES):
        raise WorkbookError(f"{path} is an Excel workbook or a zip. Download or save the sheet as CSV.")
    text = decoded(data)
    lines = io.StringIO(text, newline="").readlines()
    if not text.strip():
        raise WorkbookError(f"{path} is empty.")

    def score(choice: tuple[int, str]) -> int:
        start, delimiter = choice
        return header_score(next(csv.reader([lines[start][:100_000]], delimiter=delimiter), []))

    starts = [at for at, line in enumerate(lines) if line.strip()][:_MOST_TITLE_ROWS]
    start, delimiter = best = max(((at, each) for at in starts for each in _DELIMITERS), key=score)
    if not score(best):
        raise WorkbookError(f"{path} has no header row with the columns that are needed. {wanted}")
    header, rows = _rows(path, lines, start, delimiter)
    boms = {codecs.BOM_UTF8: "utf-8-sig", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
    # Platforms want UTF-8, which Excel takes for Windows-1252 again unless a byte-order mark comes first.
    unmarked = "utf-8" if text.encode(errors="replace") == data else "utf-8-sig"
    return Table(
        path,
        header,
        rows,
        delimiter,
        encoding=next((name for bom, name in boms.items() if data.startswith(bom)), unmarked),
        newline="\r\n" if lines[start].endswith("\r\n") else "\n",
        quoted=bool(re.fullmatch(rf'("[^"]*"[{delimiter}]?)+\s*', lines[start][:100_000])),
    )


def _rows(path: Path, lines: list[str], start: int, delimiter: str) -> tuple[list[str], list[Row]]:
    csv.field_size_limit(max(csv.field_size_limit(), MOST_MB * 10**6))  # Moodle puts online text in a cell.
    reader = csv.reader(lines[start:], delimiter=delimiter, strict=True)
    rows = []
    line = start + 1
    try:
        header = next(reader)
        while not header[-1].strip():
            header.pop()
        line = start + reader.line_num + 1
        for cells in reader:
            if any(cell.strip() for cell in cells[len(header) :]):
                raise WorkbookError(
                    f"Line {line} of {path} has more cells than the header. "
                    f"Put quotes around any cell that holds {delimiter!r}."
                )
            if any(cell.strip() for cell in cells) and cells[: len(header)] != header:
                rows.append(Row(line, (cells + [""] * len(header))[: len(header)]))
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise WorkbookError(f"Line {line} of {path} cannot be read: {error}. Check its quotes.") from error
    return header, rows
