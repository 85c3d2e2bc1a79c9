"""The one verdict on whether a path counts, shared by the scan, the watcher, buffers and tools."""

import os
import sys
import threading
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from footnote.text import WIDE_MARKS, Unreadable, decode
from footnote.workspace import builtin
from footnote.workspace.exclusion import Exclusion, Kind
from footnote.workspace.files import find_repository, read_small
from footnote.workspace.git import git_settings
from footnote.workspace.patterns import Line, Patterns, parse

GITIGNORE = ".gitignore"
FOOTNOTEIGNORE = ".footnoteignore"
_RULE_NAMES = (GITIGNORE, FOOTNOTEIGNORE, ".git", *builtin.DEPENDENCY_MARKERS)


@dataclass(frozen=True)
class _Layer:
    """An ignore file as one folder sees it: `way` leads from the file's folder to that one."""

    patterns: Patterns
    source: str
    kind: Kind
    way: bytes = b""
    is_readable: bool = True

    def below(self, name: bytes) -> "_Layer":
        return _Layer(
            self.patterns, self.source, self.kind, self.way + name + b"/", self.is_readable
        )


@dataclass
class FolderRules:
    """The rules in force for one folder's entries. In each tuple the strongest layer is first."""

    location: str
    ignore_case: bool = False
    git: tuple[_Layer, ...] = ()
    own: tuple[_Layer, ...] = ()
    # Built-in globs that apply in this folder alone, and their kind.
    local: tuple[Patterns, Kind] | None = None
    # Set if the folder's contents show that a package manager filled it.
    installed: Exclusion | None = None
    children: dict[str, "FolderRules"] = field(default_factory=dict)

    def exclusion(self, name: str, is_dir: bool) -> Exclusion | None:
        entry = _entry(name)
        return (
            _decide(self.own, entry, is_dir)
            or self.built_in(entry, is_dir)
            or _decide(self.git, entry, is_dir)
        )

    def built_in(self, entry: bytes, is_dir: bool) -> Exclusion | None:
        patterns, kinds = _built_in()
        if (line := patterns.match(b"", entry, is_dir)) and line.excludes:
            return _built_in_exclusion(line, kinds[line.number - 1], is_dir)
        if self.local and (line := self.local[0].match(b"", entry, is_dir)):
            return _built_in_exclusion(line, self.local[1], is_dir)
        return None


