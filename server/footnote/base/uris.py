"""One spelling for each file's URI, whichever spelling an editor sent."""

import os
import re
from functools import lru_cache
from pathlib import Path, PurePath
from urllib.parse import quote_from_bytes, unquote_to_bytes

WINDOWS = os.name == "nt"

_FILE_URI = re.compile(r"file:(?://([^/]*))?(/.*)", re.IGNORECASE | re.DOTALL)
_UNRESERVED = re.compile(r"[\w./~-]*", re.ASCII)
_DRIVE = re.compile(r"/?([A-Za-z]):")


def to_uri(path: PurePath) -> str:
    """The URI of an absolute path. Links are not resolved, and the disk is not read."""
    name = path.as_posix()
    if WINDOWS and (drive := _DRIVE.match(name)):
        return f"file:///{drive[1].lower()}:{_quote(name[drive.end() :])}"
    if WINDOWS and name.startswith("//"):
        return f"file:{_quote(name)}"
    return f"file://{_quote(name)}"


def uri_below(root: PurePath, path: str) -> str:
    """`to_uri(root / path)`, without the cost of a new `Path` for each search result."""
    return f"{_root_uri(root)}/{_quote(path)}"


@lru_cache(maxsize=64)
def _root_uri(root: PurePath) -> str:
    return to_uri(root).removesuffix("/")


def to_path(uri: str) -> Path | None:
    """The path that a `file:` URI names on this machine, or None for any other URI."""
    name = path_name(uri)
    return None if name is None else Path(os.path.normpath(name))


def path_name(uri: str) -> str | None:
    # Some editors leave "#" and "?" unescaped, and a file's URI has no fragment or query.
    match = _FILE_URI.fullmatch(uri)
    if not match:
        return None
    host = match[1] or ""
    name = os.fsdecode(unquote_to_bytes(match[2].encode(errors="surrogateescape")))
    if "\0" in name:
        return None
    if host.lower() not in ("", "localhost"):
        return f"//{host}{name}" if WINDOWS else None
    if WINDOWS and (drive := _DRIVE.match(name)):
        return f"{drive[1].upper()}:{name[drive.end() :] or '/'}"
    return name


def canonical(uri: str) -> str:
    path = to_path(uri)
    return uri if path is None else to_uri(path)


def _quote(name: str) -> str:
    return name if _UNRESERVED.fullmatch(name) else quote_from_bytes(os.fsencode(name))
