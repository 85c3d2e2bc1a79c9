"""Bytes to text, and text to lines, the way an editor counts them."""

import hashlib

from footnote.errors import FootnoteError


class Unreadable(FootnoteError):
    """A file has no text to index. The message is the reason, such as "binary"."""


def decode(data: bytes) -> str:
    from bs4.dammit import UnicodeDammit

    text = UnicodeDammit(data, user_encodings=["utf-8"]).unicode_markup
    if text is None or "\0" in text:
        raise Unreadable("binary")
    return normalise(text)


def normalise(text: str) -> str:
    """End every line with a line feed alone. Form feeds and U+2028 end no line."""
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def split_lines(text: str) -> list[str]:
    """The lines of normalised text. A final line feed does not start another."""
    return text.removesuffix("\n").split("\n") if text else []


def digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()[:16]
