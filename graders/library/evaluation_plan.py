"""29.23: a whole evaluation plan."""

import graders as g
from graders.compare.values import Values
from graders.kit.forms import choice
from graders.scheme.items import Item, Mistake, RubricLine, Written

STUDENTS, FAILING = 600, 30
PLAN = {"main_metric": "recall", "validation": "stratified k-fold", "fairness_check": "main metric by group"}
WRONG_OPTIONS = {
    "main_metric": {
        "accuracy": "Work out the accuracy of a model that flags nobody. Would the college be happy with it?",
        "precision": "A model that flags one sure case has perfect precision. "
        "Which error does the college fear?",
        "specificity": "Specificity looks only at the students who pass. Whom is the model meant to help?",
    },
    "validation": {
        "one random split": "One split tests on only a handful of failing students, so luck rules.",
        "plain k-fold": "Failing students are few, so folds dealt by chance get unequal shares of them.",
        "training score": "A score on the rows that a model learnt from rewards memorising them.",
    },
    "fairness_check": {
        "drop the group column": "Other inputs can stand in for the group, and this measures nothing.",
        "equal group sizes": "Groups of equal size can still get unequal errors. How would you find out?",
        "overall accuracy": "A score for everyone together can hide a group that the model fails.",
    },
}

plan = Item(
    "ex29_23_plan",
    points=6,
    asks=Values(
        main_metric=choice("accuracy", "precision", "recall", "specificity"),
        validation=choice("one random split", "stratified k-fold", "training score", "plain k-fold"),
        fairness_check=choice(
            "overall accuracy", "drop the group column", "equal group sizes", "main metric by group"
        ),
    ),
    expect=PLAN,
    hints=[
        "Three facts in the description matter: "
        "which error costs more, how rare failing is, and who the students are.",
        "For each option, try to imagine a bad model that would still look good by it.",
    ],
    mistakes=[
        Mistake(f"{option.capitalize()} chosen for {name}", message, {name: option})
        for name, wrong in WRONG_OPTIONS.items()
        for option, message in wrong.items()
    ],
)

why = Written(
    "ex29_23_why",
    [
        RubricLine(1, "Metrics: justifies the main one by the costs, and names a second to keep it honest"),
        RubricLine(1, "Validation: justifies the method, and keeps data aside for a final test"),
        RubricLine(1, "Fairness: names groups to compare, and what to compare"),
        RubricLine(1, "Gives a sentence that an administrator could follow, with no jargon"),
        RubricLine(1, "States a limit of the model, and how it will be monitored"),
    ],
)


@g.exercise("ex29_23", title="29.23 Your own plan", subject="planning")
def mark_scheme() -> g.MarkScheme:
    return [plan, why, g.TextValues(**{"students": STUDENTS, "failing": FAILING, "plan": PLAN})]
