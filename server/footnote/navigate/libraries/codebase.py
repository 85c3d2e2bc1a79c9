"""The workspace together with its libraries, so that the resolver can follow imports into them."""

import os
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import islice
from pathlib import Path

from footnote.base.errors import FootnoteError
from footnote.base.uris import to_path, to_uri
from footnote.evidence.document import Document
from footnote.evidence.origin import Dependency
from footnote.index.documents import RecentlyUsed
from footnote.index.installed import Reader
from footnote.index.live import Index
from footnote.index.snapshot import Snapshot
from footnote.languages import LANGUAGES
from footnote.languages.libraries import Entry, Locator, is_plain, locator_of, real, stamp
from footnote.languages.model import Language
from footnote.languages.modules import Package
from footnote.navigate.codebase import Codebase, SourceFile
from footnote.navigate.libraries.files import MOST_PARSED, LibraryFile, Scan, Spot, read, walk
from footnote.navigate.resolve.imports import Modules

# Of each ecosystem, where no file says which project is meant.
MOST_PROJECTS = 40

_DEFINING: RecentlyUsed[list[str]] = RecentlyUsed(2000)


class WithLibraries(Codebase):
    """With `declared`, an import leads to a library's declarations, where those are apart."""

    def __init__(
        self, index: Index, snapshot: Snapshot, reader: Reader, declared: bool = False
    ) -> None:
        super().__init__(snapshot)
        self.index, self.reader, self._declared = index, reader, declared
        self.scan = cache(Scan)
        self._locators: dict[tuple[type[Locator], Path], Locator] = {}
        self.locator, self.location = cache(self._locator_of), cache(self._location_of)
        self._files: dict[Path, SourceFile | None] = {}
        self._outsiders: dict[SourceFile, Locator] = {}
        # An import led back into the workspace by way of an installed link.
        self.has_returned = False

    # Projects

    def _locator(self, kind: type[Locator], folder: Path) -> Locator:
        return self._locators.setdefault((kind, folder), kind(folder))

    def _locator_of(self, source: SourceFile) -> Locator | None:
        if isinstance(source, LibraryFile):
            return source.spot.locator
        if source in self._outsiders:
            return self._outsiders[source]
        kind, file = locator_of(source.family), self.location(source)
        return self._locator(kind, file.parent) if kind and file else None

    def _location_of(self, source: SourceFile) -> Path | None:
        if isinstance(source, LibraryFile):
            return source.spot.location
        if locator := self._outsiders.get(source):
            return locator.folders[0] / source.path
        file = to_path(source.file.uri if source.file else source.document.uri)
        return real(file) if file else None

    @cached_property
    def projects(self) -> list[tuple[Language, Locator]]:
        """One for each place in which libraries are installed, outermost first."""
        found: dict[tuple[type, Path], tuple[Language, Locator]] = {}
        modules = Modules(self)
        for language in (each for each in LANGUAGES.values() if each.name == each.family):
            if not (kind := locator_of(language.family)):
                continue
            marks = (each for name in kind.manifests for each in modules.called(name))
            inner = {each.root / each.folder for each in marks if each.root}
            folders = [*self.index.folders, *sorted(inner, key=lambda f: (len(f.parts), f))]
            for folder in islice(dict.fromkeys(folders), MOST_PROJECTS):
                if home := (locator := self._locator(kind, real(folder))).home:
                    found.setdefault((kind, home), (language, locator))
        return list(found.values())

    def outsider(self, language: Language, locator: Locator) -> SourceFile:
        """An empty file of this project, from which to look names up."""
        name = f"_.{language.endings.split()[0]}"
        source = SourceFile(self.snapshot, None, Document("", name, ""))
        self._outsiders[source] = locator
        return source

    def called(self, path: str) -> Iterator[Spot]:
        """What exists at a path that starts with a library's name, in any project."""
        for _, locator in self.projects if is_plain(path) else ():
            spots = (Spot(locator, entry) for entry in locator.called(path))
            yield from (spot for spot in spots if os.path.lexists(spot.location))

    # Files

    def open(self, spot: Spot) -> SourceFile | None:
        """The workspace's own, if it has that file."""
        if (location := spot.location) not in self._files:
            self._files[location] = self._open(spot)
        return self._files[location]

    def _open(self, spot: Spot) -> SourceFile | None:
        if not os.path.isfile(spot.location):
            return None
        spot = spot.owned()
        try:
            document = read(self.reader, spot)
        except FootnoteError:
            return None
        if file := self.snapshot.file(document.uri):
            self.has_returned = True
            return self.source(file.number)
        return LibraryFile(self.snapshot, spot, document)

    def holding(self, file: Path) -> Spot | None:
        """Where a file or a folder lies, if that is in a library of one of the projects."""
        for _, locator in self.projects:
            checkouts = (each for each in locator.checkouts() if file.is_relative_to(each.folder))
            library = locator.holding(file) or locator.holding(file / "_") or next(checkouts, None)
            if library:
                spot = Spot(locator, Entry.of(library, file))
                if any(each.library.folder == library.folder for each in locator.called(spot.path)):
                    return spot
        return None

    def adopt(self, document: Document) -> SourceFile:
        source = super().adopt(document)
        kind, file = locator_of(source.family), self.location(source)
        is_installed = isinstance(document.origin, Dependency)
        if kind and file and is_installed and (library := kind.holding(file)):
            own = Spot(self._locator(kind, file.parent), Entry.of(library, file))
            self._files[file] = source = LibraryFile(
                self.snapshot, self.holding(file) or own, document
            )
        return source

    def defining_in(
        self, spot: Spot, name: str, owner: str = "", is_deep: bool = True
    ) -> Iterator[SourceFile]:
        key = spot.entry, stamp(spot.location), name, owner, is_deep
        # An installer replaces a library's folder, where a checkout changes in place.
        if spot.entry.library.is_checkout or (paths := _DEFINING.get(key)) is None:
            files = islice(self.scan(spot, is_deep).defining(name, owner), MOST_PARSED)
            _DEFINING.put(key, paths := [file.entry.inner for file in files], 1)
        return filter(None, (self.open(spot.at(path)) for path in paths))

    # Imports

    def installed(self, source: SourceFile, module: str) -> SourceFile | Package[SourceFile] | None:
        locator, file = self.locator(source), self.location(source)
        is_built_in = module in source.naming.built_in and source not in self._outsiders
        if not (locator and file and module) or is_built_in:
            return None
        for entry in locator.imported(module, file, self._declared):
            if found := self.open(spot := Spot(locator, entry)) or self._package(spot):
                return found
        return None

    def _package(self, spot: Spot) -> Package[SourceFile] | None:
        """A folder has no file of its own, so an empty one stands for it."""
        if not (os.path.isdir(spot.location) and (files := walk(spot, False) or walk(spot))):
            return None
        first = files[0]
        empty = LibraryFile(self.snapshot, first, Document(to_uri(first.location), first.path, ""))
        return Package(empty, spot.path)

    def nearest(self, numbers: list[int], origin: SourceFile) -> Iterator[SourceFile]:
        """A library sees nothing of the workspace."""
        return iter(()) if isinstance(origin, LibraryFile) else super().nearest(numbers, origin)
