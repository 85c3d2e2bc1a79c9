"""Matching lines from many files, gathered into a result of bounded size."""

import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from footnote.base.text import some
from footnote.evidence.document import Passage
from footnote.evidence.found import Found
from footnote.navigate.codebase import Codebase, SourceFile

MOST_CHARACTERS = 20_000
MOST_MATCHES = 60
# So that one file does not crowd out the rest. It does not apply to a single file.
MOST_PER_FILE = 10
# Lines shown on each side of a match.
MARGIN = 2
LONGEST_PASSAGE = 4000
MOST_SECONDS = 10


class Listing:
    def __init__(self, codebase: Codebase, reason: str) -> None:
        self._codebase, self._reason = codebase, reason
        self._passages: list[Passage] = []
        self._notices: list[str] = []
        self._crowded: list[str] = []
        self._too_long: list[str] = []
        self._per_file, self._matches, self._room = MOST_PER_FILE, 0, MOST_CHARACTERS
        self._is_full = False

    def sources(self, numbers: NDArray[np.integer], paths: Sequence[str]) -> Iterator[SourceFile]:
        """Those of these files that lie in `paths`, source first, until the listing is full."""
        snapshot = self._codebase.snapshot
        allowed = snapshot.files_under(paths)
        ordered = self._codebase.by_role(numbers[allowed[numbers]].tolist())
        if len(ordered) == 1:
            self._per_file = MOST_MATCHES
        deadline = time.monotonic() + MOST_SECONDS
        for done, number in enumerate(ordered):
            if self._is_full:
                return
            if time.monotonic() > deadline:
                self._notices.append(
                    f"Stopped after {done:,} of {len(ordered):,} files. Give paths to search fewer."
                )
                return
            # Not through the codebase, which would keep the text of every file.
            yield SourceFile(snapshot, snapshot.file_at(number))

    def add(self, source: SourceFile, lines: Iterable[int]) -> None:
        numbers = list(islice(lines, self._per_file + 1))
        if len(numbers) > self._per_file:
            self._crowded.append(source.path)
        first_of_file = len(self._passages)
        for number in numbers[: self._per_file]:
            if (passage := self._passage(source, number)) is None:
                self._too_long.append(f"{source.path}:{number}")
                continue
            previous = self._passages[-1] if len(self._passages) > first_of_file else None
            touches = previous is not None and passage.start_line <= previous.end_line + 1
            if previous and touches:
                last = max(passage.end_line, previous.end_line)
                passage = source.document.passage(
                    previous.start_line, last, previous.symbol, self._reason
                )
            cost = len(passage.text) - (len(previous.text) if previous and touches else 0)
            if self._matches == MOST_MATCHES or cost > self._room:
                self._is_full = True
                return
            self._passages[len(self._passages) - touches :] = [passage]
            self._matches += 1
            self._room -= cost

    def _passage(self, source: SourceFile, number: int) -> Passage | None:
        holder = source.outline.enclosing(number, number)
        symbol = holder.symbol if holder else None
        for margin in (MARGIN, 0):
            first, last = max(1, number - margin), number + margin
            if source.size(first, last) <= LONGEST_PASSAGE:
                return source.document.passage(first, last, symbol, self._reason)
        return None

    def found(self) -> Found:
        notices = list(self._notices)
        if self._is_full:
            notices.append(
                f"These are the first {self._matches} matches. Give paths to see the others."
            )
        if self._crowded:
            notices.append(f"There are more matches in {some(self._crowded)}.")
        if self._too_long:
            notices.append(f"Some matching lines are too long to show: {some(self._too_long)}.")
        return Found(tuple(self._passages), tuple(notices))
