"""The globs that narrow a search: git's syntax, and `{a,b}`."""

import os
import re
from collections.abc import Callable
from functools import cache

from footnote.base.errors import FootnoteError
from footnote.workspace.patterns import parse

MOST_ALTERNATIVES = 100

_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")


def is_glob(path: str) -> bool:
    return any(mark in path for mark in "*?[{")


def matcher(glob: str) -> Callable[[str], bool]:
    """Tells whether a relative path, or a folder above it, matches."""
    patterns = parse(os.fsencode("\n".join(_alternatives(glob))))

    def matches(path: str, is_folder: bool = False) -> bool:
        folder, slash, name = path.rpartition("/")
        line = patterns.match(os.fsencode(folder + slash), os.fsencode(name), is_folder)
        return bool(line and line.excludes) or (bool(folder) and folder_matches(folder))

    @cache
    def folder_matches(folder: str) -> bool:
        return matches(folder, True)

    return matches


def _alternatives(glob: str) -> list[str]:
    done, pending = [], [glob]
    while pending:
        if not (braces := _BRACES.search(text := pending.pop())):
            done.append(text)
            continue
        pending += [text[: braces.start()] + c + text[braces.end() :] for c in braces[1].split(",")]
        if len(done) + len(pending) > MOST_ALTERNATIVES:
            raise FootnoteError(f"The glob has more than {MOST_ALTERNATIVES} alternatives.")
    return done
