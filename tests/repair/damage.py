"""What happens to notebooks between the release and the hand-in. Each takes a notebook and changes it."""

import copy
import json
import random

import nbformat

from tests.support import cell_named, code_cell, notebook_of

ASSIGNMENT = "a_concepts"
FILE = f"{ASSIGNMENT}.ipynb"
COUNTS, METRICS, WHY = "ex29_2_counts_answer", "ex29_2_metrics_answer", "ex29_1_why"
FIRST_HALF, SECOND_HALF = "tp = 5\nfp = 2", "fn = 3\ntn = 10"
PROSE = "It never finds a customer who leaves.\n\nImbalance flatters accuracy."
RATES = "def share(part, rest):\n    total = part + rest\n    return part / total\n"
RATES += "accuracy = share(tp + tn, fp + fn)\nprecision = share(tp, fp)\nrecall = share(tp, fn)\nf1 = 0.1"

# By name: the damage, and words that its note must hold.
DAMAGE = {}


def student_notebook(folder):
    """Mostly right, with one wrong value and one blank, so that neither 0 nor full marks passes for it."""
    answers = {COUNTS: f"{FIRST_HALF}\n{SECOND_HALF}", METRICS: RATES, WHY: PROSE}
    notebook = notebook_of(folder, ASSIGNMENT, answers, solved=True)
    for blank in ("ex29_6_folds_answer", "ex29_6_why"):
        cell_named(notebook, blank)["source"] = cell_named(notebook_of(folder, ASSIGNMENT), blank)["source"]
    return notebook


def write_damaged(name, notebook, folder):
    notebook = copy.deepcopy(notebook)
    files = DAMAGE[name][0](notebook) or {FILE: notebook}
    for file_name, content in files.items():
        path = folder / file_name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())


def noted(words):
    def register(damage):
        DAMAGE[damage.__name__] = (damage, words)
        return damage

    return register


def text_cell(source):
    return {"cell_type": "markdown", "source": source, "metadata": {}}


def index_of(notebook, name):
    return notebook["cells"].index(cell_named(notebook, name))


def insert(notebook, name, offset, cell):
    notebook["cells"].insert(index_of(notebook, name) + offset, cell)


def clone(notebook, name, source):
    return {**copy.deepcopy(cell_named(notebook, name)), "id": "a-copy", "source": source}


def swap_source(notebook, name, source):
    cell = cell_named(notebook, name)
    old, cell["source"] = cell["source"], source
    return old


def stub(notebook, name):
    return cell_named(notebook, name)["metadata"].get("workbook", {}).get("stub", "YOUR ANSWER HERE")


def with_role(notebook, role):
    return [cell for cell in notebook["cells"] if cell["metadata"].get("workbook", {}).get("role") == role]


def blanked(notebook):
    blank = copy.deepcopy(notebook)
    for cell in with_role(blank, "answer") + with_role(blank, "written"):
        cell["source"] = stub(blank, cell["id"])
    return blank


def strip(notebook):
    for cell in notebook["cells"]:
        cell.pop("id", None)
        cell["metadata"] = {}
    notebook.update(metadata={}, nbformat_minor=2)


@noted("(1).ipynb")
def downloaded_twice(notebook):
    return {f"{ASSIGNMENT} (1).ipynb": notebook}


@noted(".ipynb.json")
def saved_as_json(notebook):
    return {f"{FILE}.json": notebook}


@noted(".ipynb.txt")
def saved_as_text(notebook):
    return {f"{FILE}.txt": notebook}


@noted("in the folder")
def in_a_subfolder_with_no_suffix(notebook):
    return {"work/homework": notebook, f".ipynb_checkpoints/{FILE}": blanked(notebook)}


