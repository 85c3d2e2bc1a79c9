"""What a workspace still has to send to Voyage, and what that would cost."""

import posixpath
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from footnote.base.settings import Settings
from footnote.base.wire import INTERNAL
from footnote.index.live import Index
from footnote.index.snapshot import Part, Snapshot
from footnote.voyage.cache import split_keys
from footnote.voyage.consent import ConsentStore
from footnote.voyage.held import Held, PastRules
from footnote.voyage.models import estimate_tokens
from footnote.voyage.pace import TRIAL_TOKENS
from footnote.voyage.sharing import Sharing
from footnote.voyage.table import Tables

LARGEST_FOLDERS = 5

# Which of the files that were once excluded a plan takes in.
Lift = Literal["all", "unanswered", "none"]


@dataclass(frozen=True)
class FolderCost:
    path: str
    files: int
    tokens: int


@dataclass(frozen=True)
class Plan:
    """Counts only what has no vector yet. Tokens, and so dollars, are an estimate."""

    files: int
    chunks: int
    tokens: int
    dollars: float
    largest_folders: tuple[FolderCost, ...]
    over_cap: bool
    model: str
    # The files among these that a rule has excluded since the last yes.
    once_excluded: tuple[str, ...]
    # The records of the rules that it was made under, and of the earlier ones that a yes lifts.
    rules: bytes | None = field(repr=False, metadata=INTERNAL)
    lifted: frozenset[bytes] = field(repr=False, metadata=INTERNAL)


class Wanted(NamedTuple):
    """One distinct text, and the first chunk that has it."""

    key: bytes
    chunk: int
    tokens: int


class Survey:
    """One folder's saved chunks: those with a vector, those held back, and those wanted."""

    def __init__(self, snapshot: Snapshot, root: Path, tables: Tables, held: Held) -> None:
        self.snapshot, self.root, self.held = snapshot, root, held
        self.parts = [p for p in snapshot.parts if p.root == root and not p.unsaved]
        self._tables = tables
        self.total = 0
        self.held_files: list[str] = []
        wanted: dict[bytes, Wanted] = {}
        for part in self.parts:
            segment, counted = part.segment, _counted(part)
            missing = np.flatnonzero(counted & ~tables[segment].stored())
            files = segment.file_of_chunk[missing]
            held_files = [f for f in dict.fromkeys(files.tolist()) if segment.paths[f] in held]
            rows = missing[~np.isin(files, held_files)] if held_files else missing
            self.held_files += [segment.paths[file] for file in held_files]
            self.total += int(counted.sum()) - len(missing) + len(rows)
            keys = split_keys(segment.chunk_keys[rows].tobytes())
            tokens = estimate_tokens(segment.chunks["size"][rows]).tolist()
            for item in map(Wanted, keys, (rows + part.first_chunk).tolist(), tokens):
                wanted.setdefault(item.key, item)
        # The longest go last, since a trial account may never be able to send them.
        self.wanted = sorted(wanted.values(), key=lambda item: item.tokens > TRIAL_TOKENS // 3)

    def stored(self) -> Iterator[tuple[str, bytes]]:
        """The path and key of each chunk that has a vector, and is not held back."""
        for part in self.parts:
            segment = part.segment
            rows = np.flatnonzero(_counted(part) & self._tables[segment].stored())
            paths = (segment.paths[file] for file in segment.file_of_chunk[rows].tolist())
            pairs = zip(paths, split_keys(segment.chunk_keys[rows].tobytes()), strict=True)
            yield from ((path, key) for path, key in pairs if path not in self.held)


class Planner:
    def __init__(
        self,
        settings: Settings,
        index: Callable[[], Index],
        tables: Tables,
        consent: ConsentStore,
        past: PastRules,
        sharing: Sharing,
    ) -> None:
        self._cap, self._model = settings.upload_cap_tokens, tables.cache.model
        self._index, self._tables = index, tables
        self._consent, self._past, self._sharing = consent, past, sharing

    def rules(self, root: Path) -> bytes | None:
        folder = self._index().folders.get(root)
        return folder.state.rules if folder else None

    def survey(self, root: Path) -> Survey:
        # The snapshot comes first: the rules of the one before it have been remembered by then.
        return Survey(self._index().saved(), root, self._tables, self._past.held(root))

    def allowance(self, root: Path) -> int:
        """Every upload since the last yes counts, so many small ones cannot pass the cap."""
        return max(0, self._cap - self._consent.of(root).unasked_tokens)

    def is_over_cap(self, survey: Survey) -> bool:
        allowance = self.allowance(survey.root)
        if sum(item.tokens for item in survey.wanted) <= allowance:
            return False
        free = self._free(survey)
        return sum(item.tokens for item in survey.wanted if item.key not in free) > allowance

    def plan(self, root: Path, lift: Lift) -> Plan:
        # Before the survey, so that a yes never covers a file that came to light after it.
        rules = self.rules(root)
        survey = now = self.survey(root)
        staying = {"all": Held({}), "unanswered": now.held.kept, "none": now.held}[lift]
        if now.held_files:
            survey = Survey(now.snapshot, root, self._tables, staying)
        free, snapshot = self._free(now), now.snapshot
        to_buy = [item for item in survey.wanted if item.key not in free]
        by_file: Counter[int] = Counter()
        for item in to_buy:
            by_file[snapshot.file_of_chunk.item(item.chunk)] += item.tokens
        by_path = {snapshot.name_of(file)[0]: tokens for file, tokens in by_file.items()}
        tokens = by_file.total()
        return Plan(
            files=len(by_path),
            chunks=len(to_buy),
            tokens=tokens,
            dollars=self._model.dollars(tokens),
            largest_folders=_largest_folders(by_path),
            over_cap=tokens > self.allowance(root),
            model=self._model.name,
            once_excluded=tuple(sorted(set(now.held_files) - set(survey.held_files))),
            rules=rules,
            lifted=frozenset(now.held.rules.keys() - staying.rules.keys()),
        )

    def _free(self, survey: Survey) -> set[bytes]:
        """The keys that a colleague has paid for."""
        return self._sharing.known([item.key for item in survey.wanted])


def _counted(part: Part) -> NDArray[np.bool_]:
    """Live chunks, but for a lone empty line, which Voyage would refuse."""
    is_live = part.live.repeat(part.segment.files["chunks"])
    return np.asarray(is_live & (part.segment.chunks["size"] > 1))


def _largest_folders(tokens_by_path: dict[str, int]) -> tuple[FolderCost, ...]:
    """Top-level folders, each named by the deepest folder in it that holds most of its tokens."""
    tokens: Counter[str] = Counter()
    files: Counter[str] = Counter()
    for path, count in tokens_by_path.items():
        folder = posixpath.dirname(path) or "."
        while folder:
            tokens[folder] += count
            files[folder] += 1
            folder = posixpath.dirname(folder)
    deepest: dict[str, str] = {}
    for folder in sorted(tokens, key=len):
        top = folder.partition("/")[0]
        if tokens[folder] >= 0.9 * tokens[top]:
            deepest[top] = folder
    largest = sorted(deepest.values(), key=lambda folder: -tokens[folder])[:LARGEST_FOLDERS]
    return tuple(FolderCost(folder, files[folder], tokens[folder]) for folder in largest)
