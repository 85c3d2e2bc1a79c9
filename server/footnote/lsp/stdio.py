"""The byte streams between the editor and the server."""

import os
import sys
from collections.abc import Iterator
from typing import BinaryIO


def claim_stdio() -> tuple[BinaryIO, BinaryIO]:
    """Private copies of stdin and stdout.

    Afterwards, what this process or a child prints goes to stderr, and what they read is empty.
    """
    reader, writer = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return reader, writer


def read_bodies(reader: BinaryIO) -> Iterator[bytes]:
    length = None
    for header in reader:
        name, _, value = header.partition(b":")
        if name.lower() == b"content-length" and value.strip().isdigit():
            length = int(value)
        elif length is not None and not header.strip():
            yield reader.read(length)
            length = None


def frame(body: bytes) -> bytes:
    return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)
