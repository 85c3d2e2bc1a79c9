"""What the tools give when they are pointed at a library."""

import os
import time
from collections.abc import Sequence

from footnote.base.errors import FootnoteError
from footnote.base.text import some
from footnote.evidence.document import Document
from footnote.evidence.found import Found
from footnote.evidence.origin import Dependency
from footnote.navigate.files import tree
from footnote.navigate.grep import grep_text, matcher_of
from footnote.navigate.libraries.codebase import WithLibraries
from footnote.navigate.libraries.files import MOST_FILES, LibraryFile, Spot, read
from footnote.navigate.listing import Listing

MOST_SECONDS = 10


def document_at(codebase: WithLibraries, spots: Sequence[Spot]) -> Document:
    if os.path.isdir(spots[0].location):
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
