"""Recognises a download by how its files are named. One module for each platform."""

from contextlib import ExitStack
from pathlib import Path

from graders.lms import archive
from graders.lms.archive import Entry
from graders.lms.download import Context, Download
from graders.lms.platforms import blackboard, brightspace, canvas, gradescope, moodle, plain


def read_download(path: Path, context: Context, stack: ExitStack) -> Download:
    entries = archive.list_download(path, stack)
    escaping = [entry for entry in entries if entry.refusal == archive.ESCAPES]
    entries = [entry for entry in entries if entry.refusal != archive.ESCAPES]
    download = _from_platform(entries, context) or _from_inner_zip(entries, context, stack)
    download = download or plain.read(entries, context)
    for entry in escaping:
        download.stray(entry)
    return download


def _from_platform(entries: list[Entry], context: Context) -> Download | None:
    while True:
        for platform in (gradescope, moodle, brightspace, blackboard, canvas):
            download: Download | None = platform.read(entries, context)
            if download:
                return download
        if (unwrapped := archive.without_wrapper(entries)) is entries:
            return None
        entries = unwrapped


def _from_inner_zip(entries: list[Entry], context: Context, stack: ExitStack) -> Download | None:
    """The platform's zip, itself zipped or lying in a folder beside the grade sheet."""
    zips = [entry for entry in entries if entry.is_zip]
    if len(zips) != 1 or any(".ipynb" in entry.name for entry in entries):
        return None
    try:
        return _from_platform(archive.list_inner(zips[0], archive.DOWNLOAD, stack), context)
    except archive.Refused:
        return None  # Then it is one student's, and is reported as theirs.
