"""Voyage vectors: a second layer over the local index, for the workspaces that the user allows."""

import logging
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from footnote.base.background import in_background
from footnote.base.errors import FootnoteError
from footnote.base.settings import Settings
from footnote.base.storage import StorageError
from footnote.embeddings.cache import SharedVectors, VectorCache, clear_vectors
from footnote.embeddings.consent import Consent
from footnote.embeddings.models import Model
from footnote.embeddings.voyage import Unavailable, load_sdk
from footnote.index.paid.plan import Folder, Plan
from footnote.index.paid.query import Querier
from footnote.index.paid.sharing import Sharing
from footnote.index.paid.table import Tables
from footnote.index.paid.transfer import export_vectors, import_vectors
from footnote.index.paid.upload import NeedsConsent, Progress, Uploader
from footnote.index.snapshot import Snapshot

__all__ = ["Folder", "PaidVectors", "Plan", "VoyageStatus", "clear_vectors"]

log = logging.getLogger(__name__)

OUTAGE_RETRY_SECONDS = 20
# A reply that cannot be used is billed all the same, so saves must not ask for it again and again.
FAILURE_RETRY_SECONDS = 600
# Enough for a reply that is on its way to be stored, and no more.
CLOSING_SECONDS = 1.0

# The most urgent first.
State = Literal["error", "embedding", "asking", "incomplete", "ready", "declined", "off"]


@dataclass(frozen=True)
class VoyageStatus:
    """`done` and `total` count the chunks of the folders that may be sent."""

    state: State
    model: str
    done: int = 0
    total: int = 0
    error: str | None = None


