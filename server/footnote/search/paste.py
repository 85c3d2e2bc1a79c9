"""The parts of a pasted text, such as a bug report, a traceback or a log."""

import re
from itertools import filterfalse, islice
from typing import NamedTuple

# A text is a paste if it has so many characters beyond its first line, or so many in all.
SHORTEST_BODY = 40
LONGEST_QUESTION = 600
LONGEST_HEADLINE = 240
# So many characters are read at each end. A log says what went wrong last.
READ_CHARACTERS = 16_000
MOST_ERRORS = 4

# Not a fence, a prompt, or the opening or an indented frame of a traceback.
_HEADLINE = re.compile(r"^(?![\s`$>]|Traceback |<!--|In \[)(?=.*\w).+|^`[^`].+", re.MULTILINE)
_ERROR = re.compile(r"(?:rror|xception|anic|atal|arning|RROR|ATAL|ARNING)\b\S{0,40} (.{12,200})")
# Indented, or with an error or a line number in it.
_PRINTED = re.compile(r"^(\s|Traceback|E |#\d)|(rror|xception|anic)\w{0,9}[: ]|\w[:(]\d|line \d")


class Parts(NamedTuple):
    headline: str
    body: str = ""
    # The last error messages, each without its prefix.
    errors: tuple[str, ...] = ()


def split_paste(text: str) -> Parts:
    text = text.strip()
    if len(text) <= LONGEST_QUESTION and len(text.partition("\n")[2]) < SHORTEST_BODY:
        return Parts(text)
    if len(text) > 2 * READ_CHARACTERS:
        text = f"{text[:READ_CHARACTERS]}\n{text[-READ_CHARACTERS:]}"
    start, end = line.span() if (line := _HEADLINE.search(text)) else (0, 0)
    if end - start > LONGEST_HEADLINE:
        end = max(start, text.rfind(" ", start, start + LONGEST_HEADLINE))
    errors = tuple(dict.fromkeys(_ERROR.findall(text)[::-1]))[:MOST_ERRORS]
    return Parts(text[start:end], f"{text[end:]}\n{text[:start]}", errors)


def has_more_words(text: str, count: int) -> bool:
    """Than so many, of those that a person wrote rather than a program."""
    lines = text.strip().split("\n")
    written = filterfalse(_PRINTED.search, lines) if lines[1:] else lines
    words = (word for line in written for word in line.split() if word.isalpha())
    return any(islice(words, count, None))
