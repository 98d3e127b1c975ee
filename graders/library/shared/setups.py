"""Ways to depart from a stated set-up. Each costs points once in an assignment."""

from graders.reference.recipes import Folds, Split
from graders.scheme.items import SetupMistake

USUAL_SEEDS = (0, 1, 42)
USUAL_TEST_SIZES = (0.2, 0.25, 0.3)

BENIGN_POSITIVE = SetupMistake(
    "Benign taken as positive",
    "Your results treat benign as the positive class, or call it malignant. scikit-learn codes malignant as "
    "0, so its defaults are about benign tumours unless you recode the labels or pass `pos_label=0`.",
    {"benign_positive": True},
)

NO_SCALER = [
    SetupMistake(
        "No scaler",
        "Your results are those of a logistic regression with no scaler. "
        "Put `StandardScaler()` in front of it, in one pipeline.",
        {"scaled": False, "max_iter": max_iter},
    )
    for max_iter in (None, 100)  # The task's limit, and that of a bare `LogisticRegression()`.
]


def other_stratifying(split: Split) -> SetupMistake:
    if split.stratified:
        message = "Your results are those of a split with no `stratify=`. The task's split is stratified."
        return SetupMistake("Split not stratified", message, {"stratified": False})
    message = (
        "Your results are those of a stratified split. That is often a good idea, but this task's split has "
        "no `stratify=`, so it tests other rows."
    )
    return SetupMistake("A stratified split", message, {"stratified": True})


def other_test_sizes(split: Split) -> list[SetupMistake]:
    return [
        SetupMistake(
            "Another test size",
            f"Your results are those of a test size of {size}. "
            f"The task asks for `test_size={split.test_size}`.",
            {"test_size": size},
        )
        for size in USUAL_TEST_SIZES
        if size != split.test_size
    ]


def other_seeds(stated: int, *, rows: bool = True, models: bool = True) -> list[SetupMistake]:
    """Another seed in what shuffles the rows, in the models, or in both."""
    places = [["split_seed"]] * rows + [["split_seed", "model_seed"]] * (rows and models)
    return [
        SetupMistake(
            "Another random seed",
            f"Your results are those of seed {seed}. Use `random_state={stated}` wherever the task has it.",
            dict.fromkeys(fields, seed),
        )
        for seed in USUAL_SEEDS
        if seed != stated
        for fields in places + [["model_seed"]] * models
    ]


def other_shuffling(folds: Folds) -> SetupMistake:
    if folds.shuffled:
        message = (
            f"Your results are those of unshuffled folds, which is what a bare `cv={folds.count}` gives. "
            f"Pass `cv={folds.code}`."
        )
        return SetupMistake("Unshuffled folds", message, {"shuffled_folds": False})
    message = f"Your results are those of shuffled folds. This task asks for a plain `cv={folds.count}`."
    return SetupMistake("Shuffled folds", message, {"shuffled_folds": True})


def of_split(split: Split) -> list[SetupMistake]:
    return [other_stratifying(split), *other_test_sizes(split)]


def of_folds(folds: Folds) -> list[SetupMistake]:
    plain = SetupMistake(
        "Folds not stratified",
        f"Your results are those of a plain `KFold`. The task asks for `{folds.code}`.",
        {"stratified_folds": False},
    )
    return [other_shuffling(folds), plain]
