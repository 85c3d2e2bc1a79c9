"""Where a line that a commit added came from, going by the lines that the commit took away."""

import os
import re
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

# So many characters must match, in a line and its neighbours, to show that it was moved.
MOVED_CHARACTERS = 16
NEIGHBOURS = 4
MOST_CANDIDATES = 50

# The options that make git write what `Patch` reads, whatever its configuration.
PATCH = (
    "-r",
    "-p",
    "-U0",
    "-M",
    "-l300",
    "--no-color",
    "--src-prefix=a/",
    "--dst-prefix=b/",
    "--inter-hunk-context=0",
)

_LAYOUT = b" \t\r\f\v'\"`"
# What a formatter adds or drops when it breaks or joins lines.
_WRAPPING = b",;()"
_HUNK = re.compile(rb"\n@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@.*")


class Spot(NamedTuple):
    """A line of a file in a commit."""

    commit: str
    path: str
    line: int


def squeeze(text: bytes) -> bytes:
    return text.translate(None, _LAYOUT)


@dataclass(eq=False)
class Hunk:
    """Its lines are squeezed."""

    old_start: int
    old: list[bytes]
    new_start: int
    new: list[bytes]

    @cached_property
    def rewrapping(self) -> list[int]:
        """If it only breaks the same code elsewhere, the old line in which each new one starts."""
        old, new = (
            [line.removesuffix(b"\\").translate(None, _WRAPPING) for line in side]
            for side in (self.old, self.new)
        )
        # Where the breaks are the same, a new bracket or comma is an edit.
        if not old or old == new or b"".join(old) != b"".join(new):
            return []
        before, after = (list(accumulate(map(len, side[:-1]), initial=0)) for side in (old, new))
        return [bisect_right(before, start) - 1 for start in after]


class FilePatch:
    def __init__(self, text: bytes) -> None:
        head, at, rest = text.partition(b"\n@@ ")
        self._text, self._squeezed = at + rest + b"\n", squeeze(rest) + b"\n"
        names = dict(re.findall(rb"\n(---|\+\+\+) (.*)", head))
        self.old_path, self.new_path = (unquoted(names.get(k, b""))[2:] for k in (b"---", b"+++"))

    @cached_property
    def hunks(self) -> list[Hunk]:
        parts, hunks = _HUNK.split(self._text), []
        for old_start, new_start, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
            lines = squeeze(body).split(b"\n")
            old, new = ([x[1:] for x in lines if x[:1] == sign] for sign in (b"-", b"+"))
            hunks.append(Hunk(int(old_start), old, int(new_start), new))
        return hunks

    @cached_property
    def added(self) -> dict[int, Hunk]:
        return {hunk.new_start + n: hunk for hunk in self.hunks for n in range(len(hunk.new))}

    def removals(self, text: bytes) -> list[tuple[Hunk, int]]:
        """Most files lack the text, and are never parsed."""
        is_parsed = "_removed" in vars(self)
        return (
            self._removed.get(text, []) if is_parsed or b"\n-%s\n" % text in self._squeezed else []
        )

    @cached_property
    def _removed(self) -> dict[bytes, list[tuple[Hunk, int]]]:
        found = defaultdict(list)
        for hunk in self.hunks:
            for offset, text in enumerate(hunk.old):
                found[text].append((hunk, offset))
        return found


class Patch:
    """What one commit changed in one of its parents."""

    def __init__(self, parent: str, text: bytes) -> None:
        self._parent = parent
        self._files = [FilePatch(part) for part in text.split(b"\ndiff --git ")[1:]]
        self._by_path = {file.new_path: file for file in self._files}

    def before(self, spot: Spot, is_ignored: bool) -> Spot | None:
        """Where the parent has this line, unless the commit wrote it."""
        file = self._by_path.get(spot.path)
        if not file or not (hunk := file.added.get(spot.line)):
            return None
        offset = spot.line - hunk.new_start
        if moved := self._moved(hunk, offset):
            return moved
        old = hunk.rewrapping[offset] if hunk.rewrapping else None
        if old is None and is_ignored and hunk.old:
            old = _likest(hunk, offset)
        return None if old is None else Spot(self._parent, file.old_path, hunk.old_start + old)

    def removal(self, text: bytes) -> Spot | None:
        """Where the parent has a line that the commit took away."""
        places = ((file, *place) for file in self._files for place in file.removals(text))
        return next((Spot(self._parent, f.old_path, h.old_start + at) for f, h, at in places), None)

    def _moved(self, hunk: Hunk, offset: int) -> Spot | None:
        """The same text that the commit took away: here, or else where most of it matches."""
        text, best, found = hunk.new[offset], (0, False, 0), None
        for file in self._files if text else ():
            places = file.removals(text)
            here = [place for place in places if place[0] is hunk]
            here.sort(key=lambda place: abs(place[1] - offset))
            for other, at in (*here[:MOST_CANDIDATES], *places[:MOST_CANDIDATES]):
                size = _matching(other.old, at, hunk.new, offset)
                rank = size, other is hunk, -abs(at - offset)
                if (other is hunk or size >= MOVED_CHARACTERS) and rank > best:
                    best, found = rank, Spot(self._parent, file.old_path, other.old_start + at)
        return found


def _matching(old: list[bytes], at: int, new: list[bytes], offset: int) -> int:
    """How many characters are in the run of equal lines around these two."""
    size = len(new[offset])
    for step in (-1, 1):
        for n in range(step, step * (NEIGHBOURS + 1), step):
            a, b = at + n, offset + n
            if not (0 <= a < len(old) and 0 <= b < len(new) and old[a] == new[b]):
                break
            size += len(old[a])
    return size


def _likest(hunk: Hunk, offset: int) -> int:
    near = offset * len(hunk.old) // len(hunk.new)
    matcher = SequenceMatcher(None, b"", hunk.new[offset][:200])

    def likeness(at: int) -> tuple[float, int]:
        matcher.set_seq1(hunk.old[at][:200])
        return matcher.ratio(), -abs(at - near)

    return max(range(max(0, near - 20), min(len(hunk.old), near + 20)), key=likeness)


def unquoted(name: bytes) -> str:
    """Git writes an odd name as a C string, and ends one that holds a space with a tab."""
    name = name.removesuffix(b"\t")
    if name.startswith(b'"'):
        name = name[1:-1].decode("unicode_escape").encode("latin-1")
    return os.fsdecode(name)
