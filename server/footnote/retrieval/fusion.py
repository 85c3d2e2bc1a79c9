"""Joining a second opinion to the local ranking."""

import numpy as np
from numpy.typing import NDArray

from footnote.index.words import identifiers, split_identifier, stem
from footnote.workspace.document import Passage

# Points of local score for one standard deviation of Voyage similarity among the candidates.
SIMILARITY_WEIGHT = 0.5
# What a passage keeps of its worth for each place down its own list.
RANK_DECAY = 0.95


def fuse(scores: NDArray[np.floating], similarities: NDArray[np.floating]) -> NDArray[np.floating]:
    """The candidates' local scores, reordered by Voyage similarity. NaN means not embedded."""
    known = similarities[~np.isnan(similarities)]
    if len(known) < 2 or not known.std():
        return scores
    return reorder(scores, scores + SIMILARITY_WEIGHT * similarities / known.std())


def reorder(scores: NDArray[np.floating], merit: NDArray[np.floating]) -> NDArray[np.floating]:
    """Deal the scores of the candidates that have a merit out again, the best to the best.

    Those whose merit is NaN keep their scores and so their ranks. A half-embedded workspace
    therefore cannot favour either half.
    """
    judged = np.flatnonzero(~np.isnan(merit))
    result = scores.copy()
    result[judged[np.lexsort((scores[judged], merit[judged]))]] = np.sort(scores[judged])
    return result


def interleave(local: list[Passage], team: list[Passage], query: str) -> list[Passage]:
    """One list from two that are each best first, and whose scores cannot be compared.

    A passage is worth the share of the query that it covers, less for each place down its list.
    """
    coverage = _coverage([*local, *team], query)
    worths = []
    for covered in (coverage[: len(local)], coverage[len(local) :]):
        # Its own ranking holds each passage to be at least as good as those after it.
        at_least = np.maximum.accumulate(covered[::-1])[::-1]
        worths.append(at_least * RANK_DECAY ** np.arange(len(covered)))
    passages = [*local, *team]
    return [passages[n] for n in np.argsort(-np.concatenate(worths), kind="stable")]


def _coverage(passages: list[Passage], query: str) -> NDArray[np.float64]:
    """A word counts for more the fewer passages hold it, and twice in a name or a path."""
    stems = sorted(_stems(query))
    held = np.zeros((len(passages), len(stems)))
    for row, passage in zip(held, passages, strict=True):
        names, text = _stems(f"{passage.path} {passage.symbol or ''}"), _stems(passage.text)
        row[:] = [2 if word in names else word in text for word in stems]
    return np.asarray(held @ np.log(1 + len(passages) / (1 + (held > 0).sum(axis=0))))


def _stems(text: str) -> set[str]:
    return set(map(stem, {w for name in set(identifiers(text)) for w in split_identifier(name)}))
