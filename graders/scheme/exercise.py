"""An exercise is a function from its numbers to its mark scheme."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from graders.scheme.items import Item, Written

Numbers = Mapping[str, Any]  # Plain data: numbers, text, lists, tuples, dicts and `Outcomes`.


_released = ContextVar("released", default=False)


class TextValues(dict[str, Any]):
    """Values worked out from the numbers, for the exercise's text and for exercises that need this one."""


MarkScheme = Sequence[Item | Written | TextValues]


class Unfit(Exception):
    """These numbers would spoil the point of the exercise."""


def require(holds: object, claim: str) -> None:
    """State something that the text relies on. Drawn numbers that break it are drawn again."""
    if not holds and not _released.get():
        raise Unfit(claim)


@contextmanager
def already_released() -> Iterator[None]:
    """Leave claims unchecked. They held at the release, and it is too late to draw again."""
    token = _released.set(True)
    try:
        yield
    finally:
        _released.reset(token)


@dataclass(frozen=True)
class DataFile:
    """A file that is handed out with the notebook."""

    name: str
    # Gives its text, from the `c.Workbook` settings, for a course that has no copy.
    make: Callable[[Mapping[str, Any]], str] | None = None


@dataclass(frozen=True)
class Exercise:
    id: str
    title: str  # Empty for material, which has text and numbers but no items.
    function: Callable[..., MarkScheme]
    subject: str = ""
    book: Numbers = field(default_factory=dict)
    draw: Callable[..., Numbers] | None = None
    imports: Sequence[str] = ()
    data: Sequence[DataFile] = ()
    needs: Sequence[str] = ()

    @property
    def path(self) -> Path:
        return Path(inspect.getfile(self.function))

    @property
    def text_path(self) -> Path:
        return self.path.with_suffix(".py.jinja")

    def fill(self, drawn: Numbers, inherited: Numbers, data: Path) -> "FilledExercise":
        """Call the function, with the book's numbers where none was drawn.

        `inherited` holds the numbers and values of what this exercise needs.
        """
        values = {**inherited, **self.book, **drawn}
        scheme = call_by_name(self.function, {"data": data, **values})
        if not isinstance(scheme, Sequence) or not all(isinstance(part, _PARTS) for part in scheme):
            raise TypeError(f"{self.id} must return a list of g.Item, g.Written and g.TextValues")
        for part in scheme:
            if isinstance(part, TextValues):
                values |= part
        items = [part for part in scheme if not isinstance(part, TextValues)]
        return FilledExercise(self, drawn, items, values)


_PARTS = (Item, Written, TextValues)


@dataclass(frozen=True)
class FilledExercise:
    """An exercise with one set of numbers."""

    exercise: Exercise
    drawn: Numbers  # Those that replace the book's.
    items: Sequence[Item | Written]
    values: Mapping[str, Any]  # All that its text can use.


def automatic_items(filled: Iterable[FilledExercise]) -> dict[str, Item]:
    """By id, in order."""
    return {item.id: item for one in filled for item in one.items if isinstance(item, Item)}


def inherited_by(exercise: Exercise, filled: Mapping[str, FilledExercise]) -> dict[str, Any]:
    return {name: value for id in exercise.needs for name, value in filled[id].values.items()}


def call_by_name(function: Callable[..., Any], offered: Mapping[str, Any], *first: Any) -> Any:
    """Call with `first`, then with those of the offered values that the function names."""
    named = list(inspect.signature(function).parameters.values())[len(first) :]
    takes_all = any(parameter.kind is parameter.VAR_KEYWORD for parameter in named)
    wanted = offered if takes_all else {parameter.name for parameter in named}
    return function(*first, **{name: value for name, value in offered.items() if name in wanted})


def exercise(
    id: str,
    *,
    title: str = "",
    subject: str = "",
    book: Numbers | None = None,
    draw: Callable[..., Numbers] | None = None,
    imports: Sequence[str] = (),
    data: Sequence[str | DataFile] = (),
    needs: Sequence[str] = (),
) -> Callable[[Callable[..., MarkScheme]], Exercise]:
    """Declare an exercise. The function takes its numbers by name, and returns its items.

    book     The numbers of a course with no seed.
    draw     Takes a `random.Random`, and returns some or all of the numbers afresh.
    imports  Import statements for the notebook's first code cell.
    data     Files to hand out. The function finds them in the folder that it takes as `data`.
    needs    Ids of material or exercises whose numbers, values and given code it uses.
    """

    def declare(function: Callable[..., MarkScheme]) -> Exercise:
        files = [DataFile(file) if isinstance(file, str) else file for file in _listed(data)]
        return Exercise(
            id, title or id, function, subject, book or {}, draw, _listed(imports), files, _listed(needs)
        )

    return declare


def material(id: str, **details: Any) -> Callable[[Callable[..., MarkScheme]], Exercise]:
    """Declare text, data or numbers that exercises share. It takes the options of `exercise`.

    Its text, if it has one, appears once: above the first exercise that needs it.
    """
    return lambda function: replace(exercise(id, **details)(function), title="")


def _listed(names: Sequence[Any]) -> list[Any]:
    return [names] if isinstance(names, str) else list(names)
