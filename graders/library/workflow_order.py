"""29.22: the order of an honest evaluation."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

import graders as g
from graders.compare.expected import Precedes
from graders.kit.forms import Path, order
from graders.scheme.items import Item, Mistake, RubricLine, Written

from .shared.remarks import Remark, Remarked

WORKFLOW = [
    "hold_out_test",
    "choose_metric",
    "cross_validate",
    "select_model",
    "refit",
    "test_once",
    "report",
]
# The metric may be chosen at any time before the model is.
RIGHT = Precedes.chains(
    [step for step in WORKFLOW if step != "choose_metric"],
    ["choose_metric", *WORKFLOW[WORKFLOW.index("select_model") :]],
)
# As students see them: an order that does no better than chance.
STEPS = {
    "cross_validate": "Score each candidate model by cross-validation.",
    "test_once": "Score a model on the test rows, one time only.",
    "refit": "Train one model afresh, on every row that is not a test row.",
    "hold_out_test": "Set some of the rows aside as the test rows.",
    "report": "Write up the result and its limits.",
    "choose_metric": "Decide which metric defines the best model.",
    "select_model": "Pick the best candidate.",
}
# (earlier, later) in a student's order, gravest first.
SLIPS = {
    ("cross_validate", "hold_out_test"): (
        "Test rows set aside too late",
        "You cross-validate while the future test rows are still among the data. Are they then unseen?",
    ),
    ("test_once", "select_model"): (
        "Model chosen after seeing the test score",
        "You see a test score before you pick a model. What can that score then no longer tell you?",
    ),
    ("select_model", "choose_metric"): (
        "Metric chosen after the model",
        "You pick the best model before deciding on a metric. Best by what?",
    ),
    ("select_model", "cross_validate"): (
        "Model chosen before any scores",
        "You pick the best candidate before the candidates have been scored. On what evidence?",
    ),
    ("refit", "select_model"): (
        "Refit before the choice",
        "You train the one final model before you have picked a candidate. Which would you train?",
    ),
    ("test_once", "refit"): (
        "Tested before the refit",
        "You train again after the test. Is the model that you tested then the one that you will use?",
    ),
    ("report", "test_once"): (
        "Reported before the test",
        "You write up the result before the test. Which score would you be reporting?",
    ),
}
MOST_REMARKS = 3


def _remarks(values: Mapping[Path, Any]) -> Iterator[Remark]:
    given = values.get(("workflow",))
    slips = (slip for (a, b), slip in SLIPS.items() if given and given.index(a) < given.index(b))
    return islice(slips, MOST_REMARKS)


ordering = Item(
    "ex29_22_order",
    points=6,
    asks=Remarked(_remarks, workflow=order(*STEPS)),
    expect={"workflow": RIGHT},
    hints=[
        "For each step, ask what it needs that only another step can provide.",
        "Then follow the test rows through your list. Could they sway any decision that you make?",
    ],
    mistakes=[
        Mistake(
            "Steps left as listed",
            "This is the order of the task's table, which is shuffled. "
            "Ask what each step needs before it can start.",
            {"workflow": list(STEPS)},
        ),
        Mistake(
            "Steps in reverse",
            "Your list runs backwards. Put first the step that is done first.",
            {"workflow": WORKFLOW[::-1]},
        ),
    ],
)

why = Written(
    "ex29_22_why",
    [
        RubricLine(1, "Holding out first and testing once keep the final score free of leakage and tuning"),
        RubricLine(1, "Fixing the metric beforehand prevents picking whichever one flatters"),
        RubricLine(0.5, "Cross-validating and selecting on its scores guards against one lucky split"),
        RubricLine(0.5, "Refitting uses all the training rows; a full report prevents selective claims"),
    ],
)


@g.exercise("ex29_22", title="29.22 First things first", subject="validation")
def mark_scheme() -> g.MarkScheme:
    return [ordering, why, g.TextValues(**{"steps": STEPS, "workflow": WORKFLOW})]
