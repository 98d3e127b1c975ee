"""The four outcomes of a yes-or-no prediction, and the metrics made from them.

A ratio with nothing to divide by is 0, as in scikit-learn.
"""

from dataclasses import dataclass
from statistics import fmean

import numpy as np
from numpy.typing import ArrayLike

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

    @classmethod
    def of(cls, y_true: ArrayLike, y_pred: ArrayLike) -> "Outcomes":
        """1 (or True) is the positive class."""
        positive, flagged = np.asarray(y_true) == 1, np.asarray(y_pred) == 1
        if positive.shape != flagged.shape:
            raise ValueError(f"{positive.size} true labels do not pair with {flagged.size} predictions")
        return cls(
            tp=int(np.sum(positive & flagged)),
            fp=int(np.sum(~positive & flagged)),
            fn=int(np.sum(positive & ~flagged)),
            tn=int(np.sum(~positive & ~flagged)),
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

    def other_class(self) -> "Outcomes":
        """The same predictions, with the other class called positive."""
        return Outcomes(tp=self.tn, fp=self.fn, fn=self.fp, tn=self.tp)

    def errors_swapped(self) -> "Outcomes":
        return Outcomes(tp=self.tp, fp=self.fn, fn=self.fp, tn=self.tn)

    def counts(self, prefix: str = "") -> dict[str, int]:
        return {prefix + name: getattr(self, name) for name in ("tp", "fp", "fn", "tn")}

    def rates(self, prefix: str = "") -> dict[str, float]:
        return {prefix + name: getattr(self, name) for name in METRICS}

    def averaged_rates(self, prefix: str = "", *, weighted: bool) -> dict[str, float]:
        """Each metric averaged over both classes: equally (macro), or by the classes' sizes."""
        weights = (self.positives, self.negatives) if weighted else (1, 1)
        own, other = self.rates(prefix), self.other_class().rates(prefix)
        return {name: fmean((own[name], other[name]), weights) for name in own}

    def cost(self, *, false_negative: float, false_positive: float) -> float:
        return self.fn * false_negative + self.fp * false_positive
