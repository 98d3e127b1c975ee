"""The cancer set-up, and the parts of a mark scheme that its exercises share."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from graders.common.settings import Tolerances
from graders.compare.expected import AnyOf, ReportRow
from graders.compare.numbers import decimals_of
from graders.compare.plots import Curve
from graders.reference import cancer, curves
from graders.reference.cancer import Scored
from graders.reference.outcomes import Outcomes
from graders.reference.recipes import Classifier, Folds, Forest, Logistic, Split, Tree
from graders.reference.setup import Setup
from graders.scheme.items import Follows, Mistake, Own, SetupMistake

from . import setups

SEED = 42
SPLIT = Split(test_size=0.3, seed=SEED)
FOLDS = Folds(5, seed=SEED)
MODELS: dict[str, Classifier] = {
    "logistic": Logistic(max_iter=5000),
    "tree": Tree(depth=5, seed=SEED),
    "forest": Forest(trees=200, seed=SEED),
}
STATED = Setup()

ON_THE_FOLDS = (setups.BENIGN_POSITIVE, *setups.NO_SCALER, *setups.of_folds(FOLDS), *setups.other_seeds(SEED))


def models_code(*keys: str) -> str:
    return "\n".join(["models = {", *(f'    "{key}": {MODELS[key].code},' for key in keys or MODELS), "}"])


# For every text. Each solution cell makes its own labels, split and models, so that it stands alone.
NUMBERS = {
    "models": MODELS,
    "split": SPLIT,
    "folds": FOLDS,
    "rows": cancer.ROWS,
    "malignant_rows": cancer.MALIGNANT_ROWS,
    "test_rows": SPLIT.test_rows(cancer.ROWS),
    "make_labels": "y = (target == 0).astype(int)  # 1 means malignant",
    "make_split": f"X_train, X_test, y_train, y_test = {SPLIT.code()}",
    "make_models": models_code,
    "stated": STATED,  # The set-up to pass when a worked solution quotes a result.
}

Result = Callable[[Setup], Any]
Screen = Callable[[Own, Setup, Tolerances], bool]


@dataclass(frozen=True)
class Trial:
    """One model, fitted and scored on one split."""

    model: Classifier
    split: Split
    one_in: int = 1  # How far the malignant rows are thinned.

    @property
    def setups(self) -> list[SetupMistake]:
        seeds = setups.other_seeds(self.split.seed)
        return [setups.BENIGN_POSITIVE, *setups.NO_SCALER, *setups.of_split(self.split), *seeds]

    @property
    def test_rows(self) -> int:
        return self.split.test_rows(cancer.rows_kept(self.one_in))

    def scored(self, setup: Setup) -> Scored:
        return cancer.held_out(self.model, self.split, setup, self.one_in)

    def outcomes(self, setup: Setup) -> Outcomes:
        return self.scored(setup).outcomes

    def counts(self, setup: Setup) -> dict[str, int]:
        return self.outcomes(setup).counts()

    def sweep(
        self, thresholds: Sequence[float], setup: Setup, *, wrong_column: bool = False
    ) -> list[Outcomes]:
        scored = self.scored(setup)
        return curves.sweep(scored.truth, scored.other_scores if wrong_column else scored.scores, thresholds)

    def class_sizes(self, setup: Setup) -> tuple[int, int]:
        return cancer.class_sizes(self.split, setup, self.one_in)

    def fits_report(self, name: str) -> Screen:
        """A report's supports tell which split it is of, with no fit."""

        def screen(own: Own, setup: Setup, _: Tolerances) -> bool:
            return sorted(row[-1] for row in own.get(name, {}).values()) == sorted(self.class_sizes(setup))

        return screen


TRIALS = {key: Trial(model, SPLIT) for key, model in MODELS.items()}
ON_THE_SPLIT = TRIALS["logistic"].setups


def unrounded(numbers: Iterable[float]) -> bool:
    """A few numbers with two decimals say too little: some set-up would fit any plausible guess."""
    return any(decimals_of(number) > 2 for number in numbers)


def quick_models_agree(
    given: Mapping[str, float], value: Callable[[str, Setup], float], setup: Setup, same: Callable[..., bool]
) -> bool:
    """Tries a set-up on the models that fit in milliseconds, before any slow one is fitted."""

    def agrees(key: str, under: Setup) -> bool:
        return key not in given or same(given[key], value(key, under))

    if not given or not agrees("tree", setup):
        return False
    if not setup.scaled and agrees("logistic", replace(setup, scaled=True)):
        return False
    return agrees("logistic", setup)


# Results