class Rules:
    """Git's rules from the top of the repository down, less `.footnoteignore` and the built-ins.

    Each folder's ignore files are read once, and again when it is scanned or after `reload`.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        self._state: tuple[FolderRules, Exclusion | None] | None = None
        self._outer_files: set[str] = set()
        # Or rules read just before a change could be stored just after its `reload`.
        self._reading = threading.Lock()

    def exclusion(self, path: str, is_dir: bool = False) -> Exclusion | None:
        """Why `path`, or a folder above it, does not count. "" is the root."""
        dependency = ignored = None
        folder, above = self._start()
        if above:
            return above
        names = path.split("/") if path else []
        for depth, name in enumerate(names, 1):
            entry, is_folder = _entry(name), is_dir or depth < len(names)
            if own := _decide(folder.own, entry, is_folder):
                return own
            built_in = folder.built_in(entry, is_folder)
            # Much of a dependency is minified, but its credentials are still credentials.
            is_final = built_in and (not dependency or built_in.kind is Kind.CREDENTIALS)
            if built_in and is_final and not built_in.dependency:
                return built_in
            # Dependencies are nearly always ignored by git too, and can be asked about even so.
            ignored = ignored or _decide(folder.git, entry, is_folder)
            dependency = dependency or built_in
            if is_folder:
                folder = self._child(folder, name, keep=not (dependency or ignored))
                dependency = dependency or folder.installed
        return dependency or ignored

    def is_rule_file(self, path: str) -> bool:
        """Whether a change to `path` can change the verdict on other paths."""
        folder, _, name = path.rpartition("/")
        return name in _RULE_NAMES or (
            name in builtin.PROJECT_MARKERS and _is_environment(self.root / folder)
        )

    def reload(self) -> None:
        with self._reading:
            self._state = None

    def outer_files(self) -> list[str]:
        """The files that rules have been read from, or looked for in, that no scan passes."""
        self._start()
        return list(self._outer_files)

    def folder(self, path: str) -> FolderRules:
        folder, _ = self._start()
        for name in path.split("/") if path else []:
            folder = self._child(folder, name)
        return folder

    def enter(
        self, parent: FolderRules, name: str, entries: Collection[str] | None = None
    ) -> FolderRules:
        """Read the rules of a subfolder afresh. A listing of its `entries` saves looking."""
        entry = _entry(name)
        folder = FolderRules(
            os.path.join(parent.location, name),
            parent.ignore_case,
            tuple(layer.below(entry) for layer in parent.git),
            tuple(layer.below(entry) for layer in parent.own),
        )
        return self._read(folder, entries)

    def _child(self, parent: FolderRules, name: str, keep: bool = True) -> FolderRules:
        child = parent.children.get(name)
        if child is None:
            child = self.enter(parent, name)
            if keep:
                child = parent.children.setdefault(name, child)
        return child

    def _start(self) -> tuple[FolderRules, Exclusion | None]:
        """The root's rules, and the rule from above that excludes the root itself, if any."""
        with self._reading:
            self._state = self._state or self._read_to_root()
            return self._state

    def _read_to_root(self) -> tuple[FolderRules, Exclusion | None]:
        root = Path(os.path.realpath(self.root))
        top = find_repository(root)
        if top is None:  # Until `git init` makes a folder above it the top.
            self._outer_files |= {str(parent / ".git" / "config") for parent in root.parents}
            top = root
        folder = self._read(FolderRules(str(top)), None, is_top=True)
        above = next(_credential_folders(root), None)
        for name in root.relative_to(top).parts:
            self._outer_files |= {
                os.path.join(folder.location, file) for file in (GITIGNORE, FOOTNOTEIGNORE)
            }
            entry = _entry(name)
            above = above or _decide(folder.own, entry, True) or _decide(folder.git, entry, True)
            folder = self.enter(folder, name)
        if folder.installed and _is_environment(root):
            folder.local = (_globs(builtin.ENVIRONMENT_GLOBS), Kind.DEPENDENCY)
        return folder, above

    def _read(
        self, folder: FolderRules, entries: Collection[str] | None, is_top: bool = False
    ) -> FolderRules:
        def holds(name: str) -> bool:
            if entries is None:
                return os.path.lexists(f"{folder.location}{os.sep}{name}")
            return name in entries

        if is_top or holds(".git"):
            # A nested repository adds its own rules. The outer one's still apply.
            settings = git_settings(Path(folder.location))
            self._outer_files |= {*settings.ignore_files, *settings.config_files}
            folder.ignore_case = settings.ignore_case
            for file in reversed(settings.ignore_files):
                folder.git = self._layers(file, read_small(file), folder) + folder.git
        if holds(GITIGNORE):
            file = os.path.join(folder.location, GITIGNORE)
            folder.git = (
                self._layers(file, read_small(file, follow_link=False), folder) + folder.git
            )
        if holds(FOOTNOTEIGNORE):
            file = os.path.join(folder.location, FOOTNOTEIGNORE)
            folder.own = self._own_layers(file, folder) + folder.own

        name = os.path.basename(folder.location)
        if globs := builtin.CREDENTIALS_IN.get(name):
            folder.local = (_globs(globs), Kind.CREDENTIALS)
        for marker, folder_name in builtin.DEPENDENCY_MARKERS.items():
            if folder_name in (None, name) and holds(marker):
                if folder_name is None and any(map(holds, builtin.PROJECT_MARKERS)):
                    folder.local = (_globs(builtin.ENVIRONMENT_GLOBS), Kind.DEPENDENCY)
                else:
                    rule = f"the built-in rule for {Kind.DEPENDENCY.value} (a folder with {marker})"
                    folder.installed = Exclusion(Kind.DEPENDENCY, rule, True)
        return folder

    def _layers(
        self, file: str, content: bytes, folder: FolderRules, kind: Kind = Kind.GIT
    ) -> tuple[_Layer, ...]:
        # Git compares bytes, and so gets nothing from the UTF-16 that PowerShell writes.
        if content.startswith(WIDE_MARKS):
            with suppress(Unreadable):
                content = decode(content).encode()
        patterns = parse(content, folder.ignore_case)
        return (_Layer(patterns, self._shown(file), kind),) if patterns else ()

    def _own_layers(self, file: str, folder: FolderRules) -> tuple[_Layer, ...]:
        """One that cannot be read excludes everything, since nobody knows what it should."""
        if os.path.islink(file):
            self._outer_files.add(file)
        if os.access(file, os.R_OK):
            with suppress(Unreadable):
                return self._layers(
                    file, decode(read_small(file)).encode(), folder, Kind.FOOTNOTEIGNORE
                )
        return (_Layer(parse(b"*"), self._shown(file), Kind.FOOTNOTEIGNORE, is_readable=False),)

    def _shown(self, file: str) -> str:
        inside = os.path.join(os.path.realpath(self.root), "")
        return file[len(inside) :].replace(os.sep, "/") if file.startswith(inside) else file


