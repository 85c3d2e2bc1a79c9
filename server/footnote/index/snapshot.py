"""An immutable view of every workspace folder, unsaved edits included."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, compress, count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from footnote.base.uris import uri_below
from footnote.evidence.document import Document, Passage
from footnote.index.documents import Documents
from footnote.index.excerpts import read_blocks, read_lines
from footnote.index.segment import ROW_TYPES, Segment
from footnote.index.words import use_term
from footnote.syntax.outline import Outline
from footnote.workspace.globs import is_glob, matcher
from footnote.workspace.paths import path_below, relative_to
from footnote.workspace.roots import NO_ROOT


class Layer(NamedTuple):
    """A segment, and which of its files no later segment has replaced."""

    segment: Segment
    live: NDArray[np.bool_]

    @classmethod
    def of(cls, segment: Segment) -> "Layer":
        return cls(segment, np.ones(len(segment.paths), bool))

    def without(self, files: list[int]) -> "Layer":
        if not self.live[files].any():
            return self
        live = self.live.copy()
        live[files] = False
        return Layer(self.segment, live)


@dataclass(frozen=True, eq=False)
class Part:
    """A layer's place in a snapshot."""

    segment: Segment
    live: NDArray[np.bool_]
    root: Path
    first_file: int
    first_chunk: int
    # The open buffers that it was built from, by path. Empty for saved files.
    buffers: dict[str, Document] = field(repr=False)

    @property
    def unsaved(self) -> bool:
        return bool(self.buffers)


@dataclass(frozen=True)
class IndexedFile:
    number: int
    root: Path
    path: str
    digest: bytes
    chunks: range
    buffer: Document | None = field(repr=False, compare=False)

    @property
    def unsaved(self) -> bool:
        return self.buffer is not None

    @property
    def uri(self) -> str:
        return self.buffer.uri if self.buffer else uri_below(self.root, self.path)


class Hits(NamedTuple):
    """Where some terms occur, as parallel arrays."""

    terms: NDArray[np.intp]
    owners: NDArray[np.intp]
    how: NDArray[np.uint8]


