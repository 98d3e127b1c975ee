"""Finds marks that belong to work which has since been replaced."""

from graders.course.folder import Course
from graders.course.gradebook.book import Book
from graders.course.gradebook.writer import stored_digests
from graders.grading.folders import read_folder


def outdated(course: Course, book: Book, assignment: str) -> set[str]:
    """The students whose folder in submitted/ is not what was last graded, or was never graded."""
    found = set()
    for folder in course.submitted.glob("[!.]*"):
        if (folder / assignment).is_dir():
            graded = {one.work for one in stored_digests(book, folder.name, assignment).values()}
            if graded != {read_folder(folder / assignment).stamped_digest}:
                found.add(folder.name)
    return found
