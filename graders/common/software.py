"""Fingerprints of the installed software, which tell grading that an upgrade has happened."""

from functools import cache
from importlib.metadata import version
from pathlib import Path

from graders.common.files import digest, file_digest

_PACKAGE = Path(__file__).resolve().parents[1]
_LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "matplotlib", "seaborn", "ipython")


@cache
def runner_digest() -> str:
    """Changes when the same notebook could give other answers."""
    return digest(_code("kit", "grading/runner"), [version(name) for name in _LIBRARIES])


@cache
def software_digest() -> str:
    """Changes when the same notebook and key could give other marks."""
    return digest(runner_digest(), _code("grading", "scheme", "compare", "reference", "common", "expect"))[
        :16
    ]


def _code(*folders: str) -> list[str]:
    return [file_digest(path) for folder in folders for path in sorted((_PACKAGE / folder).rglob("*.py"))]
