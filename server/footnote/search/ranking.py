"""The scoring models: weighted sums of named signals, which benchmarks/fit.py fits.

For a search, `file` scores a file by the best value that any of its chunks has for each signal,
and `chunk` orders its chunks. For context, `lead` finds the chunks that a question is about, and
`context` adds what lies around those. Questions and pastes each have their own four models.
`weak` judges the match as a whole.
"""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from footnote.search import flows
from footnote.search.candidates import Candidates
from footnote.search.flows import Flow
from footnote.search.gather import Purpose, best_in_file
from footnote.search.matches import Floats, Numbers, best, shares
from footnote.search.outright import outright_hits
from footnote.search.signals import measure
from footnote.search.strength import strength_signals

# By model, such as "paste file", and then by signal.
Weights = dict[str, dict[str, float]]

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
# So many files with an outright hit go first. The rest compete on their merits.
OUTRIGHT = 3
# Context is chosen from so many of the best matches, of each flow, and of each of the best files.
MATCHED, REACHED, BEST_FILES = 200, 60, 5
# The labelled cases name only functions, but real answers also lie in types, constants and prose.
# So these shares of the belief go to `lead`, which was fitted on changes of every kind, to the
# types and constants that the best matches use, and to the definitions that the question names.
LEAD_SHARE, USED_SHARE, NAMED_SHARE = 0.25, 0.02, 0.05
# `context` is fitted on few projects, and is too sure of itself on others.
TEMPERATURE = 1.2

_ALWAYS = """test docs changelog example not_code asked_for tested file_mass file_coverage folder
    file_name_first file_exact_name file_named frame coverage name_whole identifier opening"""
_SEARCH = {
    "question": """mentioned file_name file_name_phrase file_name_shortened file_phrase bm25_flat
        named body_vector size uses""",
    "paste": """file_bm25 file_defines file_name_explained file_identifier file_size bm25
        bm25_whole named_early name_explained body_name headline_vector error_words quoted
        unit_size branches code_share""",
}
_LEAD = {
    "question": """file_bm25 file_defines file_name_vector file_name_explained file_size bm25_early
        name_vector name_shortened scope_identifier scope_phrase name_given branches code_share
        function type""",
    "paste": "scope function type size",
}
SEARCH_SIGNALS = {kind: tuple(f"{_ALWAYS} {names}".split()) for kind, names in _SEARCH.items()}
LEAD_SIGNALS = {kind: (*SEARCH_SIGNALS[kind], *_LEAD[kind].split()) for kind in _LEAD}
# `context` weighs these again, beside the `lead` score. There are too few cases to fit more.
REWEIGHED = {
    "question": """test asked_for frame tested file_exact_name name_whole name_given file_defines
        file_name_vector file_size bm25_early name_vector name_shortened scope_identifier
        scope_phrase function""",
    "paste": "test asked_for frame function size unit_size branches code_share",
}


class Table(NamedTuple):
    """What one model scores: a row for each candidate or file, and a column for each signal."""

    model: str
    names: tuple[str, ...]
    values: Floats

    def column(self, name: str) -> Floats:
        return self.values[:, self.names.index(name)]

    def scores(self, weights: Weights) -> Floats:
        chosen = weights[self.model]
        return np.asarray(self.values @ np.array([chosen[n] for n in self.names], np.float32))


class Ranked(NamedTuple):
    candidates: Candidates
    # Each file's best chunk has the file's score, and its other chunks have less.
    search_scores: Floats
    # How many of the best files hold what the query asks for outright.
    outright: int
    # Only for context: the log of the chance that the answer needs the chunk.
    context_scores: Floats | None = None
    is_weak: bool = False


@cache
def shipped_weights() -> Weights:
    weights: Weights = json.loads(WEIGHTS_FILE.read_bytes())
    return weights


def rank(
    matched: Candidates, purpose: Purpose, weights: Weights, extra: Numbers | None = None
) -> Ranked:
    """`extra` chunks were found by meaning, so their words need not match."""
    is_outright = outright_hits(matched)
    if purpose == "search":
        return _as_search(matched, search_tables(matched), weights, is_outright)
    hits = matched.chunks[is_outright]
    kept = hits if extra is None else np.append(hits, extra)
    candidates, lead, table = context_table(matched, weights, kept)
    tables = search_tables(candidates, lead.values)
    ranked = _as_search(candidates, tables, weights, np.isin(candidates.chunks, hits))
    is_certain = len(kept) or matched.places
    return ranked._replace(
        context_scores=np.log(_chances(lead, table, weights) + 1e-20),
        is_weak=not is_certain and weak_table(matched).scores(weights).item() > 0,
    )


