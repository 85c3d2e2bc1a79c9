"""The searchable form of a set of files: flat, immutable arrays that hold no source text."""

import mmap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from footnote.base.background import in_background
from footnote.index.postings import COUNT, DEFINED, FILE_NAME, FOLDER, NAME, Postings, combine, pack
from footnote.index.record import CHUNK, Record
from footnote.index.roles import folder_and_name, role_of, subject_of
from footnote.index.trigrams import BLOCK
from footnote.index.vectors import signs
from footnote.index.words import COMPOUND, Lexicon
from footnote.syntax.outline import Outline

# `excerpts` counts on the stamp being first.
FILE = np.dtype(
    [
        ("stamp", "i8"),
        ("digest", "V16"),
        ("chunks", "i4"),
        ("outline_size", "i4"),
        ("blocks", "i4"),
        ("words", "i4"),
        ("name_words", "u1"),
        ("subject", "u4"),
        ("role", "u1"),
        ("has_credentials", "?"),
        ("is_skipped", "?"),
    ]
)
ROW_TYPES = {"files": FILE, "chunks": CHUNK, "blocks": BLOCK}
_OUTLINE = msgspec.msgpack.Decoder(Outline)


class Entry(NamedTuple):
    path: str
    stamp: int
    digest: bytes = bytes(16)
    record: Record = Record()
    # Why it has no text. It is kept so that the next start need not read it again.
    skipped: str | None = None
    # The encoding that it was read in, if that was a guess.
    guessed: str | None = None


@dataclass(frozen=True, eq=False)
class Segment:
    paths: list[str]
    skipped: dict[str, str]
    guessed: dict[str, str]
    files: NDArray[np.void]
    path_vectors: NDArray[np.int8]
    outlines: NDArray[np.uint8]
    blocks: NDArray[np.void]
    signatures: NDArray[np.uint8]
    chunks: NDArray[np.void]
    chunk_keys: NDArray[np.uint8]
    symbols: NDArray[np.uint8]
    body_vectors: NDArray[np.int8]
    name_vectors: NDArray[np.int8]
    name_signs: NDArray[np.uint64]
    chunk_postings: Postings
    file_postings: Postings
    # The file that the arrays are views of, for a stored base.
    mapping: mmap.mmap | None = None

    @cached_property
    def numbers(self) -> dict[str, int]:
        return dict(zip(self.paths, range(len(self.paths)), strict=True))

    @cached_property
    def path_hashes(self) -> NDArray[np.int64]:
        """They hold only within this process."""
        return np.fromiter(map(hash, self.paths), np.int64, len(self.paths))

    @cached_property
    def folders(self) -> set[str]:
        found: set[str] = set()
        for folder in {path.rpartition("/")[0] for path in self.paths}:
            while folder not in found:
                found.add(folder)
                folder = folder.rpartition("/")[0]
        return found

    @cached_property
    def sign_columns(self) -> NDArray[np.uint64]:
        return np.ascontiguousarray(self.name_signs.T)

    @cached_property
    def first_chunks(self) -> NDArray[np.intp]:
        return _offsets(self.files["chunks"])

    @cached_property
    def file_of_chunk(self) -> NDArray[np.int32]:
        return np.arange(len(self.paths), dtype=np.int32).repeat(self.files["chunks"])

    @cached_property
    def file_of_block(self) -> NDArray[np.int32]:
        return np.arange(len(self.paths), dtype=np.int32).repeat(self.files["blocks"])

    @cached_property
    def signature_offsets(self) -> NDArray[np.intp]:
        return _offsets(self.blocks["signature_size"])

    @cached_property
    def _outline_offsets(self) -> NDArray[np.intp]:
        return _offsets(self.files["outline_size"])

    @cached_property
    def _symbol_offsets(self) -> NDArray[np.intp]:
        return _offsets(self.chunks["symbol_size"])

    def symbol(self, chunk: int) -> bytes:
        """The dotted name of the definition that the chunk is a part of, if any."""
        offsets = self._symbol_offsets
        return self.symbols[offsets.item(chunk) : offsets.item(chunk + 1)].tobytes()

    def outline(self, file: int) -> Outline:
        start, end = self._outline_offsets[file : file + 2]
        return _OUTLINE.decode(self.outlines[start:end].data)

    def under(self, path: str) -> list[int]:
        """The numbers of the files at or below this path."""
        if not path:
            return list(range(len(self.paths)))
        if path in self.numbers:
            return [self.numbers[path]]
        if path not in self.folders:
            return []
        prefix = f"{path}/"
        return [number for number, name in enumerate(self.paths) if name.startswith(prefix)]


