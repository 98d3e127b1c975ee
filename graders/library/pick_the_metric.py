"""F9: the costlier error picks the metric."""

from random import Random
from typing import Any

import graders as g

from .shared.drawing import shuffled
from .shared.systems import OTHER_METRIC, Pool, System, draw_metrics, metric_item, systems_of

POOL: Pool = {
    "explosives": {
        "recall": System(
            "bags that may hold a bomb",
            "A flagged bag is searched by hand. The rest go on the plane.",
            miss="a bomb on board", alarm="a needless search",
        ),
    },
    "spam": {
        "precision": System(
            "emails that look like spam",
            "A flagged email is hidden. The rest go to the inbox.",
            miss="an advert in the inbox", alarm="a real message that is never seen",
        ),
    },
    "top_picks": {
        "precision": System(
            "products that a shopper will like",
            "Three are shown, out of hundreds that would suit.",
            miss="another good product shown instead", alarm="one of three places wasted",
        ),
    },
    "follow_up_calls": {
        "recall": System(
            "patients who may relapse at home",
            "A nurse makes a short call. Nobody checks on the rest.",
            miss="a relapse that nobody hears of", alarm="a needless phone call",
        ),
    },
    "weeds": {
        "recall": System(
            "plants that may be an invasive weed",
            "A farmer glances at each flagged plant. Any weed that is left will seed the whole field.",
            miss="a field overrun", alarm="a glance at a harmless plant",
        ),
        "precision": System(
            "weeds in a bed of rare orchids",
            "A robot destroys each flagged plant. A gardener pulls any other weeds next week.",
            miss="a weed that stays for a week", alarm="a rare orchid destroyed",
        ),
    },
    "duplicates": {
        "recall": System(
            "large invoices that may have been paid already",
            "A clerk takes a minute to check each. The rest are paid, and the money is seldom seen again.",
            miss="a large bill paid twice", alarm="a minute of a clerk's time",
        ),
        "precision": System(
            "family photos that are copies of others",
            "A flagged photo is deleted for good. There is plenty of room for the rest.",
            miss="a little wasted space", alarm="the only copy of a photo lost",
        ),
    },
    "faces": {
        "recall": System(
            "faces on a station's cameras that may be a lost child's",
            "A guard looks at each flagged picture. Nobody sees the rest.",
            miss="a lost child who is not found", alarm="a look at one more picture",
        ),
        "precision": System(
            "faces that belong to the owner of a safe",
            "A flag opens the safe. Without one, the owner types a code.",
            miss="a code to type", alarm="a safe opened for a stranger",
        ),
    },
    "leaks": {
        "recall": System(
            "homes that may have a gas leak",
            "An engineer calls for five minutes. The rest are not visited.",
            miss="the risk of an explosion", alarm="a short visit",
        ),
        "precision": System(
            "water pipes with a slow, harmless drip",
            "The main road above a flagged pipe is dug up for a month. The rest wait for the yearly survey.",
            miss="a little water lost", alarm="a main road closed for nothing",
        ),
    },
    "mushrooms": {
        "recall": System(
            "wild mushrooms that may be poisonous",
            "Flagged ones are thrown away. The rest are eaten.",
            miss="a poisoning", alarm="a good mushroom wasted",
        ),
        "precision": System(
            "wild mushrooms that are safe to eat",
            "Flagged ones are eaten. The rest are thrown away.",
            miss="a good mushroom wasted", alarm="a poisoning",
        ),
    },
    "voices": {
        "recall": System(
            "sounds in a care home that may be a call for help",
            "A carer looks in. Otherwise nobody comes until morning.",
            miss="a resident left on the floor all night", alarm="a short walk for a carer",
        ),
        "precision": System(
            "speech that tells a smart speaker to send money",
            "The money is sent at once. If nothing happens, the owner says it again.",
            miss="a sentence to repeat", alarm="money sent by mistake",
        ),
    },
}  # fmt: skip
BOOK = {
    "metrics": {
        "explosives": "recall",
        "spam": "precision",
        "top_picks": "precision",
        "follow_up_calls": "recall",
    },
    "options": ["precision", "recall"],
}


def draw(random: Random) -> dict[str, Any]:
    metrics = [*OTHER_METRIC, *(random.choice(list(OTHER_METRIC)) for _ in range(2))]
    return {"metrics": draw_metrics(random, POOL, metrics), "options": shuffled(random, OTHER_METRIC)}


@g.exercise(
    "f9", title="9. Pick the metric", subject="choosing a metric", book=BOOK, draw=draw, needs=["definitions"]
)
def pick_the_metric(metrics: dict[str, str], options: list[str]) -> g.MarkScheme:
    return [
        metric_item("f9_pick", "picks", points=2, metrics=metrics, pool=POOL, options=options),
        g.TextValues(systems=systems_of(POOL, metrics)),
    ]
