"""Fit the ranking's weights, and cross-validate them by project.

    python benchmarks/fit.py --cases LABELS CORPUS [--cases ...] [--only SUITE...] [--write]

docs/ranking.md describes the folders, and mine.py makes a pair of them.
"""

import argparse
import json
import statistics
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from footnote.base.settings import Settings
from footnote.index.live import Index
from footnote.index.snapshot import Snapshot
from footnote.index.words import load_lexicon
from footnote.search import ranking
from footnote.search.candidates import Candidates
from footnote.search.gather import Purpose, gather
from footnote.search.query import parse
from footnote.search.ranking import Table, Weights
from footnote.search.spans import Span, context_spans, search_spans
from labels import Label, Suite, read_suites
from regression import Choice, fit_choices, fit_logistic
from workbench import leave_home

FOLDS = 4
MINED = ("subjects", "upkeep", "fixes")
# Their labels are whole files.
BY_FILE = ("search", "changes")
# How much each suite counts for in each model, however many cases it has.
SHARES: dict[str, dict[str, float]] = {
    "question file": {"subjects": 1, "search": 1, "changes": 0.3},
    "question chunk": {"subjects": 1},
    "question lead": {"subjects": 1, "upkeep": 0.2},
    "question context": {"subjects": 0.02, "questions": 1},
    "paste file": {"fixes": 1, "reports": 0.3},
    "paste chunk": {"fixes": 1},
    "paste lead": {"fixes": 1},
    "paste context": {"fixes": 0.4, "reports": 1},
}
# A signal is evidence for a chunk, so a negative weight could only be overfitting. But for these:
FLOORS = dict.fromkeys(("test", "docs", "changelog", "example", "not_code", "opening"), -6.0)
FLOORS |= dict.fromkeys(("size", "unit_size", "file_size", "function", "type"), -np.inf)
# Too few cases have these to fit them, and users who give such a clue expect it to count.
FLOORS |= {"asked_for": 5, "file_named": 2, "frame": 2, "error_words": 2}
# Context starts with a search's first result. The kind asked for must not crowd out the rest.
CONTEXT_FLOORS = FLOORS | {"asked_for": 2, "name_given": 1.5}
# The share of answerable queries that may be called weak.
FALSE_ALARMS = 0.04
COUNTED_LINES = 60


class Case(NamedTuple):
    suite: Suite
    fold: int
    snapshot: Snapshot
    query: str
    labels: list[Label]

    def gather(self, purpose: Purpose) -> Candidates | None:
        query = parse(self.query, load_lexicon(None).model, self.snapshot)
        return gather(self.snapshot, query, purpose)

    def in_files(self, candidates: Candidates) -> NDArray[np.bool_]:
        """For each label, which of the candidates' files it is in."""
        paths = [self.snapshot.name_of(file)[0] for file in candidates.distinct_files.tolist()]
        return np.array([list(map(label.is_in, paths)) for label in self.labels])

    def choice(self, candidates: Candidates, table: Table) -> Choice:
        is_right, rows = self.in_files(candidates), candidates.rows
        if table.model.endswith("file"):
            return Choice(table.values, np.unique(is_right, axis=0))
        _, starts, ends = (np.array(column)[:, None] for column in zip(*self.labels, strict=True))
        is_right = is_right[:, candidates.file_places] & (rows["start"] <= ends)
        choice = Choice(table.values, is_right & (starts <= rows["end"]))
        if self.suite.name not in MINED:
            return choice
        return choice.thinned(candidates.shortlist.all_scores[candidates.chunks])


def read_cases(folders: list[list[Path]]) -> list[Case]:
    suites = [suite for pair in folders for suite in read_suites(*pair)]
    # Projects with the scarcest labels are dealt out first, so that every fold has some.
    scarce = ("reports", "questions", "changes")
    suites.sort(key=lambda suite: [*scarce, suite.name].index(suite.name))
    folds = {name: n % FOLDS for n, name in enumerate(dict.fromkeys(s.project for s in suites))}
    snapshots = {root: _snapshot(root) for root in {suite.root for suite in suites}}
    return [Case(s, folds[s.project], snapshots[s.root], *case) for s in suites for case in s.cases]


def _snapshot(root: Path) -> Snapshot:
    index = Index(Settings(), watch=False, on_change=lambda: None)
    index.add_root(root)
    index.catch_up(None)
    snapshot = index.current()
    index.close()
    return snapshot


Tables = Callable[[Case], Iterator[tuple[Candidates, Table]]]


def train(cases: Sequence[Case]) -> list[Weights]:
    """The weights without each fold in turn, and last with all."""
    fitted: list[Weights] = [{} for _ in range(FOLDS + 1)]

    def matches(case: Case) -> Iterator[tuple[Candidates, Table]]:
        if case.suite.name != "questions" and (matched := case.gather("search")):
            yield from ((matched, table) for table in ranking.search_tables(matched))
        if case.suite.name not in BY_FILE and (matched := case.gather("context")):
            yield matched, ranking.lead_table(matched)

    def contexts(case: Case) -> Iterator[tuple[Candidates, Table]]:
        if case.suite.name not in BY_FILE and (matched := case.gather("context")):
            candidates, _, table = ranking.context_table(
                matched, fitted[case.fold], matched.chunks[:0]
            )
            yield candidates, table

    for tables in matches, contexts:
        choices, names = defaultdict(list), {}
        for case in cases:
            for candidates, table in tables(case):
                if case.suite.name in SHARES[table.model]:
                    choices[table.model].append((case, case.choice(candidates, table)))
                    names[table.model] = table.names
        for model, examples in choices.items():
            suites = [case.suite.name for case, _ in examples]
            shares = np.array([SHARES[model][name] / suites.count(name) for name in suites])
            folds = np.array([case.fold for case, _ in examples])
            importances = [shares * (folds != fold) for fold in range(FOLDS + 1)]
            least = FLOORS if model.endswith(("file", "chunk")) else CONTEXT_FLOORS
            floors = np.array([least.get(name, 0) for name in names[model]])
            solutions = fit_choices([choice for _, choice in examples], importances, floors)
            for weights, solution in zip(fitted, solutions, strict=True):
                weights[model] = dict(zip(names[model], solution.round(2).tolist(), strict=True))
    _train_weak(sample(cases), fitted)
    return fitted


