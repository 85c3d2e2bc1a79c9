"""What a query asks for outright: a definition by name, text that it quotes, or a kind of file.

These are look-ups, not guesses, so they go before the results that the model finds likely.
"""

import re

import numpy as np
from numpy.typing import NDArray

from footnote.index.roles import Role
from footnote.retrieval.matches import Floats, Matches, best
from footnote.retrieval.signals import Candidates

# Fewer words than this stand side by side by chance.
QUOTED_WORDS = 4
# How many chunks that hold nearly all the words are read to look for them in order.
CHECKED_CHUNKS = 8
LEAST_COVERAGE = 0.85
_WORD = re.compile(r"\w+")


def outright_hits(matches: Matches, candidates: Candidates, coverage: Floats) -> NDArray[np.bool_]:
    query = matches.query
    roles = matches.snapshot.file_table["role"][candidates.files]
    if query.asks_for is not None and (hits := (roles == query.asks_for) & (coverage > 0)).any():
        return np.asarray(hits)
    if (hits := candidates.how[:, query.looked_up].any(axis=1)).any():
        return np.asarray(hits)
    # A changelog only repeats what is said of code that lies elsewhere.
    return _quoted(matches, candidates, coverage * (roles != Role.CHANGELOG))


def _quoted(matches: Matches, candidates: Candidates, coverage: Floats) -> NDArray[np.bool_]:
    quoted = np.zeros(len(coverage), bool)
    words = _WORD.findall(matches.query.text.lower())
    if len(words) >= QUOTED_WORDS:
        phrase, snapshot = f" {' '.join(words)} ", matches.snapshot
        has_all = np.where(coverage > LEAST_COVERAGE, candidates.first_scores, -np.inf)
        for place in best(has_all, CHECKED_CHUNKS)[: 2 * CHECKED_CHUNKS].tolist():
            text = snapshot.text_of(int(candidates.chunks[place])).lower()
            quoted[place] = phrase in f" {' '.join(_WORD.findall(text))} "
    return quoted
