"""29.18: a gap between groups that the totals hide."""

import graders as g
from graders.compare.expected import AnyOf
from graders.compare.values import Values
from graders.kit.forms import RATE, choice
from graders.scheme.items import Follows, Item, Mistake, RubricLine, Written

ACCURACY, F1 = 0.79, 0.72
RECALL_A, RECALL_B = 0.82, 0.61
MISS_A, MISS_B = 1 - RECALL_A, 1 - RECALL_B


def _missed_more(miss_a: float, miss_b: float) -> str:
    return "neither" if miss_a == miss_b else "A" if miss_a > miss_b else "B"


WORSE_OFF = _missed_more(MISS_A, MISS_B)
BETTER_OFF = _missed_more(MISS_B, MISS_A)

gap = Item(
    "ex29_18_gap",
    points=3,
    asks=Values(miss_rate_a=RATE, miss_rate_b=RATE, disadvantaged_group=choice("A", "B", "neither")),
    expect={"miss_rate_a": MISS_A, "miss_rate_b": MISS_B, "disadvantaged_group": WORSE_OFF},
    hints=[
        "Picture 100 students of one group who would all earn top grades. How many does the model flag?",
        "Being flagged is good for a student here. What does a student lose by being missed?",
    ],
    mistakes=[
        Mistake(
            "Recall for miss rate",
            "Your rates are the shares that the model finds. A miss rate is the share that it overlooks.",
            {
                "miss_rate_a": RECALL_A,
                "miss_rate_b": RECALL_B,
                "disadvantaged_group": AnyOf(WORSE_OFF, BETTER_OFF),
            },
        ),
        Mistake(
            "The groups swapped",
            "The two groups' miss rates have changed places.",
            {
                "miss_rate_a": MISS_B,
                "miss_rate_b": MISS_A,
                "disadvantaged_group": AnyOf(WORSE_OFF, BETTER_OFF),
            },
        ),
        Mistake(
            "The favoured group named",
            "Being flagged earns a student an invitation. Whose able students go without one more often?",
            {"disadvantaged_group": BETTER_OFF},
        ),
        Mistake(
            "The gap overlooked",
            "One model for everyone does not mean the same errors for everyone. Compare your two miss rates.",
            {"disadvantaged_group": "neither"},
        ),
    ],
    follows=[
        Follows(
            "ex29_18_gap",
            ["miss_rate_a", "miss_rate_b"],
            lambda own: {"disadvantaged_group": _missed_more(own["miss_rate_a"], own["miss_rate_b"])},
        )
    ],
)

why = Written(
    "ex29_18_why",
    [
        RubricLine(1, "Says that overall scores pool the groups, and so hide the gap"),
        RubricLine(0.5, "Would check the labels (past grades) for bias"),
        RubricLine(0.5, "Would check which features drive the gap"),
        RubricLine(0.5, "Questions the teacher's id, which can stand in for the group"),
        RubricLine(0.5, "Would check the sizes of the groups"),
    ],
)


@g.exercise("ex29_18", title="29.18 One model, two groups", subject="fairness")
def mark_scheme() -> g.MarkScheme:
    return [
        gap,
        why,
        g.TextValues(
            **{
                "accuracy": ACCURACY,
                "f1": F1,
                "recall_a": RECALL_A,
                "recall_b": RECALL_B,
                "worse_off": WORSE_OFF,
            }
        ),
    ]
