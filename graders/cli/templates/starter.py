"""The mark scheme. Its text, with the solution, is the .py.jinja file beside it."""

from random import Random

import graders as g


def draw(random: Random) -> dict[str, g.Outcomes]:
    """Other numbers, for a course that has a seed. Without this, every course gets the `book` numbers."""
    harmless, stopped = random.choice([40, 50, 80]), random.randint(4, 15)
    return {"bags": g.Outcomes(tp=random.randint(5, 9), fp=stopped, fn=2, tn=harmless - stopped)}


@g.exercise(
    "STARTER",
    title="Specificity",
    subject="metrics",
    book={"bags": g.Outcomes(tp=6, fp=9, fn=2, tn=51)},
    draw=draw,
)
def mark_scheme(bags: g.Outcomes) -> g.MarkScheme:
    return [
        g.Item(
            "STARTER_cleared",
            points=2,
            asks=g.Values(specificity=g.RATE),
            expect={"specificity": bags.specificity},
            hints=["Start by counting the harmless bags."],
            mistakes=[
                g.Mistake(
                    "False positive rate for specificity",
                    "That is the share of harmless bags that were stopped. Which share was cleared?",
                    {"specificity": 1 - bags.specificity},
                )
            ],
        ),
        g.Written(
            "STARTER_why", [g.RubricLine(1, "Says that harmless bags are searched, which slows the queue")]
        ),
    ]
