"""The index's files in the cache folder. All of them can be rebuilt from the workspace."""

import logging
import mmap
import os
import shutil
import sqlite3
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
import numpy as np
from numpy.typing import NDArray

from footnote.base import storage
from footnote.base.text import digest
from footnote.index.postings import Postings
from footnote.index.record import Record
from footnote.index.segment import ROW_TYPES, Segment

log = logging.getLogger(__name__)

FORMAT = 2
# Enough to go back and forth between branches, while a file saved all day takes no more room.
VERSIONS_OF_A_FILE = 8
# How long to wait for another process that is building the same index, and may be suspended.
BUILD_WAIT_SECONDS = 120

_RECORD_TABLES = (
    "CREATE TABLE records (key BLOB NOT NULL UNIQUE, origin BLOB, data BLOB NOT NULL)",
    "CREATE INDEX records_by_origin ON records (origin) WHERE origin IS NOT NULL",
)
_RECORD = msgspec.msgpack.Decoder(Record)
_ALIGNMENT = 64
_CRC_BYTES = 4


def index_folder(version: int = FORMAT) -> Path:
    return storage.cache_folder() / f"index-{version}"


class Records:
    """Parsed records by content, shared by all of a user's workspaces."""

    def __init__(self) -> None:
        path = index_folder() / "records.sqlite"
        self._database = storage.Database(path, [_RECORD_TABLES], disposable=True)

    def get(self, keys: Sequence[bytes]) -> dict[bytes, Record]:
        query = f"SELECT key, data FROM records WHERE key IN ({','.join('?' * len(keys))})"
        rows = self._database.read(lambda db: db.execute(query, keys).fetchall())
        # SQLite checks its pages' structure, but not what they hold.
        checked = ((key, data[:_CRC_BYTES], memoryview(data)[_CRC_BYTES:]) for key, data in rows)
        return {key: _RECORD.decode(data) for key, crc, data in checked if _crc([data]) == crc}

    def put(self, records: Sequence[tuple[bytes, bytes | None, Record]]) -> None:
        """Each has a key, and an origin if it is one in a series of saves of one file."""
        encoded = ((key, origin, msgspec.msgpack.encode(r)) for key, origin, r in records)
        rows = [(key, origin, _crc([data]) + data) for key, origin, data in encoded]

        def insert(db: sqlite3.Connection) -> None:
            db.executemany("INSERT OR REPLACE INTO records VALUES (?, ?, ?)", rows)
            db.executemany(
                "DELETE FROM records WHERE rowid IN (SELECT rowid FROM records WHERE origin = ?"
                " ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
                [(origin, VERSIONS_OF_A_FILE) for _, origin, _ in rows if origin],
            )

        self._database.write(insert)

    def drop_oldest(self, size: int) -> None:
        def drop(db: sqlite3.Connection) -> None:
            db.execute(
                "DELETE FROM records WHERE rowid IN (SELECT rowid FROM (SELECT rowid,"
                " sum(length(data)) OVER (ORDER BY rowid) - length(data) AS before FROM records)"
                " WHERE before < ?)",
                (size,),
            )

        self._database.write(drop)

    def close(self) -> None:
        self._database.close()


class _Header(msgspec.Struct):
    signature: str
    paths: bytes
    skipped: list[tuple[int, str]]
    arrays: dict[str, tuple[str, list[int]]]
    guessed: list[tuple[int, str]] = []


