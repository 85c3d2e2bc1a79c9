"""Keeps a server's Voyage vectors current, on a thread of its own."""

import logging
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from pathlib import Path

from footnote.base.background import in_background
from footnote.base.errors import FootnoteError
from footnote.base.storage import StorageError
from footnote.index.live import Index
from footnote.voyage.client import Unavailable
from footnote.voyage.consent import ConsentStore
from footnote.voyage.monitor import Monitor
from footnote.voyage.query import Querier
from footnote.voyage.upload import NeedsConsent, Uploader

log = logging.getLogger(__name__)

# How soon a decision made in another window, or on the command line, shows in this one.
POLL_SECONDS = 1.0
OUTAGE_RETRY_SECONDS = 20
# A reply that cannot be used is billed all the same, so saves must not ask for it again and again.
FAILURE_RETRY_SECONDS = 600
# Enough for a reply that is on its way to be stored, and no more.
CLOSING_SECONDS = 1.0


class Keeper:
    def __init__(
        self,
        index: Callable[[], Index],
        consent: ConsentStore,
        uploader: Uploader,
        querier: Querier,
        monitor: Monitor,
    ) -> None:
        self._index, self._consent = index, consent
        self._uploader, self._querier, self._monitor = uploader, querier, monitor
        self._changed, self._starting = threading.Event(), threading.Lock()
        self._decisions: dict[Path, int] = {}
        self._retry_at: dict[Path, float] = {}
        self._thread: Future[None] | None = None

    def start(self) -> None:
        with self._starting:
            self._thread = self._thread or in_background(self._run)
        self.wake()

    def wake(self) -> None:
        self._changed.set()

    def join(self) -> None:
        """Call once the uploader is closed."""
        self.wake()
        if self._thread:
            wait([self._thread], CLOSING_SECONDS)

    def _run(self) -> None:
        while not self._uploader.closed.is_set():
            if has_changed := self._changed.is_set():
                self._changed.clear()
            folders = self._index().folders
            due = [root for root in folders if self._is_due(root) or has_changed]
            # Each folder's state shows before any one's long upload begins.
            self._monitor.update(*(root for root in due if not self._monitor.knows(root)))
            is_indexing = any(folder.state.is_indexing for folder in folders.values())
            for root in due:
                self._keep(root, may_upload=not is_indexing and root not in self._retry_at)
            self._changed.wait(POLL_SECONDS)

    def _is_due(self, root: Path) -> bool:
        """A rest after a failure ends with its time, or with a new decision."""
        before = self._decisions.get(root)
        with suppress(StorageError):
            self._decisions[root] = self._consent.of(root).decisions
        has_rested = self._retry_at.get(root, math.inf) < time.monotonic()
        if is_due := has_rested or before != self._decisions.get(root):
            self._retry_at.pop(root, None)
            self._monitor.forget_errors(root)
        return is_due

    def _keep(self, root: Path, may_upload: bool) -> None:
        try:
            if may_upload:
                self._upload(root)
            if self._monitor.update(root, ask=True).done and may_upload:
                self._querier.warm_up(self._index().saved())
        except Exception as error:
            if not isinstance(error, FootnoteError):
                log.info("The upload failed.", exc_info=True)
            rest = OUTAGE_RETRY_SECONDS if isinstance(error, Unavailable) else FAILURE_RETRY_SECONDS
            self._retry_at[root] = time.monotonic() + rest
            self._monitor.failures[root] = str(error)
            self._monitor.update(root)

    def _upload(self, root: Path) -> None:
        def on_progress(done: int, total: int) -> None:
            if done < total:
                self._monitor.progress[root] = done, total
                self._monitor.update(root)

        try:
            with suppress(NeedsConsent):
                self._uploader.fill(root, on_progress)
        finally:
            self._monitor.progress.pop(root, None)
