"""The named signals of each candidate chunk, which the scoring model weighs."""

import numpy as np
from numpy.typing import NDArray

from footnote.embeddings.local import SCALE
from footnote.index.postings import COUNT, DEFINED, FILE_NAME, FOLDER, NAME, SCOPE
from footnote.index.record import KINDS
from footnote.index.roles import Role
from footnote.index.words import COMPOUND
from footnote.retrieval.matches import FREQUENCY, Floats, Matches, Numbers, shares

Signals = dict[str, NDArray[np.generic]]

# BM25's usual length of a chunk, in terms. A constant keeps a score free of other files.
USUAL_WORDS = 60
# The weight of a word falls by a factor of e over this many words: a question names its subject
# first.
EARLY_WORDS = 16
# Source code that covers the query this many times less well than another file still rivals it.
RIVALRY = 3


class Candidates:
    """Chunks in ascending order, so that those of one file lie together."""

    def __init__(self, matches: Matches, chunks: Numbers, first_scores: Floats) -> None:
        snapshot = matches.snapshot
        self.chunks, self.rows = chunks, snapshot.chunk_rows("chunks", chunks)
        self.files = snapshot.file_of_chunk[chunks].astype(np.intp)
        self.how = matches.chunk_table(chunks)
        is_first = np.ones(len(chunks), bool)
        is_first[1:] = self.files[1:] != self.files[:-1]
        # Where each file's chunks start, and each chunk's place among the distinct files.
        self.file_starts, self.file_places = is_first.nonzero()[0], is_first.cumsum() - 1
        self.first_scores = np.maximum(first_scores[chunks], -1)
        likelihood = np.exp(5 * (self.first_scores - self.first_scores.max()))
        self.likelihood = shares(likelihood)


