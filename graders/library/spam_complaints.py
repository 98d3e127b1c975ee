"""29.17: a high F1 that hides the error users mind."""

import graders as g
from graders.compare.values import Values
from graders.kit.forms import RATE, choice
from graders.reference.outcomes import harmonic_mean
from graders.scheme.items import Item, Mistake, RubricLine, Written

PRECISION, RECALL = 0.87, 0.97
F1 = round(harmonic_mean(PRECISION, RECALL), 2)

reading = Item(
    "ex29_17_reading",
    points=4,
    asks=Values(
        real_mail_share_of_flagged=RATE, better_metric=choice("accuracy", "f1", "precision", "recall")
    ),
    expect={"real_mail_share_of_flagged": 1 - PRECISION, "better_metric": "precision"},
    hints=[
        "Spam is the positive class. Which of the four outcomes is a real message in the spam folder?",
        "The spam folder holds everything that was flagged. Which of the three scores is a share of that?",
    ],
    mistakes=[
        Mistake(
            "Precision and recall swapped",
            "Your share is the spam that slips through to the inbox. The task asks about the spam folder.",
            {"real_mail_share_of_flagged": 1 - RECALL},
        ),
        Mistake(
            "Spam share for real-mail share",
            "Your share is the part of the spam folder that really is spam. The task asks about the rest.",
            {"real_mail_share_of_flagged": PRECISION},
        ),
        Mistake(
            "F1 read as a share",
            "Your share comes from F1, which blends two scores and is not a share of any pile of mail.",
            {"real_mail_share_of_flagged": 1 - F1},
        ),
        Mistake(
            "Accuracy chosen",
            "Accuracy counts a lost message and a stray advert as one error each. Do the users?",
            {"better_metric": "accuracy"},
        ),
        Mistake(
            "F1 kept",
            "The filter was already tuned for F1, and this is the result. Which error do the users mind?",
            {"better_metric": "f1"},
        ),
        Mistake(
            "Recall chosen",
            "Tuning for recall would flag even more mail. What would that do to the users' complaint?",
            {"better_metric": "recall"},
        ),
    ],
)

why = Written(
    "ex29_17_why",
    [
        RubricLine(1, "Says that losing real mail costs users more than seeing spam"),
        RubricLine(1, "Says that F1 weighs the two alike, so high recall made up for weak precision"),
    ],
)


@g.exercise("ex29_17", title="29.17 A good score and angry users", subject="choosing a metric")
def mark_scheme() -> g.MarkScheme:
    return [reading, why, g.TextValues(**{"precision": PRECISION, "recall": RECALL, "f1": F1})]
