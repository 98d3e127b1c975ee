"""An instructor's own notebook, written as it would be in Jupyter."""

import nbformat
from nbformat import v4

DATA = """\
import matplotlib.pyplot as plt, numpy as np, pandas as pd
truth = np.array(["spam"] * 8 + ["ham"] * 12)
called = np.array(["spam"] * 5 + ["ham"] * 3 + ["spam"] * 2 + ["ham"] * 10)"""


def cell(id, source, *, solution=False, points=None):
    grading = {
        "schema_version": 3,
        "grade_id": id,
        "solution": solution,
        "locked": not solution,
        "task": False,
    }
    grading |= {"grade": points is not None} | ({} if points is None else {"points": points})
    return v4.new_code_cell(source, metadata={"nbgrader": grading})


def answer(id, code, given=""):
    return cell(f"{id}_code", f"{given}### BEGIN SOLUTION\n{code}\n### END SOLUTION", solution=True)


def hidden(id, code, points=4, imports="from graders import expect"):
    return cell(id, f"### BEGIN HIDDEN TESTS\n{imports}\n{code}\n### END HIDDEN TESTS", points=points)


def write(root, cells, name="own"):
    notebook = v4.new_notebook(cells=cells)
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    (root / "source" / name).mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, root / "source" / name / f"{name}.ipynb")
