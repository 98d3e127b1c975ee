"""29.5: reading the shape of a ROC curve."""

from random import Random
from typing import Any

import graders as g

from .shared.choices import draw_matching

WORSE = "worse than random"
# What to ask a student who gives that model's curve any other name.
QUESTIONS = {
    "good": "which rate is the higher along the curve, and is there any threshold with no errors?",
    "perfect": "read both rates at the bend. How many errors does the model make at that threshold?",
    "random": "a positive row is flagged exactly as often as a negative one. What does that model know?",
    WORSE: "compare the two rates at any point. Which class does that model flag more readily?",
}
BOOK = {
    "models": {"diagonal": "random", "lower_right": WORSE, "corner": "perfect", "upper_left": "good"},
    "options": list(QUESTIONS),
    "rise": 4,  # The powers that bend the good curve up and the bad one down.
    "sag": 4,
}


def draw(random: Random) -> dict[str, Any]:
    models, options = draw_matching(random, "curve", list(QUESTIONS))
    return {"models": models, "options": options, "rise": random.randint(3, 6), "sag": random.randint(3, 6)}


@g.exercise(
    "ex29_5",
    title="29.5 The shapes of ROC curves",
    subject="curves",
    book=BOOK,
    draw=draw,
    needs=["definitions"],
)
def roc_shapes(models: dict[str, str], options: list[str], rise: int, sag: int) -> g.MarkScheme:
    g.require(min(rise, sag) >= 3 and max(rise, sag) <= 6, "the bent curves are far from the other two")
    curve = {model: key for key, model in models.items()}
    return [
        g.Item(
            "ex29_5_shapes",
            points=4,
            asks=g.Values(roc_models=g.keyed(models, g.choice(*options))),
            expect={"roc_models": models},
            hints=[
                "Pick a point in the middle of a curve and read it aloud: so many of the positives are "
                "flagged, and so many of the negatives.",
                "Where on the chart is a threshold with no misses and no false alarms? "
                "Where is flagging by a coin toss?",
            ],
            mistakes=[
                g.Mistake(
                    "ROC axes read the wrong way round",
                    "You may have read the axes the wrong way round. Up means more positives found; "
                    "right means more false alarms.",
                    {"roc_models": {curve["good"]: WORSE, curve[WORSE]: "good"}},
                ),
                *(
                    g.Mistake(
                        f"The {model} model's curve taken for {option}",
                        f"On the curve `{key}`, {QUESTIONS[model]}",
                        {"roc_models": {key: option}},
                    )
                    for key, model in models.items()
                    for option in options
                    if option != model
                ),
            ],
        ),
        g.Written(
            "ex29_5_why",
            [
                g.RubricLine(
                    1,
                    f"Gives the areas: {curve['perfect']} 1, {curve['random']} 0.5, {curve['good']} above "
                    f"0.5, {curve[WORSE]} below 0.5",
                ),
                g.RubricLine(
                    1, f"Says that inverting the predictions behind {curve[WORSE]} makes a good model"
                ),
                g.RubricLine(1, "Suspects swapped labels, or the score of the wrong class"),
            ],
        ),
        g.TextValues(
            curve=curve,
            points={
                "good": f"(x, 1 - (1 - x) ** {rise})",
                "perfect": "([0, 0, 1], [0, 1, 1])",
                "random": "(x, x)",
                WORSE: f"(x, x**{sag})",
            },
        ),
    ]
