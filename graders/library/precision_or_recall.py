"""29.3: the costlier error picks the metric."""

from dataclasses import dataclass

import graders as g
from graders.compare.values import Values
from graders.kit.forms import choice, keyed
from graders.scheme.items import Item, Mistake, RubricLine, Written

OTHER = {"precision": "recall", "recall": "precision"}


@dataclass(frozen=True)
class Case:
    metric: str
    name: str
    costlier: str  # For the rubric.
    question: str  # For a student who chose the other metric.


CASES = {
    "engine_parts": Case(
        "recall",
        "Engine parts",
        "a faulty part that is passed",
        "weigh one needless inspection against one cracked part in flight. "
        "Which metric counts the worse one?",
    ),
    "movies": Case(
        "precision",
        "Films",
        "a poor recommendation",
        "does a viewer notice a good film that was left out, or a bad one that was shown?",
    ),
    "spam": Case(
        "precision",
        "Spam",
        "real mail that is hidden",
        "positive means spam. Which outcome is a job offer in the spam folder, and which metric counts it?",
    ),
    "blood_screening": Case(
        "recall",
        "Blood",
        "infected blood that is passed",
        "weigh one discarded bag against one infected patient. Which metric counts the worse one?",
    ),
    "promotion": Case(
        "precision",
        "Promotion",
        "a costly gift that is wasted",
        "there are few gifts and many likely buyers. Which error uses up a gift?",
    ),
}

priorities = Item(
    "ex29_3_priorities",
    points=5,
    asks=Values(priorities=keyed(CASES, choice(*OTHER))),
    expect={"priorities": {key: case.metric for key, case in CASES.items()}},
    hints=[
        "For each system, say in plain words what a false alarm is and what a miss is. "
        "Which is harder to undo?",
        "Then look at the formulas in 29.2. Which metric has that error in its bottom line?",
    ],
    mistakes=[
        Mistake(
            "Precision and recall swapped",
            "Your choices all run the same wrong way, so the two words may have changed places. "
            "Check in 29.2 which metric counts false alarms and which counts misses.",
            {"priorities": {key: OTHER[case.metric] for key, case in CASES.items()}},
        ),
        *(
            Mistake(
                f"{case.name}: the cheaper error guarded against",
                f"For `{key}`, {case.question}",
                {"priorities": {key: OTHER[case.metric]}},
            )
            for key, case in CASES.items()
        ),
    ],
)

why = Written(
    "ex29_3_why",
    [RubricLine(1, f"{case.name}: the costlier error is {case.costlier}") for case in CASES.values()],
)


@g.exercise("ex29_3", title="29.3 Precision or recall?", subject="choosing a metric")
def mark_scheme() -> g.MarkScheme:
    return [priorities, why, g.TextValues(**{"cases": CASES})]
