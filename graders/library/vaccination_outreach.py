"""29.15: which cell of a classification report matters."""

import graders as g
from graders.compare.values import Values
from graders.kit.forms import RATE, choice
from graders.reference.outcomes import harmonic_mean
from graders.scheme.items import Item, Mistake, RubricLine, Written


def _row(precision: float, recall: float) -> dict[str, float]:
    return {"precision": precision, "recall": recall, "f1": round(harmonic_mean(precision, recall), 2)}


LOW, HIGH = _row(precision=0.72, recall=0.85), _row(precision=0.91, recall=0.82)

reading = Item(
    "ex29_15_reading",
    points=4,
    asks=Values(
        worst_error=choice("false negative", "false positive"),
        focus_class=choice("high", "low"),
        focus_metric=choice("f1", "recall", "precision"),
        share_missed=RATE,
    ),
    expect={
        "worst_error": "false negative",
        "focus_class": "low",
        "focus_metric": "recall",
        "share_missed": 1 - LOW["recall"],
    },
    hints=[
        "Picture one community for each kind of error. What happens there over the next year?",
        "`share_missed` is a share of the communities that really have low coverage. "
        "Which number in the table is a share of those same communities?",
    ],
    mistakes=[
        Mistake(
            "The cheaper error chosen",
            "A false positive here is a team sent where coverage is already high. "
            "Weigh that against what the other error leaves undone.",
            {"worst_error": "false positive"},
        ),
        Mistake(
            "The better-scoring class watched",
            "The `high` row has the better scores, but which communities is the programme for?",
            {"focus_class": "high"},
        ),
        Mistake(
            "Precision watched",
            "Precision looks only at the communities that were flagged. Is the worse error among those?",
            {"focus_metric": "precision"},
        ),
        Mistake(
            "F1 watched",
            "F1 weighs the two errors alike, but here one of them is much the worse.",
            {"focus_metric": "f1"},
        ),
        Mistake(
            "Share found for share missed",
            "`share_missed` is the share of low-coverage communities that do get a team.",
            {"share_missed": LOW["recall"]},
        ),
        Mistake(
            "Precision and recall swapped",
            "`share_missed` is the share of visits that were not needed. "
            "The task asks about the communities in need that get no visit.",
            {"share_missed": 1 - LOW["precision"]},
        ),
        Mistake(
            "The other class taken as positive",
            "`share_missed` comes from the `high` row. The task asks about communities with low coverage.",
            {"share_missed": 1 - HIGH["recall"]},
        ),
    ],
)

why = Written(
    "ex29_15_why",
    [
        RubricLine(1, "Says that a missed community gets no outreach, and so stays at risk"),
        RubricLine(1, "Says that a false alarm only spends some staff time or money"),
    ],
)


@g.exercise("ex29_15", title="29.15 Vaccination outreach", subject="choosing a metric")
def mark_scheme() -> g.MarkScheme:
    return [reading, why, g.TextValues(**{"low": LOW, "high": HIGH})]
