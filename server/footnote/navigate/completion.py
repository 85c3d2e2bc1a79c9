"""The files whose paths hold what a user has typed so far."""

from collections.abc import Iterator
from heapq import nsmallest
from itertools import compress
from pathlib import Path

from footnote.base.uris import uri_below
from footnote.index.snapshot import Snapshot
from footnote.workspace.roots import Roots


def complete(snapshot: Snapshot, roots: Roots, typed: str, limit: int) -> dict[str, str]:
    """Each one's URI by its path. Those whose own name fits come first, then the shortest."""
    wanted = typed.lower().replace("\\", "/")

    def matches() -> Iterator[tuple[bool, bool, int, str, Path, str]]:
        for part in snapshot.parts:
            prefix = roots.name(part.root, "")
            for path in compress(part.segment.paths, part.live.tolist()):
                if wanted in (lower := (shown := prefix + path).lower()):
                    name = lower.rpartition("/")[2]
                    starts, holds = name.startswith(wanted), wanted in name
                    yield not starts, not holds, len(shown), shown, part.root, path

    return {shown: uri_below(root, path) for *_, shown, root, path in nsmallest(limit, matches())}
