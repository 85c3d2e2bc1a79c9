"""Regular expressions over the indexed files.

Trigrams pick the blocks of lines to read. Only masked text is matched, so no pattern can tell what
a credential holds.
"""

import math
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import regex
from numpy.typing import NDArray

from footnote.base.errors import FootnoteError
from footnote.evidence.budget import Budget
from footnote.evidence.document import Document
from footnote.evidence.found import Found
from footnote.index.postings import run_starts
from footnote.index.segment import Segment
from footnote.index.snapshot import Part, Snapshot
from footnote.index.trigrams import may_hold
from footnote.navigate.codebase import Codebase
from footnote.navigate.listing import MARGIN, MOST_CHARACTERS, MOST_MATCHES, Listing
from footnote.navigate.literals import AllOf, Need, need_of

LONGEST_PATTERN = 1000
# The engine unrolls counted repeats, so their product decides the memory that a pattern takes.
MOST_REPEATS = 100_000
# For one file, beyond a tenth of a second for each megabyte.
MOST_SECONDS = 1.0
TOO_SLOW = "The pattern takes too long to match. Write it without nested repeats."

_COUNT = re.compile(r"\{(\d+)")
# As in grep, a match lies within a line, unless the pattern asks for more.
_SPANS_LINES = re.compile(r"\n|(?<!\\)(?:\\\\)*\\(?:[nR]|x0[aA])|\(\?[a-z]*s")
# What can depend on the lines around: look-arounds, the text's ends, and never giving back.
_LOOKS_AROUND = re.compile(r"\(\?(?:<?[=!]|>|[a-z]*-)|\\[AZ]|[*+?}]\+")


def grep(
    snapshot: Snapshot, pattern: str, paths: Sequence[str], ignore_case: bool, only_files: bool
) -> Found:
    compiled = _compile(pattern, ignore_case)
    listing = Listing(Codebase(snapshot), "matches the pattern", only_files)
    need, spans_lines = need_of(pattern, ignore_case), bool(_SPANS_LINES.search(pattern))
    is_local = not (spans_lines or _LOOKS_AROUND.search(pattern))
    runs: dict[int, list[range]] = {}
    for part in snapshot.parts:
        runs |= _runs(part, _candidates(part.segment, need, is_local))
    for source in listing.sources(np.array([*runs], np.intp), paths):
        assert source.file
        texts = snapshot.blocks(source.file, runs[source.file.number])
        try:
            listing.add(source, _matching_lines(compiled, texts, spans_lines))
        except (TimeoutError, MemoryError):
            raise FootnoteError(TOO_SLOW) from None
    return listing.found()


def grep_text(document: Document, pattern: str, ignore_case: bool) -> Found:
    """In a text that is not indexed."""
    numbers = matcher_of(pattern, ignore_case)(document)
    budget, shown = Budget(MOST_CHARACTERS), 0
    for number in numbers[:MOST_MATCHES]:
        near = document.passage(
            max(1, number - MARGIN), number + MARGIN, None, "matches the pattern"
        )
        shown += budget.add(near)
    notice = f"This shows {shown:,} of the {len(numbers):,} lines that match."
    return budget.found().telling(*[notice] * (shown < len(numbers)))


def matcher_of(pattern: str, ignore_case: bool) -> Callable[[Document], list[int]]:
    """It gives the lines of a document that match."""
    compiled, spans_lines = _compile(pattern, ignore_case), bool(_SPANS_LINES.search(pattern))

    def lines_in(document: Document) -> list[int]:
        try:
            return list(_matching_lines(compiled, [(1, document.text)], spans_lines))
        except (TimeoutError, MemoryError):
            raise FootnoteError(TOO_SLOW) from None

    return lines_in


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


def _matching_lines(
    pattern: regex.Pattern[str], texts: Iterable[tuple[int, str]], spans_lines: bool
) -> Iterator[int]:
    """The line on which each match starts, once. Each text comes with its first line's number."""
    deadline = time.process_time() + MOST_SECONDS

    def search(text: str, start: int, end: int) -> regex.Match[str] | None:
        left = max(deadline - time.process_time(), 0.001)
        return pattern.search(text, start, end, timeout=left, concurrent=True)

    for number, text in texts:
        position, deadline = 0, deadline + len(text) / 1e7
        while position < len(text) and (match := search(text, position, len(text))):
            if match.start() == len(text) and text.endswith("\n"):
                break
            start = max(match.start(), position)
            number += text.count("\n", position, start)
            if (end := text.find("\n", start)) < 0:
                end = len(text)
            if spans_lines or match.end() <= end or search(text, start, end):
                yield number
            number, position = number + 1, end + 1


def _candidates(segment: Segment, need: Need, is_local: bool) -> NDArray[np.intp]:
    """The blocks to read. Unless a match depends on its line alone, they are whole files."""
    owners = segment.file_of_block

    def meeting(need: Need, blocks: NDArray[np.intp]) -> NDArray[np.intp]:
        if not len(blocks):
            return blocks
        if isinstance(need, bytes):
            found = may_hold(need, segment.signatures, segment.signature_offsets, blocks)
            return found if is_local else blocks[np.isin(owners[blocks], owners[found])]
        if isinstance(need, AllOf):
            for part in need.parts:
                blocks = meeting(part, blocks)
            return blocks
        met = np.zeros(len(owners), bool)
        for choice in need.choices:
            met[meeting(choice, blocks)] = True
        return met.nonzero()[0]

    return meeting(need, np.arange(len(owners)))


def _runs(part: Part, blocks: NDArray[np.intp]) -> dict[int, list[range]]:
    """By the number of their file, with neighbours joined."""
    runs: dict[int, list[range]] = defaultdict(list)
    files = part.first_file + part.segment.file_of_block[blocks]
    # Within a run, neither the file nor the number of blocks that were passed over changes.
    starts = run_starts(files + blocks - np.arange(len(blocks)))
    sizes = np.diff(starts, append=len(blocks))
    for file, first, size in np.column_stack((files[starts], blocks[starts], sizes)).tolist():
        runs[file].append(range(first, first + size))
    return runs
