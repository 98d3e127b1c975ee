"""Mark schemes for items that are answered by choosing."""

from collections.abc import Mapping
from random import Random

import graders as g

from .drawing import shuffled


def wrong_options(name: str, replies: Mapping[str, tuple[str, str]], right: str) -> list[g.Mistake]:
    """A mistake for each option but the right one. `replies` holds a title and a message for each option."""
    return [g.Mistake(*reply, {name: option}) for option, reply in replies.items() if option != right]


def draw_matching(random: Random, prefix: str, answers: list[str]) -> tuple[dict[str, str], list[str]]:
    """The answers under keys that give nothing away, such as `curve_a`, and the order to offer them in."""
    matched, options = shuffled(random, answers), shuffled(random, answers)
    in_place = sum(answer == option for answer, option in zip(matched, options, strict=True))
    g.require(in_place <= 1, "matching in the order shown does no better than chance")
    return {
        f"{prefix}_{letter}": answer for letter, answer in zip("abcdefgh", matched, strict=False)
    }, options
