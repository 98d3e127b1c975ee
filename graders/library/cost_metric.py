"""29.25: a metric in dollars."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from itertools import permutations
from statistics import fmean
from typing import Any

import graders as g
from graders.common.settings import Tolerances
from graders.compare.expected import AnyOf
from graders.compare.numbers import same_number
from graders.compare.values import Values
from graders.kit.forms import AMOUNT, call_text, function, keyed, order
from graders.reference.cancer import cross_validated
from graders.reference.outcomes import Outcomes
from graders.reference.setup import Setup
from graders.scheme import mistakes
from graders.scheme.items import Follows, Item, Mistake, Own, RubricLine, Written

from .shared import cancer


@dataclass(frozen=True)
class Prices:
    false_negative: float
    false_positive: float

    def of(self, outcomes: Outcomes) -> float:
        return outcomes.cost(**asdict(self))


PRICES = Prices(false_negative=500, false_positive=100)
SWAPPED = Prices(PRICES.false_positive, PRICES.false_negative)
KEYS = tuple(cancer.MODELS)

# True labels, then predictions.
ONE_MISS = ([1, 1, 0, 0], [1, 0, 0, 0])
ONE_FALSE_ALARM = ([1, 0, 0, 1, 0], [1, 0, 1, 1, 0])
PROBES = [
    ONE_MISS,
    ONE_FALSE_ALARM,
    ([1, 0, 1, 1, 0, 0, 1], [0, 1, 0, 1, 0, 0, 0]),
    ([0, 0, 0, 1, 1, 0], [1, 1, 1, 0, 1, 0]),
    ([1, 1, 1], [0, 0, 1]),
    ([0, 0, 0], [0, 0, 0]),
]


def cost_per_row(outcomes: Outcomes) -> float:
    return PRICES.of(outcomes) / outcomes.total


def either_sign(cost: Callable[[Outcomes], float], *, fragile: bool = False) -> dict[str, AnyOf]:
    def signed(sign: int) -> Callable[..., Any]:
        def total_cost(y_true: Sequence[int], y_pred: Sequence[int]) -> float:
            return sign * cost(Outcomes.of(y_true, y_pred))

        return mistakes.needing_both_classes(total_cost) if fragile else total_cost

    return {"total_cost": AnyOf(signed(1), signed(-1))}


def mean_over_folds(key: str, setup: Setup, measure: Callable[[Outcomes], float] = PRICES.of) -> float:
    return fmean(map(measure, cross_validated(cancer.MODELS[key], cancer.FOLDS, setup)))


def lowest_first(values: Mapping[str, float]) -> AnyOf:
    """Models that tie may stand in either order."""
    ranked = sorted(values.values())
    return AnyOf(*(list(keys) for keys in permutations(values) if [values[key] for key in keys] == ranked))


def costs(setup: Setup, measure: Callable[[Outcomes], float] = PRICES.of) -> dict[str, Any]:
    means = {key: mean_over_folds(key, setup, measure) for key in KEYS}
    negated = {key: -mean for key, mean in means.items()}
    return {"mean_costs": AnyOf(means, negated), "cost_ranking": lowest_first(means)}


def answers(setup: Setup) -> dict[str, Any]:
    negated_f1 = {key: mean_over_folds(key, setup, lambda fold: -fold.f1) for key in KEYS}
    return {**costs(setup), "f1_ranking": lowest_first(negated_f1)}


def costliest_first(setup: Setup) -> dict[str, AnyOf]:
    return {"cost_ranking": lowest_first({key: -mean_over_folds(key, setup) for key in KEYS})}


def sizes(own: Own) -> dict[str, float]:
    return {key: abs(cost) for key, cost in own.get("mean_costs", {}).items()}


def at_own_prices(own: Own) -> Any:
    """The student's function shows its prices on the probes that have a single error."""
    results = [own["total_cost"].get(call_text(probe)) for probe in (ONE_MISS, ONE_FALSE_ALARM)]
    if not all(results):
        return {}
    return partial(costs, measure=Prices(*map(abs, results)).of)


