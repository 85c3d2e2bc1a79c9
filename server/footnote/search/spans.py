"""From scored chunks to the lines worth showing."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from footnote.index.snapshot import Snapshot
from footnote.search.ranking import Ranked

# What a chunk loses in a search for each better one from the same file.
REPEAT_PENALTY = 6.0
# A longer function is sent in part: its start, and the piece that matched.
WHOLE_LINES = 64
# A piece beyond the start is worth this share of how much better it matches than the start.
LATER_PIECE = 0.25
# What a passage costs beyond its text: its path, lines and title.
PASSAGE_OVERHEAD = 100


class Span(NamedTuple):
    file: int
    start: int
    end: int
    # A chunk among these lines, or of the same function.
    chunk: int


def search_spans(snapshot: Snapshot, ranked: Ranked, limit: int) -> list[Span]:
    """Spread across files."""
    order = np.lexsort((-ranked.search_scores.round(3), ranked.files))
    repeats = np.empty(len(order), np.float32)
    repeats[order] = np.arange(len(order)) - ranked.files.searchsorted(ranked.files)
    scores = ranked.search_scores - REPEAT_PENALTY * np.sqrt(repeats)
    rows = ranked.rows
    spans = np.array([ranked.files, rows["start"], rows["end"], ranked.chunks]).T
    return [span for span, _ in _in_order(snapshot, spans, scores, limit)]


def context_spans(snapshot: Snapshot, ranked: Ranked, budget: int) -> list[Span]:
    """Whole functions, chosen by worth for their size, and given most useful first.

    Outright hits, or else the first result of a search, always lead, whatever their kind.
    """
    assert ranked.context_scores is not None
    rows, files = ranked.rows, ranked.files
    odds = np.exp(ranked.context_scores - ranked.context_scores.max())
    is_start = np.append(True, (np.diff(files) != 0) | (np.diff(rows["unit_start"]) != 0))
    starts, unit_of = is_start.nonzero()[0], is_start.cumsum() - 1
    units, worth = rows[starts], np.add.reduceat(odds, starts)
    lines = units["unit_end"] - units["unit_start"] + 1
    kept = np.where(lines > WHOLE_LINES * 1.15, WHOLE_LINES, lines)
    ends = units["unit_start"] + kept - 1
    heads = np.array([files[starts], units["unit_start"], ends, ranked.chunks[starts]]).T

    is_later = rows["end"] > ends[unit_of]
    is_later &= odds == np.maximum.reduceat(odds, starts)[unit_of]
    pieces = np.array([files, rows["start"], rows["end"], ranked.chunks]).T[is_later]
    spans = np.concatenate((heads, pieces))
    sizes = np.append(units["unit_size"] * kept / lines, rows["size"][is_later])
    in_head = np.maximum.reduceat(odds * (rows["start"] <= ends[unit_of]), starts)
    worth = np.append(worth, LATER_PIECE * (odds - in_head[unit_of])[is_later])

    chosen: dict[Span, float] = {}
    for hit in search_spans(snapshot, ranked, max(1, ranked.outright)):
        place = ((files == hit.file) & (rows["start"] == hit.start)).argmax()
        unit = unit_of[place]
        is_within = hit.end <= ends[unit]
        chosen[Span(*heads[unit].tolist()) if is_within else hit] = np.inf
        budget -= sizes[unit] if is_within else rows["size"][place]
    density = np.log(worth / (sizes + PASSAGE_OVERHEAD) + 1e-30)
    for span, place in _in_order(snapshot, spans, density, 200):
        if span not in chosen and sizes[place] <= budget:
            chosen[span] = worth[place]
            budget -= sizes[place]
    return sorted(chosen, key=lambda span: -round(float(np.log(chosen[span] + 1e-30)), 3))


def _in_order(
    snapshot: Snapshot, spans: NDArray[np.integer], scores: NDArray[np.floating], limit: int
) -> list[tuple[Span, int]]:
    """The best spans and their places. Ties go by path, so that numbering never shows."""
    scores = scores.round(3)
    cut = np.partition(scores, -limit)[-limit] if len(scores) > limit else -np.inf
    places = (scores >= cut).nonzero()[0]
    found = zip((-scores[places]).tolist(), spans[places].tolist(), places.tolist(), strict=True)
    keyed = sorted((score, snapshot.name_of(span[0]), span, place) for score, span, place in found)
    return [(Span(*span), place) for _, _, span, place in keyed[:limit]]
