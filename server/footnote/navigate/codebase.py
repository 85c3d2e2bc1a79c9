"""A snapshot seen as source files and their definitions, for the length of one request."""

import posixpath
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from footnote.base.text import digest
from footnote.evidence.document import Document
from footnote.index.documents import RecentlyUsed
from footnote.index.roles import Role, role_of
from footnote.index.snapshot import IndexedFile, Snapshot
from footnote.index.words import definition_term
from footnote.languages import dialect, has_dialects, language_of
from footnote.languages.model import Language, Naming, Piece
from footnote.languages.modules import ancestors
from footnote.navigate.components import component_files, name_of_component
from footnote.syntax.names import AnyFragment, fragment_of
from footnote.syntax.outline import Definition, Import, Outline
from footnote.syntax.parse import outline

# In characters. Longer code is not parsed whole for the sake of one name in it.
LONGEST_FRAGMENT = 30_000

# By characters of source: their syntax trees take some fifty times that.
_FRAGMENTS: RecentlyUsed[AnyFragment] = RecentlyUsed(150_000)


class Imports:
    """A file's imports, arranged for looking names up."""

    def __init__(self, imports: Iterable[Import]) -> None:
        # By the name that the file knows it by. A name can have alternatives, as in `try: import`.
        self.names: dict[str, list[Import]] = {}
        # Names that only its importers see: JavaScript's `export {a as b}`.
        self.exports: dict[str, list[Import]] = {}
        # Modules that give it all their names: `import *`, `export *` and `#include`.
        self.wildcards: list[str] = []
        # Namespaces that do so: `using namespace`.
        self.opened: list[str] = []
        self.package = ""
        for found in imports:
            if found.kind == "all":
                self.wildcards.append(found.module)
            elif found.kind == "open":
                self.opened.append(found.module)
            elif found.kind == "package":
                # Scala's clauses nest, and each one's names are visible.
                self.package = f"{self.package}.{found.module}".lstrip(".")[-300:]
                self.wildcards.insert(0, self.package)
            else:
                table = self.names if found.kind == "name" else self.exports
                table.setdefault(found.alias, []).append(found)


class SourceFile:
    """One file. Nothing is read or parsed until it is needed."""

    def __init__(
        self, snapshot: Snapshot, file: IndexedFile | None, document: Document | None = None
    ) -> None:
        """A `document` stands in for the indexed text, and needs no `file`."""
        self._snapshot, self.file, self._given = snapshot, file, document
        self.path = file.path if file else document.path if document else ""
        self.root = file.root if file else None
        self.folder = posixpath.dirname(self.path)
        self.digest = digest(document.raw) if document else file.digest if file else b""
        self._named: dict[str, list[Symbol]] = {}

    @cached_property
    def family(self) -> str:
        named = language_of(self.path)
        return (named if named.is_outlined else self.language).family

    @cached_property
    def language(self) -> Language:
        named = language_of(self.path)
        return dialect(self.text, named) if has_dialects(named) else named

    @property
    def naming(self) -> Naming:
        return self.language.naming

    @cached_property
    def role(self) -> Role:
        return role_of(self.path)

    @property
    def is_source(self) -> bool:
        return self.role == Role.SOURCE

    @property
    def text(self) -> str:
        return self.document.text

    @cached_property
    def document(self) -> Document:
        """Empty if the file has changed since it was indexed."""
        document = self._given or (self.file and self._snapshot.document(self.file))
        return document or Document("", self.path, "")

    @cached_property
    def outline(self) -> Outline:
        if self.file and self.file.digest == self.digest:
            return self._snapshot.outline(self.file)
        return outline(self.text, self.language)

    @cached_property
    def code(self) -> list[str]:
        """Its lines, as the parser is to see them."""
        as_code = self.language.as_code
        return as_code(self.text).split("\n") if as_code else self.document.lines

    @cached_property
    def component(self) -> "Symbol | None":
        """The definition that the whole file is, if it is one."""
        if not language_of(self.path).as_code or not (chunks := self.outline.chunks):
            return None
        return Symbol(
            self, Definition(name_of_component(self.path), "type", 1, 1, chunks[-1].end, -1)
        )

    @cached_property
    def imports(self) -> Imports:
        return Imports(self.outline.imports)

    @cached_property
    def imported_modules(self) -> list[str]:
        named = [found.module for group in self.imports.names.values() for found in group]
        # Where files are included, names come from namespaces.
        named = [] if named and self.naming.is_linked else named
        return list(dict.fromkeys((*named, *self.imports.wildcards)))

    def binds(self, name: str) -> bool:
        return name in self.imports.names or bool(self.named(name))

    def named(self, name: str) -> list["Symbol"]:
        # A request asks most files for one name, so a table of all would cost more.
        if name not in self._named:
            found = [Symbol(self, d) for d in self.outline.definitions if d.name == name]
            is_component = self.component and self.component.definition.name == name
            self._named[name] = (
                [*found, self.component] if self.component and is_component else found
            )
        return self._named[name].copy()

    def around(self, first: int, last: int = 0) -> list["Symbol"]:
        """The definitions that hold these lines, innermost first."""
        innermost = self.outline.enclosing(first, last or first)
        return list(Symbol(self, innermost).outwards()) if innermost else []

    def holder(self, line: int) -> "Symbol":
        """The innermost definition around a line, or else its chunk as a nameless one."""
        if definition := self.outline.enclosing(line, line):
            return Symbol(self, definition)
        return self.chunk(line)

    def chunk(self, line: int) -> "Symbol":
        chunks = self.outline.chunks
        chunk = chunks[bisect_right(chunks, line, key=attrgetter("start")) - 1]
        return Symbol(self, Definition("", "module", chunk.start, line, chunk.end, -1))

    def size(self, first: int, last: int) -> int:
        lines = self.document.lines[first - 1 : last]
        return sum(map(len, lines)) + len(lines)

    def fragment(self, text: str, start: int, piece: Piece | None = None) -> AnyFragment:
        grammar = self.language.grammar
        before, after = grammar.wrap(piece or Piece(text)) if grammar else ("", "")
        text = before + text + after
        key = text, start, self.language
        if (fragment := _FRAGMENTS.get(key)) is None:
            fragment = fragment_of(text[:LONGEST_FRAGMENT], start, self.language)
            _FRAGMENTS.put(key, fragment, len(text) + 200)
        return fragment


