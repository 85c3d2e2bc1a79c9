"""A query as the index sees it: groups of terms, their weights, and word vectors.

A paste, such as a bug report or a log, has a headline and a body. Any other query is all headline.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from footnote.index.roles import Role
from footnote.index.snapshot import Snapshot
from footnote.index.vectors import LocalModel
from footnote.index.words import (
    characters,
    compound_term,
    definition_term,
    identifiers,
    split_identifier,
    word_term,
)
from footnote.search import intent
from footnote.search.paste import split_paste

# Of a paste's words, and of its names, so many of the most telling are looked up.
MOST_WORDS = 64
MOST_NAMES = 48
# So many words from the start are also tried run together.
JOINED_WORDS = 96
# Beyond this much of a body, a plain word is not taken for a name.
MARKED_CHARACTERS = 4000
# The halves of a run-together word, such as "lockfile", count for this much of a word.
PIECE_WEIGHT = 0.4
WEAK_WEIGHT = 0.3
# A query names its subject first, so a word's place counts, falling by e over this many words.
EARLY_WORDS = 16
# What is left of a word's weight late in a paste.
LATE_WEIGHT = 0.3
MOST_FOR_REPEATS = 2

STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about across all also am an and any are as at be been being between both but by can
        could did do does doing done during each for from had has have having he her here how i if
        in into is it its just may me might must my no not of on only onto or other our rather
        shall she should so some such than that the their them then there these they this those
        through to us versus via vs was we were what when where which while who whom whose why
        will with within without would you your""",
    )
)
# People use these to talk about any code, so they say little about which.
_WEAK_TERMS = {
    word_term(word)
    for word in re.findall(
        r"\w+",
        """actual affect approach architectural architecture behavior behaviour better bug cause
        class code codebase correctly design different ensure exist explain fix framework function
        impact implement implementation improve instead issue logic mechanism method multiple
        pattern problem proper properly purpose relationship responsibility see specific strategy
        support system use work""",
    )
}
# Quoted, qualified or called.
_WRITTEN_AS_CODE = re.compile(r"(?<=[`.:#>])\w+|\b\w++(?=\(|\.\w|::)")


@dataclass(frozen=True)
class Query:
    text: str
    is_paste: bool
    terms: NDArray[np.uint32]
    # Each group's place in `terms`. The words come first.
    words: slice
    # Identifiers of several words, as written.
    compounds: slice
    # Neighbouring words run together, as an identifier might have them.
    joined: slice
    # Definitions of what is written as code.
    code_names: slice
    # The definition that the query asks for by name, if it does.
    looked_up: slice
    # Pairs such as "test client", run together.
    role_phrases: slice
    # The starts of words, as an identifier might shorten them. A search looks for them in files
    # alone.
    prefixes: slice
    # For each term: 1 if the headline holds it, else 0.
    in_headline: NDArray[np.float32]
    # For each word: its weight, the share of that which its place leaves, and its vector.
    counts: NDArray[np.float32]
    earliness: NDArray[np.float32]
    vectors: NDArray[np.float32]
    # For each code name: the place in `terms` of what its uses leave, or else its own.
    uses: list[int]
    # For each error message of a paste: the places of its words.
    errors: list[list[int]]
    mentions: list[Role]
    asks_for: Role | None


class _Name(NamedTuple):
    parts: list[str]
    # The spelling of each term that is worth looking for.
    words: dict[int, str]
    # What each use of it leaves, or 0.
    use: int
    definition: int


class _Word(NamedTuple):
    tokens: list[int]
    pieces: list[str]
    prefixes: list[int]


class _Mention(NamedTuple):
    spelling: str
    weight: float
    place: int


