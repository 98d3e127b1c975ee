"""29.16: three regression scores in plain words."""

import math
from random import Random
from typing import Any

import graders as g

from .shared.choices import wrong_options
from .shared.drawing import hundredths, shuffled

PATTERNS = {
    "all similar": (
        "Even errors inferred",
        "If every day's miss were about the same size, how would the RMSE compare with the MAE?",
    ),
    "a few large": (
        "A few large errors inferred",
        "If a few days were very far off, what would squaring do to the RMSE, next to the MAE?",
    ),
    "always too high": (
        "Direction read from MAE and RMSE",
        "MAE and RMSE both throw away each error's sign, so neither can show which way the model errs.",
    ),
}


def draw(random: Random) -> dict[str, Any]:
    mae = random.randrange(80, 260, 5)
    times = random.choice([hundredths(random, 103, 107), hundredths(random, 200, 260)])
    return {
        "mae": mae,
        "rmse": round(mae * times),
        "r2": hundredths(random, 56, 86),
        "options": shuffled(random, PATTERNS),
    }


@g.exercise(
    "ex29_16",
    title="29.16 A bakery's forecast",
    subject="regression",
    book={"mae": 145, "rmse": 312, "r2": 0.64, "options": list(PATTERNS)},
    draw=draw,
)
def bakery_forecast(mae: int, rmse: int, r2: float, options: list[str]) -> g.MarkScheme:
    uneven = rmse >= 2 * mae
    g.require(uneven or mae < rmse <= 1.08 * mae, "the RMSE is far above the MAE, or hardly above it")
    pattern = "a few large" if uneven else "all similar"
    return [
        g.Item(
            "ex29_16_reading",
            points=3,
            asks=g.Values(typical_miss=g.AMOUNT, unexplained_share=g.RATE, error_pattern=g.choice(*options)),
            expect={"typical_miss": mae, "unexplained_share": 1 - r2, "error_pattern": pattern},
            hints=[
                "Spell out MAE and RMSE. Which of them is a plain average of the misses?",
                "For each pattern, make up five errors and work out both scores. "
                "Which pattern gives two scores like these?",
            ],
            mistakes=[
                g.Mistake(
                    "RMSE for the typical miss",
                    "`typical_miss` is the RMSE, which gives the worst days extra weight. "
                    "The task asks for a plain average.",
                    {"typical_miss": rmse},
                ),
                g.Mistake(
                    "Explained share for unexplained",
                    "`unexplained_share` is the share that the model does account for.",
                    {"unexplained_share": r2},
                ),
                g.Mistake(
                    "R² squared again",
                    "`unexplained_share` squares R² once more. R² is already a share of the variation.",
                    {"unexplained_share": 1 - r2**2},
                ),
                g.Mistake(
                    "Root taken of R²",
                    "`unexplained_share` uses the square root of R². "
                    "R² itself is the share of the variation.",
                    {"unexplained_share": 1 - math.sqrt(r2)},
                ),
                *wrong_options("error_pattern", PATTERNS, pattern),
            ],
        ),
        g.Written(
            "ex29_16_why",
            [
                g.RubricLine(
                    1,
                    "Puts MAE (the average miss) and RMSE "
                    f"({'a few days are' if uneven else 'no day is'} far worse) in plain words",
                ),
                g.RubricLine(
                    1, "Puts R² in plain words: the share of the ups and downs that the model accounts for"
                ),
                g.RubricLine(
                    1,
                    "Suggests looking at the worst days for holidays, events or the like"
                    if uneven
                    else "Suggests an input that matters on most days, such as the weather or the weekday",
                ),
            ],
        ),
        g.TextValues(pattern=pattern),
    ]
