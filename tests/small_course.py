"""A course of an exercise or two, whose commands run in the test's own process. That spares seconds each."""

import json
import shutil
import tarfile
from pathlib import Path

from graders.course.folder import CONFIG_FILE, Course
from graders.grading.runner.confine import why_unavailable
from graders.scheme.cells import read_notebook
from tests import support

SWAPPED = {
    "ex29_2_counts": "tp, fp, fn, tn = 5, 3, 2, 10",
    "ex29_2_metrics": "accuracy, precision, recall, f1 = 15 / 20, 5 / 8, 5 / 7, 2 / 3",
}


class SmallCourse:
    def __init__(self, root: Path):
        self.root = root

    @classmethod
    def create(cls, root, gradebook):
        root.mkdir(parents=True)
        lines = ["from graders.nbg.wiring import connect", "c = get_config()", "connect(c)"]
        lines += ['c.Workbook.housing = "synthetic"', f"c.Workbook.unconfined = {bool(why_unavailable())}"]
        (root / CONFIG_FILE).write_text("\n".join(lines))
        (root / "gradebook.db").write_bytes(gradebook)
        return cls(root)

    @classmethod
    def unpack(cls, archive, root):
        with tarfile.open(archive) as stored:
            stored.extractall(root, filter="data")
        return cls(root).configure(f"c.Workbook.unconfined = {bool(why_unavailable())}")

    def copy_to(self, folder):
        return SmallCourse(shutil.copytree(self.root, folder / "course"))

    def __truediv__(self, name):
        return self.root / name

    @property
    def course(self):
        return Course(self.root)

    def run(self, *arguments, ok=True):
        return support.command(self.root, *arguments, ok=ok)

    def configure(self, *lines):
        support.configure(self.root, *lines)
        return self

    def set(self, **assignments):
        return self.configure(f"c.Workbook.assignments = {assignments!r}")

    def notebook(self, step, assignment, version=""):
        return read_notebook(next((self.root / step / assignment / version).glob("*.ipynb")))

    def edit(self, assignment, change):
        """`change` takes the source notebook, and changes it in place."""
        path = next((self.root / "source" / assignment).glob("*.ipynb"))
        notebook = read_notebook(path)
        change(notebook)
        path.write_text(json.dumps(notebook))

    def hand_in(self, student, assignment, answers=None, *, solved=False):
        return support.hand_in(self.root, student, assignment, answers, solved=solved)

    def marks(self, student, assignment=None):
        return support.marks_of(self.root, student, assignment)

    def scores(self, student, assignment=None):
        return {item: mark.score for item, mark in self.marks(student, assignment).items()}


def replace_in(path, old, new):
    text = path.read_text()
    assert old in text, f"{old!r} is not in {path}"
    path.write_text(text.replace(old, new))
