"""The names that a module has: its own, those that it imports and those that it passes on."""

from footnote.retrieval.codebase import SourceFile
from footnote.retrieval.resolve_imports import Module, Modules, Package
from footnote.retrieval.resolve_names import Namesakes
from footnote.retrieval.resolve_values import Memo, Outside, Value
from footnote.syntax.imports import Import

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
        own: list[Value] = [s for s in source.named(name) if not s.definition.scope]
        # Of Python's overloads, the last is the implementation.
        own = [*own[-1:], *own[:-1]] if source.family == "python" else own
        for imported in source.imports.names.get(name, ()):
            own += self._imported(source, imported)
        if not own and source.family == "go":
            own += self.of(Package(source, source.folder), name)
        if not own and source.family != "js":
            own += self._through_wildcards(source, name)
        return own

    def _of(self, module: Module, name: str) -> list[Value]:
        if isinstance(module, Package) and module.importer.family != "python":
            return [s for s in self._namesakes.in_package(module, name) if not s.definition.scope]
        if isinstance(module, Package) or module.family == "python":
            own = [] if isinstance(module, Package) else self.inside(module, name)
            inner = None if own else self._modules.submodule(module, name)
            return [inner] if inner else own
        if exports := module.imports.exports.get(name):
            values = [value for export in exports for value in self._imported(module, export)]
            return values or list(module.named(name))
        own = [symbol for symbol in module.named(name) if symbol.definition.parent < 0]
        return own or self._through_wildcards(module, name) or self.inside(module, name)

    def _imported(self, source: SourceFile, imported: Import) -> list[Value]:
        module = self._modules.find(source, imported.module)
        if module is source and source.family == "js":
            return self.inside(source, imported.name)
        if isinstance(module, SourceFile) and imported.name == "default":
            return self.default(module) or self.of(module, imported.name)
        if module:
            return self.of(module, imported.name) if imported.name else [module]
        if imported.module in _COLLECTION_MODULES:
            return [Outside.BUILT_IN]
        is_local = source.family == "js" and self._modules.is_local(imported.module)
        if is_local or imported.module.startswith("."):
            return list(self._namesakes.exported(source, imported.name))
        return [Outside.LIBRARY]

    def _through_wildcards(self, source: SourceFile, name: str) -> list[Value]:
        for module in source.imports.wildcards:
            found = self._modules.find(source, module)
            if found and (values := self.of(found, name)):
                return values
        return []