def report_rows(outcomes: Outcomes) -> list[ReportRow]:
    classes = {("malignant", "m"): outcomes, ("benign", "b"): outcomes.other_class()}
    return [ReportRow(names, o.precision, o.recall, o.f1, o.positives) for names, o in classes.items()]


def matrix_follows_report(item: str, name: str) -> Follows:
    """A class's recall and support give its row of the matrix. Malignant is the smaller class."""

    def counts(own: Own) -> dict[str, int]:
        if len(own[name]) != 2:
            return {}
        rows = sorted(own[name].values(), key=lambda row: row[-1])
        (tp, positives), (tn, negatives) = (
            (round(recall * size), round(size)) for _, recall, _, size in rows
        )
        return Outcomes(tp=tp, fp=negatives - tn, fn=positives - tp, tn=tn).counts()

    return Follows(item, [name], counts)


def roc_curve(scored: Scored) -> Curve:
    return Curve(*curves.roc_points(scored.truth, scored.scores), curves.roc_auc(scored.truth, scored.scores))


def precision_recall_curve(scored: Scored) -> Curve:
    area = curves.average_precision(scored.truth, scored.scores)
    return Curve(*curves.precision_recall_points(scored.truth, scored.scores), area)


# Mistakes


def on_training_rows(result: Result) -> Mistake:
    return Mistake(
        "Scored on the training rows",
        "Your results are for the rows that the model was fitted on. Score it on the test rows, which it has "
        "not seen.",
        lambda setup: result(replace(setup, scored_on="train")),
    )


def fitted_on_test_rows(result: Result) -> Mistake:
    return Mistake(
        "Fitted on the test rows",
        "Your results are those of a model that saw the test rows when it was fitted, which flatters it. "
        "Call `fit` on the training rows only.",
        lambda setup: AnyOf(
            result(replace(setup, fitted_on="test")), result(replace(setup, fitted_on="all"))
        ),
    )


def wrong_column(result: Result) -> Mistake:
    return Mistake(
        "The wrong probability column",
        "Your scores are the probability of the other class. The columns of `predict_proba` follow "
        "`model.classes_`: take the one for the label that means malignant.",
        result,
    )


def swapped_axes(result: Result, x: str, y: str) -> Mistake:
    return Mistake(
        "Axes swapped",
        f"Your curves are mirrored: the x and y values have changed places. Put {x} along the x axis and {y} "
        "up the y axis, and check the order in which scikit-learn returns them.",
        lambda setup: {key: Curve(curve.y, curve.x, curve.area) for key, curve in result(setup).items()},
    )


def for_each(keys: Sequence[str], measure: Callable[[Scored], Any], name: str = "") -> Result:
    """The measure of each model on the test rows: by key, and under the answer's name if it has one."""

    def result(setup: Setup) -> Any:
        found = {key: measure(TRIALS[key].scored(setup)) for key in keys}
        return {name: found} if name else found

    return result


def ranking_mistakes(keys: Sequence[str], measure: Callable[[Scored], Any], name: str = "") -> list[Mistake]:
    """What goes wrong with a curve made from scores, or with its area."""
    return [
        Mistake(
            "Hard predictions for scores",
            "Your results come from the 0 or 1 of `predict`, which leaves only one threshold to try. "
            "Use the probabilities from `predict_proba`.",
            for_each(keys, lambda scored: measure(replace(scored, scores=scored.predicted)), name),
        ),
        wrong_column(
            for_each(keys, lambda scored: measure(replace(scored, scores=scored.other_scores)), name)
        ),
        fitted_on_test_rows(for_each(keys, measure, name)),
        on_training_rows(for_each(keys, measure, name)),
    ]


def matrix_mistakes(trial: Trial) -> list[Mistake]:
    transposed = Mistake(
        "FP and FN swapped",
        "Your matrix has its false positives and false negatives swapped, so its axes are named the wrong "
        "way round. `confusion_matrix(y_true, y_pred)` puts the true classes in the rows.",
        lambda setup: trial.outcomes(setup).errors_swapped().counts(),
    )
    return [transposed, on_training_rows(trial.counts), fitted_on_test_rows(trial.counts)]


def report_of(trial: Trial, name: str) -> Result:
    return lambda setup: {name: report_rows(trial.outcomes(setup))}


def report_mistakes(trial: Trial, name: str) -> list[Mistake]:
    swapped = Mistake(
        "Precision and recall swapped",
        "In your report precision and recall have changed places, and the supports count predictions. "
        "`classification_report` takes the true labels first.",
        lambda setup: {name: report_rows(trial.outcomes(setup).errors_swapped())},
    )
    return [swapped, on_training_rows(report_of(trial, name)), fitted_on_test_rows(report_of(trial, name))]
