"""Recovers what a student typed into a locked cell, which is otherwise overwritten."""

import re

from graders.grading.repair import code
from graders.grading.repair.master import Place, squeezed, without_hidden
from graders.grading.repair.matching import CHECK_LINE, likeness
from graders.grading.repair.reading import SubmittedCell
from graders.scheme.cells import Role

_MOST_LINES_COMPARED = 300
_GENERATED = (Role.KIT, Role.PICTURE, Role.SUMMARY)
_BARE_CHECK = re.compile(rf"(?:^|;[ \t]*){CHECK_LINE.pattern}[ \t]*(?:;[ \t]*)?", re.MULTILINE)


def is_edited(place: Place, cell: SubmittedCell) -> bool:
    if cell.pristine or cell.text == place.text:
        return False
    return squeezed(without_hidden(cell.text)) != squeezed(place.text)


def typed_code(place: Place, text: str) -> tuple[str, str]:
    """The student's code to run before the master's cell, and after it."""
    text = without_hidden(text)
    released = place.text.strip()
    if place.role == Role.TEST:
        return _if_code(_new_lines(released, _BARE_CHECK.sub("", text))), ""
    before, intact, after = f"\n{text}\n".partition(f"\n{released}\n")
    if intact and not after.lstrip("\n").startswith((" ", "\t")):
        return _if_code(before), _if_code(after)

    given = code.statements(released) or []
    known = {squeezed(statement.text) for statement in given}
    parsed = code.statements(text)
    new = [statement for statement in parsed or () if squeezed(statement.text) not in known]
    if place.role in _GENERATED:
        # An older release's version of the cell differs only in what it does with these names.
        ours = {"workbook"}.union(*(each.binds for each in given if not each.is_import))
        new = [statement for statement in new if ours.isdisjoint(statement.binds | statement.uses)]
    elif parsed is not None and not all(statement.is_import for statement in new):
        return "", text  # Changed in the middle: only their whole version does what they saw.
    return "", "\n".join(dict.fromkeys(statement.text for statement in new))


def typed_prose(place: Place, text: str) -> str:
    """The lines added to a question, leaving out those that an older release merely worded otherwise."""
    if text.count("\n") > _MOST_LINES_COMPARED:
        return text
    released = [line.strip() for line in place.text.split("\n") if line.strip()]
    lines = [line.strip() for line in _new_lines(place.text, without_hidden(text)).split("\n")]
    present = {line.strip() for line in text.split("\n")}
    changed = [line for line in released if line not in present]
    kept = []
    for line in lines:
        if extended := next((old for old in changed if line.startswith(old)), ""):
            # A short line, such as one entry of a list, says what the answer is about.
            kept.append(line if len(extended) < 40 else line.removeprefix(extended).strip())
        elif not any(len(line) < len(old) + 15 and likeness(old, line) >= 75 for old in changed):
            kept.append(line)
    return "\n".join(kept).strip()


def _new_lines(released: str, text: str) -> str:
    known = {line.strip() for line in released.split("\n")} - {""}
    return "\n".join(line for line in text.split("\n") if line.strip() not in known)


def _if_code(text: str) -> str:
    return text.strip("\n") if text.strip() else ""
