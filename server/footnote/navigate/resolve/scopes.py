"""What lies around a line: the code whose variables it sees, and the type that `self` is."""

from functools import cache

from footnote.navigate.codebase import SourceFile, Symbol
from footnote.navigate.resolve.names import Namesakes
from footnote.syntax.names import AnyFragment


class Scopes:
    def __init__(self, namesakes: Namesakes) -> None:
        self._namesakes = namesakes
        self.body, self.bodies = cache(Symbol.own_code), cache(self._find_bodies)

    def binder(self, source: SourceFile, line: int, name: str) -> Symbol | None:
        """The function around this line that has a variable of this name."""
        for symbol, fragment in self.bodies(source, line):
            if any(found.parent == symbol and found.is_bound for found in source.named(name)):
                return None
            # `const a = require("a")` binds a name too, but the import says more.
            if any(found.alias == name for found in fragment.imports):
                return None
            is_itself = symbol.definition.name == name and symbol.definition.kind != "function"
            if name in fragment.bindings.declared and not is_itself:
                return symbol
        return None

    def opened(self, source: SourceFile, line: int) -> list[str]:
        """The namespaces that the functions around this line are `using`."""
        imports = (found for _, body in self.bodies(source, line) for found in body.imports)
        return [found.module for found in imports if found.kind == "open"]

    def _find_bodies(self, source: SourceFile, line: int) -> list[tuple[Symbol, AnyFragment]]:
        """The code around this line that may have variables of its own, innermost first."""
        kinds = source.naming.local_kinds
        around = (s for s in self._namesakes.around(source, line) if s.definition.kind in kinds)
        return [(symbol, self.body(symbol)) for symbol in around if symbol.is_short]

    def own_type(self, source: SourceFile, line: int) -> list[Symbol]:
        for symbol in self._namesakes.around(source, line):
            parent, scope = symbol.parent, symbol.definition.scope
            if symbol.definition.kind == "type":
                return [symbol]
            if scope != (parent.definition.symbol if parent else ""):
                # A receiver, as in `View.prototype.render = function`.
                name = scope.rpartition(".")[2]
                return source.named(name) or self._namesakes.types(source, name)[:1]
            if parent and parent.definition.kind == "variable":
                return [parent]
        return []
