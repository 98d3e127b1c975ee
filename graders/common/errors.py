"""The error that commands show as a plain message."""

from collections.abc import Iterable
from difflib import get_close_matches


class WorkbookError(Exception):
    """Something the user can mend. The text says what happened and what to do."""


def nearest(name: str, known: Iterable[str]) -> str:
    """A sentence that suggests the closest known name, with a space before it. Empty if none is close."""
    by_letters = {option.casefold(): option for option in known}
    close = get_close_matches(name.casefold(), by_letters, n=1, cutoff=0.5)
    return f" Did you mean {by_letters[close[0]]!r}?" if close else ""
