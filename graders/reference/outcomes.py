"""The four outcomes of a yes-or-no prediction, and the metrics made from them.

A ratio with nothing to divide by is 0, as in scikit-learn.
"""

from dataclasses import dataclass
from statistics import fmean
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from graders.reference.inputs import Label, label_columns, positive_class

METRICS = ("accuracy", "precision", "recall", "f1")


def ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


def harmonic_mean(first: float, second: float) -> float:
    return ratio(2 * first * second, first + second)


@dataclass(frozen=True)
class Outcomes:
    tp: int
    fp: int
    fn: int
    tn: int

    NAMES: ClassVar = ("tp", "fp", "fn", "tn")

    @classmethod
    def of(cls, y_true: ArrayLike, y_pred: ArrayLike, positive: Label | None = None) -> "Outcomes":
        """Count the `positive` class against the rest. For labels of 0 and 1 it is 1 unless you say.

        >>> Outcomes.of(["spam", "ham", "ham"], ["spam", "spam", "ham"], positive="spam")
        Outcomes(tp=1, fp=1, fn=0, tn=1)
        """
        truth, predicted = label_columns(y_true, y_pred)
        chosen = positive_class(positive, truth, predicted)
        is_positive, flagged = truth == chosen, predicted == chosen
        return cls(
            tp=int(np.sum(is_positive & flagged)),
            fp=int(np.sum(~is_positive & flagged)),
            fn=int(np.sum(is_positive & ~flagged)),
            tn=int(np.sum(~is_positive & ~flagged)),
        )

    @property
    def positives(self) -> int:
        return self.tp + self.fn

    @property
    def negatives(self) -> int:
        return self.fp + self.tn

    @property
    def total(self) -> int:
        return self.positives + self.negatives

    @property
    def accuracy(self) -> float:
        return ratio(self.tp + self.tn, self.total)

    @property
    def precision(self) -> float:
        return ratio(self.tp, self.tp + self.fp)

    @property
    def recall(self) -> float:
        return ratio(self.tp, self.positives)

    @property
    def specificity(self) -> float:
        return ratio(self.tn, self.negatives)

    @property
    def f1(self) -> float:
        return harmonic_mean(self.precision, self.recall)

    def fbeta(self, beta: float) -> float:
        if not 0 <= beta < float("inf"):
            raise ValueError("beta must be a finite number, 0 or more")
        return ratio((1 + beta**2) * self.tp, (1 + beta**2) * self.tp + beta**2 * self.fn + self.fp)

    def other_class(self) -> "Outcomes":
        """The same predictions, with the other class called positive."""
        return Outcomes(tp=self.tn, fp=self.fn, fn=self.fp, tn=self.tp)

    def errors_swapped(self) -> "Outcomes":
        return Outcomes(tp=self.tp, fp=self.fn, fn=self.fp, tn=self.tn)

    def counts(self, prefix: str = "") -> dict[str, int]:
        return {prefix + name: getattr(self, name) for name in self.NAMES}

    def rates(self, prefix: str = "") -> dict[str, float]:
        return {prefix + name: getattr(self, name) for name in METRICS}

    def averaged_rates(self, prefix: str = "", *, weighted: bool) -> dict[str, float]:
        """Each metric averaged over both classes: equally (macro), or by the classes' sizes."""
        weights = (self.positives, self.negatives) if weighted else (1, 1)
        own, other = self.rates(prefix), self.other_class().rates(prefix)
        return {name: fmean((own[name], other[name]), weights) for name in own}

    def cost(self, *, false_negative: float, false_positive: float) -> float:
        return self.fn * false_negative + self.fp * false_positive
