"""`nbgrader export`, with the totals of `workbook export`. The stock plugin counts unmarked work as 0."""

from pathlib import Path

from nbgrader.api import Gradebook
from nbgrader.plugins import ExportPlugin

from graders.common.errors import WorkbookError
from graders.common.files import write_atomically
from graders.course.folder import Course
from graders.course.gradebook.book import Book
from graders.course.gradebook.roster import assignment_names
from graders.course.totals import as_csv, total_rows


class TotalsExport(ExportPlugin):
    def export(self, gradebook: Gradebook) -> None:
        destination = Path(self.to or "grades.csv")
        chosen = [str(name) for name in self.assignment]
        try:
            course = Course(Path(self.parent.coursedir.root), self.config)
            with Book(course) as book:
                names = [name for name in assignment_names(book) if not chosen or name in chosen]
                text = as_csv(total_rows(course, book, names, [str(name) for name in self.student]))
        except WorkbookError as error:
            self.parent.fail(str(error))
        self.log.info("Exporting grades to %s", destination)
        write_atomically(destination, text)
