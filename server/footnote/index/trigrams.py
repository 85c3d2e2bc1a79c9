"""Blocks of lines, each with a small signature that shows that most of them lack a given string.

A signature is a Bloom filter of every three bytes in a row, with the case of ASCII letters folded.
One for a whole file would rule out few large files, as they hold all the common trigrams.
"""

import zlib

import numpy as np
from numpy.typing import NDArray

from footnote.index.postings import run_starts

# A block ends with the line that takes it past this.
BLOCK_BYTES = 4000
# With three hashes, one absent trigram in seven passes for present.
BITS_PER_TRIGRAM = 4
# Offset, size and CRC are of the masked text in UTF-8. `excerpts` counts on the order.
BLOCK = np.dtype(
    [("line", "i4"), ("offset", "i4"), ("size", "i4"), ("crc", "u4"), ("signature_size", "i4")]
)
_MULTIPLIERS = np.array([[0x9E3779B1], [0x85EBCA6B], [0xC2B2AE35]], np.uint32)
# Where case is ignored, these match ASCII letters: dotted I, dotless i, long s and kelvin.
_LIKE_ASCII = {"\u0130": b"i", "\u0131": b"i", "\u017f": b"s", "\u212a": b"k"}


def fold(utf8: bytes) -> bytes:
    """Each character is folded by itself, so a part of a text stays a part of it."""
    if not utf8.isascii():
        for letter, plain in _LIKE_ASCII.items():
            utf8 = utf8.replace(letter.encode(), plain)
    return utf8.lower()


def blocks_of(utf8: bytes) -> tuple[bytes, bytes]:
    """A text's rows of `BLOCK`, and their signatures."""
    rows, signatures = [], []
    line, offset = 1, 0
    while offset < len(utf8):
        block = utf8[offset : utf8.find(b"\n", offset + BLOCK_BYTES) + 1 or None]
        signatures.append(_signature(block))
        rows.append((line, offset, len(block), zlib.crc32(block), len(signatures[-1])))
        line, offset = line + block.count(b"\n"), offset + len(block)
    return np.array(rows, BLOCK).tobytes(), b"".join(signatures)


def _signature(utf8: bytes) -> bytes:
    hashes = _hashes(fold(utf8))
    size = hashes.shape[1] * BITS_PER_TRIGRAM // 8 + 1
    bits = np.zeros(8 * size, bool)
    bits[hashes * len(bits) >> 32] = True
    return np.packbits(bits, bitorder="little").tobytes()


def may_hold(
    folded: bytes,
    signatures: NDArray[np.uint8],
    offsets: NDArray[np.intp],
    blocks: NDArray[np.intp],
) -> NDArray[np.intp]:
    """Those of `blocks` that may hold the string. `offsets` says where each signature starts."""
    starts = offsets[blocks]
    sizes = 8 * (offsets[blocks + 1] - starts)
    for value in _hashes(folded).ravel().tolist():
        places = sizes * value >> 32
        kept = (signatures[starts + (places >> 3)] >> (places & 7) & 1).nonzero()[0]
        blocks, starts, sizes = blocks[kept], starts[kept], sizes[kept]
        if not len(blocks):
            break
    return blocks


def _hashes(folded: bytes) -> NDArray[np.int64]:
    """A row for each multiplier, and a column for each distinct trigram."""
    # Overlapping numbers of four bytes, of which the last is dropped.
    count = max(0, len(folded) - 2)
    trigrams = np.ndarray(count, "<u4", folded + b"\0", strides=(1,)) & 0xFFFFFF
    trigrams.sort()
    return np.asarray(trigrams[run_starts(trigrams)] * _MULTIPLIERS, np.int64)
