"""How far predicted numbers lie from the actual ones."""

import math

import numpy as np
from numpy.typing import ArrayLike

from graders.reference.inputs import Floats, number_column, require_pairs


def errors(actual: ArrayLike, predicted: ArrayLike) -> Floats:
    """Positive where the prediction is too high."""
    truth, guesses = number_column(actual, "actual values"), number_column(predicted, "predictions")
    require_pairs(truth, guesses, "predictions")
    return guesses - truth


def mean_error(actual: ArrayLike, predicted: ArrayLike) -> float:
    """The bias: errors of opposite sign cancel."""
    return float(np.mean(errors(actual, predicted)))


def mae(actual: ArrayLike, predicted: ArrayLike) -> float:
    """The mean absolute error."""
    return float(np.mean(np.abs(errors(actual, predicted))))


def mse(actual: ArrayLike, predicted: ArrayLike) -> float:
    """The mean squared error."""
    return float(np.mean(errors(actual, predicted) ** 2))


def rmse(actual: ArrayLike, predicted: ArrayLike) -> float:
    """The square root of the mean squared error."""
    return math.sqrt(mse(actual, predicted))


def mape(actual: ArrayLike, predicted: ArrayLike) -> float:
    """The mean absolute error as a share of each actual value: 0.12 for 12%."""
    missed, truth = errors(actual, predicted), number_column(actual, "actual values")
    if not truth.all():
        raise ValueError("MAPE divides by each actual value, and one of them is 0")
    return float(np.mean(np.abs(missed / truth)))


def r2(actual: ArrayLike, predicted: ArrayLike) -> float:
    """With nothing to explain, an exact prediction scores 1 and any other 0, as in scikit-learn."""
    unexplained, truth = mse(actual, predicted), number_column(actual, "actual values")
    if len(truth) < 2:
        raise ValueError("R² needs two rows or more")
    # Not the variance: that of three equal values such as 0.1 is a rounding error, not 0.
    return 1 - unexplained / float(np.var(truth)) if np.ptp(truth) else float(unexplained == 0)
