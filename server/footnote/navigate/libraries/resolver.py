"""The resolver, with its imports followed into libraries."""

import os
import posixpath

from footnote.languages.modules import Package
from footnote.navigate.codebase import SourceFile, Symbol
from footnote.navigate.libraries.codebase import WithLibraries
from footnote.navigate.libraries.files import LibraryFile, Spot
from footnote.navigate.resolve.imports import Module, Modules
from footnote.navigate.resolve.names import Namesakes
from footnote.navigate.resolve.resolver import Resolver


def resolver_of(codebase: WithLibraries) -> Resolver:
    modules = _Modules(codebase)
    return Resolver(codebase, modules, _Namesakes(codebase, modules))


class _Modules(Modules):
    _codebase: WithLibraries

    def _find(self, source: SourceFile, module: str) -> Module | None:
        if isinstance(source, LibraryFile):
            found = self._codebase.installed(source, module)
            is_local = source.naming.module_tree or module[:1] in ("", ".")
            return found or (super()._find(source, module) if is_local else None)
        own = super()._find(source, module)
        if own and (source, module) not in self.guessed:
            return own
        if found := self._codebase.installed(source, module):
            self.guessed.discard((source, module))
        return found or own

    def first(
        self, source: SourceFile, path: str, endings: tuple[str, ...] = ("",)
    ) -> SourceFile | None:
        if not isinstance(source, LibraryFile):
            return super().first(source, path, endings)
        spots = filter(None, (_at(source, (path or ".") + ending) for ending in endings))
        return next(filter(None, map(self._codebase.open, spots)), None)

    def folder(self, source: SourceFile, path: str) -> Package[SourceFile] | None:
        if not isinstance(source, LibraryFile):
            return super().folder(source, path)
        spot = _at(source, path)
        return Package(source, spot.path) if spot and os.path.isdir(spot.location) else None


class _Namesakes(Namesakes):
    _codebase: WithLibraries

    def may_exist(self, name: str) -> bool:
        return True

    def in_package(self, package: Package[SourceFile], name: str) -> list[Symbol]:
        importer, folder = package
        if not isinstance(importer, LibraryFile):
            return super().in_package(package, name)
        spot = _at(importer, folder)
        homes = self._codebase.defining_in(spot, name, is_deep=False) if spot else ()
        return [symbol for home in homes for symbol in home.named(name)]

    def declared_in(self, owner: Symbol, name: str) -> list[Symbol]:
        source, definition = owner
        found = super().declared_in(owner, name)
        is_open = source.naming.extension and definition.kind == "type"
        if found or not (is_open and isinstance(source, LibraryFile)):
            return found
        homes = self._codebase.defining_in(source.spot.at(""), name, definition.name)
        others = (symbol for home in homes for symbol in home.named(name))
        return [s for s in others if s.definition.scope.rpartition(".")[2] == definition.name]


def _at(source: LibraryFile, path: str) -> Spot | None:
    """A path as readers are given it, in the source's own library."""
    start, path = source.spot.entry.library.path(""), posixpath.normpath(path)
    if path.startswith("..") or (start and not f"{path}/".startswith(f"{start}/")):
        return None
    return source.spot.at(path[len(start) :].lstrip("/"))
