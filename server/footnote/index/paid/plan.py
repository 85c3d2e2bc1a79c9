"""What a workspace still has to send to Voyage, and what that would cost."""

import posixpath
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from footnote.embeddings.cache import split_keys
from footnote.embeddings.models import Model, estimate_tokens
from footnote.embeddings.pace import TRIAL_TOKENS
from footnote.index.paid.table import Tables
from footnote.index.snapshot import Part, Snapshot

LARGEST_FOLDERS = 5


@dataclass(frozen=True)
class Folder:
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
    largest_folders: tuple[Folder, ...]
    over_cap: bool
    model: str


class Wanted(NamedTuple):
    """One distinct text, and the first chunk that has it."""

    key: bytes
    chunk: int
    tokens: int


class Survey:
    """The saved chunks of one workspace folder, parted into those with a vector and the rest."""

    def __init__(self, snapshot: Snapshot, root: Path, tables: Tables) -> None:
        self.snapshot = snapshot
        self.parts = [p for p in snapshot.parts if p.root == root and not p.unsaved]
        self._tables = tables
        self.total = 0
        wanted: dict[bytes, Wanted] = {}
        for part in self.parts:
            counted = _counted(part)
            self.total += int(counted.sum())
            rows = np.flatnonzero(counted & ~tables[part.segment].stored())
            keys = split_keys(part.segment.chunk_keys[rows].tobytes())
            tokens = estimate_tokens(part.segment.chunks["size"][rows]).tolist()
            for item in map(Wanted, keys, (rows + part.first_chunk).tolist(), tokens):
                wanted.setdefault(item.key, item)
        # The longest go last, since a trial account may never be able to send them.
        self.wanted = sorted(wanted.values(), key=lambda item: item.tokens > TRIAL_TOKENS // 3)

    def stored(self) -> Iterator[tuple[str, bytes]]:
        """The path and key of each chunk that has a vector."""
        for part in self.parts:
            segment = part.segment
            rows = np.flatnonzero(_counted(part) & self._tables[segment].stored())
            paths = (segment.paths[file] for file in segment.file_of_chunk[rows].tolist())
            yield from zip(paths, split_keys(segment.chunk_keys[rows].tobytes()), strict=True)

    def plan(self, model: Model, shared: set[bytes], allowance: int) -> Plan:
        """`shared` holds the keys that are free, because a colleague has paid for them."""
        to_buy = [item for item in self.wanted if item.key not in shared]
        by_file: Counter[int] = Counter()
        for item in to_buy:
            by_file[int(self.snapshot.file_of_chunk[item.chunk])] += item.tokens
        by_path = {self.snapshot.file_at(file).path: tokens for file, tokens in by_file.items()}
        tokens = by_file.total()
        return Plan(
            files=len(by_path),
            chunks=len(to_buy),
            tokens=tokens,
            dollars=model.dollars(tokens),
            largest_folders=_largest_folders(by_path),
            over_cap=tokens > max(0, allowance),
            model=model.name,
        )


def _counted(part: Part) -> NDArray[np.bool_]:
    """Live chunks, but for a lone empty line, which Voyage would refuse."""
    is_live = part.live.repeat(part.segment.files["chunks"])
    return np.asarray(is_live & (part.segment.chunks["size"] > 1))


def _largest_folders(tokens_by_path: dict[str, int]) -> tuple[Folder, ...]:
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
    return tuple(Folder(folder, files[folder], tokens[folder]) for folder in largest)
