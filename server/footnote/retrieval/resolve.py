"""From a name in code to its definitions, through scopes, imports and the types of receivers.

A chain of names evaluates to a list of values: definitions, modules and two marks for what lies
outside the workspace. An empty list means "unknown". Nothing tells a class from its instances,
or a collection from its elements, so `list[Job] | None` is simply `list` and `Job`.
"""

import re
from collections.abc import Callable, Hashable, Iterable
from enum import Enum

from footnote.retrieval.codebase import LONGEST_FRAGMENT, Codebase, SourceFile, Symbol
from footnote.retrieval.resolve_imports import Module, Modules, Package
from footnote.retrieval.resolve_names import Namesakes
from footnote.syntax.chains import CALL, ELEMENT, LITERAL, SELF, SUPER, UNKNOWN, Chain
from footnote.syntax.imports import Import
from footnote.syntax.uses import Use

# Families whose bare names follow from scopes and imports. Elsewhere they go by name.
SCOPED = ("python", "js", "go")

MAX_VALUES = 12
MAX_DEPTH = 20
# Look-ups for one request. Past this, receivers are unknown and names go by nearness.
MAX_STEPS = 4000


class Outside(Enum):
    # Of a library: so is all that it leads to.
    LIBRARY = 1
    # Of the language, and maybe a collection of the workspace's own values.
    BUILT_IN = 2


Value = Symbol | SourceFile | Package | Outside

# Types that say nothing, or only wrap their arguments.
_VACUOUS = frozenset(
    "Any any unknown object Optional Union Type type ClassVar Final Annotated Generic Protocol ABC"
    " Callable Awaitable Promise Partial Readonly Required Omit Pick NonNullable TypeVar".split()
)
_IMPORTS_UNDER_ANY_NAME = ("lua", "zig", "haskell", "elixir")
_COLLECTION_MODULES = ("typing", "typing_extensions", "collections", "collections.abc")
_PROPERTY = re.compile(r"@[\w.]*property\b|^\s*(?:\w+ )*get \w", re.MULTILINE)