def quick_costs_agree(own: Own, setup: Setup, tolerances: Tolerances) -> bool:
    same = partial(same_number, "amount", tolerances=tolerances)
    return cancer.quick_models_agree(sizes(own), mean_over_folds, setup, same)


cost = Item(
    "ex29_25_cost",
    points=3,
    asks=Values(total_cost=function("y_true, y_pred", PROBES, AMOUNT)),
    expect=either_sign(PRICES.of),
    hints=[
        "Count the false negatives and the false positives, then multiply each count by its price.",
        "With arrays, `(y_true == 1) & (y_pred == 1)` marks the true positives, and `np.sum` counts them. "
        "The errors work the same way.",
    ],
    mistakes=[
        Mistake(
            "The two prices swapped",
            "Your function charges a miss at the price of a false alarm, and the other way round. "
            "A false negative is a row whose true label is 1 and whose prediction is 0.",
            either_sign(SWAPPED.of),
        ),
        mistakes.crash_on_one_class(either_sign(PRICES.of, fragile=True)),
        Mistake(
            "Cost per row for total cost",
            "Your function divides by the number of rows. The task asks for the total.",
            either_sign(cost_per_row),
        ),
    ],
)

ranking = Item(
    "ex29_25_ranking",
    points=5,
    asks=Values(mean_costs=keyed(KEYS, AMOUNT), cost_ranking=order(*KEYS), f1_ranking=order(*KEYS)),
    expect=answers,
    hints=[
        "`make_scorer(total_cost, greater_is_better=False)` gives something that `scoring=` accepts.",
        'Call `cross_val_score` twice for each model: once with that scorer, and once with `scoring="f1"`.',
        "That scorer negates the costs. Before you sort, ask whether the best model has the lowest number or "
        "the highest.",
    ],
    mistakes=[
        Mistake(
            "Ranking reversed by the sign",
            "`cost_ranking` starts with the costliest model. With `greater_is_better=False` the scores are "
            "negated costs, so check which end of your sort is the cheap one.",
            costliest_first,
        ),
        Mistake(
            "The two prices swapped",
            "Your costs charge a miss at the price of a false alarm, and the other way round.",
            partial(costs, measure=SWAPPED.of),
        ),
        Mistake(
            "Cost per row for total cost",
            "Your costs are for one row. The task asks for the mean of the folds' totals.",
            partial(costs, measure=cost_per_row),
        ),
        Mistake(
            "Sum over the folds for the mean",
            "`mean_costs` adds the folds up. The task asks for their mean.",
            partial(costs, measure=lambda fold: PRICES.of(fold) * cancer.FOLDS.count),
        ),
    ],
    setups=cancer.ON_THE_FOLDS,
    setups_at_once=2,
    could_come_from=quick_costs_agree,
    follows=[
        Follows(cost.id, ["total_cost"], at_own_prices),
        Follows("ex29_25_ranking", ["mean_costs"], lambda own: {"cost_ranking": lowest_first(sizes(own))}),
    ],
)

why = Written(
    "ex29_25_why",
    [
        RubricLine(
            1, "Says whether the two rankings agree, in line with the student's results (they do here)"
        ),
        RubricLine(
            1,
            "Says when they would not: F1 weighs the errors alike, so few misses and many false alarms can "
            "win on cost alone",
        ),
    ],
)


@g.exercise(
    "ex29_25",
    title="29.25 A metric in dollars",
    subject="choosing a metric",
    needs=["cancer"],
    imports=[
        "from sklearn.metrics import confusion_matrix, make_scorer",
        "from sklearn.model_selection import cross_val_score, cross_validate",
    ],
)
def mark_scheme() -> g.MarkScheme:
    return [cost, ranking, why, g.TextValues(**{**cancer.NUMBERS, "prices": PRICES})]
