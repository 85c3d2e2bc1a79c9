"""The text behind a snapshot, read from the disk and checked against its hash."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Generic, TypeVar

from footnote.base.text import Unreadable, digest
from footnote.base.uris import uri_below
from footnote.evidence.document import Document
from footnote.syntax.outline import Outline
from footnote.workspace.files import stamp_of, status_within

CACHED_CHARACTERS = 3_000_000
CACHED_DEFINITIONS = 30_000

Value = TypeVar("Value")

_stale: ContextVar[set[str] | None] = ContextVar("stale", default=None)


@contextmanager
def noticing_stale() -> Iterator[set[str]]:
    """Collects the paths that this thread could not read as its snapshot has them."""
    token = _stale.set(paths := set[str]())
    try:
        yield paths
    finally:
        _stale.reset(token)


class RecentlyUsed(Generic[Value]):
    """Keeps the latest values up to a total weight, where `lru_cache` would count them."""

    def __init__(self, capacity: int) -> None:
        self._room = capacity
        self._values: OrderedDict[Hashable, tuple[Value, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Value | None:
        with self._lock:
            if key not in self._values:
                return None
            self._values.move_to_end(key)
            return self._values[key][0]

    def put(self, key: Hashable, value: Value, weight: int) -> Value:
        with self._lock:
            if key not in self._values:
                self._values[key] = value, weight
                self._room -= weight
            while self._room < 0 and len(self._values) > 1:
                self._room += self._values.popitem(last=False)[1][1]
        return value


class Documents:
    """`on_stale` hears of each file that has changed without the index knowing."""

    def __init__(
        self, read: Callable[[Path, str], str], on_stale: Callable[[Path, str], None]
    ) -> None:
        self._read, self._on_stale = read, on_stale
        self._documents: RecentlyUsed[Document] = RecentlyUsed(CACHED_CHARACTERS)
        self._outlines: RecentlyUsed[Outline] = RecentlyUsed(CACHED_DEFINITIONS)

    def read(self, root: Path, path: str, expected: bytes, is_clean: bool) -> Document | None:
        try:
            # A change may have come with no event, so only its stamp vouches for a kept text.
            key = root, path, expected, (stamp := stamp_of(status_within(root, path)))
            if stamp and (document := self._documents.get(key)):
                return document
            text = self._read(root, path)
        except Unreadable:
            text = None
        if text is None or digest(text) != expected:
            self._on_stale(root, path)
            if (noticed := _stale.get()) is not None:
                noticed.add(path)
            return None
        document = Document(uri_below(root, path), path, text, known_clean=is_clean)
        return self._documents.put(key, document, len(text) + 1000)

    def outline(self, path: str, version: bytes, load: Callable[[], Outline]) -> Outline:
        if outline := self._outlines.get((path, version)):
            return outline
        outline = load()
        weight = len(outline.definitions) + len(outline.chunks) + 1
        return self._outlines.put((path, version), outline, weight)
