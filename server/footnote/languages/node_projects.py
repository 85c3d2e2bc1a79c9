"""Where `tsconfig.json`, `jsconfig.json` and `package.json` say that a module is."""

import json
import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any, Generic

from footnote.languages.modules import F, Project, ancestors

MOST_CONFIGS = 50
MOST_DEPTH = 8

_STRING = r'("(?>[^"\\\n]++|\\.)*+"?)'
_COMMENT = _STRING + r"|//.*+|/\*[\s\S]*?(?:\*/|\Z)"
_LAST_COMMA = _STRING + r"|,(?=\s*+[\]}])"
_OWN_FOLDER = "${configDir}"
# The name in each version of a manifest, so that a large repository's are read only once.
_NAMES: dict[bytes, object] = {}

Json = dict[str, Any]
# Each setting's value, and the folder of the file that gives it.
Settings = dict[str, tuple[Any, str]]


@dataclass
class Config:
    """A `tsconfig.json` with all that it extends."""

    folder: str
    settings: Settings
    references: list[str]

    @property
    def aliases(self) -> Json:
        return _table(self.settings.get("paths", (None,))[0])

    def places(self, module: str) -> list[str]:
        """The paths to try, in order."""
        base = self._paths("baseUrl")[:1]
        targets = _mapped(self.aliases, module)
        home = base[0] if base else self.settings["paths"][1] if targets else ""
        return [*(self._path(home, t) for t in targets), *(_joined(b, module) for b in base)]

    def maps(self, module: str) -> bool:
        return bool(_mapped(self.aliases, module))

    def includes(self, path: str) -> bool:
        if path in self._paths("files"):
            return True
        is_listed = "files" in self.settings or "include" in self.settings
        included = self._paths("include") if is_listed else [self.folder]
        return _holds(included, path) and not _holds(self._paths("exclude"), path)

    def _paths(self, setting: str) -> list[str]:
        value, home = self.settings.get(setting, (None, ""))
        return [self._path(home, path) for path in _strings(value)]

    def _path(self, home: str, path: str) -> str:
        if path.startswith(_OWN_FOLDER):
            return _joined(self.folder, f".{path.removeprefix(_OWN_FOLDER)}")
        return _joined(home, path)


class Projects(Generic[F]):
    """The settings that hold for one file."""

    def __init__(self, project: Project[F], source: F, shared: dict[object, Any]) -> None:
        """`shared` keeps what was read, for the other files of a request."""
        self._project, self._source, self._shared = project, source, shared

    @cached_property
    def config(self) -> tuple[Config | None, bool]:
        """The nearest that includes the file, itself or by a reference, and whether any does."""
        nearest = None
        for folder in ancestors(self._source.folder):
            paths = [_joined(folder, name) for name in ("tsconfig.json", "jsconfig.json")]
            for number, path in enumerate(paths):
                if number < MOST_CONFIGS and self._json(path) is not None:
                    config = self._config(path)
                    if config.includes(self._source.path):
                        return config, True
                    nearest = nearest or (config if config.aliases else None)
                    paths += [other for other in config.references if other not in paths]
        return nearest, False

    @cached_property
    def manifest(self) -> tuple[str, Json]:
        """The folder and the settings of the package that the file is in."""
        found = (
            (f, self._json(_joined(f, "package.json"))) for f in ancestors(self._source.folder)
        )
        return next(((folder, data) for folder, data in found if data is not None), ("", {}))

    def names(self) -> list[str]:
        """The aliases without a `*`, and the name of the file's package."""
        config, manifest = self.config[0], self.manifest[1]
        names = (*(config.aliases if config else ()), *_table(manifest.get("imports")))
        return [name for name in (*names, *_strings(manifest.get("name"))) if "*" not in name]

    def private(self, module: str) -> list[str]:
        """What `imports` gives for a `#name`: paths from the package's folder, or other modules."""
        return _mapped(_table(self.manifest[1].get("imports")), module)

    def entries(self, module: str) -> list[tuple[str, list[str]]]:
        """The folder of each package of the workspace that has this module, and its paths there."""
        name, inner = _split_package(module)
        found = []
        for folder, manifest in self._packages(name):
            if exports := manifest.get("exports"):
                has_paths = any(key.startswith(".") for key in _table(exports))
                paths = _mapped(exports if has_paths else {".": exports}, f"./{inner}".rstrip("/"))
            else:
                fields = (manifest.get(field) for field in ("source", "module", "main", "types"))
                paths = [inner] if inner else _strings(list(fields))[:1] or ["index"]
            found.append((folder, paths))
        return found

    def _packages(self, name: str) -> list[tuple[str, Json]]:
        if self.manifest[1].get("name") == name:
            return [self.manifest]
        if "packages" not in self._shared:
            self._shared["packages"] = [(_name(m), m) for m in self._project.called("package.json")]
        manifests = (m for called, m in self._shared["packages"] if called == name)
        near = (m for m in manifests if m.root == self._source.root)
        return [(m.folder, self._json(m.path) or {}) for m in near]

    def _config(self, path: str) -> Config:
        folder, data = posixpath.dirname(path), self._json(path) or {}
        references = _strings(data.get("references"))
        files = [r if r.endswith(".json") else f"{r}/tsconfig.json" for r in references]
        return Config(folder, self._settings(path), [_joined(folder, file) for file in files])

    def _settings(self, path: str, depth: int = MOST_DEPTH) -> Settings:
        if (key := ("settings", self._source.root, path)) not in self._shared:
            # It is there from the start, so that a circle ends.
            settings: Settings = self._shared.setdefault(key, {})
            folder, data = posixpath.dirname(path), self._json(path) or {}
            for name in _strings(data.get("extends"))[:MOST_CONFIGS] if depth else ():
                if base := next((p for p in self._bases(folder, name) if self._json(p)), None):
                    settings.update(self._settings(base, depth - 1))
            own = data | _table(data.get("compilerOptions"))
            settings.update((name, (value, folder)) for name, value in own.items())
        found: Settings = self._shared[key]
        return found

    def _bases(self, folder: str, name: str) -> Iterator[str]:
        """The files that `extends` may mean."""
        if name.startswith("."):
            yield from (_joined(folder, name + ending) for ending in ("", ".json"))
            return
        package, inner = _split_package(name)
        installed = [_joined(above, f"node_modules/{package}") for above in ancestors(folder)]
        own = self.entries(name)
        yield from (_joined(home, p) for home, paths in own for p in paths if p.endswith(".json"))
        for home in (*(home for home, _ in own), *installed):
            manifest = self._json(_joined(home, "package.json")) or {}
            names = [inner, f"{inner}.json"] if inner else _strings(manifest.get("tsconfig"))
            yield from (_joined(home, n) for n in (*names, _joined(inner, "tsconfig.json")))

    def _json(self, path: str) -> Json | None:
        if (key := (self._source.root, path)) not in self._shared:
            text = self._project.read(self._source, path)
            self._shared[key] = None if text is None else _parsed(text)
        found: Json | None = self._shared[key]
        return found


