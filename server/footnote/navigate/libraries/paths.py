"""What a path that a tool or a stack trace gives means among the installed libraries."""

import os
import re
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from footnote.base.errors import FootnoteError
from footnote.base.text import some
from footnote.base.uris import to_path
from footnote.languages.libraries import real
from footnote.navigate.codebase import SourceFile
from footnote.navigate.libraries.codebase import WithLibraries
from footnote.navigate.libraries.files import Spot, walk
from footnote.search.installed import installed
from footnote.search.mentions import Mention
from footnote.workspace.globs import is_glob, matcher

_VERSION = re.compile(r"(?<=[^/@])@([^/]+)")


def spots_at(codebase: WithLibraries, written: str, any_version: bool = False) -> list[Spot]:
    """For `kit/a.py`, `kit@1.2/a.py` or the file's own path. They are all of one version."""
    given = to_path(written) or Path(written := written.replace("\\", "/"))
    places = [given] if given.is_absolute() else [root / given for root in codebase.index.folders]
    # What the workspace has at that path is what is meant, even if it is withheld.
    if (there := [place for place in places if os.path.lexists(place)]) or given.is_absolute():
        return list(filter(None, (codebase.holding(real(place)) for place in there)))[:1]
    path = written.rstrip("/")
    versions = (m[1] for m in _VERSION.finditer(path))
    found = list(codebase.called(_VERSION.sub("", path, 1)))
    if version := next(versions, None):
        exact = [each for each in found if each.entry.library.version == version]
        if found and not (exact or any_version):
            have = some(list(dict.fromkeys(each.entry.library.package for each in found)))
            raise FootnoteError(f"Version {version} is not installed. There is {have}.")
        found = exact or found
    library = found[0].entry.library if found else None
    return list({s.location: s for s in found if s.entry.library == library}.values())


def files_at(codebase: WithLibraries, written: str) -> list[Spot] | None:
    """Its source files, for a glob too. None if it names nothing in a library."""
    names = written.replace("\\", "/").split("/")
    start = list(takewhile(lambda name: not is_glob(name), names))
    if not (start and (spots := spots_at(codebase, "/".join(start)))):
        return None
    matches = matcher("/".join(names[len(start) :])) if names[len(start) :] else bool
    return [
        file.owned()
        for spot in spots
        for file in walk(spot)
        if matches(file.entry.inner.removeprefix(spot.entry.inner).lstrip("/") or "_")
    ]


def file_of(codebase: WithLibraries, mention: Mention) -> SourceFile | None:
    """The installed file that a path from any machine means."""
    written = re.split(r"[\s\"'(]", mention.before)[-1] + mention.path
    paths = [mention.path] if "/" in mention.path else []
    if library := installed(written, mention.before):
        above = written.removesuffix(library.path).rstrip("/").split("/")
        starts = ["/".join(above[-n:]) for n in (5, 4, 3, 2, 1)] + [library.package]
        paths += [f"{s}/{library.path}" for s in starts] if library.package else [library.path]
    for path in dict.fromkeys(paths):
        with suppress(FootnoteError):
            spots = spots_at(codebase, path, any_version=True)
            if source := next(filter(None, map(codebase.open, spots)), None):
                return source
    return None
