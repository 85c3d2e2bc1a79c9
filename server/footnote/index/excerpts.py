"""A few lines of a file, without reading, hashing and splitting all of it."""

import zlib
from pathlib import Path

from footnote.index.record import chunk_key
from footnote.index.segment import Segment
from footnote.workspace.files import read_range


def read_blocks(root: Path, segment: Segment, file: int, blocks: range) -> bytes | None:
    """Blocks in a row, if the disk holds them as they were indexed: UTF-8, and unmasked."""
    rows = segment.blocks[blocks.start : blocks.stop].tolist()
    offset, end = rows[0][1], rows[-1][1] + rows[-1][2]
    data = read_range(root, segment.paths[file], segment.files.item(file)[0], offset, end - offset)
    if data is None:
        return None
    for _, at, size, crc, _ in rows:
        if zlib.crc32(data[at - offset : at - offset + size]) != crc:
            return None
    return data


def read_lines(
    root: Path, segment: Segment, file: int, chunk: int, start: int, end: int
) -> list[str] | None:
    """Lines around a chunk, if the disk holds them as they were indexed: UTF-8, and unmasked.

    The file's stamp vouches for the line numbers, and each chunk's key for its text.
    """
    rows = [segment.chunks.item(chunk)]
    while rows[0][0] > start:
        chunk -= 1
        rows.insert(0, segment.chunks.item(chunk))
    while rows[-1][1] < end:
        rows.append(segment.chunks.item(chunk + len(rows)))
    first_line, _, offset = rows[0][:3]
    stamp = segment.files.item(file)[0]
    length = rows[-1][2] + rows[-1][3] - offset
    if (data := read_range(root, segment.paths[file], stamp, offset, length)) is None:
        return None
    lines = []
    for number, (_, _, at, size, *_) in enumerate(rows, chunk):
        text = data[at - offset : at - offset + size - 1]
        if chunk_key(segment.symbol(number), text) != segment.chunk_keys[number].tobytes():
            return None
        lines += text.decode().split("\n")
    return lines[start - first_line : end - first_line + 1]