class Resolver:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self._modules = Modules(codebase)
        self.namesakes = Namesakes(codebase, self._modules)
        self._known: dict[Hashable, list[Value]] = {}
        self._depth = 0

    def resolve(self, source: SourceFile, use: Use) -> tuple[list[Symbol], bool]:
        """What a use refers to, and whether that is sure rather than a match by name."""
        name, line = use.name, use.line
        if use.receivers:
            owners = self._evaluate(source, line, use.receivers)
            found = [v for owner in owners for v in self._member(owner, name)]
            if symbols := [v for v in found if isinstance(v, Symbol) and _is_declared(v, name)]:
                return symbols, True
            if any(isinstance(owner, SourceFile | Package) for owner in owners) and found:
                return _symbols(found), True
            if found or any(isinstance(owner, Outside) for owner in owners):
                return [], True
            return self.namesakes.members(source, use), False
        if name in (SELF, SUPER) or (not use.is_tag and self._binder(source, line, name)):
            return [], True
        if (values := self._in_scope(source, line, name)) is not None:
            return _symbols(values), True
        return self.namesakes.free(source, use), source.family == "c"

    def bases(self, symbol: Symbol) -> list[Value]:
        def evaluate() -> list[Value]:
            chains = symbol.fragment(without_methods=True).bases
            return self._evaluate(symbol.source, symbol.definition.line, chains)

        return self._once(("bases", symbol), evaluate)

    def _once(self, key: Hashable, compute: Callable[[], Iterable[Value]]) -> list[Value]:
        """Remembers results. A look-up that leads back to itself finds nothing the second time."""
        if key not in self._known:
            if self._depth > MAX_DEPTH or len(self._known) > MAX_STEPS:
                return []
            self._known[key] = []
            self._depth += 1
            self._known[key] = list(dict.fromkeys(compute()))[:MAX_VALUES]
            self._depth -= 1
        return self._known[key]

    # Chains

    def _evaluate(self, source: SourceFile, line: int, chains: Iterable[Chain]) -> list[Value]:
        found: list[Value] = []
        for head, *steps in list(dict.fromkeys(chains))[:MAX_VALUES]:
            values = [] if (steps or [head])[-1] in _VACUOUS else self._head(source, line, head)
            for step in steps:
                values = list(dict.fromkeys(self._step(values, step)))[:MAX_VALUES]
            found += values
        return list(dict.fromkeys(found))[:MAX_VALUES]

    def _head(self, source: SourceFile, line: int, name: str) -> list[Value]:
        if name in (LITERAL, UNKNOWN):
            return [Outside.BUILT_IN] if name == LITERAL else []
        if name in (SELF, SUPER) and (own := self._own_type(source, line)):
            return list(own) if name == SELF else [b for o in own for b in self.bases(o)]
        if binder := self._binder(source, line, name):
            # In `config: config.Settings`, the second `config` is the module.
            held = self._bound(binder, name)
            if held or name not in source.imports.names:
                return held
        if (values := self._in_scope(source, line, name)) is not None:
            return self._held(values)
        if source.family in SCOPED:
            # What is left is built in, or a type parameter, which is short.
            return [Outside.BUILT_IN] if len(name) > 2 and name != SELF else []
        found: list[Value] = [*self.namesakes.free(source, Use(name, (), line))[:2]]
        is_type = name[0].isupper() and source.family not in _IMPORTS_UNDER_ANY_NAME
        return found or ([Outside.LIBRARY] if is_type and len(name) > 2 else [])

    def _step(self, values: list[Value], step: str) -> list[Value]:
        inner: list[Value] = [value for value in values if value is not Outside.BUILT_IN]
        if step == ELEMENT:
            return inner
        if step == CALL:
            return [result for value in inner for result in self._called(value)]
        members = [member for value in inner for member in self._member(value, step)]
        # A collection's own methods, such as `get` and `filter`, give its elements.
        return self._held(members) if members or len(inner) == len(values) else inner

    def _called(self, value: Value) -> list[Value]:
        if isinstance(value, Symbol) and value.definition.kind == "function":
            # A JavaScript constructor returns nothing.
            return self._results(value) or ([value] if value.definition.name[0].isupper() else [])
        if isinstance(value, SourceFile):
            return self._held(self._member(value, "default"))
        return [value]

    def _results(self, function: Symbol) -> list[Value]:
        source, line = function.source, function.definition.line
        return self._once(
            ("results", function), lambda: self._evaluate(source, line, function.fragment().results)
        )

    def _held(self, values: list[Value]) -> list[Value]:
        """Adds what variables and properties hold, since that is what their members are of."""
        found: list[Value] = []
        for value in values:
            if not isinstance(value, Symbol):
                found.append(value)
            elif value.definition.kind == "variable":
                found += value, *self._bound(value, value.definition.name)
                if value.source.family != "python" and value.parent:
                    # A method of an interface.
                    found += self._results(value)
            elif value.definition.kind == "function" and _is_property(value):
                found += self._results(value)
            else:
                found.append(value)
        return found

    # Scopes

    def _binder(self, source: SourceFile, line: int, name: str) -> Symbol | None:
        """The function around this line that has a variable of this name."""
        for symbol in self.namesakes.around(source, line):
            definition = symbol.definition
            if definition.kind != "function":
                continue
            if any(found.parent == symbol for found in source.named(name)):
                return None
            is_short = source.size(definition.start, definition.end) < LONGEST_FRAGMENT
            if is_short and name in symbol.fragment().bindings:
                # `const a = require("a")` binds a name too, but the import says more.
                is_import = source.family == "js" and name in source.imports.names
                return None if is_import else symbol
        return None

    def _bound(self, holder: Symbol, name: str) -> list[Value]:
        def evaluate() -> list[Value]:
            fragment = holder.fragment(without_methods=holder.definition.kind != "function")
            chains = fragment.bindings.get(name, ())
            return self._evaluate(holder.source, holder.definition.line, chains)

        return self._once(("bound", holder, name), evaluate)

    def _in_scope(self, source: SourceFile, line: int, name: str) -> list[Value] | None:
        """None if no scope or import of this file has the name."""
        candidates = source.named(name)
        for scope in self.namesakes.around(source, line):
            is_type = scope.definition.kind == "type"
            if is_type and source.family not in SCOPED and source.language != "c":
                # Other languages reach a type's members with no `self`.
                members = _symbols(self._member(scope, name))
                if members and name != scope.definition.name:
                    return list(members)
            elif not is_type and (inner := [c for c in candidates if c.parent == scope]):
                return list(inner)
        found = self._top_level(source, name)
        return found if found or name in source.imports.names else None

    def _top_level(self, source: SourceFile, name: str) -> list[Value]:
        def find() -> Iterable[Value]:
            if source.family == "c":
                return []
            own: list[Value] = [s for s in source.named(name) if not s.definition.scope]
            for imported in source.imports.names.get(name, ()):
                own += self._imported(source, imported)
            if not own and source.family == "go":
                own += self._member(Package(source, source.folder), name)
            if not own and source.family != "js":
                own += self._through_wildcards(source, name)
            return own

        return self._once(("top", source, name), find)

    def _own_type(self, source: SourceFile, line: int) -> list[Symbol]:
        for symbol in self.namesakes.around(source, line):
            parent, scope = symbol.parent, symbol.definition.scope
            if symbol.definition.kind == "type":
                return [symbol]
            if scope != (parent.definition.symbol if parent else ""):
                # A receiver, as in `View.prototype.render = function`.
                return source.named(scope.rpartition(".")[2])
            if parent and parent.definition.kind == "variable":
                return [parent]
        return []

    # Modules

    def _imported(self, source: SourceFile, imported: Import) -> list[Value]:
        module = self._modules.find(source, imported.module)
        if module is source and source.family == "js":
            return self._top_level(source, imported.name)
        if module:
            return self._member(module, imported.name) if imported.name else [module]
        if imported.module in _COLLECTION_MODULES:
            return [Outside.BUILT_IN]
        is_local = source.family == "js" and self._modules.is_local(imported.module)
        if is_local or imported.module.startswith("."):
            return list(self.namesakes.exported(source, imported.name))
        return [Outside.LIBRARY]

    def _through_wildcards(self, source: SourceFile, name: str) -> list[Value]:
        for module in source.imports.wildcards:
            found = self._modules.find(source, module)
            if found and (values := self._member(found, name)):
                return values
        return []

    def _module_member(self, module: Module, name: str) -> list[Value]:
        if isinstance(module, Package):
            if module.importer.family == "python":
                return [found] if (found := self._modules.submodule(module, name)) else []
            return [s for s in self.namesakes.in_package(module, name) if not s.definition.scope]
        if module.family == "python":
            inner = self._modules.submodule(module, name)
            return self._top_level(module, name) or ([inner] if inner else [])
        if exports := module.imports.exports.get(name):
            values = [value for export in exports for value in self._imported(module, export)]
            return values or list(module.named(name))
        own = [symbol for symbol in module.named(name) if symbol.definition.parent < 0]
        return list(own) or self._through_wildcards(module, name) or self._top_level(module, name)

    # Members

    def _member(self, owner: Value, name: str) -> list[Value]:
        if isinstance(owner, Outside):
            return [owner] if owner is Outside.LIBRARY else []
        if isinstance(owner, Symbol):
            return self._once(("member", owner, name), lambda: self._type_member(owner, name))
        return self._once(("member", owner, name), lambda: self._module_member(owner, name))

    def _type_member(self, owner: Symbol, name: str) -> list[Value]:
        if declared := self.namesakes.declared_in(owner, name):
            # Of Python's overloads, the last is the implementation.
            return [declared[-1], *declared[:-1]]
        if owner.definition.kind == "variable":
            return []
        if fields := self._field(owner, name):
            return fields
        if owner.definition.kind != "type":
            return []
        inherited = [self._member(base, name) for base in self.bases(owner)]
        # A library's class may have any member, so the workspace's own bases come first.
        return next((found for found in inherited if _symbols(found)), None) or next(
            filter(None, inherited), []
        )

    def _field(self, owner: Symbol, name: str) -> list[Value]:
        """What a field holds, from its declaration or from the methods that assign it."""
        source, definition = owner
        found: list[Value] = []
        if source.family != "python" and definition.kind == "type":
            found += self._bound(owner, name)
        if found or source.family not in ("python", "js"):
            return found
        word = re.escape(name)
        assigned = re.compile(
            rf"(?:self|this)\.{word} ?(?::|=(?!=))|(?:private|public|protected|readonly) {word}\b"
        )
        lines = source.document.lines[definition.line - 1 : definition.end]
        numbers = [n for n, line in enumerate(lines, definition.line) if name in line]
        for number in [n for n in numbers if assigned.search(source.document.lines[n - 1])][:3]:
            for method in self.namesakes.around(source, number)[:1]:
                found += self._bound(method, f"{SELF}.{name}") or self._bound(method, name)
        return found


def _symbols(values: Iterable[Value]) -> list[Symbol]:
    return [value for value in values if isinstance(value, Symbol)]


def _is_declared(symbol: Symbol, name: str) -> bool:
    """Whether a member is this definition, rather than a field that holds one."""
    return symbol.definition.name == name


def _is_property(function: Symbol) -> bool:
    source, definition = function
    header = "\n".join(source.document.lines[definition.start - 1 : definition.line])
    return _PROPERTY.search(header[-500:]) is not None
