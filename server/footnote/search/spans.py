"""From scored chunks to the lines worth showing."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from footnote.evidence.budget import GAP_LINES
from footnote.evidence.document import Passage
from footnote.index.postings import run_starts
from footnote.index.snapshot import Snapshot
from footnote.search.query import Query
from footnote.search.ranking import Ranked

# What a chunk loses in a search for each better one from the same file.
REPEAT_PENALTY = 6.0
# A longer function is sent in pieces.
WHOLE_LINES = 73
# Of a piece's worth, this share stays with it. The rest goes to the function's opening lines.
OWN_SHARE = 0.4
OPENING_LINES = 55
# The characters that a separate passage's path, lines and title take.
TITLE = 120
# A separate passage is chosen as if it were this much longer, since scraps are hard to read.
SCRAP_COST = 300
# Relevance stops at this chance for each thousand characters.
LEAST_CHANCE = 0.0003
CONSIDERED = 150
# The share of the room that a weak match may take.
WEAK_SHARE = 0.25


class Span(NamedTuple):
    file: int
    start: int
    end: int
    # A chunk among these lines, or of the same function.
    chunk: int


def search_spans(ranked: Ranked, limit: int) -> list[Span]:
    """Spread across files."""
    candidates = ranked.candidates
    files, rows = candidates.files, candidates.rows
    order = np.lexsort((-ranked.search_scores.round(3), files))
    repeats = np.empty(len(order), np.float32)
    repeats[order] = np.arange(len(order)) - files.searchsorted(files)
    scores = ranked.search_scores - REPEAT_PENALTY * np.sqrt(repeats)
    spans = np.array([files, rows["start"], rows["end"], candidates.chunks]).T
    return list(
        map(Span._make, spans[_in_order(candidates.snapshot, spans, scores, limit)].tolist())
    )


def context_spans(ranked: Ranked, room: int, sent: Sequence[Passage] = ()) -> list[Span]:
    """Whole functions, chosen by their chance for their size, and given most useful first.

    Outright hits, or else the first result of a search, always lead, whatever their kind.
    """
    candidates = ranked.candidates
    room = int(room * WEAK_SHARE) if ranked.is_weak else room
    spans, sizes, chances, piece_of = _pieces(ranked)
    # What is already there takes no room, and leaves its chance to the rest.
    is_new = ~_among(candidates.snapshot, spans, sent)
    chances /= max(chances[is_new].sum(), 1e-30)
    for place, hit in enumerate(search_spans(ranked, max(1, ranked.outright))):
        chances[piece_of[candidates.chunks.searchsorted(hit.chunk)]] = 1e6 / (1 + place)
    spans, sizes, chances = spans[is_new], sizes[is_new], chances[is_new]
    kept = _in_order(candidates.snapshot, spans, np.log(chances / (sizes + TITLE)), CONSIDERED)
    spans, sizes, chances = spans[kept], sizes[kept], chances[kept]

    # The budget joins passages that nearly touch, so a neighbour of a chosen one needs no title.
    files, starts, ends, _ = spans.T
    gaps = np.maximum(starts[:, None] - ends, starts - ends[:, None])
    touches = (files[:, None] == files) & (gaps <= GAP_LINES + 1)
    titles, left, chosen = np.ones(len(spans)), chances.copy(), []
    while left.any():
        costs = sizes + TITLE * titles
        merit = left * (costs <= room) / np.maximum(sizes + SCRAP_COST * titles, 50)
        if merit[place := int(merit.argmax())] * 1000 < LEAST_CHANCE:
            break
        chosen.append(place)
        room, left[place] = room - costs[place], 0
        titles = np.maximum(titles - touches[place], -1)
    return [Span(*spans[place].tolist()) for place in sorted(chosen, key=lambda p: -chances[p])]


def _pieces(
    ranked: Ranked,
) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.float64], NDArray[np.intp]]:
    """What may be sent: the spans, their sizes and chances, and each candidate's among them."""
    assert ranked.context_scores is not None
    candidates, chances = ranked.candidates, np.exp(ranked.context_scores, dtype=np.float64)
    rows, units = candidates.rows, candidates.units
    is_whole = rows["unit_end"] - rows["unit_start"] < WHOLE_LINES
    is_opening = rows["start"] - rows["unit_start"] < OPENING_LINES
    shared = np.add.reduceat(chances, units)[candidates.unit_places] * is_opening / 2
    chances = np.where(is_whole, chances, OWN_SHARE * chances + (1 - OWN_SHARE) * shared)
    start, end, size = (
        np.where(is_whole, rows[f"unit_{name}"], rows[name]) for name in ("start", "end", "size")
    )
    firsts = run_starts(candidates.files << 32 | start)
    spans = np.array([candidates.files, start, end, candidates.chunks]).T[firsts]
    # Rounded, so that the order of a sum never decides a tie.
    chances = np.exp(np.log(np.add.reduceat(chances, firsts) + 1e-30).round(3))
    return spans, size[firsts], chances, firsts.searchsorted(np.arange(len(rows)), "right") - 1


def _among(
    snapshot: Snapshot, spans: NDArray[np.intp], sent: Sequence[Passage]
) -> NDArray[np.bool_]:
    """Whether each span starts and ends in one of these passages."""
    files, starts, ends, _ = spans.T
    indexed = {uri: snapshot.file(uri) for uri in {passage.uri for passage in sent}}
    found = np.zeros(len(spans), bool)
    for passage in sent:
        if file := indexed[passage.uri]:
            found |= (
                (files == file.number) & (starts >= passage.start_line) & (ends <= passage.end_line)
            )
    return found


def literal_spans(snapshot: Snapshot, query: Query, paths: Sequence[str], limit: int) -> list[Span]:
    """The index knows nothing of a query without a word, such as `=>`, so files are read for it."""
    if query.words.stop:
        return []
    text = query.text.strip()
    pattern = re.compile(rf"\b{text}\b" if text.isalnum() else re.escape(text))
    roles, spans = snapshot.file_table["role"], list[Span]()
    for file in sorted(snapshot.files(paths), key=lambda f: (roles[f.number], f.path, f.root)):
        document = snapshot.document(file) if file.chunks else None
        if document and (found := pattern.search(document.text)):
            line = document.text.count("\n", 0, found.start()) + 1
            rows = snapshot.chunk_rows("chunks", np.array(file.chunks))
            place = int(rows["end"].searchsorted(line))
            start, end = rows.item(place)[:2]
            spans.append(Span(file.number, start, end, file.chunks[place]))
            if len(spans) == limit:
                break
    return spans


def _in_order(
    snapshot: Snapshot, spans: NDArray[np.integer], scores: NDArray[np.floating], limit: int
) -> list[int]:
    """The places of the best spans. Ties go by path, so that numbering never shows."""
    scores = scores.round(3)
    cut = np.partition(scores, -limit)[-limit] if len(scores) > limit else -np.inf
    places = (scores >= cut).nonzero()[0]
    found = zip((-scores[places]).tolist(), spans[places].tolist(), places.tolist(), strict=True)
    keyed = sorted((score, snapshot.name_of(span[0]), span, place) for score, span, place in found)
    return [place for *_, place in keyed[:limit]]
