"""29.14: regression metrics on the housing data."""

import inspect
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

import graders as g

from .shared import housing
from .shared.recipes import Forest, Split, draw_seed
from .shared.stand_in import stand_in_housing

DOLLARS = 100_000  # The target's unit.
MAE, RMSE, R2 = ("housing_mae", "housing_rmse", "housing_r2")


def draw(random: Random) -> dict[str, Any]:
    return {
        "seed": draw_seed(random),
        "test_size": random.choice([0.3, 0.35, 0.4]),
        "trees": random.choice([15, 20, 25, 30]),
        "depth": random.choice([5, 6, 7, 8]),
    }


def errors(model: g.Predictions) -> dict[str, float]:
    pair = model.truth, model.predicted
    return {MAE: g.regression.mae(*pair), RMSE: g.regression.rmse(*pair), R2: g.regression.r2(*pair)}


def in_dollars(model: g.Predictions) -> dict[str, g.AnyOf]:
    right = errors(model)
    return {name: g.AnyOf(right[name] * DOLLARS, right[name]) for name in (MAE, RMSE)}


@g.exercise(
    "ex29_14",
    title="29.14 Errors in house values",
    subject="regression",
    book={"seed": 42, "test_size": 0.2, "trees": None, "depth": None},
    draw=draw,
    imports=[
        "import pandas as pd",
        "from sklearn.metrics import mean_absolute_error, mean_squared_error, r2_score",
        "from sklearn.model_selection import train_test_split",
        "from sklearn.ensemble import RandomForestRegressor",
    ],
    data=[housing.DATA],
)
def house_values(
    data: Path, seed: int, test_size: float, trees: int | None, depth: int | None
) -> g.MarkScheme:
    file = data / housing.DATA.name
    split, model = Split(test_size, seed), Forest(trees, seed, depth, "RandomForestRegressor")
    forest = g.Predictions(*housing.held_out(file, model, split))
    rows, total, synthetic = housing.facts(file).tolist()

    def on_any_model(mistake: Any, name: str) -> g.Mistake:
        def made_by(model: g.Predictions) -> Any:
            return mistake((model.truth, model.predicted), name)

        listed: g.Mistake = made_by(forest)
        return replace(listed, gives=lambda model: made_by(model).gives)

    return [
        g.model_item(
            "ex29_14_metrics",
            points=3,
            asks=g.Values(
                housing_mae=g.called("MAE and RMSE", g.AMOUNT),
                housing_rmse=g.called("MAE and RMSE", g.AMOUNT),
                housing_r2=g.called("R²", g.SCORE),
            ),
            on=forest,
            expect=errors,
            hints=[
                "The features are every column but the target. Split, fit on the training rows, predict the "
                "test rows.",
                "`mean_absolute_error`, `mean_squared_error` and `r2_score` all take the actual values "
                "first. One of them needs a further step.",
            ],
            mistakes=[
                on_any_model(g.mistakes.mse_for_rmse, RMSE),
                on_any_model(g.mistakes.signed_errors, MAE),
                on_any_model(g.mistakes.swapped_r2_arguments, R2),
                g.Mistake(
                    "Dollars for units of $100,000",
                    "Your errors are in dollars. That is how to explain them, but the task asks for the "
                    "target's own unit.",
                    in_dollars,
                    credit=0.5,
                ),
            ],
        ),
        g.Written(
            "ex29_14_why",
            [
                g.RubricLine(1, "MAE: the typical miss, turned into dollars (the unit is $100,000)"),
                g.RubricLine(1, "RMSE: also in dollars, and larger because it gives big misses more weight"),
                g.RubricLine(
                    1,
                    "R²: the share of the variation in values that the model explains, not a share of right "
                    "answers",
                ),
            ],
        ),
        g.TextValues(
            errors(forest),
            split=split,
            model=model,
            target=housing.TARGET,
            dollars=DOLLARS,
            rows=rows,
            total=total,
            synthetic=synthetic,
            stand_in=inspect.getsource(stand_in_housing)
            .replace(" -> Any:", ":")
            .replace("    import pandas as pd\n\n", ""),
        ),
    ]
