import shutil

import pytest

from tests.lms.platforms import ASSIGNMENT, write_zip
from tests.support import command


class Desk:
    """An instructor in a course folder. Commands run in this process, which is much quicker."""

    def __init__(self, folder):
        self.folder = folder

    def run(self, *arguments, ok=True):
        return command(self.folder, *arguments, ok=ok)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def collect(self, files, roster=None, assignment=ASSIGNMENT, ok=True):
        options = ["--roster", self.write("roster.csv", roster)] if roster else []
        return self.run("collect", assignment, write_zip(self.folder / "in.zip", files), *options, ok=ok)

    def submitted(self, assignment=ASSIGNMENT):
        """The text of every file, by "STUDENT/path"."""
        return {
            f"{folder.parent.name}/{path.relative_to(folder)}": path.read_text(errors="replace")
            for folder in self.folder.glob(f"submitted/*/{assignment}")
            for path in folder.rglob("*")
            if path.is_file()
        }

    def kept(self):
        return sorted(path.read_text() for path in self.folder.glob("attempts/*/*/*/*.ipynb"))

    def copy_to(self, folder):
        leave = shutil.ignore_patterns(".workbook", "release", "solutions", "housing.csv")
        return Desk(shutil.copytree(self.folder, folder / "course", ignore=leave))


@pytest.fixture(scope="package")
def empty_desk(new_course):
    return Desk(new_course())


@pytest.fixture
def desk(empty_desk, tmp_path):
    """A course to collect into, but not to grade."""
    return empty_desk.copy_to(tmp_path)
