"""Joining a second opinion to the local ranking."""

import numpy as np
from numpy.typing import NDArray

from footnote.workspace.document import Passage

# Points of local score for one standard deviation of Voyage similarity among the candidates.
SIMILARITY_WEIGHT = 0.5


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
    """One list from two that are each best first."""
    ranked = [(rank, passage) for found in (local, team) for rank, passage in enumerate(found)]
    return [passage for _, passage in sorted(ranked, key=lambda pair: pair[0])]
