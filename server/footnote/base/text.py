"""Bytes to text, and text to lines, the way an editor counts them."""

import codecs
import hashlib
import logging
from collections.abc import Sequence

from footnote.base.errors import FootnoteError

# Text in these encodings is full of zero bytes.
WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
ZERO_BYTE = "binary, or UTF-16 with no byte-order mark: it holds zero bytes"
# Stands for a zero byte in text, which terminals, databases and git cannot all take.
ZERO_SIGN = "\u2400"
_CONTROLS = bytes([*range(7), *range(14, 27), *range(28, 32)])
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
    """Source may have the odd zero byte in a string. In other data, control bytes are common."""
    if b"\0" in data and not data.startswith(WIDE_MARKS):
        controls = len(data) - len(data.translate(None, _CONTROLS))
        if controls > min(len(data) // 10, 3) + len(data) // 100:
            raise Unreadable(ZERO_BYTE)


class Guessed(str):
    """Text whose encoding nothing vouches for."""

    encoding: str


def decode(data: bytes, legacy: str | None = None) -> str:
    """`legacy` is the user's word on the encoding of what is not UTF-8."""
    from bs4.dammit import UnicodeDammit

    reject_binary(data)
    given = ["utf-8", legacy.lower()] if legacy else ["utf-8"]
    unlikely = [name for name in _UNLIKELY if name not in given]
    read = UnicodeDammit(data, user_encodings=given, exclude_encodings=unlikely)
    if (text := read.unicode_markup) is None:
        raise Unreadable(ZERO_BYTE)
    if "\0" in text:  # Whatever its first bytes seemed to say.
        reject_binary(text.encode(errors="replace"))
    text, (*_, (used, errors)) = normalise(text), read.tried_encodings
    if used == "utf-8" and errors == "strict":
        return text
    known = [*given, read.detector.sniffed_encoding, read.detector.declared_encoding]
    if errors == "strict" and used in (read.find_codec(name) for name in known if name):
        return text
    guessed = Guessed(text)
    guessed.encoding = used
    return guessed


def normalise(text: str) -> str:
    """End every line with a line feed alone. Form feeds and U+2028 end no line."""
    text = text.replace("\0", ZERO_SIGN)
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
