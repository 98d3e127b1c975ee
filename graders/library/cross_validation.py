"""29.12: three models by four metrics, cross-validated."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import graders as g
from graders.common.settings import Tolerances
from graders.compare.expected import AnyOf
from graders.compare.numbers import same_number
from graders.compare.values import Values
from graders.kit.forms import RATE, table
from graders.reference.cancer import cross_validated
from graders.reference.outcomes import METRICS, Outcomes
from graders.reference.setup import Setup
from graders.scheme import mistakes
from graders.scheme.items import Item, Mistake, Own, RubricLine, Written

from .shared import cancer

COLUMNS = [f"{metric}_{summary}" for metric in METRICS for summary in ("mean", "std")]
Rates = Callable[[Outcomes], dict[str, float]]


def row(
    key: str, setup: Setup, rates: Rates = Outcomes.rates, ddof: int = 0, power: int = 1
) -> dict[str, float]:
    folds = cross_validated(cancer.MODELS[key], cancer.FOLDS, setup)
    scores = np.array([list(rates(fold).values()) for fold in folds])
    summaries = np.column_stack([scores.mean(axis=0), scores.std(axis=0, ddof=ddof) ** power])
    return dict(zip(COLUMNS, summaries.ravel().tolist(), strict=True))


def tables(setup: Setup, **how: Any) -> AnyOf:
    """NumPy's standard deviation and pandas' are both right."""
    return AnyOf(
        *({"cv_table": {key: row(key, setup, ddof=ddof, **how) for key in cancer.MODELS}} for ddof in (0, 1))
    )


def averages(setup: Setup) -> AnyOf:
    both = (partial(Outcomes.averaged_rates, weighted=weighted) for weighted in (False, True))
    return AnyOf(*(tables(setup, rates=rates) for rates in both))


def quick_rows_agree(own: Own, setup: Setup, tolerances: Tolerances) -> bool:
    given = {key: columns["accuracy_mean"] for key, columns in own.get("cv_table", {}).items()}
    same = partial(same_number, "rate", tolerances=tolerances)
    return cancer.quick_models_agree(given, lambda key, under: row(key, under)["accuracy_mean"], setup, same)


scores = Item(
    "ex29_12_table",
    points=6,
    asks=Values(cv_table=table(cancer.MODELS, COLUMNS, RATE)),
    expect=tables,
    hints=[
        "`cross_validate(model, X, y, cv=folds, scoring=[...])` scores several metrics at once. Its result "
        "has a key such as `test_recall` for each, with one score for each fold.",
        "For each model, fill a dict from column name to number. "
        "Collect those dicts in one more, by model key.",
        '`pd.DataFrame.from_dict(rows, orient="index")` turns that into a table with the keys as its index.',
    ],
    mistakes=[
        mistakes.averaged(averages),
        Mistake(
            "Precision and recall swapped",
            "Your precision and recall columns have changed places.",
            partial(tables, rates=lambda fold: fold.errors_swapped().rates()),
        ),
        Mistake(
            "Variance for standard deviation",
            "Your `_std` columns hold the variance. The standard deviation is its square root.",
            partial(tables, power=2),
        ),
    ],
    setups=cancer.ON_THE_FOLDS,
    setups_at_once=3,
    could_come_from=quick_rows_agree,
)

why = Written(
    "ex29_12_why",
    [
        RubricLine(
            1, "Picks a model by a named metric that suits screening, in line with the student's table"
        ),
        RubricLine(1, "Weighs the gap between models against the spread over the folds"),
    ],
)


@g.exercise(
    "ex29_12",
    title="29.12 Cross-validation",
    subject="validation",
    needs=["cancer"],
    imports=["import pandas as pd", "from sklearn.model_selection import cross_validate"],
)
def mark_scheme() -> g.MarkScheme:
    return [scores, why, g.TextValues(**{**cancer.NUMBERS, "metrics": list(METRICS), "row": row})]