class Snapshot:
    """Files and chunks are numbered across its parts. Some numbers are of replaced files."""

    def __init__(
        self,
        layers: Sequence[tuple[Path, Layer, dict[str, Document]]],
        documents: Documents,
        complete: bool = True,
        left_out: Sequence[tuple[Path, str]] = (),
    ) -> None:
        # The root and path of each large file that has changed, and is not indexed again yet.
        self.left_out = left_out
        self.complete, self._documents = complete, documents
        self.file_count = self.chunk_count = 0
        parts = []
        for root, (segment, live), buffers in layers:
            parts.append(Part(segment, live, root, self.file_count, self.chunk_count, buffers))
            self.file_count += len(segment.paths)
            self.chunk_count += len(segment.chunks)
        self.parts = tuple(parts)
        self._first_files = [part.first_file for part in parts]
        self._first_chunks = [part.first_chunk for part in parts]

    # Files

    def files(self, paths: Sequence[str] = ()) -> Iterator[IndexedFile]:
        return map(self.file_at, self.files_under(paths).nonzero()[0].tolist())

    def files_under(self, paths: Sequence[str]) -> NDArray[np.bool_]:
        """Which files these folders or globs hold, relative or absolute. With none, all."""
        if not paths:
            return self.live_files
        wanted = np.zeros(self.file_count, bool)
        for part in self.parts:
            for path in paths:
                if (relative := relative_to(path, part.root)) is None:
                    continue
                numbers = part.segment.under(relative)
                if is_glob(relative):
                    matches = map(matcher(relative), part.segment.paths)
                    numbers += compress(count(), matches)
                wanted[part.first_file :][numbers] = True
        return wanted & self.live_files

    def file(self, uri: str) -> IndexedFile | None:
        if self.parts and (last := self.parts[-1]).root == NO_ROOT:
            named = (self.find(path) for path, each in last.buffers.items() if each.uri == uri)
            return next(chain.from_iterable(named), None)
        for root in {part.root for part in self.parts}:
            for file in self.find(path) if (path := path_below(root, uri)) else ():
                if file.root == root:
                    return file
        return None

    def find(self, path: str) -> list[IndexedFile]:
        holders = (part for part in self.parts if path in part.segment.numbers)
        numbers = (part.first_file + part.segment.numbers[path] for part in holders)
        return [self.file_at(number) for number in numbers if self.live_files[number]]

    def file_at(self, number: int) -> IndexedFile:
        part, local = self._locate(number)
        segment = part.segment
        first, last = segment.first_chunks[local : local + 2].tolist()
        chunks = range(part.first_chunk + first, part.first_chunk + last)
        digest = segment.files["digest"][local].tobytes()
        path = segment.paths[local]
        return IndexedFile(number, part.root, path, digest, chunks, part.buffers.get(path))

    def name_of(self, file: int) -> tuple[str, Path]:
        part, local = self._locate(file)
        return part.segment.paths[local], part.root

    def file_of(self, chunk: int) -> IndexedFile:
        return self.file_at(int(self.file_of_chunk[chunk]))

    def document(self, file: IndexedFile) -> Document | None:
        """None if the disk no longer holds the version that was indexed."""
        part, local = self._locate(file.number)
        if part.unsaved:
            return part.buffers[file.path]
        is_clean = not part.segment.files["has_credentials"][local]
        return self._documents.read(file.root, file.path, file.digest, is_clean)

    def blocks(self, file: IndexedFile, runs: list[range]) -> Iterator[tuple[int, str]]:
        """The first line and the text of each run of blocks. Empty if the file has changed."""
        part, local = self._locate(file.number)
        rows, whole = part.segment.blocks, b""
        for run in runs:
            (line, start, *_), (_, last, size, *_) = rows.item(run[0]), rows.item(run[-1])
            is_quick = not (part.unsaved or whole)
            if not (is_quick and (data := read_blocks(part.root, part.segment, local, run))):
                if not whole and (document := self.document(file)):
                    whole = document.text.encode()
                data = whole[start : last + size]
            yield line, data.decode()

    def passage(self, chunk: int, start: int, end: int, reason: str = "") -> Passage | None:
        """Lines around this chunk, less blank ones at the ends. None if the file has changed."""
        if (found := self._lines(chunk, start, end)) is None:
            return None
        part, file, lines, document = found
        first, last = 0, len(lines)
        while first < last - 1 and not lines[first].strip():
            first += 1
        while first < last - 1 and not lines[last - 1].strip():
            last -= 1
        start, end, lines = start + first, start + last - 1, lines[first:last]
        symbol = part.segment.symbol(chunk - part.first_chunk).decode() or None
        if document:
            return document.passage(start, end, symbol, reason)
        path = part.segment.paths[file]
        place = uri_below(part.root, path), path, start, end
        return Passage(*place, "\n".join(lines), symbol, reason)

    def lines(self, file: IndexedFile, start: int, end: int) -> Passage | None:
        """Just these, blank ones too. None if the file has changed, or ends before them."""
        ends = self.chunk_rows("chunks", np.arange(file.chunks.start, file.chunks.stop))["end"]
        if (place := int(ends.searchsorted(end))) == len(ends):
            return None
        if (found := self._lines(file.chunks[place], start, end)) is None:
            return None
        *_, lines, document = found
        if document:
            return document.passage(start, end)
        return Passage(file.uri, file.path, start, end, "\n".join(lines))

    def text_of(self, chunk: int) -> str:
        """Empty if the file has changed."""
        found = self._lines(chunk)
        return "\n".join(found[2]) if found else ""

    def _lines(
        self, chunk: int, start: int = 0, end: int = 0
    ) -> tuple[Part, int, list[str], Document | None] | None:
        part, file = self._locate(number := self.file_of_chunk.item(chunk))
        segment, local = part.segment, chunk - part.first_chunk
        if not end:
            start, end = segment.chunks.item(local)[:2]
        if not part.unsaved and (lines := read_lines(part.root, segment, file, local, start, end)):
            return part, file, lines, None
        document = self.document(self.file_at(number))
        return (part, file, document.lines[start - 1 : end], document) if document else None

    def outline(self, file: IndexedFile) -> Outline:
        part, local = self._locate(file.number)
        return self._documents.outline(file.path, file.digest, lambda: part.segment.outline(local))

    def _locate(self, file: int) -> tuple[Part, int]:
        part = self.parts[bisect_right(self._first_files, file) - 1]
        return part, file - part.first_file

    # Terms

    def chunks_mentioning(self, name: str) -> NDArray[np.intp]:
        """Every chunk that holds this identifier, and maybe some that don't."""
        if not (term := use_term(name)):
            return self.live_chunks().nonzero()[0]
        return self.chunk_hits(np.array([term], np.uint32)).owners

    def chunk_hits(self, terms: NDArray[np.uint32]) -> Hits:
        found = [part.segment.chunk_postings.find(terms) for part in self.parts]
        return _hits(found, self._first_chunks, self._live_chunks if self._has_dead else None)

    def file_hits(self, terms: NDArray[np.uint32]) -> Hits:
        found = [part.segment.file_postings.find(terms) for part in self.parts]
        return _hits(found, self._first_files, self.live_files if self._has_dead else None)

    def file_frequencies(self, terms: NDArray[np.uint32]) -> NDArray[np.intp]:
        """How many files hold each term."""
        totals = np.zeros(len(terms), np.intp)
        for part in self.parts:
            totals += part.segment.file_postings.frequencies(terms, part.live)
        return totals

    # Columns

    def chunk_rows(self, column: str, numbers: NDArray[np.intp]) -> NDArray[Any]:
        """Rows of one of the segments' arrays, for chunks in ascending order."""
        return self._rows(column, numbers, self._first_chunks)

    def file_rows(self, column: str, numbers: NDArray[np.intp]) -> NDArray[Any]:
        return self._rows(column, numbers, self._first_files)

    def _rows(self, column: str, numbers: NDArray[np.intp], firsts: list[int]) -> NDArray[Any]:
        arrays: list[NDArray[Any]] = [getattr(part.segment, column) for part in self.parts]
        if not arrays:
            return np.empty(0, ROW_TYPES.get(column, np.int8))
        if len(arrays) == 1:
            return arrays[0].take(numbers, axis=0)
        groups = np.split(numbers, numbers.searchsorted(firsts[1:]))
        triples = zip(arrays, groups, firsts, strict=True)
        return np.concatenate([rows.take(group - first, axis=0) for rows, group, first in triples])

    def chunk_keys(self) -> NDArray[np.uint8]:
        return joined([part.segment.chunk_keys for part in self.parts], np.uint8).reshape(-1, 16)

    def live_chunks(self) -> NDArray[np.bool_]:
        return self._live_chunks

    @cached_property
    def live_files(self) -> NDArray[np.bool_]:
        return joined([p.live & ~p.segment.files["is_skipped"] for p in self.parts], np.bool_)

    @cached_property
    def file_table(self) -> dict[str, NDArray[Any]]:
        """The columns that ranking reads for every file."""
        return {
            name: joined(
                [np.ascontiguousarray(p.segment.files[name]) for p in self.parts], np.int32
            )
            for name in ("chunks", "subject", "role")
        }

    @cached_property
    def file_of_chunk(self) -> NDArray[np.int32]:
        return np.arange(self.file_count, dtype=np.int32).repeat(self.file_table["chunks"])

    @cached_property
    def live_file_count(self) -> int:
        return int(np.count_nonzero(self.live_files))

    @cached_property
    def live_chunk_count(self) -> int:
        return sum(int(p.segment.files["chunks"].sum(where=p.live)) for p in self.parts)

    @cached_property
    def _live_chunks(self) -> NDArray[np.bool_]:
        return joined([p.live.repeat(p.segment.files["chunks"]) for p in self.parts], np.bool_)

    @cached_property
    def _has_dead(self) -> bool:
        return not self.live_files.all()


def joined(arrays: list[NDArray[Any]], kind: type[np.generic]) -> NDArray[Any]:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays or [np.empty(0, kind)])


def _hits(
    found: list[tuple[NDArray[np.uint32], NDArray[np.intp]]],
    firsts: list[int],
    live: NDArray[np.bool_] | None,
) -> Hits:
    terms = joined([np.arange(len(counts)).repeat(counts) for _, counts in found], np.intp)
    shifted = (
        e + (first << 8) if first else e for (e, _), first in zip(found, firsts, strict=True)
    )
    entries = joined(list(shifted), np.uint32)
    hits = Hits(terms, (entries >> 8).astype(np.intp), entries.astype(np.uint8))
    if live is None or (kept := live.take(hits.owners)).all():
        return hits
    return Hits(hits.terms[kept], hits.owners[kept], hits.how[kept])
