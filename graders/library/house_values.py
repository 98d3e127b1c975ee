"""29.14: regression metrics on the housing data."""

import inspect
from collections.abc import Mapping
from pathlib import Path

import graders as g
from graders.common.settings import Tolerances
from graders.compare.expected import AnyOf
from graders.compare.numbers import decimals_of
from graders.compare.values import Values
from graders.kit.forms import AMOUNT, SCORE
from graders.reference import houses, regression
from graders.reference.curves import Floats
from graders.reference.recipes import RegressionForest, Split
from graders.reference.setup import Setup
from graders.reference.stand_in import stand_in_housing
from graders.scheme import mistakes
from graders.scheme.items import Item, Mistake, Own, RubricLine, Written

from .shared import cancer, housing, setups

SPLIT = Split(test_size=0.2, seed=cancer.SEED)
MODEL = RegressionForest(cancer.SEED)
DOLLARS = 100_000  # The target's unit.
NAMES = MAE, RMSE, R2 = ("housing_mae", "housing_rmse", "housing_r2")
_SEED_MOVES = 0.05  # The most by which a forest's own seed moves its errors, as a share.


def prices(setup: Setup) -> tuple[Floats, Floats]:
    return houses.held_out(MODEL, SPLIT, setup)


def errors(setup: Setup) -> dict[str, float]:
    pair = prices(setup)
    return {MAE: regression.mae(*pair), RMSE: regression.rmse(*pair), R2: regression.r2(*pair)}


def in_dollars(right: Mapping[str, float]) -> dict[str, AnyOf]:
    return {name: AnyOf(right[name] * DOLLARS, right[name]) for name in (MAE, RMSE)}


def worth_fitting(own: Own, setup: Setup, _: Tolerances) -> bool:
    """For any model, RMSE² / (1 - R²) is the variance of the test rows, which tells the split with no fit."""
    if not set(NAMES) <= set(own):
        return False
    stated = Setup(housing=setup.housing, cache=setup.cache, fits=setup.fits)
    variance = float(houses.actual_values(SPLIT, setup).var())
    last_digit = {name: 10.0 ** -min(max(decimals_of(own[name]), 2), 8) for name in (RMSE, R2)}
    rounding = last_digit[R2] / 2 + abs(own[RMSE]) * last_digit[RMSE] / variance
    if abs(1 - own[RMSE] ** 2 / variance - own[R2]) > 1.01 * rounding:
        return False
    # Another kind of model is no matter of set-up.
    room = _SEED_MOVES if SPLIT.under(setup) == SPLIT else 4 * _SEED_MOVES
    return all(abs(own[name] / errors(stated)[name] - 1) <= room for name in (MAE, RMSE))


metrics = Item(
    "ex29_14_metrics",
    points=3,
    asks=Values(housing_mae=AMOUNT, housing_rmse=AMOUNT, housing_r2=SCORE),
    expect=errors,
    hints=[
        "The features are every column but the target. "
        "Split, fit on the training rows, predict the test rows.",
        "`mean_absolute_error`, `mean_squared_error` and `r2_score` all take the actual values first. "
        "One of them needs a further step.",
    ],
    mistakes=[
        mistakes.mse_for_rmse(prices, RMSE),
        mistakes.signed_errors(prices, MAE),
        mistakes.swapped_r2_arguments(prices, R2),
        Mistake(
            "Dollars for units of $100,000",
            "Your errors are in dollars. That is how to explain them, but the task asks for the target's own "
            "unit.",
            lambda setup: in_dollars(errors(setup)),
            credit=0.5,
        ),
    ],
    setups=[*setups.other_test_sizes(SPLIT), *setups.other_seeds(SPLIT.seed)],
    setups_at_once=2,
    could_come_from=worth_fitting,
)

why = Written(
    "ex29_14_why",
    [
        RubricLine(1, "MAE: the typical miss, turned into dollars (the unit is $100,000)"),
        RubricLine(1, "RMSE: also in dollars, and larger because it gives big misses more weight"),
        RubricLine(
            1,
            "R²: the share of the variation in values that the model explains, not a share of right answers",
        ),
    ],
)


@g.exercise(
    "ex29_14",
    title="29.14 Errors in house values",
    subject="regression",
    imports=[
        "import pandas as pd",
        "from sklearn.metrics import mean_absolute_error, mean_squared_error, r2_score",
        "from sklearn.model_selection import train_test_split",
        "from sklearn.ensemble import RandomForestRegressor",
    ],
    data=[housing.DATA],
)
def mark_scheme(data: Path) -> g.MarkScheme:
    return [
        metrics,
        why,
        g.TextValues(
            synthetic=housing.is_stand_in(data),
            **{
                "split": SPLIT,
                "model": MODEL,
                "target": houses.TARGET,
                "dollars": DOLLARS,
                "stand_in": lambda: (
                    inspect.getsource(stand_in_housing)
                    .replace(" -> Any:", ":")
                    .replace("    import pandas as pd\n\n", "")
                ),
            },
        ),
    ]
