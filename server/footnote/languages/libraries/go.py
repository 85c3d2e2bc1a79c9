"""Go's libraries: the modules that `go.mod` requires, in `vendor`, a folder or the module cache."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import platformdirs

from footnote.languages.libraries import Entry, Library, Locator, is_plain, parsed, real, text_of

_WORD = r'"?([^\s"=]+)"?'
_REQUIRED = re.compile(rf"{_WORD}\s+(v[\w.+-]+)")
_REPLACED = re.compile(rf'{_WORD}(?:\s+(v[\w.+-]+))?\s*=>\s*("[^"]+"|\S+)(?:\s+(v[\w.+-]+))?')


class _Go(Locator):
    manifests = ("go.mod",)
    defines = r"^(?:func (?:\([^()\n]*\) )?|type |var |const |\t(?=\w+(?:,| +[^:\s]|$)))"

    @cached_property
    def home(self) -> Path | None:
        return self.nearest("go.mod")

    @cached_property
    def _required(self) -> dict[str, str]:
        lines = parsed(self.home, _directives).get("require", ()) if self.home else ()
        return {m[1]: m[2] for m in map(_REQUIRED.match, lines) if m and is_plain(m[1])}

    @cached_property
    def _replaced(self) -> dict[str, tuple[str, str, Path]]:
        """The new module or folder, its version, and where that was said. `go.work` prevails."""
        found = {}
        for file in filter(None, (self.home, self.nearest("go.work"))):
            for m in map(_REPLACED.match, parsed(file, _directives).get("replace", ())):
                if m and m[2] in (None, self._required.get(m[1])):
                    found[m[1]] = m[3].strip('"'), m[4] or "", file.parent
        return found

    def called(self, path: str) -> Iterator[Entry]:
        path = _unescaped(path)
        names = {new: old for old, (new, version, _) in self._replaced.items() if version}
        names |= {module: module for module in (*self._required, *self._replaced)}
        holders = [name for name in names if f"{path}/".startswith(f"{name}/")]
        if (name := max(holders, key=len, default="")) and (found := self._library(names[name])):
            yield Entry(found, path[len(name) + 1 :])

    def imported(self, module: str, importer: Path, declared: bool) -> Iterator[Entry]:
        return self.called(module)

    def expected(self, module: str, importer: Path) -> str:
        return module if "." in module.partition("/")[0] else ""

    def checkouts(self) -> list[Library]:
        return [each for each in map(self._library, self._replaced) if each and each.is_checkout]

    def _library(self, module: str) -> Library | None:
        for top in (file.parent for file in (self.home, self.nearest("go.work")) if file):
            if (library := _vendored(top / "vendor", module)) and is_plain(module):
                return library
        name, version = module, self._required.get(module, "")
        if module in self._replaced:
            name, version, base = self._replaced[module]
            if not version:
                folder = real(base / name)
                declared = parsed(folder / "go.mod", _directives).get("module", [])
                is_it = [line.strip('"') for line in declared] == [module]
                return Library(module, "local", folder, is_checkout=True) if is_it else None
        place = re.sub("[A-Z]", lambda capital: f"!{capital[0].lower()}", f"{name}@{version}")
        folder = _cache() / place
        return Library(name, version, folder) if is_plain(place) and os.path.isdir(folder) else None

    @classmethod
    def holding(cls, file: Path) -> Library | None:
        for folder in file.parents:
            if folder.name == "vendor":
                names = (each.as_posix() for each in file.relative_to(folder).parents)
                return next(filter(None, (_vendored(folder, name) for name in names)), None)
            if "@v" in folder.name and folder.is_relative_to(cache := _cache()):
                place = _unescaped(folder.relative_to(cache).as_posix())
                name, _, version = place.rpartition("@")
                return Library(name, version, folder)
        return None


def _vendored(vendor: Path, module: str) -> Library | None:
    version, folder = parsed(vendor / "modules.txt", _listed).get(module), vendor / module
    is_there = version and os.path.isdir(folder) and real(folder) == folder
    return Library(module, version, folder) if version and is_there else None


def _listed(text: str) -> dict[str, str]:
    """The version of each vendored module, or of what replaces it."""
    rows = re.findall(r"(?m)^# (\S+) (v[\w.+-]+)( => \S+(?: (v[\w.+-]+))?)?$", text)
    return {name: (new or "local") if arrow else old for name, old, arrow, new in rows}


def _directives(text: str) -> dict[str, list[str]]:
    """What follows each verb, on its line or in its block."""
    found: dict[str, list[str]] = {}
    block = ""
    for line in (each.partition("//")[0].strip() for each in text.split("\n")):
        verb, rest = (block, line) if block else re.findall(r"(\w*)\s*(.*)", line)[0]
        if rest in ("(", ")"):
            block = verb if rest == "(" else ""
        elif rest:
            found.setdefault(verb, []).append(rest)
    return found


def _cache() -> Path:
    written = text_of(Path(platformdirs.user_config_dir("go", False, roaming=True), "env"))
    given = dict(re.findall(r"(?m)^(\w+)=(.*)", written)) | dict(os.environ)
    top = given.get("GOPATH", "").split(os.pathsep)[0] or os.path.expanduser("~/go")
    return real(Path(given.get("GOMODCACHE") or f"{top}/pkg/mod"))


def _unescaped(path: str) -> str:
    return re.sub("!([a-z])", lambda letter: letter[1].upper(), path)


LOCATOR = _Go
