"""Pairs the solution's splits and models with the student's, so that a replay can go on from theirs.

Only the rows that they split and what their models predicted are used. The true labels and every later step
are the solution's, and the judge charges for the difference.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from graders.grading.method.differences import (
    UNEXPLAINED,
    Difference,
    differences,
    new_leaks,
    split_differences,
)
from graders.grading.method.record import Fit, Record, Rows, Run, Split, Trial, is_folded, is_training
from graders.scheme import slips

_MOST_TRIALS = 60  # The latest of a notebook's.
_SCORES = {"predict_proba", "decision_function"}
HARD = Difference(
    slips.HARD_FOR_SCORES.title,
    "You used the classes that `predict` gives, where the task needs scores.",
    "Take the probabilities from `predict_proba`.",
    is_grave=True,
    habit=slips.HARD_PREDICTIONS,
)


@dataclass(frozen=True)
class OwnMethod:
    plan: dict[str, Any]  # See `runner.replaying.OwnMethod`.
    differences: Sequence[Difference]  # From the task's.
    is_whole: bool  # Every model of the task's has one of the student's to stand in for it.


@dataclass(frozen=True)
class _Pair:
    task: Trial
    own: Trial
    differences: Sequence[Difference]


def own_methods(own: Record, task: Record, steps: Collection[int]) -> Iterator[OwnMethod]:
    """For the solution's work in these steps: the student's most like it, and then their latest.

    Nothing is yielded if those steps split no rows and fit no model.
    """
    tasks, splits = trials_in(task, steps), [split for split in task.single_splits if split.step in steps]
    trials = own.trials()[:_MOST_TRIALS]
    options = [
        [_Pair(wanted, trial, _differences(trial, wanted)) for trial in _alike(trials, wanted)]
        for wanted in tasks
    ]
    nearest, latest = _choose(options, prefer_latest=False), _choose(options, prefer_latest=True)
    for pairs in ([nearest] if nearest == latest else [nearest, latest]) if tasks or splits else ():
        yield _method(pairs, len(pairs) == len(tasks), own.single_splits, splits)


def departures(own: Record, task: Trial) -> list[Difference]:
    """How the student's nearest model differs from this one of the solution's."""
    alike = [trial for trial in own.trials() if is_folded(trial) == is_folded(task)][:_MOST_TRIALS]
    alike = [trial for trial in alike if trial[0].fit.name == task[0].fit.name] or alike[:1]
    return min((_differences(trial, task) for trial in alike), key=len, default=[])


def trials_in(record: Record, steps: Collection[int]) -> list[Trial]:
    """The latest first. A model's run on its training rows goes with its run on other rows, if it has one."""
    trials = [trial for trial in record.trials() if trial[0].fit.step in steps]
    tested = {trial[0].fit for trial in trials if not is_training(trial[0])}
    return [trial for trial in trials if not is_training(trial[0]) or trial[0].fit not in tested]


def _alike(trials: Sequence[Trial], task: Trial) -> list[Trial]:
    def kind(trial: Trial) -> tuple[bool, int, str]:
        return is_folded(trial), len(trial[0].fit.classes), trial[0].place.table

    return [trial for trial in trials if kind(trial) == kind(task)]


def _choose(options: Sequence[Sequence[_Pair]], prefer_latest: bool) -> list[_Pair]:
    """One for each of the task's trials. Both come latest first, so on a tie they pair off in order."""
    chosen: list[_Pair] = []
    tested = {pair.own[0].fit for pairs in options for pair in pairs if not is_training(pair.own[0])}

    def rank(pair: _Pair) -> tuple[int, ...]:
        is_taken = any(pair.own is other.own for other in chosen)
        is_unlike = pair.own[0].fit.name != pair.task[0].fit.name
        is_grave = any(difference.is_grave for difference in pair.differences)
        if prefer_latest:
            # A look at a model's training score is an aside, unless the model has no other score.
            is_aside = is_training(pair.own[0]) and pair.own[0].fit in tested
            return (
                is_taken,
                is_unlike,
                not is_training(pair.own[0]) if is_training(pair.task[0]) else is_aside,
            )
        return is_unlike, is_grave, len(pair.differences), is_taken

    for pairs in filter(None, options):
        chosen.append(min(pairs, key=rank))
    return chosen


def _differences(own: Trial, task: Trial) -> list[Difference]:
    """A model that predicts as the solution's does has none but leakage, whatever its settings."""
    is_hard = _SCORES.isdisjoint(own[0].outputs) and not _SCORES.isdisjoint(task[0].outputs)
    hard = [HARD] if is_hard and "predict" not in task[0].outputs else []
    if len(own) == len(task) and all(any(_same(run, other) for other in own) for run in task):
        return [*new_leaks(own, task), *hard]
    return [*differences(own, task), *hard] or [UNEXPLAINED]


def _same(first: Run, second: Run) -> bool:
    shared = first.outputs.keys() & second.outputs.keys()
    return (
        np.array_equal(first.place.rows, second.place.rows)
        and bool(shared)
        and all(
            first.outputs[name].shape == second.outputs[name].shape
            and np.allclose(first.outputs[name], second.outputs[name], atol=1e-6)
            for name in shared
        )
    )


