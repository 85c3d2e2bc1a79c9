"""Finding cited lines again after edits, by the hashes of those lines and their neighbours."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice, takewhile
from typing import TypeVar

import msgspec

from footnote.answers.model import Anchor, Reference, State
from footnote.base.errors import FootnoteError
from footnote.base.text import Unreadable, normalise
from footnote.evidence.cells import holding
from footnote.evidence.document import Document, hash_lines
from footnote.evidence.origin import Lines

Hashes = tuple[int, ...]
# Gives a file's text now. It raises `Unreadable` if there is none, and else if it is excluded.
Current = Callable[[str], Document]
Placed = TypeVar("Placed", Reference, Anchor)

NEIGHBOURS = 8
# Bounds the work in a file that repeats one line throughout.
MAX_STARTS = 2_000
MAX_ADDED_LINES = 200


class Pin(msgspec.Struct, frozen=True):
    """Some lines of a file, as they were. The neighbours are listed nearest first."""

    start: int
    lines: Hashes
    before: Hashes = ()
    after: Hashes = ()
    # The file held other copies of these lines, which share up to this many neighbours.
    rival: int = -1


@dataclass(frozen=True)
class Spot:
    start: int
    end: int
    state: State
    # False when nothing here is known to be that code, even in an edited form.
    recognised: bool = True


class Files:
    """The workspace as it is now. Each file is read and hashed once."""

    def __init__(self, current: Current) -> None:
        self._current = current
        self._read: dict[str, tuple[Document | FootnoteError, Hashes]] = {}

    def document(self, uri: str) -> Document | None:
        """None for a file that is gone, excluded or unreadable."""
        document = self._load(uri)[0]
        return document if isinstance(document, Document) else None

    def is_excluded(self, lines: Lines) -> bool:
        found = (self._load(uri)[0] for uri in lines.origin.files(lines.uri))
        return not all(isinstance(each, Document | Unreadable) for each in found)

    def pin(self, lines: Lines, hashes: Hashes) -> Pin | None:
        """None for text that cannot change."""
        if not lines.origin.can_change:
            return None
        return make_pin(lines.start_line, hashes, self.hashes(lines.uri))

    def hashes(self, uri: str) -> Hashes:
        return self._load(uri)[1]

    def _load(self, uri: str) -> tuple[Document | FootnoteError, Hashes]:
        if uri not in self._read:
            try:
                document = self._current(uri)
                self._read[uri] = document, document.line_hashes()
            except FootnoteError as error:
                self._read[uri] = error, ()
        return self._read[uri]


def placed(lines: Placed, spot: Spot, document: Document | None) -> Placed:
    if document and document.lines:
        lines = replace(lines, sections=holding(document.sections, spot.start, spot.end))
    gone = not spot.recognised
    return replace(lines, start_line=spot.start, end_line=spot.end, state=spot.state, gone=gone)


def find_text(document: Document, start: int, text: str) -> Anchor:
    """Where the text that began at `start` is now. A client may hold it masked or not."""
    pin = Pin(start, hash_lines(normalise(text).split("\n")))
    spots = (locate(pin, file) for file in (document.line_hashes(), hash_lines(document.lines)))
    spot = min(spots, key=lambda spot: (spot.state == "changed", not spot.recognised))
    anchor = Anchor(document.uri, document.path, start, start, origin=document.origin)
    return placed(anchor, spot, document)


def make_pin(start: int, lines: Hashes, file: Hashes) -> Pin:
    """Pin the `lines` that were at `start`. `file` may have been edited since."""
    bare = Pin(start, lines)
    first, last = start - 1, start - 1 + len(lines)
    if file[first:last] != lines:
        return bare
    before = file[max(0, first - NEIGHBOURS) : first][::-1]
    pin = Pin(start, lines, before, file[last : last + NEIGHBOURS])
    rivals = (_kept_neighbours(pin, file, at) for at in _copies(pin, file) if at != first)
    rival = min(max(rivals, default=-1), len(pin.before) + len(pin.after) - 1)
    return msgspec.structs.replace(pin, rival=rival)


def locate(pin: Pin, file: Hashes) -> Spot:
    first, size = pin.start - 1, len(pin.lines)
    if not file or not size:
        return Spot(pin.start, pin.start + max(size - 1, 0), "changed", recognised=False)
    in_place = file[first : first + size] == pin.lines
    if in_place and _kept_neighbours(pin, file, first) == len(pin.before) + len(pin.after):
        return Spot(pin.start, first + size, "current")
    ranked = ((_kept_neighbours(pin, file, at), -abs(at - first), at) for at in _copies(pin, file))
    kept, _, at = max(ranked, default=(-1, 0, first))
    if kept > pin.rival and at != first:
        return Spot(at + 1, at + size, "moved")
    return Spot(pin.start, first + size, "current") if in_place else _guess(pin, file)


def with_additions(pin: Pin, spot: Spot, file: Hashes) -> Spot:
    """Widened to lines written straight above or below it, such as a function's new last line."""
    if spot.state == "changed":
        return spot
    above = _added(pin.before, file[: spot.start - 1][::-1])
    below = _added(pin.after, file[spot.end :])
    return Spot(spot.start - above, spot.end + below, "changed") if above or below else spot


