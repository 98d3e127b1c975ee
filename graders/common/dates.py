"""Times as platforms and people write them. One that can be read two ways is not read at all."""

import re
import warnings
from datetime import datetime

from dateutil import parser

_NUMERIC_ZONE = re.compile(r"\b(?:UTC|GMT)(?=[-+]\d)")
_DEFAULTS = (datetime(2001, 1, 1, 1, 0), datetime(2002, 3, 2, 2, 0))
_LONGEST = 100


class UnclearTime(ValueError):
    """The text says why."""


def read_time(text: str) -> datetime:
    """With a zone only if the text gives UTC or an offset."""
    text = " ".join(text.split())
    if len(text) > _LONGEST:
        raise UnclearTime(f"{text[:20]!r}... is not a date and time")
    day_first = bool(re.match(r"\d\d?\.\d\d?\.\d{4}", text))  # Nobody puts the month first with dots.
    year_first = bool(re.match(r"\d{4}", text))
    try:
        with warnings.catch_warnings(action="ignore"):
            # dateutil reads "GMT+1" as one hour behind, and names such as "EST" by this machine's zone.
            readings = {
                parser.parse(
                    _NUMERIC_ZONE.sub("", text), default=default, dayfirst=order, tzinfos=_offset_only
                )
                for default, order in zip(_DEFAULTS, (day_first, not year_first), strict=True)
            }
            for reading in readings:
                reading.utcoffset()  # Raises for an impossible offset.
    except UnclearTime:
        raise
    except (ValueError, ArithmeticError):
        return _translated(text)
    if len(readings) > 1:
        raise UnclearTime(f"{text!r} is incomplete or can be read two ways; write it as 2026-01-31 23:59")
    return _plausible(readings.pop(), text)


def _offset_only(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        raise UnclearTime(f"{name!r} is not a definite time zone; write an offset such as +01:00")
    return offset


def _translated(text: str) -> datetime:
    moment = None
    if re.search(r"[^\W\d_]", text) and re.search(r"\d{4}", text) and re.search(r"\d[:h]\d\d", text):
        import dateparser  # Slow to import, and only needed for other languages.

        moment = dateparser.parse(text, settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]})
    if moment is None:
        raise UnclearTime(f"{text!r} is not a date and time; write it as 2026-01-31 23:59")
    return _plausible(moment, text)


def _plausible(moment: datetime, text: str) -> datetime:
    if not 1990 < moment.year < 2200:
        raise UnclearTime(f"{text!r} has an unlikely year")
    return moment