def _method(pairs: Sequence[_Pair], is_whole: bool, own: Sequence[Split], task: Sequence[Split]) -> OwnMethod:
    found = [difference for pair in pairs for difference in pair.differences]
    places = _Places(pairs)
    for root in (split for split in task if split.parent not in task):
        if mine := _own_root(root, own, pairs):
            found += places.pair_parts(root, task, mine, own, is_described=bool(pairs))
    splits = {_name(split): [parts] for split in task if (parts := places.parts_for(split, task))}
    predictions = []
    for pair in reversed([pair for pair in pairs if pair.differences or splits]):
        if (split := pair.task[0].place.split) and split.folds:
            splits[_name(split)] = _folds(pair.own)
        runs = [*pair.own, *(run.training for run in pair.own if run.training and run.training is not run)]
        predictions += [_stand_in(pair.task[0].fit, run.place.rows, run.outputs) for run in runs]
    distinct = {difference.id: difference for difference in reversed(found)}
    return OwnMethod({"splits": splits, "predictions": predictions}, list(distinct.values())[::-1], is_whole)


def with_hard_predictions(task: Record, steps: Collection[int]) -> dict[str, Any]:
    """A plan that keeps the solution's own models, but only the classes that they predict."""
    runs = (
        run for trial in reversed(trials_in(task, steps)) for run in trial if "predict_proba" in run.outputs
    )
    hard = [
        _stand_in(r.fit, r.place.rows, {"predict": r.outputs["predict_proba"].argmax(axis=1)}) for r in runs
    ]
    return {"splits": {}, "predictions": hard}


def _stand_in(task: Fit, rows: Rows, outputs: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "step": task.step,
        "name": task.name,
        # `max_iter` is recorded only for the folds in which it was reached.
        "settings": {name: value for name, value in task.settings.items() if name != "max_iter"},
        "rows": rows.tolist(),
        "outputs": {method: values.tolist() for method, values in outputs.items()},
    }


class _Places:
    """The student's rows for each set of the solution's. Those that a model used count first."""

    def __init__(self, pairs: Sequence[_Pair]) -> None:
        self._rows: dict[bytes, Rows] = {}
        for pair in pairs:
            task, own = pair.task[0], pair.own[0]
            if is_folded(pair.task):
                assert task.place.split and own.place.split
                self._note(task.place.split.rows, own.place.split.rows)
            else:
                self._note(task.place.rows, own.place.rows)
                if not any(difference.is_grave for difference in pair.differences):
                    self._note(task.fit.place.rows, own.fit.place.rows)

    def pair_parts(
        self, root: Split, task: Sequence[Split], own_root: Split, own: Sequence[Split], is_described: bool
    ) -> list[Difference]:
        """Pair the final parts in order. Returns how they differ, unless a model's differences say so."""
        theirs, mine = list(_final_parts(root, task)), list(_final_parts(own_root, own))
        if len(theirs) != len(mine):
            theirs, mine = ([(split, part) for part in split.parts] for split in (root, own_root))
        found = []
        for (split, rows), (own_split, own_rows) in zip(theirs, mine, strict=True):
            self._note(rows, own_rows)
            if not is_described and not np.array_equal(rows, own_rows):
                found += split_differences(own_split, split) or [UNEXPLAINED]
        return found

    def parts_for(self, split: Split, task: Sequence[Split]) -> list[list[int]]:
        """Empty if they are the solution's own."""
        parts = [self._for(split, part, task) for part in split.parts]
        return [] if all(map(np.array_equal, parts, split.parts)) else [part.tolist() for part in parts]

    def _for(self, split: Split, part: Rows, task: Sequence[Split]) -> Rows:
        """A part that is split again must hold all that its own parts need."""
        own = [self._rows[part.tobytes()]] if part.tobytes() in self._rows else []
        if child := _child(split, part, task):
            own += [self._for(child, inner, task) for inner in child.parts]
        return reduce(np.union1d, own) if own else part

    def _note(self, task: Rows, own: Rows) -> None:
        self._rows.setdefault(task.tobytes(), own)


def _own_root(task: Split, own: Sequence[Split], pairs: Sequence[_Pair]) -> Split | None:
    """The first split behind the student's models, or else their latest."""
    used = (pair.own[0].place.split or pair.own[0].fit.place.split for pair in pairs)
    roots = (split.lineage[0] for split in (*used, *own) if split)
    return next((root for root in roots if root.parts and root.table == task.table), None)


def _child(split: Split, part: Rows, among: Sequence[Split]) -> Split | None:
    return next(
        (other for other in among if other.parent is split and np.array_equal(other.rows, part)), None
    )


def _final_parts(split: Split, among: Sequence[Split]) -> Iterator[tuple[Split, Rows]]:
    """Those that are not split again, training parts first: as a rule training, validation and test."""
    for part in split.parts:
        child = _child(split, part, among)
        yield from _final_parts(child, among) if child else [(split, part)]


def _folds(trial: Trial) -> list[list[list[int]]]:
    """A learning curve fits several times for each fold, and last on all of its training rows."""
    by_test = {run.place.rows.tobytes(): run for run in trial}
    return [[run.fit.place.rows.tolist(), run.place.rows.tolist()] for run in by_test.values()]


def _name(split: Split) -> str:
    return f"{split.step}.{split.number}"
