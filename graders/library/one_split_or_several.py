"""29.6: what k-fold cross-validation does."""

from random import Random
from typing import Any

import graders as g


def draw(random: Random) -> dict[str, Any]:
    return {"folds": random.choice([4, 5, 8, 10, 20]), "repeats": random.randint(2, 6)}


@g.exercise(
    "ex29_6",
    title="29.6 One split or several",
    subject="validation",
    book={"folds": 5, "repeats": 1},
    draw=draw,
)
def one_split_or_several(folds: int, repeats: int) -> g.MarkScheme:
    g.require(repeats not in (folds, folds - 1), "the repeats cannot be taken for a number of folds")
    rounds, train_share = folds * repeats, (folds - 1) / folds
    one_pass = g.Mistake(
        "The repeats left out",
        "You have counted one pass through the folds. The task repeats the whole of it.",
        g.AnyOf(
            {"models_fitted": folds, "times_each_row_tested": 1},
            {"models_fitted": folds},
            {"times_each_row_tested": 1},
        ),
    )
    return [
        g.Item(
            "ex29_6_folds",
            points=3,
            asks=g.Values(models_fitted=g.COUNT, times_each_row_tested=g.COUNT, train_share=g.RATE),
            expect={"models_fitted": rounds, "times_each_row_tested": repeats, "train_share": train_share},
            hints=[
                "Sketch the picture again with the task's number of folds.",
                "Read across one round for the training share. Read down one fold to follow a single row.",
            ],
            mistakes=[
                *([one_pass] if repeats > 1 else []),
                g.Mistake(
                    "One model for all the folds",
                    "A model that was kept from round to round would be tested on rows that it had trained "
                    "on. What has to happen at the start of each round?",
                    {"models_fitted": g.AnyOf(1, repeats)},
                ),
                g.Mistake(
                    "The final refit counted",
                    "`models_fitted` seems to include a last fit on all the rows, which the task leaves out.",
                    {"models_fitted": rounds + 1},
                ),
                g.Mistake(
                    "Every row tested in every round",
                    "`times_each_row_tested` is the number of rounds, but in each round only "
                    "one fold is tested.",
                    {"times_each_row_tested": rounds},
                ),
                g.Mistake(
                    "Times trained for times tested",
                    "`times_each_row_tested` is how often a row is used for training, not for testing.",
                    {"times_each_row_tested": rounds - repeats},
                ),
                g.Mistake(
                    "Test share for training share",
                    "`train_share` is the size of the fold that is held out. The model trains on the others.",
                    {"train_share": 1 - train_share},
                ),
            ],
        ),
        g.Written(
            "ex29_6_why",
            [
                g.RubricLine(1, "Says that one split's score depends on which rows happened to be held out"),
                g.RubricLine(1, "Says that averaging over the folds lessens that luck"),
                g.RubricLine(1, "Says that the spread of the scores shows how stable the result is"),
            ],
        ),
        g.TextValues(train_share=train_share),
    ]
