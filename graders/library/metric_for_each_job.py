"""29.20: a metric and its error for each of six domains."""

from collections.abc import Iterator, Mapping
from typing import Any

import graders as g
from graders.compare.expected import AnyOf
from graders.kit.forms import Path, choice, keyed, sequence
from graders.scheme.items import Item, Mistake, RubricLine, Written

from .shared.remarks import Remark, Remarked

MISSES, ALARMS, BALANCE = ("recall", "false negative"), ("precision", "false positive"), ("f1", "both")
CONSISTENT = (MISSES, ALARMS, BALANCE)
# Fraud and hiring can be argued any way, so every consistent pair is right.
DOMAINS = {
    "medical": [MISSES],
    "spam": [ALARMS],
    "fraud": [MISSES, ALARMS, BALANCE],
    "movies": [ALARMS],
    "hiring": [BALANCE, MISSES, ALARMS],
    "obstacles": [MISSES],
}
QUESTIONS = {
    "medical": "weigh one more examination against an illness that goes untreated.",
    "spam": "weigh an advert in the inbox against a real message that is never seen.",
    "movies": "does a viewer notice a good film that was left out, or a bad one that was shown?",
    "obstacles": "weigh slowing down for a shadow against not slowing down for a person.",
}


def _remarks(values: Mapping[Path, Any]) -> Iterator[Remark]:
    for domain, right in DOMAINS.items():
        metric, error = (values.get(("metric_matrix", domain, place)) for place in (0, 1))
        if not metric or not error or (metric, error) in right:
            continue
        if (metric, error) not in CONSISTENT:
            yield (
                "A metric paired with another metric's error",
                f'For `{domain}`, "{metric}" does not go with "{error}": which errors are in its formula?',
            )
        else:
            yield f"The costs misjudged for {domain}", f"For `{domain}`, {QUESTIONS[domain]}"


PAIR = sequence(
    choice("f1", "precision", "recall"), choice("both", "false negative", "false positive"), whole=True
)

matrix = Item(
    "ex29_20_matrix",
    points=6,
    asks=Remarked(_remarks, metric_matrix=keyed(DOMAINS, PAIR)),
    expect={"metric_matrix": {domain: AnyOf(*pairs) for domain, pairs in DOMAINS.items()}},
    hints=[
        "Start with the error. For each domain, say who is harmed by a wrong flag, and who by a missing one.",
        "Then take the metric whose formula has that error in it, and only that error unless you said both.",
    ],
    mistakes=[
        Mistake(
            "FP and FN swapped",
            "Wherever one error is clearly worse, you chose the other, so the names may have changed places. "
            "A false positive is a flag that should not have been raised.",
            {
                "metric_matrix": {
                    domain: ALARMS if pairs == [MISSES] else MISSES
                    for domain, pairs in DOMAINS.items()
                    if len(pairs) == 1
                }
            },
        )
    ],
)

why = Written(
    "ex29_20_why",
    [
        RubricLine(0.5, "Medical: a missed illness costs more than a further test"),
        RubricLine(0.5, "Spam: lost mail costs more than seen spam"),
        RubricLine(0.5, "Fraud: weighs stolen money against blocked customers, in line with the choice made"),
        RubricLine(0.5, "Films: a poor suggestion costs more than a good one left out"),
        RubricLine(
            0.5, "Hiring: weighs lost candidates against wasted interviews, in line with the choice made"
        ),
        RubricLine(0.5, "Obstacles: a collision costs more than needless braking"),
    ],
)


@g.exercise("ex29_20", title="29.20 A metric for each job", subject="choosing a metric")
def mark_scheme() -> g.MarkScheme:
    return [matrix, why, g.TextValues(**{"domains": DOMAINS})]
