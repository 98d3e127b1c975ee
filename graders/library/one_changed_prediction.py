"""F3: what one changed prediction does."""

import graders as g
from graders.compare.values import Values
from graders.kit.forms import RATE
from graders.reference.outcomes import Outcomes
from graders.scheme import mistakes
from graders.scheme.items import Follows, Item, Mistake, Own

from .metrics_by_hand import OUTCOMES, PREDICTED, TRUE, by_hand

POSITION = 6
FLIPPED = Outcomes.of(TRUE, [1 if index == POSITION else label for index, label in enumerate(PREDICTED)])


def after_the_flip(own: Own) -> dict[str, float]:
    moved = FLIPPED.counts()
    counts = {name: max(0, own[name] + moved[name] - was) for name, was in OUTCOMES.counts().items()}
    return Outcomes(**counts).rates("flipped_")


flip = Item(
    "f3_flip",
    points=2,
    asks=Values(flipped_precision=RATE, flipped_recall=RATE),
    expect=FLIPPED.rates("flipped_"),
    hints=[
        "Which outcome was that row before the change, and which is it now?",
        "One count goes down by one and another goes up by one. Put the new counts into both formulas.",
    ],
    mistakes=[
        mistakes.swapped_precision_recall(FLIPPED, "flipped_"),
        Mistake(
            "Nothing was changed",
            "These are the values from before the change. Python counts positions from 0: did you set a "
            "prediction that was 1 already?",
            OUTCOMES.rates("flipped_"),
        ),
        Mistake(
            "Precision assumed not to change",
            "`flipped_precision` is the value from before the change. The model now flags one more row, so "
            "work it out again.",
            {"flipped_precision": OUTCOMES.precision},
        ),
    ],
    follows=[Follows(by_hand.id, mistakes.COUNTS, after_the_flip)],
)


@g.exercise(
    "f3",
    title="3. Change one prediction",
    subject="metrics",
    needs=["f2"],
    imports=["from sklearn.metrics import precision_score, recall_score"],
)
def mark_scheme() -> g.MarkScheme:
    return [
        flip,
        g.TextValues(
            **{
                "position": POSITION,
                "predicted": PREDICTED,
                "truth": TRUE,
                "before": OUTCOMES,
                "after": FLIPPED,
            }
        ),
    ]