class Symbol(NamedTuple):
    source: SourceFile
    definition: Definition

    @property
    def parent(self) -> "Symbol | None":
        index = self.definition.parent
        return Symbol(self.source, self.source.outline.definitions[index]) if index >= 0 else None

    @property
    def is_short(self) -> bool:
        return self.source.size(self.definition.start, self.definition.end) < LONGEST_FRAGMENT

    @property
    def is_bound(self) -> bool:
        """Whether its bare name can mean it."""
        source, definition = self
        if not (pattern := source.naming.unbound):
            return True
        line = "".join(source.code[definition.line - 1 : definition.line])[:300]
        return not re.match(pattern.replace("NAME", re.escape(definition.name)), line)

    def outwards(self) -> Iterator["Symbol"]:
        symbol: Symbol | None = self
        while symbol:
            yield symbol
            symbol = symbol.parent

    def fragment(self) -> AnyFragment:
        return self._parsed(self._lines())

    def own_code(self) -> AnyFragment:
        """All of a function, and any other definition without its methods and inner types."""
        source, definition = self
        lines = self._lines()
        for inner in source.outline.definitions if definition.kind != "function" else ():
            if (
                inner.kind in ("function", "type")
                and definition.line < inner.start <= definition.end
            ):
                first, after = inner.start - definition.start, inner.end - definition.start + 1
                lines[first:after] = [""] * (after - first)
        return self._parsed(lines)

    def _lines(self) -> list[str]:
        return self.source.code[self.definition.start - 1 : self.definition.end]

    def _parsed(self, lines: list[str]) -> AnyFragment:
        source, definition = self
        line = "".join(source.document.lines[definition.line - 1 : definition.line])
        outer = parent.definition.kind if (parent := self.parent) else ""
        piece = Piece(line, definition.name, definition.kind, outer)
        return source.fragment("\n".join(lines), definition.start, piece)


class Codebase:
    """Gives one `SourceFile` for each file, so that they can be compared by identity."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._sources: dict[int, SourceFile] = {}

    def source(self, number: int) -> SourceFile:
        if number not in self._sources:
            self._sources[number] = SourceFile(self.snapshot, self.snapshot.file_at(number))
        return self._sources[number]

    def adopt(self, document: Document) -> SourceFile:
        """A document that may be newer than the snapshot's, or in no snapshot at all."""
        source = SourceFile(self.snapshot, self.snapshot.file(document.uri), document)
        if source.file:
            self._sources[source.file.number] = source
        return source

    def at(self, root: Path | None, path: str) -> SourceFile | None:
        found = (file for file in self.snapshot.find(path) if file.root == root)
        return next((self.source(file.number) for file in found), None)

    def defining(self, name: str) -> list[int]:
        """The numbers of the files that define this name."""
        terms = np.array([definition_term(name)], np.uint32)
        numbers: list[int] = self.snapshot.file_hits(terms).owners.tolist()
        return (
            sorted({*numbers, *more}) if (more := component_files(self.snapshot, name)) else numbers
        )

    def paths(self, numbers: Iterable[int]) -> Iterator[tuple[int, Path, str]]:
        """The root and path of each file, for ascending numbers, at a fraction of a `source`."""
        parts = iter(self.snapshot.parts)
        after = 0
        for number in numbers:
            while number >= after:
                part = next(parts)
                after = part.first_file + len(part.segment.paths)
            yield number, part.root, part.segment.paths[number - part.first_file]

    def roles(self, numbers: list[int]) -> list[int]:
        """The `Role` of each file, for ascending numbers."""
        if not numbers:
            return []
        roles: list[int] = self.snapshot.file_rows("files", np.array(numbers))["role"].tolist()
        return roles

    def by_role(self, numbers: list[int]) -> list[int]:
        """Ascending numbers, reordered: source, tests and then the rest, each by path."""
        rows = zip(self.roles(numbers), self.paths(numbers), strict=True)
        keys = [(min(role, Role.DOCS), path, number) for role, (number, _, path) in rows]
        return [number for _, _, number in sorted(keys)]

    def nearest(self, numbers: list[int], origin: SourceFile) -> Iterator[SourceFile]:
        """Of these files, those in the origin's family of languages, nearest first."""
        rows = list(self.paths(numbers))
        seen: set[int] = set()
        prefixes = [f"{folder}/" if folder else "" for folder in ancestors(origin.folder)]
        # The last round takes in the other workspace folders.
        for prefix in (*prefixes, None) if len(rows) > 1 else (None,):
            inside = (
                (path.count("/"), path, number)
                for number, root, path in rows
                if prefix is None or (path.startswith(prefix) and root == origin.root)
            )
            for _, path, number in sorted(inside):
                if number not in seen and self._is_kin(number, path, origin):
                    seen.add(number)
                    yield self.source(number)

    def _is_kin(self, number: int, path: str, origin: SourceFile) -> bool:
        is_script = origin.language.interpreters and "." not in posixpath.basename(path)
        if is_script or language_of(path).has_cells:
            return self.source(number).family == origin.family
        return language_of(path).family == origin.family
