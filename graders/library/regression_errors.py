"""29.7: MAE and RMSE by hand."""

import math

import graders as g
from graders.compare.values import Values
from graders.kit.forms import AMOUNT
from graders.reference import regression
from graders.scheme import mistakes
from graders.scheme.items import Item, Mistake, RubricLine, Written

ACTUAL = (200, 300, 150, 500, 250)  # Thousands of dollars.
PREDICTED = (210, 290, 180, 490, 240)
PRICES = (ACTUAL, PREDICTED)
MAE, RMSE = regression.mae(*PRICES), regression.rmse(*PRICES)
HOUSES = len(ACTUAL)

errors = Item(
    "ex29_7_errors",
    points=4,
    asks=Values(mae=AMOUNT, rmse=AMOUNT),
    expect={"mae": MAE, "rmse": RMSE},
    hints=[
        "Start with each house's error: `predicted_prices - actual_prices` gives them all at once.",
        "Read each name backwards for the order of the steps. `np.abs`, `np.mean` and `np.sqrt` do them.",
    ],
    mistakes=[
        mistakes.mse_for_rmse(PRICES),
        mistakes.signed_errors(PRICES),
        Mistake(
            "MAE and RMSE swapped",
            "`mae` and `rmse` have changed places. Which of the two squares the errors?",
            {"mae": RMSE, "rmse": MAE},
        ),
        Mistake(
            "Total error for mean error",
            "`mae` adds the errors up but does not divide by the number of houses.",
            {"mae": MAE * HOUSES},
        ),
        Mistake(
            "Root of the total for RMSE",
            "`rmse` is the root of the sum of the squares. Take their mean before the root.",
            {"rmse": RMSE * math.sqrt(HOUSES)},
        ),
        Mistake(
            "Root taken before the mean",
            "In `rmse`, the root was taken before dividing by the number of houses. The root comes last.",
            {"rmse": RMSE / math.sqrt(HOUSES)},
        ),
        Mistake(
            "Dollars for thousands",
            "Your errors are in dollars. The task asks for the table's unit, thousands of dollars.",
            {"mae": MAE * 1000, "rmse": RMSE * 1000},
            credit=0.5,
        ),
    ],
)

why = Written(
    "ex29_7_why",
    [
        RubricLine(1, "Says that squaring gives the one large error more weight"),
        RubricLine(1, "Says that the two are equal only when all the errors have the same size"),
    ],
)


@g.exercise("ex29_7", title="29.7 Errors in a predicted number", subject="regression")
def mark_scheme() -> g.MarkScheme:
    return [
        errors,
        why,
        g.TextValues(
            **{
                "actual": list(ACTUAL),
                "predicted": list(PREDICTED),
                "sizes": [abs(guess - price) for price, guess in zip(*PRICES, strict=True)],
                "mae": MAE,
                "rmse": RMSE,
            }
        ),
    ]
