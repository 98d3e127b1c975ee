"""Ties a legend's entries to marks by their look, as a reader does."""

from __future__ import annotations

import colorsys
from collections import abc
from dataclasses import dataclass, field

from .scene import Entry, Look

_SAME_INK = 12  # Out of 255, in each channel.
_SAME_HUE = 40 / 360


@dataclass
class Captions:
    """The entries that could describe one mark, the surest first."""

    own: list[str] = field(default_factory=list)  # No other mark looks more like their samples.
    by_colour: list[str] = field(default_factory=list)
    by_style: list[str] = field(default_factory=list)  # From a grey key to dashes or markers.


def captions_for(looks: abc.Sequence[Look], entries: abc.Iterable[Entry]) -> list[Captions]:
    captions = [Captions() for _ in looks]
    samples = [(entry.text, entry.look) for entry in entries if entry.look and entry.text]
    colours = {look.colour for look in looks}
    unclaimed = {c for c in colours if not any(same_colour(c, sample.colour) for _, sample in samples)}
    for text, sample in samples:
        meant = {c for c in colours if same_colour(c, sample.colour)} or _same_hue(sample.colour, unclaimed)
        alike = {index: _likeness(look, sample) for index, look in enumerate(looks) if look.colour in meant}
        best = max(alike.values(), default=0)
        for index, likeness in alike.items():
            (captions[index].own if likeness == best else captions[index].by_colour).append(text)
        if is_grey(sample.colour):
            for look, found in zip(looks, captions):
                if _same_style(look, sample):
                    found.by_style.append(text)
    return captions


def same_colour(first: str, second: str) -> bool:
    return all(abs(a - b) <= _SAME_INK for a, b in zip(_channels(first), _channels(second)))


def is_grey(colour: str) -> bool:
    return max(_channels(colour)) - min(_channels(colour)) <= 2 * _SAME_INK


def _channels(colour: str) -> bytes:
    return bytes.fromhex(colour[1:])


def _same_hue(colour: str, others: set[str]) -> set[str]:
    """A sample made by hand in "blue" still points to the one curve in matplotlib's own blue."""

    def hue(of: str) -> float:
        return colorsys.rgb_to_hsv(*_channels(of))[0]

    near = {o for o in others if not is_grey(o) and abs((hue(o) - hue(colour) + 0.5) % 1 - 0.5) <= _SAME_HUE}
    return near if len(near) == 1 and not is_grey(colour) else set()


def _likeness(look: Look, sample: Look) -> int:
    form = (look.dash == sample.dash) + (look.marker == sample.marker) + (look.fill == sample.fill)
    return 3 * form + (abs(look.alpha - sample.alpha) < 0.15) + (abs(look.width - sample.width) < 0.5)


def _same_style(look: Look, sample: Look) -> bool:
    shown = [(look.dash, sample.dash), (look.marker, sample.marker), (look.fill, sample.fill)]
    return all(own == key for own, key in shown if key)