def build(entries: Sequence[Entry], lexicon: Lexicon) -> Segment:
    def column(name: str, kind: Any) -> NDArray[Any]:
        return np.frombuffer(b"".join([getattr(entry.record, name) for entry in entries]), kind)

    files = np.array([_file_row(entry) for entry in entries], FILE)
    chunks = column("chunks", CHUNK)
    file_of_chunk = np.arange(len(files)).repeat(files["chunks"])
    files["words"] = np.bincount(file_of_chunk, chunks["words"], len(files))

    shifts = (_offsets(files["chunks"])[:-1] << 8).astype(np.uint64)
    sizes = [len(entry.record.postings) // 8 for entry in entries]
    chunk_keys = column("postings", np.uint64) + shifts.repeat(sizes)
    how = chunk_keys.astype(np.uint8)
    how = how & COUNT | (how & (NAME | DEFINED) > 0) * np.uint8(DEFINED)
    file_keys = pack(chunk_keys >> 32, np.arange(len(files)).repeat(sizes), how)

    names = lexicon.scan("\n".join(_path_lines(entry.path) for entry in entries))
    owners, is_folder = np.divmod(names.term_rows, 2)
    path_keys = pack(names.terms, owners, np.where(is_folder, FOLDER, FILE_NAME))
    is_word = (is_folder == 0) & (names.terms < COMPOUND)
    files["name_words"] = np.bincount(owners[is_word], minlength=len(files))
    in_name = names.token_rows % 2 == 0
    dimension = lexicon.model.dimension
    name_vectors = column("name_vectors", np.int8).reshape(-1, dimension)
    return Segment(
        paths=[entry.path for entry in entries],
        skipped={entry.path: entry.skipped for entry in entries if entry.skipped},
        guessed={entry.path: entry.guessed for entry in entries if entry.guessed},
        files=files,
        path_vectors=lexicon.model.embed(
            names.token_rows[in_name] // 2, names.tokens[in_name], len(files)
        ),
        outlines=column("outline", np.uint8),
        blocks=column("blocks", BLOCK),
        signatures=column("signatures", np.uint8),
        chunks=chunks,
        chunk_keys=column("chunk_keys", np.uint8).reshape(-1, 16),
        symbols=column("symbols", np.uint8),
        body_vectors=column("body_vectors", np.int8).reshape(-1, dimension),
        name_vectors=name_vectors,
        name_signs=signs(name_vectors),
        chunk_postings=Postings.of(chunk_keys),
        file_postings=Postings.of(combine(np.concatenate((file_keys, path_keys)))),
    )


def _file_row(entry: Entry) -> tuple[Any, ...]:
    record = entry.record
    sizes = len(record.chunks) // CHUNK.itemsize, len(record.outline)
    blocks = len(record.blocks) // BLOCK.itemsize
    purpose = subject_of(entry.path), role_of(entry.path, record.is_script)
    flags = record.has_credentials, entry.skipped is not None
    return entry.stamp, entry.digest, *sizes, blocks, 0, 0, *purpose, *flags


def _path_lines(path: str) -> str:
    """Two lines: the file's name, and its folders."""
    folder, name = folder_and_name(path.replace("\n", " "))
    return f"{name}\n{folder}"


def merge(layers: Sequence[tuple[Segment, NDArray[np.bool_]]]) -> Segment:
    """One segment of the files that each mask keeps."""
    segments = [segment for segment, _ in layers]
    files = [kept for _, kept in layers]
    chunks = [kept.repeat(segment.files["chunks"]) for segment, kept in layers]
    outlines = [kept.repeat(segment.files["outline_size"]) for segment, kept in layers]
    blocks = [kept.repeat(segment.files["blocks"]) for segment, kept in layers]
    signed = [k.repeat(s.blocks["signature_size"]) for s, k in zip(segments, blocks, strict=True)]
    symbols = [k.repeat(s.chunks["symbol_size"]) for s, k in zip(segments, chunks, strict=True)]

    def column(name: str, masks: list[NDArray[np.bool_]]) -> NDArray[Any]:
        pairs = zip((getattr(segment, name) for segment in segments), masks, strict=True)
        return np.concatenate([rows if kept.all() else rows[kept] for rows, kept in pairs])

    def remarks(name: str) -> dict[str, str]:
        return {
            path: remark
            for segment, kept in layers
            for path, remark in getattr(segment, name).items()
            if kept[segment.numbers[path]]
        }

    def postings(name: str, masks: list[NDArray[np.bool_]]) -> Postings:
        keys = np.empty(sum(len(getattr(s, name).entries) for s in segments), np.uint64)
        filled = first = 0
        for segment, kept in zip(segments, masks, strict=True):
            part = getattr(segment, name).renumbered(np.where(kept, kept.cumsum() + first - 1, -1))
            keys[filled : filled + len(part)] = part
            filled, first = filled + len(part), first + int(kept.sum())
        return Postings.of(keys[:filled])

    # The largest piece of work runs beside the rest, as numpy lets go of the interpreter.
    chunk_postings = in_background(lambda: postings("chunk_postings", chunks))
    return Segment(
        file_postings=postings("file_postings", files),
        paths=[path for segment, kept in layers for path in compress(segment.paths, kept.tolist())],
        skipped=remarks("skipped"),
        guessed=remarks("guessed"),
        files=column("files", files),
        path_vectors=column("path_vectors", files),
        outlines=column("outlines", outlines),
        blocks=column("blocks", blocks),
        signatures=column("signatures", signed),
        chunks=column("chunks", chunks),
        chunk_keys=column("chunk_keys", chunks),
        symbols=column("symbols", symbols),
        body_vectors=column("body_vectors", chunks),
        name_vectors=column("name_vectors", chunks),
        name_signs=column("name_signs", chunks),
        chunk_postings=chunk_postings.result(),
    )


def _offsets(sizes: NDArray[np.integer]) -> NDArray[np.intp]:
    return np.concatenate(([0], sizes.cumsum(dtype=np.intp)))
