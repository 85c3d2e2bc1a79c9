"""Rust's libraries: the crates that `Cargo.lock` names, in Cargo's copy of a registry."""

import os
import posixpath
import re
import tomllib
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from footnote.languages.libraries import Entry, Library, Locator, configured, names_in, parsed, real

_FOLDER = re.compile(r"([\w-]+?)-(\d+\.\d+\.\d+[\w.+-]*)")
_FIELD = re.compile(r'(?m)^(name|version) = "(\w[\w.+-]*)"')


class _Locked(NamedTuple):
    name: str
    version: str
    # Else it is the project's own.
    has_source: bool
    # Each one's name, and its version where there are several.
    needs: list[tuple[str, str]]


class _Manifest(NamedTuple):
    name: str
    root: str
    # The name in code of each dependency, and its name in the registry.
    needs: dict[str, str]


class _Cargo(Locator):
    manifests = ("Cargo.toml",)
    defines = r"\b(?:fn|struct|enum|trait|type|union|const|static|mod|macro_rules!) "

    @cached_property
    def home(self) -> Path | None:
        return self.nearest("Cargo.lock")

    @cached_property
    def _locked(self) -> dict[str, list[_Locked]]:
        return parsed(self.home, _lock) if self.home else {}

    def called(self, path: str) -> Iterator[Entry]:
        name, _, inner = path.partition("/")
        libraries = map(_unpacked, self._locked.get(_plain(name), ()))
        return (Entry(library, inner) for library in libraries if library)

    def imported(self, module: str, importer: Path, declared: bool) -> Iterator[Entry]:
        first, *rest = module.lstrip(".").split(".")
        for library in filter(None, map(_unpacked, self._needed(first, importer))):
            root = parsed(library.folder / "Cargo.toml", _manifest).root
            path = posixpath.join(posixpath.dirname(root), *rest)
            for inner in (f"{path}.rs", f"{path}/mod.rs") if rest else (root,):
                yield Entry(library, inner)

    def expected(self, module: str, importer: Path) -> str:
        first = module.lstrip(".").partition(".")[0]
        return self._manifest_of(importer).needs.get(first, "")

    def _needed(self, name: str, importer: Path) -> list[_Locked]:
        """The version that the importer's own crate was locked to."""
        manifest, own = self._manifest_of(importer), self.holding(importer)
        name = _plain(manifest.needs.get(name, name))
        users = self._locked.get(_plain(own.name if own else manifest.name), [])
        users = [u for u in users if (u.version == own.version if own else not u.has_source)]
        needs = [need for user in users for need in user.needs if _plain(need[0]) == name]
        versions = {version for _, version in needs} if users else {""}
        return [each for each in self._locked.get(name, ()) if versions & {"", each.version}]

    def _manifest_of(self, file: Path) -> _Manifest:
        own = Locator(file.parent).nearest("Cargo.toml")
        manifest = parsed(own, _manifest) if own else _manifest("")
        if not self.home or self.holding(file):
            return manifest
        # A workspace may give a crate another name for all its members.
        shared = parsed(self.home.with_name("Cargo.toml"), _manifest).needs
        renamed = {name: shared[name] for name in manifest.needs if name in shared}
        return manifest._replace(needs=manifest.needs | renamed)

    @classmethod
    def holding(cls, file: Path) -> Library | None:
        for folder in file.parents:
            if folder.parts[-4:-2] == ("registry", "src") and (m := _FOLDER.fullmatch(folder.name)):
                return Library(m[1], m[2], folder)
        return None


def _unpacked(crate: _Locked) -> Library | None:
    store, name = real(configured("CARGO_HOME", ".cargo")) / "registry/src", "-".join(crate[:2])
    for registry in reversed(names_in(store)) if crate.has_source else ():
        if os.path.isdir(folder := store / registry / name):
            return Library(crate.name, crate.version, folder)
    return None


def _lock(text: str) -> dict[str, list[_Locked]]:
    """Cargo writes it in one way, which patterns read many times faster than `tomllib`."""
    found: dict[str, list[_Locked]] = {}
    for block in text.split("[[package]]")[1:]:
        if len(fields := dict(_FIELD.findall(block)[:2])) == 2:
            listed = "".join(re.findall(r"dependencies = \[([^\]]*)", block))
            needs = re.findall(r'"([\w-]+) ?([\w.+-]*)[^"]*"', listed)
            crate = _Locked(fields["name"], fields["version"], "\nsource = " in block, needs)
            found.setdefault(_plain(crate.name), []).append(crate)
    return found


def _manifest(text: str) -> _Manifest:
    try:
        top = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError):
        top = {}
    holders = [top, _table(top, "workspace"), *_table(top, "target").values()]
    kinds = ("dependencies", "dev-dependencies", "build-dependencies")
    tables = [_table(holder, kind) for holder in holders for kind in kinds]
    needs = {_plain(k): str(_table(t, k).get("package", k)) for t in tables for k in t}
    root = posixpath.normpath(str(_table(top, "lib").get("path", "src/lib.rs")))
    return _Manifest(str(_table(top, "package").get("name", "")), root, needs)


def _table(holder: object, key: str) -> dict[str, Any]:
    value = holder.get(key) if isinstance(holder, dict) else None
    return value if isinstance(value, dict) else {}


def _plain(name: str) -> str:
    return name.replace("-", "_")


LOCATOR = _Cargo