def outside_exclusion(path: Path) -> Exclusion | None:
    """The verdict on a file by its own surroundings. A link is also judged by its target."""
    verdicts = []
    for file in dict.fromkeys((path, Path(os.path.realpath(path)))):
        top = find_repository(file.parent) or Path(file.anchor)
        verdicts.append(Rules(top).exclusion(file.relative_to(top).as_posix()))
    return min(filter(None, verdicts), key=lambda verdict: verdict.dependency, default=None)


def _is_environment(folder: Path) -> bool:
    return any(os.path.lexists(folder / marker) for marker in builtin.ENVIRONMENT_MARKERS)


def _composed(name: str) -> bytes:
    return os.fsencode(unicodedata.normalize("NFC", name))


# A name as patterns see it. On macOS, git composes the accents that Finder writes apart.
_entry = _composed if sys.platform == "darwin" else os.fsencode


def _decide(layers: tuple[_Layer, ...], entry: bytes, is_dir: bool) -> Exclusion | None:
    for layer in layers:
        if line := layer.patterns.match(layer.way, entry, is_dir):
            if not layer.is_readable:
                return Exclusion(
                    layer.kind, f"{layer.source}, which cannot be read as text", is_dir
                )
            rule = f"`{line.text}` in {layer.source}, line {line.number}"
            return Exclusion(layer.kind, rule, is_dir) if line.excludes else None
    return None


def _credential_folders(root: Path) -> Iterator[Exclusion]:
    """Opening `~/.ssh` as a workspace does not make it source code."""
    patterns, kinds = _built_in()
    for name in root.parts:
        line = patterns.match(b"", _entry(name), True)
        if (
            line
            and line.text.endswith("/")
            and line.excludes
            and kinds[line.number - 1] is Kind.CREDENTIALS
        ):
            yield _built_in_exclusion(line, Kind.CREDENTIALS, True)


def _globs(globs: str) -> Patterns:
    return parse("\n".join(globs.split()).encode(), ignore_case=True)


@cache
def _built_in() -> tuple[Patterns, list[Kind]]:
    """All the built-in globs as one file, and the kind of each line."""
    kinds = [kind for kind, globs in builtin.GLOBS.items() for _ in globs.split()]
    return _globs(" ".join(builtin.GLOBS.values())), kinds


def _built_in_exclusion(line: Line, kind: Kind, is_dir: bool) -> Exclusion:
    return Exclusion(kind, f"the built-in rule for {kind.value} (`{line.text}`)", is_dir)
