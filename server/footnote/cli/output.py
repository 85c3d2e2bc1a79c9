"""Plain output. Results go to stdout, and all else to stderr. No text can control the terminal."""

import io
import json
import logging
import os
import re
import sys
from typing import TextIO

import click

from footnote.base.printable import printable
from footnote.base.wire import to_json

COLOURS = {"Error": "red", "Warning": "yellow"}
# Stand for the bytes of a name that is not UTF-8.
RAW_BYTES = re.compile("([\udc80-\udcff]+)")

_told: set[str] = set()


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        warn(record.getMessage())


def prepare() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            if stream.isatty():
                stream.reconfigure(errors="replace")
            else:
                stream.reconfigure(encoding="utf-8", errors="surrogateescape")
    logging.getLogger("footnote").addHandler(_Warnings(logging.WARNING))
    # Python would print other libraries' warnings, for want of a handler.
    logging.getLogger().addHandler(logging.NullHandler())


def is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def say(text: str = "", end: str = "\n") -> None:
    """In a pipe, a name that is not UTF-8 keeps its bytes, so that it still opens its file."""
    pieces = [text] if sys.stdout.isatty() else RAW_BYTES.split(text)
    pieces[::2] = map(printable, pieces[::2])
    sys.stdout.write("".join(pieces) + end)


def say_json(value: object) -> None:
    print(json.dumps(to_json(value), indent=2 if sys.stdout.isatty() else None))


def report(as_json: bool, value: object, text: str) -> None:
    say_json(value) if as_json else say(text)


def tell(text: str, label: str = "") -> None:
    prefix = f"{label}: " if label else ""
    if label and is_terminal(sys.stderr) and not os.environ.get("NO_COLOR"):
        prefix = click.style(prefix, fg=COLOURS[label], bold=True)
    print(prefix + printable(text), file=sys.stderr, flush=True)


def warn(*warnings: str) -> None:
    """Each is said once, however many parts report it."""
    for warning in warnings:
        if warning not in _told:
            _told.add(warning)
            tell(warning, label="Warning")


def table(rows: list[tuple[str, ...]], align: str) -> str:
    """`align` has a "<" or a ">" for each column."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = (zip(row, align, widths, strict=True) for row in rows)
    return "\n".join("  ".join(f"{c:{a}{w}}" for c, a, w in line).rstrip() for line in lines)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def size(byte_count: int) -> str:
    return f"{byte_count / 1e6:,.1f} MB" if byte_count >= 1e5 else f"{byte_count / 1e3:.0f} kB"


def local_time(timestamp: str) -> str:
    from datetime import datetime

    return f"{datetime.fromisoformat(timestamp).astimezone():%Y-%m-%d %H:%M}"
