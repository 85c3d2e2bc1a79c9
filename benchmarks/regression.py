"""Linear models fitted by Newton's method, with an L2 penalty on standardised weights."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]

PENALTY = 0.004
# A wrong label costs no more than a right one that is given this chance.
LABEL_NOISE = 0.002
STEPS = 30


class Choice(NamedTuple):
    """Rows of signals to choose among, and for each label the rows that are right."""

    rows: Floats
    is_right: NDArray[np.bool_]
    # The log of how many rows each stands for.
    stands_for: Floats | None = None

    def among(self, kept: NDArray[np.bool_]) -> "Choice":
        return Choice(self.rows[kept], self.is_right[:, kept])

    def thinned(self, merit: Floats) -> "Choice":
        """Most rows are plainly wrong, and a sample of those teaches as much."""
        chances = np.clip(25 / (1 + (-merit).argsort().argsort()), 0.1, 1)
        kept = (np.random.default_rng(0).random(len(merit)) < chances) | self.is_right.any(axis=0)
        return self.among(kept)._replace(stands_for=-np.log(chances[kept]))


def fit_choices(
    choices: Sequence[Choice], importances: Sequence[Floats], floors: Floats
) -> Iterator[Floats]:
    """For each weighting of the choices, the weights that give the right rows the best softmax."""
    usable = [n for n, choice in enumerate(choices) if choice.is_right.any()]
    choices = [choices[n] for n in usable]
    rows = np.concatenate([choice.rows - choice.rows.mean(axis=0) for choice in choices])
    scale = rows.std(axis=0) + 0.05
    rows /= scale
    sizes = [len(choice.rows) for choice in choices]
    starts = np.cumsum([0, *sizes[:-1]])
    offsets = np.concatenate(
        [np.zeros(len(c.rows)) if c.stands_for is None else c.stands_for for c in choices]
    )
    labels = [(n, right) for n, c in enumerate(choices) for right in c.is_right if right.any()]
    owner = np.array([n for n, _ in labels])
    right_rows = np.concatenate([starts[n] + right.nonzero()[0] for n, right in labels])
    label_of = np.arange(len(labels)).repeat([right.sum() for _, right in labels])

    def judge(weights: Floats, importance: Floats) -> tuple[float, Floats, Floats]:
        """The loss, each row's chance, and each label's."""
        scores = rows @ weights.astype(np.float32) + offsets
        odds = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(sizes))
        chances = odds / np.add.reduceat(odds, starts).repeat(sizes)
        found = np.bincount(label_of, chances[right_rows])
        loss = PENALTY * weights @ weights - importance @ np.log(found + LABEL_NOISE)
        return float(loss), chances, np.asarray(found, np.float64)

    lowest = floors * scale
    weights = np.maximum(lowest, 0)
    for of_choices in importances:
        importance = of_choices[usable][owner] / [len(choices[n].is_right) for n in owner]
        importance /= importance.sum()
        loss, chances, found = judge(weights, importance)
        for _ in range(STEPS):
            pull = importance / (found + LABEL_NOISE)
            mass = np.bincount(owner, pull * found, len(sizes))
            weighed = rows * chances.astype(np.float32)[:, None]
            means = np.add.reduceat(weighed, starts)
            gradient = mass @ means - (chances[right_rows] * pull[label_of]) @ rows[right_rows]
            gradient += 2 * PENALTY * weights
            weighed *= mass.astype(np.float32).repeat(sizes)[:, None]
            curvature = weighed.T @ rows - means.T * mass @ means + 2 * PENALTY * np.eye(len(scale))
            free = (weights > lowest) | (gradient < 0)
            step = np.zeros(len(scale))
            step[free] = np.linalg.solve(curvature[np.ix_(free, free)], gradient[free])
            for length in 0.5 ** np.arange(8):
                tried = np.maximum(lowest, weights - length * step)
                if (judged := judge(tried, importance))[0] < loss:
                    break
            gain, weights, (loss, chances, found) = loss - judged[0], tried, judged
            if gain < 1e-5:
                break
        yield weights / scale


def fit_logistic(rows: Floats, outcomes: NDArray[np.integer]) -> Floats:
    weights, penalty = np.zeros(rows.shape[1]), np.diag(PENALTY * rows.var(axis=0) * len(rows))
    for _ in range(STEPS):
        chances = 1 / (1 + np.exp(-rows @ weights))
        curvature = rows.T * (chances * (1 - chances)) @ rows + penalty
        weights -= np.linalg.solve(curvature, (chances - outcomes) @ rows + penalty @ weights)
    return weights
