"""What a source of evidence is given, and what it does."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from footnote.base.errors import FootnoteError
from footnote.base.settings import Settings
from footnote.base.wire import INTERNAL
from footnote.context.question import Question
from footnote.evidence.budget import Budget
from footnote.evidence.document import Document, Passage, Selection
from footnote.evidence.found import Found
from footnote.index.live import Index
from footnote.index.snapshot import Snapshot
from footnote.navigate.gaps import Gap, Gaps
from footnote.search.places import Places
from footnote.search.searcher import Searcher, VectorSource
from footnote.workspace.files import status_within
from footnote.workspace.roots import NO_ROOT, Roots


class TeamSource(Protocol):
    """Both methods raise `FootnoteError` when the source is down or past its deadline."""

    def search(self, query: str, limit: int, roots: Sequence[Path]) -> Found:
        """Leaves out the published copies of the repositories checked out at `roots`."""

    def read(
        self, repository: str, path: str, start_line: int | None, end_line: int | None
    ) -> Found: ...


class Sources:
    """All that one retrieval may draw on."""

    def __init__(
        self,
        index: Index,
        snapshot: Snapshot,
        settings: Settings,
        vectors: VectorSource | None,
        team: TeamSource | None,
    ) -> None:
        self.index, self.settings, self.team = index, settings, team
        self.snapshot = snapshot
        self.roots = Roots(list(index.folders))
        self.gaps = Gaps(index.folders, self.roots)
        self.searcher = Searcher(self.snapshot, settings, vectors)

    def lock_files(self, gaps: Sequence[Gap]) -> list[Document]:
        """Those that can be read. A link is not followed, as for any other file."""
        found = []
        for gap in gaps:
            with suppress(FootnoteError):
                status_within(gap.root, gap.path)
                found.append(self.index.document(gap.uri))
        return found

    def checkouts(self) -> list[Path]:
        """The workspace folders, and the submodules and other repositories inside them."""
        parts = [part for part in self.snapshot.parts if part.root != NO_ROOT]
        folders = {f"{part.root}/{name}" for part in parts for name in part.segment.folders}
        return [*self.roots.paths, *(Path(f) for f in folders if os.path.lexists(f"{f}/.git"))]


@dataclass(frozen=True)
class Context(Found):
    """The evidence for a question, and the code that it is about."""

    selection: Selection | None = field(default=None, metadata=INTERNAL)
    # What opens a conversation. Its passages are also the last of `passages`.
    orientation: Found | None = field(default=None, metadata=INTERNAL)
    # As it is to be sent.
    question: str = field(default="", metadata=INTERNAL)
    # The attachments that were cut, for Claude's tools.
    attached: Sequence[Document] = field(default=(), metadata=INTERNAL)


@dataclass(frozen=True)
class Excerpt:
    """What is sent of an attachment."""

    name: str
    passages: list[Passage]
    notices: list[str]
    # What to search for.
    gist: str
    # All of it but its diffs, for the places that it names.
    prose: str
    is_diff: bool
    # Masked, where the passages are only a part of it.
    whole: Document | None = None
    # The lines that its diffs change, as the files are now. A removal lies between two lines.
    touched: list[tuple[Document, list[tuple[int, int]]]] = field(default_factory=list)


@dataclass(frozen=True)
class Carried:
    """What a question carries, ready for use."""

    # What to search for: its words, and the gist of its attachments.
    query: str
    selections: Sequence[Selection]
    excerpts: Sequence[Excerpt]
    # Those that it and its attachments name.
    places: Places


@dataclass
class Provider:
    """One source of evidence for one question."""

    question: Question
    carried: Carried
    sources: Sources

    @property
    def selection(self) -> Selection | None:
        return next(iter(self.carried.selections), None)

    def start(self) -> None:
        """Begin slow work in the background. All providers start before any fills the budget."""

    def fill(self, budget: Budget) -> None:
        """Add passages, most useful first, and a notice of whatever is left out."""
        raise NotImplementedError
