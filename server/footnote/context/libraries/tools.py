"""The tools, for what they are pointed at: the workspace first, and else an installed library."""

import os
import re
from collections.abc import Callable, Sequence
from functools import cached_property

from footnote.base.errors import FootnoteError
from footnote.context.retriever import DocumentRetriever
from footnote.evidence.found import Found
from footnote.navigate.codebase import Symbol
from footnote.navigate.libraries import lookup
from footnote.navigate.libraries.files import Spot
from footnote.navigate.libraries.names import LibraryNames, parts_of
from footnote.navigate.libraries.paths import files_at, spots_at
from footnote.navigate.lookup import MOST_DEFINITIONS, read, show_definitions

NO_LIBRARY = "No installed library has that path either, or the library is not installed."
IN_LIBRARIES = "To look in an installed library, give its name as `path`."
PART = "The library is large, and only part of it was looked at. Give a folder in it."


class Reach:
    def __init__(self, retriever: DocumentRetriever) -> None:
        self._own, self._sources = retriever, retriever.sources
        self._is_on = self._sources.settings.dependencies

    @cached_property
    def _names(self) -> LibraryNames:
        return LibraryNames(self._sources.index, self._sources.snapshot, self._sources.settings)

    def read(self, path: str, start: int | None, end: int | None) -> Found:
        try:
            return self._own.read(path, start, end)
        except FootnoteError as error:
            spots = self._spots(path, error)
        return read([lookup.document_at(self._names.code, spots)], start, end)

    def grep(
        self, pattern: str, paths: Sequence[str], ignore_case: bool, only_files: bool
    ) -> Found:
        return self._split(
            paths,
            lambda own: self._own.looked_in(
                own, self._own.grep(pattern, own, ignore_case, only_files)
            ),
            lambda files: lookup.grep(self._names.code, files, pattern, ignore_case, only_files),
        )

    def files(self, paths: Sequence[str]) -> Found:
        return self._split(
            paths, self._own.files, lambda files: lookup.list_files(self._names.code, files)
        )

    def definition(self, name: str, path: str | None) -> Found:
        parts, names = parts_of(name), self._names
        try:
            own = self._own.definition(name, path)
        except FootnoteError as error:
            if not (path and parts[-1]):
                raise
            return self._defined_in(self._spots(path, error), parts)
        if not self._is_on:
            return self._own.looked_in((), own)
        user = names.code.source(self._own.indexed_files(path)[0].number) if path else None
        if user and (symbols := names.as_used(parts, [user])):
            return _shown(symbols)
        is_defined = any(passage.reason.startswith("defines") for passage in own.passages)
        symbols = names.qualified(parts)
        if not (symbols or is_defined):
            spots = names.code.called(parts[0]) if parts[1:] else ()
            symbols = names.as_used(parts) or names.within(spots, parts)
        if symbols:
            # The workspace's namesakes stay if the qualifier may mean them too.
            places = (re.split(r"[/.]", f"{p.path}/{p.symbol}") for p in own.passages)
            fits = is_defined and any(parts[-2:][0] in place for place in places)
            return _joined([own] * fits + [_shown(symbols)])
        if is_defined:
            return own
        hints = names.missing_for(parts, user) or [IN_LIBRARIES] * bool(names.code.projects)
        return self._own.looked_in((), own).telling(*hints)

    def _defined_in(self, spots: list[Spot], parts: list[str]) -> Found:
        names = self._names
        if os.path.isfile(spots[0].location):
            lookup.document_at(names.code, spots)  # It raises if the file is withheld.
        users = list(filter(None, map(names.code.open, spots)))
        whole = names.code.called(spots[0].entry.library.name) if users else ()
        whole = (s for s in whole if s.entry.library == spots[0].entry.library)
        symbols = (
            names.within(spots, parts)
            or names.as_used(parts, users)
            or names.within((s for s in whole if not s.entry.library.is_standard), parts)
        )
        if symbols:
            return _shown(symbols)
        is_whole = all(names.code.scan(spot, True).is_whole for spot in spots)
        absent = f"No definition of {parts[-1]} was found in {spots[0].entry.library.package}."
        return Found((), (PART,) * (not is_whole), (absent,))

    def _spots(self, path: str, error: FootnoteError) -> list[Spot]:
        """What the workspace refused stays refused, unless it is a library's."""
        if not self._is_on or self._sources.snapshot.find(path):
            raise error
        if spots := spots_at(self._names.code, path):
            return spots
        raise self._nor_a_library(error)

    def _nor_a_library(self, error: FootnoteError) -> FootnoteError:
        is_looked_for = self._is_on and self._names.code.projects
        return FootnoteError(f"{error} {NO_LIBRARY}") if is_looked_for else error

    def _split(
        self,
        paths: Sequence[str],
        in_workspace: Callable[[Sequence[str]], Found],
        in_libraries: Callable[[list[Spot]], Found],
    ) -> Found:
        snapshot, roots = self._sources.snapshot, self._sources.roots
        own, files = [], list[Spot]()
        for path in paths:
            is_own = not self._is_on or snapshot.files_under(roots.spelled_out([path])).any()
            if (found := None if is_own else files_at(self._names.code, path)) is None:
                own.append(path)
            else:
                files += found
        if len(own) == len(paths):
            try:
                return in_workspace(paths)
            except FootnoteError as error:
                is_any = any(snapshot.files_under(roots.spelled_out([p])).any() for p in paths)
                raise error if is_any or not paths else self._nor_a_library(error) from None
        return _joined([*([in_workspace(own)] if own else []), in_libraries(files)])


def _shown(symbols: list[Symbol]) -> Found:
    found = show_definitions(symbols[:MOST_DEFINITIONS], symbols[0].definition.name)
    more = "There are more definitions of that name. Qualify it, or give a folder of the library."
    return found.telling(more) if symbols[MOST_DEFINITIONS:] else found


def _joined(results: list[Found]) -> Found:
    return Found(
        tuple(passage for found in results for passage in found.passages),
        tuple(notice for found in results for notice in found.notices),
        tuple(note for found in results for note in found.notes),
    )
