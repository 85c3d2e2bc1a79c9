"""Paid vectors are searched by their signs first, and what is found is what a full scan finds."""

import numpy as np
import pytest

from footnote.index.vectors import signs
from footnote.search.fusion import nearest
from footnote.search.similarities import SHORTLIST, Embedded, Similarities

COUNT = 6 * SHORTLIST


def dense(chance):
    return chance.normal(0, 30, (COUNT, 1024))


def sparse(chance):
    return 40.0 * (chance.random((COUNT, 1024)) < chance.uniform(0.005, 0.1, (COUNT, 1)))


@pytest.mark.parametrize("draw", [dense, sparse])
def test_the_nearest_and_their_cosines_are_exact(draw):
    chance = np.random.default_rng(0)
    vectors = draw(chance)
    query = vectors[0].copy()
    vectors[chance.choice(COUNT, 40)] += query / 3
    query, vectors = (np.clip(each, -127, 127).astype(np.int8) for each in (query, vectors))
    present, among = chance.random(COUNT) < 0.98, chance.random(COUNT) < 0.7
    halves = slice(0, 2500), slice(2500, COUNT)
    parts = [Embedded(s.start, present[s], vectors[s], signs(vectors[s]).T) for s in halves]
    similarities = Similarities(query.tobytes(), parts)

    lengths = np.maximum(np.linalg.norm(vectors, axis=1), 1) * np.linalg.norm(query)
    true = np.where(present, vectors @ query.astype(float) / lengths, np.nan)
    chunks = chance.permutation(COUNT)[:500]
    assert similarities.of(chunks) == pytest.approx(true[chunks], abs=1e-5, nan_ok=True)
    assert nearest(similarities.leading(among), among).tolist() == nearest(true, among).tolist()
