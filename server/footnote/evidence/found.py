"""What retrieval returns, and what it may draw on beyond the local index."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from footnote.base.wire import INTERNAL
from footnote.evidence.document import Passage
from footnote.index.snapshot import Snapshot

NO_TEAM = "No team database is set. Set FOOTNOTE_TEAM_URL to use one."


@dataclass(frozen=True)
class Found:
    passages: tuple[Passage, ...]
    # What the reader should know about these results, such as that indexing is not done.
    notices: tuple[str, ...] = ()
    # What only Claude needs, such as an outline of the lines that did not fit.
    notes: tuple[str, ...] = field(default=(), metadata=INTERNAL)

    def telling(self, *notices: str) -> "Found":
        return replace(self, notices=(*notices, *self.notices)) if notices else self


class VectorSource(Protocol):
    """Both methods give None when the source is off, down or past its deadline."""

    def similarities(self, snapshot: Snapshot, query: str) -> NDArray[np.float32] | None:
        """A cosine for each chunk number, or NaN where the chunk has no vector."""

    def rerank(
        self, snapshot: Snapshot, query: str, chunks: Sequence[int]
    ) -> NDArray[np.float32] | None:
        """A relevance for each of these chunks, or NaN where it may not be sent."""


class PassageSource(Protocol):
    """Both methods raise `FootnoteError` when the source is down or past its deadline."""

    def search(self, query: str, limit: int, roots: Sequence[Path]) -> Found:
        """Leaves out the published copies of the repositories checked out at `roots`."""

    def read(
        self, repository: str, path: str, start_line: int | None, end_line: int | None
    ) -> Found: ...
