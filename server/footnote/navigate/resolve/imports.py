"""Which files of the workspace an import names."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from weakref import WeakKeyDictionary

from footnote.base.text import Unreadable
from footnote.index.segment import Segment
from footnote.languages import FOLDER_FILES
from footnote.languages.model import Language
from footnote.languages.modules import Guess, Imports, Namespace, Package
from footnote.navigate.codebase import Codebase, SourceFile
from footnote.workspace.files import read_text

LARGEST_SETTINGS = 1_000_000

# Each segment's files by their stem and by their folder's name.
_BY_NAME: WeakKeyDictionary[Segment, dict[str, list[int]]] = WeakKeyDictionary()

Module = SourceFile | Package[SourceFile] | Namespace[SourceFile]


class Modules:
    """The `Project` that each language's import rules look into."""

    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self.find, self._rules = cache(self._find), cache(self._make_rules)
        # The imports, of those that were looked for, whose file is only the likeliest.
        self.guessed: set[tuple[SourceFile, str]] = set()

    def rules(self, source: SourceFile) -> Imports[SourceFile]:
        return self._rules(source.language)

    def _make_rules(self, language: Language) -> Imports[SourceFile]:
        return language.imports(self)

    def _find(self, source: SourceFile, module: str) -> Module | None:
        found = self.rules(source).find(source, module)
        if isinstance(found, Guess):
            self.guessed.add((source, module))
            file: SourceFile = found.file
            return file
        return found

    def read(self, source: SourceFile, path: str) -> str | None:
        if indexed := self._codebase.at(source.root, path):
            return indexed.text
        try:
            return read_text(source.root, path, LARGEST_SETTINGS) if source.root else None
        except Unreadable:
            return None

    def first(
        self, source: SourceFile, path: str, endings: tuple[str, ...] = ("",)
    ) -> SourceFile | None:
        paths = (posixpath.normpath((path or ".") + ending) for ending in endings)
        return next(filter(None, (self._codebase.at(source.root, p) for p in paths)), None)

    def folder(self, source: SourceFile, path: str) -> Package[SourceFile] | None:
        path = posixpath.normpath(path).removesuffix(".")
        parts = (part for part in self._codebase.snapshot.parts if part.root == source.root)
        return Package(source, path) if any(path in p.segment.folders for p in parts) else None

    def ending_with(
        self, source: SourceFile, path: str, endings: tuple[str, ...]
    ) -> Iterator[SourceFile]:
        tails = tuple(f"/{path}{ending}" for ending in endings)
        rows = self._codebase.paths(self._numbers(file_stem(path)))
        numbers = [number for number, _, found in rows if f"/{found}".endswith(tails)]
        return self._codebase.nearest(numbers, source)

    def called(self, name: str) -> Iterator[SourceFile]:
        rows = self._codebase.paths(self._numbers(file_stem(name)))
        return (self._codebase.source(n) for n, _, path in rows if posixpath.basename(path) == name)

    def _numbers(self, name: str) -> list[int]:
        snapshot = self._codebase.snapshot
        numbers = (
            part.first_file + number
            for part in snapshot.parts
            for number in _files_by_name(part.segment).get(name, ())
        )
        return [number for number in numbers if snapshot.live_files[number]]


def file_stem(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0]


def _files_by_name(segment: Segment) -> dict[str, list[int]]:
    if (found := _BY_NAME.get(segment)) is None:
        found = defaultdict(list)
        for number, path in enumerate(segment.paths):
            found[stem := file_stem(path)].append(number)
            if stem in FOLDER_FILES and (outer := file_stem(path.rpartition("/")[0])) != stem:
                found[outer].append(number)
        _BY_NAME[segment] = found
    return found
