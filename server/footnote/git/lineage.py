"""The commits that wrote lines: git's blame, carried on past each one that only moved or laid out.

`blame -M -C` would take any copy for a move, and still stop at new quotes or a rewrapped line.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import partial

from footnote.base.background import in_background
from footnote.git.earlier import earlier_places
from footnote.git.patches import PATCH, Patch, Spot, squeeze, unquoted
from footnote.git.store import LONG_SECONDS, Store
from footnote.workspace.files import read_small

MOST_ROUNDS = 30
# Runs of git, with half the cores left to the user.
AT_ONCE = min(4, max(1, (os.cpu_count() or 1) // 2))
# A line of this many characters, which its file holds once, is known by its text alone.
DISTINCT_CHARACTERS = 20

_BLAMED = re.compile(
    rb"^([0-9a-f]{40,64}) (\d+) (\d+) (\d+)\n(?>(?!filename ).*\n)*+filename (.*)", re.MULTILINE
)


def trace(
    store: Store,
    commit: str,
    path: str,
    text: bytes,
    lines: Iterable[int],
    ignored: tuple[str, ...],
) -> Iterator[tuple[int, Spot]]:
    """`text` is the file in that commit. A line comes again if it had been written before."""
    texts = squeeze(text).split(b"\n")
    counts = Counter(texts)
    waiting = {line: Spot(commit, path, line) for line in lines}
    distinct: dict[int, Spot] = {}
    for _ in range(MOST_ROUNDS):
        blamed = _blame(store, waiting.values())
        patches = _patches(store, {spot.commit for spot in blamed.values()})
        latest = {line: blamed[spot] for line, spot in waiting.items() if spot in blamed}
        waiting = {}
        for line, spot in latest.items():
            is_ignored = spot.commit.startswith(ignored)
            earlier = (patch.before(spot, is_ignored) for patch in patches[spot.commit])
            if found := next(filter(None, earlier), None):
                waiting[line] = found
                continue
            yield line, spot
            if len(own := texts[line - 1]) >= DISTINCT_CHARACTERS and counts[own] == 1:
                distinct[line] = spot
        if not waiting:
            older = earlier_places(
                store, commit, {spot: texts[line - 1] for line, spot in distinct.items()}
            )
            waiting, distinct = {n: older[s] for n, s in distinct.items() if s in older}, {}
        if not waiting:
            return
    yield from ((line, latest[line]) for line in waiting if line in latest)


def ignored_commits(store: Store) -> tuple[str, ...]:
    """Git would refuse the whole file for one bad line."""
    listed = read_small(str(store.top / ".git-blame-ignore-revs"), follow_link=False)
    text = listed.replace(b"\0", b"").decode("ascii", "ignore").lower()
    return tuple(re.findall(r"^[ \t]*([0-9a-f]{7,64})\b", text, re.MULTILINE))


def _blame(store: Store, spots: Iterable[Spot]) -> dict[Spot, Spot]:
    files, blamed = defaultdict(set), dict[Spot, Spot]()
    for commit, path, line in spots:
        files[commit, path].add(line)
    jobs = [partial(_blame_file, store, *file, lines) for file, lines in files.items()]
    for start in range(0, len(jobs), AT_ONCE):
        for work in list(map(in_background, jobs[start : start + AT_ONCE])):
            blamed |= work.result()
    return blamed


def _blame_file(store: Store, commit: str, path: str, lines: set[int]) -> dict[Spot, Spot]:
    starts, ends = (sorted(n for n in lines if n + step not in lines) for step in (-1, 1))
    if len(starts) > 500:  # A command line is short on Windows.
        starts, ends = starts[:1], ends[-1:]
    ranges = (f"-L{start},{end}" for start, end in zip(starts, ends, strict=True))
    options = "--incremental", "-w", "--no-ignore-revs-file", *ranges
    listed = store.git("blame", *options, commit, "--", path, timeout=LONG_SECONDS)
    return {
        Spot(commit, path, int(now) + n): Spot(id.decode(), unquoted(name), int(then) + n)
        for id, then, now, count, name in _BLAMED.findall(listed)
        for n in range(int(count))
        if int(now) + n in lines
    }


def _patches(store: Store, commits: set[str]) -> dict[str, list[Patch]]:
    """One for each parent."""
    pairs = [(r.id, parent) for r in store.records(sorted(commits)) for parent in r.parents]
    patches: dict[str, list[Patch]] = {commit: [] for commit in commits}
    if pairs:
        asked = map(" ".join, pairs)
        listed = store.git(
            "diff-tree", "--stdin", "--always", *PATCH, stdin=asked, timeout=LONG_SECONDS
        )
        end = len(listed)
        for commit, parent in reversed(pairs):
            start = listed.rfind(b"\n%s\n" % commit.encode(), 0, end) + 1
            patches[commit].insert(0, Patch(parent, listed[start:end]))
            end = start
    return patches
