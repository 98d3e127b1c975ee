"""29.9: the classification report."""

from collections.abc import Mapping
from typing import Any

import graders as g

from .shared import cancer, classifiers
from .shared.recipes import Model, Split


def report_of_counts(own: g.Own) -> dict[str, Any]:
    return {"report": classifiers.report_rows(g.Outcomes(*(own[name] for name in g.Outcomes.NAMES)))}


@g.exercise(
    "ex29_9",
    title="29.9 The classification report",
    subject="metrics",
    needs=["cancer"],
    imports=["from sklearn.metrics import classification_report"],
)
def classification_report(models: Mapping[str, Model], split: Split) -> g.MarkScheme:
    logistic = cancer.held_out(models["logistic"], split)
    return [
        classifiers.report_item(
            "ex29_9_report",
            points=3,
            name="report",
            on=logistic,
            hints=[
                "`classification_report` takes the true labels first and the predictions second, and returns "
                "text.",
                "`print(...)` returns nothing. Store the report first, then print it on the next line.",
            ],
            follows=[g.Follows("ex29_8_counts", g.Outcomes.NAMES, report_of_counts)],
        ),
        g.Written(
            "ex29_9_why",
            [
                g.RubricLine(1, "Says what the model does, with no unexplained technical term"),
                g.RubricLine(
                    1, "Says how well it does in plain numbers that agree with the student's report"
                ),
                g.RubricLine(
                    1, "Names its main weakness, such as the missed cancer or how few cases it was tested on"
                ),
            ],
        ),
        g.TextValues(o=logistic.options[0].outcomes),
    ]
