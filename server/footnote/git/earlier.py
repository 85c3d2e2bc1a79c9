"""Where a distinctive line was before the commit that added it, when no one commit moved it.

It was taken out and put back, or it was moved in two steps: a copy, and later a removal.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta

from footnote.git.patches import PATCH, Patch, Spot, squeeze
from footnote.git.run import GitFailed, GitTimedOut
from footnote.git.store import Record, Store

# How long before a line was put back it may have been taken out.
ABSENCE = timedelta(days=3 * 365)
# For each look, whose cost grows with the repository and not with the question.
SECONDS = 2
LARGEST_FILE = 2_000_000

Texts = dict[Spot, bytes]


def earlier_places(store: Store, head: str, texts: Texts) -> dict[Spot, Spot]:
    """The texts are squeezed, and their file holds each just once at `head`."""
    records = {r.id: r for r in store.records(list({spot.commit for spot in texts})) if r.parents}
    names = {s: f"{records[s.commit].parents[0]}:{s.path}" for s in texts if s.commit in records}
    before, found = _squeezed(store, list(names.values())), {}
    absent, created = defaultdict[str, Texts](dict), defaultdict[tuple[str, str], Texts](dict)
    for spot, name in names.items():
        if name not in before:
            created[spot.commit, spot.path][spot] = texts[spot]
        elif line := _line_of(texts[spot], before[name]):
            found[spot] = Spot(records[spot.commit].parents[0], spot.path, line)
        else:
            absent[spot.path][spot] = texts[spot]
    for path, lines in absent.items():
        oldest = min(records[spot.commit].date for spot in lines)
        found.update(_taken_out(store, path, oldest, lines))
    for (commit, path), lines in created.items():
        found.update(_copied(store, head, records[commit], path, lines))
    return found


def _taken_out(store: Store, path: str, oldest: str, texts: Texts) -> Iterator[tuple[Spot, Spot]]:
    since = date.fromisoformat(oldest if len(oldest) == 10 else "1999-01-01") - ABSENCE
    options = "--format=%x00%H %P", "--no-follow", f"--since={since}", "--stdin", *PATCH
    try:
        tips = {spot.commit for spot in texts}
        listed = store.git("log", *options, "--", path, stdin=tips, timeout=SECONDS)
    except GitTimedOut as late:
        listed = late.output
    entries = re.findall(rb"(?m)^\0(\w+) (\w+)([^\0]*)", listed)
    order = {id.decode(): number for number, (id, _, _) in enumerate(entries)}
    log = [Patch(parent.decode(), text) for _, parent, text in entries]
    for spot, text in texts.items():
        earlier = log[order.get(spot.commit, len(log)) + 1 :]
        if removal := next(filter(None, (patch.removal(text) for patch in earlier)), None):
            yield spot, removal


def _copied(
    store: Store, head: str, record: Record, path: str, texts: Texts
) -> Iterator[tuple[Spot, Spot]]:
    """Into a new file, from the one other that had it and has since lost it. So no boilerplate."""
    (data,) = store.blobs([f"{record.id}:{path}"], LARGEST_FILE).values()
    lines, parent = data.split(b"\n") if isinstance(data, bytes) else [], record.parents[0]
    wanted = {spot: lines[spot.line - 1].strip() for spot in texts if spot.line <= len(lines)}
    try:
        options = "-F", "-I", "-n", "-z", "--no-column", "--no-color", "-f", "-", parent, "--"
        patterns = [os.fsdecode(text) for text in wanted.values() if text and b"\0" not in text]
        listed = store.git("grep", *options, stdin=patterns, timeout=SECONDS) if patterns else b""
    except (GitFailed, GitTimedOut):  # It also fails when nothing matches.
        return
    places = defaultdict(list)
    for name, line, text in re.findall(rb"\w+:([^\0]*)\0(\d+)\0(.*)\n", listed):
        places[text.strip()].append(Spot(parent, os.fsdecode(name), int(line)))
    sources = {spot: places[text][0] for spot, text in wanted.items() if len(places[text]) == 1}
    now = _squeezed(store, [f"{head}:{source.path}" for source in sources.values()])
    for spot, source in sources.items():
        if not _line_of(texts[spot], now.get(f"{head}:{source.path}", b"")):
            yield spot, source


def _squeezed(store: Store, names: list[str]) -> dict[str, bytes]:
    blobs = store.blobs(names, LARGEST_FILE).items()
    return {name: squeeze(b"\n%s\n" % data) for name, data in blobs if isinstance(data, bytes)}


def _line_of(text: bytes, file: bytes) -> int:
    """0 if the file lacks it."""
    return file.count(b"\n", 0, file.find(b"\n%s\n" % text) + 1)
