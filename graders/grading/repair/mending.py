"""Mends the code of a workbook notebook, so that it does in one run what it did for the student."""

from dataclasses import replace
from itertools import count

from graders.grading.repair import code
from graders.grading.repair.draft import Draft, Piece
from graders.grading.repair.master import Place
from graders.grading.repair.placing import unfenced
from graders.scheme.cells import Role

# Far above honest work. They keep a notebook of thousands of cells from holding up the class.
_MOST_REPEATED_CELLS = 50
_MOST_CELLS_SEARCHED = 50


def gather_code(draft: Draft) -> None:
    """Rejoin a statement that was split in two, and recognise answers in added cells."""
    texts_searched = count()
    for index, piece in draft.added():
        place = draft.master.solution_near(index)
        if piece.inherited or place is None or place.role != Role.ANSWER:
            continue
        answered = draft.is_answered(place)
        if piece.type != "code":
            if next(texts_searched) > _MOST_CELLS_SEARCHED:
                continue
            sets = code.binds(unfenced(piece.text)) & place.names
            if not sets - (code.binds(draft.filled[place.index].text) if answered else set()):
                continue
            piece.type, piece.text = "code", unfenced(piece.text)
        if answered and index == place.index and _rejoined(draft, place, piece):
            draft.note("A cell that was split inside a statement was joined again", place)
        elif not answered or place.names & code.binds(piece.text):
            draft.note("Work in an added cell was graded with its item", place)


def _rejoined(draft: Draft, place: Place, piece: Piece) -> bool:
    below = draft.below[place.index]
    at = below.index(piece)
    above = below[at - 1] if at else draft.filled[place.index]
    apart = code.statements(above.text) is not None and code.statements(piece.text) is not None
    joined = f"{above.text}\n{piece.text}"
    if apart or above.type != "code" or code.statements(joined) is None:
        return False
    above.text = joined
    below.remove(piece)
    return True


def neutralise_leftovers(draft: Draft) -> None:
    """Switch off starting code that would stop the cell, or wipe out an answer given above it."""
    earlier: list[tuple[Place | None, Piece | None]] = []
    near = None
    for place, piece in draft.in_order():
        near = place or near
        is_run = place is None or (place.role == Role.ANSWER and draft.is_answered(place))
        if piece and piece.type == "code" and is_run:
            if "..." in piece.text or "NotImplementedError" in piece.text or _starters(place):
                _neutralise(draft, piece, near, earlier)
            earlier.append((place, piece))
        elif place and place.role == Role.TEST:
            earlier.append((place, None))


def _neutralise(
    draft: Draft, piece: Piece, near: Place | None, earlier: list[tuple[Place | None, Piece | None]]
) -> None:
    parsed = code.statements(piece.text) or []
    starters = _starters(near)

    def is_leftover(statement: code.Statement) -> bool:
        return statement.is_placeholder or statement.text in starters

    has_placeholder = any(map(is_leftover, parsed))
    answered = _answered_so_far(draft, near, earlier) if has_placeholder else set()
    unwanted: list[code.Statement] = []
    others: list[code.Statement] = []
    for statement in parsed:
        overwrites = is_leftover(statement) and not answered.isdisjoint(statement.binds)
        (unwanted if overwrites or statement.is_not_implemented else others).append(statement)
        if has_placeholder and not is_leftover(statement):
            answered |= statement.binds
    if unwanted and (mended := code.commented_out(piece.text, unwanted, others)) != piece.text:
        piece.text = mended
        draft.note("Leftover starting code, `raise NotImplementedError()` or `name = ...`, was skipped", near)


def _starters(place: Place | None) -> set[str]:
    """The functions that an answer cell starts with, such as one given to be mended."""
    if place is None or place.role != Role.ANSWER or "def " not in place.text:
        return set()
    return {each.text for each in code.statements(place.text) or () if each.text.startswith("def ")}


def _answered_so_far(
    draft: Draft, near: Place | None, earlier: list[tuple[Place | None, Piece | None]]
) -> set[str]:
    names: set[str] = set()
    for place, piece in earlier[-_MOST_CELLS_SEARCHED:]:
        if piece is None and place and near and place.item != near.item:
            # Two items may ask for the same name, and one answer must not stand for both.
            closed = draft.master.solution_near(place.index)
            names -= closed.names if closed else set()
        elif piece and (place is None or (near and place.exercise == near.exercise)):
            names |= code.answers(piece.text)
    return names


def repeat_prerequisites(draft: Draft) -> None:
    """Where restoring the order put a cell above one that it relies on, run a copy of that one first."""
    running = [
        (place, piece)
        for place, piece in draft.in_order()
        if (piece and piece.type == "code" and (place is None or draft.is_answered(place)))
        or (place and place.role == Role.GIVEN)
    ]
    own = sorted((piece for _, piece in running if piece), key=lambda piece: piece.position)
    if own == [piece for _, piece in running if piece]:
        return
    provides = {piece: code.binds(piece.text) for piece in own}
    anchor = {piece: index for index, piece in draft.added()}
    bound: set[str] = set()
    repeated = 0
    for place, piece in running:
        if piece is None:
            bound |= code.binds(place.text) if place else set()
            continue
        wanted = code.needs(piece.text) - bound - provides[piece]
        copies: list[Piece] = []
        for other in reversed(own[: own.index(piece)]):
            if wanted & provides[other] and repeated < _MOST_REPEATED_CELLS:
                wanted = (wanted - provides[other]) | (code.needs(other.text) - bound)
                copies.insert(0, replace(other))
                repeated += 1
        below = draft.below[place.index - 1 if place else anchor[piece]]
        at = len(below) if place else below.index(piece)
        below[at:at] = copies
        bound = bound.union(provides[piece], *(code.binds(copy.text) for copy in copies))
