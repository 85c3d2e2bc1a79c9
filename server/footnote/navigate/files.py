"""Listing the workspace: a folder as a tree, or the files that a glob matches."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from heapq import heappop, heappush

import numpy as np

from footnote.base.text import some
from footnote.index.snapshot import Snapshot
from footnote.navigate.gaps import Gap
from footnote.workspace.roots import Roots

MOST_ROWS = 200


@dataclass
class _Folder:
    folders: dict[str, "_Folder"] = field(default_factory=dict)
    # Each one's name and what is said of it.
    files: dict[str, str] = field(default_factory=dict)
    # At any depth.
    count: int = 0
    weight: int = 0
    is_open: bool = False


def entries(
    snapshot: Snapshot, roots: Roots, paths: Sequence[str], gaps: Iterable[Gap]
) -> dict[str, str]:
    """Each file's name for a reader, and its size or why it cannot be read."""
    numbers = snapshot.files_under(paths).nonzero()[0]
    counts = snapshot.file_table["chunks"]
    filled = numbers[counts[numbers] > 0]
    last = snapshot.chunk_rows("chunks", counts.cumsum(dtype=np.intp)[filled] - 1)
    sizes = zip(last["end"].tolist(), (last["offset"] + last["size"]).tolist(), strict=True)
    said = {number: _size(*size) for number, size in zip(filled.tolist(), sizes, strict=True)}
    found = {}
    for number in numbers.tolist():
        path, root = snapshot.name_of(number)
        found[roots.name(root, path)] = said.get(number, "empty")
    return found | {roots.name(g.root, g.path) + "/" * g.is_folder: g.reason for g in gaps}


def flat(files: dict[str, str]) -> str:
    rows = [f"{name} ({files[name]})" for name in sorted(files)[:MOST_ROWS]]
    if len(files) > MOST_ROWS:
        rows.append(f"These are the first {MOST_ROWS} of {len(files):,}. Narrow the pattern.")
    return "\n".join(rows)


def tree(
    files: Mapping[str, str], most_rows: int = MOST_ROWS, main: Container[str] | None = None
) -> str:
    """Folders with the most `main` files are opened while there is room. The rest give counts."""
    top = _Folder()
    for path, about in files.items():
        *names, name = path.removesuffix("/").split("/")
        folder, is_main = top, main is None or path in main
        for part in names:
            folder = folder.folders.get(part) or folder.folders.setdefault(part, _Folder())
            folder.count += 1
            folder.weight += is_main
        folder.files[name + "/" * path.endswith("/")] = about
    pending, room = [(0, "", top)], most_rows
    while pending:
        _, way, folder = heappop(pending)
        size = len(folder.folders) + len(folder.files)
        # A folder that holds all there is must be opened, however large.
        if size - 1 <= room or room == most_rows:
            folder.is_open, room = True, room - size + 1
            for name, inner in folder.folders.items():
                if inner.weight:
                    heappush(pending, (-inner.weight, f"{way}{name}/", inner))
    rows = list(_rows(top, "", most_rows))
    more = [f"and {len(rows) - most_rows - 1:,} more"] if rows[most_rows + 1 :] else []
    return "\n".join(rows[: most_rows + 1] + more)


def _rows(folder: _Folder, way: str, most: int) -> Iterator[str]:
    for name, inner in sorted(folder.folders.items()):
        if inner.is_open:
            yield from _rows(inner, f"{way}{name}/", most)
        else:
            yield f"{way}{name}/ ({inner.count:,} file{'s' * (inner.count != 1)})"
    if any(folder.files.values()):
        yield from (f"{way}{name} ({about})" for name, about in sorted(folder.files.items()))
    elif folder.files:
        yield f"{way or './'}: {some(sorted(folder.files), most)}"


def _size(lines: int, size: int) -> str:
    amount = f"{size / 1000:,.0f} KB" if size >= 1000 else f"{size} bytes"
    return f"{lines:,} line{'s' * (lines != 1)}, {amount}"
