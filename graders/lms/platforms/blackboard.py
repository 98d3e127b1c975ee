"""Blackboard: `Title_USERNAME_attempt_2026-01-31-23-59-00_name.ipynb`, and a receipt with the same stem."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from graders.common.errors import WorkbookError
from graders.common.text import decoded
from graders.lms.archive import Entry
from graders.lms.download import Context, Download, Upload
from graders.lms.identity import Identity, Name, Platform, squashed

# The word "attempt" is in the site's language.
_NAME = re.compile(
    r"(?P<stem>(?P<head>.+?_.+?)_(?P<word>[^\W\d_]+)_(?P<time>\d{4}(?:-\d\d){5}))(?:\.txt|_(?P<file>.+))"
)
_RECEIPT_BYTES = 200_000


@dataclass(frozen=True)
class _Receipt:
    name: Name
    username: str
    zone_name: str
    files: dict[str, str]  # The student's name for each file, by its name in the download.


def read(entries: list[Entry], context: Context) -> Download | None:
    named = [(entry, _NAME.fullmatch(entry.parts[0])) for entry in entries]
    stems = {found["stem"]: found for _, found in named if found}
    receipts = {found["stem"]: _receipt(entry) for entry, found in named if found and not found["file"]}
    if not receipts and not any(found["word"] == "attempt" for found in stems.values()):
        return None

    stated = {stems[stem]["head"]: receipt.username for stem, receipt in receipts.items()}
    title = _title({found["head"] for found in stems.values()}, stated, context)
    hand_ins = {}
    listed_by = defaultdict(list)
    for stem, found in stems.items():
        receipt = receipts.get(stem, _Receipt(Name(), "", "", {}))
        sender = Identity({"username": found["head"].removeprefix(f"{title}_")}, receipt.name)
        hand_ins[stem] = Upload(sender, stem, zone_name=receipt.zone_name, handback=f"{stem}_", title=title)
        with suppress(ValueError):
            hand_ins[stem].clock = datetime(*map(int, found["time"].split("-")))  # type: ignore[arg-type]
        for stored, original in receipt.files.items():
            listed_by[stored].append((stem, original))

    download = Download(Platform.BLACKBOARD, list(hand_ins.values()))
    for entry, match in named:
        if match and match["file"]:
            hand_ins[match["stem"]].add(entry, match["file"], *entry.parts[1:])
        elif match:
            continue
        elif len(claims := listed_by[str(entry)]) == 1:
            hand_ins[claims[0][0]].add(entry, claims[0][1])
        elif claims:
            download.unplaced.append(f"{entry}: {len(claims)} receipts list it")
        else:
            download.stray(entry)
    for entry, match in named:
        if match and not hand_ins[match["stem"]].files:
            hand_ins[match["stem"]].add(entry, "receipt.txt")  # So that a person sees it, and not a gap.
    return download


def _title(heads: set[str], stated: dict[str, str], context: Context) -> str:
    """Titles and usernames can both hold underscores, but the title is the same for everyone."""
    first = min(heads)
    titles = [first[:at] for at, letter in enumerate(first) if letter == "_"]
    common = [title for title in titles if all(head.startswith(f"{title}_") for head in heads)]
    if not common:
        raise WorkbookError("The download mixes several Blackboard assignments. Collect one at a time.")

    def support(title: str) -> tuple[int, int, bool, int]:
        usernames = {head: head.removeprefix(f"{title}_") for head in heads}
        return (
            sum(stated.get(head) == username for head, username in usernames.items()),
            sum(context.is_known(Identity({"username": username})) for username in usernames.values()),
            squashed(title).endswith(squashed(context.assignment)),
            len(title),
        )

    return max(common, key=support)


def _receipt(entry: Entry) -> _Receipt:
    text = "" if entry.refusal else decoded(entry.start(_RECEIPT_BYTES)).replace("\r\n", "\n")
    who = re.match(r"[^:\n]{1,20}: *(.{0,200}) \(([^()\n]+)\) *$", text, re.MULTILINE)
    zone = re.search(r"\d:\d\d.{0,20} ([A-Z]{3,5}) *$", "\n".join(text.split("\n")[:4]), re.MULTILINE)
    # The student's own comments come before the list of files, and could imitate it.
    listed = text.rpartition("\nFiles:")[2]
    originals = re.findall(
        r"^[ \t]*Original filename: *(.+?) *\n[ \t]*Filename: *(.+?) *$", listed, re.MULTILINE
    )
    files = {name: name for name in re.findall(r"^[ \t]*Filename: *(.+?) *$", listed, re.MULTILINE)}
    files |= {stored: re.split(r"[/\\]", original)[-1].lstrip(".") for original, stored in originals}
    return _Receipt(
        Name.split(who[1]) if who else Name(), who[2] if who else "", zone[1] if zone else "", files
    )
