"""What a server works out before it is asked, so that questions need not wait for git."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from footnote.base.background import in_background
from footnote.base.errors import FootnoteError
from footnote.base.settings import Settings
from footnote.context.place import Place, select
from footnote.index.live import Index

log = logging.getLogger(__name__)

# Messages wait this long, so that a first search has the machine to itself.
PAUSE_SECONDS = 1.0
# Even a look at what is known would slow the question that prompts it.
AGAIN_SECONDS = 30
MOST_WAITING = 4


class Ahead:
    """One job at a time, the latest first. `current` gives what the engine holds by then."""

    def __init__(self, current: Callable[[], tuple[Index, Settings]]) -> None:
        self._current = current
        self._files: deque[str] = deque(maxlen=MOST_WAITING)
        self._asked: dict[str, float] = {}
        self._wants_messages = self._is_working = False
        self._lock, self._closed = threading.Lock(), threading.Event()

    def trace(self, uri: str) -> None:
        with self._lock:
            now = time.monotonic()
            self._asked = {u: at for u, at in self._asked.items() if now - at < AGAIN_SECONDS}
            if uri not in self._asked:
                self._asked[uri] = now
                self._files.append(uri)
                self._wake()

    def index_messages(self) -> None:
        with self._lock:
            self._wants_messages = True
            self._wake()

    def close(self) -> None:
        self._closed.set()

    def _wake(self) -> None:
        if not self._is_working and self._current()[1].git_history:
            self._is_working = True
            in_background(self._work)

    def _work(self) -> None:
        while self._waited():
            with self._lock:
                uri = self._files.pop() if self._files else None
                if not (uri or self._wants_messages):
                    self._is_working = False
                    return
                self._wants_messages &= bool(uri)
            try:
                with suppress(FootnoteError):  # Whoever asks is told.
                    self._trace(Place(uri)) if uri else self._index_messages()
            except Exception:
                log.info("Reading git's history ahead failed.", exc_info=True)

    def _waited(self) -> bool:
        self._current()[0].catch_up(None)
        return not self._closed.wait(0 if self._files else PAUSE_SECONDS)

    def _trace(self, place: Place) -> None:
        from footnote.context.history.lineage import Tracing
        from footnote.context.history.repositories import Repositories

        index, settings = self._current()
        Tracing(Repositories(index, settings), select(index, place)).found(1, None)

    def _index_messages(self) -> None:
        from footnote.context.history.repositories import Repositories
        from footnote.index.commits import update_apart

        index, settings = self._current()
        for past in Repositories(index, settings).around(index.folders):
            with suppress(FootnoteError):
                update_apart(past.store, settings.local_model)
