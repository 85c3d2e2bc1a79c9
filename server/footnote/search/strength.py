"""Signals of how well a query matches at all. A ranking has a first place even if nothing fits."""

import math

import numpy as np

from footnote.index.postings import NAME, SCOPE
from footnote.search.candidates import Candidates
from footnote.search.matches import shares


def strength_signals(candidates: Candidates) -> dict[str, float]:
    matches, query = candidates.matches, candidates.query
    counts = query.counts * query.in_headline[query.words]
    # Unlike in the ranking, a word that occurs nowhere counts, as the rarest do.
    is_known = matches.idf[query.words] > 0
    rarity = np.where(is_known, matches.rarity[query.words], 1)
    weights = shares(counts * rarity)
    held = candidates.words | candidates.in_path > 0
    named = candidates.words & (NAME | SCOPE) | candidates.in_path > 0
    compounds = (matches.idf[query.compounds] > 0)[query.in_headline[query.compounds] > 0]
    return {
        "constant": 1,
        "length": math.log1p(counts.sum()),
        "workspace": math.log(matches.snapshot.live_chunk_count),
        "unknown_words": float(~is_known @ shares(counts)),
        "unknown_names": 1 - compounds.mean() if len(compounds) else 0,
        "known_names": compounds.any(),
        "covered": (held @ weights).max(),
        "evidence": math.log1p((held @ (counts * rarity)).max()),
        "named": (named @ weights).max(),
        "nearest": (candidates.body_vectors @ candidates.meaning(counts)).max(),
    }
