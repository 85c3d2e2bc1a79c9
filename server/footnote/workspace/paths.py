"""Paths as users and editors give them, in terms of a workspace folder."""

import posixpath
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from footnote.base.uris import to_path
from footnote.workspace.globs import is_glob, matcher
from footnote.workspace.roots import NO_ROOT


def is_under(root: Path, path: str, paths: Sequence[str]) -> bool:
    """Whether these folders or globs hold this file. With none, they do."""
    named = (r for given in paths if (r := relative_to(given, root)) is not None)
    return not paths or any(
        not name or f"{path}/".startswith(f"{name}/") or (is_glob(name) and matcher(name)(path))
        for name in named
    )


@lru_cache(maxsize=1024)
def path_below(root: Path, uri: str) -> str | None:
    path = to_path(uri)
    return path.relative_to(root).as_posix() if path and path.is_relative_to(root) else None


@lru_cache(maxsize=64)
def relative_to(path: str, root: Path) -> str | None:
    """A folder that a user named, as a path in this root. None if it lies elsewhere."""
    given = to_path(path) or Path(path)
    if given.is_absolute() and root != NO_ROOT:
        if root.is_relative_to(given):
            return ""
        if not given.is_relative_to(root):
            return None
        given = given.relative_to(root)
    relative = posixpath.normpath(given.as_posix())
    return "" if relative == "." else relative
