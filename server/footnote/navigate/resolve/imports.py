"""Which files of the workspace an import names."""

import posixpath
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

from footnote.index.roles import Role
from footnote.index.segment import Segment
from footnote.navigate.codebase import Codebase, SourceFile, ancestors
from footnote.syntax.languages import LANGUAGES

MOST_CRATES = 500

_JS_FILES = LANGUAGES["javascript"].modules
_PYTHON_FILES = LANGUAGES["python"].modules
_RUST_FILES = LANGUAGES["rust"].modules
_RUST_ROOTS = ("/lib.rs", "/main.rs")
_JS_ALIAS = re.compile(r"[@~#$]\w*/|#")
_CRATE = re.compile(r'^name ?= ?"([\w-]+)"', re.MULTILINE)
_GO_MODULE = re.compile(r"^module\s+\"?([^\s\"]+)", re.MULTILINE)
# The stems of files that stand for their folder.
_FOLDER_FILES = ("__init__", "index", "init")

# Each segment's files by their stem and by their folder's name.
_BY_NAME: WeakKeyDictionary[Segment, dict[str, list[int]]] = WeakKeyDictionary()


class Package(NamedTuple):
    """A Go package or a Python folder, as seen from the file or `go.mod` that leads to it."""

    importer: SourceFile
    folder: str


class Namespace(NamedTuple):
    """A dotted name that files declare themselves part of, as in Java. It may be a library's."""

    importer: SourceFile
    name: str


Module = SourceFile | Package | Namespace


