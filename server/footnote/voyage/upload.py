"""Buying a workspace's missing vectors, one batch at a time."""

import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from itertools import groupby
from pathlib import Path

from footnote.base.errors import FootnoteError
from footnote.base.settings import Settings
from footnote.base.storage import StorageError, file_lock
from footnote.evidence import gate
from footnote.index.live import Index
from footnote.index.record import embedding_text
from footnote.index.snapshot import Snapshot
from footnote.voyage.cache import voyage_folder
from footnote.voyage.client import TooLarge, Unavailable, Voyage
from footnote.voyage.consent import ConsentStore
from footnote.voyage.held import PastRules
from footnote.voyage.pace import MOST_TEXTS, Pace
from footnote.voyage.plan import Planner, Survey, Wanted
from footnote.voyage.sharing import Sharing
from footnote.voyage.table import Tables
from footnote.workspace.recorded import record

REQUEST_SECONDS = 45

Progress = Callable[[int, int], None]


class NeedsConsent(FootnoteError):
    """The upload has stopped until the user says yes."""


class Uploader:
    def __init__(
        self,
        settings: Settings,
        index: Callable[[], Index],
        tables: Tables,
        consent: ConsentStore,
        past: PastRules,
        sharing: Sharing,
        planner: Planner,
    ) -> None:
        self._voyage, self._cap = Voyage(settings), settings.upload_cap_tokens
        self._index, self._tables, self._cache = index, tables, tables.cache
        self._consent, self._past, self._sharing, self._planner = consent, past, sharing, planner
        self.closed = threading.Event()
        self._pace = Pace()
        self._shared_roots: set[Path] = set()
        # Bought, but the disk would not take them. They are stored before any more are bought.
        self._unstored: dict[bytes, bytes] = {}

    def fill(self, root: Path, on_progress: Progress) -> None:
        """`on_progress` is called before every batch and every wait, and at the end."""
        try:
            self._fill(root, on_progress)
        except FootnoteError as error:
            if not isinstance(error, NeedsConsent):
                with suppress(StorageError):
                    self._consent.set_error(root, str(error))
            raise

    def _fill(self, root: Path, on_progress: Progress) -> None:
        self._check(root, 0)
        gate.check()  # What the index found clean is not masked again.
        survey = self._planner.survey(root)
        self._cache.hold(root, [self._tables[part.segment].hold for part in survey.parts])
        if self._planner.is_over_cap(survey):
            raise self._over_cap(sum(item.tokens for item in survey.wanted))
        queue, refusal = deque(survey.wanted), None
        while queue and not self.closed.is_set():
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
                self.closed.wait(wait)
            else:
                self._pace.succeeded()
                self._consent.set_error(root, None)
                continue
            queue.extendleft(reversed(batch))
        if refusal:
            raise refusal
        if not self.closed.is_set():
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
            texts = self._texts(root, snapshot, [item for item in batch if item.key not in known])
            self._store(shared := self._sharing.get([item.key for item in texts]))
            texts = {item: text for item, text in texts.items() if item.key not in shared}
            if not texts or self.closed.is_set():
                return
            tokens = sum(item.tokens for item in texts)
            self._check(root, tokens)
            vectors = self._voyage.embed(list(texts.values()), "document", REQUEST_SECONDS)
            bought = {item.key: vector for item, vector in zip(texts, vectors, strict=True)}
            self._store(bought)
            self._consent.spend(root, tokens)
        self._sharing.put(bought)

    def _texts(self, root: Path, snapshot: Snapshot, batch: list[Wanted]) -> dict[Wanted, str]:
        """Leaves out files that have changed, gone or been excluded since the survey."""
        # The rules are read afresh: the index may lag behind them, and a command watches nothing.
        if not (folder := self._index().folders.get(root)):
            return {}
        now, rules, held = self._index().saved(), folder.rules.fresh(), self._past.held(root)
        texts, is_any_excluded = {}, False
        for file, items in groupby(batch, lambda item: snapshot.file_of(item.chunk)):
            is_current = any((f.root, f.digest) == (root, file.digest) for f in now.find(file.path))
            if rules.exclusion(file.path):
                is_any_excluded = True
            elif is_current and file.path not in held and (document := snapshot.document(file)):
                outline = snapshot.outline(file)
                for item in items:
                    chunk = outline.chunks[item.chunk - file.chunks.start]
                    texts[item] = embedding_text(document.lines, outline, chunk)
        if is_any_excluded:
            self._past.remember(root, record(rules))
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

    def _check(self, root: Path, tokens: int) -> None:
        if not self._consent.of(root).allowed:
            raise NeedsConsent(f"{root} may not be sent to Voyage. `footnote index` allows it.")
        if tokens > self._planner.allowance(root):
            raise self._over_cap(tokens)

    def _over_cap(self, tokens: int) -> NeedsConsent:
        return NeedsConsent(
            f"About {tokens:,} more tokens would pass the cap of {self._cap:,} (uploadCapTokens). "
            "See them with `footnote index --dry-run`, and send them with `footnote index --yes`."
        )
