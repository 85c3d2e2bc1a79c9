"""Bytes to text, and text to lines, the way an editor counts them."""

import codecs
import hashlib
import logging
from collections.abc import Sequence

from footnote.base.errors import FootnoteError

# Text in these encodings is full of zero bytes.
WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
ZERO_BYTE = "binary, or UTF-16 with no byte-order mark: it holds a zero byte"
# The detector often takes a short Latin-1 file for one of these, which are far rarer. And a file
# that only declares UTF-16, with no mark and no zero byte, is not in it.
_UNLIKELY = """
    cp437 cp720 cp737 cp775 cp850 cp856 cp857 cp858 cp860 cp861 cp862 cp863 cp864 cp865 cp869
    cp1006 hp-roman8 macroman maccyrillic macgreek maciceland maclatin2 macturkish
    iso8859-3 iso8859-4 iso8859-10 iso8859-14 iso8859-16 utf-16
""".split()  # noqa: SIM905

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
    text = UnicodeDammit(data, user_encodings=["utf-8"], exclude_encodings=_UNLIKELY).unicode_markup
    if text is None or "\0" in text:
        raise Unreadable(ZERO_BYTE)
    return normalise(text)


def normalise(text: str) -> str:
    """End every line with a line feed alone. Form feeds and U+2028 end no line."""
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def split_lines(text: str) -> list[str]:
    """The lines of normalised text. A final line feed does not start another."""
    return text.removesuffix("\n").split("\n") if text else []


def some(names: Sequence[str], most: int = 5) -> str:
    """A list for a sentence, which says how many it leaves out."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if names[most:] else "")


def digest(text: str) -> bytes:
    return digest_bytes(text.encode())


def digest_bytes(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:16]
