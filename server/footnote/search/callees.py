"""Following calls out from the best hits, to the code that a question does not name."""

from typing import NamedTuple

import numpy as np

from footnote.index.postings import NAME
from footnote.index.roles import Role
from footnote.index.snapshot import Snapshot
from footnote.index.words import definition_term
from footnote.search.matches import Floats, Numbers, best, shares, table
from footnote.search.signals import Candidates, Signals

SOURCES = 20
REACHED = 80
_TO_SPACES = bytes(b if b > 127 or chr(b).isalnum() or b in b"_.(" else 32 for b in range(256))


class Flow(NamedTuple):
    """Weight that has flowed to some chunks, which are in ascending order."""

    chunks: Numbers
    weights: Floats

    def strongest(self, count: int) -> "Flow":
        places = best(self.weights, count)
        return Flow(self.chunks[places], self.weights[places])

    def at(self, chunks: Numbers) -> Floats:
        places = self.chunks.searchsorted(chunks)
        is_reached = np.append(self.chunks, -1)[places] == chunks
        return np.asarray(np.append(self.weights, np.float32(0))[places] * is_reached)


def sources(scores: Floats) -> Numbers:
    """The places to follow calls from. Each costs a look-up, so few of those that tie count."""
    return best(scores, SOURCES, SOURCES)


def follow_twice(snapshot: Snapshot, top: Numbers, first_scores: Floats) -> tuple[Flow, Flow]:
    """What the best hits use, and what the most promising of those use in turn."""
    near = _follow(snapshot, Flow(top, np.exp(4 * first_scores[top])), first_scores)
    promise = near.weights * np.exp(2 * np.maximum(first_scores[near.chunks], 0))
    onward = sources(promise)
    return near, _follow(snapshot, Flow(near.chunks[onward], near.weights[onward]), first_scores)


def _follow(snapshot: Snapshot, origins: Flow, first_scores: Floats) -> Flow:
    """Each origin shares its weight among the definitions of the names that it uses."""
    names = [_used_names(snapshot, chunk) for chunk in origins.chunks.tolist()]
    user = np.arange(len(names)).repeat([len(used) for used in names])
    hits = snapshot.chunk_hits(np.array([definition_term(n) for u in names for n in u], np.uint32))
    kept = (hits.how & NAME > 0) & (hits.owners != origins.chunks[user[hits.terms]])
    uses, targets = hits.terms[kept], hits.owners[kept]

    # Of several definitions of a name, one in the same file is likeliest, and one in a test least.
    files = snapshot.file_of_chunk[targets]
    is_near = files == snapshot.file_of_chunk[origins.chunks[user[uses]]]
    odds = np.where(
        is_near, 5, np.where(snapshot.file_table["role"][files] == Role.SOURCE, 1, 0.05)
    )
    odds = odds * np.exp(3 * np.maximum(first_scores[targets], 0))
    totals = np.bincount(uses, odds, len(user))
    breadth = np.sqrt(np.maximum(5, np.bincount(user, totals > 0, len(names))))
    flows = (shares(origins.weights) / breadth)[user[uses]] * odds / totals[uses]
    chunks, places = np.unique(targets, return_inverse=True)
    return Flow(chunks, np.bincount(places, flows, len(chunks)).astype(np.float32))


def _used_names(snapshot: Snapshot, chunk: int) -> list[str]:
    """Those that are called, are members, or are capitalised like a type."""
    text = snapshot.text_of(chunk)[:4000].encode().translate(_TO_SPACES).decode()
    tokens = set(text.replace("(", "( ").replace(".", " .").split())
    used = {t.strip(".(") for t in tokens if t[-1] == "(" or t[0] == "." or t[0].isupper()}
    return sorted(used - {""})


def call_signals(candidates: Candidates, first_scores: Floats, near: Flow, far: Flow) -> Signals:
    snapshot = candidates.matches.snapshot
    chunks = candidates.chunks
    scores = np.maximum(first_scores[chunks], -1)
    likelihood = shares(np.exp(5 * (scores - scores.max())))
    called = near.at(chunks)
    in_file = np.bincount(snapshot.file_of_chunk[near.chunks], near.weights, snapshot.file_count)

    top = sources(likelihood)
    terms = candidates.rows["use_term"][top]
    hits = snapshot.chunk_hits(terms)
    rarity = 1 - np.log1p(np.bincount(hits.terms, minlength=len(top))) / np.log(
        snapshot.live_chunk_count + 2
    )
    mentions = table(hits, chunks, snapshot.chunk_count, len(top)) > 0
    mentions &= candidates.rows["use_term"][:, None] != terms

    # The weight of the two chunks on each side, within the file.
    around = np.zeros(len(chunks), np.float32)
    for step in (1, 2):
        is_next = chunks[step:] - chunks[:-step] <= 2
        is_next &= candidates.files[step:] == candidates.files[:-step]
        around[step:] += likelihood[:-step] * is_next
        around[:-step] += likelihood[step:] * is_next
    return {
        "called": np.sqrt(called),
        "called_at_all": called > 0,
        "called_indirectly": np.sqrt(far.at(chunks)),
        "file_called": np.sqrt(in_file[candidates.files]),
        "caller": np.sqrt(mentions @ (likelihood[top] * rarity**2)),
        "neighbour": np.sqrt(around),
    }
