"""Choosing among the definitions of a name, where scopes and imports do not decide."""

import re
from collections.abc import Callable
from functools import cache
from itertools import islice

from footnote.index.roles import Role
from footnote.languages.modules import Namespace, Package
from footnote.navigate.codebase import Codebase, SourceFile, Symbol
from footnote.navigate.resolve.imports import Modules, file_stem
from footnote.syntax.uses import Use

MOST_GUESSES = 3
# Outlines to load for one name.
MOST_FILES = 12
# Headers whose own includes are followed.
MOST_INCLUDES = 5

_TYPEDEF = re.compile(r"\s*typedef (?:struct|union|enum) (\w+)[ *]+\w+;")


class Namesakes:
    def __init__(self, codebase: Codebase, modules: Modules) -> None:
        self._codebase, self._modules = codebase, modules
        self.around = cache(SourceFile.around)
        self._everywhere = cache(self._find_everywhere)
        self._imported = cache(self._find_imported)
        self.defining = cache(codebase.defining)
        self._paths = cache(lambda name: list(codebase.paths(self.defining(name))))

    def may_exist(self, name: str) -> bool:
        return bool(self.defining(name))

    def free(self, source: SourceFile, use: Use) -> list[Symbol]:
        """For a bare name that nothing in its file binds."""
        naming = source.naming
        if naming.is_scoped and source.file and not naming.ambient:
            return []
        if naming.is_scoped and source.file and (source.imports.names or source.component):
            # In a module, it is built in, or declared as a global.
            found = self._everywhere(source, use.name)
            # Markup also sees its component's members, and components that are registered.
            seen = [s for s in found if s.source is source or s == s.source.component]
            ambient = [s for s in found if naming.ambient in s.source.path]
            return (seen + ambient if source.component else ambient)[:1]
        if use.name in naming.built_in:
            return []
        is_plain = use.name[0].islower() and not use.is_call
        if len(use.name) < 2 or (is_plain and not naming.bare_calls):
            return []
        found = [s for s in self._everywhere(source, use.name) if not _is_local(s)]
        if use.name[0].islower():
            found = [s for s in found if s.definition.kind != "variable"]
        else:
            # A type, not its constructors and extensions, which share its name.
            found = [s for s in found if s.definition.kind == "type"] or found
            found = [s for s in found if not is_extension(s)]
        return self._best(source, found)

    def members(self, source: SourceFile, use: Use) -> list[Symbol]:
        """For a member of a receiver whose type is not known."""
        is_open = source.naming.ambient or not source.naming.is_scoped
        found = [
            symbol
            for symbol in self._everywhere(source, use.name)
            if (symbol.definition.scope or is_open)
            and (symbol.definition.kind != "variable" or use.is_call or use.name[0].isupper())
        ]
        # `queue.push()` likelier means the `push` of something named `Queue`.
        hints = {step.lower().strip("_$") for chain in use.receivers for step in chain[-2:]}
        return self._best(source, found, frozenset(hint for hint in hints if len(hint) > 2))

    def extensions(self, source: SourceFile, use: Use) -> list[Symbol]:
        """For a member of a type that does not declare it: what other code adds to types."""
        naming = source.naming

        def extends(symbol: Symbol) -> bool:
            if not re.search(naming.extension_method, _name_line(symbol)[:300]):
                return False
            if naming.extension and (parent := symbol.parent):
                return all(map(is_extension, self.types(source, parent.definition.name)))
            return not naming.extension

        if not naming.extension_method or not use.is_call:
            return []
        return self._best(source, list(filter(extends, self._everywhere(source, use.name))))

    def types(self, source: SourceFile, name: str) -> list[Symbol]:
        return [s for s in self._everywhere(source, name) if s.definition.kind == "type"]

    def is_namespace(self, source: SourceFile, name: str) -> bool:
        return any(s.definition.kind == "module" for s in self._everywhere(source, name))

    def exported(self, source: SourceFile, name: str) -> list[Symbol]:
        """For a name imported from a module of the workspace that could not be located."""
        found = self._everywhere(source, name)
        return [s for s in found if not s.definition.scope and s.source is not source][:2]

    def in_package(self, package: Package[SourceFile], name: str) -> list[Symbol]:
        importer, folder = package
        sources = (
            self._codebase.source(number)
            for number, root, path in self._paths(name)
            if path.rpartition("/")[0] == folder and root == importer.root
        )
        is_test = importer.language.is_test(importer.path)
        shared = (s for s in sources if s.naming.shares_folder)
        visible = (s for s in shared if is_test or not s.language.is_test(s.path))
        return [symbol for source in visible for symbol in source.named(name)]

    def in_namespace(self, namespace: Namespace[SourceFile], name: str) -> list[Symbol]:
        importer, dotted = namespace
        found = self._everywhere(importer, name)
        if len(numbers := self.defining(name)) > MOST_FILES:
            # Folders and files are mostly named after their namespaces.
            last = dotted.lower().split(".")[-2:]
            paths = ((n, path.lower().replace("_", "")) for n, _, path in self._paths(name))
            fits = sorted((-sum(word in path for word in last), n) for n, path in paths)
            numbers = sorted(number for fit, number in fits[:MOST_FILES] if fit)
            found = found + [
                s for h in self._codebase.nearest(numbers, importer) for s in h.named(name)
            ]
        # Scala and C# may leave out the start of a namespace.
        ending = "." + dotted.removesuffix(".Companion")
        return [
            symbol
            for symbol in dict.fromkeys(found)
            if _namespace_of(symbol).endswith(ending) and not _is_local(symbol)
        ]

    def declared_in(self, owner: Symbol, name: str) -> list[Symbol]:
        """The members of this name, also those that other files add to the owner."""
        source, definition = owner
        found = [s for s in source.named(name) if s.definition.scope == definition.symbol]
        if found or definition.kind not in ("type", "module") or source.naming.assigns_fields:
            return found
        if source.naming.is_linked and _name_line(owner).lstrip().startswith("using "):
            # An alias has the members of what it names.
            return []
        if source.naming.shares_folder:
            others = self.in_package(Package(source, source.folder), name)
        else:
            others = self._everywhere(source, name)
            others = [s for s in others if s.source.imports.package == source.imports.package]
        found = [s for s in others if s.definition.scope.rpartition(".")[2] == definition.name]
        return [s for s in found if s.definition.scope == definition.symbol] or found

    def linked(self, source: SourceFile, use: Use, opened: list[str]) -> tuple[list[Symbol], bool]:
        """Those in the namespaces that the line sees, which are sure, or else any of the name."""
        seen = self._linked(source, use, self._view(source, use.line, opened))
        return seen or self._linked(source, use, lambda _: True), bool(seen)

    def namespaces(self, source: SourceFile, use: Use, opened: list[str]) -> list[str]:
        """The whole names of the namespaces that a word may mean on its line."""
        found = [s for s in self._everywhere(source, use.name) if s.definition.kind == "module"]
        seen = filter(self._view(source, use.line, opened), found)
        return [symbol.definition.symbol for symbol in seen] or [use.name] * bool(found)

    def _view(self, source: SourceFile, line: int, opened: list[str]) -> Callable[[Symbol], bool]:
        """Tells whether this line can name a definition without qualifying it."""
        if not source.naming.has_methods:
            return lambda _: True
        around = (f"{s.definition.symbol}." for s in self.around(source, line)[:1])
        names = next(around, "").split(".")
        scopes = {".".join(names[:count]) for count in range(len(names))}

        @cache
        def used() -> list[str]:
            files = (source, *self._imported(source))
            spaces = {*opened, *(space for file in files for space in file.imports.opened)}
            return [f".{space}" for space in spaces]

        def is_seen(symbol: Symbol) -> bool:
            parent = symbol.parent
            is_constant = parent and re.search(r"\benum\b(?! class)", _name_line(parent))
            scope = (parent if parent and is_constant else symbol).definition.scope
            # Either may lack its start: a macro opened it, or the line is inside it.
            return scope in scopes or any(
                space.endswith(f".{scope}") or f".{scope}".endswith(space) for space in used()
            )

        return is_seen

    def _linked(
        self, source: SourceFile, use: Use, is_seen: Callable[[Symbol], bool]
    ) -> list[Symbol]:
        """C's rules: the file itself, then what it includes, then what other files export."""

        def fitting(symbols: list[Symbol]) -> list[Symbol]:
            kept = [s for s in symbols if not _is_local(s) and s.definition.kind != "module"]
            kept = [s for s in kept if s.definition.kind == "macro" or is_seen(s)]
            if use.is_tag:
                return [s for s in kept if s.definition.kind == "type"]
            return [s for s in kept if not _is_tag(s)] or kept

        headers = source.naming.headers
        own = fitting(source.named(use.name))
        # A macro or a type of its own is often a stand-in, under an `#if`, for the real thing.
        if any(symbol.definition.kind not in ("macro", "type") for symbol in own):
            return own
        others = [s for s in self._everywhere(source, use.name) if s.source is not source]
        others = fitting([s for s in others if s.source.path.endswith(headers) or _is_extern(s)])
        if len({s.source for s in others if s.source.path.endswith(headers)}) > 1:
            included = self._imported(source)
            others.sort(key=lambda s: s.source.path.endswith(headers) and s.source not in included)
        others = [s for s in others if s.source.role != Role.TEST or source.role == Role.TEST]
        found = [*own, *others][: MOST_GUESSES + 1]
        return [
            *found,
            *(tagged for symbol in found[:1] for tagged in self._aliased(source, symbol)),
        ]

    def _aliased(self, source: SourceFile, symbol: Symbol) -> list[Symbol]:
        """The struct behind `typedef struct tag name;`, which says more than that line does."""
        alias = _TYPEDEF.match(_name_line(symbol))
        return self.types(source, alias[1])[:1] if alias else []

    def _best(
        self, source: SourceFile, symbols: list[Symbol], hints: frozenset[str] = frozenset()
    ) -> list[Symbol]:
        def evidence(symbol: Symbol) -> int:
            home = symbol.source
            owner = symbol.definition.scope.rpartition(".")[2]
            owner = owner if len(owner) > 1 else file_stem(home.path)
            return (
                3 * any(hint in owner.lower() or owner.lower() in hint for hint in hints)
                + 2 * (home is source)
                + (home is source or (len(owner) > 2 and owner in source.document.text))
                + 2 * self._is_imported(source, home)
            )

        if source.role == Role.SOURCE:
            symbols = [s for s in symbols if s.source.role not in (Role.TEST, Role.EXAMPLE)]
        scores = {symbol: evidence(symbol) for symbol in symbols[:100]}
        ranked = sorted(scores, key=scores.__getitem__, reverse=True)
        if len(ranked) <= 2:
            return ranked
        # With many namesakes, it takes some evidence, and nearly as much as the best has.
        least = max(1, scores[ranked[0]] - 2)
        return [symbol for symbol in ranked if scores[symbol] >= least][:MOST_GUESSES] or ranked[:1]

    def _is_imported(self, source: SourceFile, home: SourceFile) -> bool:
        rules = self._modules.rules(source)
        return rules.sees(source, home.path) or home in self._imported(source)

    def _find_everywhere(self, source: SourceFile, name: str) -> list[Symbol]:
        """The definitions in the likeliest files: this one, those it imports, the nearest."""
        numbers = self.defining(name)
        homes = list(islice(self._codebase.nearest(numbers, source), 3 * MOST_FILES))
        if len(homes) > MOST_FILES:
            defining = set(numbers)
            imported = [s for s in self._imported(source) if s.file and s.file.number in defining]
            homes = imported + sorted(homes, key=lambda home: home.role != source.role)
        homes = list(dict.fromkeys([source, *homes]))[: MOST_FILES + 1]
        return [symbol for home in homes for symbol in home.named(name)]

    def _find_imported(self, source: SourceFile) -> dict[SourceFile, None]:
        """The files that it imports, and in C those that they include in turn."""
        found: dict[SourceFile, None] = {}
        queue = [source]
        for importer in queue:
            for name in importer.imported_modules:
                module = self._modules.find(importer, name)
                if isinstance(module, SourceFile) and module not in found:
                    found[module] = None
                    if source.naming.is_linked and len(queue) <= MOST_INCLUDES:
                        queue.append(module)
        return found


def _namespace_of(symbol: Symbol) -> str:
    return "." + f"{symbol.source.imports.package}.{symbol.definition.scope}".strip(".")


def _is_local(symbol: Symbol) -> bool:
    return (parent := symbol.parent) is not None and parent.definition.kind == "function"


def _first_lines(symbol: Symbol) -> list[str]:
    source, definition = symbol
    return source.document.lines[max(definition.start, definition.line - 2) - 1 : definition.line]


def _name_line(symbol: Symbol) -> str:
    return "".join(_first_lines(symbol)[-1:])


def is_extension(symbol: Symbol) -> bool:
    if symbol.definition.kind != "type" or not (keyword := symbol.source.naming.extension):
        return False
    return re.match(rf"\s*+(?:\w++ )?{keyword}\b", _name_line(symbol)) is not None


def _is_tag(symbol: Symbol) -> bool:
    return symbol.definition.kind == "type" and _name_line(symbol).startswith(("struct ", "enum "))


def _is_extern(symbol: Symbol) -> bool:
    """Whether other files can link to this definition of a C file."""
    if symbol.definition.kind not in ("function", "variable"):
        return False
    return not any(line.startswith("static") for line in _first_lines(symbol))
