"""The named signals of each candidate chunk, which the scoring model weighs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from footnote.embeddings.local import SCALE
from footnote.index.postings import FILE_NAME, FOLDER, NAME, SCOPE, run_starts
from footnote.index.record import KINDS
from footnote.index.roles import Role
from footnote.retrieval.matches import FREQUENCY, Floats, Matches, Numbers, shares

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
        self.path_vectors = snapshot.file_rows("path_vectors", files).astype(np.float32)

    def rare(self, how: NDArray[np.uint8], group: slice, flags: int = 255) -> Floats:
        """How rare the terms of this group are that each chunk or file holds with these flags."""
        if group.start == group.stop:
            return np.zeros(len(how), np.float32)
        return np.minimum((how[:, group] & flags > 0) @ self.matches.rarity[group], np.float32(1.5))

    def of_chunks(self, file_signals: Signals) -> Signals:
        values = np.array(list(file_signals.values()), np.float32).take(self.file_places, axis=1)
        return dict(zip(file_signals, values, strict=True))


def common_signals(candidates: Candidates) -> Signals:
    """For both search and context."""
    matches, rows, how = candidates.matches, candidates.rows, candidates.how
    query, weights = matches.query, matches.word_weights
    words = how[:, query.words]
    in_path = (candidates.file_how[:, query.words] & (FILE_NAME | FOLDER))[candidates.file_places]

    # Three ways to weigh the words: by rarity, all alike, and by rarity and place.
    early = weights * np.exp(query.places * np.float32(-1 / EARLY_WORDS))
    weighings = shares(np.array([weights, query.counts * (weights > 0), early]))
    frequency = FREQUENCY.take(words)
    length = (rows["words"] * np.float32(0.6 / USUAL_WORDS) + np.float32(0.6))[:, None]
    bm25 = weighings @ (frequency / (frequency + length)).T
    bm25 /= np.maximum(bm25.max(axis=1, keepdims=True), 1e-6)
    coverage = (words | in_path > 0) @ weights

    # Unlike the terms, the vectors count words that occur nowhere in the workspace.
    spoken = np.array([query.counts, np.maximum(weighings[2], 0.02) * query.counts])
    meaning, early_meaning = _unit(spoken @ query.vectors) / SCALE
    bodies = matches.snapshot.chunk_rows("body_vectors", candidates.chunks).astype(np.float32)

    of_files = _file_signals(candidates, meaning) | _role_signals(candidates, coverage)
    return candidates.of_chunks(of_files) | {
        "bm25": bm25[0],
        "bm25_flat": bm25[1],
        "bm25_early": bm25[2],
        "coverage": coverage,
        "named": (words & (NAME | SCOPE) | in_path > 0) @ weighings[2],
        "name_whole": _share_of_name(words & NAME > 0, rows),
        "identifier": candidates.rare(how, query.compounds),
        "scope_identifier": candidates.rare(how, query.compounds, SCOPE),
        "phrase": candidates.rare(how, query.joined),
        "body_vector": bodies @ meaning,
        "name_vector": candidates.name_vectors @ early_meaning,
        "size": np.log(rows["size"] + 50, dtype=np.float32) / 2,
        "unit_size": np.log(rows["unit_size"] + 50, dtype=np.float32) / 2,
    }


def _file_signals(candidates: Candidates, meaning: Floats) -> Signals:
    matches, how, rows = candidates.matches, candidates.file_how, candidates.file_rows
    query, hits = matches.query, matches.in_files
    words = how[:, query.words]
    in_name = words & FILE_NAME > 0
    named = in_name @ matches.word_weights
    paths = np.bincount(hits.terms[hits.how & (FILE_NAME | FOLDER) > 0], minlength=len(query.terms))
    total = matches.snapshot.live_file_count
    rarity_in_paths = np.log1p(total / (paths[query.words] + 0.5)) / np.log(total + 1)
    return {
        "file_coverage": (words > 0) @ shares(matches.file_idf[query.words] * query.counts),
        "file_name": named / max(named.max(), 1e-6) * _share_of_name(in_name, rows),
        "folder": np.minimum(2, (words & (FILE_NAME | FOLDER) == FOLDER) @ rarity_in_paths),
        "file_identifier": candidates.rare(how, query.compounds),
        "file_name_phrase": candidates.rare(how, query.joined, FILE_NAME),
        "file_name_shortened": candidates.rare(how, query.prefixes, FILE_NAME),
        "file_exact_name": candidates.rare(how, query.code_names),
        "file_name_vector": candidates.path_vectors @ meaning,
        "file_size": np.log1p(rows["words"]) / 3,
        "file_hits": np.log(np.bincount(candidates.file_places)),
    }


def _role_signals(candidates: Candidates, coverage: Floats) -> Signals:
    """Other kinds of file give way to source code only as far as the source has the words too."""
    roles = candidates.file_rows["role"]
    in_source = coverage[(roles == Role.SOURCE)[candidates.file_places]].max(initial=0)
    rivalry = min(1, RIVALRY * in_source / most) ** 2 if (most := coverage.max()) else 1
    table = _ROLE_TABLE * np.float32(rivalry)
    table[:, candidates.matches.query.mentions] = 0
    return dict(zip(_ROLES_OF_SIGNAL, table.take(roles, axis=1), strict=True))


def context_signals(candidates: Candidates) -> Signals:
    """These tell the functions of a file apart, and add nothing to the choice of files."""
    matches, rows = candidates.matches, candidates.rows
    query, how, file_how = matches.query, candidates.how, candidates.file_how
    word_vectors = _unit(query.vectors).T / SCALE

    def explained(vectors: Floats) -> Floats:
        """How close a name comes to any of the query's words, however many those are."""
        closeness = np.maximum(vectors @ word_vectors - CHANCE_COSINE, 0)
        return np.asarray(np.sqrt(np.minimum(1, (closeness**2).sum(axis=1))))

    names, places = np.unique(rows["definition_term"], return_inverse=True)
    definers = np.bincount(matches.snapshot.file_hits(names).terms, minlength=len(names))
    of_files: Signals = {
        "file_phrase": candidates.rare(file_how, query.joined),
        "file_plain_name": candidates.rare(file_how, query.plain_names),
        "file_name_explained": explained(candidates.path_vectors),
        "mentioned_role": np.isin(candidates.file_rows["role"], query.mentions),
    }
    return candidates.of_chunks(of_files) | {
        "name_shortened": candidates.rare(how, query.prefixes, NAME),
        "scope_phrase": candidates.rare(how, query.joined, SCOPE),
        "exact_name": candidates.rare(how, query.code_names),
        "name_explained": explained(candidates.name_vectors),
        "namesakes": np.log1p(definers[places]) / 2,
        "function": rows["kind"] == KINDS["function"],
        "type": rows["kind"] == KINDS["type"],
    }


def _share_of_name(held: NDArray[np.bool_], rows: NDArray[np.void]) -> NDArray[np.floating]:
    return np.asarray(np.minimum(1, held.sum(axis=1) / np.maximum(1, rows["name_words"])))


def _unit(vectors: Floats) -> Floats:
    lengths = np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
    return np.asarray(vectors / np.maximum(lengths, 1e-6))
