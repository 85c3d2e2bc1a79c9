"""The names that a module has: its own, those that it imports and those that it passes on."""

from footnote.languages.modules import Namespace, Package
from footnote.navigate.codebase import SourceFile
from footnote.navigate.resolve.imports import Module, Modules
from footnote.navigate.resolve.names import Namesakes, is_extension
from footnote.navigate.resolve.values import Memo, Outside, Value
from footnote.syntax.outline import Import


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
        if not module.naming.has_exports:
            return []
        if module.component:
            return [module.component]
        return self.of(module, "default") or self.of(module, "exports")

    def _inside(self, source: SourceFile, name: str) -> list[Value]:
        naming = source.naming
        if naming.is_linked:
            imports = source.imports.names.get(name, ())
            return [value for imported in imports for value in self.imported(source, imported)]
        # `impl Trait for Name` does not define the name.
        own: list[Value] = [
            s
            for s in source.named(name)
            if not (s.definition.scope or is_extension(s) or s == source.component) and s.is_bound
        ]
        if own and not naming.is_scoped:
            return own
        # Of Python's overloads, the last is the implementation.
        if len({s.definition.kind for s in source.named(name)}) == 1:
            own = [*own[-1:], *own[:-1]]
        for imported in source.imports.names.get(name, ()):
            own += self.imported(source, imported)
        if not own and naming.module_tree:
            own += filter(None, [self._modules.find(source, name)])
        if not own and naming.shares_folder:
            own += self.of(Package(source, source.folder), name)
        if not own and not naming.has_exports and name not in source.imports.names:
            own += self._through_wildcards(source, name)
        return own

    def _of(self, module: Module, name: str) -> list[Value]:
        if isinstance(module, Namespace):
            return self._in_namespace(module, name)
        source = module.importer if isinstance(module, Package) else module
        if source.naming.has_submodules:
            own = [] if isinstance(module, Package) else self.inside(module, name)
            inner = None if own else self._modules.rules(source).submodule(module, name)
            return [inner] if inner else own
        if isinstance(module, Package):
            return [s for s in self._namesakes.in_package(module, name) if not s.definition.scope]
        if exports := module.imports.exports.get(name):
            values = [value for export in exports for value in self.imported(module, export)]
            return values or list(module.named(name))
        own = [s for s in module.named(name) if s.definition.parent < 0 and not is_extension(s)]
        if not own and module.naming.has_exports:
            return self._through_wildcards(module, name) or self.inside(module, name)
        if not own and module.naming.exports_methods:
            own = [s for s in module.named(name) if s.definition.kind == "function"]
        return [*own] or self.inside(module, name)

    def _in_namespace(self, namespace: Namespace[SourceFile], name: str) -> list[Value]:
        if found := self._namesakes.in_namespace(namespace, name):
            return [*found]
        importer, dotted = namespace
        outer, _, last = dotted.removesuffix(".Companion").rpartition(".")
        # A type may inherit the name. Otherwise it is a further namespace, or a library's.
        owners = self._namesakes.in_namespace(Namespace(importer, outer), last)
        is_type = any(owner.definition.kind == "type" for owner in owners)
        # In C++, macros often open a namespace, so that the outline does not show it.
        if is_type or importer.naming.is_linked:
            return []
        return [Namespace(importer, f"{dotted}.{name}".lstrip("."))]

    def imported(self, source: SourceFile, imported: Import) -> list[Value]:
        if source.naming.is_linked:
            return self._used(Namespace(source, imported.module.strip(".")), imported.name)
        if source.naming.module_tree and not imported.module:
            # `use name;` is of a module or a crate.
            imported = Import("name", imported.name)
        module = self._modules.find(source, imported.module)
        return self._through(source, imported.module, self._taken(source, imported, module))

    def _used(self, namespace: Namespace[SourceFile], name: str) -> list[Value]:
        """What `using a::b` or `namespace c = a::b` names."""
        importer, outer = namespace
        if self._namesakes.is_namespace(importer, name):
            return [Namespace(importer, f"{outer}.{name}".lstrip("."))]
        if found := self._namesakes.in_namespace(namespace, name):
            return [*found]
        is_own = not outer or self._namesakes.defining(outer.rpartition(".")[2])
        return [] if is_own and outer != "std" else [Outside.LIBRARY]

    def _through(self, source: SourceFile, module: str, values: list[Value]) -> list[Value]:
        return self._once.guess(values) if (source, module) in self._modules.guessed else values

    def _taken(self, source: SourceFile, imported: Import, module: Module | None) -> list[Value]:
        if module is source and source.naming.has_exports:
            return self.inside(source, imported.name)
        if isinstance(module, SourceFile) and imported.name == "default":
            return self.default(module) or self.of(module, imported.name)
        if module:
            return self.of(module, imported.name) if imported.name else [module]
        if imported.module in source.naming.built_in:
            return [Outside.BUILT_IN]
        if not self._modules.rules(source).is_local(source, imported.module):
            return [Outside.LIBRARY]
        is_named = source.naming.is_scoped and imported.name != "default"
        return self._once.guess(self._namesakes.exported(source, imported.name) if is_named else ())

    def _through_wildcards(self, source: SourceFile, name: str) -> list[Value]:
        if not source.naming.is_scoped and not self._namesakes.may_exist(name):
            return []
        passed_on: list[Value] = []
        for module in source.imports.wildcards:
            found = self._modules.find(source, module)
            if isinstance(found, Namespace):
                if symbols := self._namesakes.in_namespace(found, name):
                    return [*symbols]
            elif found and (values := self._through(source, module, self.of(found, name))):
                # What a module only imports may be private to it.
                if not isinstance(found, SourceFile) or found.named(name):
                    return values
                passed_on = passed_on or values
        return passed_on
