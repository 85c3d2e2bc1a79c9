"""What a query asks for outright: a definition by name, text that it quotes, or a kind of file.

These are look-ups, not guesses, so they go before the results that the model finds likely.
"""

import re

import numpy as np
from numpy.typing import NDArray

from footnote.index.roles import Role
from footnote.search.matches import best
from footnote.search.signals import Candidates, Signals

# Fewer words than this stand side by side by chance.
QUOTED_WORDS = 4
# How many chunks that hold nearly all the words are read to look for them in order.
CHECKED_CHUNKS = 8
LEAST_COVERAGE = 0.85
_WORD = re.compile(r"\w+")


def outright_hits(candidates: Candidates, signals: Signals) -> NDArray[np.bool_]:
    matches = candidates.matches
    query, coverage = matches.query, candidates.coverage
    roles = candidates.file_rows["role"][candidates.file_places]
    if query.asks_for is not None and (hits := (roles == query.asks_for) & (coverage > 0)).any():
        return np.asarray(hits)
    if (hits := candidates.how[:, query.looked_up].any(axis=1)).any():
        return np.asarray(hits)

    quotes = np.zeros(len(roles), bool)
    words = _WORD.findall(query.text.lower())
    if len(words) >= QUOTED_WORDS and (has_words := coverage > LEAST_COVERAGE).any():
        # A changelog only repeats what is said of code that lies elsewhere.
        merit = np.where(has_words & (roles != Role.CHANGELOG), signals["bm25_flat"], -np.inf)
        for place in best(merit, CHECKED_CHUNKS)[: 2 * CHECKED_CHUNKS].tolist():
            text = matches.snapshot.text_of(int(candidates.chunks[place])).lower()
            quotes[place] = f" {' '.join(words)} " in f" {' '.join(_WORD.findall(text))} "
    return quotes
