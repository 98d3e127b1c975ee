"""29.21: four ways to misuse cross-validation."""

import graders as g
from graders.compare.values import Values
from graders.kit.forms import choice, keyed
from graders.scheme.items import Item, Mistake, RubricLine, Written

PROBLEMS = {
    "fifty_folds": "tiny test folds",
    "unstratified": "folds without positives",
    "two_folds": "too little training data",
    "reused_scores": "optimistic bias",
}
OPTIONS = sorted(PROBLEMS.values())
# What to ask a student who gives a set-up any other problem.
QUESTIONS = {
    "fifty_folds": "work out how many rows each round trains on, and how many it tests on. "
    "Which is the worry?",
    "unstratified": "the folds are of a sensible size. "
    "How many rows of the rare class would you expect in each?",
    "two_folds": "what share of the rows does each of these demanding models get to learn from?",
    "reused_scores": "the folds themselves are fine. Did the winner come first by merit alone?",
}

pitfalls = Item(
    "ex29_21_pitfalls",
    points=6,
    asks=Values(cv_problems=keyed(PROBLEMS, choice(*OPTIONS))),
    expect={"cv_problems": PROBLEMS},
    hints=[
        "For each set-up, work out what one round looks like: "
        "rows for training, rows for testing, and their classes.",
        "If the rounds look healthy, ask what is done with the scores afterwards.",
    ],
    mistakes=[
        Mistake(
            "Many folds and few folds confused",
            "You have the effects of many folds and of few the wrong way round. "
            "With k folds, each round tests on one part in k and trains on the rest.",
            {"cv_problems": {"fifty_folds": PROBLEMS["two_folds"], "two_folds": PROBLEMS["fifty_folds"]}},
        ),
        *(
            Mistake(
                f"{set_up} matched with {option}",
                f"For `{set_up}`, {QUESTIONS[set_up]}",
                {"cv_problems": {set_up: option}},
            )
            for set_up, problem in PROBLEMS.items()
            for option in OPTIONS
            if option != problem
        ),
    ],
)

why = Written(
    "ex29_21_why",
    [
        RubricLine(1, "Fifty folds: use fewer, such as 5 or 10, repeated if need be"),
        RubricLine(1, "Unstratified: use stratified folds"),
        RubricLine(1, "Two folds: use more, so that each model trains on most of the rows"),
        RubricLine(1, "Reused scores: report from an untouched test set, or use nested cross-validation"),
    ],
)


@g.exercise("ex29_21", title="29.21 Cross-validation gone wrong", subject="validation")
def mark_scheme() -> g.MarkScheme:
    return [pitfalls, why, g.TextValues(**{"problems": PROBLEMS})]
