"""Tells whether an answer is one that a student has given before, and so which marks belong to it.

An answer keeps its digest for as long as a TA would see the same thing. Marks, and their log, hang on that.
"""

import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import astuple, replace

from graders.common.errors import WorkbookError
from graders.common.files import digest
from graders.common.results import Answers, Judged
from graders.course.gradebook.book import Book
from graders.grading.seen import Seen, seen_in
from graders.scheme.cells import read_notebook

Place = tuple[str, str, str]  # Student, assignment and notebook.

_WITHOUT_RECORD = """
SELECT notebook.name AS notebook, run.work_digest FROM submitted_assignment AS handed
JOIN assignment ON assignment.id = handed.assignment_id
JOIN submitted_notebook AS copy ON copy.assignment_id = handed.id
JOIN notebook ON notebook.id = copy.notebook_id
JOIN workbook_run AS run ON run.notebook_id = copy.id
WHERE handed.student_id = :student AND assignment.name = :assignment AND NOT EXISTS (
    SELECT 1 FROM workbook_answer
    WHERE student_id = :student AND assignment = :assignment AND notebook = notebook.name)
"""


def with_lasting_digests(
    db: sqlite3.Connection, place: Place, items: Sequence[Judged], seen: Mapping[str, Seen], work: str
) -> list[Judged]:
    """Give each answer the digest that it had before, if it is known. `work` is the digest of the files."""
    rows = db.execute(
        "SELECT * FROM workbook_answer WHERE (student_id, assignment, notebook) = (?, ?, ?)", place
    )
    known: dict[str, list[sqlite3.Row]] = {}
    for row in rows.fetchall():
        known.setdefault(row["item"], []).append(row)
    renamed = []
    for judged in items:
        if (now := seen.get(judged.item)) is not None:
            earlier = known.get(judged.item, [])
            same = [row for row in earlier if _is_same(row, judged, now, work)]
            same.sort(key=lambda row: _seen(row) != now)
            is_taken = any(row["answer_digest"] == judged.answer_digest for row in earlier)
            fresh = digest(astuple(now), len(earlier)) if is_taken else judged.answer_digest
            judged = replace(judged, answer_digest=same[0]["answer_digest"] if same else fresh)
            if not same or _seen(same[0]) != now or same[0]["files"]:
                _store(db, place, judged.item, judged.answer_digest, now, "")
        renamed.append(judged)
    return renamed


def record_old_answers(book: Book, student: str, assignment: str) -> None:
    """For work that 0.1.0 graded, read what TAs saw from autograded/, before a regrade replaces it.

    Such an answer is also the same while the files are, however today's software repairs and reads them.
    """
    for run in book.db.execute(_WITHOUT_RECORD, {"student": student, "assignment": assignment}).fetchall():
        name = run["notebook"]
        marks = book.marks(assignment, student=student)
        digests = {
            mark.item: mark.answer_digest for mark in marks if mark.notebook == name and mark.answer_digest
        }
        path = Answers.path(book.course.autograded, student, assignment, name).with_name(f"{name}.ipynb")
        seen = {}
        with suppress(FileNotFoundError, WorkbookError):
            seen = seen_in(read_notebook(path), digests, "", "")
        with book.transaction() as db:
            for item, answer_digest in digests.items():
                _store(
                    db,
                    (student, assignment, name),
                    item,
                    answer_digest,
                    seen.get(item, Seen("")),
                    run["work_digest"],
                )


def _is_same(row: sqlite3.Row, judged: Judged, now: Seen, work: str) -> bool:
    if row["files"] and row["files"] == work:
        return True
    return (
        _seen(row).is_same_answer(now) if row["cells"] else bool(row["answer_digest"] == judged.answer_digest)
    )


def _seen(row: sqlite3.Row) -> Seen:
    return Seen(row["cells"], row["result"], row["code"])


def _store(
    db: sqlite3.Connection, place: Place, item: str, answer_digest: str, seen: Seen, files: str
) -> None:
    values = [*place, item, answer_digest, *astuple(seen), files]
    db.execute("INSERT OR REPLACE INTO workbook_answer VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", values)
