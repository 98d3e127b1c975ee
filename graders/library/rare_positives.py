"""F11: the same scorecard when positives are rare."""

from dataclasses import replace

import graders as g
from graders.compare.expected import AnyOf
from graders.compare.plots import MatrixPlot
from graders.compare.values import Values
from graders.kit import forms
from graders.reference.cancer import MALIGNANT_ROWS, ROWS, rows_kept
from graders.scheme.items import Item, Mistake, RubricLine, Written

from . import scorecard as f08
from .shared import cancer

ONE_IN = 11
# Half the rows are held out, or the test rows would have only a handful of positives.
TRIAL = cancer.Trial(f08.TRIAL.model, replace(f08.TRIAL.split, test_size=0.5), ONE_IN)
UNTHINNED = (replace(TRIAL, one_in=1), f08.TRIAL)


def not_thinned(gives: cancer.Result) -> Mistake:
    return Mistake(
        "The full data used",
        "Your results are for the full data. Split `X_rare` and `y_rare`, and fit a new model on that split.",
        gives,
    )


report = Item(
    "f11_imbalanced",
    points=2,
    asks=Values(rare_report=forms.report(TRIAL.test_rows)),
    expect=cancer.report_of(TRIAL, "rare_report"),
    hints=[
        "The steps are those of exercise 8, with other data and another test size.",
        "Fit a new model. The old one has already seen many of these test rows.",
    ],
    mistakes=[
        *cancer.report_mistakes(TRIAL, "rare_report"),
        not_thinned(lambda setup: AnyOf(*(cancer.report_of(t, "rare_report")(setup) for t in UNTHINNED))),
    ],
    setups=TRIAL.setups,
    setups_at_once=2,
    could_come_from=TRIAL.fits_report("rare_report"),
)

plot = Item(
    "f11_plot",
    points=2,
    asks=MatrixPlot(positive="malignant", negative="benign"),
    expect=TRIAL.counts,
    hints=["Draw it as in exercise 8, from the new test labels and the new predictions."],
    mistakes=[
        *cancer.matrix_mistakes(TRIAL),
        not_thinned(lambda setup: AnyOf(*(trial.counts(setup) for trial in UNTHINNED))),
    ],
    setups=TRIAL.setups,
    follows=[cancer.matrix_follows_report(report.id, "rare_report")],
)

stakeholder = Written(
    "f11_why",
    [
        RubricLine(
            1,
            "Leads with recall for malignant (precision may go beside it), and says what it means in plain "
            "words",
        ),
        RubricLine(
            1, "Says that accuracy flatters here, since always saying benign would score nearly as well"
        ),
    ],
)

fraud = Written(
    "f12_why",
    [
        RubricLine(
            1, "Says that never flagging would be 99.9% accurate, and asks for recall and precision instead"
        ),
        RubricLine(1, "Says that one split tests very few frauds, so its score depends on which they are"),
        RubricLine(
            1, "Says that k-fold tests every row once, so the average is steadier (or shows the spread)"
        ),
    ],
)


@g.exercise(
    "f11",
    title="11. When positives are rare",
    subject="baselines",
    needs=["f7"],
    imports=[
        "from sklearn.datasets import load_breast_cancer",
        "from sklearn.linear_model import LogisticRegression",
        "from sklearn.metrics import ConfusionMatrixDisplay, classification_report",
        "from sklearn.model_selection import train_test_split",
        "from sklearn.pipeline import make_pipeline",
        "from sklearn.preprocessing import StandardScaler",
    ],
)
def mark_scheme() -> g.MarkScheme:
    return [
        report,
        plot,
        stakeholder,
        fraud,
        g.TextValues(
            **{
                "trial": TRIAL,
                "stated": cancer.STATED,
                "one_in": ONE_IN,
                "rare_share": 1 - (ROWS - MALIGNANT_ROWS) / rows_kept(ONE_IN),
            }
        ),
    ]
