"""The named signals of each candidate chunk, which the scoring model weighs."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from footnote.index.postings import DEFINED, FILE_NAME, FOLDER, NAME, SCOPE, run_starts
from footnote.index.record import KINDS
from footnote.index.roles import Role
from footnote.index.vectors import SCALE
from footnote.search.matches import FREQUENCY, Floats, Matches, Numbers, Strongest, shares
from footnote.search.query import Query

Signals = dict[str, NDArray[Any]]

# BM25's usual length of a chunk, in terms. A constant keeps a score free of other files.
USUAL_WORDS = 60
# A question names its subject first, so a word's weight falls by e over this many words.
EARLY_WORDS = 16
# Source code that covers the query this many times less well than another file still rivals it.
RIVALRY = 3
# Unrelated words have a cosine of up to this.
CHANCE_COSINE = 0.15

_ROLES_OF_SIGNAL = {
    "test": [Role.TEST],
    "docs": [Role.DOCS],
    "changelog": [Role.CHANGELOG],
    "example": [Role.EXAMPLE, Role.BORROWED],
    "not_code": [Role.CONFIG, Role.OTHER],
}
_ROLE_TABLE = np.array([[r in roles for r in Role] for roles in _ROLES_OF_SIGNAL.values()], "f4")


class Candidates:
    """Chunks in ascending order, so that those of one file lie together, and what they hold."""

    def __init__(self, matches: Matches, chunks: Numbers) -> None:
        self.matches, self.chunks = matches, chunks
        snapshot = matches.snapshot
        self.rows = snapshot.chunk_rows("chunks", chunks)
        self.files = snapshot.file_of_chunk[chunks].astype(np.intp)
        # Where each file's chunks start, and each chunk's place among the distinct files.
        self.file_starts = run_starts(self.files)
        files = self.files[self.file_starts]
        self.file_places = files.searchsorted(self.files)
        self.file_rows = snapshot.file_rows("files", files)
        self.how, self.file_how = matches.chunk_table(chunks), matches.file_table(files)
        self.name_vectors = snapshot.chunk_rows("name_vectors", chunks).astype(np.float32)

        query, weights = matches.query, matches.word_weights
        self.words = self.how[:, query.words].copy()
        self.in_path = (self.file_how[:, query.words] & (FILE_NAME | FOLDER))[self.file_places]
        # The share of the query that each chunk holds.
        self.coverage: Floats = (self.words | self.in_path > 0) @ weights
        self.early_weights = shares(weights * np.exp(query.places * np.float32(-1 / EARLY_WORDS)))

    def bm25(self, weights: Floats) -> Floats:
        """As a share of the best candidate's."""
        frequency = FREQUENCY.take(self.words)
        length = self.rows["words"] * np.float32(0.6 / USUAL_WORDS) + np.float32(0.6)
        scores = (frequency / (frequency + length[:, None])) @ weights
        return np.asarray(scores / max(scores.max(), 1e-6))

    def rare(self, how: NDArray[np.uint8], group: slice, flags: int = 255) -> Floats:
        """How rare the terms of this group are that each chunk or file holds with these flags."""
        if group.start == group.stop:
            return np.zeros(len(how), np.float32)
        return np.minimum((how[:, group] & flags > 0) @ self.matches.rarity[group], np.float32(1.5))

    def of_chunks(self, file_signals: Signals) -> Signals:
        values = np.array(list(file_signals.values()), np.float32).take(self.file_places, axis=1)
        return dict(zip(file_signals, values, strict=True))


def common_signals(candidates: Candidates, strongest: Strongest) -> Signals:
    """For both search and context."""
    matches, rows, how, words = (
        candidates.matches,
        candidates.rows,
        candidates.how,
        candidates.words,
    )
    query, early = matches.query, candidates.early_weights
    # Unlike the terms, the vectors count words that occur nowhere in the workspace.
    early_meaning = _meaning(query, np.maximum(early, 0.02) * query.counts)
    bodies = matches.snapshot.chunk_rows("body_vectors", candidates.chunks).astype(np.float32)
    of_files = _file_signals(candidates) | _role_signals(candidates)
    of_files["tested"] = _tested(candidates, strongest)
    return candidates.of_chunks(of_files) | {
        "bm25_flat": candidates.bm25(query.counts),
        "named": (words & (NAME | SCOPE) | candidates.in_path > 0) @ early,
        "name_whole": _share_of_name(words & NAME > 0, rows),
        "identifier": candidates.rare(how, query.compounds),
        "phrase": candidates.rare(how, query.joined),
        "body_vector": bodies @ _meaning(query, query.counts),
        "name_vector": candidates.name_vectors @ early_meaning,
        "size": np.log(rows["size"] + 50, dtype=np.float32) / 2,
    }


