"""Ranked passages from one snapshot."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from footnote.base.settings import Settings
from footnote.evidence.document import Passage
from footnote.index.snapshot import Snapshot
from footnote.index.words import load_lexicon
from footnote.search import fusion
from footnote.search.query import parse
from footnote.search.ranking import Purpose, Ranked, gather, rank, shipped_weights
from footnote.search.spans import Span, context_spans, search_spans

MATCHES = "matches the question"
RERANKED = 30


class VectorSource(Protocol):
    """Both methods give None when the source is off, down or past its deadline."""

    def similarities(self, snapshot: Snapshot, query: str) -> NDArray[np.float32] | None:
        """A cosine for each chunk number, or NaN where the chunk has no vector."""

    def rerank(
        self, snapshot: Snapshot, query: str, chunks: Sequence[int]
    ) -> NDArray[np.float32] | None:
        """A relevance for each of these chunks, or NaN where it may not be sent."""


class Searcher:
    def __init__(
        self, snapshot: Snapshot, settings: Settings, vectors: VectorSource | None = None
    ) -> None:
        self._snapshot, self._settings, self._vectors = snapshot, settings, vectors

    def search(self, query: str, limit: int, paths: Sequence[str] = ()) -> list[Passage]:
        ranked = self._rank(query, query, paths, "search", limit)
        return self._passages(search_spans(self._snapshot, ranked, limit) if ranked else [], "")

    def context(self, query: str, question: str, paths: Sequence[str], room: int) -> list[Passage]:
        """Whole functions, in about `room` characters."""
        ranked = self._rank(query, question, paths, "context")
        spans = context_spans(self._snapshot, ranked, room) if ranked else []
        return self._passages(spans, MATCHES)

    def _rank(
        self, query: str, question: str, paths: Sequence[str], purpose: Purpose, limit: int = 0
    ) -> Ranked | None:
        """Only the user's own `question` goes to Voyage: the query may hold unsaved code."""
        snapshot, allowed, nearest = self._snapshot, None, None
        if paths:
            allowed = snapshot.files_under(paths)[snapshot.file_of_chunk]
        vectors = self._vectors if question and snapshot.live_chunk_count else None
        similarities = vectors.similarities(snapshot, question) if vectors else None
        if similarities is not None:
            usable = snapshot.live_chunks() if allowed is None else allowed
            nearest = fusion.nearest(similarities, usable)
        parsed = parse(query, load_lexicon(self._settings.local_model).model)
        if (evidence := gather(snapshot, parsed, purpose, limit, allowed, nearest)) is None:
            return None
        ranked = rank(evidence, purpose, shipped_weights())
        # These are the scores that decide, and a second opinion changes them in place.
        scores = ranked.search_scores if ranked.context_scores is None else ranked.context_scores
        if similarities is not None:
            groups = ranked.files if purpose == "search" else None
            scores[:] = fusion.fuse(scores, similarities[ranked.chunks], groups)
        if vectors and self._settings.rerank_model:
            top = np.argsort(-scores)[:RERANKED]
            relevance = vectors.rerank(snapshot, question, ranked.chunks[top].tolist())
            if relevance is not None:
                scores[top] = fusion.reorder(scores[top], relevance)
        return ranked

    def _passages(self, spans: list[Span], reason: str) -> list[Passage]:
        """Less those whose file has changed, which the engine notices."""
        found = (
            self._snapshot.passage(chunk, start, end, reason) for _, start, end, chunk in spans
        )
        return list(filter(None, found))
