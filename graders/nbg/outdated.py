"""Finds marks that belong to work which has since been replaced."""

from graders.course import Course
from graders.folders import TIMESTAMP_FILE, files_digest, files_in, with_timestamp
from graders.nbg.book import Book
from graders.nbg.writer import stored_keys


def outdated(course: Course, book: Book, assignment: str) -> set[str]:
    """The students whose folder in submitted/ is not what was last graded, or was never graded."""
    found = set()
    for folder in course.submitted.glob("[!.]*"):
        if (folder / assignment).is_dir():
            files = files_in(folder / assignment)
            stamp = files.pop(TIMESTAMP_FILE, None)
            graded = {keys.work for keys in stored_keys(book, folder.name, assignment).values()}
            if graded != {with_timestamp(files_digest(files), stamp)}:
                found.add(folder.name)
    return found
