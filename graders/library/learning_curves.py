"""29.13: learning curves of a deep tree and a shallow one."""

import numpy as np

import graders as g
from graders.compare.plots import Curve, LearningPlot
from graders.compare.values import Values
from graders.kit.forms import COUNT, choice
from graders.reference.cancer import learning
from graders.reference.recipes import Folds, Tree
from graders.reference.setup import Setup
from graders.scheme import mistakes
from graders.scheme.items import Item, Mistake, RubricLine, Written

from .shared import cancer, setups

DEEP, SHALLOW = DEPTHS = (15, 2)
TREES = {depth: Tree(depth, cancer.SEED) for depth in DEPTHS}
FOLDS = Folds(5, cancer.SEED, shuffled=False)
SIZES = (0.1, 1, 10)  # The arguments of np.linspace.
SHARES = tuple(np.linspace(*SIZES).tolist())
SETUPS = [setups.other_shuffling(FOLDS), *setups.other_seeds(cancer.SEED, rows=False)]


def learning_curves(setup: Setup) -> dict[int, dict[str, Curve]]:
    found = {depth: learning(tree, FOLDS, SHARES, setup) for depth, tree in TREES.items()}
    return {
        depth: {"train": Curve(rows, train), "validation": Curve(rows, validation)}
        for depth, (rows, train, validation) in found.items()
    }


def by_gap(setup: Setup) -> list[int]:
    """The depths, from the smaller final gap to the larger."""
    found = learning_curves(setup)
    return sorted(found, key=lambda depth: found[depth]["train"].y[-1] - found[depth]["validation"].y[-1])


plot = Item(
    "ex29_13_plot",
    points=4,
    asks=LearningPlot(DEPTHS),
    expect=learning_curves,
    hints=[
        "`learning_curve` returns the numbers of rows, the training scores and the validation scores.",
        "Each array of scores has a row for each size and a column for each fold: average with `axis=1`.",
        "`plt.subplots(1, 2, sharey=True)` gives each tree a panel on the same scale.",
    ],
    mistakes=[
        Mistake(
            "Training and validation swapped",
            "Your training and validation curves have changed names. "
            "Which rows would a tree score better on?",
            lambda setup: {depth: mistakes.swapped(pair) for depth, pair in learning_curves(setup).items()},
        ),
        Mistake(
            "The depths swapped",
            "Each tree's curves are shown under the other tree's depth.",
            lambda setup: mistakes.swapped(learning_curves(setup)),
        ),
    ],
    setups=SETUPS,
)

diagnosis = Item(
    "ex29_13_diagnosis",
    points=2,
    asks=Values(deep_tree_fit=choice("underfit", "good fit", "overfit"), smaller_gap_depth=COUNT),
    expect=lambda setup: {"deep_tree_fit": "overfit", "smaller_gap_depth": by_gap(setup)[0]},
    hints=[
        "Look at the right-hand end of each chart: how high is the training score, and how far below it "
        "is the validation score?"
    ],
    mistakes=[
        Mistake(
            "Deep tree called underfit",
            "A model that underfits scores poorly even on the rows that it was fitted on. "
            "Does the deep tree?",
            {"deep_tree_fit": "underfit"},
        ),
        Mistake(
            "Deep tree called a good fit",
            "A high training score is not enough for a good fit. Does the deep tree keep it on unseen rows?",
            {"deep_tree_fit": "good fit"},
        ),
        Mistake(
            "The gap misread",
            "The gap is the distance between one tree's two curves. "
            "Compare the gaps on the same vertical scale.",
            lambda setup: {"smaller_gap_depth": by_gap(setup)[-1]},
        ),
    ],
)

why = Written(
    "ex29_13_why",
    [
        RubricLine(1, "Compares the gaps: the deep tree's is wide, as it learns its training rows by heart"),
        RubricLine(
            1,
            "Compares the validation levels, which are close. "
            "Calling the shallow tree underfit is not required",
        ),
    ],
)


@g.exercise(
    "ex29_13",
    title="29.13 Learning curves",
    subject="validation",
    needs=["cancer"],
    imports=[
        "from sklearn.model_selection import learning_curve",
        "from sklearn.tree import DecisionTreeClassifier",
    ],
)
def mark_scheme() -> g.MarkScheme:
    return [
        plot,
        diagnosis,
        why,
        g.TextValues(
            **{
                **cancer.NUMBERS,
                "deep": DEEP,
                "shallow": SHALLOW,
                "seed": cancer.SEED,
                "folds": FOLDS,
                "sizes": f"np.linspace{SIZES}",
                "curves": lambda: learning_curves(cancer.STATED),
            }
        ),
    ]
