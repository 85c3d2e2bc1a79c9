"""Fit the ranking's weights on labelled queries, and cross-validate them by repository.

    python benchmarks/fit.py LABELS CORPUS [--write] [--ablate]

docs/ranking.md describes the two folders.
"""

import argparse
import json
import re
import statistics
import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from footnote.base.settings import Settings
from footnote.index.live import Index
from footnote.index.snapshot import Snapshot
from footnote.index.words import load_lexicon
from footnote.search import ranking
from footnote.search.query import parse
from footnote.search.ranking import Evidence, Purpose, Weights
from footnote.search.spans import Span, context_spans, search_spans
from workbench import leave_home

SUITES: dict[str, Purpose] = {"search": "search", "changes": "search", "questions": "context"}
FOLDS = 4
PENALTY = 0.004
# A wrong label costs no more than a right one that is given this chance.
LABEL_NOISE = 0.002
# All other signals are evidence for a chunk, so a negative weight could only be overfitting.
MAY_BE_NEGATIVE = {
    *("test", "docs", "changelog", "example", "not_code", "mentioned_role"),
    *("size", "unit_size", "file_size", "function", "type", "namesakes"),
}
# No label is in a changelog or an example, so nothing else would bound their weights.
LOWEST_WEIGHT = -4.5
COUNTED_LINES = 60
GROUPS = {
    "Words": "bm25 bm25_flat bm25_early coverage",
    "Names": "named name_whole name_shortened exact_name file_exact_name file_plain_name",
    "Identifiers": "identifier scope_identifier",
    "Phrases": "phrase scope_phrase file_phrase file_name_phrase",
    "Path": "file_name file_name_shortened folder",
    "File": "file_coverage file_hits",
    "Tests": "tested",
    "Vectors": "body_vector name_vector file_name_vector name_explained file_name_explained",
    "Role": "test docs changelog example not_code mentioned_role",
    "Shape": "size unit_size file_size function type namesakes",
    "Calls": "called called_at_all called_indirectly file_called caller neighbour",
}

# With so few repositories that have questions, these groups only overfit there.
UNUSED = {"search": "", "context": f"{GROUPS['Path']} {GROUPS['File']}"}


class Label(NamedTuple):
    path: str
    start: int
    end: int

    def meets(self, path: str, start: int, end: int) -> bool:
        return f"/{self.path}".endswith(f"/{path}") and start <= self.end and self.start <= end


@dataclass
class Case:
    suite: str
    repository: str
    # Checkouts of one project share a fold.
    project: str
    snapshot: Snapshot
    evidence: Evidence
    labels: list[Label]

    def example(self) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        """The rows that the model chooses among, and which of them meet each label."""
        candidates, signals = self.evidence.candidates, self.evidence.signals
        paths = [self.snapshot.name_of(file)[0] for file in candidates.files.tolist()]
        lines = candidates.rows[["start", "end"]].tolist()
        places = list(zip(paths, lines, strict=True))
        met = np.array([[label.meets(p, *span) for p, span in places] for label in self.labels])
        if SUITES[self.suite] == "context":
            return signals, met
        starts = candidates.file_starts
        return np.maximum.reduceat(signals, starts), np.maximum.reduceat(met, starts, axis=1)

    def score(self, weights: Weights) -> float:
        purpose = SUITES[self.suite]
        ranked = ranking.rank(self.evidence, purpose, weights)
        if purpose == "search":
            return self._ndcg(search_spans(self.snapshot, ranked, 10))
        budget = Settings().context_characters
        return self._recall(context_spans(self.snapshot, ranked, budget))

    def _meeting(self, label: Label, spans: list[Span]) -> list[int]:
        places = ((self.snapshot.name_of(s.file)[0], s.start, s.end) for s in spans)
        return [rank for rank, place in enumerate(places) if label.meets(*place)]

    def _ndcg(self, spans: list[Span]) -> float:
        ranks = {found[0] for label in self.labels if (found := self._meeting(label, spans))}
        gains = 1 / np.log2(np.arange(2, 12))
        return float(gains[list(ranks)].sum() / gains[: len(self.labels)].sum())

    def _recall(self, spans: list[Span]) -> float:
        shares = []
        for label in self.labels:
            wanted = set(range(label.start, label.end + 1)[:COUNTED_LINES])
            found = (spans[rank] for rank in self._meeting(label, spans))
            sent = {line for span in found for line in range(span.start, span.end + 1)}
            shares.append(len(wanted & sent) / len(wanted))
        return statistics.mean(shares)


def read_cases(labels: Path, corpus: Path) -> Iterator[Case]:
    model = load_lexicon(None).model
    for repository in json.loads((labels / "repos.json").read_text()):
        name = repository["name"]
        for suite, purpose in SUITES.items():
            if not (file := labels / suite / f"{name}.jsonl").exists():
                continue
            index = Index(Settings(), watch=False, on_change=lambda: None)
            root = corpus / name / (repository["root"] if suite == "search" else "")
            index.add_root(root.resolve())
            index.catch_up(None)
            snapshot = index.current()
            for case in map(json.loads, file.read_text().splitlines()):
                query = parse(case["query"], model)
                if evidence := ranking.gather(snapshot, query, purpose):
                    wanted = [_label(text) for text in case["relevant"]]
                    yield Case(suite, name, repository["url"], snapshot, evidence, wanted)
            index.close()


