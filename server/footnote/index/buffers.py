"""What an editor holds of a file, or of a notebook."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from footnote.base.text import Unreadable, digest, normalise
from footnote.index.segment import Segment
from footnote.workspace.files import as_read, real_path, stamp_of, status_within
from footnote.workspace.notebooks import with_cells


class Cell(NamedTuple):
    uri: str
    language: str
    text: str


class Buffer:
    """One version of an open file's text, and what has been worked out from it."""

    cells: Sequence[Cell] = ()

    def __init__(self, text: str, path: str = "") -> None:
        self._given, self._path = text, path
        self.segments: dict[str, Segment] = {}

    @cached_property
    def text(self) -> str:
        """Raises Unreadable for a notebook's JSON that is broken."""
        # An editor may hold half of a surrogate pair in mid-edit, which no encoding can write.
        text = normalise(self._given.removeprefix("\ufeff").encode(errors="replace").decode())
        return as_read(text, self._path)

    @cached_property
    def digest(self) -> bytes:
        return digest(self.text)

    def current(self, read: Callable[[Path, str], str]) -> "Buffer":
        return self

    def afresh(self) -> "Buffer":
        """For an index with other settings."""
        return Buffer(self._given, self._path)


class ReadBuffer(Buffer):
    """Its text needs no more work."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.text = text


class NotebookBuffer(Buffer):
    """Editors send no outputs, so those come from the file, and change when it is saved."""

    def __init__(self, cells: Sequence[Cell], file: Path | None) -> None:
        super().__init__("")
        self.cells, self._file = cells, file
        self._latest: tuple[int, Buffer] = 0, self

    def afresh(self) -> Buffer:
        return NotebookBuffer(self.cells, self._file)

    def current(self, read: Callable[[Path, str], str]) -> Buffer:
        stamp, saved, file = 1, "", self._file and real_path(self._file)
        with suppress(Unreadable):
            stamp = stamp_of(status_within(file.parent, file.name)) if file else 1
        if stamp and stamp == (latest := self._latest)[0]:
            return latest[1]
        with suppress(Unreadable):
            saved = read(file.parent, file.name) if file else ""
        text = with_cells(saved, [cell[1:] for cell in self.cells])
        self._latest = latest = stamp, ReadBuffer(text)
        return latest[1]
