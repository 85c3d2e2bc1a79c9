"""Which lines two texts share. Git cannot say: it never sees masked or unsaved text."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

# `difflib` is at least quadratic, so it gets only the gaps between anchors, up to this area.
LARGEST_GAP = 40_000
DEEPEST = 8

Lines = Sequence[Hashable]


class Edit(NamedTuple):
    """Offsets from 0. One side may be empty."""

    old: range
    new: range


def edits(old: Lines, new: Lines) -> list[Edit]:
    found, i, j = [], 0, 0
    for a, b in (*shared(old, new), (len(old), len(new))):
        if a > i or b > j:
            found.append(Edit(range(i, a), range(j, b)))
        i, j = a + 1, b + 1
    return found


def hunks(changes: Sequence[Edit], margin: int) -> list[list[Edit]]:
    """Edits whose margins would touch are one hunk."""
    groups: list[list[Edit]] = []
    for edit in changes:
        if not groups or edit.new.start - groups[-1][-1].new.stop > 2 * margin:
            groups.append([])
        groups[-1].append(edit)
    return groups


def unified(old: Sequence[str], new: Sequence[str], margin: int = 3) -> Iterator[str]:
    for hunk in hunks(edits(old, new), margin):
        before, after = min(margin, hunk[0].new.start), min(margin, len(new) - hunk[-1].new.stop)
        spans = (
            range(first.start - before, last.stop + after)
            for first, last in zip(hunk[0], hunk[-1], strict=True)
        )
        yield "@@ -{} +{} @@".format(*(f"{s.start + bool(s)},{len(s)}" for s in spans))
        at = hunk[0].new.start - before
        for edit in hunk:
            yield from (f" {line}" for line in new[at : edit.new.start])
            yield from (f"-{old[number]}" for number in edit.old)
            yield from (f"+{new[number]}" for number in edit.new)
            at = edit.new.stop
        yield from (f" {line}" for line in new[at : at + after])


def shared(old: Lines, new: Lines, depth: int = 0) -> Iterator[tuple[int, int]]:
    """Pairs of offsets of equal lines, in order. Lines that each side holds once are anchors."""
    most, head, tail = min(len(old), len(new)), 0, 0
    while head < most and old[head] == new[head]:
        head += 1
    while head + tail < most and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    yield from ((n, n) for n in range(head))
    middle = _shared_inside(old[head : len(old) - tail], new[head : len(new) - tail], depth)
    yield from ((head + a, head + b) for a, b in middle)
    yield from ((len(old) - n, len(new) - n) for n in range(tail, 0, -1))


def _shared_inside(old: Lines, new: Lines, depth: int) -> Iterator[tuple[int, int]]:
    if not (old and new):
        return
    if anchors := _anchors(old, new) if depth < DEEPEST else []:
        i = j = 0
        for a, b in (*anchors, (len(old), len(new))):
            if a > i and b > j:
                yield from ((i + x, j + y) for x, y in shared(old[i:a], new[j:b], depth + 1))
            if a < len(old):
                yield a, b
            i, j = a + 1, b + 1
    elif len(old) * len(new) <= LARGEST_GAP:
        for a, b, size in SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks():
            yield from ((a + n, b + n) for n in range(size))


def _anchors(old: Lines, new: Lines) -> list[tuple[int, int]]:
    """The longest series of unique lines that are in the same order on both sides."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: b for b, line in enumerate(new) if in_new[line] == in_old[line] == 1}
    ends: list[int] = []
    previous: dict[int, tuple[int, int]] = {}
    for a, line in enumerate(old):
        if (b := places.get(line)) is not None:
            length = bisect_left(ends, b)
            previous[b] = a, ends[length - 1] if length else -1
            ends[length : length + 1] = [b]
    series, b = [], ends[-1] if ends else -1
    while b >= 0:
        series.append((previous[b][0], b))
        b = previous[b][1]
    return series[::-1]
