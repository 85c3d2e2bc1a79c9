"""Matching lines from many files, gathered into a result of bounded size, and counted."""

import time
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from footnote.base.text import some
from footnote.evidence.document import Passage
from footnote.evidence.found import Found
from footnote.navigate.codebase import Codebase, SourceFile
from footnote.workspace.roots import Roots

MOST_CHARACTERS = 20_000
MOST_MATCHES = 60
# So that one file does not crowd out the rest. It does not apply to a single file.
MOST_PER_FILE = 10
# Lines shown on each side of a match.
MARGIN = 2
LONGEST_PASSAGE = 4000
MOST_FILES = 200
MOST_SECONDS = 30
# Once no more can be shown, the rest is counted for this long.
COUNTING_SECONDS = 1


class Listing:
    def __init__(self, codebase: Codebase, reason: str, only_files: bool) -> None:
        self._codebase, self._reason, self._only_files = codebase, reason, only_files
        self._roots = Roots(list(dict.fromkeys(part.root for part in codebase.snapshot.parts)))
        # The path of each file that matches, and how many of its lines do.
        self._counts: list[tuple[str, int]] = []
        self._is_all_counted, self._deadline = True, time.monotonic() + MOST_SECONDS
        self._passages: list[Passage] = []
        self._notices: list[str] = []
        self._crowded: list[str] = []
        self._too_long: list[str] = []
        self._per_file, self._matches, self._room = MOST_PER_FILE, 0, MOST_CHARACTERS
        self._is_full = False

    def sources(self, numbers: NDArray[np.integer], paths: Sequence[str]) -> Iterator[SourceFile]:
        """Those of these files that lie in `paths`, source first, for as long as there is time."""
        snapshot = self._codebase.snapshot
        allowed = snapshot.files_under(paths)
        ordered = self._codebase.by_role(numbers[allowed[numbers]].tolist())
        if len(ordered) == 1:
            self._per_file = MOST_MATCHES
        for done, number in enumerate(ordered):
            if time.monotonic() > self._deadline:
                self._is_all_counted = False
                if not self._is_full:
                    stopped = f"Stopped after {done:,} of {len(ordered):,} files."
                    self._notices.append(f"{stopped} Give paths to search fewer.")
                return
            # Not through the codebase, which would keep the text of every file.
            yield SourceFile(snapshot, snapshot.file_at(number))

    def add(self, source: SourceFile, lines: Iterable[int]) -> None:
        if not (numbers := list(lines)):
            return
        assert source.root
        self._counts.append((self._roots.name(source.root, source.path), len(numbers)))
        if self._is_full:
            return
        if self._only_files:
            self._is_full = len(self._counts) > MOST_FILES
        elif source.document.uri:  # Else it has changed, and the look-up is repeated.
            self._show(source, numbers)
        if self._is_full:
            self._deadline = min(self._deadline, time.monotonic() + COUNTING_SECONDS)

    def _show(self, source: SourceFile, numbers: list[int]) -> None:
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
            shown = f"{MOST_FILES} files" if self._only_files else f"{self._matches} matches"
            notices.append(f"These are the first {shown}. Give paths to see the others.")
        if self._crowded:
            notices.append(f"There are more matches in {some(self._crowded)}.")
        if self._too_long:
            notices.append(f"Some matching lines are too long to show: {some(self._too_long)}.")
        return Found(tuple(self._passages), tuple(notices), self._totals() if self._counts else ())

    def _totals(self) -> tuple[str, ...]:
        lines, files = sum(count for _, count in self._counts), len(self._counts)
        total = f"{lines:,} matching line{'s' * (lines > 1)} in {files:,} file{'s' * (files > 1)}"
        total = f"In all, {total}." if self._is_all_counted else f"At least {total}."
        listed = self._counts[:MOST_FILES] if self._only_files else []
        return ("\n".join([total, *(f"{path}: {count:,}" for path, count in listed)]),)
