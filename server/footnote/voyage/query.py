"""Voyage's part in a search. It keeps to a deadline, and never makes a search fail."""

import time
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from footnote.base.background import in_background
from footnote.base.errors import FootnoteError
from footnote.base.settings import Settings
from footnote.base.storage import StorageError
from footnote.evidence.gate import mask
from footnote.index.record import embedding_text
from footnote.index.snapshot import Snapshot
from footnote.search.similarities import Similarities
from footnote.voyage.client import Voyage, load_sdk
from footnote.voyage.consent import ConsentStore
from footnote.voyage.held import PastRules
from footnote.voyage.table import Tables

Result = TypeVar("Result")

# A late vector is still kept, for when the query is repeated.
REQUEST_SECONDS = 30
# After a missed deadline, the searches of the same answer don't each wait for it again.
REST_SECONDS = 10
# A failure that lasts comes back with the next search.
ERROR_SHOWN_SECONDS = 60


class Querier:
    def __init__(
        self, settings: Settings, tables: Tables, consent: ConsentStore, past: PastRules
    ) -> None:
        self._settings, self._voyage = settings, Voyage(settings)
        self._tables, self._consent, self._past = tables, consent, past
        self._vector = lru_cache(maxsize=256)(self._buy_vector)
        self._resting_until = 0.0
        self._error: tuple[str, float] | None = None

    def recent_error(self) -> str | None:
        error = self._error
        return error[0] if error and time.monotonic() < error[1] + ERROR_SHOWN_SECONDS else None

    def forget_error(self) -> None:
        self._error = None

    def warm_up(self, snapshot: Snapshot) -> None:
        """So that the first search does not have to."""
        load_sdk()
        allowed = self._allowed_roots(snapshot)
        for part in snapshot.parts:
            if part.root in allowed:
                self._tables[part.segment].load()

    def similarities(self, snapshot: Snapshot, query: str) -> Similarities | None:
        if not query.strip():
            return None
        try:
            allowed = self._allowed_roots(snapshot)
            parts = [part for part in snapshot.parts if part.root in allowed]
            if not (parts := [part for part in parts if self._tables[part.segment].load()]):
                return None
            if (vector := self._in_time(lambda: self._vector(mask(query)))) is None:
                return None
        except StorageError as error:
            self._error = str(error), time.monotonic()
            return None
        live = snapshot.live_chunks()
        embedded = [self._tables[part.segment].embedded(part.first_chunk, live) for part in parts]
        return Similarities(vector, embedded)

    def rerank(
        self, snapshot: Snapshot, query: str, chunks: Sequence[int]
    ) -> NDArray[np.float32] | None:
        if not (self._settings.rerank_model and query.strip()):
            return None
        try:
            held = {root: self._past.held(root) for root in self._allowed_roots(snapshot)}
        except StorageError:
            return None
        texts = {}
        for position, number in enumerate(chunks):
            file = snapshot.file_of(number)
            if file.unsaved or file.root not in held or file.path in held[file.root]:
                continue
            if document := snapshot.document(file):
                outline = snapshot.outline(file)
                chunk = outline.chunks[number - file.chunks.start]
                texts[position] = f"{file.path}\n{embedding_text(document.lines, outline, chunk)}"
        if len(texts) < 2:
            return None
        sent = list(texts.values())
        scores = self._in_time(lambda: self._voyage.rerank(mask(query), sent, REQUEST_SECONDS))
        if scores is None:
            return None
        relevance = np.full(len(chunks), np.nan, np.float32)
        relevance[list(texts)] = scores
        return relevance

    def _allowed_roots(self, snapshot: Snapshot) -> set[Path]:
        if not self._settings.voyage_api_key:
            return set()
        roots = {part.root for part in snapshot.parts}
        return {root for root in roots if self._consent.of(root).allowed}

    def _buy_vector(self, query: str) -> bytes:
        return self._voyage.embed([query], "query", REQUEST_SECONDS)[0]

    def _in_time(self, request: Callable[[], Result]) -> Result | None:
        if time.monotonic() < self._resting_until:
            return None
        load_sdk()  # A server has done this already, and a command's import is not Voyage's delay.
        try:
            result = in_background(request).result(self._settings.voyage_deadline_seconds)
        except TimeoutError:
            self._resting_until = time.monotonic() + REST_SECONDS
            late = "Voyage did not answer a query in time (voyageDeadlineSeconds)."
            self._error = late, time.monotonic()
        except FootnoteError as error:
            self._error = str(error), time.monotonic()
        else:
            self._error = None
            return result
        return None