def _label(text: str) -> Label:
    if lines := re.fullmatch(r"(.+):(\d+)-(\d+)", text):
        return Label(lines[1], int(lines[2]), int(lines[3]))
    return Label(text, 1, 10**9)


Example = tuple[NDArray[np.float32], NDArray[np.bool_]]


def fit(
    examples: Sequence[Example], names: Sequence[str], left_out: Collection[str]
) -> dict[str, float]:
    """Maximise the softmax chance of each label's rows, by projected gradient descent (Adam)."""
    signals = np.concatenate([rows for rows, _ in examples])
    scale = signals.std(axis=0) + 0.05
    signals = (signals - signals.mean(axis=0)) / scale * [name not in left_out for name in names]
    signals = signals.astype(np.float32)
    sizes = [len(rows) for rows, _ in examples]
    starts, case_of_row = np.cumsum([0, *sizes[:-1]]), np.arange(len(sizes)).repeat(sizes)
    labels = [(case, met) for case, (_, mets) in enumerate(examples) for met in mets if met.any()]
    case_of_label = np.array([case for case, _ in labels])
    right_rows = np.concatenate([starts[case] + met.nonzero()[0] for case, met in labels])
    label_of_right = np.arange(len(labels)).repeat([met.sum() for _, met in labels])
    importance = np.array([1 / len(examples[case][1]) for case in case_of_label])
    importance /= importance.sum()
    floor = np.array([-np.inf if name in MAY_BE_NEGATIVE else 0 for name in names])
    floor = np.maximum(floor, LOWEST_WEIGHT * scale)

    weights, mean, spread = np.zeros((3, len(names)))
    steps = 250
    for step in range(1, steps + 1):
        scores = signals @ weights.astype(np.float32)
        odds = np.exp(scores - np.maximum.reduceat(scores, starts)[case_of_row])
        chances = odds / np.add.reduceat(odds, starts)[case_of_row]
        found = np.bincount(label_of_right, chances[right_rows])
        pull = importance / (found + LABEL_NOISE)
        errors = chances * np.bincount(case_of_label, pull * found, len(sizes))[case_of_row]
        errors -= np.bincount(right_rows, chances[right_rows] * pull[label_of_right], len(errors))
        gradient = errors.astype(np.float32) @ signals + 2 * PENALTY * weights
        mean, spread = 0.8 * mean + 0.2 * gradient, 0.99 * spread + 0.01 * gradient**2
        rate = 0.06 * (1 - step / steps) * np.sqrt(1 - 0.99**step)
        weights = np.maximum(floor, weights - rate * mean / (np.sqrt(spread) + 1e-9))
    fitted = zip(names, (weights / scale).round(2).tolist(), strict=True)
    return {name: weight for name, weight in fitted if weight}


class Trainer:
    def __init__(self, cases: list[Case]) -> None:
        self._cases, self._examples = cases, [case.example() for case in cases]
        # Projects with questions are few, so they are dealt out first, one to a fold.
        projects = dict.fromkeys(c.project for c in sorted(cases, key=lambda c: c.suite))
        asked = {case.project for case in cases if SUITES[case.suite] == "context"}
        order = sorted(projects, key=lambda project: project not in asked)
        self._folds = {project: place % FOLDS for place, project in enumerate(order)}

    def weights(self, held_out: int | None = None, left_out: Collection[str] = ()) -> Weights:
        weights: Weights = {}
        for purpose in dict.fromkeys(SUITES.values()):
            used = [
                (case, example)
                for case, example in zip(self._cases, self._examples, strict=True)
                if SUITES[case.suite] == purpose and self._folds[case.project] != held_out
            ]
            names, examples = used[0][0].evidence.names, [example for _, example in used]
            unused = {*left_out, *UNUSED[purpose].split()}
            weights[purpose] = fit(examples, names, unused)
        return weights

    def cross_validate(self, left_out: Collection[str] = ()) -> dict[str, float]:
        return self.scores([self.weights(fold, left_out) for fold in range(FOLDS)])

    def scores(self, weights_of_fold: list[Weights]) -> dict[str, float]:
        scores: dict[str, dict[str, list[float]]] = {suite: defaultdict(list) for suite in SUITES}
        for case in self._cases:
            weights = weights_of_fold[self._folds[case.project]]
            scores[case.suite][case.repository].append(case.score(weights))
        return {s: statistics.mean(map(statistics.mean, r.values())) for s, r in scores.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description="Fit the ranking's weights.")
    parser.add_argument("labels", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    parser.add_argument("--ablate", action="store_true", help="refit without each group of signals")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        leave_home(home)
        trainer = Trainer(list(read_cases(arguments.labels, arguments.corpus)))
    weights = trainer.weights()
    print("| | " + " | ".join(SUITES) + " |")
    _print_row("fitted on all", trainer.scores([weights] * FOLDS))
    _print_row("cross-validated", full := trainer.cross_validate())
    for group, names in GROUPS.items() if arguments.ablate else ():
        without = trainer.cross_validate(names.split())
        _print_row(group, {suite: full[suite] - without[suite] for suite in SUITES}, "+.3f")
    if arguments.write:
        ranking.WEIGHTS_FILE.write_text(json.dumps(weights, indent=1, sort_keys=True) + "\n")


def _print_row(name: str, values: dict[str, float], form: str = ".3f") -> None:
    print(f"| {name} | " + " | ".join(f"{v:{form}}" for v in values.values()) + " |", flush=True)


if __name__ == "__main__":
    main()
