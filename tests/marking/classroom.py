"""Runs a notebook's cells in this process and judges what they leave, with no runner or gradebook."""

import contextlib
import io
import warnings
from functools import cache
from types import SimpleNamespace

import numpy as np
from matplotlib import pyplot
from threadpoolctl import threadpool_limits

from graders.common.fit_store import FitStore
from graders.common.results import Drawing, Evidence
from graders.common.settings import Tolerances
from graders.grading.judge import judge
from graders.grading.runner.method_recorder import MethodRecorder
from graders.kit.answers import read_answers
from graders.kit.figures import FigureRecorder
from graders.scheme.cells import Role, role, workbook_info
from tests.shipped import assignment_names, build_source, items_of

ITEMS = {name: item for assignment in assignment_names() for name, item in items_of(assignment).items()}
ASSIGNMENT_OF = {name: assignment for assignment in assignment_names() for name in items_of(assignment)}


def answered(item, **names):
    return Evidence(read_answers(ITEMS[item].spec(), names))


def figures_of(draw):
    recorder = FigureRecorder(render=False)
    recorder.install()
    try:
        draw()
        return tuple(Drawing(snapshot.description) for snapshot in recorder.drain())
    finally:
        pyplot.close("all")
        recorder.uninstall()


class Classroom:
    def __init__(self, course):
        self.course = course
        self.data = course.source / "b_applied"
        self.cells = cache(lambda assignment: build_source(course, assignment)["cells"])
        self.solved = cache(lambda assignment: self.run(self.solutions(assignment)))

    def answer_cells(self, assignment):
        return {workbook_info(c)["item"]: c for c in self.cells(assignment) if role(c) == Role.ANSWER}

    def solutions(self, assignment):
        return {item: cell["source"] for item, cell in self.answer_cells(assignment).items()}

    def solution(self, item, *changes):
        """An item's solution, with each (old, new) text replaced."""
        code = self.solutions(ASSIGNMENT_OF[item])[item]
        for old, new in changes:
            assert old in code, f"{old!r} is not in the solution of {item}"
            code = code.replace(old, new)
        return code

    def run(self, answers):
        """The evidence of a notebook in which only these answer cells are filled in."""
        names, evidence = {"workbook": SimpleNamespace(folder=self.data)}, {}
        recorder = MethodRecorder(trusted=True)
        np.random.seed(2029)
        seeded = np.random.get_state()[1:3]
        with (
            contextlib.redirect_stdout(io.StringIO()),
            warnings.catch_warnings(action="ignore"),
            FitStore(self.course.fits, writable=True).serving(),
            recorder.recording(),
            threadpool_limits(1),
        ):
            for cell in self.cells(ASSIGNMENT_OF[next(iter(answers))]):
                item = workbook_info(cell).get("item")
                if role(cell) == Role.GIVEN:
                    exec(cell["source"], names)
                    recorder.look_for_data(names.values())
                elif role(cell) == Role.ANSWER and item in answers:
                    figures = figures_of(lambda code=answers[item]: exec(code, names))
                    drew = not all(map(np.array_equal, seeded, np.random.get_state()[1:3]))
                    evidence[item] = Evidence(
                        read_answers(ITEMS[item].spec(), names),
                        figures,
                        unseeded=drew,
                        record=recorder.drain(),
                    )
        return evidence

    def judge(self, evidence, **tolerances):
        items = [item for name, item in ITEMS.items() if name in evidence]
        fitting = [item for item in items if item.model and evidence[item.id].record]
        solution = self.solved(ASSIGNMENT_OF[fitting[0].id]) if fitting else {}
        return judge(items, evidence, Tolerances(**tolerances), solution)

    def verdict(self, item, evidence):
        return self.judge({item: evidence})[item]

    def mark(self, **answers):
        return self.judge(self.run(answers))
