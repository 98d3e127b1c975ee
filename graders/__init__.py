"""Grading for the model evaluation workbook. `import graders as g` is all that an exercise needs.

The public names are listed in `graders.api`. They are imported on first use, because the processes that run
students' code import this package too, and must hold no reference code.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from graders.api import *  # noqa: F403
else:

    def __getattr__(name):
        if name.startswith("_"):
            raise AttributeError(name)
        if find_spec(f"{__name__}.{name}"):
            return import_module(f"{__name__}.{name}")
        return getattr(import_module(f"{__name__}.api"), name)
