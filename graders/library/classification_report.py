"""29.9: the classification report."""

import graders as g
from graders.compare.values import Values
from graders.kit import forms
from graders.scheme import mistakes
from graders.scheme.items import Follows, Item, RubricLine, Written

from .shared import cancer

TRIAL = cancer.TRIALS["logistic"]

report = Item(
    "ex29_9_report",
    points=3,
    asks=Values(report=forms.report(TRIAL.test_rows)),
    expect=cancer.report_of(TRIAL, "report"),
    hints=[
        "`classification_report` takes the true labels first and the predictions second, and returns text.",
        "`print(...)` returns nothing. Store the report first, then print it on the next line.",
    ],
    mistakes=cancer.report_mistakes(TRIAL, "report"),
    setups=TRIAL.setups,
    setups_at_once=3,
    could_come_from=TRIAL.fits_report("report"),
    follows=[
        Follows(
            "ex29_8_counts",
            mistakes.COUNTS,
            lambda own: {"report": cancer.report_rows(mistakes.own_outcomes(own))},
        )
    ],
)

why = Written(
    "ex29_9_why",
    [
        RubricLine(1, "Says what the model does, with no unexplained technical term"),
        RubricLine(1, "Says how well it does in plain numbers that agree with the student's report"),
        RubricLine(1, "Names its main weakness, such as the missed cancer or how few cases it was tested on"),
    ],
)


@g.exercise(
    "ex29_9",
    title="29.9 The classification report",
    subject="metrics",
    needs=["cancer"],
    imports=["from sklearn.metrics import classification_report"],
)
def mark_scheme() -> g.MarkScheme:
    return [report, why, g.TextValues(**{**cancer.NUMBERS, "trial": TRIAL})]
