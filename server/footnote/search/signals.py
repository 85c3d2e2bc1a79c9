"""The named signals that say how well a file or a chunk matches a query."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from footnote.index.postings import DEFINED, FILE_NAME, FOLDER, NAME, SCOPE
from footnote.index.record import KINDS
from footnote.index.roles import Role
from footnote.index.words import word_term
from footnote.search.candidates import Candidates
from footnote.search.matches import Floats, best, shares

Values = NDArray[Any]
Signal = Callable[[Candidates], Values]

# So many chunks are read to look for a paste's own text in them.
READ_CHUNKS = 10
QUOTED_WORDS = 4
QUOTING_CHARACTERS = 8000
_WORD = re.compile(r"[a-z_]\w+")
_TEST = np.array([word_term("test")], np.uint32)


def _relative(values: Values) -> Values:
    """As a share of the best candidate's."""
    return np.asarray(values / max(values.max(), 1e-6))


def _unit(weights: Floats) -> Floats:
    """Unlike a share of the query, a product with this does not fade as the query grows."""
    return np.asarray(weights / max(float(weights @ weights), 1e-12) ** 0.5)


def _held(how: NDArray[np.uint8], group: slice, weights: Floats, flags: int = 255) -> Values:
    """The weight of the terms of this group that each chunk or file holds with these flags."""
    if group.start == group.stop:
        return np.zeros(len(how), np.float32)
    return np.asarray(np.log1p((how[:, group] & flags > 0) @ weights))


def _rare(c: Candidates, how: NDArray[np.uint8], group: slice, flags: int = 255) -> Values:
    return _held(how, group, c.matches.rarity[group], flags)


def _file_identifier(c: Candidates) -> Values:
    group = c.query.compounds
    return _held(c.file_how, group, c.matches.rarity[group] ** 2 * c.query.in_headline[group])


def _defined(c: Candidates, how: NDArray[np.uint8], in_headline: bool) -> Values:
    group = c.query.code_names
    return _held(how, group, c.name_weights * (c.query.in_headline[group] == in_headline))


def _name_given(c: Candidates) -> Values:
    """It defines a name that the query writes as code. The more files do, the less that says."""
    names = c.query.code_names
    definers = np.maximum(1, c.matches.file_counts[names])
    return np.asarray(np.minimum(1, (c.how[:, names] > 0) @ definers**-0.5))


def _share_of_name(held: NDArray[np.bool_], rows: NDArray[np.void]) -> Values:
    return np.asarray(np.minimum(1, held.sum(axis=1) / np.maximum(1, rows["name_words"])))


def _explained(closeness: Floats) -> Values:
    """How close a name comes to any of the query's words, however many those are."""
    return np.asarray(np.sqrt(np.minimum(1, (closeness * closeness).sum(axis=1))))


def _role(*roles: Role) -> Signal:
    table = np.array([role in roles for role in Role], np.float32)
    return lambda c: table.take(c.file_roles) * (0 if c.query.asks_for in roles else c.rivalry)


def _asked_for(c: Candidates) -> Values:
    return np.asarray(c.file_roles == (-1 if c.query.asks_for is None else int(c.query.asks_for)))


def _mentioned(c: Candidates) -> Values:
    """Where the source defines `discover_tests`, "discover tests" speaks against test files."""
    table = np.zeros(len(Role), np.float32)
    table[c.query.mentions] = c.rivalry
    if Role.TEST not in c.query.mentions:
        return table.take(c.file_roles)
    if (c.file_how[c.is_source, c.query.role_phrases] & DEFINED).any():
        table[Role.TEST] = -1
    else:
        # The more of the source speaks of tests, the likelier that they are its subject.
        roles = c.snapshot.file_table["role"]
        speaking = int((roles[c.snapshot.file_hits(_TEST).owners] == Role.SOURCE).sum())
        table[Role.TEST] *= 1 - speaking / max(
            1, (roles[c.snapshot.live_files] == Role.SOURCE).sum()
        )
    return table.take(c.file_roles)


def _tested(c: Candidates) -> Values:
    """Tests describe code in the words that people ask with, so a matching one vouches for it."""
    table, shortlist = c.snapshot.file_table, c.shortlist
    files = c.snapshot.file_of_chunk[shortlist.chunks]
    tests = (table["role"][files] == int(Role.TEST)).nonzero()[0]
    tests = tests[best(shortlist.by_words[tests], 30, 30)]
    is_about = c.file_rows["subject"][:, None] == table["subject"][files[tests]]
    return np.asarray(
        (is_about * shortlist.by_words[tests] ** 3).max(axis=1, initial=0) * c.is_source
    )


