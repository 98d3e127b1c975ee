"""What the gradebook knows of releases: which assignments have a key, and who has which version."""

from collections.abc import Mapping
from dataclasses import dataclass

from graders.course.gradebook import decisions
from graders.course.gradebook.book import Book
from graders.course.gradebook.decisions import Action

_TABLES = """
CREATE TABLE IF NOT EXISTS workbook_key (assignment TEXT PRIMARY KEY);
CREATE TABLE IF NOT EXISTS workbook_dealt (student_id TEXT PRIMARY KEY, version TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS workbook_version (
    assignment TEXT, student_id TEXT, judged TEXT, doubted TEXT, PRIMARY KEY (assignment, student_id))
"""


@dataclass(frozen=True)
class StudentVersion:
    """Each is a version's name, or empty."""

    dealt: str = ""  # What the student was given.
    judged: str = ""  # What their work was last judged by.
    doubted: str = ""  # What it seems to be on instead, while that awaits a person.
    accepted: str = ""  # What a person has settled on.


class Releases:
    def __init__(self, book: Book) -> None:
        self.book, self.db = book, book.db
        book.ensure_tables("releases", _TABLES)

    def had_key(self, assignment: str) -> bool:
        return bool(
            self.db.execute("SELECT 1 FROM workbook_key WHERE assignment = ?", [assignment]).fetchone()
        )

    def note_key(self, assignment: str) -> None:
        self.db.execute("INSERT OR IGNORE INTO workbook_key VALUES (?)", [assignment])

    def dealt(self) -> dict[str, str]:
        return dict(map(tuple, self.db.execute("SELECT student_id, version FROM workbook_dealt")))

    def deal(self, versions: Mapping[str, str]) -> None:
        with self.book.transaction() as db:
            db.executemany("INSERT OR REPLACE INTO workbook_dealt VALUES (?, ?)", versions.items())

    def version(self, assignment: str, student: str) -> StudentVersion:
        row = self.db.execute(
            """SELECT dealt.version, judged, doubted FROM (SELECT :student AS student_id)
            LEFT JOIN workbook_dealt AS dealt USING (student_id)
            LEFT JOIN (SELECT * FROM workbook_version WHERE assignment = :assignment) USING (student_id)""",
            {"student": student, "assignment": assignment},
        ).fetchone()
        made = decisions.in_force(self.db, Action.ACCEPT_VERSION, student=student, assignment=assignment)
        dealt, judged, doubted = (name or "" for name in row)
        return StudentVersion(dealt, judged, doubted, made[-1].details["version"] if made else "")

    def note_judged(self, assignment: str, student: str, judged: str, doubted: str) -> None:
        self.db.execute(
            "INSERT OR REPLACE INTO workbook_version VALUES (?, ?, ?, ?)",
            [assignment, student, judged, doubted],
        )