class PaidVectors:
    """Without a key it sends nothing, and only plans, exports and imports."""

    def __init__(
        self,
        settings: Settings,
        saved: Callable[[], Snapshot],
        shared: SharedVectors | None = None,
        on_change: Callable[[], None] = lambda: None,
    ) -> None:
        self._has_key, self._model = bool(settings.voyage_api_key), settings.embedding_model
        self._saved, self._on_change = saved, on_change
        self._cache = VectorCache(Model(self._model), int(settings.cache_megabytes * 1_000_000))
        self._tables, self._consent = Tables(self._cache), Consent()
        self._wake, self._retry, self._closed = (threading.Event() for _ in range(3))
        sharing = Sharing(shared, self._cache)
        self._uploader = Uploader(
            settings, saved, self._tables, self._consent, sharing, self._closed
        )
        self._querier = Querier(settings, self._tables, self._consent)
        self._statuses: dict[Path, VoyageStatus] = {}
        self._questions: dict[Path, Plan] = {}
        self._lock = threading.Lock()
        self._worker: Future[None] | None = None

    # Searching

    def similarities(self, snapshot: Snapshot, query: str) -> NDArray[np.float32] | None:
        return self._querier.similarities(snapshot, query)

    def rerank(
        self, snapshot: Snapshot, query: str, chunks: Sequence[int]
    ) -> NDArray[np.float32] | None:
        return self._querier.rerank(snapshot, query, chunks)

    # Consent

    def plan(self, root: Path) -> Plan:
        return self._uploader.plan(root, self._uploader.survey(root))

    def consent(self, root: Path) -> bool | None:
        return self._consent.of(root).allowed

    def set_consent(self, root: Path, allow: bool, plan: Plan | None = None) -> None:
        """`plan` is what the user was shown. That much may be sent, even above the cap."""
        with self._lock:
            self._consent.decide(root, allow, plan.tokens if plan else 0)
            self._questions.pop(root, None)
            self._statuses.pop(root, None)
        self._retry.set()
        self._wake.set()

    def pending(self) -> list[tuple[Path, Plan]]:
        """What to put to the user now."""
        with self._lock:
            return list(self._questions.items())

    # Uploading

    def refresh(self) -> None:
        """The saved snapshot has changed: bring the vectors up to date, in the background."""
        with self._lock:
            if self._has_key and not self._worker:
                self._worker = in_background(self._keep_current)
        self._wake.set()

    def fill(self, root: Path, on_progress: Progress = lambda done, total: None) -> None:
        """Return when every chunk has its vector, or on `close`. A failure keeps the progress."""
        if not self._has_key:
            return
        upload = in_background(lambda: self._fill(root, on_progress))
        while not self._closed.is_set():
            if wait([upload], 0.1).done:
                return upload.result()

    def export(self, root: Path, file: Path) -> int:
        return export_vectors(self._uploader.survey(root), self._cache, file)

    def import_(self, file: Path) -> int:
        return import_vectors(self._saved(), self._cache, file)

    def status(self) -> VoyageStatus:
        """Of all folders together. Once `refresh` has been called, only the worker counts."""
        if not self._has_key:
            return VoyageStatus("off", self._model)
        found = [
            self._statuses.get(root) or self._measure(root, count=not self._worker)
            for root in self._roots()
        ]
        return VoyageStatus(
            min(
                (status.state for status in found), key=get_args(State).index, default="incomplete"
            ),
            self._model,
            sum(status.done for status in found),
            sum(status.total for status in found),
            next((status.error for status in found if status.error), self._querier.error),
        )

    def close(self) -> None:
        for event in (self._closed, self._retry, self._wake):
            event.set()
        if self._worker:
            wait([self._worker], CLOSING_SECONDS)
        self._cache.close()
        self._consent.close()

    def _roots(self) -> list[Path]:
        return list(dict.fromkeys(part.root for part in self._saved().parts))

    def _fill(self, root: Path, on_progress: Progress) -> None:
        try:
            self._uploader.fill(root, on_progress)
        except NeedsConsent:
            raise
        except FootnoteError as error:
            with suppress(StorageError):
                self._consent.set_error(root, str(error))
            raise

    def _measure(self, root: Path, count: bool = True) -> VoyageStatus:
        try:
            allowed, _, error = self._consent.of(root)
            if not allowed:
                return VoyageStatus("asking" if allowed is None else "declined", self._model)
            if not count:
                return VoyageStatus("incomplete", self._model)
            survey = self._uploader.survey(root)
        except StorageError as failure:
            return VoyageStatus("error", self._model, error=str(failure))
        done = survey.total - len(survey.wanted)
        if not survey.wanted:
            return VoyageStatus("ready", self._model, done, survey.total)
        return VoyageStatus(
            "error" if error else "incomplete", self._model, done, survey.total, error
        )

    # The background worker

    def _keep_current(self) -> None:
        while self._wake.wait() and not self._closed.is_set():
            self._wake.clear()
            self._retry.clear()
            roots = self._roots()
            with self._lock:
                self._questions = {r: plan for r, plan in self._questions.items() if r in roots}
            if rest := max(map(self._update, roots), default=0):
                self._retry.wait(0 if self._closed.is_set() else rest)
                self._wake.set()

    def _update(self, root: Path) -> float:
        """Seconds to rest before trying again, or 0 if there is no need."""

        def on_progress(done: int, total: int) -> None:
            self._drop_question(root)
            if done < total:
                error = self._consent.of(root).error
                self._report(root, VoyageStatus("embedding", self._model, done, total, error))

        try:
            try:
                self._fill(root, on_progress)
            except NeedsConsent:
                self._prepare_question(root)
            status = self._measure(root)
            self._report(
                root, replace(status, state="asking") if root in self._questions else status
            )
            if status.done:
                self._warm_up(root)
        except Exception as error:
            if not isinstance(error, FootnoteError):
                log.info("The upload failed.", exc_info=True)
            self._report(root, replace(self._measure(root), state="error", error=str(error)))
            return OUTAGE_RETRY_SECONDS if isinstance(error, Unavailable) else FAILURE_RETRY_SECONDS
        return 0

    def _prepare_question(self, root: Path) -> None:
        standing = self._consent.of(root)
        if standing.allowed is False:  # Perhaps in another window.
            return self._drop_question(root)
        # A question keeps its first plan, so that saves cost little while it waits.
        if root in self._questions:
            return
        survey = self._uploader.survey(root)
        plan = self._uploader.plan(root, survey)
        # A yes may have come since the upload stopped, or while the plan was made.
        is_open = standing.allowed is None or plan.over_cap
        with self._lock:
            if survey.total and is_open and self._consent.of(root) == standing:
                self._questions[root] = plan

    def _drop_question(self, root: Path) -> None:
        with self._lock:
            self._questions.pop(root, None)

    def _warm_up(self, root: Path) -> None:
        """So that the first search does not have to."""
        load_sdk()
        for part in self._saved().parts:
            if part.root == root:
                self._tables[part.segment].load()

    def _report(self, root: Path, status: VoyageStatus) -> None:
        if status != self._statuses.get(root) or root in self._questions:
            self._statuses[root] = status
            self._on_change()
