"""Which chunks have a paid vector, and those vectors in memory, one table for each segment."""

import threading
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from footnote.index.segment import Segment
from footnote.index.vectors import signs
from footnote.search.similarities import Embedded
from footnote.voyage.cache import KEY_BYTES, Hold, VectorCache, split_keys

_KEY = f"S{KEY_BYTES}"
_ROWS_PER_LOAD = 4096


class Table:
    """Segments never change, so a save costs only the look-ups for its own small segment."""

    def __init__(self, keys: NDArray[np.uint8], cache: VectorCache) -> None:
        self._keys, self._cache = np.ascontiguousarray(keys), cache
        self._stored = np.zeros(len(keys), bool)
        self._loaded = np.zeros(len(keys), bool)
        self._newest_id: int | None = None
        self._lock = threading.RLock()

    @cached_property
    def hold(self) -> Hold:
        return Hold(self._cache.model, self._keys.reshape(-1).data)

    def stored(self) -> NDArray[np.bool_]:
        """Which chunks the cache has a vector for, whichever window bought it."""
        with self._lock:
            newest_id = self._cache.newest_id()
            rows = np.flatnonzero(~self._stored)
            if newest_id != self._newest_id and len(rows):
                if self._newest_id is not None and 0 < newest_id - self._newest_id < len(rows):
                    added = np.frombuffer(self._cache.keys_after(self._newest_id), _KEY)
                    rows = rows[np.isin(self._keys[rows].view(_KEY)[:, 0], added)]
                keys = split_keys(self._keys[rows].tobytes())
                known = self._cache.known(keys) if newest_id else set()
                self._stored[rows] = [key in known for key in keys]
            self._newest_id = newest_id
            return self._stored.copy()

    def load(self) -> bool:
        """False if the cache has no vector for this segment."""
        with self._lock:
            # The first time, fetching the vectors also finds out which there are.
            first_id = self._cache.newest_id() if self._newest_id is None else None
            wanted = np.flatnonzero(~self._loaded if first_id else self.stored() & ~self._loaded)
            for start in range(0, len(wanted), _ROWS_PER_LOAD):
                rows = wanted[start : start + _ROWS_PER_LOAD]
                keys = split_keys(self._keys[rows].tobytes())
                found = self._cache.get(keys)
                self._stored[rows] = is_found = np.array([key in found for key in keys])
                data = b"".join([found.get(key, b"") for key in keys])
                matrix = np.frombuffer(data, np.int8).reshape(-1, self._cache.model.dimension)
                self._matrix[rows[is_found]] = matrix
                self._sign_columns[:, rows[is_found]] = signs(matrix).T
                self._loaded[rows] = is_found
            self._newest_id = first_id or self._newest_id
            return bool(self._loaded.any())

    def embedded(self, first_chunk: int, live: NDArray[np.bool_]) -> Embedded:
        """`live` covers all of a snapshot's chunks, where this segment's start at `first_chunk`."""
        present = self._loaded & live[first_chunk : first_chunk + len(self._keys)]
        return Embedded(first_chunk, present, self._matrix, self._sign_columns)

    @cached_property
    def _matrix(self) -> NDArray[np.int8]:
        return np.zeros((len(self._keys), self._cache.model.dimension), np.int8)

    @cached_property
    def _sign_columns(self) -> NDArray[np.uint64]:
        return np.zeros((-(-self._cache.model.dimension // 64), len(self._keys)), np.uint64)


class Tables:
    """A table lasts as long as its segment."""

    def __init__(self, cache: VectorCache) -> None:
        self.cache = cache
        self._tables: WeakKeyDictionary[Segment, Table] = WeakKeyDictionary()
        self._lock = threading.Lock()

    def __getitem__(self, segment: Segment) -> Table:
        with self._lock:
            if segment not in self._tables:
                self._tables[segment] = Table(segment.chunk_keys, self.cache)
            return self._tables[segment]
