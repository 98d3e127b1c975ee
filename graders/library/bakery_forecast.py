"""29.16: three regression scores in plain words."""

import math

import graders as g
from graders.compare.values import Values
from graders.kit.forms import AMOUNT, RATE, choice
from graders.scheme.items import Item, Mistake, RubricLine, Written

MAE, RMSE, R2 = 145, 312, 0.64  # The text takes the RMSE to be far above the MAE.

reading = Item(
    "ex29_16_reading",
    points=3,
    asks=Values(
        typical_miss=AMOUNT,
        unexplained_share=RATE,
        error_pattern=choice("all similar", "a few large", "always too high"),
    ),
    expect={"typical_miss": MAE, "unexplained_share": 1 - R2, "error_pattern": "a few large"},
    hints=[
        "Spell out MAE and RMSE. Which of them is a plain average of the misses?",
        "For each pattern, make up five errors and work out both scores. "
        "Which pattern gives a gap like this one?",
    ],
    mistakes=[
        Mistake(
            "RMSE for the typical miss",
            "`typical_miss` is the RMSE, which gives the worst days extra weight. "
            "The task asks for a plain average.",
            {"typical_miss": RMSE},
        ),
        Mistake(
            "Explained share for unexplained",
            "`unexplained_share` is the share that the model does account for.",
            {"unexplained_share": R2},
        ),
        Mistake(
            "R² squared again",
            "`unexplained_share` squares R² once more. R² is already a share of the variation.",
            {"unexplained_share": 1 - R2**2},
        ),
        Mistake(
            "Root taken of R²",
            "`unexplained_share` uses the square root of R². R² itself is the share of the variation.",
            {"unexplained_share": 1 - math.sqrt(R2)},
        ),
        Mistake(
            "Even errors inferred",
            "If every day's miss were about the same size, how would the RMSE compare with the MAE?",
            {"error_pattern": "all similar"},
        ),
        Mistake(
            "Direction read from MAE and RMSE",
            "MAE and RMSE both throw away each error's sign, so neither can show which way the model errs.",
            {"error_pattern": "always too high"},
        ),
    ],
)

why = Written(
    "ex29_16_why",
    [
        RubricLine(1, "Puts MAE (the average miss) and RMSE (a few days are far worse) in plain words"),
        RubricLine(1, "Puts R² in plain words: the share of the ups and downs that the model accounts for"),
        RubricLine(1, "Suggests looking at the worst days for holidays, events or the like"),
    ],
)


@g.exercise("ex29_16", title="29.16 A bakery's forecast", subject="regression")
def mark_scheme() -> g.MarkScheme:
    return [reading, why, g.TextValues(**{"mae": MAE, "rmse": RMSE, "r2": R2})]
