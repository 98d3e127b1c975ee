"""Finds marks that belong to work which has since been replaced."""

from functools import lru_cache
from pathlib import Path

from graders.course.folder import Course
from graders.course.gradebook.book import Book
from graders.course.gradebook.writer import stored_digests
from graders.grading.folders import files_in, read_folder


def outdated(course: Course, book: Book, assignment: str) -> set[str]:
    """The students whose folder in submitted/ is not what was last graded, or was never graded."""
    students = (folder.name for folder in course.submitted.glob("[!.]*"))
    return {student for student in students if is_outdated(course, book, student, assignment)}


def is_outdated(course: Course, book: Book, student: str, assignment: str) -> bool:
    folder = course.submitted / student / assignment
    if not folder.is_dir():
        return False
    # Unlike a file's other times, the time of its last change cannot be copied or set back.
    stamps = tuple(
        (name, (found := path.stat()).st_ctime_ns, found.st_size) for name, path in files_in(folder).items()
    )
    return {one.work for one in stored_digests(book, student, assignment).values()} != {
        _digest(folder, stamps)
    }


@lru_cache(maxsize=50_000)
def _digest(folder: Path, stamps: object) -> str:
    """The marking page asks again and again, and reading a whole class's files takes seconds."""
    return read_folder(folder).stamped_digest
