"""How a query meets one snapshot, and a quick first score that picks the candidates."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from footnote.index.postings import COUNT, DEFINED, FILE_NAME, FOLDER, NAME, SCOPE, run_starts
from footnote.index.snapshot import Hits, Snapshot, joined
from footnote.index.vectors import cosines, differing_bits, quantise, signs
from footnote.search.query import Query

Floats = NDArray[np.float32]
Numbers = NDArray[np.intp]

_HOW = np.arange(256)
# BM25's term frequency for each value of a posting's byte: a name counts as three occurrences.
FREQUENCY = ((_HOW & COUNT) + 3 * (_HOW & NAME > 0) + (_HOW & (SCOPE | DEFINED) > 0)).astype("f4")
_SATURATED = FREQUENCY / (FREQUENCY + 1.2)
_IN_FILE = (
    0.5 * (_HOW & COUNT) / ((_HOW & COUNT) + 1.5)
    + 0.5 * (_HOW & FILE_NAME > 0)
    + 0.2 * (_HOW & FOLDER > 0)
).astype("f4")

NAME_VECTOR_WEIGHT = 0.6
# A cosine falls about this fast with the share of signs that differ, and is 0 at a half.
COSINE_SLOPE = 2.8
# With no word in common, a chunk must be this close in meaning to be a candidate.
LEAST_COSINE = 0.2
MOST_TIES = 3000
# To find the best of very many scores, one in so many first gives a bar that few pass.
SAMPLED = 16
# In the order of `Role`.
_ROLE_PENALTY = np.array([0, 0.35, 0.35, 0.3, 0.3, 0.35, 0.45, 0.3], "f4")
_PENALTY_IF_MENTIONED = 0.1
# A paste's body has many names, so each counts for this much of one in its headline.
_IN_BODY = np.float32(0.25)


class Shortlist(NamedTuple):
    """The best chunks by the first score, in ascending order."""

    chunks: Numbers
    scores: Floats
    # The part of each score that the chunk's own words earn.
    by_words: Floats
    # By chunk number, for the whole snapshot. Those outside the shortlist are estimates.
    all_scores: Floats

    def best(self, count: int, among: NDArray[np.bool_] | None = None) -> Numbers:
        scores = self.scores if among is None else np.where(among, self.scores, -np.inf)
        return self.chunks[best(scores, count)]

    def union(self, groups: list[Numbers]) -> Numbers:
        """Ascending, and without the chunks that are not allowed, which have no score."""
        chunks = np.sort(np.concatenate(groups))
        chunks = chunks[run_starts(chunks)]
        return np.asarray(chunks[self.all_scores[chunks] > -np.inf])


class Matches:
    def __init__(self, snapshot: Snapshot, query: Query, is_search: bool) -> None:
        self.snapshot, self.query = snapshot, query
        terms, count = query.terms, len(query.terms)
        self.in_chunks = snapshot.chunk_hits(terms[: query.prefixes.start if is_search else count])
        self.in_files = snapshot.file_hits(terms)
        chunks, files = snapshot.live_chunk_count, snapshot.live_file_count
        self.idf = _idf(np.bincount(self.in_chunks.terms, minlength=count), chunks)
        self.file_counts = np.bincount(self.in_files.terms, minlength=count)
        self.file_idf = _idf(self.file_counts, files)
        # From 0 for a term that is everywhere to 1 for one that is in a single place.
        self.rarity = self.idf / math.log(chunks + 1)
        self.rarity[query.prefixes] = self.file_idf[query.prefixes] / math.log(files + 1)
        self.word_weights = shares(self.idf[query.words] * query.counts)

    def shortlist(self, count: int, allowed: NDArray[np.bool_] | None) -> Shortlist:
        snapshot, query = self.snapshot, self.query
        weights = np.zeros(len(query.terms), np.float32)
        weights[query.words] = self.word_weights
        for group, weight in (query.compounds, 0.15), (query.joined, 0.1), (query.code_names, 0.3):
            weights[group] = weight * self.rarity[group]
        if query.is_paste:
            weights[query.words.stop :] *= np.maximum(query.in_headline, _IN_BODY)[
                query.words.stop :
            ]
        weights[query.looked_up] = 1
        by_words = _sum(self.in_chunks, weights, _SATURATED, snapshot.chunk_count)
        by_words *= np.float32(1 / max(by_words.max(), 1e-6))

        penalties = _ROLE_PENALTY.copy()
        if not query.is_paste:
            penalties[query.mentions] = _PENALTY_IF_MENTIONED
        if query.asks_for is not None:
            penalties[query.asks_for] = 0
        by_file = _sum(self.in_files, weights, _IN_FILE, snapshot.file_count)
        by_file -= penalties.take(snapshot.file_table["role"])
        scores = by_file.repeat(snapshot.file_table["chunks"])
        scores += by_words
        if allowed is not None:
            scores[~allowed] = -np.inf

        # A word that the workspace never uses is the one that most needs its vector.
        idf = self.idf[query.words]
        idf = np.where(idf > 0, idf, idf.max(initial=1))
        vector = quantise((idf * query.counts) @ query.vectors)
        # The vectors' signs estimate every cosine, and only the shortlist's are worked out.
        (query_signs,) = signs(vector[None])
        bits = [differing_bits(part.segment.sign_columns, query_signs) for part in snapshot.parts]
        steepness = np.float32(NAME_VECTOR_WEIGHT * COSINE_SLOPE)
        estimates = joined(bits, np.uint8) * (-steepness / len(vector))
        estimates += scores
        estimates += steepness / 2
        chunks = best(estimates, count)
        nearness = cosines(snapshot.chunk_rows("name_vectors", chunks), vector)
        estimates[chunks] = scores[chunks] + NAME_VECTOR_WEIGHT * nearness

        is_related = (by_words[chunks] > 0) | (nearness >= LEAST_COSINE)
        if not is_related.all():
            hits = self.in_files
            in_name = (hits.how & FILE_NAME).nonzero()[0]
            is_named = np.zeros(snapshot.file_count, bool)
            is_named[hits.owners[in_name[weights[hits.terms[in_name]] > 0]]] = True
            chunks = chunks[is_related | is_named[snapshot.file_of_chunk[chunks]]]
        return Shortlist(chunks, estimates[chunks], by_words[chunks], estimates)

    def chunk_table(self, chunks: Numbers) -> NDArray[np.uint8]:
        """The posting's byte for each of these chunks and each term, or 0."""
        return table(self.in_chunks, chunks, self.snapshot.chunk_count, len(self.query.terms))

    def file_table(self, files: Numbers) -> NDArray[np.uint8]:
        return table(self.in_files, files, self.snapshot.file_count, len(self.query.terms))