def _file_mass(c: Candidates) -> Values:
    """What all of a file's chunks earn by the first score."""
    chunks, scores = c.shortlist.chunks, c.shortlist.scores
    odds = np.exp(5 * (scores - scores.max(initial=-9)))
    mass = np.bincount(c.snapshot.file_of_chunk[chunks], odds, c.snapshot.file_count)
    return np.asarray(np.log(mass[c.distinct_files] + 0.001) / 3)


def _folder(c: Candidates) -> Values:
    hits, words = c.matches.in_files, c.query.words
    paths = np.bincount(hits.terms[hits.how & (FILE_NAME | FOLDER) > 0], minlength=words.stop)
    total = c.snapshot.live_file_count
    rarity = np.log1p(total / (paths[words] + 0.5)) / np.log(total + 1) * c.query.in_headline[words]
    return np.asarray(np.minimum(2, (c.file_words & (FILE_NAME | FOLDER) == FOLDER) @ rarity))


def _file_named(c: Candidates) -> Values:
    """It counts for less, the more files are named."""
    if not (files := {place.spot.file for place in c.places if not place.spot.mention.line}):
        return np.zeros(len(c.distinct_files), np.float32)
    return np.asarray(np.isin(c.distinct_files, list(files)) / len(files) ** 0.5)


def _frame(c: Candidates) -> Values:
    """A frame, or any other line that is named. The deeper, the more it counts."""
    values = np.zeros(len(c.chunks), np.float32)
    exact = [p.chunks for p in c.places if p.is_exact and p.spot.mention.line]
    for depth, chunks in reversed(list(enumerate(exact, 1))):
        values[c.chunks == chunks.max(initial=-1)] = depth**-0.5
    return values


def _error_words(c: Candidates) -> Values:
    """Whether the chunk holds nearly all the words of one error message."""
    values = np.zeros(len(c.chunks), np.float32)
    for words in c.query.errors:
        rarity = c.matches.rarity[words]
        held = (c.words[:, words] > 0) @ shares(rarity)
        values = np.maximum(values, held**4 * min(1, rarity.sum() / 2))
    return values


def _quoted(c: Candidates) -> Values:
    """How much of its text the paste repeats, such as a message or some lines of code."""
    merit = _error_words(c) + _relative(c.saturation @ c.matches.rarity[c.query.words])
    values = np.zeros(len(c.chunks), np.float32)
    pasted = _runs(c.query.text[-QUOTING_CHARACTERS:])
    for place in best(merit + c.is_source[c.file_places], READ_CHUNKS, READ_CHUNKS).tolist():
        values[place] = len(pasted & _runs(c.snapshot.text_of(int(c.chunks[place]))))
    return np.asarray(np.log1p(values) / 2)


def _runs(text: str) -> set[tuple[str, ...]]:
    words = _WORD.findall(text.lower())
    return set(zip(*(words[start:] for start in range(QUOTED_WORDS)), strict=False))


def _frequency(c: Candidates, column: str) -> Values:
    return np.asarray(np.log1p(c.snapshot.file_frequencies(c.rows[column])))


def _opening(c: Candidates) -> Values:
    """Imports hold many words that they say nothing of. Constants often stand beside them."""
    is_opening = (c.rows["start"] == 1) & (c.rows["definition"] < 0)
    return np.asarray(is_opening & ~(c.words & DEFINED).any(axis=1))


def _named(c: Candidates) -> Values:
    return np.asarray(c.words & (NAME | SCOPE) | c.in_path > 0)


