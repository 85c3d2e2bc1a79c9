"""How near a query's paid vector is to the chunks'. Only the few that matter are worked out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from footnote.index.vectors import signs

# The nearest chunks are sought among this many, which the vectors' signs choose.
SHORTLIST = 1000
# So that the rows, once they are floats, stay in the processor's cache.
_ROWS_PER_PRODUCT = 128


class Embedded(NamedTuple):
    """The vectors of one segment's chunks, of which only those `present` count."""

    first_chunk: int
    present: NDArray[np.bool_]
    vectors: NDArray[np.int8]
    # The transpose of what `signs` gives.
    sign_columns: NDArray[np.uint64]


class Similarities:
    def __init__(self, query: bytes, parts: Sequence[Embedded]) -> None:
        self._parts = parts
        vector = np.frombuffer(query, np.int8).astype(np.float32)
        self._unit = vector / max(float(np.linalg.norm(vector)), 1)
        # The sign of a small component is mostly noise.
        is_large = np.abs(vector) >= max(float(np.median(np.abs(vector))), 1)
        self._signs, self._telling = signs(np.stack([vector > 0, is_large]).astype(np.int8))

    def of(self, chunks: NDArray[np.intp]) -> NDArray[np.float32]:
        """The cosine of each of these chunks, or NaN where it has no vector."""
        cosines = np.full(len(chunks), np.nan, np.float32)
        for first, present, vectors, _ in self._parts:
            places = np.flatnonzero((first <= chunks) & (chunks < first + len(present)))
            places = places[present[chunks[places] - first]]
            for start in range(0, len(places), _ROWS_PER_PRODUCT):
                some = places[start : start + _ROWS_PER_PRODUCT]
                rows = vectors.take(chunks[some] - first, axis=0).astype(np.float32)
                cosines[some] = rows @ self._unit / np.maximum(np.sqrt(np.vecdot(rows, rows)), 1)
        return cosines

    def leading(self, among: NDArray[np.bool_]) -> NDArray[np.float32]:
        """For each chunk: its cosine if it may be one of the nearest `among`, else -inf or NaN."""
        cosines = np.full(len(among), np.nan, np.float32)
        differing = np.zeros(len(among), np.uint16)
        for first, present, _, columns in self._parts:
            within = slice(first, first + len(present))
            cosines[within][present] = -np.inf
            for column, word, telling in zip(columns, self._signs, self._telling, strict=True):
                differing[within] += np.bitwise_count((column ^ word) & telling)
        chunks = np.flatnonzero(among & ~np.isnan(cosines))
        if len(chunks) > SHORTLIST:
            chunks = chunks[np.argpartition(differing[chunks], SHORTLIST)[:SHORTLIST]]
        cosines[chunks] = self.of(chunks)
        return cosines
