"""A folder for each student, or a file for each: `STUDENT/`, `STUDENT/ASSIGNMENT/` or `STUDENT.ipynb`."""

import re
from datetime import UTC

from graders.common.dates import UnclearTime, read_time
from graders.lms.archive import Entry, without_wrapper
from graders.lms.download import Context, Download, Upload
from graders.lms.identity import Identity, Name, Platform

_WORK = re.compile(r"(.*?)(?:\.ipynb(?:\.json|\.txt)?|\.zip|\.pdf)", re.IGNORECASE)
_WRAPPERS = ("submitted", "submissions", "download", "downloads", "students")


def read(entries: list[Entry], context: Context) -> Download:
    while (inside := without_wrapper(entries)) is not entries and _is_wrapper(
        entries[0].parts[0], inside, context
    ):
        entries = inside
    download = Download(Platform.PLAIN)
    hand_ins: dict[str, Upload] = {}
    for entry in entries:
        who, parts = entry.parts[0], entry.parts[1:]
        if not parts:
            who, parts = _named_in(entry.name, context), entry.parts
        elif len(parts) > 1 and parts[0] in context.assignments:
            if parts[0] != context.assignment:
                continue
            parts = parts[1:]
        if not who or who in context.assignments:
            download.stray(entry)
            continue
        # Only a name of two words can be told from an id.
        name = Name.split(spaced) if " " in (spaced := who.replace("_", " ")) else Name()
        hand_in = hand_ins.setdefault(who, Upload(Identity(name=name, hint=who), who))
        if parts == ("timestamp.txt",) and not entry.refusal:
            _read_timestamp(entry, hand_in, download)
        else:
            hand_in.add(entry, *parts)
    download.hand_ins = [hand_in for hand_in in hand_ins.values() if hand_in.files]
    return download


def _is_wrapper(name: str, inside: list[Entry], context: Context) -> bool:
    """Whether the only folder holds the class, and is not its only student."""
    if name.lower() in _WRAPPERS or name == context.assignment:
        return True
    owners = {
        entry.parts[0] if len(entry.parts) > 1 else _named_in(entry.name, context)
        for entry in inside
        if _WORK.fullmatch(entry.name)
    }
    if owners & {"", *context.assignments}:
        return False
    return len(owners) > 1 or any(context.is_known(Identity(hint=owner)) for owner in owners)


def _named_in(file_name: str, context: Context) -> str:
    """What is left of a file's name without the assignment's, or a browser's "(1)"."""
    found = _WORK.fullmatch(file_name)
    stem = re.sub(r" ?\(\d+\)$", "", found[1]) if found else ""
    for name in sorted({context.assignment, *context.notebooks}, key=len, reverse=True):
        stem = re.sub(rf"(?<![^\W_]){re.escape(name)}(?![^\W_])", "", stem, flags=re.IGNORECASE)
    stem = stem.strip(" _-.")
    return "" if re.fullmatch(r"untitled\d*|copy|copy of|final", stem, re.IGNORECASE) else stem


def _read_timestamp(entry: Entry, hand_in: Upload, download: Download) -> None:
    try:
        moment = read_time(entry.start(200).decode(errors="replace"))
        hand_in.clock = moment if moment.tzinfo else moment.replace(tzinfo=UTC)  # As nbgrader reads it.
    except UnclearTime as error:
        download.unplaced.append(f"{entry}: {error}")
