"""The judge in an ordinary kernel: hidden tests and practice notebooks."""

import nbformat
import pytest

from graders.authoring.notebook import dumps
from graders.authoring.practice import write_practice
from graders.common.errors import WorkbookError
from graders.common.files import write_atomically
from graders.course.folder import CONFIG_FILE, Course
from graders.scheme.cells import Role
from tests.kit.kernels import answered, blank
from tests.shipped import build_source, items_of

SWAPPED = {
    "ex29_2_counts": "tp, fp, fn, tn = 5, 3, 2, 10",
    "ex29_2_metrics": "accuracy, precision, recall, f1 = 15 / 20, 5 / 8, 5 / 7, 2 / 3",
}
ROUGH = {"ex29_7_errors": "mae, rmse = 14, 16"}


def failures(kernel, notebook):
    return {
        name: out.error for name, out in kernel.run_all(notebook, skip=[Role.PICTURE]).items() if out.error
    }


def practice_of(course):
    released = course.release / "a_concepts" / "a_concepts.ipynb"
    write_atomically(released, dumps(blank(build_source(course, "a_concepts"))))
    return write_practice(course, "a_concepts") / "a_concepts.ipynb"


@pytest.mark.parametrize("assignment", ["a_concepts", "c_real_world", "d_synthesis"])
def test_each_solution_passes_with_every_other_answer_blank(full_kernel, bare_course, assignment):
    source, items = build_source(bare_course, assignment), items_of(assignment)
    for item in items:
        alone = answered(source, {other: "" for other in items if other != item})
        assert set(failures(full_kernel.forget(), alone)) == set(items) - {item}


def test_hidden_tests_diagnose_and_follow_through(full_kernel, bare_course):
    failed = failures(full_kernel.forget(), answered(build_source(bare_course, "a_concepts"), SWAPPED))
    assert list(failed) == ["ex29_2_counts"]
    assert "FP and FN are swapped" in failed["ex29_2_counts"]


def test_hidden_tests_take_the_tolerances_of_the_course_above(full_kernel, bare_course):
    notebook = answered(build_source(bare_course, "a_concepts"), ROUGH)
    assert list(failures(full_kernel.forget(), notebook)) == ["ex29_7_errors"]
    (bare_course.root / CONFIG_FILE).write_text("c.Tolerances.amount = 0.02\n")
    bare_course.source.mkdir()
    full_kernel.forget().run(f"os.chdir({str(bare_course.source)!r})")
    assert not failures(full_kernel, notebook)


def test_practice_checks_give_verdicts_by_the_courses_tolerances(full_kernel, bare_course):
    (bare_course.root / CONFIG_FILE).write_text("c.Tolerances.amount = 0.02\n")
    notebook = nbformat.read(practice_of(Course(bare_course.root)), as_version=4)
    outputs = full_kernel.forget().run_all(answered(notebook, SWAPPED | ROUGH), skip=[Role.PICTURE])
    assert "Partly right" in outputs["ex29_2_counts"].text
    assert "FP and FN are swapped" in outputs["ex29_2_counts"].text
    assert "Correct" in outputs["ex29_2_metrics"].text
    assert "Correct" in outputs["ex29_7_errors"].text
    assert "Not attempted" in outputs["ex29_4_means"].text
    assert "2 of 8 code answers earn full marks" in outputs["closing_summary"].text


def test_practice_without_the_package_says_so_and_checks_form(lone_kernel, bare_course):
    notebook = answered(nbformat.read(practice_of(bare_course), as_version=4), SWAPPED)
    outputs = lone_kernel.forget().run_all(notebook, skip=[Role.PICTURE])
    assert "not installed" in outputs["opening_kit"].text
    assert "Ready to hand in" in outputs["ex29_2_counts"].text


def test_practice_gets_the_data_and_keeps_work_done_in_place(bare_course):
    write_atomically(bare_course.release / "a_concepts" / "housing.csv", "a,b\n")
    path = practice_of(bare_course)
    assert (path.parent / "housing.csv").read_text() == "a,b\n"
    practice_of(bare_course)
    assert list(path.parent.glob("*.ipynb")) == [path]
    path.write_text("an evening's work")
    practice_of(bare_course)
    assert "an evening's work" in [other.read_text() for other in path.parent.glob("*-earlier-*.ipynb")]


def test_practice_needs_a_release(bare_course):
    with pytest.raises(WorkbookError, match="workbook release a_concepts"):
        write_practice(bare_course, "a_concepts")
