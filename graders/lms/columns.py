"""The grade columns of each platform's sheet, their maximums, and what may stay beside them."""

import re
from dataclasses import dataclass, replace

from graders.common.errors import WorkbookError
from graders.common.tables import Table
from graders.lms.identity import Platform, folded, squashed
from graders.lms.roster import Roster

_CANVAS = re.compile(r"(.*?)\s*[(（](\d+)[)）]", re.DOTALL)
_BLACKBOARD = re.compile(r"(.*?)\s*(?:\[([^\[\]]*)\])?\s*(?:\|\s*(\d+))?", re.DOTALL)
_BLACKBOARD_COMMENTS = ("gradingnotes", "notesformat", "feedbacktolearner", "feedbackformat")
_BRIGHTSPACE = re.compile(r"(.*?)\s+Points Grade\s*(?:<(.*)>)?", re.IGNORECASE | re.DOTALL)
_BRIGHTSPACE_KEPT = ("orgdefinedid", "username", "endoflineindicator")
_NUMBER = r"\d(?:[\d.,'\s]*\d)?"


@dataclass(frozen=True)
class Column:
    at: int
    title: str  # Empty on Moodle, whose worksheet belongs to one assignment.
    key: str  # What the platform knows it by.
    maximum: str  # As written.
    fault: str = ""  # Why it can take no marks.
    capped: bool = False  # The platform takes no mark above the maximum.


def grade_columns(sheet: Roster) -> list[Column]:
    finders = {
        Platform.CANVAS: _canvas,
        Platform.MOODLE: _moodle,
        Platform.BLACKBOARD: _blackboard,
        Platform.BRIGHTSPACE: _brightspace,
    }
    table = sheet.table
    if sheet.platform == Platform.MOODLE:
        table = replace(table, rows=[listing.row for listing in sheet.listings])
    columns = finders[sheet.platform](table) if sheet.platform in finders else []
    if not columns:
        raise WorkbookError(
            f"{sheet.table.path} has no grade column of Canvas, Moodle, Blackboard or Brightspace. "
            "Create the assignment on the platform, and download its sheet "
            "(on Moodle, the assignment's grading worksheet)."
        )
    return columns


def kept_columns(sheet: Roster, filled: list[Column]) -> list[int]:
    """Any other grade column would bring its old values back when the sheet is uploaded."""
    header = sheet.table.header
    ours = {column.at for column in filled}
    if sheet.platform == Platform.BRIGHTSPACE:
        return [at for at, name in enumerate(header) if at in ours or squashed(name) in _BRIGHTSPACE_KEPT]
    dropped = {column.at for column in grade_columns(sheet)} - ours
    for at, name in enumerate(header):
        if sheet.platform == Platform.CANVAS and at not in ours and squashed(name).startswith("override"):
            dropped.add(at)
        if (
            sheet.platform == Platform.BLACKBOARD
            and squashed(name) in _BLACKBOARD_COMMENTS
            and at - 1 in dropped
        ):
            dropped.add(at)
    return [at for at in range(len(header)) if at not in dropped]


def read_number(text: str) -> float | None:
    """With a decimal point or comma. None for anything else, and for 1,000, which is 1 or a thousand."""
    text = re.sub(r"[\s']", "", folded(text))
    if re.fullmatch(r"\d(\.\d+)?e[-+]?0?\d", text, re.ASCII):
        return float(text)
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
        return None
    if found := re.fullmatch(r"(\d{1,9}|\d{1,3}(?:([.,])\d{3})+)(?:(?!\2)[.,](\d+))?", text, re.ASCII):
        return float(f"{re.sub('[.,]', '', found[1])}.{found[3] or 0}")
    return None


def maximum_of(column: Column, table: Table) -> float:
    heading = table.header[column.at]
    if column.fault:
        raise WorkbookError(f"The column {heading!r} of {table.path} can take no marks: {column.fault}.")
    if not (maximum := read_number(column.maximum)):
        raise WorkbookError(
            f"Marks cannot be scaled to the column {heading!r} of {table.path}: its maximum, "
            f"{column.maximum!r}, is missing, zero or can be read two ways. Set its points on the platform "
            "and download the sheet again."
        )
    return maximum


def _canvas(table: Table) -> list[Column]:
    labelled = (
        row for row in table.rows[:3] if any(squashed(cell) == "pointspossible" for cell in row.cells)
    )
    points = next(labelled, None)
    columns = []
    for at, heading in enumerate(table.header):
        maximum = points.cells[at].strip() if points else ""
        if (found := _CANVAS.fullmatch(heading.strip())) and "read only" not in maximum.lower():
            cells = {row.cells[at].strip().upper() for row in table.rows if points and row.line > points.line}
            fault = (
                "it shows N/A, as an anonymous assignment does until it is posted" if cells == {"N/A"} else ""
            )
            fault = fault if points else "the sheet has no 'Points Possible' row. Download it again"
            columns.append(Column(at, found[1], found[2], maximum, fault))
    return columns


def _moodle(table: Table) -> list[Column]:
    headings = [squashed(heading) for heading in table.header]
    at = headings.index("grade") if "grade" in headings else _before_the_maximum(table)
    if at is None:
        return []
    limit = headings.index("maximumgrade") if "maximumgrade" in headings else at + 1
    maximums = {row.cells[limit].strip() for row in table.rows if limit < len(headings)} - {""}
    fault = ""
    if "scale" in headings:
        fault = "the assignment is graded on a scale. Set its grade type to points"
    elif len({read_number(maximum) for maximum in maximums}) > 1:
        fault = f"its rows give different maximums ({', '.join(sorted(maximums)[:3])})"
    elif "identifier" in headings and "lastmodifiedgrade" not in headings:
        fault = "Moodle needs the column 'Last modified (grade)'. Download the worksheet again"
    return [Column(at, "", "", min(maximums, default=""), fault, capped=True)]


def _before_the_maximum(table: Table) -> int | None:
    """In any language, the grade stands before a column that has one decimal number all the way down."""
    for at in reversed(range(2, len(table.header))):
        cells = {row.cells[at].strip() for row in table.rows}
        if len(cells) == 1 and re.fullmatch(r"\d+[.,]\d+", cells.pop()):
            return at - 1
    return None


def _blackboard(table: Table) -> list[Column]:
    columns = []
    for at, heading in enumerate(table.header):
        found = _BLACKBOARD.fullmatch(heading.strip())
        if not found or not (found[2] or found[3]):
            continue
        points = re.search(rf":\s*({_NUMBER})\s*(.*)", found[2] or "")
        fault = ""
        if not found[3]:
            fault = (
                "its heading has lost its |number, so Blackboard would make a new column. Download it again"
            )
        elif "up to" in (found[2] or "").lower():
            fault = "it is calculated from other columns"
        elif points and squashed(points[2]) in ("percentage", "letter", "text", "completeincomplete"):
            fault = f"it is shown as {points[2]}. Set its primary display to Score and download it again"
        columns.append(Column(at, found[1], found[3] or "", points[1] if points else "", fault))
    return columns


def _brightspace(table: Table) -> list[Column]:
    headings = {squashed(heading) for heading in table.header}
    fault = (
        "" if headings & {"orgdefinedid", "username"} else "the sheet has neither OrgDefinedId nor Username"
    )
    columns = []
    for at, heading in enumerate(table.header):
        if found := _BRIGHTSPACE.fullmatch(heading.strip()):
            points = re.search(r"Max ?Points:\s*([\d.,]*\d)", found[2] or "", re.IGNORECASE)
            columns.append(Column(at, found[1], squashed(found[1]), points[1] if points else "", fault))
    return columns
