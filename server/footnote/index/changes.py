"""From hints about paths to the files that must be read again."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from footnote.base.errors import FootnoteError
from footnote.base.settings import Settings
from footnote.index.backlog import is_large
from footnote.index.builder import Batch
from footnote.index.layers import Layers
from footnote.workspace.exclusion import Exclusion
from footnote.workspace.rules import Rules
from footnote.workspace.scan import Scan, scan

# Few enough to search while they are still apart, and enough to keep every worker busy.
BATCHES = 48
SMALLEST_BATCH_BYTES = 250_000
# Past this many hints, one scan of everything is quicker.
MOST_HINTS = 500
# Even an empty file takes as long to index as this many bytes.
FILE_OVERHEAD_BYTES = 1000


@dataclass
class Changes:
    scanned: set[str]
    # The stamp and size of each file to read.
    files: dict[str, tuple[int, int]] = field(default_factory=dict)
    # The stamps of the large files that have changed, which are not among `files`.
    large: dict[str, int] = field(default_factory=dict)
    gone: set[str] = field(default_factory=set)
    excluded: dict[str, Exclusion] = field(default_factory=dict)
    passed_over: dict[str, str] = field(default_factory=dict)
    size: int = 0

    def covers(self, path: str) -> bool:
        while path and path not in self.scanned:
            path = path.rpartition("/")[0]
        return path in self.scanned


def scan_hinted(
    rules: Rules, hints: set[str], settings: Settings, on_folder: Callable[[str], None] | None
) -> dict[str, Scan]:
    """By the topmost of the hinted paths."""
    wanted = Changes({""} if len(hints) > MOST_HINTS else hints)
    return {
        under: scan(rules, under, max_files=settings.max_workspace_files, on_folder=on_folder)
        for under in wanted.scanned
        if not (under and wanted.covers(under.rpartition("/")[0]))
    }


def find_changes(
    root: Path,
    scans: dict[str, Scan],
    layers: Layers,
    hints: set[str],
    distrust_stamps: bool,
    settings: Settings,
) -> Changes:
    changes, largest = Changes(set(scans)), settings.max_file_bytes
    for under, found in scans.items():
        sizes = {p: size for p, (_, size) in found.files.items() if size <= largest}
        if (megabytes := sum(sizes.values()) / 1e6) > settings.max_workspace_megabytes:
            raise FootnoteError(
                f"{root} holds {megabytes:,.0f} MB, and the limit is "
                f"{settings.max_workspace_megabytes:,g} MB. List folders in .footnoteignore, "
                "or raise maxWorkspaceMegabytes."
            )
        known = layers.stamps(under)
        changes.gone |= known.keys() - found.files.keys()
        for path, (stamp, _) in found.files.items():
            # A file that an event names is read whatever its stamp says: hashes decide.
            if stamp and stamp == known.get(path) and path not in hints and not distrust_stamps:
                continue
            if path in known and not distrust_stamps and is_large(path, sizes.get(path, 0)):
                changes.large[path] = stamp
            else:
                changes.files[path] = stamp, sizes.get(path, 0) + FILE_OVERHEAD_BYTES
        changes.excluded |= found.excluded
        changes.passed_over |= found.skipped
    changes.size = sum(size for _, size in changes.files.values())
    return changes


def batches(root: Path, changes: Changes) -> list[Batch]:
    """They start small, so that there is soon something to search, and end small, together."""
    largest, left = changes.size // BATCHES, changes.size
    groups: list[list[tuple[str, int]]] = []
    room = 0
    for path, (stamp, size) in sorted(changes.files.items()):
        if room <= 0:
            groups.append([])
            wanted = min(largest, changes.size - left, left // 4)
            room = max(SMALLEST_BATCH_BYTES, wanted)
        groups[-1].append((path, stamp))
        room, left = room - size, left - size
    return [Batch(root, files) for files in groups]
