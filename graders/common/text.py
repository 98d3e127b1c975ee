"""Users' files as text."""

from bs4 import UnicodeDammit


def decoded(data: bytes) -> str:
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or "" if data else ""
