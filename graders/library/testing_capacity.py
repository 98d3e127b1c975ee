"""29.19: a threshold set by capacity."""

import numpy as np

import graders as g
from graders.common.settings import Tolerances
from graders.compare.expected import Between
from graders.compare.values import Values
from graders.kit.forms import RATE, choice
from graders.reference.curves import sweep
from graders.scheme.items import Item, Mistake, RubricLine, Written

PATIENTS, FLAGGED, CAPACITY, FEWEST, SEED = 1000, 350, 200, 195, 27
USUAL = 0.5

# The text makes the same data. RandomState's streams, unlike default_rng's, are the same in every NumPy.
_random = np.random.RandomState(SEED)
_low = _random.uniform(0, USUAL, PATIENTS - FLAGGED)
_high = USUAL + (1 - USUAL) * _random.beta(1, 2, FLAGGED)
RISK_SCORES = _random.permutation(np.concatenate([_low, _high]))
NEEDS_TEST = (_random.uniform(size=PATIENTS) < RISK_SCORES**2).astype(int)


def flagging(fewest: int, most: int) -> Between:
    """The thresholds that flag this many patients."""
    ranked = np.r_[1.0, np.sort(RISK_SCORES)[::-1], 0.0]
    return Between(float(ranked[most + 1]), float(ranked[fewest]))


def _move(before: float, after: float) -> str:
    return "unchanged" if before == after else "up" if after > before else "down"


BEFORE, AFTER = sweep(NEEDS_TEST, RISK_SCORES, [USUAL, flagging(CAPACITY, CAPACITY).high])
MOVES = {
    "precision_moves": _move(BEFORE.precision, AFTER.precision),
    "recall_moves": _move(BEFORE.recall, AFTER.recall),
}
DIRECTION = choice("down", "unchanged", "up")


class JudgedByCount(Values):
    def terms(self, tolerances: Tolerances) -> str:
        names = ", ".join(f"`{name}`" for name in self.forms)
        return (
            f"Set {names} (the threshold is judged only by how many it flags, so count again if you round it)"
        )


threshold = Item(
    "ex29_19_threshold",
    points=6,
    asks=JudgedByCount(capacity_threshold=RATE, precision_moves=DIRECTION, recall_moves=DIRECTION),
    expect={"capacity_threshold": flagging(FEWEST, CAPACITY), **MOVES},
    hints=[
        "`(risk_scores >= t).sum()` counts the patients that a threshold `t` flags. Try a few values.",
        "Or line the scores up with `np.sort`, which puts the smallest first. Who is the last to get a test?",
        "With `flagged = risk_scores >= t`, TP is `needs_test[flagged].sum()`. "
        "Work out precision and recall at both thresholds.",
    ],
    mistakes=[
        Mistake(
            "Threshold moved the wrong way",
            "Your threshold flags even more patients than before. "
            "A patient is flagged when the score is at or "
            "above it. If you sorted the scores, see which end you counted from.",
            {"capacity_threshold": flagging(FLAGGED + 1, PATIENTS)},
        ),
        Mistake(
            "Too many flagged",
            "Your threshold still flags more patients than the clinic can test. "
            "Count them, after any rounding.",
            {"capacity_threshold": flagging(CAPACITY + 2, FLAGGED)},
        ),
        Mistake(
            "One too many flagged",
            "Your threshold flags one patient too many. A score equal to the threshold is flagged: "
            "count with `>=`.",
            {"capacity_threshold": flagging(CAPACITY + 1, CAPACITY + 1)},
        ),
        Mistake(
            "Too few flagged",
            "Your threshold leaves too many of the clinic's tests unused. "
            "Count the flagged, after any rounding.",
            {"capacity_threshold": flagging(0, FEWEST - 1)},
        ),
        Mistake(
            "A count or percentage for the threshold",
            "Your threshold is above every risk score, so it flags nobody. It is a score between 0 and 1.",
            {"capacity_threshold": Between(1, PATIENTS)},
        ),
        *(
            Mistake(
                f"Precision's move given as {move}",
                "Think about the patients who are no longer flagged. Were they more or less likely to need a "
                "test than those who still are?",
                {"precision_moves": move},
            )
            for move in DIRECTION["options"]
            if move != MOVES["precision_moves"]
        ),
        *(
            Mistake(
                f"Recall's move given as {move}",
                "Recall divides by everyone who needs a test, which no threshold changes. "
                "What happens to the number of them who are flagged?",
                {"recall_moves": move},
            )
            for move in DIRECTION["options"]
            if move != MOVES["recall_moves"]
        ),
    ],
)

why = Written(
    "ex29_19_why",
    [
        RubricLine(1, "Says that the clinic moves down and to the left along the same ROC curve"),
        RubricLine(1, "Says that the highest risks are served, and some moderate ones are now missed"),
    ],
)


@g.exercise("ex29_19", title="29.19 More flags than tests", subject="thresholds")
def mark_scheme() -> g.MarkScheme:
    return [
        threshold,
        why,
        g.TextValues(
            **{
                "patients": PATIENTS,
                "flagged": FLAGGED,
                "capacity": CAPACITY,
                "fewest": FEWEST,
                "seed": SEED,
                "usual": USUAL,
                "before": BEFORE,
                "after": AFTER,
                **MOVES,
            }
        ),
    ]