class Base:
    """A workspace's segment on disk, which every process maps instead of building its own."""

    def __init__(self, root: Path, settings: str, signature: str) -> None:
        """Processes with other settings have a base each. One of another signature is replaced."""
        self._root, self._signature = os.fsencode(root.resolve()), signature
        name = digest(f"{self._root.hex()} {settings}").hex()
        self._folder = index_folder() / "workspaces" / name
        self.lock_file = self._folder / "build.lock"

    def load(self) -> Segment | None:
        try:
            newest = max(self._folder.glob("*.segment"), default=None)
            segment = self._read(newest) if newest else None
        except OSError:  # Replaced meanwhile, or not ours to read.
            return None
        with suppress(OSError):
            os.utime(self._folder)
        return segment

    def save(self, segment: Segment) -> Segment:
        """Gives the segment back as a mapping, whose pages the OS shares and can drop."""
        # Each has a new name, because Windows cannot replace a file that is mapped.
        path = self._folder / f"{time.time_ns():020}.segment"
        with storage.file_lock(self._folder / "write.lock").acquire(storage.BUSY_SECONDS):
            older = [*self._folder.glob("*.segment"), *self._folder.glob("*.partial")]
            storage.replace_file(self._folder / "root", [self._root])
            storage.replace_file(path, self._pieces(segment))
            for other in older:
                with suppress(OSError):
                    other.unlink()
            return self._read(path) or segment

    def _pieces(self, segment: Segment) -> list[bytes | memoryview]:
        arrays = dict(_arrays(segment))
        header = _Header(
            self._signature,
            os.fsencode("\0".join(segment.paths)),
            [(segment.numbers[path], reason) for path, reason in segment.skipped.items()],
            {name: (array.dtype.str, list(array.shape)) for name, array in arrays.items()},
            [(segment.numbers[path], name) for path, name in segment.guessed.items()],
        )
        head = msgspec.msgpack.encode(header)
        pieces: list[bytes | memoryview] = []
        flat = (array.reshape(-1).view(np.uint8).data for array in arrays.values())
        for piece in (memoryview(len(head).to_bytes(8, "little") + head), *flat):
            pieces += [piece, bytes(-len(piece) % _ALIGNMENT)]
        return [*pieces, _crc(pieces)]

    def _read(self, path: Path) -> Segment | None:
        with path.open("rb") as file:
            if not _is_whole(file):
                log.warning("The stored index was damaged, so it is being rebuilt.")
                path.unlink(missing_ok=True)
                return None
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        offset = 8 + int.from_bytes(data[:8], "little")
        header = msgspec.msgpack.decode(data[8:offset], type=_Header)
        if header.signature != self._signature:
            return None
        fields: dict[str, Any] = {}
        for name, (kind, shape) in header.arrays.items():
            offset += -offset % _ALIGNMENT
            array = np.frombuffer(data, ROW_TYPES.get(name, kind), int(np.prod(shape)), offset)
            fields[name] = array.reshape(shape)
            offset += array.nbytes
        for name in ("chunk_postings", "file_postings"):
            fields[name] = Postings(*(fields.pop(f"{name}.{part}") for part in Postings._fields))
        paths = os.fsdecode(header.paths).split("\0") if header.paths else []
        skipped = {paths[file]: reason for file, reason in header.skipped}
        guessed = {paths[file]: name for file, name in header.guessed}
        return Segment(paths, skipped, guessed, mapping=data, **fields)


def _arrays(segment: Segment) -> Iterator[tuple[str, NDArray[Any]]]:
    for name in Segment.__dataclass_fields__:
        value = getattr(segment, name)
        if isinstance(value, Postings):
            yield from ((f"{name}.{part}", array) for part, array in value._asdict().items())
        elif isinstance(value, np.ndarray):
            yield name, value


def _is_whole(file: BinaryIO) -> bool:
    if file.seek(0, os.SEEK_END) <= _CRC_BYTES:
        return False
    # In one call, which frees the interpreter's lock, and a mapping that does not stay resident.
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data, memoryview(data) as view:
        return _crc([view[:-_CRC_BYTES]]) == data[-_CRC_BYTES:]


def _crc(pieces: Iterable[bytes | memoryview]) -> bytes:
    crc = 0
    for piece in pieces:
        crc = zlib.crc32(piece, crc)
    return crc.to_bytes(_CRC_BYTES, "little")


def prune(records: Records, capacity: int) -> None:
    """Remove older formats and deleted workspaces, then what is oldest until the cache fits."""
    for older in range(1, FORMAT):
        shutil.rmtree(index_folder(older), ignore_errors=True)
    kept = []
    for root_file in (index_folder() / "workspaces").glob("*/root"):
        with suppress(OSError):
            if os.path.isdir(root_file.read_bytes()):
                kept.append((root_file.parent.stat().st_mtime, root_file.parent))
            else:
                shutil.rmtree(root_file.parent)
    # The latest workspace's index stays, whatever its size: it is in use.
    for _, folder in sorted(kept)[:-1]:
        if storage.folder_bytes(folder.parent) > capacity / 2:
            shutil.rmtree(folder, ignore_errors=True)
    if (excess := storage.folder_bytes(index_folder()) - capacity) > 0:
        records.drop_oldest(excess)
