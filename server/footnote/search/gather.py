"""Choosing the candidates: the best chunks by a first score, and those that the query places."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from footnote.index.postings import run_starts
from footnote.index.roles import Role
from footnote.index.snapshot import Snapshot
from footnote.search import places
from footnote.search.candidates import Candidates, Placed
from footnote.search.matches import Matches, Numbers, Shortlist, best
from footnote.search.query import Query

Purpose = Literal["search", "context"]

SHORTLIST = {"search": 600, "context": 2000}
CHUNKS = {"search": 100, "context": 300}
FILES = 40
BY_WORDS_ALONE = 30
MOST_PLACES = 24


def gather(
    snapshot: Snapshot,
    query: Query,
    purpose: Purpose,
    limit: int = 0,
    allowed: NDArray[np.bool_] | None = None,
    extra: Numbers | None = None,
) -> Candidates | None:
    """`allowed` masks the chunks, and `extra` ones are candidates whatever their first score."""
    if not snapshot.live_chunk_count:
        return None
    if allowed is None and snapshot.live_chunk_count < snapshot.chunk_count:
        allowed = snapshot.live_chunks()
    matches = Matches(snapshot, query, purpose == "search")
    shortlist = matches.shortlist(max(SHORTLIST[purpose], 4 * limit), allowed)
    spots = places.find(snapshot, query.text).spots[:MOST_PLACES]
    placed = [_placed(snapshot, shortlist, spot) for spot in spots]
    groups = [
        shortlist.best(max(CHUNKS[purpose], limit)),
        _best_of_each_file(snapshot, shortlist, max(FILES, limit)),
        shortlist.chunks[best(shortlist.by_words, BY_WORDS_ALONE)],  # They may hold a quotation.
        *(place.chunks for place in placed),
    ]
    if extra is not None:
        groups.append(extra)
    if purpose == "context":
        in_source = (
            snapshot.file_table["role"][snapshot.file_of_chunk[shortlist.chunks]] == Role.SOURCE
        )
        groups.append(shortlist.best(CHUNKS[purpose], in_source))
    chunks = shortlist.union(groups)
    return Candidates(matches, shortlist, placed, chunks) if len(chunks) else None


def _best_of_each_file(snapshot: Snapshot, shortlist: Shortlist, count: int) -> Numbers:
    files = snapshot.file_of_chunk[shortlist.chunks]
    highest = np.full(snapshot.file_count, -np.inf, np.float32)
    np.maximum.at(highest, files, shortlist.scores)
    tops = (shortlist.scores == highest[files]).nonzero()[0]
    tops = tops[run_starts(files[tops])]
    chosen: Numbers = tops[best(shortlist.scores[tops], count)]
    return shortlist.chunks[chosen]


def best_in_file(snapshot: Snapshot, shortlist: Shortlist, file: int, count: int) -> Numbers:
    chunks = snapshot.file_at(file).chunks
    return chunks.start + best(shortlist.all_scores[chunks.start : chunks.stop], count, count)


def _placed(snapshot: Snapshot, shortlist: Shortlist, spot: places.Spot) -> Placed:
    chunks = np.array(snapshot.file_at(spot.file).chunks, np.intp)
    if not (line := spot.line or (spot.definition.line if spot.definition else 0)):
        scores = shortlist.all_scores[chunks].round(3)
        return Placed(spot, chunks[np.argsort(-scores, kind="stable")[:3]], is_exact=False)
    rows = snapshot.chunk_rows("chunks", chunks)
    return Placed(spot, chunks[(rows["start"] <= line) & (line <= rows["end"])], is_exact=True)
