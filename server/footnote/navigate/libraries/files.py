"""The files of installed libraries. Each is read under the rules that hold for any other file."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from footnote.base.errors import FootnoteError
from footnote.base.text import Unreadable
from footnote.evidence.document import Document
from footnote.index.documents import RecentlyUsed
from footnote.index.installed import Reader
from footnote.index.roles import Role, role_of
from footnote.index.snapshot import Snapshot
from footnote.languages import language_of
from footnote.languages.libraries import Entry, Locator
from footnote.navigate.codebase import SourceFile
from footnote.navigate.resolve.imports import file_stem
from footnote.syntax.outline import Outline
from footnote.syntax.parse import outline
from footnote.workspace import builtin
from footnote.workspace.files import read_small, refusal, status_within

MOST_FILES = 6000
# To look for one name: how much is read, and how many files are parsed.
MOST_BYTES = 30_000_000
MOST_PARSED = 8

_ABOUT = re.compile(r"(?i)(?:readme|changelog|changes|history)(?:\.\w+)?")
# By their text, with what has been masked and split. In characters.
_DOCUMENTS: RecentlyUsed[Document] = RecentlyUsed(3_000_000)
_OUTLINES: RecentlyUsed[Outline] = RecentlyUsed(30_000)


class Spot(NamedTuple):
    """An entry, and the project that has it installed."""

    locator: Locator
    entry: Entry

    @property
    def location(self) -> Path:
        return self.entry.library.folder / self.entry.inner

    @property
    def path(self) -> str:
        return self.entry.library.path(self.entry.inner)

    def at(self, inner: str) -> "Spot":
        return self._replace(entry=self.entry._replace(inner=inner))

    def owned(self) -> "Spot":
        """In a folder that libraries share, one file's neighbour may be another's."""
        library = self.entry.library
        owner = None if library.has_prefix else self.locator.holding(self.location)
        is_other = owner and owner.folder == library.folder
        return Spot(self.locator, Entry(owner, self.entry.inner)) if owner and is_other else self


class LibraryFile(SourceFile):
    def __init__(self, snapshot: Snapshot, spot: Spot, document: Document) -> None:
        super().__init__(snapshot, None, document)
        self.spot, self.root = spot, spot.entry.library.folder

    @cached_property
    def outline(self) -> Outline:
        key = self.digest, self.language
        if (found := _OUTLINES.get(key)) is None:
            found = outline(self.text, self.language)
            _OUTLINES.put(key, found, len(found.definitions) + len(found.chunks) + 1)
        return found

    @property
    def is_declaration(self) -> bool:
        return self.path.endswith(self.spot.locator.declarations)


def read(reader: Reader, spot: Spot) -> Document:
    """Raises with the reason. It follows no link, and gives only code and what describes it."""
    name = spot.entry.inner.rpartition("/")[2]
    try:
        _check(spot.entry)
        is_about = name in spot.locator.manifests or _ABOUT.fullmatch(name)
        if not (language_of(name).is_source or is_about):
            raise Unreadable("only a library's code, manifest, readme and changelog are read")
    except Unreadable as reason:
        raise Unreadable(f"Cannot read {spot.path}: {reason}.") from None
    try:
        fresh = reader.read(spot.entry)
    except Unreadable as error:
        raise Unreadable(f"Cannot read {spot.path}: {str(error).split(': ', 1)[-1]}") from None
    except FootnoteError:
        # The rule and the path would tell of the user's machine.
        raise FootnoteError(f"{spot.path} is withheld: it is excluded.") from None
    return _DOCUMENTS.get(fresh) or _DOCUMENTS.put(fresh, fresh, len(fresh.raw) + 1000)


def walk(spot: Spot, is_deep: bool = True) -> list[Spot]:
    """The source files at or below it, shallowest first. If cut, one more than the most."""
    library, inner = spot.entry
    try:
        _check(spot.entry)
    except Unreadable:
        return []
    if os.path.isfile(spot.location):
        return [spot]
    found, folders = [], [f"{inner}/" if inner else ""]
    for folder in folders:
        for entry in _listed(library.folder / folder):
            if not entry.is_dir(follow_symlinks=False):
                if entry.is_file(follow_symlinks=False) and language_of(entry.name).is_source:
                    found.append(spot.at(folder + entry.name))
            elif is_deep and not builtin.exclusion(os.fsencode(entry.name), True):
                folders.append(f"{folder}{entry.name}/")
        if found[MOST_FILES:] or folders[MOST_FILES:]:
            break
    return found[: MOST_FILES + 1]


def _check(entry: Entry) -> None:
    if entry.library.is_checkout and refusal(entry.library.folder):
        raise Unreadable("it is in no project's folder")
    if entry.inner:
        status_within(entry.library.folder, entry.inner)


def _listed(folder: Path) -> list[os.DirEntry[str]]:
    try:
        return sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        return []


class Scan:
    """Which files of a folder may define a name. What it reads is never shown."""

    def __init__(self, spot: Spot, is_deep: bool) -> None:
        self._defines, self._texts = spot.locator.defines, []
        files, room = walk(spot, is_deep), MOST_BYTES
        self.is_whole = not files[MOST_FILES:]
        for file in files:
            below = file.entry.inner.removeprefix(spot.entry.inner)
            if role_of(below) in (Role.TEST, Role.EXAMPLE):
                continue
            if (room := room - _size(file.location)) < 0:
                self.is_whole = False
                break
            self._texts.append((file, read_small(str(file.location), follow_link=False)))

    def defining(self, name: str, owner: str = "") -> Iterator[Spot]:
        """Those that also name the owner come first, and of those, the ones named after either."""
        word, hint = name.encode(errors="replace"), owner.encode(errors="replace")
        uses = re.compile(re.escape(word) + rb"\b")
        defines = re.compile(f"(?m){self._defines}{re.escape(name)}\\b".encode(errors="replace"))

        def has_it(text: bytes) -> bool:
            spans = ((text.rfind(b"\n", 0, m.start()) + 1, m.end()) for m in uses.finditer(text))
            return any(defines.search(text, a, b + 4) for a, b in spans if b - a < 200)

        def rank(row: tuple[Spot, bytes]) -> tuple[bool, bool, Role]:
            is_named = file_stem(inner := row[0].entry.inner).lower() in (
                name.lower(),
                owner.lower(),
            )
            return hint not in row[1], not is_named, role_of(inner)

        holders = sorted((row for row in self._texts if word in row[1]), key=rank)
        return (file for file, text in holders if has_it(text))


def _size(file: Path) -> int:
    try:
        return file.stat().st_size
    except OSError:
        return 0
