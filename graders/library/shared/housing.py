"""The housing data: downloaded, made up, or read from an instructor's copy."""

import math
import re
from pathlib import Path
from typing import Any

import graders as g

from .recipes import Forest, Split
from .stand_in import stand_in_housing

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
TARGET = COLUMNS[-1]
LEAST_ROWS = 50
# No district's median reaches $10 million, so a larger value is in another unit.
_MOST_VALUE = 100
_WANTED = "It should hold `fetch_california_housing(as_frame=True).frame`, saved as CSV."
_GROUPED = re.compile(r"-?[1-9]\d{0,2}([,.'’\s]\d{3})+")


def as_csv(rows: list[list[float]]) -> str:
    """The file that students and the reference will both read."""
    return "\n".join([",".join(COLUMNS), *(",".join(map(repr, row)) for row in rows)]) + "\n"


def rows_of(kind: str) -> list[list[float]]:
    return stand_in_housing().to_numpy().tolist() if kind == "synthetic" else _download()


DATA = g.DataFile("housing.csv", lambda options: as_csv(rows_of(options["housing"])))


@g.remembered
def facts(file: Path) -> Any:
    """The number of rows, the target's total, and whether they are the made-up ones."""
    rows = read_housing(file)
    return [len(rows), round(sum(row[-1] for row in rows)), rows == rows_of("synthetic")]


@g.remembered
def held_out(file: Path, model: Forest, split: Split) -> Any:
    """The actual and the predicted values of the test rows."""
    import pandas as pd

    table = pd.read_csv(file)  # As the notebook reads it, to the last digit.
    features, values = table.drop(columns=TARGET), table[TARGET]
    [(train, test)] = split.parts(features, values)
    fitted = model.build().fit(features.iloc[train], values.iloc[train])
    return [values.iloc[test], fitted.predict(features.iloc[test])]


def read_housing(file: Path) -> list[list[float]]:
    """The file's rows in their order, with the columns in the order of `COLUMNS`."""
    wanted = _names(list(COLUMNS))
    try:
        table = g.read_table(file, lambda cells: len(set(wanted) & set(_names(cells))), _WANTED)
    except OSError as error:
        raise g.WorkbookError(f"{file} could not be read: {error.strerror}.") from error
    header = _names(table.header)
    if unclear := [column for column in COLUMNS if header.count(column.casefold()) != 1]:
        raise g.WorkbookError(
            f"{file} needs exactly one column with each of these names: {', '.join(unclear)}. {_WANTED}"
        )
    # No latitude runs into thousands, so a comma in one can only be the decimal mark.
    mark = "," if any("," in row.cells[header.index("latitude")] for row in table.rows) else "."
    rows = [_row(f"{file}, line {row.line}", row.cells, header, mark) for row in table.rows]
    if len(rows) < LEAST_ROWS:
        raise g.WorkbookError(
            f"{file} has {len(rows)} rows of data. The exercise needs at least {LEAST_ROWS}."
        )
    return rows


def _download() -> list[list[float]]:
    from sklearn.datasets import fetch_california_housing

    try:
        frame = fetch_california_housing(as_frame=True, n_retries=1).frame
    except OSError as error:
        raise g.WorkbookError(
            f"The California Housing data could not be downloaded ({error}). Give a copy with "
            "`workbook init DIR --housing FILE`, or use made-up data with `--housing synthetic`."
        ) from error
    rows: list[list[float]] = frame[list(COLUMNS)].to_numpy().tolist()
    return rows


def _names(cells: list[str]) -> list[str]:
    return ["".join(filter(str.isalnum, cell)).casefold() for cell in cells]


def _row(place: str, cells: list[str], header: list[str], mark: str) -> list[float]:
    by_name = dict(zip(header, cells, strict=False))
    row = [_number(place, column, by_name.get(column.casefold(), "").strip(), mark) for column in COLUMNS]
    if not 0 < row[-1] < _MOST_VALUE:
        raise g.WorkbookError(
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
        raise g.WorkbookError(f"{place} should have a number under {column}, but it has {cell[:40]!r}.")
    return number
