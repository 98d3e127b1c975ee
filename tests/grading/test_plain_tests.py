from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from graders.common.results import Evidence
from graders.grading.plain_tests import judge_test


@pytest.mark.parametrize(
    ("value", "credit"),
    [
        (np.float64(0.0), 0),
        (np.float32(1.0), 0.25),
        (np.int64(2), 0.5),
        (np.array(3.0, dtype=np.float32), 0.75),
        (np.array([2]), 0.5),
        (Fraction(1, 2), 0.125),
        (Decimal("1.0"), 0.25),
        (-1, 0),
        (False, 0),
        (np.False_, 0),
        (np.True_, 1),
        (np.float64("nan"), None),
        (np.float64(5), None),
    ],
    ids=repr,
)
def test_a_last_value_of_any_numeric_type_is_partial_credit(value, credit):
    assert judge_test(Evidence({"result": repr(value)}), 4, untouched=False).credit == credit
