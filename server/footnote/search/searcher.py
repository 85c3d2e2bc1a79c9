"""Ranked passages from one snapshot."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from footnote.base.settings import Settings
from footnote.evidence.document import Passage
from footnote.index.snapshot import Snapshot
from footnote.index.words import load_lexicon
from footnote.search import fusion
from footnote.search.gather import Purpose, gather
from footnote.search.query import Query, parse
from footnote.search.ranking import Ranked, rank, shipped_weights
from footnote.search.similarities import Similarities
from footnote.search.spans import Span, context_spans, literal_spans, search_spans

MATCHES = "matches the question"
RERANKED = 30
LITERAL_PASSAGES = 10


class VectorSource(Protocol):
    """Both methods give None when the source is off, down or past its deadline."""

    def similarities(self, snapshot: Snapshot, query: str) -> Similarities | None:
        """How near the query is to the chunks that have a vector."""

    def rerank(
        self, snapshot: Snapshot, query: str, chunks: Sequence[int]
    ) -> NDArray[np.float32] | None:
        """A relevance for each of these chunks, or NaN where it may not be sent."""


class Hits(NamedTuple):
    passages: list[Passage]
    # They are only the nearest that there is: the workspace may hold no answer.
    are_weak: bool


class Searcher:
    def __init__(
        self, snapshot: Snapshot, settings: Settings, vectors: VectorSource | None = None
    ) -> None:
        self._snapshot, self._settings, self._vectors = snapshot, settings, vectors
        # A question may search several times, as it does in each long file that it names.
        self._queries: dict[str, Query] = {}

    def search(self, query: str, limit: int, paths: Sequence[str] = ()) -> list[Passage]:
        parsed = self._parse(query)
        if ranked := self._rank(parsed, query, paths, "search", limit):
            return self._passages(search_spans(ranked, limit), "")
        return self._passages(literal_spans(self._snapshot, parsed, paths, limit), "")

    def context(
        self,
        query: str,
        question: str,
        paths: Sequence[str],
        room: int,
        sent: Sequence[Passage] = (),
    ) -> Hits:
        """Whole functions, in about `room` characters, besides the passages that are `sent`."""
        parsed = self._parse(query)
        if ranked := self._rank(parsed, question, paths, "context"):
            return Hits(self._passages(context_spans(ranked, room, sent), MATCHES), ranked.is_weak)
        spans = literal_spans(self._snapshot, parsed, paths, LITERAL_PASSAGES)
        return Hits(self._passages(spans, MATCHES), are_weak=not spans)

    def _parse(self, query: str) -> Query:
        if query not in self._queries:
            model = load_lexicon(self._settings.local_model).model
            self._queries[query] = parse(query, model, self._snapshot)
        return self._queries[query]

    def _rank(
        self, query: Query, question: str, paths: Sequence[str], purpose: Purpose, limit: int = 0
    ) -> Ranked | None:
        """Only the user's own `question` goes to Voyage: the query may hold unsaved code."""
        snapshot, allowed, nearest = self._snapshot, None, None
        if paths:
            allowed = snapshot.files_under(paths)[snapshot.file_of_chunk]
        vectors = self._vectors if question and snapshot.live_chunk_count else None
        similarities = vectors.similarities(snapshot, question) if vectors else None
        if similarities is not None:
            usable = snapshot.live_chunks() if allowed is None else allowed
            nearest = fusion.nearest(similarities.leading(usable), usable)
        if (matched := gather(snapshot, query, purpose, limit, allowed, nearest)) is None:
            return None
        ranked = rank(matched, purpose, shipped_weights(), nearest)
        candidates = ranked.candidates
        # These are the scores that decide, and a second opinion changes them in place.
        scores = ranked.search_scores if ranked.context_scores is None else ranked.context_scores
        if similarities is not None:
            groups = candidates.files if purpose == "search" else None
            scores[:] = fusion.fuse(scores, similarities.of(candidates.chunks), groups)
        if vectors and self._settings.rerank_model:
            top = np.argsort(-scores)[:RERANKED]
            relevance = vectors.rerank(snapshot, question, candidates.chunks[top].tolist())
            if relevance is not None:
                scores[top] = fusion.reorder(scores[top], relevance)
        return ranked

    def _passages(self, spans: list[Span], reason: str) -> list[Passage]:
        """Less those whose file has changed, which the engine notices."""
        found = (
            self._snapshot.passage(chunk, start, end, reason) for _, start, end, chunk in spans
        )
        return list(filter(None, found))
