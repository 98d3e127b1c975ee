import copy
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import FigureBase

from graders.common.errors import WorkbookError
from graders.common.results import Drawing, Evidence
from graders.common.settings import Tolerances
from graders.compare.plots import FigurePlot
from graders.kit.figures import plot_problems
from graders.kit.figures.names import Names, without_numbers
from graders.kit.figures.probe import require_readable_figures
from tests.plots.corpus import FIGURES, as_labelled, draw, item_named, mostly_slow, read_cases, verdict_on
from tests.plots.test_comparing import junk, places_in

LETTERS = "auc no10.5=(:%$\\^²٣éŷ-"
CASES = read_cases(FIGURES)


def drawn(code):
    return draw(code, FIGURES / "prelude.cells")


def credit(solution, answer, **options):
    finding = FigurePlot(drawn(solution).figures, **options).compare(drawn(answer), {}, Tolerances())
    return None if finding.undecided else finding.credit


@pytest.mark.parametrize("case", mostly_slow(case for case in CASES if case.label != "solution"))
def test_a_case_is_judged_as_labelled(case):
    evidence = drawn(case.code)
    verdict = verdict_on(case.item, evidence)
    assert as_labelled(case, verdict), verdict
    assert case.says in verdict.message
    problems = plot_problems(item_named(case.item).spec()["plot"], [f.description for f in evidence.figures])
    if case.label == "right":
        assert problems == []
    elif case.label == "flawed" and case.says != "axis limits":
        assert problems


@pytest.mark.parametrize(
    ("code", "says"),
    [
        ("plt.pie([1, 2, 3])", "pie"),
        ("sns.violinplot(folds)", "violin"),
        ("plt.violinplot(folds)", "violin"),
        ("plt.hexbin(actual, predicted, gridsize=5)", "hexbin"),
        ("plt.stackplot([1, 2, 3], [1, 2, 3])", "area"),
        ("plt.polar([1, 2, 3])", "polar"),
        ("plt.contourf(corr)", "Contour"),
        ("plt.imshow(np.ones((60, 60)))", "more than 50 rows"),
        ("plt.imshow(np.ones((8, 8, 3)))", "picture"),
        ("plt.scatter(range(30_000), range(30_000))", "more than 25,000 points"),
        ("plt.plot([0, 1], [0, 1]); plt.axhline(0.5)", "no data"),
    ],
)
def test_a_solution_that_cannot_be_read_is_refused_with_the_reason(code, says):
    with pytest.raises(WorkbookError, match=says):
        FigurePlot(drawn(code).figures)


@pytest.mark.parametrize(
    "code",
    [
        "v = np.random.default_rng(0).normal(size=(2, 6000)); v[1, 7] += {}; plt.scatter(*v)",
        "v = np.arange(225).reshape(15, 15); v[3, 4] += {}; plt.imshow(v); write(v)",
        "plt.loglog([1e-9, 1e-8, 1e-7], [3e-9, (1 + {}) * 1e-8, 2e-8])",
        "plt.plot([2001, 2002, 2003, 2004 + {}], [5, 3, 8, 6])",
        "plt.scatter(actual, predicted); plt.plot([0, 300], [50, 250 + 5 * {}])",
    ],
)
def test_one_changed_value_is_noticed_at_any_size_or_scale(code):
    assert credit(code.format(0), code.format(0)) == 1
    assert credit(code.format(0), code.format(9)) != 1


def test_a_figure_can_have_its_own_tolerance():
    pair = "plt.plot([1, 2, 3], [10, 30, 20])", "plt.plot([1, 2, 3], [10, 31, 20])"
    assert (credit(*pair), credit(*pair, tolerance=0.05)) == (0, 1)


def test_class_names_stand_for_their_codes_where_the_notebook_lists_them():
    coded, named = (
        "ConfusionMatrixDisplay(cm).plot()",
        "ConfusionMatrixDisplay(cm, display_labels=birds{}).plot()",
    )
    known = {"classes": [["finch", "robin", "wren"]]}
    assert credit(coded, named.format(""), **known) == credit(named.format(""), coded, **known) == 1
    assert credit(coded, named.format("[::-1]"), **known) < 0.5
    assert credit(coded, named.format("")) is None


def test_a_list_of_names_in_another_order_than_the_solutions_rows_gives_no_codes():
    matrix = "ConfusionMatrixDisplay(np.array([[50, 3], [7, 20]]), display_labels={}).plot()"
    named, coded = matrix.format("['ham', 'spam']"), matrix.format("None")
    assert credit(named, coded, classes=[["ham", "spam"]]) == 1
    assert credit(named, coded, classes=[["spam", "ham"]]) is None


def test_a_sample_of_a_large_scatter_goes_to_a_person():
    rows = "a, b = np.random.default_rng(0).normal(size=(2, 1500)); "
    whole = rows + "plt.scatter(b, a - b); name('Predicted', 'Residual')"
    assert credit(whole, rows + "PredictionErrorDisplay.from_predictions(a, b, random_state=0)") is None


def test_the_self_check_is_told_no_value_and_no_label():
    for name in {case.item for case in CASES}:
        spec = item_named(name).spec()["plot"]
        assert all(value in ("figure", 0, 1, 2) for value in json.loads(json.dumps(spec)).values())


@pytest.mark.parametrize(
    ("names", "text", "meant"),
    [
        (["spam", "ham"], "not spam", ""),
        (["calibrated", "uncalibrated"], "Uncalibrated (AUC 0.91)", "uncalibrated"),
        (["accuracy", "balanced accuracy"], "Balanced Accuracy", "balanced accuracy"),
        (["accuracy", "balanced accuracy"], "acc", "accuracy"),
        (["mean radius", "worst radius"], "radius", ""),
        (["train", "validation", "test"], "Test set", "test"),
        (["depth 1", "depth 10"], "max_depth=10", "depth 10"),
        (["C=0.1", "C=1"], "C = 1.0", "C=1"),
        (["Random forest", "Decision tree"], "RF", "Random forest"),
        (["setosa", "versicolor"], "setosa vs versicolor", ""),
    ],
)
def test_a_label_means_one_of_the_solutions_names_or_none(names, text, meant):
    assert Names(names).named_by(text) == meant


@given(st.lists(st.text(LETTERS, max_size=12), min_size=2, max_size=4), st.text(LETTERS, max_size=30))
def test_any_label_names_itself_and_no_text_breaks_the_reader(labels, text):
    names = Names(map(without_numbers, labels))
    assert all(names.named_by(label) == without_numbers(label) for label in labels)
    assert names.named_by(text) in ("", *names.names)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@settings(max_examples=40)
@given(st.sampled_from(sorted({case.item for case in CASES})), st.data(), junk)
def test_a_damaged_description_never_breaks_the_comparison(name, data, value):
    question = item_named(name).asks
    description = copy.deepcopy(question.drawings[0].description)
    *path, last = data.draw(st.sampled_from(list(places_in(description))))
    holder = description
    for step in path:
        holder = holder[step]
    holder[last] = value
    finding = question.compare(Evidence(figures=(Drawing(description),)), {}, Tolerances())
    assert 0 <= finding.credit <= 1 and not np.isnan(finding.credit)


def test_a_matplotlib_that_hides_what_is_read_is_refused(monkeypatch):
    require_readable_figures()
    monkeypatch.setattr(FigureBase, "suptitle", lambda figure, text: figure.text(0.5, 1, text))
    with pytest.raises(RuntimeError, match="title in matplotlib"):
        require_readable_figures()
