"""What a forest makes of the course's housing file, under any set-up."""

from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from graders.common.errors import WorkbookError
from graders.common.files import file_digest
from graders.reference.inputs import Floats
from graders.reference.memo import remembered
from graders.reference.recipes import RegressionForest, Split
from graders.reference.setup import Setup

TARGET = "MedHouseVal"


def actual_values(split: Split, setup: Setup) -> Floats:
    """The target on the test rows. Fits nothing."""
    return _actual(setup, _file(setup), _plain(split, setup))


def held_out(model: RegressionForest, split: Split, setup: Setup) -> tuple[Floats, Floats]:
    """The actual and predicted values on the test rows."""
    predicted = _predicted(setup, _file(setup), _plain(split, setup), model.under(setup))
    return actual_values(split, setup), predicted


@dataclass(frozen=True)
class _File:
    """Known by its content, so that a moved file keeps its results and a changed one does not."""

    digest: str
    path: Path = field(compare=False, repr=False)


def _plain(split: Split, setup: Setup) -> Split:
    # A number has no classes to stratify by.
    return replace(split.under(setup), stratified=False)


def _file(setup: Setup) -> _File:
    if setup.housing is None or not setup.housing.is_file():
        raise WorkbookError("The course's housing.csv is missing")
    status = setup.housing.stat()
    return _identify(setup.housing, status.st_ino, status.st_size, status.st_ctime_ns)


@cache
def _identify(path: Path, *_version: int) -> _File:
    return _File(file_digest(path), path)


def _data(file: _File) -> tuple[Any, Any]:
    import pandas as pd

    table = pd.read_csv(file.path)
    return table.drop(columns=TARGET), table[TARGET]


@remembered
def _actual(file: _File, split: Split) -> Floats:
    _, values = _data(file)
    return np.array(values.iloc[split.rows(values)[1]], dtype=float)


@remembered
def _predicted(file: _File, split: Split, model: RegressionForest) -> Floats:
    features, values = _data(file)
    train, test = split.rows(values)
    fitted = model.build().fit(features.iloc[train], values.iloc[train])
    return np.array(fitted.predict(features.iloc[test]), dtype=float)
