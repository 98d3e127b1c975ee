"""The error that commands show as a plain message."""


class WorkbookError(Exception):
    """Something the user can mend. The text says what happened and what to do."""
