"""Python's libraries: those of the project's environment, and its standard library."""

import os
import re
import sys
from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path

from footnote.languages.libraries import (
    Entry,
    Library,
    Locator,
    names_in,
    parsed,
    real,
    stamp,
    text_of,
)
from footnote.languages.libraries.environments import (
    SITES,
    environment_of,
    search_path,
    standard_library,
)
from footnote.languages.modules import ancestors

_MODULE_ENDINGS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi", "")
_MAPPED = re.compile(r"""['"]([\w.]+)['"]: ['"]([^'"\n]+)['"]""")


class _Python(Locator):
    manifests = ("pyproject.toml", "setup.py", "requirements.txt", "Pipfile", "environment.yml")
    defines = r"(?:\b(?:def|class|type) |^)"
    declarations = (".pyi",)
    _has_stubs = False

    @cached_property
    def home(self) -> Path | None:
        return environment_of(self.folders)

    @cached_property
    def _search_path(self) -> tuple[Library | None, list[Path]]:
        return search_path(self.home) if self.home else (None, [])

    def called(self, path: str) -> Iterator[Entry]:
        standard, sites = self._search_path
        first, _, rest = path.partition("/")
        if standard and first == standard.name:
            yield Entry(standard, rest)
        yield from self._at(path, ("", ".py"))
        # A distribution need not have the name of its modules.
        for site in sites:
            for info in (each for each in _infos(site) if _plain(_name_in(each)) == _plain(first)):
                for top in [rest] if rest else _tops(site / info):
                    # With no source, it is still installed.
                    yield from [*self._at(top, ("", ".py"))] or [Entry(_described(site, info), top)]

    def imported(self, module: str, importer: Path, declared: bool) -> Iterator[Entry]:
        if module.startswith("."):
            return
        path, stubs = module.replace(".", "/"), _MODULE_ENDINGS[2:4]
        apart = re.sub(r"^\w+", r"\g<0>-stubs", path)
        declarations = [*self._at(path, stubs), *self._at(apart, stubs)]
        self._has_stubs |= bool(declarations)
        yield from declarations if declared else ()
        yield from self._at(path, _MODULE_ENDINGS)
        yield from declarations

    def wants_declarations(self, has_code: bool) -> bool:
        return self._has_stubs and not has_code

    def expected(self, module: str, importer: Path) -> str:
        top = module.partition(".")[0]
        if top in sys.stdlib_module_names or top == "_typeshed":
            return ""
        # The project's own module may be one that is not indexed, such as a generated one.
        places = (f / inner / top for f in importer.parents for inner in ("", "src"))
        is_own = any(os.path.exists(f"{p}{e}") for p in places for e in _MODULE_ENDINGS[:2])
        return "" if is_own else top

    def checkouts(self) -> list[Library]:
        sites = self._search_path[1]
        return [library for site in sites for library, _ in _editable(site, stamp(site))]

    def _at(self, path: str, endings: tuple[str, ...]) -> Iterator[Entry]:
        standard, sites = self._search_path
        top = re.split(r"[/.]", path)[0]
        paths = [path + ending for ending in endings]
        if standard and top in sys.stdlib_module_names:
            yield from (Entry(standard, p) for p in paths if os.path.exists(standard.folder / p))
        for site in sites:
            for found in (p for p in paths if os.path.exists(site / p)):
                yield Entry(_owner(site, stamp(site), found), found)
            for library, only in _editable(site, stamp(site)):
                if only in ("", top):
                    yield from (
                        Entry(library, p) for p in paths if os.path.exists(library.folder / p)
                    )

    @classmethod
    def holding(cls, file: Path) -> Library | None:
        for folder in file.parents:
            if folder.name in SITES:
                return _owner(folder, stamp(folder), file.relative_to(folder).as_posix())
            if standard := standard_library(folder):
                return standard
        return None


@lru_cache(maxsize=2048)
def _owner(site: Path, version: object, path: str) -> Library:
    """Several distributions can share a folder, so only their lists of files tell."""
    top = _plain(re.split(r"[/.]", path)[0])
    infos = _likeliest(site, version, top)
    for info in infos:
        listed = parsed(site / info / "RECORD", _listed)
        if path in listed or (not listed and top in map(_plain, _tops(site / info))):
            return _described(site, info)
    namesake = next((info for info in infos if _plain(_name_in(info)) == top), None)
    if namesake:
        return _described(site, namesake)
    return Library(re.split(r"[/.]", path)[0], "", site, has_prefix=False)


@lru_cache(maxsize=64)
def _likeliest(site: Path, version: object, top: str) -> list[str]:
    return sorted(_infos(site), key=lambda info: top not in _plain(_name_in(info)))


def _listed(record: str) -> frozenset[str]:
    """A distribution's files and folders."""
    paths = [line.rsplit(",", 2)[0] for line in record.splitlines() if ".pyc," not in line]
    folders = {path.rpartition("/")[0] for path in paths}
    return frozenset(paths).union(*map(ancestors, folders))


def _fields(metadata: str) -> dict[str, str]:
    head = metadata.partition("\n\n")[0]
    return dict(re.findall(r"(?m)^(Name|Version): *([\w.!+-]+)$", head))


def _described(site: Path, info: str) -> Library:
    fields = parsed(site / info / "METADATA", _fields) or parsed(site / info / "PKG-INFO", _fields)
    name, version, *_ = *info.rpartition(".")[0].split("-"), ""
    return Library(fields.get("Name", name), fields.get("Version", version), site, has_prefix=False)


@lru_cache(maxsize=16)
def _editable(site: Path, version: object) -> list[tuple[Library, str]]:
    """Each checkout that was installed in place, and its only module, if it is held to one."""
    found = []
    for name in names_in(site):
        if name.endswith(".pth"):
            lines = text_of(site / name).splitlines()
            places = [(site / p.strip(), "") for p in lines if not p.startswith(("#", "import"))]
        elif name.startswith("__editable__") and name.endswith("_finder.py"):
            mapping = "".join(re.findall(r"(?m)^MAPPING\b.*", text_of(site / name)))
            places = [(Path(p).parent, module) for module, p in _MAPPED.findall(mapping)]
        else:
            continue
        for place, only in places[:50]:
            folder = real(place)
            declared = _declared_around(folder)
            for info in (each for each in _infos(site) if _plain(_name_in(each)) in declared):
                library = _described(site, info)._replace(folder=folder, is_checkout=True)
                found.append((library, only))
    return found


def _declared_around(folder: Path) -> set[str]:
    """The names that the project in this folder, or just above it, gives itself."""
    manifests = ("pyproject.toml", "setup.cfg", "setup.py")
    text = "\n".join(text_of(f / name) for f in (folder, folder.parent) for name in manifests)
    return set(map(_plain, re.findall(r"""(?m)(?:^|[(,])[ \t]*name *= *["']?([\w.-]+)""", text)))


def _infos(site: Path) -> list[str]:
    return [name for name in names_in(site) if name.endswith((".dist-info", ".egg-info"))]


def _tops(info: Path) -> list[str]:
    """The modules and packages of a distribution."""
    listed = re.findall(r"(?m)^(?!__)(\w+)(?:/|\.py,)", text_of(info / "RECORD"))
    named = re.findall(r"(?m)^\w+$", text_of(info / "top_level.txt"))
    return list(dict.fromkeys(listed or named or [_name_in(info.name)]))


def _name_in(info: str) -> str:
    return info.rpartition(".")[0].partition("-")[0]


def _plain(name: str) -> str:
    return re.sub(r"[-.]", "_", name.lower())


LOCATOR = _Python
