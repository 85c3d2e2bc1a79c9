"""A file's text and record in one value, so that a reader need not parse it."""

import msgspec
import zstandard

from footnote.evidence import gate
from footnote.index import record
from footnote.syntax import parse

# Raise the first number when the form below changes.
PACKED_VERSION = f"1.{record.VERSION}.{parse.VERSION}.{gate.VERSION}"


def pack(text: str, made: record.Record) -> bytes:
    """Compressed, the two take about as long to fetch as the text alone."""
    made = msgspec.structs.replace(made, blocks=b"", signatures=b"")  # Only `grep` reads these.
    return zstandard.compress(msgspec.msgpack.encode((text, made)))


def unpack(data: bytes) -> tuple[str, record.Record]:
    return msgspec.msgpack.decode(zstandard.decompress(data), type=tuple[str, record.Record])
