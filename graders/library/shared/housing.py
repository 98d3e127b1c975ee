"""The housing data: downloaded, made up, or read from an instructor's copy."""

import csv
import io
import math
import re
from pathlib import Path

import graders as g
from graders.common.errors import WorkbookError
from graders.common.text import decoded
from graders.reference.stand_in import stand_in_housing

COLUMNS = (
    "MedInc",
    "HouseAge",
    "AveRooms",
    "AveBedrms",
    "Population",
    "AveOccup",
    "Latitude",
    "Longitude",
    "MedHouseVal",
)
MOST_MEGABYTES = 20
LEAST_ROWS = 50
# No district's median reaches $10 million, so a larger value is in another unit.
_MOST_VALUE = 100
_SEPARATORS = ",;\t|"
_MOST_TITLE_LINES = 20
_GROUPED = re.compile(r"-?[1-9]\d{0,2}([,.'’\s]\d{3})+")


def as_csv(rows: list[list[float]]) -> str:
    """The file that students and the reference will both read."""
    return "\n".join([",".join(COLUMNS), *(",".join(map(repr, row)) for row in rows)]) + "\n"


def rows_of(kind: str) -> list[list[float]]:
    return stand_in_housing().to_numpy().tolist() if kind == "synthetic" else _download()


DATA = g.DataFile("housing.csv", lambda options: as_csv(rows_of(options["housing"])))


def is_stand_in(folder: Path) -> bool:
    return read_housing(folder / DATA.name) == rows_of("synthetic")


def read_housing(file: Path) -> list[list[float]]:
    """The file's rows in their order, with the columns in the order of `COLUMNS`."""
    lines = io.StringIO(_text_of(file), newline=None).readlines()
    try:
        start, separator, header = _find_header(file, lines)
        reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True)
        records = [(start + reader.line_num, cells) for cells in reader if any(map(str.strip, cells))]
    except csv.Error as error:
        raise WorkbookError(f"{file} is not a CSV file: {error}.") from error
    records = [(line, cells) for line, cells in records if _names(cells) != header]
    # No latitude runs into thousands, so a comma in one can only be the decimal mark.
    place = header.index("latitude")
    mark = "," if any("," in cell for _, cells in records for cell in cells[place : place + 1]) else "."
    rows = [_row(f"{file}, line {line}", cells, header, mark) for line, cells in records]
    if len(rows) < LEAST_ROWS:
        raise WorkbookError(f"{file} has {len(rows)} rows of data. The exercise needs at least {LEAST_ROWS}.")
    return rows


def _download() -> list[list[float]]:
    from sklearn.datasets import fetch_california_housing

    try:
        frame = fetch_california_housing(as_frame=True, n_retries=1).frame
    except OSError as error:
        raise WorkbookError(
            f"The California Housing data could not be downloaded ({error}). Give a copy with "
            "`workbook init DIR --housing FILE`, or use made-up data with `--housing synthetic`."
        ) from error
    rows: list[list[float]] = frame[list(COLUMNS)].to_numpy().tolist()
    return rows


def _text_of(file: Path) -> str:
    try:
        if file.stat().st_size > MOST_MEGABYTES * 2**20:
            raise WorkbookError(f"{file} is over {MOST_MEGABYTES} MB. California Housing takes about 2 MB.")
        data = file.read_bytes()
    except OSError as error:
        raise WorkbookError(f"{file} could not be read: {error.strerror}.") from error
    return decoded(data)


def _names(cells: list[str]) -> list[str]:
    return ["".join(filter(str.isalnum, cell)).casefold() for cell in cells]


def _find_header(file: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    candidates = [
        (index, separator, _names(next(csv.reader([line], delimiter=separator, skipinitialspace=True))))
        for index, line in enumerate(lines[:_MOST_TITLE_LINES])
        for separator in _SEPARATORS
    ]
    wanted = set(_names(list(COLUMNS)))
    best = max(candidates, key=lambda candidate: len(wanted & set(candidate[2])), default=(0, ",", []))
    if unclear := [column for column in COLUMNS if best[2].count(column.casefold()) != 1]:
        raise WorkbookError(
            f"{file} needs exactly one column with each of these names: {', '.join(unclear)}. It should hold "
            "`fetch_california_housing(as_frame=True).frame`, saved as CSV."
        )
    return best


def _row(place: str, cells: list[str], header: list[str], mark: str) -> list[float]:
    if any(map(str.strip, cells[len(header) :])):
        raise WorkbookError(f"{place} has {len(cells)} values under {len(header)} column names.")
    by_name = dict(zip(header, cells, strict=False))
    row = [_number(place, column, by_name.get(column.casefold(), "").strip(), mark) for column in COLUMNS]
    if not 0 < row[-1] < _MOST_VALUE:
        raise WorkbookError(
            f"{place} has a MedHouseVal of {row[-1]:g}. It should be in units of $100,000: 2.5 for $250,000."
        )
    return row


def _number(place: str, column: str, cell: str, mark: str) -> float:
    whole, _, decimals = cell.replace("−", "-").partition(mark)
    if _GROUPED.fullmatch(whole):
        whole = re.sub(r"[^\d-]", "", whole)
    try:
        number = float(f"{whole}.{decimals}" if decimals else whole) if "." not in whole else math.nan
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise WorkbookError(f"{place} should have a number under {column}, but it has {cell[:40]!r}.")
    return number
