"""Regular expressions over the indexed files.

Only masked text is matched, so no pattern can tell what a credential holds.
"""

import math
import re
import time
from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np
import regex
from numpy.typing import NDArray

from footnote.base.errors import FootnoteError
from footnote.evidence.found import Found
from footnote.index.snapshot import Snapshot
from footnote.index.words import split_identifier
from footnote.navigate.codebase import Codebase
from footnote.navigate.listing import Listing

LONGEST_PATTERN = 1000
# The engine unrolls counted repeats, so their product decides the memory that a pattern takes.
MOST_REPEATS = 100_000
# For one file, beyond a tenth of a second for each megabyte.
MOST_SECONDS = 1.0

_COUNT = re.compile(r"\{(\d+)")
_TOKEN = re.compile(r"\\.|.", re.DOTALL)
# An identifier with something on each side that cannot be part of it.
_WHOLE_WORD = re.compile(r"(?<=[^\w\0])[A-Za-z_]\w{2,60}(?=[^\w\0])", re.ASCII)


def grep(
    snapshot: Snapshot, pattern: str, paths: Sequence[str], ignore_case: bool, only_files: bool
) -> Found:
    compiled = _compile(pattern, ignore_case)
    listing = Listing(Codebase(snapshot), "matches the pattern", only_files)
    words = [] if ignore_case else _required_words(pattern)
    for source in listing.sources(_files_with(snapshot, words), paths):
        try:
            listing.add(source, _matching_lines(compiled, source.document.text))
        except (TimeoutError, MemoryError):
            raise FootnoteError(
                "The pattern takes too long to match. Write it without nested repeats."
            ) from None
    return listing.found()


def _compile(pattern: str, ignore_case: bool) -> regex.Pattern[str]:
    if not pattern or len(pattern) > LONGEST_PATTERN:
        raise FootnoteError(f"The pattern must have 1 to {LONGEST_PATTERN:,} characters.")
    counts = _COUNT.findall("".join(pattern.split()))
    if math.prod(max(1, int(count)) for count in counts) > MOST_REPEATS:
        raise FootnoteError("The pattern's repeat counts are too large. Use * or + instead.")
    try:
        return regex.compile(pattern, regex.MULTILINE | (regex.IGNORECASE if ignore_case else 0))
    except (regex.error, RecursionError, ValueError) as error:
        raise FootnoteError(f"The pattern is not a valid regular expression: {error}.") from None


def _matching_lines(pattern: regex.Pattern[str], text: str) -> Iterator[int]:
    """The line on which each match starts, once."""
    deadline = time.process_time() + MOST_SECONDS + len(text) / 1e7
    number, position = 1, 0
    while position < len(text):
        left = max(deadline - time.process_time(), 0.001)
        match = pattern.search(text, position, timeout=left, concurrent=True)
        if match is None or (match.start() == len(text) and text.endswith("\n")):
            return
        start = max(match.start(), position)
        number += text.count("\n", position, start)
        yield number
        position = text.find("\n", start) + 1 or len(text)
        number += 1


def _required_words(pattern: str) -> list[str]:
    """Whole identifiers that every match holds. Only the plainest patterns are understood."""
    tokens = _TOKEN.findall(pattern)
    if not pattern.isascii() or any(token in ("|", "(", "[", "{") for token in tokens):
        return []
    # What a match looks like: a null stands for anything, and a space for any boundary.
    shape: list[str] = []
    for token in tokens:
        if token in ("*", "?"):
            shape[-1:] = "\0"
        elif token == "+":
            shape += "" if shape[-1:] == [" "] else "\0"
        elif token in (r"\b", r"\s", "^", "$") or not (token[-1].isalnum() or token in "._"):
            shape += "_" if token == r"\_" else " "
        elif len(token) == 1 or token in (r"\w", r"\d", r"\S"):
            shape += "\0" if len(token) > 1 or token == "." else token
        else:
            return []
    return _WHOLE_WORD.findall("".join(shape))


def _files_with(snapshot: Snapshot, names: list[str]) -> NDArray[np.intp]:
    """The files that may hold all of these identifiers. Word by word, the index misses none."""
    wanted = snapshot.live_files.copy()
    for name in names:
        found = [snapshot.chunks_mentioning(word) for word in split_identifier(name) or [""]]
        chunks = reduce(np.intersect1d, found)
        wanted &= np.isin(np.arange(len(wanted)), snapshot.file_of_chunk[chunks])
    return wanted.nonzero()[0]