def elsewhere(cases: Sequence[Case]) -> list[Case]:
    """Each query put to another project of its fold, which is taken to hold no answer."""
    chance, others = np.random.default_rng(0), {}
    for fold, project in {(case.fold, case.suite.project) for case in cases}:
        others[project] = [c for c in cases if c.fold == fold and c.suite.project != project]
    pools = ((case, others[case.suite.project]) for case in cases)
    return [c._replace(snapshot=p[chance.integers(len(p))].snapshot) for c, p in pools if p]


def sample(cases: Sequence[Case]) -> list[Case]:
    """Where a fifth of the mined cases is enough."""
    return [case for n, case in enumerate(cases) if case.suite.name not in MINED or n % 5 == 0]


def _train_weak(cases: Sequence[Case], fitted: list[Weights]) -> None:
    found = [
        (ranking.weak_table(matched), is_weak, case.fold)
        for is_weak, group in enumerate((cases, elsewhere(cases)))
        for case in group
        if (matched := case.gather("context"))
    ]
    tables, is_weak, folds = zip(*found, strict=True)
    values = np.concatenate([table.values for table in tables])
    for fold, weights in enumerate(fitted):
        used = np.array(folds) != fold
        solution = fit_logistic(values[used], np.array(is_weak)[used])
        answerable = values[used & (np.array(is_weak) == 0)] @ solution
        solution[0] -= np.quantile(answerable, 1 - FALSE_ALARMS)
        weights["weak"] = dict(zip(tables[0].names, solution.round(2).tolist(), strict=True))


def _ranked(case: Case, purpose: Purpose, weights: Weights) -> ranking.Ranked | None:
    matched = case.gather(purpose)
    return ranking.rank(matched, purpose, weights) if matched else None


def measures(case: Case, weights: Weights) -> Iterator[tuple[str, float]]:
    def meeting(label: Label, spans: list[Span]) -> list[int]:
        paths = (case.snapshot.name_of(span.file)[0] for span in spans)
        return [rank for rank, path in enumerate(paths) if label.is_in(path)]

    name = case.suite.name
    if name != "questions":
        spans = search_spans(ranked, 10) if (ranked := _ranked(case, "search", weights)) else []
        ranks = {found[0] for label in case.labels if (found := meeting(label, spans))}
        if name == "reports":
            yield "reports first", 0 in ranks
            yield "reports five", any(len({s.file for s in spans[:rank]}) < 5 for rank in ranks)
        else:
            gains, wanted = 1 / np.log2(np.arange(2, 12)), {label.path for label in case.labels}
            yield name, gains[list(ranks)].sum() / gains[: len(wanted)].sum()
    if name not in BY_FILE:
        ranked = _ranked(case, "context", weights)
        spans = context_spans(ranked, Settings().context_characters) if ranked else []
        shares = []
        for label in case.labels:
            lines = set(range(label.start, label.end + 1)[:COUNTED_LINES])
            sent = (range(spans[n].start, spans[n].end + 1) for n in meeting(label, spans))
            shares.append(1 - len(lines.difference(*sent)) / len(lines))
        yield f"{name} context", statistics.mean(shares)


def report(cases: Sequence[Case], weights_of_fold: Sequence[Weights]) -> None:
    """Cross-validated means over checkouts. Those have few reports, so theirs are over cases."""
    scores: dict[str, dict[object, list[float]]] = defaultdict(lambda: defaultdict(list))
    for case in cases:
        for name, value in measures(case, weights_of_fold[case.fold]):
            scores[name][case.suite.name == "reports" or case.suite.root].append(float(value))
    asked = [case for case in cases if case.suite.name not in MINED]
    for name, group in ("weak, answerable", asked), ("weak, elsewhere", elsewhere(asked)):
        for case in group:
            ranked = _ranked(case, "context", weights_of_fold[case.fold])
            scores[name][0].append(float(not ranked or ranked.is_weak))
    for name, values in scores.items():
        print(f"{name:20}{statistics.mean(map(statistics.mean, values.values())):.3f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit the ranking's weights.")
    parser.add_argument(
        "--cases", nargs=2, type=Path, action="append", required=True, metavar=("LABELS", "CORPUS")
    )
    parser.add_argument("--only", nargs="+", metavar="SUITE", help="fit on these, and check on all")
    parser.add_argument("--home", help="keep the indexes in this folder, for the next run")
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        leave_home(arguments.home or scratch)
        cases = read_cases(arguments.cases)
        fitted = train([c for c in cases if not arguments.only or c.suite.name in arguments.only])
        if arguments.write:
            ranking.WEIGHTS_FILE.write_text(json.dumps(fitted[-1], indent=1, sort_keys=True) + "\n")
        report(sample(cases), fitted)


if __name__ == "__main__":
    main()