class Modules:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase = codebase
        self.find = cache(self._find)
        self._crates = cache(self._find_crates)

    def _find(self, source: SourceFile, module: str) -> Module | None:
        """None for a module outside the workspace."""
        if source.language not in LANGUAGES:
            return None
        endings = LANGUAGES[source.language].modules
        if not module and endings:
            return source
        if source.family == "python":
            return self._python(source, module)
        if source.family == "js":
            return self._javascript(source, module)
        if source.family == "go":
            return self._go(source, module)
        if source.family == "rust":
            return self._rust(source, module)
        if not endings and not module.endswith(".php"):
            return Namespace(source, module.strip("."))
        endings, path = endings or ("",), module.lstrip("/")
        if "" not in endings:
            path = path.replace(".", "/")
        elif beside := self._first(source, posixpath.join(source.folder, path), endings):
            return beside
        found = self._ending_with(source, path, endings)
        return next((file for file in found if file is not source), None)

    def submodule(self, package: SourceFile | Package, name: str) -> Module | None:
        """What `package.name` is in Python, if it is a file or a folder."""
        if isinstance(package, Package):
            return self._python_at(package.importer, posixpath.join(package.folder, name))
        if posixpath.basename(package.path).startswith("__init__."):
            return self._python_at(package, posixpath.join(package.folder, name))
        return None

    def is_local(self, source: SourceFile, module: str) -> bool:
        """Whether an import that was not found may still be of the workspace's code."""
        if source.family == "rust":
            first = module.partition(".")[0]
            is_known = first in ("crate", "super", "self") or first in source.imports.names
            return is_known or bool(source.named(first) or self.find(source, first))
        if source.family in ("lua", "zig"):
            # Their build files can give any file any name.
            return module != "std"
        if source.family != "js":
            return module.startswith(".")
        if module.startswith((".", "@/", "~", "#", "$")):
            return True
        names = module.split("/")
        package = names[1] if module.startswith("@") and names[1:] else names[0]
        folders = (found.folder.split("/") for found in self._manifests("package.json"))
        return any(folder[-1] == package for folder in folders)

    def _python(self, source: SourceFile, module: str) -> Module | None:
        name = module.lstrip(".")
        path = name.replace(".", "/")
        if dots := len(module) - len(name):
            return self._python_at(
                source, posixpath.join(source.folder, *[".."] * (dots - 1), path)
            )
        if name.partition(".")[0] in sys.stdlib_module_names:
            return None
        for found in self._ending_with(source, path, _PYTHON_FILES):
            # Inside a package, the file would need that package's name in front.
            above = found.path[: found.path.rindex(path)]
            if not above or not self._codebase.at(found.root, f"{above}__init__.py"):
                return found
        folders = (posixpath.join(folder, path) for folder in (*ancestors(source.folder), "src"))
        return next(filter(None, (self._folder(source, folder) for folder in folders)), None)

    def _python_at(self, source: SourceFile, path: str) -> Module | None:
        return self._first(source, path.rstrip("/"), _PYTHON_FILES) or self._folder(source, path)

    def _javascript(self, source: SourceFile, module: str) -> Module | None:
        # TypeScript names a module by the file that it will be compiled to.
        stem, ending = posixpath.splitext(module)
        path = stem if ending in _JS_FILES else module
        if module.startswith("."):
            return self._first(source, posixpath.join(source.folder, path), _JS_FILES)
        paths = [path] if "/" in path else []
        if alias := _JS_ALIAS.match(path):
            paths.append(path[alias.end() :])
        if self.is_local(source, module):
            # A package of the same repository, by the usual places of its entry point.
            package, _, inner = (paths[-1] if alias else path).partition("/")
            paths += [f"{package}/{folder}{inner}".rstrip("/") for folder in ("src/", "lib/", "")]
        elif alias:
            paths = [path for path in paths if "/" in path]
        found = (file for path in paths for file in self._ending_with(source, path, _JS_FILES))
        return next(found, None)

    def _go(self, source: SourceFile, module: str) -> Module | None:
        for manifest in self._manifests("go.mod"):
            name = _GO_MODULE.search(manifest.document.text)
            if name and f"{module}/".startswith(f"{name[1]}/"):
                folder = posixpath.join(manifest.folder, module[len(name[1]) + 1 :])
                if package := self._folder(manifest, folder):
                    return package
        # With no `go.mod` in the workspace, the end of the import path may still name a folder.
        names = module.split("/")
        if "." not in names[0] or any(self._codebase.at(source.root, p) for p in _go_mods(source)):
            return None
        folders = ("/".join(names[first:]) for first in range(1, len(names)))
        return next(filter(None, (self._folder(source, folder) for folder in folders)), None)

    def _rust(self, source: SourceFile, module: str) -> Module | None:
        first, *rest = module.lstrip(".").split(".")
        found: SourceFile | None
        if first == "crate":
            roots = (self._first(source, f, _RUST_ROOTS) for f in ancestors(source.folder))
            found = next(filter(None, roots), source)
        else:
            found = self._rust_step(source, first) or self._crates().get(first)
        for name in rest:
            found = found and self._rust_step(found, name)
        return found

    def _rust_step(self, module: SourceFile, name: str) -> SourceFile | None:
        is_root = f"/{module.path}".endswith(("/mod.rs", *_RUST_ROOTS))
        folder = module.folder if is_root else module.path.removesuffix(".rs")
        if name == "super":
            return self._first(module, posixpath.dirname(folder), (*_RUST_FILES, *_RUST_ROOTS))
        if name == "self":
            return module
        # A test or an example is a root too, with its modules beside it.
        folders = [folder] if module.role == Role.SOURCE else [folder, module.folder]
        found = (self._first(module, posixpath.join(f, name), _RUST_FILES) for f in folders)
        return next((file for file in found if file and file is not module), None)

    def _find_crates(self) -> dict[str, SourceFile | None]:
        """The root of each library, by the name in its manifest."""
        return {
            name[1].replace("-", "_"): self._first(manifest, manifest.folder, ("/src/lib.rs",))
            for manifest in islice(self._manifests("Cargo.toml"), MOST_CRATES)
            if (name := _CRATE.search(manifest.document.text))
        }

    def _first(self, source: SourceFile, path: str, endings: tuple[str, ...]) -> SourceFile | None:
        paths = (posixpath.normpath((path or ".") + ending) for ending in endings)
        return next(filter(None, (self._codebase.at(source.root, p) for p in paths)), None)

    def _folder(self, source: SourceFile, path: str) -> Package | None:
        path = posixpath.normpath(path).removesuffix(".")
        parts = (part for part in self._codebase.snapshot.parts if part.root == source.root)
        return Package(source, path) if any(path in p.segment.folders for p in parts) else None

    def _ending_with(
        self, source: SourceFile, path: str, endings: tuple[str, ...]
    ) -> Iterator[SourceFile]:
        """The files whose path ends so, nearest first."""
        tails = tuple(f"/{path}{ending}" for ending in endings)
        rows = self._codebase.paths(self._numbers(file_stem(path)))
        numbers = [number for number, _, found in rows if f"/{found}".endswith(tails)]
        return self._codebase.nearest(numbers, source)

    def _manifests(self, name: str) -> Iterator[SourceFile]:
        rows = self._codebase.paths(self._numbers(file_stem(name)))
        return (self._codebase.source(n) for n, _, path in rows if posixpath.basename(path) == name)

    def _numbers(self, name: str) -> list[int]:
        snapshot = self._codebase.snapshot
        numbers = (
            part.first_file + number
            for part in snapshot.parts
            for number in _files_by_name(part.segment).get(name, ())
        )
        return [number for number in numbers if snapshot.live_files[number]]


def _go_mods(source: SourceFile) -> list[str]:
    return [posixpath.join(folder, "go.mod") for folder in ancestors(source.folder)]


def file_stem(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0]


def _files_by_name(segment: Segment) -> dict[str, list[int]]:
    if (found := _BY_NAME.get(segment)) is None:
        found = defaultdict(list)
        for number, path in enumerate(segment.paths):
            found[stem := file_stem(path)].append(number)
            if stem in _FOLDER_FILES and (outer := file_stem(path.rpartition("/")[0])) != stem:
                found[outer].append(number)
        _BY_NAME[segment] = found
    return found
