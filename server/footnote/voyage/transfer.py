"""Paid vectors as JSON Lines, for carrying them between machines without a server."""

import os
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import msgspec

from footnote.base.errors import FootnoteError
from footnote.base.storage import replace_file
from footnote.index.snapshot import Snapshot
from footnote.voyage.cache import VectorCache, split_keys
from footnote.voyage.models import Model, expand
from footnote.voyage.plan import Survey

FORMAT = 1
_LONGEST_LINE = 1_000_000
_VECTORS_PER_READ = 1000


class _Line(msgspec.Struct, kw_only=True):
    path: str
    hash: Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{32}$")]
    model: str
    format: int = FORMAT
    # The number of lines in the file, and a checksum of this one: damage that is still JSON.
    total: int = 0
    check: int | None = None
    embedding: list[float]


def export_vectors(survey: Survey, cache: VectorCache, file: Path) -> int:
    paths = {key: path for path, key in survey.stored()}
    if not paths:
        raise FootnoteError(
            f"This workspace has no {cache.model.name} vectors to export. Run `footnote index`."
        )
    keys = list(paths)

    def lines() -> Iterator[bytes]:
        for start in range(0, len(keys), _VECTORS_PER_READ):
            for key, vector in cache.get(keys[start : start + _VECTORS_PER_READ]).items():
                line = _Line(
                    path=os.fsencode(paths[key]).decode(errors="replace"),
                    hash=key.hex(),
                    model=cache.model.name,
                    total=len(keys),
                    check=zlib.crc32(key + vector),
                    embedding=expand(vector).round(5).tolist(),
                )
                yield msgspec.json.encode(line) + b"\n"

    if not file.resolve().parent.is_dir() and not file.exists():
        raise FootnoteError(f"Cannot write {file}: there is no folder named {file.parent}.")
    try:
        if file.exists() and not file.is_file():  # A pipe or a device must not be replaced.
            with file.open("wb") as stream:
                stream.writelines(lines())
        else:
            replace_file(file.resolve(), lines())
    except OSError as error:
        raise FootnoteError(f"Cannot write {file}: {error.strerror}.") from None
    return len(keys)


def import_vectors(snapshot: Snapshot, cache: VectorCache, file: Path) -> int:
    try:
        vectors = _read(file, cache.model)
    except OSError as error:
        raise FootnoteError(f"Cannot read {file}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise FootnoteError(f"Nothing was imported from {file}: it is not UTF-8 text.") from None
    except ValueError as error:
        raise FootnoteError(f"Nothing was imported from {file}: {error}.") from None
    if vectors.keys().isdisjoint(split_keys(snapshot.chunk_keys().tobytes())):
        raise FootnoteError(
            f"Nothing was imported from {file}: it has no vector for any code in this workspace."
        )
    cache.put(vectors)
    return len(vectors)


def _read(file: Path, model: Model) -> dict[bytes, bytes]:
    vectors, total = {}, 0
    with file.open(encoding="utf-8-sig") as stream:
        for number, text in enumerate(iter(lambda: stream.readline(_LONGEST_LINE), ""), 1):
            if text.isspace():
                continue
            try:
                line = msgspec.json.decode(text, type=_Line, strict=False)
                key = bytes.fromhex(line.hash)
                vectors[key], total = _vector(line, key, model), max(total, line.total)
            except msgspec.DecodeError as error:
                raise ValueError(f"line {number} is damaged ({error})") from None
            except ValueError as error:
                raise ValueError(f"line {number} has {error}") from None
    if not vectors:
        raise ValueError("it is empty")
    if len(vectors) < total:
        raise ValueError(f"it was cut short, at {len(vectors):,} of {total:,} vectors")
    return vectors


def _vector(line: _Line, key: bytes, model: Model) -> bytes:
    if line.format != FORMAT:
        raise ValueError(f"format {line.format}, which needs another version of Footnote")
    if line.model != model.name:
        raise ValueError(f"a vector of {line.model[:60]!r}, but embeddingModel is {model.name}")
    [vector] = model.compact([line.embedding])
    if line.check not in (None, zlib.crc32(key + vector)):
        raise ValueError("a vector that does not match its checksum")
    return vector
