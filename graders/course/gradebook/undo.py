"""Takes back steps in an item's mark log. Undo reverses a person's step; redo reverses their undo."""

from dataclasses import dataclass

from graders.course.gradebook.mark_log import HandMark, logged_rubric
from graders.course.gradebook.marking import CurrentMark, ItemMarks
from graders.course.gradebook.rubric import Rubric


@dataclass(frozen=True)
class Reversal:
    students: list[str]
    of_rubric: bool


@dataclass(frozen=True)
class _Earlier:
    """An answer, and the mark to give back to it."""

    current: CurrentMark
    given: HandMark
    out_of: float


def step_to_undo(item: ItemMarks, who: str) -> int | None:
    steps = item.log.open_steps(who)
    return next((row["id"] for row in steps if row["action"] in ("mark", "rubric", "redo")), None)


def step_to_redo(item: ItemMarks, who: str) -> int | None:
    """As in an editor, a new change ends the chance to redo."""
    since = item.log.latest_step(who, "mark", "rubric")
    steps = item.log.open_steps(who)
    return next((row["id"] for row in steps if row["action"] == "undo" and row["id"] > since), None)


def reverse(item: ItemMarks, step: int, who: str, action: str, partly: bool = False) -> Reversal | None:
    """None, with no mark changed, where this would overwrite later work. Either way the step is spent.

    With `partly`, answers that were changed since are left alone and the others are put back.
    """
    item.log.take_back(step)
    rubrics = item.log.rubrics()
    place = next((at for at, row in enumerate(rubrics) if row["step"] == step), None)
    rubric = item.rubric() if place is None else logged_rubric(rubrics[place + 1], item.out_of)
    restorable, complete = _earlier_marks(item, step, rubric)
    if place is None:
        if not complete and not partly:
            return None
    else:
        if logged_rubric(rubrics[place], item.out_of).version != item.rubric().version:
            return None
        # Marks given since the rubric changed follow it back too.
        for one in item.touched(item.rubric(), rubric):
            if not one.outdated:
                restorable.setdefault(one.mark.student, _Earlier(one, one.given.under(rubric), item.out_of))
    reversing = item.log.add_step(who, action)
    if place is not None:
        item.log.add_rubric(reversing, rubric)
    for earlier in restorable.values():
        item.write(reversing, earlier.current, earlier.given, earlier.out_of)
    return Reversal(list(restorable), of_rubric=place is not None)


def _earlier_marks(item: ItemMarks, step: int, rubric: Rubric) -> tuple[dict[str, _Earlier], bool]:
    """By student, the marks from before the step that can be put back; and whether that is all of them."""
    today = item.rubric()
    out_of: dict[tuple[str, str], float] = {}
    found, complete = {}, True
    for row in item.log.changes():
        answer = (row["student_id"], row["answer_digest"])
        if row["step"] == step:
            before, then = HandMark.loads(row["before"]), out_of.get(answer, row["out_of"])
            # A mark from when the item was worth other points comes back as it was, and is flagged again.
            before = before.under(rubric) if then == item.out_of else before
            now = [one for one in item.current(answer[0]) if one.mark.answer_digest == answer[1]]
            unchanged = now and now[0].given.under(today) == HandMark.loads(row["after"]).under(today)
            too_high = then != item.out_of and (before.score or 0) > item.out_of
            if unchanged and not too_high:
                found[answer[0]] = _Earlier(now[0], before, then)
            else:
                complete = False
        out_of[answer] = row["out_of"]
    return found, complete
