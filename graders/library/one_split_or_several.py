"""29.6: what k-fold cross-validation does."""

import graders as g
from graders.compare.values import Values
from graders.kit.forms import COUNT, RATE
from graders.scheme.items import Item, Mistake, RubricLine, Written

FOLDS = 5
TRAIN_SHARE = (FOLDS - 1) / FOLDS

folds = Item(
    "ex29_6_folds",
    points=3,
    asks=Values(models_fitted=COUNT, times_each_row_tested=COUNT, train_share=RATE),
    expect={"models_fitted": FOLDS, "times_each_row_tested": 1, "train_share": TRAIN_SHARE},
    hints=[
        "Sketch the picture again with the task's number of folds.",
        "Read across one round for the training share. Read down one fold to follow a single row.",
    ],
    mistakes=[
        Mistake(
            "One model for all the folds",
            "A model that was kept from round to round would be tested on rows that it had trained on. "
            "What has to happen at the start of each round?",
            {"models_fitted": 1},
        ),
        Mistake(
            "The final refit counted",
            "`models_fitted` seems to include a last fit on all the rows, which the task leaves out.",
            {"models_fitted": FOLDS + 1},
        ),
        Mistake(
            "Every row tested in every round",
            "`times_each_row_tested` is the number of rounds, but in each round only one fold is tested.",
            {"times_each_row_tested": FOLDS},
        ),
        Mistake(
            "Times trained for times tested",
            "`times_each_row_tested` is how often a row is used for training, not for testing.",
            {"times_each_row_tested": FOLDS - 1},
        ),
        Mistake(
            "Test share for training share",
            "`train_share` is the size of the fold that is held out. The model trains on the others.",
            {"train_share": 1 - TRAIN_SHARE},
        ),
    ],
)

why = Written(
    "ex29_6_why",
    [
        RubricLine(1, "Says that one split's score depends on which rows happened to be held out"),
        RubricLine(1, "Says that averaging over the folds lessens that luck"),
        RubricLine(1, "Says that the spread of the scores shows how stable the result is"),
    ],
)


@g.exercise("ex29_6", title="29.6 One split or several", subject="validation")
def mark_scheme() -> g.MarkScheme:
    return [folds, why, g.TextValues(**{"folds": FOLDS, "train_share": TRAIN_SHARE})]
