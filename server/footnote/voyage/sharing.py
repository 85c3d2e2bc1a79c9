"""The team's vectors as a saving, never a need: when its database is down, uploads go on."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from footnote.base.errors import FootnoteError
from footnote.voyage.cache import SharedVectors, VectorCache

log = logging.getLogger(__name__)
Result = TypeVar("Result")

_VECTORS_PER_PUT = 1000


class Sharing:
    def __init__(self, shared: SharedVectors | None, cache: VectorCache) -> None:
        self._shared, self._cache, self._model = shared, cache, cache.model
        # True from a failure until the next success, so that the user is told once.
        self.is_down = False

    def known(self, keys: Sequence[bytes]) -> set[bytes]:
        return (keys and self._try(lambda shared: shared.known_vectors(self._model, keys))) or set()

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        return (keys and self._try(lambda shared: shared.get_vectors(self._model, keys))) or {}

    def put(self, vectors: Mapping[bytes, bytes]) -> None:
        self._try(lambda shared: shared.put_vectors(self._model, vectors))

    def catch_up(self, stored: Iterable[bytes]) -> None:
        """Share what was bought before the team was set up, or while its database was down."""

        def share(shared: SharedVectors) -> None:
            keys = set(stored)
            lacking = list(keys - shared.known_vectors(self._model, list(keys)))
            for start in range(0, len(lacking), _VECTORS_PER_PUT):
                vectors = self._cache.get(lacking[start : start + _VECTORS_PER_PUT])
                shared.put_vectors(self._model, vectors)

        self._try(share)

    def _try(self, work: Callable[[SharedVectors], Result]) -> Result | None:
        if self._shared is None:
            return None
        try:
            result = work(self._shared)
        except FootnoteError as error:
            if not self.is_down:
                log.warning("Vectors are not being shared with the team. %s", error)
            self.is_down = True
            return None
        self.is_down = False
        return result
