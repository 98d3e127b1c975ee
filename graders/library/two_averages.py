"""29.4: why F1 is a harmonic mean."""

import math

import graders as g
from graders.compare.values import Values
from graders.kit.forms import RATE
from graders.reference.outcomes import harmonic_mean
from graders.scheme.items import Item, Mistake, RubricLine, Written

PRECISION, RECALL = 1.0, 0.01
ARITHMETIC, HARMONIC = (PRECISION + RECALL) / 2, harmonic_mean(PRECISION, RECALL)

means = Item(
    "ex29_4_means",
    points=2,
    asks=Values(arithmetic_mean=RATE, harmonic_mean=RATE),
    expect={"arithmetic_mean": ARITHMETIC, "harmonic_mean": HARMONIC},
    hints=[
        "Put the precision for a and the recall for b in each formula.",
        "Python divides before it adds, so a sum in a top or bottom line needs brackets.",
    ],
    mistakes=[
        Mistake(
            "The two means swapped",
            "The two means have changed places. The arithmetic mean is the everyday average.",
            {"arithmetic_mean": HARMONIC, "harmonic_mean": ARITHMETIC},
        ),
        Mistake(
            "Arithmetic mean for F1",
            "Your `harmonic_mean` is the everyday average. Its top line is a product, not a sum.",
            {"harmonic_mean": ARITHMETIC},
        ),
        Mistake(
            "The 2 left out of the harmonic mean",
            "Your `harmonic_mean` is what the formula gives without the 2 in its top line.",
            {"harmonic_mean": HARMONIC / 2},
        ),
        Mistake(
            "Geometric mean for harmonic",
            "Your `harmonic_mean` is the square root of the product, which is the geometric mean.",
            {"harmonic_mean": math.sqrt(PRECISION * RECALL)},
        ),
        Mistake(
            "Brackets left out of the average",
            "In `arithmetic_mean`, not both values were halved. Add them in brackets, then divide.",
            {"arithmetic_mean": PRECISION + RECALL / 2},
        ),
    ],
)

why = Written(
    "ex29_4_why",
    [
        RubricLine(1, "Says that the harmonic mean stays close to the smaller value"),
        RubricLine(1, "Concludes that one good number cannot hide a useless one, as it does in the average"),
    ],
)


@g.exercise("ex29_4", title="29.4 Two ways to average", subject="metrics")
def mark_scheme() -> g.MarkScheme:
    return [
        means,
        why,
        g.TextValues(
            **{"precision": PRECISION, "recall": RECALL, "arithmetic": ARITHMETIC, "harmonic": HARMONIC}
        ),
    ]
