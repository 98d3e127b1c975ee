"""What this operating system offers."""

import os


def can_fork() -> bool:
    """False on Windows, which has neither `fork` nor resource limits."""
    try:
        import resource  # noqa: F401
    except ImportError:
        return False
    return hasattr(os, "fork")
