"""Says how a student's trial differs from the solution's, in the student's terms."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from graders.grading.method.record import Fit, Place, Rows, Run, Split, Trial

NO_SEED = "No random seed"
ANOTHER_SEED = "Another random seed"


@dataclass(frozen=True)
class Difference:
    title: str  # For the class report. Each title costs points once in a notebook.
    seen: str  # What the record shows.
    wanted: str = ""  # What the task says, or what to do.


def differences(own: Trial, task: Trial) -> list[Difference]:
    """Leakage first, then the rows, then the model."""
    mine, theirs = own[0], task[0]
    if mine.place.table != theirs.place.table:
        return [Difference("Other data", "Your model was fitted on other data than the task's.")]
    expected = {leak.title for leak in _leaks(theirs, theirs)}
    leaks = [leak for leak in _leaks(mine, theirs) if leak.title not in expected]
    split = list(_of_splits(mine, theirs))
    rows = [] if leaks or split else list(_of_rows(own, task))
    columns = [] if mine.fit.sees_target else list(_of_columns(mine.fit, theirs.fit))
    return [*leaks, *split, *rows, *columns, *_of_models(mine, theirs)]


def _leaks(run: Run, task: Run) -> Iterator[Difference]:
    model, tested = noun(run.fit), run.place.rows
    if run.fit.sees_target:
        yield Difference(
            "The target among the features",
            f"The target is among your {model}'s features, so it can read off the answer. That is leakage.",
            "Drop that column before you fit.",
        )
    if not _overlap(run.fit.place.rows, tested):
        for step in (*run.place.steps, *run.fit.place.steps):
            if _overlap(step.place.rows, tested):
                fitted = "fitted" if step in run.fit.place.steps else "fitted again,"
                rows = (
                    "rows that include the test rows" if len(step.place.rows) > len(tested) else "test rows"
                )
                yield Difference(
                    f"{'Scaler' if noun(step) == 'scaler' else 'Transformer'} fitted on the test rows",
                    f"Your {noun(step)} was {fitted} on the {rows}. That is leakage.",
                    "Fit it on the training rows alone, and only `transform` the test rows. A pipeline "
                    "does so.",
                )
                break
    elif run.place.held_out or np.array_equal(tested, task.place.rows):
        yield Difference(
            "Fitted on the test rows",
            f"Your {model} saw the test rows when it was fitted, which flatters it. That is leakage.",
            "Call `fit` on the training rows only.",
        )
    else:
        yield Difference(
            "Scored on the training rows",
            f"You scored your {model} on rows that it was fitted on, which flatters it.",
            "Score it on the test rows, which it has not seen.",
        )


def _of_splits(run: Run, task_run: Run) -> Iterator[Difference]:
    own, task = (each.place.split or each.fit.place.split for each in (run, task_run))
    if not own or not task:
        return
    yours, are = ("Your folds", "are") if own.folds else ("Your split", "is")
    if not np.array_equal(own.rows, task.rows):
        every = "all " if task.rows[-1] + 1 == len(task.rows) else ""
        yield Difference(
            "Other rows used",
            f"{yours} {are} made from {len(own.rows)} rows.",
            f"The task uses {every}{len(task.rows)} rows." if len(own.rows) != len(task.rows) else "",
        )
    if own.folds != task.folds:
        yield Difference(
            "Another number of folds", f"You made {_folds(own)}.", f"The task says {_folds(task)}."
        )
    elif not own.folds and (sizes := _test_sizes(run, task_run)):
        yield Difference(
            "Another test size",
            f"Your split holds out {sizes[0]:.0%} of the rows.",
            f"The task says {sizes[1]:.0%}.",
        )
    if own.stratified != task.stratified:
        titles = ("Folds not stratified", "Stratified folds") if own.folds else _SPLIT_TITLES
        yield Difference(
            titles[own.stratified],
            f"{yours} {are} {_not(own.stratified)}stratified.",
            f"The task's {are}{'' if task.stratified else ' not'}.",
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


_SPLIT_TITLES = ("Split not stratified", "A stratified split")


def _test_sizes(run: Run, task: Run) -> list[float]:
    """Both shares, if they differ by more than the rounding to whole rows."""
    shares, slack = [], 0.0
    for each in (run, task):
        part = each.place if each.place.split else each.fit.place
        assert part.split
        share = len(part.rows) / len(part.split.rows)
        shares.append(share if part.held_out else 1 - share)
        slack = max(slack, 1 / len(part.split.rows))
    return shares if abs(shares[0] - shares[1]) > 1.01 * slack else []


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
    mine, theirs = own.place.steps, task.place.steps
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
    for name, wanted in task.settings.items():
        # A solution needs no seed only where a seed changes nothing.
        if (value := own.settings.get(name, wanted)) == wanted or (name == "random_state" and wanted is None):
            continue
        if name == "random_state":
            yield _seed(yours, value, wanted)
        elif name == "n_estimators" and noun(own) == "forest":
            yield Difference("Another number of trees", f"{yours} {value} trees.", f"The task says {wanted}.")
        else:
            stated = f"says `{name}={wanted!r}`" if name in task.changed else "leaves that at its default"
            yield Difference(f"Another {name}", f"{yours} `{name}={value!r}`.", f"The task {stated}.")
    if (
        "max_iter" in own.settings
        and "max_iter" not in task.settings
        and _names(own.place) == _names(task.place)
    ):
        yield Difference(
            "Stopped before converging",
            f"Your {noun(own)} stopped at `max_iter={own.settings['max_iter']!r}`, before it had converged.",
        )


def _seed(yours: str, own: object, task: object) -> Difference:
    wanted = f"The task says `random_state={task!r}`."
    if own is None:
        return Difference(NO_SEED, f"{yours} no `random_state`.", wanted)
    return Difference(ANOTHER_SEED, f"{yours} `random_state={own!r}`.", wanted)


def noun(fit: Fit) -> str:
    """What a student would call it: "forest" for a `RandomForestClassifier`."""
    word = re.search("Forest|Tree(?!s)|Scaler|LogisticRegression", fit.name)
    return re.sub("(?<=[a-z])(?=[A-Z])", " ", word[0]).lower() if word else f"`{fit.name}`"


def _overlap(first: Rows, second: Rows) -> bool:
    return bool(np.intersect1d(first, second).size)


def _names(place: Place) -> list[str]:
    return [step.name for step in place.steps] + ["your own arithmetic"] * place.by_hand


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
