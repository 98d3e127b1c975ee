"""What a fitted model gave for some rows, beside the truth."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graders.reference.outcomes import Outcomes


class NotPredicted(LookupError):
    """A student's code never asked its model for this."""


@dataclass(frozen=True, eq=False)
class Predictions:
    """One entry for each row, in any order, with the labels coded as in the solution.

    `probabilities` is what `predict_proba` gives or, for two classes, only its second column.
    `on_training_rows` is for an item that also scores the model on the rows that it was fitted on.
    """

    truth: NDArray[Any]
    predicted: NDArray[Any]
    probabilities: NDArray[Any] | None = None
    on_training_rows: "Predictions | None" = None

    @property
    def outcomes(self) -> Outcomes:
        return Outcomes.of(self.truth, self.predicted)

    @property
    def accuracy(self) -> float:
        return float(np.mean(self.truth == self.predicted))

    @property
    def scores(self) -> NDArray[Any]:
        """The probability of the positive class. With more than two classes, a column for each."""
        if self.probabilities is None:
            raise NotPredicted("no probabilities were predicted")
        return self.probabilities[:, 1] if self.probabilities.shape[1:] == (2,) else self.probabilities

    @property
    def training(self) -> "Predictions":
        if self.on_training_rows is None:
            raise NotPredicted("the training rows were not predicted")
        return self.on_training_rows

    def other_class(self) -> "Predictions":
        """The same predictions of 0 and 1, with the other class called positive."""
        chances = self.probabilities
        if chances is not None:
            chances = chances[:, ::-1] if chances.ndim == 2 else 1 - chances
        training = self.on_training_rows and self.on_training_rows.other_class()
        return Predictions(1 - self.truth, 1 - self.predicted, chances, training)


# What an item can rest on: one fit, a fit for each fold, or several of either by name.
Fits = Predictions | Sequence[Predictions]
Models = Fits | Mapping[Any, Fits]