def table(hits: Hits, owners: Numbers, owner_count: int, term_count: int) -> NDArray[np.uint8]:
    is_wanted = np.zeros(owner_count, bool)
    is_wanted[owners] = True
    found = is_wanted.take(hits.owners).nonzero()[0]
    cells = np.zeros((len(owners), term_count), np.uint8)
    cells[owners.searchsorted(hits.owners[found]), hits.terms[found]] = hits.how[found]
    return cells


def best(scores: Floats, count: int, most_ties: int = MOST_TIES) -> Numbers:
    """The places of the highest finite scores, ascending. Those that tie for last are all out."""
    high = scores
    if len(scores) > SAMPLED * (count + 1):
        bar = _highest(scores[::SAMPLED], 2 * count // SAMPLED)
        high = passed if len(passed := scores[scores > bar]) > count else scores
    cut = _highest(high, count)
    places = (scores > cut).nonzero()[0]
    # Unless so many tie, as copies of one file do, that too few would be left.
    if len(places) < count // 2 and cut > -np.inf:
        return np.sort(np.append(places, (scores == cut).nonzero()[0][:most_ties]))
    return places


def _highest(scores: Floats, skipped: int) -> float:
    if len(scores) <= skipped:
        return -np.inf
    return float(np.partition(scores, -skipped - 1)[-skipped - 1])


def shares(weights: Floats) -> Floats:
    return np.asarray(weights / np.maximum(weights.sum(axis=-1, keepdims=True), 1e-6))


def _idf(frequencies: NDArray[np.intp], total: int) -> Floats:
    """Zero for a term that occurs nowhere."""
    return np.asarray(np.log((total + 1) / (frequencies + 0.5)) * (frequencies > 0), np.float32)


def _sum(hits: Hits, weights: Floats, values: Floats, count: int) -> Floats:
    gains = weights.take(hits.terms) * values.take(hits.how)
    return np.bincount(hits.owners, gains, count).astype(np.float32)
