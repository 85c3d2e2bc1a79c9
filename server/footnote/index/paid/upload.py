"""Buying a workspace's missing vectors, one batch at a time."""

import threading
from collections import deque
from collections.abc import Callable
from pathlib import Path

from footnote.base.errors import FootnoteError
from footnote.base.settings import Settings
from footnote.base.storage import StorageError, file_lock
from footnote.embeddings.cache import voyage_folder
from footnote.embeddings.consent import Consent
from footnote.embeddings.pace import MOST_TEXTS, Pace
from footnote.embeddings.voyage import TooLarge, Unavailable, Voyage
from footnote.index.paid.plan import Plan, Survey, Wanted
from footnote.index.paid.sharing import Sharing
from footnote.index.paid.table import Tables
from footnote.index.record import embedding_text
from footnote.index.snapshot import Snapshot
from footnote.workspace.rules import Rules

REQUEST_SECONDS = 45

Progress = Callable[[int, int], None]


class NeedsConsent(FootnoteError):
    """The upload has stopped until the user says yes."""


class Uploader:
    def __init__(
        self,
        settings: Settings,
        saved: Callable[[], Snapshot],
        tables: Tables,
        consent: Consent,
        sharing: Sharing,
        closed: threading.Event,
    ) -> None:
        self._voyage, self._cap = Voyage(settings), settings.upload_cap_tokens
        self._saved, self._tables, self._cache = saved, tables, tables.cache
        self._consent, self._sharing, self._closed = consent, sharing, closed
        self._pace = Pace()
        self._shared_roots: set[Path] = set()
        # Bought, but the disk would not take them. They are stored before any more are bought.
        self._unstored: dict[bytes, bytes] = {}

    def survey(self, root: Path) -> Survey:
        return Survey(self._saved(), root, self._tables)

    def plan(self, root: Path, survey: Survey) -> Plan:
        shared = self._sharing.known([item.key for item in survey.wanted])
        return survey.plan(self._voyage.model, shared, self._allowance(root))

    def fill(self, root: Path, on_progress: Progress) -> None:
        """`on_progress` is called before every batch and every wait, and at the end."""
        self._check(root, 0)
        survey = self.survey(root)
        self._cache.hold(root, [self._tables[part.segment].hold for part in survey.parts])
        if survey.wanted and (plan := self.plan(root, survey)).over_cap:
            raise self._over_cap(plan.tokens)
        queue, refusal = deque(survey.wanted), None
        while queue and not self._closed.is_set():
            on_progress(survey.total - len(queue), survey.total)
            batch = self._take(queue)
            tokens = sum(item.tokens for item in batch)
            try:
                self._obtain(root, survey.snapshot, batch)
            except TooLarge as error:
                if len(batch) == 1:  # One such text must not hold up the rest.
                    refusal = error
                    continue
                self._pace.too_large(tokens)
            except Unavailable as error:
                wait = self._pace.wait_after(error, tokens)
                self._consent.set_error(root, str(error))
                on_progress(survey.total - len(queue) - len(batch), survey.total)
                self._closed.wait(wait)
            else:
                self._pace.succeeded()
                self._consent.set_error(root, None)
                continue
            queue.extendleft(reversed(batch))
        if refusal:
            raise refusal
        if not self._closed.is_set():
            self._finish(root, survey)
            on_progress(survey.total, survey.total)

    def _take(self, queue: deque[Wanted]) -> list[Wanted]:
        batch = [queue.popleft()]
        room = self._pace.batch_tokens - batch[0].tokens
        while queue and queue[0].tokens <= room and len(batch) < MOST_TEXTS:
            batch.append(queue.popleft())
            room -= batch[-1].tokens
        return batch

    def _obtain(self, root: Path, snapshot: Snapshot, batch: list[Wanted]) -> None:
        """Under a lock, so that a second window waits and then finds the vectors in the cache."""
        try:
            lock = file_lock(voyage_folder() / "buying.lock").acquire()
        except OSError as error:
            raise StorageError(f"Cannot use {voyage_folder()}: {error}.") from error
        with lock:
            self._store({})
            known = self._cache.known([item.key for item in batch])
            shared = self._sharing.get([item.key for item in batch if item.key not in known])
            self._store(shared)
            batch = [item for item in batch if item.key not in known and item.key not in shared]
            texts = self._texts(root, snapshot, batch)
            if not texts or self._closed.is_set():
                return
            tokens = sum(item.tokens for item in texts)
            self._check(root, tokens)
            vectors = self._voyage.embed(list(texts.values()), "document", REQUEST_SECONDS)
            bought = {item.key: vector for item, vector in zip(texts, vectors, strict=True)}
            self._store(bought)
            self._consent.spend(root, tokens)
        self._sharing.put(bought)

    def _texts(self, root: Path, snapshot: Snapshot, batch: list[Wanted]) -> dict[Wanted, str]:
        """Leaves out files that have changed, gone or been ignored since the survey."""
        # The rules are read afresh: the index may lag behind them, and a command watches nothing.
        now, rules, texts = self._saved(), Rules(root), {}
        for item in batch:
            file = snapshot.file_of(item.chunk)
            is_current = any((f.root, f.digest) == (root, file.digest) for f in now.find(file.path))
            if not is_current or rules.exclusion(file.path):
                continue
            if document := snapshot.document(file):
                outline = snapshot.outline(file)
                chunk = outline.chunks[item.chunk - file.chunks.start]
                texts[item] = embedding_text(document.lines, outline, chunk)
        return texts

    def _store(self, vectors: dict[bytes, bytes]) -> None:
        self._unstored |= vectors
        self._cache.put(self._unstored)
        self._unstored = {}

    def _finish(self, root: Path, survey: Survey) -> None:
        self._consent.settle(root)
        self._consent.set_error(root, None)
        self._cache.trim()
        if root not in self._shared_roots:
            self._sharing.catch_up(key for _, key in survey.stored())
            self._shared_roots.add(root)
        if self._sharing.is_down:
            self._shared_roots.clear()

    def _allowance(self, root: Path) -> int:
        """Every upload since the last yes counts, so many small ones cannot pass the cap."""
        return self._cap - self._consent.of(root).unasked_tokens

    def _check(self, root: Path, tokens: int) -> None:
        if not self._consent.of(root).allowed:
            raise NeedsConsent(f"{root} may not be sent to Voyage. `footnote index` allows it.")
        if tokens > max(0, self._allowance(root)):
            raise self._over_cap(tokens)

    def _over_cap(self, tokens: int) -> NeedsConsent:
        return NeedsConsent(
            f"About {tokens:,} more tokens would pass the cap of {self._cap:,} (uploadCapTokens). "
            "See them with `footnote index --dry-run`, and send them with `footnote index --yes`."
        )
