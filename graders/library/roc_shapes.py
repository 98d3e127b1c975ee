"""29.5: reading the shape of a ROC curve."""

import graders as g
from graders.compare.values import Values
from graders.kit.forms import choice, keyed
from graders.scheme.items import Item, Mistake, RubricLine, Written

MODELS = {"diagonal": "random", "lower_right": "worse than random", "corner": "perfect", "upper_left": "good"}
OPTIONS = sorted(MODELS.values())
# What to ask a student who gives a curve any other name.
QUESTIONS = {
    "diagonal": "a positive row is flagged exactly as often as a negative one. What does that model know?",
    "lower_right": "compare the two rates at any point. Which class does that model flag more readily?",
    "corner": "read both rates at the bend. How many errors does the model make at that threshold?",
    "upper_left": "which rate is the higher along the curve, and is there any threshold with no errors?",
}

shapes = Item(
    "ex29_5_shapes",
    points=4,
    asks=Values(roc_models=keyed(MODELS, choice(*OPTIONS))),
    expect={"roc_models": MODELS},
    hints=[
        "Pick a point in the middle of a curve and read it aloud: so many of the positives are flagged, "
        "and so many of the negatives.",
        "Where on the chart is a threshold with no misses and no false alarms? "
        "Where is flagging by a coin toss?",
    ],
    mistakes=[
        Mistake(
            "ROC axes read the wrong way round",
            "You may have read the axes the wrong way round. Up means more positives found; "
            "right means more false alarms.",
            {"roc_models": {"upper_left": MODELS["lower_right"], "lower_right": MODELS["upper_left"]}},
        ),
        *(
            Mistake(
                f"The {shape} curve taken for {option}",
                f"On the `{shape}` curve, {QUESTIONS[shape]}",
                {"roc_models": {shape: option}},
            )
            for shape, model in MODELS.items()
            for option in OPTIONS
            if option != model
        ),
    ],
)

why = Written(
    "ex29_5_why",
    [
        RubricLine(1, "Gives the areas: corner 1, diagonal 0.5, upper left above 0.5, lower right below 0.5"),
        RubricLine(1, "Says that inverting the lower-right model's predictions makes it good"),
        RubricLine(1, "Suspects swapped labels, or the score of the wrong class"),
    ],
)


@g.exercise("ex29_5", title="29.5 The shapes of ROC curves", subject="curves")
def mark_scheme() -> g.MarkScheme:
    return [shapes, why, g.TextValues(**{"models": MODELS})]
