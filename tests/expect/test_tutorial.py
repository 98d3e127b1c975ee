import re
import shlex
from contextlib import chdir
from pathlib import Path

import nbformat
from click.testing import CliRunner

from graders.cli.main import main
from tests.expect.notebooks import cell, write
from tests.support import cell_named, marks_of, needs_confinement, run

TUTORIAL = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text(encoding="utf-8")
BLOCK = r"(?:\*\*([^*\n]+)\*\*(?:, id `(\w+)`)?(?:, (\d+) points)?:\n\n)?```(\w+)\n(.*?)\n```"


def type_in(commands, folder):
    for line, promised in re.findall(r"(?m)^\$ (.*)\n?([^$]*)", commands):
        words = shlex.split(line)
        if words[0] == "cd":
            folder /= words[1]
        elif words[0] == "workbook":
            with chdir(folder):
                result = CliRunner().invoke(main, words[1:], catch_exceptions=False)
            assert result.exit_code == 0, result.output
        else:
            assert promised.strip() in run(folder, *words).stdout
    return folder


@needs_confinement
def test_the_tutorial_works_as_written(tmp_path):
    folder, cells = tmp_path, []
    for sort, id, points, language, text in re.findall(BLOCK, TUTORIAL, re.DOTALL):
        if language == "console":
            folder = type_in(text, folder)
        elif sort == "Ada's answer":
            path = folder / "submitted/ada/birds/birds.ipynb"
            notebook = nbformat.read(path, 4)
            cell_named(notebook, id).source = text
            nbformat.write(notebook, path)
        else:
            code = cell(
                id, text, solution=sort == "Autograded answer", points=int(points) if points else None
            )
            cells.append(nbformat.v4.new_markdown_cell(text) if sort == "Markdown" else code)
            write(folder, cells, "birds")

    marks = marks_of(folder, "ada")
    promised = re.findall(r"\| `(\w+)` \| ([\d.]+) of \d+ \|(.*)\|", TUTORIAL)
    assert {item: float(score) for item, score, _ in promised} == {i: mark.score for i, mark in marks.items()}
    for item, _, told in promised:
        assert all(part.strip() in marks[item].verdict.message for part in told.split("…"))
    assert "prices are exchanged" in (folder / "feedback/ada/birds/birds.html").read_text()
