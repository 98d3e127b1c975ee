"""F11: a scorecard when positives are rare."""

from random import Random
from typing import Any

import graders as g

from .shared import cancer, classifiers
from .shared.recipes import Logistic, Split, draw_seed


def draw(random: Random) -> dict[str, Any]:
    return {
        "seed": draw_seed(random),
        # About half the rows are held out, or the test rows would have only a handful of positives.
        "test_size": random.choice([0.45, 0.55, 0.6]),
        "logistic_c": random.choice([0.1, 0.2, 0.5]),
        "first": random.randint(1, 7),
        "one_in": random.choice([8, 9, 10, 12]),
        "payments": random.choice([15_000, 25_000, 30_000]),
    }


def not_thinned(gives: Any) -> g.Mistake:
    return g.Mistake(
        "The full data used",
        "Your results are for the full data. Split `X_rare` and `y_rare`, and fit a new model on that split.",
        gives,
    )


@g.exercise(
    "f11",
    title="11. When positives are rare",
    subject="baselines",
    book={"seed": 0, "test_size": 0.5, "logistic_c": None, "first": 0, "one_in": 11, "payments": 20_000},
    draw=draw,
    imports=[
        "from sklearn.datasets import load_breast_cancer",
        "from sklearn.linear_model import LogisticRegression",
        "from sklearn.metrics import ConfusionMatrixDisplay, classification_report",
        "from sklearn.model_selection import train_test_split",
        "from sklearn.pipeline import make_pipeline",
        "from sklearn.preprocessing import StandardScaler",
    ],
)
def rare_positives(
    seed: int, test_size: float, logistic_c: float | None, first: int, one_in: int
) -> g.MarkScheme:
    model, split = Logistic(logistic_c), Split(test_size, seed, stratified=True)
    fitted = cancer.held_out(model, split, (first, one_in))
    outcomes = fitted.options[0].outcomes
    g.require(outcomes.accuracy > 0.97 and 0.5 <= outcomes.recall <= 0.9, "accuracy hides the missed cancers")
    for either in fitted.options:
        g.require(either.outcomes.fp != either.outcomes.fn, "the two errors differ in number")
    full = [either.outcomes for either in cancer.held_out(model, split).options]
    kept = len(range(first, cancer.MALIGNANT_ROWS, one_in))
    return [
        classifiers.report_item(
            "f11_imbalanced",
            points=2,
            name="rare_report",
            on=fitted,
            hints=[
                "Split, fit on the training rows, predict the test rows, and pass the true labels and the "
                "predictions to `classification_report`.",
                "Fit a new model. One that was fitted on the full data has already seen many of these test "
                "rows.",
            ],
            mistakes=[not_thinned(g.AnyOf(*({"rare_report": classifiers.report_rows(o)} for o in full)))],
        ),
        classifiers.matrix_item(
            "f11_plot",
            2,
            fitted,
            classifiers.matrix_follows_report("f11_imbalanced", "rare_report"),
            [not_thinned(g.AnyOf(*(o.counts() for o in full)))],
        ),
        g.Written(
            "f11_why",
            [
                g.RubricLine(
                    1,
                    "Leads with recall for malignant (precision may go beside it), and says what it means in "
                    "plain words",
                ),
                g.RubricLine(
                    1,
                    "Says that accuracy flatters here, since always saying benign would score nearly as well",
                ),
            ],
        ),
        g.Written(
            "f12_why",
            [
                g.RubricLine(
                    1,
                    "Says that never flagging would be 99.9% accurate, and asks for recall and precision "
                    "instead",
                ),
                g.RubricLine(
                    1, "Says that one split tests very few frauds, so its score depends on which they are"
                ),
                g.RubricLine(
                    1,
                    "Says that k-fold tests every row once, so the average is steadier (or shows the spread)",
                ),
            ],
        ),
        g.TextValues(
            model=model,
            split=split,
            o=outcomes,
            rare_share=kept / (kept + cancer.ROWS - cancer.MALIGNANT_ROWS),
        ),
    ]
