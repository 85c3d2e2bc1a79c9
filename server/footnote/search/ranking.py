"""The scoring model: a weighted sum of named signals, over the candidates of a first score.

`search` scores whole files, each by the best value that any of its chunks has for each signal.
`context` scores chunks, and also follows calls. benchmarks/fit.py fits both sets of weights.
"""

import json
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from footnote.index.postings import run_starts
from footnote.index.record import KINDS
from footnote.index.roles import Role
from footnote.index.snapshot import Snapshot
from footnote.search import callees as calls
from footnote.search.matches import Floats, Matches, Numbers, Shortlist, best, shares
from footnote.search.outright import outright_hits
from footnote.search.query import Query
from footnote.search.signals import Candidates, common_signals, context_signals

Purpose = Literal["search", "context"]
Weights = dict[Purpose, dict[str, float]]

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
SHORTLIST = {"search": 600, "context": 2000}
CHUNKS = {"search": 100, "context": 300}
FILES = 40
BY_WORDS_ALONE = 30
# So many files with an outright hit go first. The rest compete on their merits.
OUTRIGHT = 3

KIND_SIGNALS = ("function", "type")
# The labelled questions name only functions, but real answers also lie in types, constants and
# prose. So this share of the belief goes to the same model with the kinds left out.
ANY_KIND_SHARE = 0.1


class Evidence(NamedTuple):
    candidates: Candidates
    names: tuple[str, ...]
    # A row for each candidate, and a column for each name.
    signals: Floats
    is_outright: NDArray[np.bool_]


class Ranked(NamedTuple):
    """Candidates in ascending order, as parallel arrays."""

    chunks: Numbers
    files: Numbers
    rows: NDArray[np.void]
    # Each file's best chunk has the file's score, and its other chunks have less.
    search_scores: Floats
    # How many of the best files hold what the query asks for outright.
    outright: int
    # Only for context: the log-odds that the answer needs the chunk.
    context_scores: Floats | None = None


def gather(
    snapshot: Snapshot,
    query: Query,
    purpose: Purpose,
    limit: int = 0,
    allowed: NDArray[np.bool_] | None = None,
    extra: Numbers | None = None,
) -> Evidence | None:
    """`allowed` masks the chunks, and `extra` ones are candidates whatever their first score."""
    if not snapshot.live_chunk_count:
        return None
    if allowed is None and snapshot.live_chunk_count < snapshot.chunk_count:
        allowed = snapshot.live_chunks()
    matches = Matches(snapshot, query, purpose == "search")
    shortlist = matches.shortlist(max(SHORTLIST[purpose], 4 * limit), allowed)
    first, strongest = shortlist.all_scores, shortlist.strongest(BY_WORDS_ALONE)
    groups = [
        shortlist.best(max(CHUNKS[purpose], limit)),
        _best_of_each_file(snapshot, shortlist, max(FILES, limit)),
        strongest.chunks,  # They may hold a quotation.
    ]
    if extra is not None:
        groups.append(extra)
    if purpose == "context":
        top = shortlist.chunks[calls.sources(shortlist.scores)]
        near, far = calls.follow_twice(snapshot, top, first)
        groups += [flow.strongest(calls.REACHED).chunks for flow in (near, far)]
        groups += _functions(snapshot, shortlist, top)
    chunks = np.sort(np.concatenate(groups))
    chunks = chunks[run_starts(chunks)]
    if allowed is not None:
        chunks = chunks[allowed[chunks]]
    if not len(chunks):
        return None
    candidates = Candidates(matches, chunks)
    signals = common_signals(candidates, strongest)
    if purpose == "context":
        signals |= context_signals(candidates)
        signals |= calls.call_signals(candidates, first, near, far)
    columns = np.array(list(signals.values()), np.float32)
    is_outright = outright_hits(candidates, signals)
    return Evidence(candidates, tuple(signals), columns.T, is_outright)


def _best_of_each_file(snapshot: Snapshot, shortlist: Shortlist, count: int) -> Numbers:
    files = snapshot.file_of_chunk[shortlist.chunks]
    highest = np.full(snapshot.file_count, -np.inf, np.float32)
    np.maximum.at(highest, files, shortlist.scores)
    places = (shortlist.scores == highest[files]).nonzero()[0]
    places = places[run_starts(files[places])]
    chosen: Numbers = places[best(shortlist.scores[places], count)]
    return shortlist.chunks[chosen]


def _functions(snapshot: Snapshot, shortlist: Shortlist, top: Numbers) -> list[Numbers]:
    """The best functions of the source, and of the files that hold the best hits."""
    files = snapshot.file_of_chunk[shortlist.chunks]
    is_function = snapshot.chunk_rows("chunks", shortlist.chunks)["kind"] == KINDS["function"]
    in_source = snapshot.file_table["role"][files] == Role.SOURCE
    beside_top = np.isin(files, snapshot.file_of_chunk[top])
    return [
        shortlist.best(CHUNKS["context"], is_function & in_source),
        shortlist.best(CHUNKS["search"], is_function & beside_top),
    ]


@cache
def shipped_weights() -> Weights:
    weights: Weights = json.loads(WEIGHTS_FILE.read_bytes())
    return weights


def rank(evidence: Evidence, purpose: Purpose, weights: Weights) -> Ranked:
    candidates, names, signals, is_outright = evidence
    starts, places = candidates.file_starts, candidates.file_places

    def weigh(rows: Floats, purpose: Purpose, left_out: Collection[str] = ()) -> Floats:
        chosen = [0 if name in left_out else weights[purpose].get(name, 0) for name in names]
        return np.asarray(rows @ np.array(chosen, np.float32))

    by_file = weigh(np.maximum.reduceat(signals, starts), "search")
    within, outright = weigh(signals, "search"), 0
    if is_outright.any():
        has_hit = np.maximum.reduceat(is_outright, starts)
        outright = len(lifted := best(np.where(has_hit, by_file, -np.inf), OUTRIGHT))
        by_file[lifted] += np.ptp(by_file) + 1
        within += is_outright * (np.ptp(within) + 1)
    by_file -= np.maximum.reduceat(within, starts)
    scores = within + by_file[places]
    ranked = Ranked(candidates.chunks, candidates.files, candidates.rows, scores, outright)
    if purpose == "search":
        return ranked
    chances = (1 - ANY_KIND_SHARE) * _softmax(weigh(signals, "context"))
    chances += ANY_KIND_SHARE * _softmax(weigh(signals, "context", KIND_SIGNALS))
    return ranked._replace(context_scores=np.log(chances + 1e-20))


def _softmax(scores: Floats) -> Floats:
    return shares(np.exp(scores - scores.max()))