def _file_signals(candidates: Candidates) -> Signals:
    matches, how, rows = candidates.matches, candidates.file_how, candidates.file_rows
    query, hits = matches.query, matches.in_files
    words = how[:, query.words].copy()
    in_name = words & FILE_NAME > 0
    named = in_name @ matches.word_weights
    paths = np.bincount(hits.terms[hits.how & (FILE_NAME | FOLDER) > 0], minlength=len(query.terms))
    total = matches.snapshot.live_file_count
    rarity_in_paths = np.log1p(total / (paths[query.words] + 0.5)) / math.log(total + 1)
    return {
        "file_coverage": (words > 0) @ shares(matches.file_idf[query.words] * query.counts),
        "file_name": named / max(named.max(), 1e-6) * _share_of_name(in_name, rows),
        "folder": np.minimum(2, (words & (FILE_NAME | FOLDER) == FOLDER) @ rarity_in_paths),
        "file_name_phrase": candidates.rare(how, query.joined, FILE_NAME),
        "file_name_shortened": candidates.rare(how, query.prefixes, FILE_NAME),
        "file_exact_name": candidates.rare(how, query.code_names),
        "file_hits": np.log(np.bincount(candidates.file_places)),
    }


def _role_signals(candidates: Candidates) -> Signals:
    """Other kinds of file give way to source code only as far as the source has the words too."""
    roles, coverage = candidates.file_rows["role"], candidates.coverage
    in_source = coverage[(roles == Role.SOURCE)[candidates.file_places]].max(initial=0)
    rivalry = min(1, RIVALRY * in_source / most) ** 2 if (most := coverage.max()) else 1
    table = _ROLE_TABLE * np.float32(rivalry)
    if mentions := _mentions(candidates):
        table[:, mentions] = 0
    return dict(zip(_ROLES_OF_SIGNAL, table.take(roles, axis=1), strict=True))


def _mentions(candidates: Candidates) -> list[Role]:
    """Where the source defines a `TestClient`, "the test client" is no mention of tests."""
    query = candidates.matches.query
    if Role.TEST in query.mentions:
        in_source = candidates.file_how[candidates.file_rows["role"] == Role.SOURCE]
        if (in_source[:, query.test_things] & DEFINED).any():
            return [role for role in query.mentions if role != Role.TEST]
    return query.mentions


def _tested(candidates: Candidates, strongest: Strongest) -> Floats:
    """Tests describe code in the words that people ask with, so a matching one vouches for it."""
    snapshot, rows = candidates.matches.snapshot, candidates.file_rows
    files = snapshot.file_of_chunk[strongest.chunks]
    tests = (snapshot.file_table["role"][files] == Role.TEST).nonzero()[0]
    if not len(tests):
        return np.zeros(len(rows), np.float32)
    is_about = rows["subject"][:, None] == snapshot.file_table["subject"][files[tests]]
    best_test = (is_about * strongest.by_words[tests] ** 4).max(axis=1)
    return np.asarray(best_test * (rows["role"] == Role.SOURCE))


def context_signals(candidates: Candidates) -> Signals:
    """These tell the functions of a file apart, and add nothing to the choice of files."""
    matches, rows = candidates.matches, candidates.rows
    query, how, file_how = matches.query, candidates.how, candidates.file_how
    word_vectors = _unit(query.vectors).T / SCALE
    files = candidates.files[candidates.file_starts]
    path_vectors = matches.snapshot.file_rows("path_vectors", files).astype(np.float32)

    def explained(vectors: Floats) -> Floats:
        """How close a name comes to any of the query's words, however many those are."""
        closeness = np.maximum(vectors @ word_vectors - CHANCE_COSINE, 0)
        return np.asarray(np.sqrt(np.minimum(1, (closeness**2).sum(axis=1))))

    names, places = np.unique(rows["definition_term"], return_inverse=True)
    definers = np.bincount(matches.snapshot.file_hits(names).terms, minlength=len(names))
    of_files: Signals = {
        "file_phrase": candidates.rare(file_how, query.joined),
        "file_plain_name": candidates.rare(file_how, query.plain_names),
        "file_name_vector": path_vectors @ _meaning(query, query.counts),
        "file_name_explained": explained(path_vectors),
        "file_size": np.log1p(candidates.file_rows["words"]) / 3,
        "mentioned_role": np.isin(candidates.file_rows["role"], _mentions(candidates)),
    }
    return candidates.of_chunks(of_files) | {
        "bm25": candidates.bm25(matches.word_weights),
        "bm25_early": candidates.bm25(candidates.early_weights),
        "coverage": candidates.coverage,
        "name_shortened": candidates.rare(how, query.prefixes, NAME),
        "scope_identifier": candidates.rare(how, query.compounds, SCOPE),
        "scope_phrase": candidates.rare(how, query.joined, SCOPE),
        "exact_name": candidates.rare(how, query.code_names),
        "name_explained": explained(candidates.name_vectors),
        "namesakes": np.log1p(definers[places]) / 2,
        "unit_size": np.log(rows["unit_size"] + 50, dtype=np.float32) / 2,
        "function": rows["kind"] == KINDS["function"],
        "type": rows["kind"] == KINDS["type"],
    }


def _meaning(query: Query, weights: Floats) -> Floats:
    """Its product with a stored vector is their cosine."""
    vector = weights @ query.vectors
    return np.asarray(vector / (SCALE * max(math.sqrt(vector @ vector), 1e-6)))


def _share_of_name(held: NDArray[np.bool_], rows: NDArray[np.void]) -> NDArray[np.floating]:
    return np.asarray(np.minimum(1, held.sum(axis=1) / np.maximum(1, rows["name_words"])))


def _unit(vectors: Floats) -> Floats:
    lengths = np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
    return np.asarray(vectors / np.maximum(lengths, 1e-6))