def text_signals(matches: Matches, candidates: Candidates) -> Signals:
    snapshot, query, rarity = matches.snapshot, matches.query, matches.rarity
    rows, places = candidates.rows, candidates.file_places
    files = candidates.files[candidates.file_starts]
    file_rows = snapshot.file_rows("files", files)
    how, file_how = candidates.how, matches.file_table(files)
    words, file_words = how[:, query.words], file_how[:, query.words]

    # Three ways to weigh the words: by rarity, all alike, and by rarity and place.
    weights = matches.word_weights
    flat = shares(query.counts * (weights > 0))
    early = shares(weights * np.exp(-query.places / EARLY_WORDS))
    frequency = FREQUENCY.take(words)
    length = (0.6 + 0.6 / USUAL_WORDS * rows["words"])[:, None]
    bm25 = _relative((frequency / (frequency + length)) @ np.array([weights, flat, early]).T)

    in_name, in_file_name = words & NAME > 0, file_words & FILE_NAME > 0
    in_path = (file_words & (FILE_NAME | FOLDER) > 0)[places]
    file_name = _relative(in_file_name @ weights)
    file_name_share = np.minimum(1, in_file_name.sum(1) / np.maximum(1, file_rows["name_words"]))
    in_paths = matches.in_files.terms[matches.in_files.how & (FILE_NAME | FOLDER) > 0]
    path_counts = np.bincount(in_paths, minlength=len(query.terms))[query.words]
    total = snapshot.live_file_count
    path_rarity = np.log1p(total / (path_counts + 0.5)) / np.log(total + 1)

    def rare(held: NDArray[np.uint8], group: slice, flags: int = 255) -> Floats:
        return np.asarray(np.minimum(1.5, (held[:, group] & flags > 0) @ rarity[group]))

    # Unlike the terms, the vectors count words that occur nowhere in the workspace.
    spoken = np.array([query.counts, np.maximum(early, 0.02) * query.counts]) @ query.vectors
    meaning, early_meaning = _unit(spoken) / SCALE
    body_vectors = snapshot.chunk_rows("body_vectors", candidates.chunks).astype(np.float32)
    name_vectors = snapshot.chunk_rows("name_vectors", candidates.chunks).astype(np.float32)
    path_vectors = snapshot.file_rows("path_vectors", files).astype(np.float32)
    word_vectors = _unit(query.vectors).T / SCALE

    def explained(vectors: Floats) -> Floats:
        """How much of a name any of the query's words come close to, however long the query."""
        closeness = np.maximum(vectors @ word_vectors - 0.15, 0)
        return np.asarray(np.sqrt(np.minimum(1, (closeness**2).sum(axis=1))))

    role = file_rows["role"]
    coverage = ((words > 0) | in_path) @ weights
    # Other kinds of file give way to source code only as far as the source has the words too.
    best_in_source = coverage.max(where=(role == Role.SOURCE)[places], initial=0)
    rivalry = np.minimum(1, RIVALRY * best_in_source / max(coverage.max(), 1e-6)) ** 2
    is_mentioned = np.array([kind in query.mentions for kind in Role])[role]
    yielding = np.where(is_mentioned, 0, rivalry if coverage.any() else 1)
    by_file: Signals = {
        "file_coverage": (file_words > 0) @ shares(matches.file_idf[query.words] * query.counts),
        "file_defines": (file_words & DEFINED > 0) @ weights,
        "file_frequency": np.log1p(file_words & COUNT, dtype=np.float32) @ weights,
        "file_name": file_name,
        "file_name_whole": file_name * file_name_share,
        "folder": np.minimum(2, (file_words & (FILE_NAME | FOLDER) == FOLDER) @ path_rarity),
        "file_identifier": rare(file_how, query.compounds),
        "file_phrase": rare(file_how, query.joined),
        "file_name_phrase": rare(file_how, query.joined, FILE_NAME),
        "file_name_shortened": rare(file_how, query.prefixes, FILE_NAME),
        "file_exact_name": rare(file_how, query.code_names),
        "file_plain_name": rare(file_how, query.plain_names),
        "file_name_vector": path_vectors @ meaning,
        "file_name_explained": explained(path_vectors),
        "file_size": np.log1p(file_rows["words"]) / 3,
        "file_best": np.maximum.reduceat(bm25[:, 0], candidates.file_starts),
        "file_hits": np.log(np.bincount(places)),
        "test": yielding * (role == Role.TEST),
        "docs": yielding * (role == Role.DOCS),
        "changelog": yielding * (role == Role.CHANGELOG),
        "example": yielding * ((role == Role.EXAMPLE) | (role == Role.BORROWED)),
        "not_code": yielding * ((role == Role.CONFIG) | (role == Role.OTHER)),
        "mentioned_kind": is_mentioned,
    }
    return {name: values[places] for name, values in by_file.items()} | {
        "bm25": bm25[:, 0],
        "bm25_flat": bm25[:, 1],
        "bm25_early": bm25[:, 2],
        "coverage": coverage,
        "named": ((words & (NAME | SCOPE) > 0) | in_path) @ early,
        "name_whole": np.minimum(1, in_name.sum(1) / np.maximum(1, rows["name_words"])),
        "name_shortened": rare(how, query.prefixes, NAME),
        "identifier": rare(how, query.compounds),
        "scope_identifier": rare(how, query.compounds, SCOPE),
        "phrase": rare(how, query.joined),
        "scope_phrase": rare(how, query.joined, SCOPE),
        "exact_name": rare(how, query.code_names),
        "body_vector": body_vectors @ meaning,
        "name_vector": name_vectors @ early_meaning,
        "name_explained": explained(name_vectors),
        "feedback": body_vectors @ _unit(candidates.likelihood @ body_vectors) / SCALE,
        "size": np.log(rows["size"] + 50) / 2,
        "unit_size": np.log(rows["unit_size"] + 50) / 2,
        "function": rows["kind"] == KINDS["function"],
        "type": rows["kind"] == KINDS["type"],
    }


def use_signals(matches: Matches, candidates: Candidates) -> Signals:
    """A definition that many files use matters, unless many files define its name."""
    rows, snapshot = candidates.rows, matches.snapshot
    # A name of one word, such as `get`, is everywhere, for reasons of its own.
    used_as = np.where(rows["use_term"] >= COMPOUND, rows["use_term"], 0)
    terms, places = np.unique(np.append(used_as, rows["definition_term"]), return_inverse=True)
    counts = np.bincount(snapshot.file_hits(terms).terms, minlength=len(terms))
    users, definers = counts[places].reshape(2, -1)
    return {
        "uses": np.log1p(np.maximum(users - 1, 0) / np.maximum(definers, 1) ** 1.5) / 3,
        "namesakes": np.log1p(definers) / 2,
    }


def _relative(values: Floats) -> Floats:
    return np.asarray(values / np.maximum(values.max(axis=0), 1e-6))


def _unit(vectors: Floats) -> Floats:
    lengths = np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
    return np.asarray(vectors / np.maximum(lengths, 1e-6))
