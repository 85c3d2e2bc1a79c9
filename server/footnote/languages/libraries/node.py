"""JavaScript's and TypeScript's libraries: those in `node_modules`, as npm and pnpm lay it out."""

import json
import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from footnote.languages.libraries import Entry, Library, Locator, is_plain, names_in, parsed, real

MODULES = "node_modules"
_BUILT_IN = """
    assert async_hooks buffer child_process cluster console constants crypto dgram
    diagnostics_channel dns domain events fs http http2 https inspector module net os path
    perf_hooks process punycode querystring readline repl stream string_decoder timers tls tty url
    util v8 vm wasi worker_threads zlib
"""
_SPECIFIER = re.compile(r"((?:@[\w.-]+/)?\w[\w.-]*)(?:/(.*))?")
_CODE = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx")
_TYPES = (".d.ts", ".d.mts", ".d.cts")
_BUILT = re.compile(r"(?:\.d)?\.([cm]?)[jt]s$")
_CONDITIONS = ("import", "module", "node", "require", "development", "default")
_FIELDS = ("name", "version", "main", "module", "types", "typings", "exports", "imports")


class _Node(Locator):
    manifests = ("package.json",)
    defines = (
        r"(?:\b(?:function\*?|class|interface|type|enum|const|let|var|async|get|static) "
        r"|^[ \t]*(?=[\w$]+ ?[(<:])|\.(?=[\w$]+ = ))"
    )
    declarations = _TYPES

    @cached_property
    def home(self) -> Path | None:
        return self.nearest(MODULES)

    def called(self, path: str) -> Iterator[Entry]:
        if not (named := _SPECIFIER.fullmatch(path)):
            return
        name, inner = named[1], named[2] or ""
        yield from (Entry(library, inner) for library in _visible(name, self.folders))
        # What only other libraries depend on lies deeper.
        for modules in (folder / MODULES for folder in self.folders):
            store, start = modules / ".pnpm", name.replace("/", "+") + "@"
            holders = [store / each for each in names_in(store) if each.startswith(start)]
            nested = parsed(modules / ".package-lock.json", _nested).get(name, ())
            holders += [modules.parent / each for each in nested]
            yield from (Entry(library, inner) for library in _visible(name, holders))

    def imported(self, module: str, importer: Path, declared: bool) -> Iterator[Entry]:
        own = self.holding(importer)
        if own and module.startswith("."):
            folder = importer.parent.relative_to(own.folder).as_posix()
            yield from _files(own, posixpath.join(folder, module), declared)
        elif own and module.startswith("#"):
            for target in _mapped(_manifest(own.folder).get("imports"), module, declared):
                yield from _files(own, target, declared)
        elif (named := _SPECIFIER.fullmatch(module)) and named[1] not in _BUILT_IN.split():
            types = "@types/" + named[1].removeprefix("@").replace("/", "__")
            for name in (named[1], types) if declared else (named[1],):
                if library := next(_visible(name, importer.parents), None):
                    yield from _entries(library, named[2] or "", declared)

    def expected(self, module: str, importer: Path) -> str:
        named = _SPECIFIER.fullmatch(module)
        return named[1] if named and named[1] not in _BUILT_IN.split() else ""

    def implementations(self, inner: str) -> list[str]:
        return [_BUILT.sub(ending, inner) for ending in (r".\1js", *_CODE)]

    def implementers(self, library: Library) -> Iterator[Entry]:
        if not library.name.startswith("@types/"):
            return iter([Entry(library, "")])
        return self.called(re.sub(r"(.+)__", r"@\1/", library.name.removeprefix("@types/")))

    @classmethod
    def holding(cls, file: Path) -> Library | None:
        for folder in file.parents:
            if _is_installed(folder):
                name = folder.as_posix().rpartition(f"/{MODULES}/")[2]
                return _library(folder, name)
        return None


def _visible(name: str, folders: Iterable[Path]) -> Iterator[Library]:
    places = (folder / MODULES / name for folder in folders)
    return filter(None, (_library(real(p), name) for p in places if os.path.isdir(p)))


def _library(folder: Path, name: str) -> Library | None:
    manifest, is_installed = _manifest(folder), _is_installed(folder)
    # A link, as to a package of the same workspace, counts if it leads to that very package.
    if not manifest or not (is_installed or manifest.get("name") == name):
        return None
    version = re.fullmatch(r"\d[\w.+-]*", str(manifest.get("version")))
    return Library(name, version[0] if version else "", folder, is_checkout=not is_installed)


def _is_installed(folder: Path) -> bool:
    above = folder.parent.parent if folder.parent.name.startswith("@") else folder.parent
    return above.name == MODULES and not folder.name.startswith(("@", "."))


def _entries(library: Library, inner: str, declared: bool) -> Iterator[Entry]:
    manifest = _manifest(library.folder)
    targets = list(_mapped(manifest.get("exports"), f"./{inner}".removesuffix("/"), declared))
    own = _manifest(library.folder / inner) if is_plain(inner) else {} if inner else manifest
    fields = ("types", "typings", "main") if declared else ("module", "main")
    targets += [posixpath.join(inner, own[f]) for f in fields if isinstance(own.get(f), str)]
    for target in (*targets, inner):
        yield from _files(library, target, declared)


def _mapped(table: object, key: str, declared: bool) -> Iterator[str]:
    """The targets that `exports` or `imports` has for a key."""
    if not (isinstance(table, dict) and any(each[:1] in ".#" for each in table)):
        table = {".": table}
    if key in table:
        yield from _targets(table[key], declared)
        return
    for pattern in sorted(table, key=lambda each: (-each.find("*"), -len(each))):
        start, star, end = pattern.partition("*")
        if star and key.startswith(start) and key.endswith(end):
            middle = key[len(start) : len(key) - len(end)]
            yield from (each.replace("*", middle) for each in _targets(table[pattern], declared))
            return


def _targets(value: object, declared: bool, depth: int = 0) -> Iterator[str]:
    if isinstance(value, dict):
        conditions = ("types",) * declared + _CONDITIONS
        value = [value[condition] for condition in conditions if condition in value]
    if isinstance(value, str):
        yield value
    elif isinstance(value, list) and depth < 8:
        yield from (each for inner in value for each in _targets(inner, declared, depth + 1))


def _files(library: Library, path: str, declared: bool) -> Iterator[Entry]:
    endings = (*_TYPES, ".ts", ".tsx") if declared else _CODE
    paths = [_BUILT.sub(r".d.\1ts", path) if declared else path]
    paths += [stem + e for stem in (_BUILT.sub("", path), f"{path or '.'}/index") for e in endings]
    for inner in map(posixpath.normpath, paths):
        is_wanted = inner.endswith(endings) and (declared or not inner.endswith(_TYPES))
        if is_wanted and is_plain(inner) and os.path.isfile(library.folder / inner):
            yield Entry(library, inner)


def _manifest(folder: Path) -> dict[str, Any]:
    return parsed(folder / "package.json", _fields)


def _fields(text: str) -> dict[str, Any]:
    try:
        table = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return {key: table[key] for key in _FIELDS if key in table} if isinstance(table, dict) else {}


def _nested(text: str) -> dict[str, list[str]]:
    """From npm's record of what it installed: the libraries that hold a copy of each name."""
    holders: dict[str, list[str]] = {}
    for holder, name in re.findall(rf'"([^"\n]+)/{MODULES}/([^"\n]+)": \{{', text):
        holders.setdefault(name, []).extend([holder] * is_plain(holder))
    return holders


LOCATOR = _Node