def parse(text: str, model: LocalModel, snapshot: Snapshot | None = None) -> Query:
    """The snapshot tells which of a paste's words are rare."""
    headline, body, errors = split_paste(text)
    heads, rest = identifiers(headline), identifiers(body)
    counts = Counter(heads + rest)
    names = {name: _name(name) for name in counts}
    words = _words(names, counts, heads)
    # The terms of the headline.
    leading = {term for name in heads for term in names[name].words} if body else set(words)
    marked = set(_WRITTEN_AS_CODE.findall(f"{headline}\n{body[:MARKED_CHARACTERS]}"))
    code = [name for name in names if len(names[name].parts) > 1 or name in marked]
    code = code if len(names) > 1 else list(names)
    messages = [{t for n in identifiers(line) for t in _name(n).words} for line in errors]
    if body:
        stressed = leading.union(*messages)
        weights = {t: _weight_in_paste(word, t in leading) for t, word in words.items()}
        kept = _most_telling(weights, stressed, MOST_WORDS, snapshot)
        words = {t: word._replace(weight=weights[t]) for t, word in words.items() if t in kept}
        weights = {names[name].use: counts[name] ** 0.3 for name in code}
        kept = _most_telling(weights, {names[name].use for name in heads}, MOST_NAMES, snapshot)
        code = [name for name in code if names[name].use in kept]

    known = [(word, _word(word.spelling, model)) for t, word in words.items() if t in leading]
    prefixes = {term for _, spelled in known for term in spelled.prefixes}
    for word, spelled in known:
        for piece in spelled.pieces:
            leading.add(term := word_term(piece))
            words.setdefault(term, _Mention(piece, PIECE_WEIGHT, word.place))
    compounds = {names[name].use for name in code if len(names[name].parts) > 1}
    joined = _joined([part for name in heads for part in names[name].parts])
    leading.update(joined, *((names[name].use, names[name].definition) for name in heads))
    if body:
        joined |= _joined([part for name in rest[:JOINED_WORDS] for part in names[name].parts])
    looked_up = None if body else intent.name_looked_up(headline)
    terms: list[int] = []
    places: dict[int, int] = {}

    def group(members: Iterable[int]) -> slice:
        start = len(terms)
        for term in members:
            places.setdefault(term, len(terms))
            terms.append(term)
        return slice(start, len(terms))

    return Query(
        words=group(words),
        compounds=group(sorted(compounds)),
        joined=group(sorted(joined - compounds)),
        code_names=group(names[name].definition for name in code),
        looked_up=group([definition_term(looked_up)] if looked_up else []),
        role_phrases=group(map(compound_term, intent.role_phrases(headline))),
        prefixes=group(sorted(prefixes - words.keys())),
        text=text,
        is_paste=bool(body),
        terms=np.array(terms, np.uint32),
        counts=np.array([word.weight for word in words.values()], np.float32),
        earliness=np.array([_earliness(word) for word in words.values()], np.float32),
        vectors=model.sums([_word(word.spelling, model).tokens for word in words.values()]),
        in_headline=np.array([term in leading for term in terms], np.float32),
        uses=[places.get(names[name].use, places[names[name].definition]) for name in code],
        errors=[[places[term] for term in message if term in words] for message in messages],
        mentions=intent.mentioned_roles(headline),
        asks_for=intent.role_asked_for(headline),
    )


def _words(names: dict[str, _Name], counts: Counter[str], heads: list[str]) -> dict[int, _Mention]:
    """By term, in the order in which they first come."""
    repeats: dict[int, int] = {}
    spellings: dict[int, str] = {}
    for name, count in counts.items():
        for term, word in names[name].words.items():
            repeats[term] = repeats.get(term, 0) + count
            spellings.setdefault(term, word)
    if not spellings:
        # With nothing else, even "the" is looked for.
        parts = [part for name in heads for part in names[name].parts if len(part) > 1]
        spellings = {word_term(part): part for part in parts}
    return {
        term: _Mention(word, repeats.get(term, 1) ** 0.5 * _strength(term), place)
        for place, (term, word) in enumerate(spellings.items())
    }


def _strength(term: int) -> float:
    return WEAK_WEIGHT if term in _WEAK_TERMS else 1


def _earliness(word: _Mention) -> float:
    return math.exp(-word.place / EARLY_WORDS)


def _weight_in_paste(word: _Mention, in_headline: bool) -> float:
    """A log repeats itself, so repeats count for less than in a question."""
    place = LATE_WEIGHT + (1 - LATE_WEIGHT) * _earliness(word)
    return float(
        min(word.weight, word.weight**0.6, MOST_FOR_REPEATS) * place * (1 if in_headline else 0.5)
    )


def _most_telling(
    weights: dict[int, float], first: set[int], count: int, snapshot: Snapshot | None
) -> set[int]:
    """Those of `first`, and then the terms that weigh most and are rarest in the workspace."""
    if len(weights) <= count:
        return set(weights)
    terms = np.array(list(weights), np.uint32)
    merit = np.array(list(weights.values()))
    if snapshot:
        files = snapshot.file_frequencies(terms)
        merit *= np.log((snapshot.live_file_count + 1) / (files + 0.5)) * (files > 0)
    order = np.lexsort((-merit, np.array([term not in first for term in weights])))
    return set(terms[order[:count]].tolist())


def _joined(parts: list[str]) -> set[int]:
    parts = parts[:JOINED_WORDS]
    runs = (parts[at : at + size] for size in (2, 3) for at in range(len(parts) - size + 1))
    words = [part for part in parts if part not in STOP_WORDS and len(part) > 1]
    return {*map(compound_term, runs), *(word_term(a + b) for a, b in pairwise(words))}


@lru_cache(maxsize=8192)
def _name(name: str) -> _Name:
    parts = split_identifier(name)
    words = (w for w in parts if w not in STOP_WORDS and (len(w) > 1 or not w.isascii()))
    terms = {word_term(word): word for word in words}
    use = compound_term(parts) if len(parts) > 1 else next(iter(terms), 0)
    return _Name(parts, terms, use, definition_term(name))


@lru_cache(maxsize=4096)
def _word(word: str, model: LocalModel) -> _Word:
    tokens = model.tokens(word)
    if not word.isascii():
        return _Word(tokens, characters(word), [])
    halves = list(map(model.spelling, tokens)) if len(tokens) == 2 else []
    if "".join(halves) != word or min(map(len, halves)) < 4:
        halves = []
    return _Word(tokens, halves, [word_term(word[:n]) for n in range(3, min(len(word) - 1, 7))])
