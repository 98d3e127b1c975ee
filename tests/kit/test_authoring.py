import ast
import json
from dataclasses import replace

import nbformat
import pytest
from click.testing import CliRunner
from nbgrader.nbgraderformat import MetadataValidator

from graders import exercises
from graders.authoring import build_source, dumps, is_edited, refresh_generated
from graders.authoring.packing import kit_cell, unpacked
from graders.cli.main import main
from graders.common.errors import WorkbookError
from graders.common.results import Kind
from graders.course.folder import CONFIG_FILE, Course
from graders.exercises import assignment_names, exercises_of, items_of
from graders.scheme.cells import Role, grade_id, role, slots


def cell(notebook, name):
    return next(cell for cell in notebook["cells"] if cell["id"] == name)


@pytest.fixture
def source(bare_course):
    return build_source(bare_course, "a_concepts")


@pytest.mark.parametrize("assignment", assignment_names())
def test_sources_are_valid_and_repeatable(bare_course, assignment):
    text = dumps(build_source(bare_course, assignment))
    assert text == dumps(build_source(bare_course, assignment))
    notebook = nbformat.reads(text, as_version=4)
    nbformat.validate(notebook)
    MetadataValidator().validate_nb(notebook)
    assert not is_edited(notebook)
    assert all(cell.id == grade_id(cell) and cell.source.strip() for cell in notebook.cells)
    for item in items_of(assignment):
        answer = notebook.cells[notebook.cells.index(cell(notebook, item)) - 1]
        assert answer.id == f"{item}_answer"
    scored = slots(notebook)
    assert sum(s.points for s in scored if s.kind == Kind.AUTO) >= 0.6 * sum(s.points for s in scored)


@pytest.mark.parametrize("assignment", assignment_names())
def test_the_kit_does_not_depend_on_the_answers(bare_course, assignment, monkeypatch):
    """So it can hold neither them nor a hash of them."""
    notebook = build_source(bare_course, assignment)
    packed = cell(notebook, "opening_kit")["source"]
    keyless = {
        name: replace(item, expect=None, mistakes=(), follows=(), setups=())
        for name, item in items_of(assignment).items()
    }
    monkeypatch.setattr("graders.authoring.generated.items_of", lambda _: keyless)
    refresh_generated(notebook, assignment, bare_course)
    assert cell(notebook, "opening_kit")["source"] == packed
    told = json.dumps(unpacked(packed), ensure_ascii=False)
    assert not [m.title for item in items_of(assignment).values() for m in item.mistakes if m.message in told]


def test_the_packed_kit_is_python_3_9_and_stands_alone():
    files = unpacked(kit_cell({"items": [{"plot": {}}]}))["files"]
    assert "figures/recorder.py" in files
    for text in files.values():
        nodes = list(ast.walk(ast.parse(text, feature_version=(3, 9))))
        imported = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
        imported += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
        assert "graders" not in {name.split(".")[0] for name in imported}


def test_a_notebook_with_no_plot_carries_no_plot_code(source):
    packed = cell(source, "opening_kit")["source"]
    assert not [path for path in unpacked(packed)["files"] if path.startswith("figures")]
    assert len(packed) < 20_000


def test_terms_give_names_points_tolerance_and_options(source):
    terms = cell(source, "ex29_1_baseline_terms")["source"]
    for part in ("2 points", "`always_predict`", "`churn_recall`", "0.001", '`"churn"`, `"no churn"`'):
        assert part in terms


def test_refreshing_follows_the_settings_and_the_notebooks_own_points(source, bare_course):
    (bare_course.root / CONFIG_FILE).write_text("c.Tolerances.rate = 0.02\n")
    cell(source, "ex29_1_baseline")["metadata"]["nbgrader"]["points"] = 7
    source["cells"] = [c for c in source["cells"] if c["metadata"]["workbook"]["exercise"] != "ex29_7"]
    refresh_generated(source, "a_concepts", Course(bare_course.root))
    assert "7 points" in cell(source, "ex29_1_baseline_terms")["source"]
    assert "0.02" in cell(source, "ex29_1_baseline_terms")["source"]
    assert "**44 points**" in cell(source, "opening_rules")["source"]
    assert "ex29_7" not in json.dumps(unpacked(cell(source, "opening_kit")["source"]))


def test_refreshing_leaves_a_plain_notebook_alone(bare_course):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("assert True")])
    before = dumps(notebook)
    refresh_generated(notebook, "own", bare_course)
    assert dumps(notebook) == before


def test_a_renamed_test_cell_is_named(source, bare_course):
    cell(source, "ex29_4_means")["metadata"]["nbgrader"]["grade_id"] = "renamed"
    with pytest.raises(WorkbookError, match="'renamed'"):
        refresh_generated(source, "a_concepts", bare_course)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('answer="ex29_4_means"', 'answer="ex29_4_mean"', 'answer="ex29_4_means", written="ex29_4_why"'),
        ('explanation="ex29_4_means"', 'explanaton="ex29_4_means"', "explanaton"),
        ('explanation="ex29_4_means"', 'explanation="other"', "'other'"),
        (' task="ex29_4_why"', "", 'task="ex29_4_why"'),
        ("{{ recall }}", "{{ recal }}", "'recal' is undefined"),
    ],
)
def test_a_slip_in_a_text_is_named(bare_course, monkeypatch, old, new, complaint):
    exercises_of("a_concepts")
    folder = bare_course.root / "a_concepts"
    folder.mkdir()
    for path in (exercises.FOLDER / "a_concepts").glob("*.*"):
        text = path.read_text(encoding="utf-8")
        (folder / path.name).write_text(text.replace(old, new), encoding="utf-8")
    monkeypatch.setattr(exercises, "FOLDER", bare_course.root)
    with pytest.raises(WorkbookError, match=complaint):
        build_source(bare_course, "a_concepts")


class TestBuildCommand:
    @pytest.fixture
    def path(self, bare_course, monkeypatch):
        monkeypatch.chdir(bare_course.root)
        assert self.build().exit_code == 0
        return bare_course.source / "a_concepts" / "a_concepts.ipynb"

    def build(self, *options):
        return CliRunner().invoke(main, ["build", "a_concepts", *options])

    def test_running_and_saving_is_no_edit(self, path):
        built = path.read_bytes()
        notebook = nbformat.read(path, as_version=4)
        given = next(cell for cell in notebook.cells if role(cell) == Role.GIVEN)
        given.outputs = [nbformat.v4.new_output("stream", text="ran")]
        notebook.cells.append(nbformat.v4.new_code_cell(""))
        nbformat.write(notebook, path)
        assert self.build().exit_code == 0
        assert path.read_bytes() == built

    @pytest.mark.parametrize(
        ("old", "new"), [("phone company", "gym"), ('"points": 4', '"points": 9'), ('"cells": [', "")]
    )
    def test_an_edit_is_never_lost(self, path, bare_course, old, new):
        built = path.read_bytes()
        edited = built.replace(old.encode(), new.encode())
        path.write_bytes(edited)
        refused = self.build()
        assert refused.exit_code == 1
        assert "--force" in refused.output
        assert path.read_bytes() == edited

        assert self.build("--force").exit_code == 0
        assert path.read_bytes() == built
        assert [copy.read_bytes() for copy in (bare_course.cache / "replaced").iterdir()] == [edited]

    def test_an_unknown_assignment_lists_the_known_ones(self, path):
        assert "Choose from: a_concepts" in self.build("b_aplied").output
