from functools import cache

import pytest

from graders.common.settings import Tolerances
from graders.compare.plots import FigurePlot
from graders.kit.figures import plot_problems
from tests.plots.corpus import CASES, as_labelled, draw, item_named, mostly_slow, read_cases, verdict_on

NEED_THE_ANSWER = ("axis limits", "positions", "two decimals")
# The shipped solutions' figures, as an instructor would draw them for `expect.figure()`.
SOLUTIONS = {
    "ex29_8_plot": "ConfusionMatrixDisplay(table, display_labels=['benign', 'malignant']).plot()",
    "ex29_10_plot": "two_lines()",
    "ex29_11_plot": "three_rocs()",
    "ex29_13_plot": "for ax, d in zip(plt.subplots(1, 2)[1], (15, 2)): learning(d, ax, f'Tree of depth {d}')",
    "ex29_24_plot": "for key in pr: plt.step(*pr[key], where='post', label=f'{key} (AP {ap[key]:.4f})')\n"
    "finish('Recall', 'Precision')",
}
# Cases that turn on what a shipped task's text demands or allows, which no figure can say.
BY_THE_TEXT = {
    "ex29_10_plot": ("two panels",),
    "ex29_11_plot": ("no areas", "three figures"),
    "ex29_13_plot": ("the original coding", "the gap shaded and the original coding"),
    "ex29_24_plot": ("recall on y", "two figures"),
}


@cache
def like_the_solution(name):
    # The data set lists its classes in this order, and the solutions recode them.
    return FigurePlot(draw(SOLUTIONS[name]).figures, classes=[["malignant", "benign"]])


@pytest.mark.parametrize("case", mostly_slow(read_cases(CASES)))
def test_a_case_is_judged_as_labelled(case):
    evidence = draw(case.code)
    verdict = verdict_on(case.item, evidence)
    assert as_labelled(case, verdict), verdict
    assert case.says in " ".join([verdict.message, *verdict.diagnoses])

    spec = item_named(case.item).spec()["plot"]
    problems = plot_problems(spec, [figure.description for figure in evidence.figures])
    if case.label == "right":
        assert problems == [], "the self-check must not send a student after a fault that is not there"
    elif case.label == "flawed" and case.says not in NEED_THE_ANSWER:
        assert problems, "a fault that needs no answer to see is shown before handing in"

    finding = like_the_solution(case.item).compare(evidence, {}, Tolerances())
    if not finding.undecided and case.title not in BY_THE_TEXT.get(case.item, ()):
        assert verdict.credit is not None and (finding.credit == 1) == (verdict.credit == 1), (
            "expect.figure()"
        )


@pytest.mark.slow
def test_the_shared_cases_are_judged_as_labelled(shared, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # One of them saves its figure.
    cases = read_cases(shared / "plots")
    verdicts = {case: verdict_on(case.item, draw(case.code, case.prelude)) for case in cases}
    assert len({case.item for case in cases}) == 5
    assert [str(case) for case, verdict in verdicts.items() if not as_labelled(case, verdict)] == []
