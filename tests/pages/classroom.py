"""A small made-up class, with the awkward cases that the pages must cope with."""

import json

from tests.support import code_cell, hand_in, notebook_of, save_submission

WHY = "ex29_1_why"
COUNTS = "ex29_2_counts"
SCRIPT = '<script>document.title = "ran"</script><img src=x onerror="document.title = \'ran\'">'
ESSAY = "The model can be that accurate and {} find the customers who leave, because nearly everyone stays."
PROSE = {
    "made_up_1": ESSAY.format("never"),
    "made_up_2": ESSAY.format("never").upper(),
    "made_up_3": ESSAY.format("also"),
    "made_up_4": "Recall is $\\frac{TP}{TP + FN}$, which is zero here.",
    "made_up_script": f"{SCRIPT} ![pixel](http://127.0.0.1:9/pixel.png) [link](javascript:alert(1))",
}
SWAPPED = (
    f"tp, fp, fn, tn = 5, 3, 2, 10\nfrom IPython.display import HTML\nprint({SCRIPT!r})\nHTML({SCRIPT!r})"
)
HIDDEN_TEST = "assert square(31) == 961, 'the secret is 961'"


def hand_in_class(folder):
    for student, prose in PROSE.items():
        answers = {WHY: prose} | ({COUNTS: SWAPPED} if student == "made_up_script" else {})
        hand_in(folder, student, "a_concepts", answers, solved=True)
    (folder / "submitted/made_up_1/a_concepts/timestamp.txt").write_text("2026-02-01 12:00:00 UTC")
    hand_in(folder, "made_up_blank", "a_concepts")
    hand_in(folder, "made_up_cut", "a_concepts").write_text('{"cells": [')
    (folder / "submitted/made_up_cut/a_concepts/scan.pdf").write_bytes(b"%PDF-1.4 made up")
    (folder / "submitted/made_up_cut/a_concepts/page.html").write_text(SCRIPT)
    hand_in(folder, "made_up_1", "e_extension", {"ex29_25_ranking": "pass"}, solved=True)
    square = "def square(x):\n    return x + x"
    own = notebook_of(folder, "own", {"square": square, "essay": "Mine.", "history": "print(*In)"})
    save_submission(folder, "made_up_1", "own", own)


def write_own_assignment(folder):
    """An instructor's plain nbgrader notebook."""

    def cell(name, source, kind="code", points=None, solution=False, task=False):
        info = {
            "grade_id": name,
            "solution": solution,
            "task": task,
            "locked": not solution,
            "schema_version": 3,
        }
        info |= {"grade": points is not None and not task} | ({} if points is None else {"points": points})
        body = code_cell(source) if kind == "code" else {"cell_type": kind, "source": source}
        return body | {"id": name, "metadata": {"nbgrader": info}}

    def solved(code):
        return f"### BEGIN SOLUTION\n{code}\n### END SOLUTION"

    scheme = "=== BEGIN MARK SCHEME ===\nOne point for tidy names\n=== END MARK SCHEME ==="
    cells = [
        cell("intro", "Write `square`, which gives $x^2$.", "markdown"),
        cell("square", solved("def square(x):\n    return x**2"), solution=True),
        cell("test_square", f"### BEGIN HIDDEN TESTS\n{HIDDEN_TEST}\n### END HIDDEN TESTS", points=2),
        cell("history", solved("pass"), solution=True),
        cell("test_history", "assert square(2) == 4", points=1),
        cell("essay", "The instructor's model essay.", "markdown", points=3, solution=True),
        cell("style", f"Keep your code tidy.\n\n{scheme}", "markdown", points=1, task=True),
    ]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    path = folder / "source/own/own.ipynb"
    path.parent.mkdir()
    path.write_text(json.dumps({"cells": cells, "metadata": kernel, "nbformat": 4, "nbformat_minor": 5}))
