"""The names that a module has: its own, those that it imports and those that it passes on."""

from footnote.navigate.codebase import SourceFile
from footnote.navigate.resolve.imports import Module, Modules, Namespace, Package
from footnote.navigate.resolve.names import Namesakes, is_extension
from footnote.navigate.resolve.values import SCOPED, Memo, Outside, Value
from footnote.syntax.outline import Import

_COLLECTION_MODULES = ("typing", "typing_extensions", "collections", "collections.abc")


class Exports:
    def __init__(self, modules: Modules, namesakes: Namesakes, once: Memo) -> None:
        self._modules, self._namesakes, self._once = modules, namesakes, once

    def inside(self, source: SourceFile, name: str) -> list[Value]:
        """What a name means at the top level of this file."""
        return self._once(("inside", source, name), lambda: self._inside(source, name))

    def of(self, module: Module, name: str) -> list[Value]:
        """What a name means to those who import this module."""
        return self._once(("export", module, name), lambda: self._of(module, name))

    def default(self, module: SourceFile) -> list[Value]:
        """JavaScript's `export default` or `module.exports`."""
        if module.family != "js":
            return []
        return self.of(module, "default") or self.of(module, "exports")

    def _inside(self, source: SourceFile, name: str) -> list[Value]:
        if source.family == "c":
            return []
        # `impl Trait for Name` does not define the name.
        own: list[Value] = [
            s for s in source.named(name) if not s.definition.scope and not is_extension(s)
        ]
        if own and source.family not in SCOPED:
            return own
        # Of Python's overloads, the last is the implementation.
        own = [*own[-1:], *own[:-1]] if source.family == "python" else own
        for imported in source.imports.names.get(name, ()):
            own += self.imported(source, imported)
        if not own and source.family == "rust":
            own += filter(None, [self._modules.find(source, name)])
        if not own and source.family == "go":
            own += self.of(Package(source, source.folder), name)
        if not own and source.family != "js" and name not in source.imports.names:
            own += self._through_wildcards(source, name)
        return own

    def _of(self, module: Module, name: str) -> list[Value]:
        if isinstance(module, Namespace):
            return self._in_namespace(module, name)
        if isinstance(module, Package) and module.importer.family != "python":
            return [s for s in self._namesakes.in_package(module, name) if not s.definition.scope]
        if isinstance(module, Package) or module.family == "python":
            own = [] if isinstance(module, Package) else self.inside(module, name)
            inner = None if own else self._modules.submodule(module, name)
            return [inner] if inner else own
        if exports := module.imports.exports.get(name):
            values = [value for export in exports for value in self.imported(module, export)]
            return values or list(module.named(name))
        own = [s for s in module.named(name) if s.definition.parent < 0 and not is_extension(s)]
        if not own and module.family == "js":
            return self._through_wildcards(module, name) or self.inside(module, name)
        if not own and module.family == "haskell":
            # The methods of its classes.
            own = [s for s in module.named(name) if s.definition.kind == "function"]
        return [*own] or self.inside(module, name)

    def _in_namespace(self, namespace: Namespace, name: str) -> list[Value]:
        if found := self._namesakes.in_namespace(namespace, name):
            return [*found]
        importer, dotted = namespace
        outer, _, last = dotted.removesuffix(".Companion").rpartition(".")
        # A type may inherit the name. Otherwise it is a further namespace, or a library's.
        owners = self._namesakes.in_namespace(Namespace(importer, outer), last)
        is_type = any(owner.definition.kind == "type" for owner in owners)
        # In C++, macros often open a namespace, so that the outline does not show it.
        if is_type or importer.family == "c":
            return []
        return [Namespace(importer, f"{dotted}.{name}".lstrip("."))]

    def imported(self, source: SourceFile, imported: Import) -> list[Value]:
        if source.family == "rust" and not imported.module:
            # `use name;` is of a module or a crate.
            imported = Import("name", imported.name)
        module = self._modules.find(source, imported.module)
        if module is source and source.family == "js":
            return self.inside(source, imported.name)
        if isinstance(module, SourceFile) and (module.family, imported.name) == ("js", "default"):
            return self.default(module) or self.of(module, imported.name)
        if module:
            return self.of(module, imported.name) if imported.name else [module]
        if imported.module in _COLLECTION_MODULES:
            return [Outside.BUILT_IN]
        if not self._modules.is_local(source, imported.module):
            return [Outside.LIBRARY]
        return [*self._namesakes.exported(source, imported.name)] if source.family in SCOPED else []

    def _through_wildcards(self, source: SourceFile, name: str) -> list[Value]:
        if source.family not in SCOPED and not self._namesakes.defining(name):
            return []
        passed_on: list[Value] = []
        for module in source.imports.wildcards:
            found = self._modules.find(source, module)
            if isinstance(found, Namespace):
                if symbols := self._namesakes.in_namespace(found, name):
                    return [*symbols]
            elif found and (values := self.of(found, name)):
                # What a module only imports may be private to it.
                if not isinstance(found, SourceFile) or found.named(name):
                    return values
                passed_on = passed_on or values
        return passed_on
