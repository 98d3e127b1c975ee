"""29.3: the costlier error picks the metric."""

from random import Random
from typing import Any

import graders as g

from .shared.drawing import shuffled
from .shared.systems import OTHER_METRIC, Pool, System, draw_metrics, metric_item, systems_of

POOL: Pool = {
    "engine_parts": {
        "recall": System(
            "aircraft engine parts that may be cracked",
            "Flagged parts are inspected by hand. The rest are fitted.",
            miss="a cracked part in flight", alarm="a needless inspection",
        ),
    },
    "movies": {
        "precision": System(
            "films that a viewer will like",
            "A handful, out of thousands, are shown on the home screen.",
            miss="a good film left out unnoticed", alarm="a poor suggestion in one of few places",
        ),
    },
    "spam": {
        "precision": System(
            "mail that is spam",
            "Flagged mail goes to a folder that nobody reads.",
            miss="an advert to delete", alarm="real mail lost unseen",
        ),
    },
    "blood_screening": {
        "recall": System(
            "donated blood that may be infected",
            "Flagged blood is tested again. The rest is given to patients.",
            miss="an infected patient", alarm="another test",
        ),
    },
    "promotion": {
        "precision": System(
            "customers who will buy if sent an expensive gift",
            "There are far fewer gifts than likely buyers.",
            miss="a gift sent to another buyer", alarm="a costly gift wasted",
        ),
    },
    "smoke": {
        "recall": System(
            "pictures of a dry forest that may show smoke",
            "A ranger looks at each flagged picture. Nobody sees the rest.",
            miss="a fire that spreads unseen", alarm="a look at one more picture",
        ),
        "precision": System(
            "hotel guests who have smoked in their rooms",
            "A flagged guest is fined heavily and barred, with no appeal. Other rooms are aired as usual.",
            miss="a room that needs airing", alarm="an innocent guest fined and barred",
        ),
    },
    "essays": {
        "recall": System(
            "school essays that hint that the writer is in danger",
            "A counsellor reads each flagged essay. The rest are marked by machine.",
            miss="a child in danger who gets no help", alarm="a few minutes of reading",
        ),
        "precision": System(
            "copied essays, in a practice test that counts for nothing",
            "The writer of a flagged essay is expelled without a hearing.",
            miss="an undeserved practice mark", alarm="an honest student expelled",
        ),
    },
    "documents": {
        "recall": System(
            "documents that a court has ordered a firm to hand over",
            "A lawyer skims each flagged one. Holding any back can lose the case.",
            miss="a lost case", alarm="one more page to skim",
        ),
        "precision": System(
            "old documents that nobody will need again",
            "Flagged ones are shredded. The rest stay on a half-empty shelf.",
            miss="a little shelf space", alarm="a needed document destroyed",
        ),
    },
    "batteries": {
        "recall": System(
            "new phone batteries that may overheat",
            "Flagged ones get a second, cheap test. The rest are sold.",
            miss="a phone that catches fire", alarm="a cheap test",
        ),
        "precision": System(
            "used bus batteries that are still safe",
            "Flagged ones are installed in homes, untested. The rest are recycled at a small profit.",
            miss="a smaller profit", alarm="an unsafe battery in a home",
        ),
    },
    "comments": {
        "recall": System(
            "forum comments that may threaten violence",
            "A moderator reads each flagged comment. Nobody checks the rest.",
            miss="a real threat ignored", alarm="a moment of a moderator's time",
        ),
        "precision": System(
            "forum comments that are off the topic",
            "The writer's account is deleted for good. Readers scroll past any that stay.",
            miss="a comment to scroll past", alarm="a good member's account lost",
        ),
    },
    "ice": {
        "recall": System(
            "roads that may freeze tonight",
            "Flagged roads are gritted, at little cost. The rest are not.",
            miss="crashes on an icy road", alarm="some wasted grit",
        ),
        "precision": System(
            "lakes whose ice is thick enough for skating",
            "Flagged lakes are opened to the public. The rest stay closed that day.",
            miss="a day without skating", alarm="skaters on thin ice",
        ),
    },
    "borrowers": {
        "recall": System(
            "borrowers who may forget a payment",
            "Flagged borrowers get a free reminder. Anyone who forgets pays a heavy penalty.",
            miss="a heavy penalty", alarm="a needless reminder",
        ),
        "precision": System(
            "borrowers who will repay a large loan",
            "Flagged borrowers can get one. There are far more good borrowers than loans.",
            miss="a loan made to another good borrower", alarm="a large loan lost",
        ),
    },
}  # fmt: skip
BOOK = {
    "metrics": {
        "engine_parts": "recall",
        "movies": "precision",
        "spam": "precision",
        "blood_screening": "recall",
        "promotion": "precision",
    },
    "options": ["precision", "recall"],
}


def draw(random: Random) -> dict[str, Any]:
    metrics = [*OTHER_METRIC, *OTHER_METRIC, random.choice(list(OTHER_METRIC))]
    return {"metrics": draw_metrics(random, POOL, metrics), "options": shuffled(random, OTHER_METRIC)}


@g.exercise(
    "ex29_3",
    title="29.3 Precision or recall?",
    subject="choosing a metric",
    book=BOOK,
    draw=draw,
    needs=["definitions"],
)
def precision_or_recall(metrics: dict[str, str], options: list[str]) -> g.MarkScheme:
    systems = systems_of(POOL, metrics)
    costlier = {
        key: f"a miss: {system.miss}" if metrics[key] == "recall" else f"a false alarm: {system.alarm}"
        for key, system in systems.items()
    }
    return [
        metric_item("ex29_3_priorities", "priorities", points=5, metrics=metrics, pool=POOL, options=options),
        g.Written(
            "ex29_3_why",
            [g.RubricLine(1, f"For {key}, the costlier error is {cost}") for key, cost in costlier.items()],
        ),
        g.TextValues(systems=systems),
    ]
