"""Joining a second opinion to the local ranking."""

import numpy as np
from numpy.typing import NDArray

from footnote.evidence.document import Passage
from footnote.index.postings import run_starts
from footnote.index.words import identifiers, split_identifier, stem
from footnote.search.matches import best

# Points of local score for a Voyage similarity that is higher by the candidates' usual spread.
SIMILARITY_WEIGHT = 0.4
# Context also follows calls, which similarity knows nothing of, so there it counts for less.
SHARE_IN_CONTEXT = 0.5
LEAST_SPREAD = 0.02
NEAREST_CHUNKS = 10
NEARLY_ALL = 0.95
# What a passage keeps of its worth for each place down its own list.
RANK_DECAY = 0.95


Scores = NDArray[np.floating]


def nearest(similarities: NDArray[np.float32], among: NDArray[np.bool_]) -> NDArray[np.intp] | None:
    """The chunks that Voyage adds to the candidates, once nearly all have a vector.

    Before that they would all come from the embedded part, and favour it.
    """
    usable = among & ~np.isnan(similarities)
    if usable.sum() < NEARLY_ALL * among.sum():
        return None
    return best(np.where(usable, similarities, -np.inf), NEAREST_CHUNKS)


def fuse(scores: Scores, similarities: Scores, files: NDArray[np.intp] | None = None) -> Scores:
    """The candidates' local scores, reordered by Voyage similarity. NaN means not embedded.

    A search ranks files by their best chunks, so it passes each candidate's file, in ascending
    order. Then whole files change places, and chunks do only within their file.
    """
    known = similarities[~np.isnan(similarities)]
    if len(known) < 2:
        return scores
    # Unlike a standard deviation, this is not widened by the one chunk that stands far out.
    spread = 1.5 * np.median(np.abs(known - np.median(known)))
    bonus = SIMILARITY_WEIGHT * similarities / max(spread, LEAST_SPREAD)
    if files is None:
        return reorder(scores, scores + SHARE_IN_CONTEXT * bonus)
    starts = run_starts(files)
    tops = np.maximum.reduceat(scores, starts)
    # A file with any candidate that is not embedded has NaN here, and keeps its place.
    moved = reorder(tops, tops + np.maximum.reduceat(bonus, starts)) - tops
    return reorder(scores, scores + bonus, files) + moved.repeat(np.diff(starts, append=len(files)))


def reorder(scores: Scores, merit: Scores, within: NDArray[np.intp] | None = None) -> Scores:
    """Deal the scores of the candidates that have a merit out again, the best to the best.

    Those whose merit is NaN keep their scores and so their ranks. A half-embedded workspace
    therefore cannot favour either half. With `within`, scores stay in their group.
    """
    judged = np.flatnonzero(~np.isnan(merit))
    groups = () if within is None else (within[judged],)
    by_score = judged[np.lexsort((scores[judged], *groups))]
    by_merit = judged[np.lexsort((scores[judged], merit[judged], *groups))]
    result = scores.copy()
    result[by_merit] = scores[by_score]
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
