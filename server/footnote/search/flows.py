"""Going out from the best matches, to the code that a question does not name."""

from typing import NamedTuple

import numpy as np

from footnote.index.postings import NAME, SCOPE
from footnote.index.record import KINDS
from footnote.index.roles import Role
from footnote.index.snapshot import Snapshot
from footnote.index.words import definition_term
from footnote.search.candidates import Candidates
from footnote.search.matches import Floats, Numbers, best, shares

# Each costs a read and a look-up.
SOURCES, FURTHER_SOURCES = 32, 16
READ_LINES = 120
READ_CHARACTERS = 6000
_CALLING = (Role.SOURCE, Role.TEST, Role.EXAMPLE)
_TO_SPACES = bytes(b if b > 127 or chr(b).isalnum() or b in b"_.(" else 32 for b in range(256))


class Flow(NamedTuple):
    """Weight that lies on some chunks, which are in ascending order."""

    chunks: Numbers
    weights: Floats

    @classmethod
    def summed(cls, chunks: Numbers, weights: Floats) -> "Flow":
        distinct, places = np.unique(chunks, return_inverse=True)
        return cls(distinct, np.bincount(places, weights, len(distinct)).astype(np.float32))

    def strongest(self, count: int, merit: Floats | None = None) -> "Flow":
        places = best(self.weights if merit is None else merit, count, count)
        return Flow(self.chunks[places], self.weights[places])

    def at(self, chunks: Numbers) -> Floats:
        places = self.chunks.searchsorted(chunks)
        is_reached = np.append(self.chunks, -1)[places] == chunks
        return np.asarray(np.append(self.weights, np.float32(0))[places] * is_reached)

    def in_files(self, snapshot: Snapshot) -> Floats:
        """By file number."""
        files = snapshot.file_of_chunk[self.chunks]
        return np.bincount(files, self.weights, snapshot.file_count).astype(np.float32)


def around(matched: Candidates, likely: Flow) -> dict[str, Flow]:
    """Where the chances of the matches flow to, by the name of each signal."""
    snapshot, first, units = matched.snapshot, matched.shortlist.all_scores, matched.units
    in_code = likely.weights * np.isin(matched.file_roles, _CALLING)[matched.file_places]
    origins = Flow(likely.chunks[units], np.add.reduceat(in_code, units)).strongest(SOURCES)
    called = _callees(snapshot, origins, first)
    promise = called.weights * np.exp(2 * np.maximum(first[called.chunks], 0))
    # Constants share their chunks with imports, which would lead everywhere.
    promise[snapshot.chunk_rows("chunks", called.chunks)["definition"] < 0] = -np.inf
    return {
        "called": called,
        "called_indirectly": _callees(snapshot, called.strongest(FURTHER_SOURCES, promise), first),
        "member": _members(snapshot, called),
        "caller": _callers(snapshot, origins),
        "neighbour": _neighbours(snapshot, likely),
    }


def _callees(snapshot: Snapshot, origins: Flow, first_scores: Floats) -> Flow:
    """Each origin shares its weight among the definitions of the names that it uses."""
    rows = snapshot.chunk_rows("chunks", origins.chunks)
    places = zip(origins.chunks.tolist(), rows[["unit_start", "unit_end"]].tolist(), strict=True)
    names = [_used_names(snapshot, chunk, *lines) for chunk, lines in places]
    user = np.arange(len(names)).repeat([len(used) for used in names])
    terms = np.array([definition_term(name) for used in names for name in used], np.uint32)
    strength = np.array([value for used in names for value in used.values()])
    hits = snapshot.chunk_hits(terms)
    # Constants share their chunks with fields, whose names are mostly common ones.
    is_unique = np.bincount(hits.terms, minlength=len(terms)) == 1
    kept = (hits.how & NAME > 0) | is_unique[hits.terms]
    kept &= (terms != rows["definition_term"][user])[hits.terms]
    kept &= hits.owners != origins.chunks[user[hits.terms]]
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
    flows = (shares(origins.weights) / breadth)[user[uses]] * strength[uses] * odds / totals[uses]
    return Flow.summed(targets, flows)


def _used_names(snapshot: Snapshot, chunk: int, start: int, end: int) -> dict[str, float]:
    """Those that are called, and for less those that are members or look like names of code."""
    passage = snapshot.passage(chunk, start, min(end, start + READ_LINES))
    text = passage.text[:READ_CHARACTERS].encode().translate(_TO_SPACES).decode() if passage else ""
    tokens = sorted(set(text.replace("(", "( ").replace(".", " .").split()))
    used = {t.strip(".("): 0.5 for t in tokens if t[0] == "." or t[0].isupper() or "_" in t}
    return used | {t.strip(".("): 1.0 for t in tokens if t[-1] == "("}


def _callers(snapshot: Snapshot, origins: Flow) -> Flow:
    """Each origin shares its weight among the chunks that hold its name."""
    rows = snapshot.chunk_rows("chunks", origins.chunks)
    hits = snapshot.chunk_hits(rows["use_term"])
    counts = np.bincount(hits.terms, minlength=len(rows))
    # A name that is all over the workspace leads nowhere.
    kept = (hits.how & NAME == 0) & (counts[hits.terms] < 500)
    return Flow.summed(hits.owners[kept], (origins.weights / (counts + 1))[hits.terms[kept]])


def _members(snapshot: Snapshot, used: Flow) -> Flow:
    """A type that is extended or made does its work in its methods, which need not be named."""
    is_type = snapshot.chunk_rows("chunks", used.chunks)["kind"] == KINDS["type"]
    types = used.strongest(FURTHER_SOURCES, np.where(is_type, used.weights, -np.inf))
    hits = snapshot.chunk_hits(snapshot.chunk_rows("chunks", types.chunks)["use_term"])
    files = snapshot.file_of_chunk
    kept = (hits.how & SCOPE > 0) & (files[hits.owners] == files[types.chunks][hits.terms])
    counts = np.bincount(hits.terms[kept], minlength=len(types.chunks))
    return Flow.summed(hits.owners[kept], (types.weights / (counts + 2))[hits.terms[kept]])


def _neighbours(snapshot: Snapshot, origins: Flow) -> Flow:
    """The two chunks on each side, within the file."""
    steps = np.array([-2, -1, 1, 2])
    chunks = origins.chunks[:, None] + steps
    files = snapshot.file_of_chunk
    kept = (chunks >= 0) & (chunks < len(files))
    kept &= files.take(chunks, mode="clip") == files[origins.chunks, None]
    return Flow.summed(chunks[kept], (origins.weights[:, None] / abs(steps))[kept])
