"""Keeps one workspace folder's index equal to its saved files, on a thread of its own."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from footnote.base import storage
from footnote.base.background import in_background
from footnote.base.errors import FootnoteError
from footnote.base.interpreter import release_memory
from footnote.base.settings import Settings
from footnote.index import backlog, cache
from footnote.index.backlog import Arrival, Backlog
from footnote.index.builder import Batch, Builder, Built, warn_not_stored
from footnote.index.changes import Changes, batches, find_changes, scan_hinted
from footnote.index.hints import Hints, Work
from footnote.index.layers import Layers
from footnote.index.segment import Entry, merge
from footnote.index.snapshot import Layer
from footnote.index.workers import CRASHED, KILLED, Workers
from footnote.workspace.exclusion import Exclusion
from footnote.workspace.files import real_path, refusal
from footnote.workspace.recorded import record
from footnote.workspace.rules import Rules

if TYPE_CHECKING:
    from footnote.workspace.watch import Watcher

log = logging.getLogger(__name__)

# Below this, starting workers takes longer than the work.
WORKERS_FROM_BYTES = 1_000_000
# Below this, a command does a share of the work itself. A server never does: an editor is waiting.
HELPING_BYTES = 20_000_000
# A question waits for a smaller first index, which is done in a moment.
LONG_BUILD_BYTES = 4_000_000
# Events come in bursts. A question cuts this wait short.
SETTLE_SECONDS = 0.1
MOST_EDITED_FILES = 20
# For files whose workers were all killed. Each later wait is four times as long.
FIRST_RETRY_SECONDS = 2.0

Watching = Literal["events", "polling", "off"]

# Folders take turns with the machine's cores.
_WORKERS_TURN = threading.Lock()


@dataclass(frozen=True)
class FolderState:
    layers: Layers = field(default_factory=Layers)
    is_indexing: bool = True
    is_long_first_build: bool = False
    done: int = 0
    total: int = 0
    parsed: int = 0
    watching: Watching = "off"
    # Why the folder is not indexed at all.
    refusal: str | None = None
    last_error: str | None = None
    # The topmost excluded entries, by path. "" is the root.
    excluded: dict[str, Exclusion] = field(default_factory=dict)
    # What the scan passed over, such as links, and why.
    passed_over: dict[str, str] = field(default_factory=dict)
    # Large files that are out of the index until the backlog has built them.
    lagging: frozenset[str] = frozenset()
    # The record of the rules that all of these files were chosen by.
    rules: bytes | None = None


class FolderIndex:
    def __init__(
        self,
        root: Path,
        settings: Settings,
        builder: Builder,
        watch: bool,
        on_change: Callable[[], None],
        on_rules: Callable[[Path, bytes], None],
    ) -> None:
        self.root, self.real_root = root, real_path(root)
        self.rules = Rules(root, settings.include)
        self.state = FolderState()
        self.may_be_read = refusal(root) is None
        self.rules_loaded = 0
        self.watcher: Watcher | None = None
        self._settings, self._builder, self._watch = settings, builder, watch
        self._on_change, self._on_rules = on_change, on_rules
        self._hints = Hints()
        self._has_base = self._has_freed_memory = False
        self._workers: Workers | None = None
        self._backlog = Backlog(root, builder, not watch, self._hints.add_arrival)
        self._retry_seconds = FIRST_RETRY_SECONDS
        self._thread = threading.Thread(target=self._run, name="footnote-index", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        self._hints.close()
        self._backlog.close()
        if self._workers:
            self._workers.stop()

    def hint(self, path: str, distrust_stamps: bool = False) -> None:
        """Something at or below this path may have changed."""
        self._hints.add(path, distrust_stamps)

    def catch_up(self, patience: float | None) -> bool:
        """Wait for every change made so far.

        With a patience, never wait for a long first build or for the backlog.
        """
        if self.watcher:
            self.watcher.flush()
        if self.state.layers.is_cut_short():
            self.hint("")
        if patience is None:
            self._hints.wait_until_handled(None, lambda: False)
            self._backlog.wait()
        return self._hints.wait_until_handled(
            patience, lambda: patience is not None and self.state.is_long_first_build
        )

    def _set(self, state: FolderState) -> None:
        self.state = replace(state, watching=self._watching())
        self._on_change()
        self._hints.wake()

    def _watching(self) -> Watching:
        return self.watcher.mode if self.watcher else "off"

    def _run(self) -> None:
        settle = SETTLE_SECONDS
        while work := self._hints.take(settle):
            started = time.monotonic()
            with self._reporting_failure():
                self._update(work)
            if self.state.is_indexing or self.state.watching != self._watching():
                self._set(replace(self.state, is_indexing=False, is_long_first_build=False))
            self._hints.mark_handled()
            # A large file that never stops changing must not take a whole core.
            settle = max(SETTLE_SECONDS, min(2.0, 4 * (time.monotonic() - started)))
            with self._reporting_failure():
                self._tidy()
            if self._has_freed_memory:
                self._has_freed_memory = False
                release_memory()
        if self.watcher:
            self.watcher.close()

    @contextmanager
    def _reporting_failure(self) -> Iterator[None]:
        try:
            yield
        except FootnoteError as error:
            self._has_base = False
            self._set(FolderState(is_indexing=False, refusal=str(error)))
        except Exception as error:
            log.info("Indexing failed.", exc_info=True)
            log.warning("Indexing %s failed (%r). Reindex to try again.", self.root, error)
            self._set(replace(self.state, last_error=f"Indexing failed: {error!r}"))

    def _update(self, work: Work) -> None:
        hints = work.paths
        if self.state.layers.is_cut_short():
            self._has_base = False
            self._set(FolderState())
        is_new = not self._has_base and not self.state.refusal
        if is_new or "" in hints or any(map(self.rules.is_rule_file, hints)):
            if reason := refusal(self.root):
                raise FootnoteError(reason)
            self._start_watching()
            self.rules.reload()
            self.may_be_read, self.rules_loaded = True, self.rules_loaded + 1
            hints = hints | {""}
        elif self.state.refusal:
            return
        # A stored base may hold files that are excluded by now, so it stays unpublished. Its
        # checksum is worked out on another core during the scan.
        loading = None if self._has_base else in_background(self._load_base)
        try:
            on_folder = self.watcher.watch_folder if self.watcher else None
            scans = scan_hinted(self.rules, hints, self._settings, on_folder)
        finally:
            layers = loading.result() if loading else self.state.layers
        with ExitStack() as first_build:
            if not self._has_base:
                first_build.enter_context(self._build_lock())
                layers = self._load_base()
            changes = find_changes(
                self.root, scans, layers, hints, work.distrust_stamps, self._settings
            )
            # Only a scan of a folder can have read other rules.
            rules = self.state.rules if hints <= changes.files.keys() else record(self.rules)
            if rules and rules != self.state.rules:
                self._on_rules(self.root, rules)
            self._apply(self._with_backlog(layers, changes, work.arrivals), changes, rules)
            is_large = changes.size >= WORKERS_FROM_BYTES or not self._watch
            if not self._has_base or (is_large and self.state.layers.has_outgrown_base()):
                self._write_base()

    def _start_watching(self) -> None:
        if self._watch and not self.watcher:
            from footnote.workspace.watch import Watcher

            watcher = Watcher(self.rules, self.hint)
            watcher.start()
            self.watcher = watcher

    def _base(self) -> cache.Base:
        return cache.Base(self.root, repr(self._builder.recipe), self._builder.recipe.extractor)

    def _load_base(self) -> Layers:
        segment = self._base().load()
        self._has_base = segment is not None
        return Layers((Layer.of(segment),)) if segment else self.state.layers

    @contextmanager
    def _build_lock(self) -> Iterator[None]:
        """Lets a second window wait for the first one's build instead of repeating it."""
        with ExitStack() as held:
            # Without the lock, the worst outcome is that the work is done twice.
            with suppress(OSError):
                lock = storage.file_lock(self._base().lock_file)
                for attempt in range(cache.BUILD_WAIT_SECONDS):
                    with suppress(TimeoutError):
                        held.enter_context(lock.acquire(timeout=1))
                        break
                    if self._hints.is_closed:
                        break
                    if attempt == 4:
                        self._set(replace(self.state, is_long_first_build=True))
            yield

    def _with_backlog(
        self, layers: Layers, changes: Changes, arrivals: list[Arrival]
    ) -> FolderState:
        """Takes in the large files that are built and unchanged since, and puts the rest off."""
        state = replace(self.state, layers=layers)
        lagging = {path for path in state.lagging if not changes.covers(path)}
        built = {(arrival.path, arrival.stamp): arrival.built for arrival in arrivals}
        for path, stamp in changes.large.items():
            if stamp and (path, stamp) in built:
                state = _adding(state, built[path, stamp])
                continue
            self._backlog.add(path)
            if not (reason := layers.why_skipped(path)):
                entry = Entry(path, 0, skipped=backlog.REASON)
                state = _adding(state, Built(self._builder.segment_of([entry])))
            if reason in (None, backlog.REASON):
                lagging.add(path)
        return replace(state, lagging=frozenset(lagging))

    def _apply(self, state: FolderState, changes: Changes, rules: bytes | None) -> None:
        layers = state.layers
        passed_over = {p: why for p, why in state.passed_over.items() if not changes.covers(p)}
        excluded = {p: why for p, why in state.excluded.items() if not changes.covers(p)}
        # What has ended a worker's life must not end this process's.
        is_risky = any(layers.why_skipped(path) in (CRASHED, KILLED) for path in changes.files)
        is_bulk = changes.size >= WORKERS_FROM_BYTES or is_risky
        outdated = [*changes.gone, *(changes.files if is_bulk else ())]
        state = replace(
            state,
            layers=layers.without(outdated) if outdated else layers,
            refusal=None,
            last_error=None if "" in changes.scanned else state.last_error,
            excluded=excluded | changes.excluded,
            passed_over=passed_over | changes.passed_over,
        )
        if not is_bulk:
            if changes.files:
                files = [(path, stamp) for path, (stamp, _) in changes.files.items()]
                is_edit = self._has_base and len(files) <= MOST_EDITED_FILES
                state = _adding(state, self._builder.build(Batch(self.root, files, is_edit)))
            if (state := replace(state, rules=rules)) != self.state:
                self._set(state)
            return
        is_long = not self._has_base and changes.size >= LONG_BUILD_BYTES
        self._set(replace(state, is_indexing=True, done=0, total=len(changes.files)))
        helping = not (self._watch or is_risky) and changes.size < HELPING_BYTES
        self._workers = Workers(self._builder, helping)
        with _WORKERS_TURN, closing(self._workers.build(batches(self.root, changes))) as results:
            for built in results:
                if self._hints.is_closed:
                    break
                # Questions go ahead once there is something to answer from.
                self._set(replace(_adding(self.state, built), is_long_first_build=is_long))
        self._workers = None
        if self._watch and KILLED in self.state.layers.skipped().values():
            retry = threading.Timer(self._retry_seconds, self.hint, [""])
            retry.daemon, self._retry_seconds = True, 4 * self._retry_seconds
            retry.start()
        self._set(replace(self.state, rules=rules))

    def _tidy(self) -> None:
        """Runs after waiting questions have been let go, so that a save costs only its file."""
        is_busy = self._hints.wait_for_any(SETTLE_SECONDS)
        if (is_busy and len(self.state.layers.layers) < 4) or self.state.layers.is_cut_short():
            return
        if self.state.layers.has_outgrown_base():
            self._write_base()
        elif (layers := self.state.layers.with_recent_merged()) is not self.state.layers:
            self._set(replace(self.state, layers=layers))

    def _write_base(self) -> None:
        if self._hints.is_closed or not self.state.layers.layers:
            return
        segment = merge(self.state.layers.layers)
        try:
            segment = self._base().save(segment)
            cache.prune(self._builder.records, int(self._settings.cache_megabytes * 1e6))
        except (OSError, storage.StorageError) as error:
            warn_not_stored(error)
        self._has_base = True
        self._set(replace(self.state, layers=Layers((Layer.of(segment),))))
        self._has_freed_memory = True


def _adding(state: FolderState, built: Built) -> FolderState:
    done = min(state.total, state.done + len(built.segment.paths))
    layers = state.layers.adding(built.segment)
    return replace(state, layers=layers, done=done, parsed=state.parsed + built.parsed)
