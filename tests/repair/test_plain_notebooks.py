"""An instructor's own notebook keeps nbgrader's rules."""

import copy
import json

import pytest

from graders.grading.repair import Unreadable, repair
from tests.repair.damage import strip, text_cell
from tests.support import code_cell


def graded(cell, name, **flags):
    return {**cell, "metadata": {"nbgrader": {"grade_id": name, **flags}}}


def plain_master(topic="Write a function that squares a number.", test="assert square(2) == 4"):
    cells = [
        text_cell(topic),
        code_cell("import math"),
        graded(code_cell("LIMIT = 10"), "given", locked=True),
        graded(code_cell("def square(x):\n    raise NotImplementedError()"), "q1", solution=True),
        graded(code_cell(test), "q1_test", grade=True, locked=True, points=2),
    ]
    return {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}


MASTER = plain_master()
ANSWER = "def square(x):\n    return x * x\nraise NotImplementedError()"


def sources(folder, notebook, name="ps1.ipynb", siblings=()):
    (folder / name).write_text(json.dumps(notebook))
    return [cell["source"] for cell in repair(folder, "ps1", MASTER, siblings).notebook["cells"]]


@pytest.mark.parametrize("stripped", [False, True])
def test_locked_cells_are_overwritten_and_the_rest_stay(tmp_path, stripped):
    handed = copy.deepcopy(MASTER)
    edits = ["import math, os", "LIMIT = 100", ANSWER, "assert square(2) == 4\nprint('mine')"]
    for cell, source in zip(handed["cells"][1:], edits, strict=True):
        cell["source"] = source
    if stripped:
        strip(handed)
    assert sources(tmp_path, handed)[1:] == ["import math, os", "LIMIT = 10", ANSWER, "assert square(2) == 4"]


def test_a_deleted_test_comes_back_but_a_deleted_ordinary_cell_does_not(tmp_path):
    handed = {**MASTER, "cells": [MASTER["cells"][at] for at in (0, 2, 3)]}
    assert sources(tmp_path, handed) == [MASTER["cells"][at]["source"] for at in (0, 2, 3, 4)]


def test_shared_grade_ids_do_not_make_another_assignment_this_one(tmp_path):
    other = plain_master("Sort a list of words by their length.", "assert by_length(['bb', 'a'])[0] == 'a'")
    other["cells"][1]["source"] = "from collections import Counter"
    with pytest.raises(Unreadable, match="wrong assignment"):
        sources(tmp_path, other, "ps2.ipynb")


def test_a_siblings_file_is_not_taken_for_a_missing_notebook(tmp_path):
    with pytest.raises(Unreadable, match=r"No file was handed in for ps1\.ipynb"):
        sources(tmp_path, MASTER, "ps10 (1).ipynb", siblings=["ps10"])
