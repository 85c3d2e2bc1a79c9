"""Text that is piped or redirected in."""

import os
import stat
import sys
from concurrent.futures import wait
from contextlib import suppress
from pathlib import Path

from footnote.base.background import in_background
from footnote.base.errors import FootnoteError
from footnote.base.settings import load_settings
from footnote.base.text import Unreadable, decode
from footnote.cli import output
from footnote.engine import MOST_BYTES, TOO_LARGE, Attached

IDLE_SECONDS = 1.0
WAITING = "Waiting for the end of standard input, to attach it. --no-stdin leaves it alone."


def attachment() -> Attached | None:
    """None for a terminal, a closed or empty input, or a device such as `/dev/null`."""
    try:
        mode = os.fstat(0).st_mode
    except OSError:
        return None
    if not (sys.stdin and (stat.S_ISREG(mode) or stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode))):
        return None
    file = _redirected() if stat.S_ISREG(mode) else None
    text = read(WAITING)
    return Attached(file.name if file else "stdin", text, file) if text.strip() else None


def read(waiting: str | None = None) -> str:
    reading = in_background(_all_bytes)
    # In steps, because on Windows Ctrl-C does not end a wait.
    while not wait([reading], IDLE_SECONDS).done:
        if waiting:
            output.tell(waiting)
            waiting = None
    try:
        return decode(reading.result(), load_settings().legacy_encoding)
    except Unreadable as reason:
        raise FootnoteError(f"Standard input is not text ({reason}).") from None


def _all_bytes() -> bytes:
    """Past the buffer of `sys.stdin`, whose lock would keep Python from exiting meanwhile."""
    data = bytearray()
    while block := os.read(0, 1 << 20):
        data += block
        if len(data) > MOST_BYTES:
            raise FootnoteError(TOO_LARGE)
    return bytes(data)


def _redirected() -> Path | None:
    """The file behind standard input, where the system tells. A here-document has none."""
    import psutil

    with suppress(psutil.Error, OSError):
        for opened in psutil.Process().open_files():
            if os.path.samestat(os.stat(opened.path), os.fstat(0)):
                return Path(opened.path)
    return None
