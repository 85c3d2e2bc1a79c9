"""What the tools give when they are pointed at a library."""

import os
import re
import time
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from footnote.base.errors import FootnoteError
from footnote.base.text import some
from footnote.base.uris import to_path
from footnote.evidence.document import Document
from footnote.evidence.found import Found
from footnote.evidence.origin import Dependency
from footnote.languages.libraries import real
from footnote.navigate.files import tree
from footnote.navigate.grep import grep_text, matcher_of
from footnote.navigate.libraries.codebase import WithLibraries
from footnote.navigate.libraries.files import MOST_FILES, LibraryFile, Spot, read, walk
from footnote.navigate.listing import Listing
from footnote.workspace.globs import is_glob, matcher

MOST_SECONDS = 10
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
        file
        for spot in spots
        for file in walk(spot)
        if matches(file.entry.inner.removeprefix(spot.entry.inner).lstrip("/") or "_")
    ]


def document_at(codebase: WithLibraries, spots: Sequence[Spot]) -> Document:
    if spots[0].location.is_dir():
        raise FootnoteError(f"{spots[0].path} is a folder. List it with the tool `files`.")
    return read(codebase.reader, spots[0])


def list_files(codebase: WithLibraries, files: Sequence[Spot]) -> Found:
    allowed = (file for file in files if not codebase.reader.is_barred(file.entry))
    names = [Dependency(file.entry.library.package).name(file.path) for file in allowed]
    listed = tree(dict.fromkeys(names, ""))
    return Found((), _cut(files), (listed,) * bool(listed))


def grep(
    codebase: WithLibraries, files: list[Spot], pattern: str, ignore_case: bool, only_files: bool
) -> Found:
    if len(files) == 1 and not only_files:
        return grep_text(read(codebase.reader, files[0]), pattern, ignore_case)
    lines_in = matcher_of(pattern, ignore_case)
    listing, unread = Listing(codebase, "matches the pattern", only_files), 0
    notices, deadline = list(_cut(files)), time.monotonic() + MOST_SECONDS
    for done, file in enumerate(files):
        if time.monotonic() > deadline:
            notices.append(f"Stopped after {done:,} of {len(files):,} files. Give a folder in it.")
            break
        try:
            document = read(codebase.reader, file)
        except FootnoteError:
            unread += 1
        else:
            listing.add(LibraryFile(codebase.snapshot, file, document), lines_in(document))
    if unread:
        notices.append(f"Files that are excluded or minified were not searched: {unread:,}.")
    found = listing.found().telling(*notices)
    if found.notes:
        return found
    packages = some(list(dict.fromkeys(file.entry.library.package for file in files)))
    return Found((), found.notices, (f"Nothing matches in {packages or 'those files'}.",))


def _cut(files: Sequence[Spot]) -> tuple[str, ...]:
    notice = f"This covers about {MOST_FILES:,} files of a library, and not all. Give a folder."
    return (notice,) if files[MOST_FILES:] else ()
