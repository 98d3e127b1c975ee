"""Brightspace: `USERID-FOLDERID - First Last - Jan 31, 2026 1159 PM`, as a folder or before a file's name."""

import re
from contextlib import suppress
from datetime import datetime

from graders.common.dates import UnclearTime, read_time
from graders.lms.archive import Entry
from graders.lms.download import Context, Download, Upload
from graders.lms.identity import Identity, Name, Platform

_NAME = re.compile(
    r"(?P<user>\d+)-\d+ - (?P<who>.+?) ?- (?P<day>(?:(?! - ).){0,30}?\d{4}(?:(?! - ).){0,7}?),?\s"
    r"(?P<hour>\d{1,2})[:_.h]?(?P<minute>\d\d)(?:\s?(?P<half>[AaPp])\.?[Mm]\.?)?(?: ?- ?(?P<file>.+))?"
)
_STUDENT_NUMBER = re.compile(r"[(\[]?\b([A-Za-z]{0,4}\d{3,})\b[)\]]?")


def read(entries: list[Entry], context: Context) -> Download | None:
    download = Download(Platform.BRIGHTSPACE)
    hand_ins: dict[str, Upload] = {}
    for entry in entries:
        if not (found := _NAME.fullmatch(entry.parts[0])):
            if entry.parts != ("index.html",):
                download.stray(entry)
            continue
        prefix = entry.parts[0].removesuffix(found["file"] or "")
        if prefix not in hand_ins:
            number = _STUDENT_NUMBER.search(found["who"])
            name = Name.split(_STUDENT_NUMBER.sub("", found["who"]).strip(" -_"))
            sender = Identity({"brightspace": found["user"]}, name, hint=number[1] if number else "")
            handback = prefix if found["file"] else f"{prefix}/"
            hand_ins[prefix] = Upload(sender, prefix.rstrip(" -"), clock=_clock(found), handback=handback)
        hand_ins[prefix].add(entry, found["file"], *entry.parts[1:])
    download.hand_ins = list(hand_ins.values())
    return download if hand_ins else None


def _clock(found: re.Match[str]) -> datetime | None:
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + (12 if found["half"] in "Pp" else 0)
    with suppress(UnclearTime):
        return read_time(f"{found['day']} {hour:02}:{found['minute']}")
    return None
