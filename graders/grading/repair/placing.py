"""Puts each handed-in cell where it belongs in the master."""

import re
from collections import defaultdict

from graders.grading.repair import code
from graders.grading.repair.draft import Draft, Piece
from graders.grading.repair.master import Place, squeezed
from graders.grading.repair.matching import Matching
from graders.grading.repair.reading import SubmittedCell
from graders.grading.repair.typed import is_edited, typed_code, typed_prose
from graders.scheme.cells import Role

_FENCE = re.compile(r"^[ \t]*```\w*[ \t]*$\n?", re.MULTILINE)
_DUPLICATED = "Duplicated or split cells were put together, and blank copies dropped"


def unfenced(text: str) -> str:
    return _FENCE.sub("", text)


def place_cells(matching: Matching) -> Draft:
    draft = Draft(matching.master)
    anchors = _anchors(matching)
    copies = defaultdict(list)
    for position in sorted(matching.owner):
        copies[matching.owner[position].index].append(position)

    for place in matching.master.places:
        positions = copies[place.index]
        _note_damage(draft, matching, place, positions)
        if place.solution:
            _place_solution(draft, matching, place, positions, anchors)
        elif place.locked:
            _place_locked(draft, matching, place, positions, anchors)
        elif positions:
            original = matching.position[place.index]
            draft.filled[place.index] = _piece(matching.cells[original], original)
            for at in positions:
                if at != original:
                    draft.below[anchors[at]].append(_piece(matching.cells[at], at))

    for position, cell in enumerate(matching.cells):
        if position not in matching.owner and _is_worth_keeping(matching, position):
            piece = _piece(cell, position)
            piece.inherited = matching.is_foreign(position)
            draft.below[anchors[position]].append(piece)
    for pieces in draft.below.values():
        pieces.sort(key=lambda piece: piece.position)
    return draft


def _anchors(matching: Matching) -> list[int]:
    """For each position, the index of the master's cell below which an added cell there belongs."""
    originals = sorted((position, index) for index, position in matching.position.items())
    following = dict(zip(originals, (index for _, index in originals[1:]), strict=False))
    index_at = dict(originals)
    anchors = []
    anchor = last_in_order = -1
    for position in range(len(matching.cells)):
        anchors.append(anchor)
        if (index := index_at.get(position)) is None:
            continue
        if index in matching.in_order:
            last_in_order = index
        # Added cells go along with a moved answer or a moved block, but not with a lone moved test.
        carries = matching.master.places[index].solution or following.get((position, index)) == index + 1
        anchor = index if carries else last_in_order
    return anchors


def _note_damage(draft: Draft, matching: Matching, place: Place, positions: list[int]) -> None:
    if not positions:
        if place.solution:
            draft.note("Answer cells were missing, deleted or not in your release, and were put back", place)
        elif place.locked or matching.master.is_workbook:
            draft.note("Missing cells were put back", place)
        return
    cell = matching.cells[matching.position[place.index]]
    if len(positions) > 1:
        draft.note(_DUPLICATED, place)
    if place.index not in matching.in_order:
        draft.note("Moved cells were put back in order", place)
    if cell.type != place.type and (place.solution or place.locked):
        draft.note("Cells whose type had been changed were changed back", place)
    if place.grade_id and cell.grade_id != place.grade_id:
        draft.note("Cells had lost their grading metadata, which was restored")
    if place.cell.get("id") and not cell.id:
        draft.note("Cells had no ids, as older versions of Jupyter save them; the ids were restored")
    if place.role == Role.GIVEN and cell.pristine and cell.text != place.text:
        draft.note("Given code from an earlier release was replaced by today's", place)


def _place_solution(
    draft: Draft, matching: Matching, place: Place, positions: list[int], anchors: list[int]
) -> None:
    if not positions:
        return
    original = matching.position[place.index]
    filled = [at for at in positions if not place.is_blank(matching.cells[at].text)]
    beside = [at for at in filled if at == original or _is_beside(matching, place, at, anchors[at])]
    own = beside or [at for at in filled if not _was_reused(matching, place, at, anchors[at])][-1:]
    if not place.is_prose:
        # Beside a copy that is still code, one turned into text is a switched-off attempt.
        own = [at for at in own if matching.cells[at].type == "code"] or own
    for at in filled:
        if at not in own:
            draft.below[anchors[at]].append(_piece(matching.cells[at], at))

    distinct = {matching.cells[at].text: at for at in own or [original]}
    pieces = [_piece(matching.cells[at], at, place.type) for at in sorted(distinct.values())]
    first = draft.filled[place.index] = pieces[0]
    for piece in pieces[1:]:
        if place.is_prose:
            first.text += f"\n\n{piece.text}"
            first.attachments = first.attachments | piece.attachments
        else:
            draft.below[place.index].append(piece)


def _is_beside(matching: Matching, place: Place, position: int, anchor: int) -> bool:
    """Just above or below the original; or a second attempt at its answers, below the test cell."""
    if anchor in (place.index - 1, place.index):
        return True
    same_item = matching.master.solution_near(anchor) is place
    return same_item and not _was_for_other_names(place, matching.cells[position])


def _was_for_other_names(place: Place, cell: SubmittedCell) -> bool:
    return not place.is_prose and place.names.isdisjoint(code.binds(cell.text))


def _was_reused(matching: Matching, place: Place, position: int, anchor: int) -> bool:
    """Whether a copy of a code cell was pasted at another item, to answer that one."""
    elsewhere = matching.master.solution_near(anchor) not in (None, place)
    return elsewhere and _was_for_other_names(place, matching.cells[position])


def _place_locked(
    draft: Draft, matching: Matching, place: Place, positions: list[int], anchors: list[int]
) -> None:
    seen = set()
    for at in positions:
        cell = matching.cells[at]
        if not is_edited(place, cell) or squeezed(cell.text) in seen:
            continue
        seen.add(squeezed(cell.text))
        draft.note("Changed locked cells were restored", place)
        in_place = at == matching.position[place.index]
        above, below = (place.index - 1, place.index) if in_place else (anchors[at], anchors[at])
        if place.type != "code":
            if place.role == Role.TEXT and in_place and matching.master.places[above].is_prose:
                below = above  # The next heading, opened by mistake for the answer cell above it.
            if prose := typed_prose(place, cell.text):
                draft.below[below].append(Piece(cell.type, prose, at, cell.attachments))
        elif matching.master.is_workbook and (
            place.role or not place.cell["metadata"]["nbgrader"].get("grade")
        ):
            if place.role == Role.TEST and above == place.index:
                above -= 1  # The second half of a split test cell.
            for index, text in zip((above, below), typed_code(place, cell.text), strict=True):
                if text:
                    draft.below[index].append(Piece("code", text, at))
                    draft.note("Code typed into a locked cell was kept in a cell of its own", place)


def _is_worth_keeping(matching: Matching, position: int) -> bool:
    cell = matching.cells[position]
    is_colab_badge = "colab-badge.svg" in cell.text and len(cell.text) < 1000 and cell.type != "code"
    if not cell.text.strip() or is_colab_badge:
        return False
    if matching.is_foreign(position) and cell.locked and matching.master.is_workbook:
        return cell.role == Role.GIVEN or (cell.type == "code" and not cell.pristine and not cell.role)
    return True


def _piece(cell: SubmittedCell, position: int, kind: str = "") -> Piece:
    text = unfenced(cell.text) if kind == "code" != cell.type else cell.text
    return Piece(kind or cell.type, text, position, cell.attachments)
