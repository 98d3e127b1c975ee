"""Which browser tab has which answer open. In the gradebook, since each TA may run a server of their own."""

import time
from collections.abc import Iterable

from graders.course.gradebook.book import Book
from graders.course.gradebook.mark_log import ensure_marking_tables

LEASE_SECONDS = 300


class Leases:
    """`hold` must be called inside `book.transaction()`."""

    def __init__(self, book: Book, tab: str, who: str) -> None:
        ensure_marking_tables(book)
        self.db, self.tab, self.who = book.db, tab, who

    def of_others(self) -> dict[str, str]:
        """Who holds each answer that another tab has open."""
        rows = self.db.execute(
            "SELECT grade_id, who FROM workbook_lease WHERE tab != ? AND until > ?", [self.tab, time.time()]
        )
        return {row["grade_id"]: row["who"] for row in rows.fetchall()}

    def hold(self, grade_ids: Iterable[str]) -> None:
        """Take those that are free, and let go of all that this tab held before."""
        now = time.time()
        self.db.execute("DELETE FROM workbook_lease WHERE tab = ? OR until <= ?", [self.tab, now])
        self.db.executemany(
            "INSERT OR IGNORE INTO workbook_lease VALUES (?, ?, ?, ?)",
            [(grade_id, self.tab, self.who, now + LEASE_SECONDS) for grade_id in grade_ids],
        )
