"""What a file defines and imports, and where it is cut. Lines are 1-based and inclusive."""

from typing import Literal

import msgspec

Kind = Literal["function", "type", "module", "variable", "macro", "heading"]
ImportKind = Literal["name", "all", "open", "export", "package"]


class Definition(msgspec.Struct, frozen=True, array_like=True, gc=False):
    name: str
    # "function" includes methods, and "type" classes, interfaces, aliases and impl blocks.
    kind: Kind
    # The first line of its leading comments and decorators.
    start: int
    # The line of its name.
    line: int
    end: int
    # The index of the enclosing definition, or -1.
    parent: int
    # The enclosing names, dotted. A receiver counts: `Server` for `func (s *Server) Run`.
    scope: str = ""
    # Its leading comment or docstring, or 0 and 0.
    doc_start: int = 0
    doc_end: int = 0

    @property
    def symbol(self) -> str:
        return f"{self.scope}.{self.name}" if self.scope else self.name


class Chunk(msgspec.Struct, frozen=True, array_like=True, gc=False):
    start: int
    end: int
    # The index of the innermost definition that it is, or is a part of, or -1.
    definition: int


class Import(msgspec.Struct, frozen=True, array_like=True, gc=False):
    # It binds one name, takes all of a module's or of a namespace's, binds one for the file's
    # importers alone, or declares the file's own namespace.
    kind: ImportKind
    # `..models`, `./util.js`, `net/http`, `uv/unix.h`, or `std.io` for `std::io`.
    module: str
    # What is taken from it. Empty for the module itself.
    name: str = ""
    # The name that it is bound to.
    alias: str = ""


class Outline(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """Definitions are in the order of their starts, and chunks cover every line exactly once."""

    definitions: tuple[Definition, ...]
    chunks: tuple[Chunk, ...]
    imports: tuple[Import, ...] = ()
    # A limit was reached, so some or all of its definitions are missing.
    is_partial: bool = False

    def enclosing(self, start: int, end: int) -> Definition | None:
        """The innermost definition that holds all of these lines."""
        holders = (d for d in reversed(self.definitions) if d.start <= start and end <= d.end)
        return next(holders, None)
