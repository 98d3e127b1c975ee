"""Made-up downloads and sheets, laid out as each platform lays them out."""

import csv
import io
import zipfile
from dataclasses import dataclass
from datetime import datetime

ASSIGNMENT = "a_concepts"
FILE = f"{ASSIGNMENT}.ipynb"


@dataclass(frozen=True)
class Learner:
    number: int
    first: str
    last: str
    username: str


ON_TIME = Learner(4101, "Prompt", "Tester", "on_time")
LATE = Learner(4102, "Tärdy", "O'Tester", "late")
AGAIN = Learner(4103, "再", "提出", "again")
UNMARKED = Learner(4104, "Prose", "Tester", "unmarked")
ABSENT = Learner(4105, "Absent", "Tester", "absent")
CLASS = [ON_TIME, LATE, AGAIN, UNMARKED, ABSENT]
DUE = datetime(2026, 1, 31, 23, 59)


def write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def zipped(files):
    return write_zip(io.BytesIO(), files).getvalue()


def as_text(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


class Canvas:
    key, column, encoding, delimiter = "SIS Login ID", "Workbook A: Concepts (771)", "utf-8-sig", ","

    def files(self, who, when, content):
        name = f"{who.last}{who.first}".lower().replace("'", "")
        return {f"{name}_{'LATE_' * (when > DUE)}{who.number}_{when:%m%d%H}_{ASSIGNMENT}-1.ipynb": content}

    def rows(self, marks, times):
        return [
            [
                "Student",
                "ID",
                "SIS Login ID",
                "Section",
                "Notes",
                "Midterm (770)",
                self.column,
                "Final Score",
            ],
            ["", "", "", "", "", "Manual Posting", "", ""],
            ["    Points Possible", "", "", "", "", "50.00", "90.00", "(read only)"],
            *(
                [f"{s.last}, {s.first}", s.number, s.username, "A", "", "41", marks.get(s, ""), "82"]
                for s in CLASS
            ),
        ]


class Moodle:
    key, column, encoding, delimiter = "Email address", "Grade", "utf-8-sig", ","

    def files(self, who, when, content):
        return {f"{who.first} {who.last}_{who.number}_assignsubmission_file/{FILE}": content}

    def rows(self, marks, times):
        header = ["Identifier", "Full name", "Email address", "Status", "Grade", "Maximum Grade"]
        header += ["Grade can be changed", "Last modified (submission)", "Last modified (grade)"]
        return [
            [*header, "Feedback comments"],
            *(
                [
                    *(
                        f"Participant {s.number}",
                        f"{s.first} {s.last}",
                        f"{s.username}@example.org",
                        "Submitted",
                    ),
                    *(marks.get(s, ""), "90.00", "Yes"),
                    *(f"{times[s]:%A, %d %B %Y, %I:%M %p}" if s in times else "-", "-", "- see me, please"),
                ]
                for s in CLASS
            ),
        ]


class Blackboard:
    key, column, encoding, delimiter = "Username", "Work_book 1 [Total Pts: 90 Score] |552", "utf-16", "\t"

    def files(self, who, when, content):
        stem = f"Work_book 1_{who.username}_attempt_{when:%Y-%m-%d-%H-%M-%S}"
        receipt = f"Name: {who.first} {who.last} ({who.username})\r\nAssignment: Work_book 1\r\n"
        receipt += f"Date Submitted: {when:%A, %B %d, %Y %I:%M:%S %p} EST\r\n\r\n"
        receipt += f"Files:\r\n\tOriginal filename: {FILE}\r\n\tFilename: {stem}_{FILE}\r\n"
        return {f"{stem}.txt": receipt, f"{stem}_{FILE}": content}

    def rows(self, marks, times):
        return [
            [
                "Last Name",
                "First Name",
                "Username",
                "Student ID",
                "Midterm [Total Pts: 50] |551",
                self.column,
            ],
            *([s.last, s.first, s.username, f"00{s.number}", "41", marks.get(s, "")] for s in CLASS),
        ]


class Brightspace:
    key, encoding, delimiter = "Username", "utf-8", ","
    column = "a_concepts Points Grade <Numeric MaxPoints:90 Weight:10>"

    def files(self, who, when, content):
        clock = f"{when:%b} {when.day}, {when:%Y} {when.hour % 12 or 12}{when:%M %p}"
        return {f"{who.number}-88 - {who.first} {who.last} - {clock}/{FILE}": content, "index.html": "<html>"}

    def rows(self, marks, times):
        other = "Midterm Points Grade <Numeric MaxPoints:50>"
        return [
            [
                "OrgDefinedId",
                "Username",
                "Last Name",
                "First Name",
                other,
                self.column,
                "End-of-Line Indicator",
            ],
            *(
                [f"#9{s.number}", f"#{s.username}", s.last, s.first, "41", marks.get(s, ""), "#"]
                for s in CLASS
            ),
        ]


PLATFORMS = [Canvas(), Moodle(), Blackboard(), Brightspace()]


def write_sheet(path, platform, rows):
    path.write_bytes(as_text(rows, delimiter=platform.delimiter).encode(platform.encoding))
    return path


def read_sheet(path, platform):
    """Rows by username."""
    text = io.StringIO(path.read_bytes().decode(platform.encoding), newline="")
    rows = csv.DictReader(text, delimiter=platform.delimiter)
    return {row[platform.key].strip("#").partition("@")[0]: row for row in rows if row[platform.key]}
