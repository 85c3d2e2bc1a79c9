"""Where libraries are installed. Each ecosystem has one locator, which only reads files.

A repository can write links and manifests that point anywhere. So a locator gives a folder only if
it is where an installer puts libraries, or if its own manifest says that it is the one asked for.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import ClassVar, NamedTuple, TypeVar

from footnote.base.text import Unreadable, decode

LARGEST_MANIFEST = 20_000_000
# By family of languages. None is imported until it is needed.
_MODULES = {"python": "python", "javascript": "node", "go": "go", "rust": "cargo"}

Parsed = TypeVar("Parsed")


class Library(NamedTuple):
    name: str
    version: str
    # With no link in it.
    folder: Path
    # It is somebody's checkout, so git's ignore rules hold in it.
    is_checkout: bool = False
    # Else the folder is shared with other libraries, and paths start with a name of their own.
    has_prefix: bool = True
    is_standard: bool = False

    @property
    def package(self) -> str:
        return " ".join(f"{self.name} {self.version}".split()[:2])[:200]

    def path(self, inner: str) -> str:
        """What a reader is given for a path in its folder."""
        return f"{self.name}/{inner}".rstrip("/") if self.has_prefix else inner


class Entry(NamedTuple):
    """A file or a folder of a library, which need not exist. "" is all of it."""

    library: Library
    inner: str

    @classmethod
    def of(cls, library: Library, location: Path) -> "Entry":
        return cls(library, "/".join(location.relative_to(library.folder).parts))


class Locator:
    """The libraries of the project around one folder. It lasts for one request."""

    # The names of the files that mark a project.
    manifests: ClassVar[tuple[str, ...]]
    # A pattern for what stands before a name, on a line that may define it.
    defines: ClassVar[str]
    # The endings of the files that only declare what others implement.
    declarations: ClassVar[tuple[str, ...]] = ()

    def __init__(self, folder: Path) -> None:
        self.folders = (folder, *folder.parents)

    @property
    def home(self) -> Path | None:
        """The same for all locators that see the same libraries. None if there are none."""
        raise NotImplementedError

    def called(self, path: str) -> Iterator[Entry]:
        """What a path may mean that starts with a library's name, in each installed version."""
        raise NotImplementedError

    def imported(self, module: str, importer: Path, declared: bool) -> Iterator[Entry]:
        """What an import may lead to, likeliest first: the declarations, or else the code."""
        raise NotImplementedError

    def expected(self, module: str, importer: Path) -> str:
        """The name of the library that this import needs, if it needs one to be installed."""
        raise NotImplementedError

    def checkouts(self) -> list[Library]:
        """The libraries that are used where they are written, which `holding` cannot tell."""
        return []

    def wants_declarations(self, has_code: bool) -> bool:
        """Whether to look a name up among declarations too, once its code has been looked for."""
        return bool(self.declarations)

    def implementations(self, inner: str) -> list[str]:
        """The files that may implement this file of declarations."""
        return []

    def implementers(self, library: Library) -> Iterator[Entry]:
        """The library whose code this one's declarations describe."""
        return iter(())

    @classmethod
    def holding(cls, file: Path) -> Library | None:
        """The library that this file lies in, going by its surroundings alone."""
        raise NotImplementedError

    def nearest(self, name: str) -> Path | None:
        return next((f / name for f in self.folders if os.path.exists(f / name)), None)


def locator_of(family: str) -> type[Locator] | None:
    if not (module := _MODULES.get(family)):
        return None
    locator: type[Locator] = import_module(f"{__name__}.{module}").LOCATOR
    return locator


def text_of(file: Path) -> str:
    """Empty for all that is not a readable file of text."""
    with suppress(OSError, ValueError, Unreadable):
        if file.is_file() and file.stat().st_size <= LARGEST_MANIFEST:
            return decode(file.read_bytes())
    return ""


def parsed(file: Path, parse: Callable[[str], Parsed]) -> Parsed:
    """It is kept until the file changes, so it must not be changed."""
    result: Parsed = _parsed(file, stamp(file), parse)  # type: ignore[assignment]
    return result


@lru_cache(maxsize=256)
def _parsed(file: Path, version: object, parse: Callable[[str], object]) -> object:
    return parse(text_of(file))


def stamp(path: Path) -> object:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def names_in(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (OSError, ValueError):
        return []


def real(path: Path) -> Path:
    return Path(os.path.realpath(str(path).replace("\0", "")))


def is_plain(path: str) -> bool:
    """Whether it can only lead downwards."""
    return not ({"", ".", ".."} & set(path.split("/")) or {"\\", ":", "\0"} & set(path))


def configured(variable: str, default: str) -> Path:
    """A folder that the user's environment names, or else one in their home."""
    return Path(os.environ.get(variable) or os.path.expanduser(f"~/{default}"))
