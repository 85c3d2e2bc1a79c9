"""Large files that have changed, such as logs. They are indexed aside, once they lie still."""

import logging
import math
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from footnote.base.text import Unreadable
from footnote.index.builder import Batch, Builder, Built
from footnote.index.workers import Workers
from footnote.languages import language_of
from footnote.workspace.files import stamp_of, status_within

log = logging.getLogger(__name__)

# A smaller file is indexed in a moment. Code is what questions are about, so more is waited for.
LARGE_BYTES = 500_000
LARGE_CODE_BYTES = 2_000_000
# How long a file must lie still. One that keeps changing must rest longer, the larger it is.
STILL_SECONDS = 1.0
SECONDS_PER_MEGABYTE = 1.0
RECENT_SECONDS = 60
GLANCE_SECONDS = 0.1

REASON = "it is large, and is indexed once it stops changing"


def is_large(path: str, size: int) -> bool:
    return size >= LARGE_BYTES and (size >= LARGE_CODE_BYTES or not language_of(path).is_source)


class Arrival(NamedTuple):
    path: str
    # Of the version that was built.
    stamp: int
    built: Built


class Backlog:
    """Each file has a thread, which ends once it has given `on_built` the file's segment."""

    def __init__(
        self, root: Path, builder: Builder, helping: bool, on_built: Callable[[Arrival], None]
    ) -> None:
        self._root, self._builder, self._helping = root, builder, helping
        self._on_built = on_built
        self._changed = threading.Condition()
        # Whether each file has changed again since it was added.
        self._restless: dict[str, bool] = {}
        self._built_at: dict[str, float] = {}
        self._one_at_a_time = threading.Lock()
        self._workers: Workers | None = None
        self._closed = threading.Event()

    def add(self, path: str) -> None:
        with self._changed:
            if path in self._restless:
                return
            self._restless[path] = False
        name = "footnote-backlog"
        threading.Thread(target=self._run, args=[path], name=name, daemon=True).start()

    def wait(self) -> None:
        """Until only files that keep changing are left."""
        with self._changed:
            self._changed.wait_for(lambda: all(self._restless.values()))

    def close(self) -> None:
        self._closed.set()
        if self._workers:
            self._workers.stop()

    def _run(self, path: str) -> None:
        arrivals: list[Arrival] = []
        try:
            stamp = self._stamp_when_still(path)
            with self._one_at_a_time:
                self._workers = Workers(self._builder, self._helping)
                if not self._closed.is_set():
                    batch = Batch(self._root, [(path, stamp)], is_edit=True)
                    arrivals += (Arrival(path, stamp, b) for b in self._workers.build([batch]))
        except Unreadable:
            pass  # It has gone, which the folder's next scan finds.
        except Exception:
            log.warning("Indexing %s failed. Reindex to try again.", path, exc_info=True)
        # In one step: the folder may add the file again at once, and `wait` must not end early.
        with self._changed:
            del self._restless[path]
            self._built_at[path] = time.monotonic()
            for arrival in arrivals:
                self._on_built(arrival)
            self._changed.notify_all()

    def _stamp_when_still(self, path: str) -> int:
        seen = status_within(self._root, path)
        long_rest = STILL_SECONDS + SECONDS_PER_MEGABYTE * seen.st_size / 1e6
        is_recent = time.monotonic() - self._built_at.get(path, -math.inf) < RECENT_SECONDS
        age = max(0.0, time.time() - seen.st_mtime)
        due = time.monotonic() + (long_rest if is_recent else STILL_SECONDS) - age
        while time.monotonic() < due and not self._closed.wait(GLANCE_SECONDS):
            now = status_within(self._root, path)
            if (now.st_mtime_ns, now.st_size) != (seen.st_mtime_ns, seen.st_size):
                seen, due = now, time.monotonic() + long_rest
                self._note(path, is_restless=True)
        self._note(path, is_restless=False)
        return stamp_of(seen)

    def _note(self, path: str, is_restless: bool) -> None:
        with self._changed:
            self._restless[path] = is_restless
            self._changed.notify_all()