def _added(neighbours: Hashes, side: Hashes) -> int:
    """How many of the lines on one side, nearest first, come before its old neighbours."""
    for count in range(min(len(side), MAX_ADDED_LINES) + 1):
        if side[count : count + NEIGHBOURS] == neighbours:
            return count
    return 0 if side[:1] == neighbours[:1] else min(len(side), NEIGHBOURS)


def _copies(pin: Pin, file: Hashes) -> Iterator[int]:
    """The offsets at which the file holds all the pinned lines."""
    if not pin.lines:
        return
    starts = (at for at, line in enumerate(file) if line == pin.lines[0])
    size = len(pin.lines)
    for at in islice(starts, MAX_STARTS):
        if file[at + size - 1 : at + size] == pin.lines[-1:] and file[at : at + size] == pin.lines:
            yield at


def _kept_neighbours(pin: Pin, file: Hashes, at: int) -> int:
    last = at + len(pin.lines)
    sides = (
        zip(pin.before, file[max(0, at - NEIGHBOURS) : at][::-1], strict=False),
        zip(pin.after, file[last : last + NEIGHBOURS], strict=False),
    )
    return sum(1 for side in sides for _ in takewhile(lambda pair: pair[0] == pair[1], side))


def _guess(pin: Pin, file: Hashes) -> Spot:
    """Where edited code now lies, going by those of its lines that the file holds just once."""
    counts, size = Counter(file), len(pin.lines)
    places = {line: number for number, line in enumerate(file, 1) if counts[line] == 1}
    # Copies share their lines, so only the neighbours tell which was which.
    own = pin.lines if pin.rival < 0 else ()
    inside = [places[line] - offset for offset, line in enumerate(own) if line in places]
    above = [places[line] + gap for gap, line in enumerate(pin.before, 1) if line in places]
    below = [places[line] - gap for gap, line in enumerate(pin.after, 1) if line in places]
    starts = [*inside, *above, *(end - size + 1 for end in below), pin.start]
    start = min(max(starts[0], 1), len(file))
    ends = [*(places[line] for line in own[-1:] if line in places), *below]
    ends += [shifted + size - 1 for shifted in inside[-1:]]
    end = next((end for end in ends if start <= end < start + 2 * size + 50), start + size - 1)
    end = min(end, len(file))
    kept = len(set(pin.lines) & set(file[start - 1 : end]))
    alike = file[start - 1] == pin.lines[0] or 2 * kept >= len(set(pin.lines))
    return Spot(start, end, "changed", recognised=bool(inside) and alike)
