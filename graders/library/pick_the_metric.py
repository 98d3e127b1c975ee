"""F9: the costlier error picks the metric."""

import graders as g
from graders.compare.values import Values
from graders.kit.forms import choice, keyed
from graders.scheme.items import Item, Mistake

OTHER = {"precision": "recall", "recall": "precision"}
# The metric, and a question for a student who chose the other one.
CASES = {
    "explosives": ("recall", "weigh one needless bag search against one bomb on board."),
    "spam": ("precision", "weigh one advert in the inbox against one real message that is never seen."),
    "top_picks": ("precision", "does a shopper notice a good product left out, or a poor one shown?"),
    "follow_up_calls": ("recall", "weigh one needless phone call against one relapse that nobody hears of."),
}

pick = Item(
    "f9_pick",
    points=2,
    asks=Values(picks=keyed(CASES, choice(*OTHER))),
    expect={"picks": {key: metric for key, (metric, _) in CASES.items()}},
    hints=[
        "For each system, say in plain words what a false alarm is and what a miss is. "
        "Which is harder to undo?",
        "Then look at the formulas in exercise 2. Which metric has that error in its bottom line?",
    ],
    mistakes=[
        Mistake(
            "Precision and recall swapped",
            "Your choices all run the same wrong way, so the two words may have changed places. "
            "Check in exercise 2 which metric counts false alarms and which counts misses.",
            {"picks": {key: OTHER[metric] for key, (metric, _) in CASES.items()}},
        ),
        *(
            Mistake(
                f"{key.replace('_', ' ').capitalize()}: the cheaper error guarded against",
                f"For `{key}`, {question}",
                {"picks": {key: OTHER[metric]}},
            )
            for key, (metric, question) in CASES.items()
        ),
    ],
)


@g.exercise("f9", title="9. Pick the metric", subject="choosing a metric")
def mark_scheme() -> g.MarkScheme:
    return [pick, g.TextValues(**{"cases": CASES})]