def _split_package(module: str) -> tuple[str, str]:
    """`@a/b` and `c/d`, of `@a/b/c/d`."""
    names, count = module.split("/"), 1 + module.startswith("@")
    return "/".join(names[:count]), "/".join(names[count:])


def _name(manifest: F) -> object:
    if manifest.digest not in _NAMES and manifest.text:
        _NAMES[manifest.digest] = _parsed(manifest.text).get("name")
    return _NAMES.get(manifest.digest)


def _parsed(text: str) -> Json:
    """Comments and trailing commas are allowed. A broken file says nothing."""
    for pattern in (_COMMENT, _LAST_COMMA):
        text = re.sub(pattern, r"\1", text)
    try:
        return _table(json.loads(text))
    except (ValueError, RecursionError):
        return {}


def _table(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def _strings(value: object, depth: int = MOST_DEPTH) -> list[str]:
    """All that a setting holds, in order: alternatives, and the value for each condition."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list) and depth:
        return [text for item in value for text in _strings(item, depth - 1)]
    return [value] if isinstance(value, str) else []


def _mapped(table: Mapping[str, object], name: str) -> list[str]:
    """The targets of the key that is this name, or else of the longest that fits before a `*`."""
    if name in table:
        return _strings(table[name])
    for key in sorted(table, key=lambda key: (key.find("*"), len(key)), reverse=True):
        start, star, end = key.partition("*")
        if star and name.startswith(start) and name[len(start) :].endswith(end):
            middle = name[len(start) :].removesuffix(end)
            return [target.replace("*", middle) for target in _strings(table[key])]
    return []


def _joined(folder: str, path: str) -> str:
    joined = posixpath.normpath(posixpath.join(folder, path.replace("\\", "/")))
    return "" if joined == "." else joined


def _holds(patterns: list[str], path: str) -> bool:
    return any(not glob or _matches(glob.split("/"), path.split("/")) for glob in patterns)


def _matches(pattern: list[str], names: list[str]) -> bool:
    """Whether the pattern fits the path, or a folder above it."""
    starts = {0}
    for part in pattern:
        if part == "**":
            starts = set(range(min(starts, default=len(names)), len(names)))
        else:
            # Brackets are plain in these patterns, as in `pages/[id]`.
            glob = part.replace("[", "[[]")
            starts = {n + 1 for n in starts if n < len(names) and fnmatchcase(names[n], glob)}
    return bool(starts)
