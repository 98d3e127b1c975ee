"""29.8: the confusion matrix of a fitted model."""

import graders as g
from graders.common.settings import Tolerances
from graders.compare.plots import MatrixPlot
from graders.compare.values import Values
from graders.kit.forms import COUNT
from graders.reference.setup import Setup
from graders.scheme import mistakes
from graders.scheme.items import Follows, Item, Own, RubricLine, Written

from .shared import cancer

TRIAL = cancer.TRIALS["logistic"]


def same_class_sizes(own: Own, setup: Setup, _: Tolerances) -> bool:
    if not set(mistakes.COUNTS) <= set(own):
        return False
    outcomes = mistakes.own_outcomes(own)
    return (outcomes.positives, outcomes.negatives) == TRIAL.class_sizes(setup)


counts = Item(
    "ex29_8_counts",
    points=4,
    asks=Values(tp=COUNT, fp=COUNT, fn=COUNT, tn=COUNT),
    expect=TRIAL.counts,
    hints=[
        "There are four steps: recode the labels, split, fit on the training rows, and predict the test "
        "rows.",
        "`confusion_matrix(y_test, predictions)` has a row for each true class and a column for each "
        "predicted class, with class 0 first.",
        "Check yourself: TP + FN must be the number of malignant tumours in the test rows.",
    ],
    mistakes=[
        mistakes.swapped_errors(TRIAL.outcomes, miss="a malignant tumour that the model called benign"),
        mistakes.ravel_order(TRIAL.outcomes),
        cancer.on_training_rows(TRIAL.counts),
        cancer.fitted_on_test_rows(TRIAL.counts),
    ],
    setups=TRIAL.setups,
    setups_at_once=3,
    could_come_from=same_class_sizes,
    invariant=mistakes.counts_add_up(TRIAL.test_rows, "test rows"),
)

plot = Item(
    "ex29_8_plot",
    points=3,
    asks=MatrixPlot(positive="malignant", negative="benign"),
    expect=TRIAL.counts,
    hints=[
        "`ConfusionMatrixDisplay.from_predictions` draws the matrix from the true labels and the "
        "predictions.",
        "Its `display_labels` name the classes in the order 0, 1. Which class is 0 in your labels?",
    ],
    mistakes=cancer.matrix_mistakes(TRIAL),
    setups=TRIAL.setups,
    follows=[Follows(counts.id, mistakes.COUNTS, lambda own: mistakes.own_outcomes(own).counts())],
)

why = Written(
    "ex29_8_why",
    [
        RubricLine(1, "Says that a false negative is a malignant tumour reported as benign"),
        RubricLine(
            1, "Says that the cancer then goes untreated, which is worse than a false alarm's extra test"
        ),
    ],
)


@g.exercise(
    "ex29_8",
    title="29.8 A confusion matrix",
    subject="counts",
    needs=["cancer"],
    imports=["from sklearn.metrics import ConfusionMatrixDisplay, confusion_matrix"],
)
def mark_scheme() -> g.MarkScheme:
    return [counts, plot, why, g.TextValues(**{**cancer.NUMBERS, "trial": TRIAL})]
