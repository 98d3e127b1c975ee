"""Moodle: `Full Name_PARTICIPANTID_assignsubmission_file`, as a folder or before a file's name."""

import re

from graders.lms.archive import Entry
from graders.lms.download import Context, Download, Upload
from graders.lms.identity import Identity, Name, Platform, folded, scoped

_NAME = re.compile(r"(.*?)_(\d+)_assignsubmission_([a-z]+)(?:_(.*))?")
_ANONYMOUS = ("participant", "teilnehmerin", "teilnehmer", "participante", "partecipante", "deelnemer")


def read(entries: list[Entry], context: Context) -> Download | None:
    download = Download(Platform.MOODLE)
    hand_ins: dict[tuple[str, str], Upload] = {}
    for entry in entries:
        if not (found := _NAME.fullmatch(entry.parts[0])):
            download.stray(entry)
            continue
        name, participant, plugin, file_name = found.groups()
        is_anonymous = re.sub(r"[\W\d_]", "", folded(name)) in _ANONYMOUS
        keys = {scoped("moodle", context.assignment): participant}
        sender = Identity(keys, Name() if is_anonymous else Name.split(name))
        hand_in = hand_ins.setdefault((participant, name), Upload(sender, entry.parts[0]))
        hand_in.add(entry, file_name, *entry.parts[1:])
        if plugin == "file":
            in_folder = len(entry.parts) > 1 and not file_name
            hand_in.handback = (
                f"{entry.parts[0]}/" if in_folder else entry.parts[0].removesuffix(file_name or "")
            )
    download.hand_ins = list(hand_ins.values())
    return download if hand_ins else None
