"""The workspace's folders: their names, and what a written path means among them."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import TypeVar

from footnote.base.errors import FootnoteError
from footnote.base.uris import to_path
from footnote.evidence.document import Document, Passage
from footnote.evidence.origin import WORKSPACE, Workspace

# With no folder, the open files stand under this. Their paths are absolute, or a buffer's name.
NO_ROOT = Path()

Text = TypeVar("Text", Document, Passage)


class Roots:
    def __init__(self, paths: Sequence[Path]) -> None:
        self.paths = list(paths)
        # As many of its last folders as tell it from the others. An only root needs no name.
        self.names = {path: _name(path, paths) if paths[1:] else "" for path in paths}

    def name(self, root: Path, path: str) -> str:
        """The path as a reader is given it."""
        return posixpath.join(self.names.get(root, ""), path)

    def named(self, text: Text) -> Text:
        """With its root's name in its origin."""
        file = to_path(text.uri) if text.origin == WORKSPACE and self.paths[1:] else None
        root = next((root for root, _ in self._holding(file)), None) if file else None
        return replace(text, origin=Workspace(self.names[root])) if root else text

    def readings(self, written: str) -> list[tuple[Path, str]]:
        """Each root and relative path that it may mean, a named root first. "" is a root itself."""
        found = self._readings(written.replace("\\", "/"))
        # Claude may write Windows' separator anywhere, where it can also be part of a name.
        return [*self._readings(written), *found] if "\\" in written else found

    def _readings(self, written: str) -> list[tuple[Path, str]]:
        given = to_path(written) or Path(written)
        path = posixpath.normpath(given.as_posix())
        if given.is_absolute():
            found = self._absolute(Path(path))
        elif PureWindowsPath(path).anchor or path.partition("/")[0] == "..":
            found = []
        else:
            named = ((root, name) for root, name in self.names.items() if name)
            found = [(r, path[len(n) + 1 :]) for r, n in named if f"{path}/".startswith(f"{n}/")]
            found += [(root, "" if path == "." else path) for root in self.paths]
        if not found:
            raise FootnoteError("Give a path inside the workspace, relative to its folder.")
        return found

    def spelled_out(self, paths: Sequence[str]) -> list[str]:
        """With the absolute form of each path that starts with a root's name."""
        named = (
            f"{root}{path.removeprefix(name)}"
            for path in paths
            for root, name in self.names.items()
            if name and f"{path}/".startswith(f"{name}/")
        )
        absolute = (file for file in map(Path, paths) if file.is_absolute())
        # The same folder may be reached through a link, as /tmp is on macOS.
        own = (str(root / path) for file in absolute for root, path in self._absolute(file))
        return list(dict.fromkeys([*paths, *named, *own]))

    def _absolute(self, file: Path) -> list[tuple[Path, str]]:
        spellings = (file,) if "\0" in str(file) else (file, Path(os.path.realpath(file)))
        return [found for each in spellings for found in self._holding(each)][:1]

    def _holding(self, file: Path) -> Iterator[tuple[Path, str]]:
        """Innermost first. A root that was opened through a link has two spellings."""
        for root in sorted(self.paths, key=lambda root: -len(root.parts)):
            for top in (root, Path(os.path.realpath(root))):
                with suppress(ValueError):
                    yield root, "/".join(file.relative_to(top).parts)


def _name(path: Path, paths: Sequence[Path]) -> str:
    for count in range(1, len(path.parts)):
        ending = path.parts[-count:]
        if all(other == path or other.parts[-count:] != ending for other in paths):
            return "/".join(ending)
    return path.as_posix()
