"""A package for each assignment, and in it a module and a notebook text for each exercise."""

import importlib
import pkgutil
from functools import cache
from pathlib import Path

from graders.scheme.exercise import Exercise, Item, Written

FOLDER = Path(__file__).parent


def assignment_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules([str(FOLDER)]) if module.ispkg]


@cache
def exercises_of(assignment: str) -> dict[str, Exercise]:
    """By module name, in order. Empty for an instructor's own assignment."""
    if assignment not in assignment_names():
        return {}
    names = sorted(module.name for module in pkgutil.iter_modules([str(FOLDER / assignment)]))
    modules = {name: importlib.import_module(f"{__name__}.{assignment}.{name}") for name in names}
    return {name: module.EXERCISE for name, module in modules.items() if hasattr(module, "EXERCISE")}


def items_of(assignment: str) -> dict[str, Item]:
    exercises = exercises_of(assignment).values()
    return {item.id: item for exercise in exercises for item in exercise.items if isinstance(item, Item)}


def written_of(assignment: str) -> dict[str, Written]:
    exercises = exercises_of(assignment).values()
    return {item.id: item for exercise in exercises for item in exercise.items if isinstance(item, Written)}
