"""From a name in code to its definitions, through scopes, imports and the types of receivers.

A chain of names evaluates to a list of values: definitions, modules and two marks for what lies
outside the workspace. An empty list means "unknown". Nothing tells a class from its instances,
or a collection from its elements, so `list[Job] | None` is simply `list` and `Job`.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from footnote.languages.modules import Namespace, Package
from footnote.navigate.codebase import Codebase, SourceFile, Symbol
from footnote.navigate.resolve.exports import Exports
from footnote.navigate.resolve.imports import Modules
from footnote.navigate.resolve.names import Namesakes
from footnote.navigate.resolve.scopes import Scopes
from footnote.navigate.resolve.values import (
    MAX_VALUES,
    Memo,
    Outside,
    Value,
    distinct,
    symbols_in,
)
from footnote.syntax.chains import (
    CALL,
    ELEMENT,
    LITERAL,
    MODULE,
    PART,
    SELF,
    SUPER,
    UNKNOWN,
    Chain,
    words,
)
from footnote.syntax.outline import Import
from footnote.syntax.uses import Use

# Types that say nothing, or only wrap their arguments.
_VACUOUS = words(
    "Any any unknown object Optional Union Type type ClassVar Final Annotated Generic Protocol ABC"
    " Callable Awaitable Promise Partial Readonly Required Omit Pick NonNullable TypeVar"
)
# What collections have, in most languages.
_OF_COLLECTIONS = words(
    "add all any append at begin clear concat contains copy count delete discard empty end entries"
    " erase every extend filter find first foreach get has includes index insert is_empty isempty"
    " items iter join keys last len length map pop push put reduce remove reverse set setdefault"
    " shift size slice some sort update values"
)
# Not a type parameter, such as `T` or `TValue`.
_TYPE_NAME = re.compile(r"(?!T[A-Z][a-z])[A-Z]..")
_ASSIGNED = re.compile(
    r"(?:(?:self|this)\.(?=[\w$#]++ ?(?::|=(?!=)))|(?:private|public|protected|readonly) )"
    r"(?!readonly )([\w$#]++)"
)
_PROPERTY = re.compile(r"@[\w.]*property\b|^\s*(?:\w+ )*get \w", re.MULTILINE)


class Resolver:
    def __init__(
        self, codebase: Codebase, modules: Modules | None = None, namesakes: Namesakes | None = None
    ) -> None:
        self.modules = modules = modules or Modules(codebase)
        self._once = Memo()
        self.namesakes = namesakes or Namesakes(codebase, modules)
        self._scopes = Scopes(self.namesakes)
        self._exports = Exports(modules, self.namesakes, self._once)

    def resolve(self, source: SourceFile, use: Use) -> tuple[list[Symbol], bool]:
        """What a use refers to, and whether that is sure rather than a match by name."""
        self._once.has_guessed = False
        symbols, is_sure = self._resolve(source, use)
        if source.naming.is_linked:
            # Any file may add to a namespace, so no one block of it says much.
            symbols = [symbol for symbol in symbols if symbol.definition.kind != "module"]
        return symbols, is_sure and not self._once.has_guessed

    def is_default(self, symbol: Symbol) -> bool:
        """Whether it is its module's default export, which importers name as they like."""
        return symbol in self._exports.default(symbol.source)

    def _resolve(self, source: SourceFile, use: Use) -> tuple[list[Symbol], bool]:
        name, line = use.name, use.line
        if use.receivers and not source.naming.has_methods:
            # A field, which is shown with its struct.
            return [], True
        if source.naming.has_addresses:
            scopes = [".".join(chain) for chain in use.receivers]
            shared = self.namesakes.in_package(Package(source, source.folder), name)
            return [symbol for symbol in shared if symbol.definition.scope in scopes], True
        if use.receivers:
            owners = self._evaluate(source, line, use.receivers)
            found = self._members(owners, name)
            if symbols := [v for v in found if isinstance(v, Symbol) and _is_declared(v, name)]:
                return symbols, not _may_be_collections(owners, name)
            if any(isinstance(owner, SourceFile | Package) for owner in owners) and found:
                return symbols_in(found), True
            if found or any(isinstance(owner, Outside) for owner in owners):
                return self.namesakes.extensions(source, use), False
            if any(_has_variant(owner, name) for owner in symbols_in(owners)):
                return [], True
            return self.namesakes.members(source, use), False
        is_apart = use.is_tag or (use.is_call and source.naming.calls_past_variables)
        if name in (SELF, SUPER) or (not is_apart and self._scopes.binder(source, line, name)):
            return [], True
        if (values := self._in_scope(source, line, name)) is not None:
            # What `require` gives is the module, or the one thing that it exports.
            modules = [v for v in values if isinstance(v, SourceFile) and not use.is_receiver]
            return symbols_in(
                [*values, *(d for m in modules for d in self._exports.default(m))]
            ), True
        use = replace(use, name=_original(source, name))
        if source.naming.is_linked:
            return self.namesakes.linked(source, use, self._scopes.opened(source, line))
        return self.namesakes.free(source, use), False

    def bases(self, symbol: Symbol) -> list[Value]:
        def evaluate() -> list[Value]:
            chains = self._scopes.body(symbol).bases
            return self._evaluate(symbol.source, symbol.definition.line, chains)

        return self._once(("bases", symbol), evaluate)

    def overrides(self, method: Symbol, other: Symbol) -> bool:
        """Whether a call of the other, which has the same name, may reach this method."""
        if method.source.naming.implicit_interfaces:
            # The method of an interface.
            return bool(method.definition.scope and other.parent)
        owners = self._scopes.own_type(method.source, method.definition.line)
        for owner in islice(owners, MAX_VALUES):
            owners += symbols_in(self.bases(owner))
        return other.parent in owners[1:]

    # Chains

    def _evaluate(self, source: SourceFile, line: int, chains: Iterable[Chain]) -> list[Value]:
        found: list[Value] = []
        for head, *steps in list(dict.fromkeys(chains))[:MAX_VALUES]:
            if (prefix := ".".join((head, *steps, ""))) in source.imports.names:
                head, steps = prefix, []
            values = [] if (steps or [head])[-1] in _VACUOUS else self._head(source, line, head)
            for step in steps:
                values = distinct(self._step(values, step))
            found += values
        return distinct(found)

    def _head(self, source: SourceFile, line: int, name: str) -> list[Value]:
        if name in (LITERAL, UNKNOWN):
            return [Outside.BUILT_IN] if name == LITERAL else []
        is_module = name == SUPER and source.naming.module_tree
        if name in (SELF, SUPER) and not is_module and (own := self._scopes.own_type(source, line)):
            return list(own) if name == SELF else [b for o in own for b in self.bases(o)]
        if name.startswith(MODULE):
            return self._exports.imported(source, Import("name", name[1:]))
        if binder := self._scopes.binder(source, line, name):
            # In `config: config.Settings`, the second `config` is the module.
            chains = self._scopes.body(binder).bindings.values.get(name, ())
            is_both = name in source.imports.names and any(chain[0] == name for chain in chains)
            imported = self._held(self._exports.inside(source, name)) if is_both else []
            return [*self._bound(binder, name), *imported]
        if (values := self._in_scope(source, line, name)) is not None:
            # An outer variable may get its value here.
            assigned = (
                self._bound(symbol, name) for symbol, _ in self._scopes.bodies(source, line)[:1]
            )
            return [*self._held(values), *next(assigned, ())]
        if source.naming.is_scoped:
            # What is left is built in, or a type parameter, which is short.
            return [Outside.BUILT_IN] if len(name) > 2 and name != SELF else []
        if name == "std":
            return [Outside.LIBRARY]
        use = Use(name, (), line)
        if source.naming.is_linked:
            spaces = self.namesakes.namespaces(source, use, self._scopes.opened(source, line))
            if spaces:
                return [Namespace(source, space) for space in spaces]
        found, is_sure = self._resolve(source, use)
        if found:
            is_alone = len(self.namesakes.defining(found[0].definition.name)) == 1
            return [*found[:2]] if is_sure or is_alone else self._once.guess(found[:2])
        is_type = _TYPE_NAME.match(name) and source.naming.capitals_are_types
        return [Outside.LIBRARY] if is_type else []

    def _step(self, values: list[Value], step: str) -> list[Value]:
        inner: list[Value] = [value for value in values if value is not Outside.BUILT_IN]
        if step == ELEMENT:
            return inner
        if step == PART:
            # Nothing tells which part of a tuple it is.
            return [*values, Outside.BUILT_IN] if symbols_in(values) else inner
        if step == CALL:
            return [result for value in inner for result in self._called(value)]
        members = self._members(inner, step)
        if symbols_in(members) and _may_be_collections(values, step):
            return self._once.guess([*inner, *self._held(members)])
        if values == [Outside.BUILT_IN] and step[0].isupper():
            # As `typing.List` is.
            return values
        # A library's wrapper hands out what it holds, and Ruby's `new` is not defined.
        is_wrapped = any(v is Outside.LIBRARY or isinstance(v, Namespace) for v in values)
        if (is_wrapped or step == "new") and symbols_in(values) and not symbols_in(members):
            return values
        if members or len(inner) == len(values):
            return self._held(members)
        # A collection's own methods, such as `get` and `filter`, give its elements.
        return inner if step.lower() in _OF_COLLECTIONS else self._once.guess(inner)

    def _called(self, value: Value) -> list[Value]:
        if isinstance(value, Symbol) and value.definition.kind == "function":
            # A JavaScript constructor returns nothing.
            return self._results(value) or ([value] if value.definition.name[0].isupper() else [])
        if isinstance(value, SourceFile):
            defaults = symbols_in(self._held(self._exports.default(value)))
            return [result for default in defaults for result in self._called(default)]
        return [Outside.LIBRARY if isinstance(value, Namespace) else value]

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
                if value.source.naming.declares_fields and value.parent:
                    # A method of an interface.
                    found += self._results(value)
            elif value.definition.kind == "function" and _is_property(value):
                found += self._results(value)
            else:
                found.append(value)
        return found

    # Scopes

    def _bound(self, holder: Symbol, name: str) -> list[Value]:
        if not (chains := self._scopes.body(holder).bindings.values.get(name)):
            return []
        source, line = holder.source, holder.definition.line
        return self._once(("bound", holder, name), lambda: self._evaluate(source, line, chains))

    def _in_scope(self, source: SourceFile, line: int, name: str) -> list[Value] | None:
        """None if no scope or import of this file has the name."""
        candidates = source.named(name)
        for _, fragment in self._scopes.bodies(source, line):
            if imports := [found for found in fragment.imports if found.alias == name]:
                values = [v for found in imports for v in self._exports.imported(source, found)]
                return values if values or source.naming.is_scoped else None
        for scope in self.namesakes.around(source, line):
            is_type = scope.definition.kind == "type"
            if not is_type and (
                inner := [c for c in candidates if c.parent == scope and c.is_bound]
            ):
                return list(inner)
            owners = [scope] if is_type else []
            if source.naming.is_linked and scope.definition.kind == "function":
                owners = self._scopes.own_type(source, line)
            if not source.naming.needs_self:
                members = [m for o in owners for m in symbols_in(self._member(o, name))]
                if members and name != owners[0].definition.name:
                    return list(members)
        found = self._exports.inside(source, name)
        is_imported = source.naming.is_scoped and name in source.imports.names
        return found if found or is_imported else None

    # Members

    def _members(self, owners: list[Value], name: str) -> list[Value]:
        return [member for owner in owners for member in self._member(owner, name)]

    def _member(self, owner: Value, name: str) -> list[Value]:
        if isinstance(owner, Outside):
            return [owner] if owner is Outside.LIBRARY else []
        if isinstance(owner, Symbol):
            return self._once(("member", owner, name), lambda: self._type_member(owner, name))
        found = self._exports.of(owner, name)
        if found or not isinstance(owner, SourceFile):
            return found
        defaults = symbols_in(self._exports.default(owner))
        return [member for default in defaults for member in self._member(default, name)]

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
        own = next((found for found in inherited if symbols_in(found)), [])
        if own or not owner.source.naming.is_scoped:
            # In other languages, a library's base is mostly an interface and adds nothing.
            return own
        return next(filter(None, inherited), [])

    def _field(self, owner: Symbol, name: str) -> list[Value]:
        """What a field holds, from its declaration or from the methods that assign it."""
        source, definition = owner
        found: list[Value] = []
        if source.naming.declares_fields and definition.kind == "type":
            found += self._bound(owner, name)
        if found or not source.naming.assigns_fields:
            return found
        lines = enumerate(source.document.lines[definition.line - 1 : definition.end])
        numbers = [n for n, line in lines if name in line and name in _ASSIGNED.findall(line)]
        for number in (definition.line + n for n in numbers[:3]):
            for method in self.namesakes.around(source, number)[:1]:
                found += self._bound(method, f"{SELF}.{name}") or self._bound(method, name)
        return found


def _original(source: SourceFile, name: str) -> str:
    """The name behind an alias."""
    return next((found.name for found in source.imports.names.get(name, ()) if found.name), name)


def _may_be_collections(owners: list[Value], name: str) -> bool:
    """In `jobs.get()`, the `get` of a `dict[str, Job]` is likelier than that of a `Job`."""
    return (
        name.lower() in _OF_COLLECTIONS
        and any(isinstance(owner, Outside) for owner in owners)
        and all(owner.source.naming.collections_have_methods for owner in symbols_in(owners))
    )


def _is_declared(symbol: Symbol, name: str) -> bool:
    """Whether a member is this definition, rather than a field that holds one."""
    return symbol.definition.name == name


def _has_variant(owner: Symbol, name: str) -> bool:
    """Most languages' variants are no definitions: they are shown with their enum."""
    source, definition = owner
    lines = source.document.lines[definition.line - 1 : definition.end]
    return (
        "enum " in "".join(lines[:1]) and name[0].isupper() and any(name in line for line in lines)
    )


def _is_property(function: Symbol) -> bool:
    source, definition = function
    header = "\n".join(source.document.lines[definition.start - 1 : definition.line])
    return _PROPERTY.search(header[-500:]) is not None
