"""A query as the index sees it: groups of terms, word vectors, and the kind of file it asks for."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from footnote.index.roles import Role
from footnote.index.vectors import LocalModel
from footnote.index.words import (
    compound_term,
    definition_term,
    identifiers,
    split_identifier,
    word_term,
)
from footnote.search.intent import mentioned_roles, name_looked_up, role_asked_for, test_things

MOST_WORDS = 64
# The halves of a run-together word, such as "lockfile", count for this much of a word.
PIECE_WEIGHT = 0.4
WEAK_WEIGHT = 0.3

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
_WRITTEN_AS_CODE = re.compile(r"(?<=[`.:#>])\w+|\w+(?=\(|\.\w|::)")


@dataclass(frozen=True)
class Query:
    text: str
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
    test_things: slice
    # The starts of words, as an identifier might shorten them. A search looks for them in files
    # alone, and not at all for the last group.
    prefixes: slice
    # Definitions of any other word.
    plain_names: slice
    # For each word: its weight, its place in the query, and its vector.
    counts: NDArray[np.float32]
    places: NDArray[np.float32]
    vectors: NDArray[np.float32]
    mentions: list[Role]
    asks_for: Role | None


def parse(text: str, model: LocalModel) -> Query:
    names = identifiers(text)[: 4 * MOST_WORDS]
    parts = {name: split_identifier(name) for name in names}
    sequence = [word for name in names for word in parts[name]]
    words = [word for word in sequence if len(word) > 1 or not word.isascii()]
    words = ([word for word in words if word not in STOP_WORDS] or words)[:MOST_WORDS]

    known = [_word(word, model) for word in words]
    repeats = [word.term for word in known].count
    chosen: dict[int, tuple[_Word, float, int]] = {}
    for place, word in enumerate(known):
        weight = repeats(word.term) ** 0.5 * (WEAK_WEIGHT if word.term in _WEAK_TERMS else 1)
        chosen.setdefault(word.term, (word, weight, place))
    for place, word in enumerate(known):
        for half in word.halves:
            piece = _word(half, model)
            chosen.setdefault(piece.term, (piece, PIECE_WEIGHT, place))

    marked = set(_WRITTEN_AS_CODE.findall(text))
    code = [name for name in parts if len(parts[name]) > 1 or name in marked or len(parts) == 1]
    compounds = {compound_term(split) for split in parts.values() if len(split) > 1}
    sequence = sequence[: 2 * MOST_WORDS]
    runs = (sequence[at : at + size] for size in (2, 3) for at in range(len(sequence) - size + 1))
    joined = {*map(compound_term, runs), *(word_term(a + b) for a, b in pairwise(words))}
    prefixes = {term for word in known for term in word.prefixes}
    plain = [name for name in parts if name not in code and name.lower() not in STOP_WORDS]
    terms: list[int] = []

    def group(members: Iterable[int]) -> slice:
        start = len(terms)
        terms.extend(members)
        return slice(start, len(terms))

    vectors = model.sums([word.tokens for word, _, _ in chosen.values()])
    return Query(
        words=group(chosen),
        compounds=group(sorted(compounds)),
        joined=group(sorted(joined - compounds)),
        code_names=group(map(definition_term, code)),
        looked_up=group([definition_term(name)] if (name := name_looked_up(text)) else []),
        test_things=group(map(compound_term, test_things(text))),
        prefixes=group(sorted(prefixes - chosen.keys())),
        plain_names=group(map(definition_term, plain)),
        text=text,
        terms=np.array(terms, np.uint32),
        counts=np.array([count for _, count, _ in chosen.values()], np.float32),
        places=np.array([place for _, _, place in chosen.values()], np.float32),
        vectors=vectors,
        mentions=mentioned_roles(text),
        asks_for=role_asked_for(text),
    )


class _Word(NamedTuple):
    term: int
    tokens: list[int]
    halves: list[str]
    prefixes: list[int]


@lru_cache(maxsize=4096)
def _word(word: str, model: LocalModel) -> _Word:
    tokens = model.tokens(word)
    halves = list(map(model.spelling, tokens)) if len(tokens) == 2 and word.isascii() else []
    if "".join(halves) != word or min(map(len, halves)) < 4:
        halves = []
    prefixes = [word_term(word[:size]) for size in range(3, min(len(word) - 1, 7))]
    return _Word(word_term(word), tokens, halves, prefixes)
