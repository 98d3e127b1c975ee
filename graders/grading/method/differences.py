"""Says how a student's trial differs from the solution's, in the student's terms."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

import numpy as np

from graders.common.results import mistake_id
from graders.grading.method.record import Fit, Place, Rows, Run, Split, Trial

NO_SEED = "No random seed"
ANOTHER_SEED = "Another random seed"
# Steps that learn numbers from the rows. An encoder that only lists the categories flatters no score.
_LEARNING = re.compile(
    "Scaler|Imputer|PCA|SVD|Select|RFE|TargetEncoder|Quantile|PowerTransformer|KBins|Tfidf"
)


@dataclass(frozen=True)
class Difference:
    title: str  # For the class report.
    seen: str  # What the record shows.
    wanted: str = ""  # What the task says, or what to do.
    is_grave: bool = False  # Such as leakage: it costs points even where the values come out right.
    habit: str = ""  # As for a `Mistake`.
    follows_from: tuple[str, ...] = ()  # It is no new slip if one of these has been charged.
    is_of_data: bool = False  # Other rows or columns, which a value within the tolerance does not excuse.
    setting: str = ""  # The option that the task must mention, for this to be a departure from it.

    @property
    def id(self) -> str:
        return mistake_id(self.title)

    @property
    def charged_as(self) -> str:
        """Each of these costs points once in a notebook."""
        return self.habit or self.id


UNEXPLAINED = Difference(
    "Another method",
    "Your model's predictions are not those of the task's model, though its settings are the same.",
    "Compare the data that you gave it with the task's.",
)
ROUNDED = Difference(
    "A split that rounds otherwise", "Your split holds out one row more or less than the task's."
)
OTHER_DATA = Difference("Other data", "Your model was fitted on other data than the task's.", is_of_data=True)
_SPLIT_TITLES = ("Split not stratified", "A stratified split")
_OF_A_SPLIT = (
    NO_SEED,
    ANOTHER_SEED,
    "Another test size",
    ROUNDED.title,
    "Shuffled split",
    "Unshuffled split",
    *_SPLIT_TITLES,
)


def differences(own: Trial, task: Trial) -> list[Difference]:
    """Leakage first, then the rows, then the model."""
    mine, theirs = own[0], task[0]
    if mine.place.table != theirs.place.table:
        return [OTHER_DATA]
    leaks = new_leaks(own, task)
    split = split_differences(*(run.place.split or run.fit.place.split for run in (mine, theirs)))
    if not split and (sizes := _test_sizes(mine, theirs)):
        split = [_another_size(sizes)]
    rows = [] if leaks or split else list(_of_rows(own, task))
    columns = [] if mine.fit.sees_target else list(_of_columns(mine.fit, theirs.fit))
    return [*leaks, *_of_data([*split, *rows, *columns]), *_of_models(mine, theirs)]


def new_leaks(own: Trial, task: Trial) -> list[Difference]:
    """Those that the solution does not have too."""
    expected = {leak.id for leak in _leaks(task[0], task[0])}
    return [leak for leak in _leaks(own[0], task[0]) if leak.id not in expected]


def split_differences(own: Split | None, task: Split | None) -> list[Difference]:
    """With the splits that led to these, since that is where a slip is when only the rows differ here."""
    if not own or not task:
        return []
    pairs = list(zip(own.lineage, task.lineage, strict=False))
    if len(own.lineage) != len(task.lineage):
        # The same parts can be cut in another order. Then it is the first cut that differs.
        differs_at_first = own.parts and task.parts and any(_of_splits(*pairs[0]))
        pairs = pairs[:1] if differs_at_first else [(own, task)]
    found = [*_of_rows_split(*pairs[0]), *(difference for pair in pairs for difference in _of_splits(*pair))]
    return _of_data(list({difference.id: difference for difference in reversed(found)}.values())[::-1])


def _of_data(found: Sequence[Difference]) -> list[Difference]:
    return [replace(difference, is_of_data=difference != ROUNDED) for difference in found]


def _leaks(run: Run, task: Run) -> Iterator[Difference]:
    model, tested = noun(run.fit), run.place.rows
    if run.fit.sees_target:
        yield Difference(
            "The target among the features",
            f"The target is among your {model}'s features, so it can read off the answer. That is leakage.",
            "Drop that column before you fit.",
            is_grave=True,
        )
    if not _overlap(run.fit.place.rows, tested):
        for step in (*run.place.steps, *run.fit.place.steps):
            if _LEARNING.search(step.name) and _overlap(step.place.rows, tested):
                fitted = "fitted" if step in run.fit.place.steps else "fitted again,"
                rows = (
                    "rows that include the test rows" if len(step.place.rows) > len(tested) else "test rows"
                )
                yield Difference(
                    f"{'Scaler' if noun(step) == 'scaler' else 'Transformer'} fitted on the test rows",
                    f"Your {noun(step)} was {fitted} on the {rows}. That is leakage.",
                    "Fit it on the training rows alone, and only `transform` the test rows. A pipeline "
                    "does so.",
                    is_grave=True,
                )
                break
    elif run.place.held_out or np.array_equal(tested, task.place.rows):
        yield Difference(
            "Fitted on the test rows",
            f"Your {model} saw the test rows when it was fitted, which flatters it. That is leakage.",
            "Call `fit` on the training rows only.",
            is_grave=True,
        )
    else:
        yield Difference(
            "Scored on the training rows",
            f"You scored your {model} on rows that it was fitted on, which flatters it.",
            "Score it on the test rows, which it has not seen.",
            is_grave=True,
        )


def _of_rows_split(own: Split, task: Split) -> Iterator[Difference]:
    if not np.array_equal(own.rows, task.rows):
        every = "all " if task.rows[-1] + 1 == len(task.rows) else ""
        is_as_many = abs(len(own.rows) - len(task.rows)) <= 1
        yield Difference(
            "Other rows used",
            f"{'Your folds are' if own.folds else 'Your split is'} made from "
            + ("other rows than the task's." if is_as_many else f"{len(own.rows)} rows."),
            "" if is_as_many else f"The task uses {every}{len(task.rows)} rows.",
            follows_from=tuple(map(mistake_id, _OF_A_SPLIT)) if is_as_many else (),
        )


def _of_splits(own: Split, task: Split) -> Iterator[Difference]:
    single = "Your second split" if len(own.lineage) == 2 else "Your split"
    yours, are = ("Your folds", "are") if own.folds else (single, "is")
    if own.folds != task.folds:
        yield Difference(
            "Another number of folds", f"You made {_folds(own)}.", f"The task says {_folds(task)}."
        )
    elif own.parts and task.parts:
        shares = [len(split.parts[1]) / len(split.rows) for split in (own, task)]
        if _differ(shares, own, task):
            yield _another_size(shares, yours)
        elif len(own.rows) == len(task.rows) and len(own.parts[1]) != len(task.parts[1]):
            yield ROUNDED
    if own.stratified != task.stratified:
        titles = ("Folds not stratified", "Stratified folds") if own.folds else _SPLIT_TITLES
        yield Difference(
            titles[own.stratified],
            f"{yours} {are} {_not(own.stratified)}stratified.",
            f"The task's {are}{'' if task.stratified else ' not'}.",
            setting="random_state",  # With any seed allowed, so is any sample.
        )
    if own.shuffled != task.shuffled:
        bare = f", as with a bare `cv={own.folds}`" if own.folds and own.stratified and task.shuffled else ""
        yield Difference(
            f"{'Shuffled' if own.shuffled else 'Unshuffled'} {'folds' if own.folds else 'split'}",
            f"{yours} {are} {_not(own.shuffled)}shuffled{bare}.",
            f"The task's {are}{'' if task.shuffled else ' not'}.",
        )
    elif own.shuffled and task.seed is not None and own.seed != task.seed:
        yield _seed(f"{yours} {'have' if own.folds else 'has'}", own.seed, task.seed)


def _test_sizes(run: Run, task: Run) -> list[float]:
    """Both shares if they differ, going by the rows that were scored. Older keys hold no more than that."""
    places = [each.place if each.place.split else each.fit.place for each in (run, task)]
    splits = [place.split for place in places if place.split and not place.split.folds]
    if len(splits) < len(places) or all(split.parts for split in splits):
        return []
    shares = [len(place.rows) / len(split.rows) for place, split in zip(places, splits, strict=True)]
    shares = [share if place.held_out else 1 - share for share, place in zip(shares, places, strict=True)]
    return shares if _differ(shares, *splits) else []


def _differ(shares: Sequence[float], *splits: Split) -> bool:
    """Whether two test sizes differ by more than the rounding to whole rows."""
    return abs(shares[0] - shares[1]) > 1.01 / min(len(split.rows) for split in splits)


def _another_size(shares: Sequence[float], yours: str = "Your split") -> Difference:
    own, task = shares
    return Difference(
        "Another test size", f"{yours} holds out {own:.0%} of the rows.", f"The task says {task:.0%}."
    )


def _of_rows(own: Trial, task: Trial) -> Iterator[Difference]:
    mine, theirs = (sorted(len(run.fit.place.rows) for run in trial) for trial in (own, task))
    if not own[0].place.split and not np.array_equal(own[0].place.rows, task[0].place.rows):
        yield Difference("Other test rows", "You scored other rows than the task's test rows.")
    elif mine != theirs:
        yield Difference(
            "Other training rows",
            f"Your {noun(own[0].fit)} was fitted on {_sizes(mine)}.",
            f"The task's is fitted on {_sizes(theirs)}.",
        )


def _of_columns(own: Fit, task: Fit) -> Iterator[Difference]:
    if not own.columns or not task.columns:
        return
    missing = [name for name in task.columns if name not in own.columns]
    if len(own.columns) != len(task.columns) or (missing and not own.place.by_hand and all(own.columns)):
        named = [f"`{name}`" for name in missing if name and not name.isdigit()]
        yield Difference(
            "Other features",
            f"Your {noun(own)} has {len(own.columns)} features"
            + (f", without {', '.join(named)}." if 0 < len(named) <= 4 else "."),
            f"The task's has {len(task.columns)}.",
        )


def _of_models(run: Run, task: Run) -> Iterator[Difference]:
    own = run.fit
    yield from _of_fits(own, task.fit, "model")
    if _names(run.place) != _names(own.place):
        yield Difference(
            "Test rows prepared differently",
            f"Your {noun(own)} was fitted on {_prepared(own.place)}, "
            f"but it predicted {_prepared(run.place)}.",
            "Both must pass through the same steps. A pipeline sees to that.",
        )
    elif not own.place.by_hand and not task.fit.place.by_hand:
        yield from _of_steps(own, task.fit)


def _of_steps(own: Fit, task: Fit) -> Iterator[Difference]:
    mine, theirs = _effective_steps(own.place), _effective_steps(task.place)
    if len(mine) == len(theirs):
        for step, wanted in zip(mine, theirs, strict=True):
            yield from _of_fits(step, wanted, "scaler" if noun(wanted) == "scaler" else "transformer")
        return
    for step in theirs:
        if step.name not in _names(own.place):
            yield Difference(
                "No scaler" if noun(step) == "scaler" else f"No {step.name}",
                f"Your {noun(own)} has no `{step.name}` in front of it.",
                "The task's has one.",
            )
    for step in mine:
        is_harmless = noun(step) == "scaler" and noun(own) in ("tree", "forest")
        if step.name not in _names(task.place) and not is_harmless:
            yield Difference(
                "An extra step",
                f"Your {noun(own)} has a `{step.name}` in front of it.",
                "The task's has none.",
            )


def _of_fits(own: Fit, task: Fit, what: str) -> Iterator[Difference]:
    if own.name != task.name:
        yield Difference(
            f"Another {what}", f"Your {what} is a `{own.name}`.", f"The task says `{task.name}`."
        )
        return
    yours = f"Your {noun(own)} has"
    settings, changed = _settings(own), {*task.changed, *(["C"] if "alpha" in task.changed else [])}
    for name, wanted in _settings(task).items():
        # A solution needs no seed only where a seed changes nothing.
        if (value := settings.get(name, wanted)) == wanted or (name == "random_state" and wanted is None):
            continue
        if name == "random_state":
            yield _seed(yours, value, wanted)
        elif name == "n_estimators" and noun(own) == "forest":
            yield Difference("Another number of trees", f"{yours} {value} trees.", f"The task says {wanted}.")
        else:
            stated = f"says `{name}={wanted!r}`" if name in changed else "leaves that at its default"
            yield Difference(
                f"Another {name}", f"{yours} `{name}={value!r}`.", f"The task {stated}.", setting=name
            )
    if (
        "max_iter" in own.settings
        and "max_iter" not in task.settings
        and _names(own.place) == _names(task.place)
    ):
        yield Difference(
            "Stopped before converging",
            f"Your {noun(own)} stopped at `max_iter={own.settings['max_iter']!r}`, before it had converged.",
            setting="max_iter",
        )


def _settings(fit: Fit) -> dict[str, Any]:
    """In one spelling, that of scikit-learn 1.6, whichever version recorded them."""
    settings = {name: value for name, value in fit.settings.items() if value != "deprecated"}
    if fit.name != "LogisticRegression":
        return settings
    if isinstance(alpha := settings.pop("alpha", None), int | float):
        settings.setdefault("C", float(f"{1 / alpha:.12g}") if alpha else math.inf)
    ratio = settings.pop("l1_ratio", None)
    settings.setdefault("penalty", {None: "l2", 0: "l2", 1: "l1"}.get(ratio, "elasticnet"))
    if settings["penalty"] == "elasticnet":
        settings["l1_ratio"] = ratio
    if settings.get("solver") == "auto":
        settings["solver"] = "lbfgs"
    return {"dual": False, "intercept_scaling": 1} | settings


def _seed(yours: str, own: object, task: object) -> Difference:
    wanted = f"The task says `random_state={task!r}`."
    if own is None:
        return Difference(NO_SEED, f"{yours} no `random_state`.", wanted, setting="random_state")
    return Difference(ANOTHER_SEED, f"{yours} `random_state={own!r}`.", wanted, setting="random_state")


def noun(fit: Fit) -> str:
    """What a student would call it: "forest" for a `RandomForestClassifier`."""
    word = re.search("Forest|Tree(?!s)|Scaler|LogisticRegression", fit.name)
    return re.sub("(?<=[a-z])(?=[A-Z])", " ", word[0]).lower() if word else f"`{fit.name}`"


def _overlap(first: Rows, second: Rows) -> bool:
    return bool(np.intersect1d(first, second).size)


def _effective_steps(place: Place) -> list[Fit]:
    """A scaler undoes whatever a scaler just before it did."""
    pairs = zip_longest(place.steps, place.steps[1:])
    return [
        step for step, following in pairs if not (following and noun(step) == noun(following) == "scaler")
    ]


def _names(place: Place) -> list[str]:
    return [step.name for step in _effective_steps(place)] + ["your own arithmetic"] * place.by_hand


def _prepared(place: Place) -> str:
    return f"rows that had been through {' and '.join(_names(place))}" if _names(place) else "raw rows"


def _folds(split: Split) -> str:
    return f"{split.folds} folds" if split.folds else "a single split"


def _sizes(sizes: list[int]) -> str:
    if sizes[-1] - sizes[0] <= 1:
        return f"{sizes[-1]} rows"
    return f"{len(set(sizes))} sizes, from {sizes[0]} to {sizes[-1]} rows"


def _not(holds: bool) -> str:
    return "" if holds else "not "
