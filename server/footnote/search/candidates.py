"""The chunks that are scored for a query, and what several signals need to know of them."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from footnote.index.postings import COUNT, FILE_NAME, FOLDER, run_starts
from footnote.index.roles import Role
from footnote.index.vectors import SCALE
from footnote.search.matches import FREQUENCY, Floats, Matches, Numbers, Shortlist, shares
from footnote.search.places import Spot

# BM25's usual lengths, in terms. Constants keep a score free of other files.
USUAL_WORDS = 60
USUAL_FILE_WORDS = 600
# Source code that covers the query this many times less well than another file still rivals it.
RIVALRY = 3
# Unrelated words have a cosine of up to this.
CHANCE_COSINE = 0.15


class Placed(NamedTuple):
    """A place that the query names, and the chunk that it lies in or the best of its file."""

    spot: Spot
    chunks: Numbers
    is_exact: bool


class Candidates:
    """Chunks in ascending order, so that those of one file lie together, and what they hold."""

    def __init__(
        self, matches: Matches, shortlist: Shortlist, places: Sequence[Placed], chunks: Numbers
    ) -> None:
        self.matches, self.shortlist, self.places, self.chunks = matches, shortlist, places, chunks
        self.snapshot = snapshot = matches.snapshot
        self.query = query = matches.query
        self.rows = snapshot.chunk_rows("chunks", chunks)
        self.files = snapshot.file_of_chunk[chunks].astype(np.intp)
        # Where each file's chunks start, and each chunk's place among the distinct files.
        self.file_starts = run_starts(self.files)
        self.distinct_files = files = self.files[self.file_starts]
        self.file_places = files.searchsorted(self.files)
        self.file_rows = snapshot.file_rows("files", files)
        self.file_roles = self.file_rows["role"]
        self.is_source = self.file_roles == int(Role.SOURCE)
        # The postings' bytes, with a column for each term, or for each word.
        self.how, self.file_how = matches.chunk_table(chunks), matches.file_table(files)
        self.words = self.how[:, query.words].copy()
        self.file_words = self.file_how[:, query.words].copy()
        self.in_path = (self.file_words & (FILE_NAME | FOLDER))[self.file_places]
        self.in_file_name = self.file_words & FILE_NAME > 0
        # The share of the query that each chunk holds.
        self.coverage: Floats = (self.words | self.in_path > 0) @ matches.word_weights
        self.file_weights = shares(matches.file_idf[query.words] * query.counts)

    def with_chunks(self, groups: list[Numbers]) -> "Candidates":
        return Candidates(self.matches, self.shortlist, self.places, self.shortlist.union(groups))

    @cached_property
    def units(self) -> Numbers:
        """Where the chunks of each whole function start. Any other chunk stands alone."""
        return run_starts(self.files << 32 | self.rows["unit_start"])

    @cached_property
    def unit_places(self) -> Numbers:
        return self.units.searchsorted(np.arange(len(self.chunks)), "right") - 1

    # Weights of the query's words

    @cached_property
    def early_weights(self) -> Floats:
        return shares(self.matches.word_weights * self.query.earliness)

    @cached_property
    def name_weights(self) -> Floats:
        """For each code name: high if it is seldom used and has few definitions."""
        matches, names = self.matches, self.query.code_names
        definers = np.maximum(1, matches.file_counts[names])
        return np.asarray(2 * matches.rarity[self.query.uses] / np.sqrt(definers), np.float32)

    # BM25's share of each word's weight

    @cached_property
    def saturation(self) -> Floats:
        frequency = FREQUENCY.take(self.words)
        length = self.rows["words"] * np.float32(0.6 / USUAL_WORDS) + np.float32(0.6)
        return np.asarray(frequency / (frequency + length[:, None]))

    @cached_property
    def file_saturation(self) -> Floats:
        frequency = (self.file_words & COUNT).astype(np.float32)
        length = self.file_rows["words"].astype(np.float32) * (0.5 / USUAL_FILE_WORDS) + 0.5
        return np.asarray(frequency / (frequency + length[:, None]))

    # Vectors

    @cached_property
    def body_vectors(self) -> Floats:
        return self.snapshot.chunk_rows("body_vectors", self.chunks).astype(np.float32)

    @cached_property
    def name_closeness(self) -> Floats:
        return self._closeness(self.snapshot.chunk_rows("name_vectors", self.chunks))

    @cached_property
    def path_closeness(self) -> Floats:
        return self._closeness(self.snapshot.file_rows("path_vectors", self.distinct_files))

    def _closeness(self, vectors: NDArray[np.int8]) -> Floats:
        """By how much each cosine with each word exceeds what unrelated words reach."""
        return np.asarray(
            np.maximum(vectors.astype(np.float32) @ self._word_directions - CHANCE_COSINE, 0)
        )

    @cached_property
    def _word_directions(self) -> Floats:
        vectors = self.query.vectors
        lengths = np.sqrt((vectors * vectors).sum(axis=1))
        return np.asarray(vectors.T / (SCALE * np.maximum(lengths, 1e-6)))

    def meaning(self, weights: Floats) -> Floats:
        """Its product with a stored vector is their cosine."""
        vector = weights @ self.query.vectors
        return np.asarray(vector / (SCALE * max(math.sqrt(vector @ vector), 1e-6)))

    # Roles

    @cached_property
    def rivalry(self) -> float:
        """Other kinds of file give way to the source only as far as it has the words too."""
        in_source = self.coverage[self.is_source[self.file_places]].max(initial=0)
        return (
            float(min(1, RIVALRY * in_source / most) ** 2) if (most := self.coverage.max()) else 1
        )