OF_FILES: dict[str, Signal] = {
    "test": _role(Role.TEST),
    "docs": _role(Role.DOCS),
    "changelog": _role(Role.CHANGELOG),
    "example": _role(Role.EXAMPLE, Role.BORROWED),
    "not_code": _role(Role.CONFIG, Role.OTHER),
    "asked_for": _asked_for,
    "mentioned": _mentioned,
    "tested": _tested,
    "file_mass": _file_mass,
    "file_bm25": lambda c: _relative(c.file_saturation @ c.file_weights),
    "file_coverage": lambda c: (c.file_words > 0) @ c.file_weights,
    "file_defines": lambda c: _relative((c.file_words & DEFINED > 0) @ c.file_weights),
    "file_name": lambda c: (
        _relative(c.in_file_name @ c.matches.word_weights)
        * _share_of_name(c.in_file_name, c.file_rows)
    ),
    "file_name_first": lambda c: (
        (c.in_file_name * c.query.earliness**5).max(axis=1, initial=0)
        * _share_of_name(c.in_file_name, c.file_rows)
    ),
    "file_name_phrase": lambda c: _rare(c, c.file_how, c.query.joined, FILE_NAME),
    "file_name_shortened": lambda c: _rare(c, c.file_how, c.query.prefixes, FILE_NAME),
    "file_name_vector": lambda c: c.path_closeness @ _unit(c.file_weights),
    "file_name_explained": lambda c: _explained(c.path_closeness),
    "folder": _folder,
    "file_phrase": lambda c: _rare(c, c.file_how, c.query.joined),
    "file_identifier": _file_identifier,
    "file_exact_name": lambda c: _defined(c, c.file_how, True),
    "file_size": lambda c: np.log1p(c.file_rows["words"]) / 3,
    "file_named": _file_named,
}

OF_CHUNKS: dict[str, Signal] = {
    "bm25": lambda c: _relative(c.saturation @ c.matches.word_weights),
    "bm25_flat": lambda c: _relative(c.saturation @ c.query.counts),
    "bm25_early": lambda c: _relative(c.saturation @ c.early_weights),
    "bm25_whole": lambda c: _relative(c.saturation @ c.matches.rarity[c.query.words]),
    "coverage": lambda c: c.coverage,
    "named": lambda c: _named(c) @ _unit(c.query.counts),
    "named_early": lambda c: _named(c) @ _unit(c.early_weights),
    "scope": lambda c: (c.words & SCOPE > 0) @ _unit(c.matches.word_weights),
    "name_whole": lambda c: _share_of_name(c.words & NAME > 0, c.rows) ** 2,
    "name_shortened": lambda c: _rare(c, c.how, c.query.prefixes, NAME),
    "name_vector": lambda c: c.name_closeness @ _unit(c.matches.word_weights),
    "name_explained": lambda c: _explained(c.name_closeness),
    "name_given": _name_given,
    "body_name": lambda c: _defined(c, c.how, False),
    "identifier": lambda c: _rare(c, c.how, c.query.compounds),
    "scope_identifier": lambda c: _rare(c, c.how, c.query.compounds, SCOPE),
    "scope_phrase": lambda c: _rare(c, c.how, c.query.joined, SCOPE),
    # Unlike the terms, the vectors count words that occur nowhere in the workspace.
    "body_vector": lambda c: c.body_vectors @ c.meaning(c.query.counts),
    "headline_vector": lambda c: (
        c.body_vectors @ c.meaning(c.query.counts * c.query.in_headline[c.query.words])
    ),
    "frame": _frame,
    "error_words": _error_words,
    "quoted": _quoted,
    "uses": lambda c: _frequency(c, "use_term") / np.log(c.snapshot.live_file_count + 1),
    "size": lambda c: np.log(c.rows["size"] + 50, dtype=np.float32) / 2,
    "unit_size": lambda c: np.log(c.rows["unit_size"] + 50, dtype=np.float32) / 2,
    # Faults, and what people ask about, lie in logic more than in declarations or in prose.
    "branches": lambda c: np.log1p(c.rows["branches"], dtype=np.float32),
    "code_share": lambda c: np.log(1.05 - c.rows["documentation"] / np.float32(100)),
    "function": lambda c: c.rows["kind"] == KINDS["function"],
    "type": lambda c: c.rows["kind"] == KINDS["type"],
    "opening": _opening,
}


def measure(candidates: Candidates, names: tuple[str, ...]) -> Floats:
    """A row for each candidate, and a column for each name."""
    of_files = [OF_FILES[name](candidates) for name in names if name in OF_FILES]
    columns = np.empty((len(names), len(candidates.chunks)), np.float32)
    spread = np.array(of_files, np.float32).reshape(-1, len(candidates.distinct_files))
    columns[[name in OF_FILES for name in names]] = spread.take(candidates.file_places, axis=1)
    for column, name in zip(columns, names, strict=True):
        if name not in OF_FILES:
            column[:] = OF_CHUNKS[name](candidates)
    return columns.T
