"""Scoring chunks against a query."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from footnote.index.postings import COUNT, NAME
from footnote.index.snapshot import Snapshot
from footnote.index.words import Lexicon


class Ranked(NamedTuple):
    """Candidates in the order of their chunk numbers, as parallel arrays."""

    chunks: NDArray[np.intp]
    files: NDArray[np.intp]
    rows: NDArray[np.void]
    scores: NDArray[np.floating]


def rank(
    snapshot: Snapshot,
    lexicon: Lexicon,
    query: str,
    allowed: NDArray[np.bool_] | None,
    extra: NDArray[np.intp],
    for_context: bool,
) -> Ranked:
    terms = np.unique(lexicon.scan(query).terms)
    hits = snapshot.chunk_hits(terms)
    idf = np.log(
        1 + snapshot.live_chunk_count / (1 + np.bincount(hits.terms, minlength=len(terms)))
    )
    counts = (hits.how & COUNT) + 3.0 * (hits.how & NAME > 0)
    scores = np.bincount(hits.owners, idf[hits.terms] * counts / (counts + 1), snapshot.chunk_count)
    if allowed is not None:
        scores = scores * allowed
    best = np.argsort(-scores)[:200]
    chunks = np.union1d(best[scores[best] > 0], extra)
    files = snapshot.file_of_chunk[chunks].astype(np.intp)
    return Ranked(chunks, files, snapshot.chunk_rows("chunks", chunks), scores[chunks])
