"""From scored chunks to the lines worth showing."""

import numpy as np

from footnote.index.snapshot import Snapshot
from footnote.retrieval.ranking import Ranked

# A file's number, first and last line, and the index of the definition there or -1.
Span = tuple[int, int, int, int]


def search_spans(snapshot: Snapshot, ranked: Ranked, limit: int) -> list[Span]:
    best = np.argsort(-ranked.scores)[:limit]
    rows = ranked.rows[best]
    columns = ranked.files[best], rows["start"], rows["end"], rows["definition"]
    return list(zip(*(column.tolist() for column in columns), strict=True))


def context_spans(snapshot: Snapshot, ranked: Ranked, budget: int) -> list[Span]:
    return search_spans(snapshot, ranked, 50)
