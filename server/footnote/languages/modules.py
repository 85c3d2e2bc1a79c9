"""The rules that lead from an import to a module, and what they may ask of a workspace."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Generic, NamedTuple, Protocol, TypeVar

MOST_NAMESAKES = 8
# Where a project keeps the code that its other folders import.
_CODE_FOLDER = r"(?<![^/])(?:src|lib|lua|include)/$"


class File(Protocol):
    # Relative to its workspace folder.
    path: str
    folder: str
    root: Path | None
    # Of its text.
    digest: bytes

    @property
    def text(self) -> str: ...

    @property
    def is_source(self) -> bool:
        """As opposed to a test or an example."""

    @property
    def imported_modules(self) -> list[str]: ...

    def binds(self, name: str) -> bool:
        """Whether it defines or imports this name."""


F = TypeVar("F", bound=File)


class Package(NamedTuple, Generic[F]):
    """A folder that is a module, as seen from the file or manifest that leads to it."""

    importer: F
    folder: str


class Namespace(NamedTuple, Generic[F]):
    """A dotted name that files declare themselves part of, as in Java. It may be a library's."""

    importer: F
    name: str


class Guess(NamedTuple, Generic[F]):
    """A file whose path fits an import, where the project does not say that it is the one."""

    file: F


class Project(Protocol[F]):
    """Paths are relative to the workspace folder of `source`."""

    def first(self, source: F, path: str, endings: tuple[str, ...] = ("",)) -> F | None:
        """The file at this path, with the first of these endings that gives one."""

    def folder(self, source: F, path: str) -> Package[F] | None: ...

    def ending_with(self, source: F, path: str, endings: tuple[str, ...]) -> Iterator[F]:
        """The files of the source's family whose path ends so, nearest first."""

    def called(self, name: str) -> Iterator[F]:
        """The files of this name, such as the manifests, in every folder."""

    def read(self, source: F, path: str) -> str | None:
        """Settings, even generated or installed ones that are not indexed. They are never shown."""


class Imports(Generic[F]):
    """Imports that name namespaces. One is made for each request, so it may keep what it reads."""

    def __init__(self, project: Project[F]) -> None:
        self.project = project

    def find(self, source: F, module: str) -> F | Guess[F] | Package[F] | Namespace[F] | None:
        """None for a module outside the workspace."""
        return Namespace(source, module.strip("."))

    def submodule(self, package: F | Package[F], name: str) -> F | Package[F] | None:
        """What `package.name` is, if it is a file or a folder."""
        return None

    def is_local(self, source: F, module: str) -> bool:
        """Whether an import that was not found may still be of the workspace's code."""
        return module.startswith(".")

    def spellings(self, source: F) -> list[str]:
        """For a module with a default export: texts, one of which is in each import of it."""
        return []

    def sees(self, source: F, path: str) -> bool:
        """Whether the source has the names of the file at this path without naming that file."""
        return False


class FileImports(Imports[F]):
    """Imports that name files: by their paths, or with dots if "" is not among the endings."""

    # What may be added to the name of a module to give its file.
    endings: tuple[str, ...] = ("",)

    def find(self, source: F, module: str) -> F | Guess[F] | Package[F] | Namespace[F] | None:
        return self.locate(source, module) if module else source

    def locate(self, source: F, module: str) -> F | Guess[F] | Package[F] | None:
        path = module.lstrip("/")
        if "" not in self.endings:
            path = path.replace(".", "/")
        elif beside := self.at(source, posixpath.join(source.folder, path)):
            return beside
        found = self.project.ending_with(source, path, self.endings)
        return on_search_path(source, path, (file for file in found if file is not source))

    def at(self, source: F, path: str) -> F | None:
        return self.project.first(source, path, self.endings)


def on_search_path(source: F, path: str, files: Iterable[F]) -> F | Guess[F] | None:
    """Of the files that end with this path, nearest first, the one that an import means."""
    found: dict[F, str] = {}
    for file in islice(files, MOST_NAMESAKES):
        found[file] = above = file.path[: file.path.rindex(path)]
        if source.path.startswith(re.sub(_CODE_FOLDER, "", above)):
            return file
    for file, above in found.items():
        # One word may as well be a library's name.
        is_alone = set(found.values()) == {above} and "/" in file.path[len(above) :]
        return file if is_alone else Guess(file)
    return None


def ancestors(folder: str) -> Iterator[str]:
    """This relative folder and each above it, up to the root, which is ""."""
    while folder:
        yield folder
        folder = folder.rpartition("/")[0]
    yield ""