def _chances(lead: Table, context: Table, weights: Weights) -> Floats:
    used = context.column("called") ** 2 * (1 - context.column("function"))
    chances = (1 - LEAD_SHARE) * _softmax(context.scores(weights) / TEMPERATURE)
    chances += LEAD_SHARE * _softmax(lead.scores(weights)) + USED_SHARE * shares(used)
    # A paste names too much, and a name with many definitions says too little.
    if "name_given" in lead.names:
        chances += NAMED_SHARE * shares(lead.column("name_given").round())
    return shares(chances)


def _as_search(
    candidates: Candidates,
    tables: tuple[Table, Table],
    weights: Weights,
    is_outright: NDArray[np.bool_],
) -> Ranked:
    by_file, by_chunk = (table.scores(weights) for table in tables)
    starts, outright = candidates.file_starts, 0
    if is_outright.any():
        has_hit = np.maximum.reduceat(is_outright, starts)
        outright = len(lifted := best(np.where(has_hit, by_file, -np.inf), OUTRIGHT))
        by_file[lifted] += np.ptp(by_file) + 1
        by_chunk += is_outright * (np.ptp(by_chunk) + 1)
    by_file -= np.maximum.reduceat(by_chunk, starts)
    return Ranked(candidates, by_chunk + by_file[candidates.file_places], outright)


def search_tables(candidates: Candidates, known: Floats | None = None) -> tuple[Table, Table]:
    """Of the files, and of the chunks. The values of a `lead` table start with theirs."""
    names = SEARCH_SIGNALS[kind := _kind(candidates)]
    values = measure(candidates, names) if known is None else known[:, : len(names)]
    highest = np.maximum.reduceat(values, candidates.file_starts)
    return Table(f"{kind} file", names, highest), Table(f"{kind} chunk", names, values)


def lead_table(candidates: Candidates) -> Table:
    names = LEAD_SIGNALS[kind := _kind(candidates)]
    return Table(f"{kind} lead", names, measure(candidates, names))


def context_table(
    matched: Candidates, weights: Weights, kept: Numbers
) -> tuple[Candidates, Table, Table]:
    """The worst matches make way for what lies around the best, so these are other candidates.

    With them come their `lead` and `context` tables.
    """
    snapshot, lead = matched.snapshot, lead_table(matched)
    likely = Flow(matched.chunks, _softmax(lead.scores(weights)))
    reached = flows.around(matched, likely)
    by_file = search_tables(matched, lead.values)[0].scores(weights)
    is_named = matched.how[:, matched.query.code_names].any(axis=1)
    groups = [kept, likely.strongest(MATCHED).chunks, matched.chunks[is_named]]
    groups += [flow.strongest(REACHED).chunks for flow in reached.values()]
    for file in matched.distinct_files[best(by_file, BEST_FILES, BEST_FILES)].tolist():
        groups.append(best_in_file(snapshot, matched.shortlist, file, REACHED))

    candidates = matched.with_chunks(groups)
    lead = lead_table(candidates)
    by_function = np.maximum.reduceat(lead.scores(weights), candidates.units)
    by_file = search_tables(candidates, lead.values)[0].scores(weights)
    signals = {
        "lead": by_function[candidates.unit_places],
        # Past the best few, one poor match is as good as another.
        "best_file": np.log(_softmax(by_file) + 0.001)[candidates.file_places],
    }
    signals |= {name: np.sqrt(flow.at(candidates.chunks)) for name, flow in reached.items()}
    for name in "called", "caller":
        signals[f"file_{name}"] = np.log1p(100 * reached[name].in_files(snapshot)[candidates.files])
    kind = _kind(candidates)
    signals |= {name: lead.column(name) for name in REWEIGHED[kind].split()}
    values = np.array(list(signals.values()), np.float32).T
    return candidates, lead, Table(f"{kind} context", tuple(signals), values)


def weak_table(matched: Candidates) -> Table:
    signals = strength_signals(matched)
    return Table("weak", tuple(signals), np.array([list(signals.values())], np.float32))


def _kind(candidates: Candidates) -> str:
    return "paste" if candidates.query.is_paste else "question"


def _softmax(scores: Floats) -> Floats:
    return shares(np.exp(scores - scores.max()))
