"""Metrics written from their definitions, for any number of classes and with labels of numbers or text.

>>> from graders import reference
>>> reference.recall(["cat", "dog", "dog"], ["cat", "cat", "dog"], average="macro")
0.75
"""

from graders.reference.classes import (
    accuracy,
    balanced_accuracy,
    class_counts,
    confusion_matrix,
    f1,
    fbeta,
    kappa,
    mcc,
    precision,
    recall,
    specificity,
)
from graders.reference.curves import average_precision, precision_recall_points, roc_auc, roc_points, sweep
from graders.reference.outcomes import Outcomes
from graders.reference.probabilities import brier, calibration_bins, log_loss
from graders.reference.regression import mae, mape, mean_error, mse, r2, rmse

__all__ = [
    "Outcomes",
    "accuracy",
    "average_precision",
    "balanced_accuracy",
    "brier",
    "calibration_bins",
    "class_counts",
    "confusion_matrix",
    "f1",
    "fbeta",
    "kappa",
    "log_loss",
    "mae",
    "mape",
    "mcc",
    "mean_error",
    "mse",
    "precision",
    "precision_recall_points",
    "r2",
    "recall",
    "rmse",
    "roc_auc",
    "roc_points",
    "specificity",
    "sweep",
]
