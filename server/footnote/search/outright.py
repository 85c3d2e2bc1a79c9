"""What a query asks for outright: a place, a definition by name, or text that it quotes.

These are look-ups, not guesses, so they go before the results that the model finds likely.
"""

import re

import numpy as np
from numpy.typing import NDArray

from footnote.index.roles import Role
from footnote.search.candidates import Candidates, Placed
from footnote.search.matches import best
from footnote.search.paste import has_more_words

# Fewer words than this stand side by side by chance.
QUOTED_WORDS = 4
# How many chunks that hold nearly all the words are read to look for them in order.
CHECKED_CHUNKS = 8
LEAST_COVERAGE = 0.85
# With so few words of its own, a query means only the file that it names, or the line.
BESIDE_FILE, BESIDE_LINE = 2, 10
_WORD = re.compile(r"\w+")


def outright_hits(candidates: Candidates) -> NDArray[np.bool_]:
    matches = candidates.matches
    query, coverage = matches.query, candidates.coverage
    hits = candidates.how[:, query.looked_up].any(axis=1)
    for place in _pointed_at(candidates):
        hits |= np.isin(candidates.chunks, place.chunks)
    if hits.any():
        return np.asarray(hits)

    quotes = np.zeros(len(coverage), bool)
    words = [] if query.is_paste else _WORD.findall(query.text.lower())
    if len(words) >= QUOTED_WORDS and (has_words := coverage > LEAST_COVERAGE).any():
        # A changelog only repeats what is said of code that lies elsewhere.
        has_words &= candidates.file_roles[candidates.file_places] != Role.CHANGELOG
        merit = np.where(has_words, candidates.saturation @ query.counts, -np.inf)
        for place in best(merit, CHECKED_CHUNKS)[: 2 * CHECKED_CHUNKS].tolist():
            text = matches.snapshot.text_of(int(candidates.chunks[place])).lower()
            quotes[place] = f" {' '.join(words)} " in f" {' '.join(_WORD.findall(text))} "
    return quotes


def _pointed_at(candidates: Candidates) -> list[Placed]:
    """Of a trace, that is the deepest frame."""
    if not (places := list(candidates.places)):
        return []
    first = places[0].spot.mention
    if has_more_words(candidates.query.text, BESIDE_LINE if first.line else BESIDE_FILE):
        return []
    return [place for place in places if place.spot.mention == first]
