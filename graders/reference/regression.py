"""How far predicted numbers lie from the actual ones."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray


def errors(actual: ArrayLike, predicted: ArrayLike) -> NDArray[np.float64]:
    """Positive where the prediction is too high."""
    return np.asarray(np.subtract(predicted, actual), dtype=float)


def mean_error(actual: ArrayLike, predicted: ArrayLike) -> float:
    return float(np.mean(errors(actual, predicted)))


def mae(actual: ArrayLike, predicted: ArrayLike) -> float:
    return float(np.mean(np.abs(errors(actual, predicted))))


def mse(actual: ArrayLike, predicted: ArrayLike) -> float:
    return float(np.mean(errors(actual, predicted) ** 2))


def rmse(actual: ArrayLike, predicted: ArrayLike) -> float:
    return math.sqrt(mse(actual, predicted))


def r2(actual: ArrayLike, predicted: ArrayLike) -> float:
    """With nothing to explain, an exact prediction scores 1 and any other 0, as in scikit-learn."""
    unexplained, spread = mse(actual, predicted), float(np.var(np.asarray(actual, dtype=float)))
    return 1 - unexplained / spread if spread else float(unexplained == 0)
