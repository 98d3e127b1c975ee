"""Made-up housing data, for a course that cannot download the real rows.

A synthetic course's notebook quotes `stand_in_housing`, so it uses nothing but NumPy and pandas.
"""

from typing import Any

import numpy as np


def stand_in_housing() -> Any:
    """Made-up districts with the columns of California Housing. They describe no real place."""
    import pandas as pd

    rows, random = 2000, np.random.RandomState(29)
    income = random.lognormal(1.25, 0.45, rows).clip(0.5, 15)
    age = random.randint(1, 53, rows)
    rooms = (3.5 + 0.45 * income + random.normal(0, 0.8, rows)).clip(1.5)
    occupants = random.lognormal(1.05, 0.25, rows)
    latitude = random.uniform(32.5, 42, rows)
    inland = random.exponential(1, rows).clip(0, 5)
    value = 0.45 + 0.36 * income + 0.008 * age + 1.3 * np.exp(-inland) - 0.2 * occupants
    table = {
        "MedInc": income,
        "HouseAge": age,
        "AveRooms": rooms,
        "AveBedrms": random.normal(1.05, 0.08, rows),
        "Population": random.lognormal(7, 0.6, rows).round(),
        "AveOccup": occupants,
        "Latitude": latitude,
        "Longitude": -117.5 - 0.75 * (latitude - 32.5) + inland,
        "MedHouseVal": (value * random.lognormal(0, 0.16, rows)).clip(0.15, 5),
    }
    return pd.DataFrame(table).astype(float).round(3)
