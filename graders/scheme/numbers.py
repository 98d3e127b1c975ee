"""An exercise's numbers as JSON, and back."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from graders.reference.outcomes import Outcomes

_TAG = "$type"


def encode_numbers(value: Any) -> Any:
    """Raises TypeError for anything but plain data. Tuples, and the order and type of keys, are kept."""
    if isinstance(value, np.ndarray):
        return {_TAG: "array", "parts": value.tolist()}
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Outcomes):
        return {_TAG: "outcomes", "parts": encode_numbers(asdict(value))}
    if isinstance(value, Mapping):
        return {_TAG: "dict", "parts": [encode_numbers(list(pair)) for pair in value.items()]}
    if type(value) is tuple:
        return {_TAG: "tuple", "parts": encode_numbers(list(value))}
    if isinstance(value, list):
        return [encode_numbers(entry) for entry in value]
    if value is None or isinstance(value, str | int | float):
        return value
    raise TypeError(
        f"numbers can be text, lists, tuples, dicts, arrays and Outcomes, but not a {type(value).__name__}"
    )


def decode_numbers(stored: Any) -> Any:
    if isinstance(stored, list):
        return [decode_numbers(entry) for entry in stored]
    if not isinstance(stored, dict):
        return stored
    parts = decode_numbers(stored["parts"])
    makers: dict[str, Any] = {
        "array": np.array,
        "outcomes": lambda c: Outcomes(**c),
        "dict": dict,
        "tuple": tuple,
    }
    return makers[stored[_TAG]](parts)