@noted("Several notebooks")
def among_other_notebooks(notebook):
    scratch = {"cells": [code_cell("print(1)")], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    return {FILE: blanked(notebook), "mine.ipynb": notebook, "Untitled.ipynb": scratch}


@noted("Duplicated")
def blank_copy_below(notebook):
    insert(notebook, COUNTS, 1, clone(notebook, COUNTS, stub(notebook, COUNTS)))
    insert(notebook, WHY, 1, clone(notebook, WHY, "YOUR ANSWER HERE"))


@noted("Duplicated")
def filled_copy_at_the_end(notebook):
    for name in (COUNTS, WHY):
        notebook["cells"].append(clone(notebook, name, swap_source(notebook, name, stub(notebook, name))))


@noted("Duplicated")
def corrected_copy_below_the_test(notebook):
    insert(
        notebook, COUNTS, 2, clone(notebook, COUNTS, swap_source(notebook, COUNTS, "tp = fp = fn = tn = 1"))
    )


@noted("Duplicated")
def every_cell_twice(notebook):
    notebook["cells"] = [cell for cell in notebook["cells"] for _ in range(2)]


@noted("Duplicated")
def copy_reused_for_the_next_item(notebook):
    insert(notebook, METRICS, 0, clone(notebook, COUNTS, swap_source(notebook, METRICS, "")))


@noted("split")
def split_in_two(notebook):
    swap_source(notebook, COUNTS, FIRST_HALF)
    insert(notebook, COUNTS, 1, clone(notebook, COUNTS, SECOND_HALF))
    first, second = PROSE.split("\n\n")
    swap_source(notebook, WHY, first)
    insert(notebook, WHY, 1, text_cell(second))


@noted("joined again")
def split_inside_a_function(notebook):
    head, _, tail = RATES.partition("\n    return")
    swap_source(notebook, METRICS, head)
    insert(notebook, METRICS, 1, code_cell(f"    return{tail}"))


@noted("back in order")
def shuffled(notebook):
    random.Random(1).shuffle(notebook["cells"])


@noted("back in order")
def moved_below_what_it_needs(notebook):
    swap_source(notebook, COUNTS, f"tp = five\nfp = 2\n{SECOND_HALF}")
    cell_named(notebook, "ex29_4_means_answer")["source"] += "\nfive = 5"
    for name in (METRICS, COUNTS):
        moved = notebook["cells"].pop(index_of(notebook, name))
        insert(notebook, "ex29_4_means", 1, moved)


@noted("type")
def types_changed(notebook):
    cell_named(notebook, COUNTS).update(
        cell_type="markdown", source=f"```python\n{FIRST_HALF}\n{SECOND_HALF}\n```"
    )
    cell_named(notebook, WHY).update(cell_type="code", outputs=[], execution_count=None)
    for cell in with_role(notebook, "test") + with_role(notebook, "given"):
        cell["cell_type"] = "raw"


@noted("Missing cells")
def tests_and_set_up_deleted(notebook):
    for cell in with_role(notebook, "test") + with_role(notebook, "given") + with_role(notebook, "kit"):
        notebook["cells"].remove(cell)


@noted("added cell")
def answer_in_a_cell_above(notebook):
    insert(notebook, COUNTS, 0, code_cell(swap_source(notebook, COUNTS, stub(notebook, COUNTS))))


@noted("added cell")
def answer_in_a_cell_below_the_test(notebook):
    insert(notebook, COUNTS, 2, code_cell(swap_source(notebook, COUNTS, stub(notebook, COUNTS))))


@noted("added cell")
def answer_in_a_new_text_cell(notebook):
    insert(notebook, COUNTS, 1, text_cell(swap_source(notebook, COUNTS, stub(notebook, COUNTS))))


@noted("Leftover")
def raise_left_in(notebook):
    swap_source(notebook, COUNTS, f"{FIRST_HALF}\nraise NotImplementedError()\n{SECOND_HALF}")
    cell_named(notebook, METRICS)["source"] += "\nraise NotImplementedError()"


@noted("Leftover")
def placeholders_left_below(notebook):
    for name in (METRICS, "ex29_3_priorities_answer"):
        cell_named(notebook, name)["source"] += f"\n{stub(notebook, name)}"
    insert(notebook, COUNTS, 0, code_cell(FIRST_HALF))
    swap_source(notebook, COUNTS, f"tp = ...\nfp = ...\n{SECOND_HALF}")


@noted("typed into a locked cell")
def import_in_the_set_up_cell(notebook):
    with_role(notebook, "kit")[0]["source"] += "\nfrom math import floor"
    given = with_role(notebook, "given")[0]
    given["source"] = f"import statistics\n{given['source']}"
    swap_source(notebook, COUNTS, f"tp = floor(5.5)\nfp = 2\n{SECOND_HALF}")
    cell_named(notebook, "ex29_7_errors_answer")["source"] += "\nmae = statistics.mean([mae])"


@noted("typed into a locked cell")
def answer_in_the_test_cell(notebook):
    cell_named(notebook, "ex29_2_counts")["source"] += "\n" + swap_source(
        notebook, COUNTS, stub(notebook, COUNTS)
    )


@noted("locked cells were restored")
def test_cell_tampered_with(notebook):
    test = cell_named(notebook, "ex29_2_metrics")
    test["source"] = "pass"
    test["metadata"]["tags"] = ["skip-execution"]
    test["metadata"]["nbgrader"]["points"] = 100


@noted("outside its answer cell")
def prose_in_a_new_cell(notebook):
    insert(notebook, WHY, 1, text_cell(swap_source(notebook, WHY, "YOUR ANSWER HERE")))


@noted("outside its answer cell")
def prose_in_a_code_cell(notebook):
    comments = "\n".join(f"# {line}" for line in swap_source(notebook, WHY, "YOUR ANSWER HERE").split("\n"))
    insert(notebook, WHY, 0, code_cell(comments))


@noted("outside its answer cell")
def prose_in_the_question(notebook):
    cell_named(notebook, f"{WHY}_task")["source"] += " " + swap_source(notebook, WHY, "YOUR ANSWER HERE")


@noted("outside its answer cell")
def prose_in_the_next_heading(notebook):
    heading = notebook["cells"][index_of(notebook, WHY) + 1]
    heading["source"] = f"{swap_source(notebook, WHY, 'YOUR ANSWER HERE')}\n{heading['source']}"


@noted("metadata")
def metadata_stripped(notebook):
    for cell in notebook["cells"]:
        cell["metadata"] = {}


@noted("no ids")
def ids_stripped(notebook):
    for cell in notebook["cells"]:
        del cell["id"], cell["metadata"]["id"]
    notebook["nbformat_minor"] = 2


@noted("metadata")
def everything_stripped(notebook):
    strip(notebook)


@noted("metadata")
def stripped_with_cells_added_and_deleted(notebook):
    insert(notebook, COUNTS, 0, code_cell("scratch = 1"))
    for cell in with_role(notebook, "test") + with_role(notebook, "terms"):
        notebook["cells"].remove(cell)
    strip(notebook)


@noted("Colab")
def saved_by_colab(notebook):
    for cell in notebook["cells"]:
        cell["metadata"] = {"id": cell.pop("id"), "colab": {}}
        cell["source"] = cell["source"].splitlines(keepends=True)
    badge = '<a href="https://colab.invalid"><img src="https://colab.invalid/assets/colab-badge.svg"/></a>'
    notebook["cells"].insert(0, {**text_cell(badge), "metadata": {"id": "view-in-github"}})
    notebook.update(nbformat_minor=0, metadata={"colab": {"provenance": []}})


@noted("VS Code")
def saved_by_vs_code_on_windows(notebook):
    for cell in notebook["cells"]:
        cell["metadata"]["vscode"] = {"languageId": "python"}
        cell["source"] = cell["source"].replace("\n", "\r\n")


@noted("older Jupyter")
def saved_as_nbformat_3(notebook):
    return {FILE: nbformat.writes(nbformat.from_dict(notebook), version=3).encode()}


@noted("conda-env")
def unknown_kernel(notebook):
    notebook["metadata"]["kernelspec"]["name"] = "conda-env-ml-py"


@noted("byte-order mark")
def with_a_bom(notebook):
    return {FILE: json.dumps(notebook).encode("utf-8-sig")}


@noted("Warnings")
def warning_on_stderr(notebook):
    cell = cell_named(notebook, COUNTS)
    cell["source"] = f"import warnings\nwarnings.warn('old')\n{cell['source']}"
    cell["outputs"] = [{"output_type": "stream", "name": "stderr", "text": "UserWarning: old"}]


@noted("saved output")
def tens_of_megabytes_of_output(notebook):
    lines = ["x" * 999 + "\n"] * 30_000
    cell_named(notebook, COUNTS)["outputs"] = [{"output_type": "stream", "name": "stdout", "text": lines}]


@noted("added cell")
def with_surrogates_and_nuls(notebook):
    insert(notebook, COUNTS, 1, code_cell("tp = 5  # \ud83d \x00"))
    cell_named(notebook, WHY)["source"] += "\x00"
