"""Where each term occurs. An owner is a chunk or a file, and a byte says how it holds a term."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# The byte: a count, capped at 31, and three flags.
COUNT = 31
NAME, SCOPE, DEFINED = 32, 64, 128
# A file has a path where a chunk has a name and a scope.
FILE_NAME, FOLDER = NAME, SCOPE

MOST_OWNERS = 1 << 24

# One occurrence in one number, so that a plain sort groups them: term, owner, byte.
Keys = NDArray[np.uint64]


def pack(
    terms: NDArray[np.integer], owners: NDArray[np.integer], how: NDArray[np.integer] | int
) -> Keys:
    halves = np.empty((len(terms), 2), "<u4")
    halves[:, 0], halves[:, 1] = owners << 8 | how, terms
    return halves.view("<u8").reshape(-1)


def run_starts(values: NDArray[np.integer]) -> NDArray[np.intp]:
    """Where each run of equal values starts."""
    is_start = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=is_start[1:])
    return is_start.nonzero()[0]


def combine(keys: Keys) -> Keys:
    """One key for each term and owner, with the counts added and the flags joined."""
    keys.sort()
    pairs, how = keys >> 8, keys.astype(np.uint8)
    starts = run_starts(pairs)
    counts = np.minimum(np.add.reduceat(how & COUNT, starts, dtype=np.uint32), COUNT)
    flags = np.bitwise_or.reduceat(how, starts) & (255 - COUNT)
    return np.asarray(pairs[starts] << 8 | (counts | flags))


def split(keys: Keys, firsts: NDArray[np.intp]) -> list[Keys]:
    """The keys of each run of owners, numbered from 0. `firsts` ends with the number of owners."""
    runs = len(firsts) - 1
    run_of_owner = np.arange(runs, dtype=np.min_scalar_type(runs)).repeat(np.diff(firsts))
    run_of_key = run_of_owner.take(keys.astype(np.uint32) >> 8)
    sizes = np.bincount(run_of_key, minlength=runs)
    keys = keys.take(run_of_key.argsort(kind="stable"))
    keys -= (firsts[:-1] << 8).astype(np.uint64).repeat(sizes)
    return [keys[start:end] for start, end in pairwise([0, *sizes.cumsum().tolist()])]


class Postings(NamedTuple):
    terms: NDArray[np.uint32]
    offsets: NDArray[np.uint32]
    # Owner and byte, in the order of the terms and then of the owners.
    entries: NDArray[np.uint32]

    @classmethod
    def of(cls, keys: Keys) -> "Postings":
        keys.sort()
        entries, terms = keys.astype("<u8", copy=False).view("<u4").reshape(-1, 2).T
        starts = run_starts(terms)
        return cls(terms[starts], np.append(starts, len(keys)).astype(np.uint32), entries.copy())

    def renumbered(self, numbers: NDArray[np.intp]) -> Keys:
        """The keys, with each owner's new number. Owners numbered -1 are left out."""
        owners = numbers[self.entries >> 8]
        keys = pack(self.terms.repeat(np.diff(self.offsets)), owners, self.entries & 255)
        return keys.compress(owners >= 0)

    def find(self, terms: NDArray[np.uint32]) -> tuple[NDArray[np.uint32], NDArray[np.intp]]:
        """The entries of these terms, one term after another, and how many each has."""
        starts, ends = self._bounds(terms)
        runs = [self.entries[a:b] for a, b in zip(starts.tolist(), ends.tolist(), strict=True)]
        return np.concatenate(runs or [self.entries[:0]]), (ends - starts).astype(np.intp)

    def frequencies(self, terms: NDArray[np.uint32], live: NDArray[np.bool_]) -> NDArray[np.intp]:
        """How many live owners each term has."""
        if live.all():
            starts, ends = self._bounds(terms)
            return (ends - starts).astype(np.intp)
        entries, counts = self.find(terms)
        dead = (~live).take(entries >> 8).nonzero()[0]
        return counts - np.diff(dead.searchsorted(counts.cumsum()), prepend=0)

    def _bounds(self, terms: NDArray[np.uint32]) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
        find = self.terms.searchsorted
        return self.offsets[find(terms)], self.offsets[find(terms, "right")]
