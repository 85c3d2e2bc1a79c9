"""A few chunks of a file, without reading, hashing and splitting all of it."""

import os
from pathlib import Path

from footnote.index.record import with_symbol
from footnote.index.segment import Segment
from footnote.text import digest
from footnote.workspace.files import _OPEN_FLAGS as OPEN_FLAGS
from footnote.workspace.files import stamp_of


def read_chunks(root: Path, segment: Segment, file: int, chunks: range) -> str | None:
    """Their text, if the disk holds it just as it was indexed: as UTF-8, with nothing to mask.

    The file's stamp vouches for the line numbers, and each chunk's key for its text.
    """
    rows = segment.chunks[chunks.start : chunks.stop]
    sizes, stamp = rows["size"].tolist(), segment.stamps[file]
    try:
        handle = os.open(f"{root}{os.sep}{segment.paths[file]}", OPEN_FLAGS)
        try:
            if not stamp or stamp_of(os.fstat(handle)) != stamp:
                return None
            os.lseek(handle, rows["offset"][0], os.SEEK_SET)
            data = os.read(handle, sum(sizes))
        finally:
            os.close(handle)
    except OSError:
        return None
    texts, start = [], 0
    for chunk, size in zip(chunks, sizes, strict=True):
        texts.append(data[start : start + size - 1].decode(errors="replace"))
        start += size
        if digest(with_symbol(segment.symbol(chunk), texts[-1])) != segment.chunk_keys[chunk].data:
            return None
    return "\n".join(texts)
