"""Bytes to text, and text to lines, the way an editor counts them."""

import codecs
import hashlib
import logging

from footnote.errors import FootnoteError

# Text in these encodings is full of zero bytes.
WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
ZERO_BYTE = "binary: it holds a zero byte"

# It warns of lost characters in every empty file, and names no file.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


class Unreadable(FootnoteError):
    """A file has no text to index. The message is the reason, such as "binary"."""


def reject_binary(data: bytes) -> None:
    """Git's test, which the start of a file is usually enough for."""
    if b"\0" in data and not data.startswith(WIDE_MARKS):
        raise Unreadable(ZERO_BYTE)


def decode(data: bytes) -> str:
    from bs4.dammit import UnicodeDammit

    reject_binary(data)
    text = UnicodeDammit(data, user_encodings=["utf-8"]).unicode_markup
    if text is None or "\0" in text:
        raise Unreadable(ZERO_BYTE)
    return normalise(text)


def normalise(text: str) -> str:
    """End every line with a line feed alone. Form feeds and U+2028 end no line."""
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def split_lines(text: str) -> list[str]:
    """The lines of normalised text. A final line feed does not start another."""
    return text.removesuffix("\n").split("\n") if text else []


def digest(text: str) -> bytes:
    return digest_bytes(text.encode())


def digest_bytes(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:16]
