"""Attaches the pictures that a student's text points to, so that a TA sees them with the answer."""

import base64
import re
from itertools import islice
from pathlib import Path, PureWindowsPath
from urllib.parse import unquote

from graders.grading.folders import files_in
from graders.grading.repair.draft import Draft, Piece

MOST_PICTURES = 12
MOST_PICTURES_MB = 20
_KINDS = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg"}
_LINKED = re.compile(
    r"""!\[[^\]\n]{0,200}\]\(\s*<?([^\n<>"]{1,300}?\.(?:png|jpe?g))\b"""
    r"""|<img\s[^<>]{0,200}?src\s*=\s*["']?([^\n<>"']{1,300}?\.(?:png|jpe?g))\b""",
    re.IGNORECASE,
)
_PASTED = re.compile(r"data:(image/(png|jpeg));base64,([A-Za-z0-9+/=]+)")  # As Colab stores a pasted picture.


def attach_pictures(draft: Draft, folder: Path) -> None:
    """`folder` is the student's own. Nothing outside it is read."""
    pieces = [piece for place, piece in draft.in_order() if piece and (place is None or place.solution)]
    files: dict[str, Path] | None = None
    room = MOST_PICTURES_MB * 1e6
    for piece in (piece for piece in pieces if piece.type != "code"):
        _attach_pasted(piece)
        for link in islice(_LINKED.finditer(piece.text), MOST_PICTURES):
            name = unquote(link[1] or link[2])
            if name.startswith(("attachment:", "http:", "https:")):
                continue
            files = files_in(folder) if files is None else files
            path = _file_named(name, files)
            if path and (size := path.stat().st_size) <= room:
                room -= size
                _attach_file(piece, path)
            else:
                draft.note("A picture that your text points to was not handed in, or is too large to show")


def _attach_pasted(piece: Piece) -> None:
    def attach(found: re.Match[str]) -> str:
        name = f"pasted-{len(piece.attachments) + 1}.{found[2]}"
        piece.attachments = piece.attachments | {name: {found[1]: found[3]}}
        return f"attachment:{name}"

    piece.text = _PASTED.sub(attach, piece.text, count=MOST_PICTURES)


def _attach_file(piece: Piece, path: Path) -> None:
    data = path.read_bytes()
    for signature, kind in _KINDS.items():
        if data.startswith(signature):
            name = f"file-{len(piece.attachments) + 1}"
            piece.attachments = piece.attachments | {name: {kind: base64.b64encode(data).decode()}}


def _file_named(name: str, files: dict[str, Path]) -> Path | None:
    """Platforms drop the folders from a name, and Canvas numbers a name that was uploaded before."""
    wanted = PureWindowsPath(name)  # It reads both kinds of slash.
    alike = re.compile(rf"{re.escape(wanted.stem)}(-\d+)?{re.escape(wanted.suffix)}", re.IGNORECASE)
    fitting = [path for path in files.values() if alike.fullmatch(path.name)]
    return files.get(wanted.as_posix()) or min(
        fitting, key=lambda path: path.name != wanted.name, default=None
    )
