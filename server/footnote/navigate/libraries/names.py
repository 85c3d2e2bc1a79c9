"""From names, in code or on their own, to the definitions that libraries have for them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from footnote.base.settings import Settings
from footnote.base.text import some
from footnote.index.installed import Reader
from footnote.index.live import Index
from footnote.index.snapshot import Snapshot
from footnote.languages.libraries import locator_of
from footnote.navigate.codebase import Imports, SourceFile, Symbol
from footnote.navigate.libraries.codebase import WithLibraries
from footnote.navigate.libraries.files import LibraryFile, Spot
from footnote.navigate.libraries.resolver import resolver_of
from footnote.navigate.mentions import files_with, lines_with
from footnote.navigate.resolve.imports import file_stem
from footnote.syntax.chains import MODULE
from footnote.syntax.uses import Use

# To see what the workspace means by a name: how many files to read, and lines in each.
MOST_USERS, MOST_LINES = 5, 4
MOST_NAMESAKES = 2


def not_installed(names: Sequence[str]) -> list[str]:
    verb, whose = ("are", "their") if names[1:] else ("is", "its")
    notice = f"{verb} not installed where Footnote looks, so {whose} source is not here."
    return [f"{some(names)} {notice}"] if names else []


def parts_of(name: str) -> list[str]:
    """The first may be a path, as in `example.com/kit.New` or `@scope/kit.create`."""
    head, slash, tail = name.strip().removesuffix("()").rpartition("/")
    parts = [part for part in re.split(r"::|[.#]", tail) if part] or [""]
    return [head + slash + parts[0], *parts[1:]]


def _is_installed(symbol: Symbol) -> bool:
    return isinstance(symbol.source, LibraryFile)


class LibraryNames:
    """Each result has the implementation first, and then the declarations where those are apart."""

    def __init__(self, index: Index, snapshot: Snapshot, settings: Settings) -> None:
        self.code = WithLibraries(index, snapshot, Reader(index, settings))
        self._types = WithLibraries(index, snapshot, self.code.reader, declared=True)
        self._resolvers = {each: resolver_of(each) for each in (self.code, self._types)}
        # The results that only match by name.
        self.guesses: set[Symbol] = set()
        self._twins: dict[SourceFile, SourceFile] = {}

    def used(self, source: SourceFile, use: Use) -> list[Symbol]:
        """What a use in a file of `code` refers to, where the workspace alone cannot say."""
        if not (locator := self.code.locator(source)):
            return []
        found, declared = self._resolved(self.code, source, use), []
        if locator.wants_declarations(bool(found)):
            if source not in self._twins:
                twin = self._types.adopt(source.document) if source.document.uri else None
                self._twins[source] = twin or self._types.outsider(source.language, locator)
            declared = self._resolved(self._types, self._twins[source], use)[-1:]
        # A variable may only pass the definition on.
        if all(symbol.definition.kind == "variable" for symbol in found):
            is_variable = found and any(each.definition.kind == "variable" for each in declared)
            found = (not is_variable and self._implementing(declared)) or found
        found = found or self._passed_on(source, use)
        places: dict[tuple[str, str], Symbol] = {}
        for symbol in (*found[:MOST_NAMESAKES], *declared):
            # Of overloads, the first is the implementation.
            places.setdefault((symbol.source.path, symbol.definition.symbol), symbol)
        return list(places.values())

    def _resolved(self, codebase: WithLibraries, source: SourceFile, use: Use) -> list[Symbol]:
        symbols, is_sure = self._resolvers[codebase].resolve(source, use)
        if not is_sure and isinstance(source, LibraryFile):
            return []
        found = [s for s in symbols if _is_installed(s) or (is_sure and codebase.has_returned)]
        self.guesses.update(() if is_sure else found)
        return found

    def _implementing(self, declared: list[Symbol]) -> list[Symbol]:
        """Built code often passes names on in ways that only running it would follow."""
        for source, definition in declared:
            is_code = definition.kind != "type" or "class " in source.code[definition.line - 1]
            if not (isinstance(source, LibraryFile) and source.is_declaration and is_code):
                break
            spot, name, owner = source.spot, definition.name, definition.scope.rpartition(".")[2]
            beside = map(spot.at, spot.locator.implementations(spot.entry.inner))
            if found := _named(islice(filter(None, map(self.code.open, beside)), 1), name, owner):
                return found[:1]
            for code in islice(spot.locator.implementers(spot.entry.library), 1):
                return self._only(Spot(spot.locator, code), name, owner)
        return []

    def _passed_on(self, source: SourceFile, use: Use) -> list[Symbol]:
        """A name that is taken from a module that does not show it, as with an exported macro."""
        imports = () if use.receivers else source.imports.names.get(use.name, ())
        for each in imports if source.naming.has_exports or source.naming.module_tree else ():
            module = self._resolvers[self.code].modules.find(source, each.module)
            if isinstance(module, LibraryFile) and each.name not in ("", "default"):
                return self._only(module.spot.at(""), each.name, "")
        return []

    def _only(self, spot: Spot, name: str, owner: str) -> list[Symbol]:
        """A guess, if a library has one such definition. It may be built in several forms."""
        homes = [home for home in self.code.defining_in(spot, name, owner) if not declares(home)]
        homes = [home for home in homes if home.is_source] or homes
        # As `app.listen = ...` is, whose object has another name than its declared type.
        assigned = [s for s in _named(homes, name) if s.definition.scope and not s.parent]
        found = _named(homes, name, owner) or (assigned if owner else [])
        found = [each for each in found if each.definition.kind != "variable"] or found
        if len({file_stem(each.source.path) for each in found}) != 1:
            return []
        self.guesses.add(found[0])
        return found[:1]

    def qualified(self, parts: Sequence[str]) -> list[Symbol]:
        """For a name that starts with its module."""
        first, *rest = parts
        for language, locator in self.code.projects if rest else ():
            outsider = self.code.outsider(language, locator)
            use = Use(rest[-1], ((MODULE + first, *rest[:-1]),), 0, is_call=True)
            if found := list(filter(_is_installed, self.used(outsider, use))):
                return found
        return []

    def within(self, spots: Iterable[Spot], parts: Sequence[str]) -> list[Symbol]:
        """By name alone. A qualifier chooses among namesakes, if it is the type of any."""
        *_, owner, name = "", *parts
        homes = [home for spot in spots for home in self.code.defining_in(spot, name, owner)]
        found = _named(homes, name, owner) or _named(homes, name, "") or _named(homes, name)
        return sorted(
            found,
            key=lambda s: (declares(s.source), s.definition.kind == "variable", s.source.role),
        )

    def as_used(self, parts: Sequence[str], users: Sequence[SourceFile] = ()) -> list[Symbol]:
        """What these files mean by the name, or else the workspace."""
        *outer, name = parts
        for source in users or self._users(name):
            if not ((locator := self.code.locator(source)) and locator.home):
                continue
            for use in _uses_of(source, outer, name):
                written = (step for chain in use.receivers for step in chain)
                fits = not outer or outer[-1] in written
                found = filter(_is_installed, self.used(source, use))
                if kept := [s for s in found if fits or s.definition.scope.endswith(outer[-1])]:
                    return kept
        return []

    def _users(self, name: str) -> Iterator[SourceFile]:
        numbers = self.code.by_role(files_with(name, self.code.snapshot).tolist())
        sources = map(self.code.source, numbers[: 20 * MOST_USERS])
        return islice((each for each in sources if locator_of(each.family)), MOST_USERS)

    def missing_for(self, parts: Sequence[str], user: SourceFile | None) -> list[str]:
        """Why a name that the workspace imports has no definition."""
        for source in [user] if user else self._users(parts[-1]):
            line = next(lines_with(parts[-1], source), 0)
            if notices := self.missing(source, (parts[0], parts[-1]), line):
                return notices
        return []

    def missing(self, source: SourceFile, names: Iterable[str], line: int) -> list[str]:
        """The notices for those of these imported names whose library gave nothing."""
        locator, file = self.code.locator(source), self.code.location(source)
        if not (locator and file):
            return []
        inner = (i for s in source.around(line)[:1] if s.is_short for i in s.fragment().imports)
        imports = Imports((*source.outline.imports, *inner)).names
        absent, closed = dict[str, None](), dict[str, None]()
        for name in names:
            modules = [each.module or each.name for each in imports.get(name, ())]
            # Such a language names a library with no import.
            modules = modules or [name] * source.naming.module_tree
            if any(self._is_found(source, module) for module in modules):
                continue
            for library in filter(None, (locator.expected(module, file) for module in modules)):
                entry = next(locator.called(library), None)
                (closed if entry else absent)[entry.library.package if entry else library] = None
        notices = not_installed(list(absent))
        if closed:
            why = "it is compiled, minified or excluded, or the installed version lacks it"
            notices.append(f"Some source of {some(list(closed))} is not here: {why}.")
        return notices

    def _is_found(self, source: SourceFile, module: str) -> bool:
        modules = self._resolvers[self.code].modules
        return bool(
            module in source.naming.built_in
            or modules.find(source, module)
            or (modules.rules(source).is_local(source, module) and not source.naming.module_tree)
            or (source in self._twins and self._types.installed(self._twins[source], module))
        )


def _uses_of(source: SourceFile, outer: list[str], name: str) -> Iterator[Use]:
    if (outer or [name])[0] in source.imports.names:
        yield Use(name, (tuple(outer),) if outer else (), 0, is_call=True)
    for line in islice(lines_with(name, source), MOST_LINES):
        if (holder := source.holder(line)).is_short:
            yield from (use for use in holder.fragment().uses(line, line) if use.name == name)


def _named(homes: Iterable[SourceFile], name: str, owner: str | None = None) -> list[Symbol]:
    symbols = (symbol for home in homes for symbol in home.named(name))
    return [s for s in symbols if owner in (None, s.definition.scope.rpartition(".")[2])]


def declares(source: SourceFile) -> bool:
    return isinstance(source, LibraryFile) and source.is_declaration
