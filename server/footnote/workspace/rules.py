"""The one verdict on whether a path counts, shared by the scan, the watcher, buffers and tools."""

import os
import threading
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path

from footnote.base.text import WIDE_MARKS, Unreadable, decode
from footnote.git.config import GitConfig, Repository
from footnote.git.run import distrust
from footnote.workspace import builtin
from footnote.workspace.exclusion import Exclusion, Kind, strongest
from footnote.workspace.files import find_repository, read_small
from footnote.workspace.folder_rules import FolderRules, IgnoreFile, decide, entry_of
from footnote.workspace.include import Include
from footnote.workspace.patterns import parse

GITIGNORE = ".gitignore"
FOOTNOTEIGNORE = ".footnoteignore"
_RULE_NAMES = (GITIGNORE, FOOTNOTEIGNORE, ".git", builtin.CHART, *builtin.DEPENDENCY_MARKERS)
_WORKTREE = Exclusion(Kind.WORKTREE, f"the built-in rule for {Kind.WORKTREE.value}", True)


class Rules:
    """Git's rules and the built-in list, less what is included, plus every `.footnoteignore`.

    Each folder's ignore files are read once, and again when it is scanned or after `reload`.
    """

    def __init__(self, root: Path, include: Sequence[str] = ()) -> None:
        self.root, self.include = root, tuple(include)
        self._top: FolderRules | None = None
        self._config = GitConfig(root)
        self._outer_files: set[str] = set()
        # Or rules read just before a change could be stored just after its `reload`.
        self._reading = threading.Lock()
        distrust(root)

    def fresh(self) -> "Rules":
        """The same rules, with nothing read yet."""
        return Rules(self.root, self.include)

    def exclusion(self, path: str, is_dir: bool = False) -> Exclusion | None:
        """Why `path`, or a folder above it, does not count. "" is the root."""
        if is_dir or not path:
            return self.folder(path).closed
        above, _, name = path.rpartition("/")
        return self.folder(above).exclusion(name, False)

    def is_rule_file(self, path: str) -> bool:
        """Whether a change to `path` can change the verdict on other paths."""
        folder, _, name = path.rpartition("/")
        return name in _RULE_NAMES or (
            name in builtin.PROJECT_MARKERS and _is_environment(self.root / folder)
        )

    def reload(self) -> None:
        with self._reading:
            self._top, self._config = None, GitConfig(self.root)

    def outer_files(self) -> list[str]:
        """The files that rules have been read from, or looked for in, that no scan passes."""
        self.folder("")
        return list(self._outer_files)

    def folder(self, path: str) -> FolderRules:
        with self._reading:
            folder = self._top = self._top or self._read_to_root()
        for name in path.split("/") if path else []:
            child = folder.children.get(name) or self.enter(folder, name)
            # No scan or watch reaches a closed folder, so nothing would renew its rules.
            folder = child if child.closed else folder.children.setdefault(name, child)
        return folder

    def enter(
        self, parent: FolderRules, name: str, entries: Collection[str] | None = None
    ) -> FolderRules:
        """Read the rules of a subfolder afresh. A listing of its `entries` saves looking."""
        folder = parent.below(name)
        if (closed := folder.closed) and not (closed.kind is Kind.GIT or closed.may_be_asked_about):
            return folder
        if why := self._read(folder, _holder(folder.location, entries)):
            parent.close_unless_included(folder, name, why)
        return folder

    def _read_to_root(self) -> FolderRules:
        root = Path(os.path.realpath(self.root))
        top = find_repository(root)
        if top is None:  # Until `git init` makes a folder above it the top.
            self._outer_files |= {str(parent / ".git" / "config") for parent in root.parents}
            top = root
        folder, ignored = FolderRules(str(top)), None
        self._add_repository(folder)
        for name in root.relative_to(top).parts:
            self._outer_files.add(os.path.join(folder.location, GITIGNORE))
            self._add_gitignore(folder)
            ignored = ignored or decide(folder.git, entry_of(name), True)
            folder = folder.below(name)

        folder.own, hidden = self._own_files_above(root, folder.ignore_case)
        if (as_opened := Path(os.path.abspath(self.root))) != root:
            more, also_hidden = self._own_files_above(as_opened, folder.ignore_case)
            folder.own, hidden = folder.own + more, hidden or also_hidden
        # Opening `~/.ssh` as a workspace does not make it source code.
        built_in = (builtin.exclusion(entry_of(name), True) for name in root.parts)
        store = next((why for why in built_in if why and why.kind is Kind.CREDENTIALS), None)
        folder.inherited, folder.way = strongest(hidden, store, ignored), b""
        if self.include and not (hidden or store):
            folder.include = Include(self.include)
        holds = _holder(folder.location, None)
        self._read(folder, lambda name: name != ".git" and holds(name))  # That is read by now.
        if _is_environment(root):
            folder.local = builtin.globs(builtin.ENVIRONMENT_GLOBS, Kind.DEPENDENCY)
        return folder

    def _own_files_above(
        self, root: Path, ignore_case: bool
    ) -> tuple[tuple[IgnoreFile, ...], Exclusion | None]:
        """A `.footnoteignore` reaches past the top of a repository. One may name `root` itself."""
        files: tuple[IgnoreFile, ...] = ()
        hidden = None
        for parent, name in zip(reversed(root.parents), root.parts[1:], strict=True):
            self._outer_files.add(file := str(parent / FOOTNOTEIGNORE))
            if os.path.lexists(file):
                files = self._own_file(file, ignore_case) + files
            hidden = hidden or decide(files, entry_of(name), True)
            files = tuple(outer.below(entry_of(name)) for outer in files)
        return files, hidden

    def _read(self, folder: FolderRules, holds: Callable[[str], bool]) -> Exclusion | None:
        """Add the folder's own rules. Returns why it is excluded, if its contents show that."""
        why = None
        if holds(".git"):
            why = _WORKTREE if self._is_second_copy(folder) else None
            if folder.is_included:  # A clone that is included is judged as if it were opened.
                folder.git, folder.inherited, folder.is_included = (), None, False
            self._add_repository(folder)
        if holds(GITIGNORE):
            self._add_gitignore(folder)
        if holds(FOOTNOTEIGNORE):
            file = os.path.join(folder.location, FOOTNOTEIGNORE)
            folder.own = self._own_file(file, folder.ignore_case) + folder.own

        name = os.path.basename(folder.location)
        is_project = any(str(each.top) == folder.location for each in folder.repositories[-1:])
        folder.describes = not is_project and builtin.describes(folder.location)
        if globs := builtin.CREDENTIALS_IN.get(name):
            folder.local = builtin.globs(globs, Kind.CREDENTIALS)
        for marker, folder_name in builtin.DEPENDENCY_MARKERS.items():
            if folder_name in (None, name) and holds(marker):
                if folder_name is None and any(map(holds, builtin.PROJECT_MARKERS)):
                    folder.local = builtin.globs(builtin.ENVIRONMENT_GLOBS, Kind.DEPENDENCY)
                else:
                    rule = f"the built-in rule for {Kind.DEPENDENCY.value} (a folder with {marker})"
                    why = Exclusion(Kind.DEPENDENCY, rule, True)
        return why

    def _is_second_copy(self, folder: FolderRules) -> bool:
        """Whether this is a worktree of a checkout that is around it, or beside it in the root."""
        repository, others = Repository(Path(folder.location)), list(folder.repositories)
        main = repository.shared.parent
        is_linked = repository.shared != repository.own and repository.shared.name == ".git"
        if is_linked and main.is_relative_to(os.path.realpath(self.root)):
            others.append(Repository(main))
        # A bare repository has no files, so the worktrees in its folder are all there is.
        return any(
            repository.is_worktree_of(other)
            and not (other.own == other.shared and self._config.settings(other).is_bare)
            for other in others
        )

    def _add_repository(self, folder: FolderRules) -> None:
        """A nested repository adds its own rules. The outer one's still apply."""
        repository = Repository(Path(folder.location))
        settings = self._config.settings(repository)
        files = [str(repository.shared / "info" / "exclude")]
        files += [
            os.path.join(folder.location, file) for file in settings.global_ignore_files if file
        ]
        self._outer_files |= {*files, *repository.config_files, *settings.sources}
        folder.ignore_case = settings.ignore_case
        folder.repositories += (repository,)
        for file in reversed(files):
            folder.git = self._git_file(file, read_small(file), folder) + folder.git

    def _add_gitignore(self, folder: FolderRules) -> None:
        file = os.path.join(folder.location, GITIGNORE)
        folder.git = self._git_file(file, read_small(file, follow_link=False), folder) + folder.git

    def _git_file(self, file: str, content: bytes, folder: FolderRules) -> tuple[IgnoreFile, ...]:
        # Git compares bytes, and so gets nothing from the UTF-16 that PowerShell writes.
        if content.startswith(WIDE_MARKS):
            with suppress(Unreadable):
                content = decode(content).encode()
        patterns = parse(content, folder.ignore_case)
        return (IgnoreFile(patterns, self._shown(file), Kind.GIT),) if patterns else ()

    def _own_file(self, file: str, ignore_case: bool) -> tuple[IgnoreFile, ...]:
        """One that cannot be read excludes everything, since nobody knows what it should."""
        if os.path.islink(file):
            self._outer_files.add(file)
        if os.access(file, os.R_OK):
            with suppress(Unreadable):
                patterns = parse(decode(read_small(file)).encode(), ignore_case)
                return (IgnoreFile(patterns, self._shown(file), Kind.FOOTNOTEIGNORE),)
        return (IgnoreFile(parse(b"*"), self._shown(file), Kind.FOOTNOTEIGNORE, is_readable=False),)

    def _shown(self, file: str) -> str:
        inside = os.path.join(os.path.realpath(self.root), "")
        return file[len(inside) :].replace(os.sep, "/") if file.startswith(inside) else file


def outside_exclusion(path: Path) -> Exclusion | None:
    """The verdict on a file by its own surroundings. A link is also judged by its target."""
    verdicts = []
    for file in dict.fromkeys((path, Path(os.path.realpath(path)))):
        top = find_repository(file.parent) or Path(file.anchor)
        verdicts.append(Rules(top).exclusion(file.relative_to(top).as_posix()))
    return min(filter(None, verdicts), key=lambda why: why.may_be_asked_about, default=None)


def _holder(location: str, entries: Collection[str] | None) -> Callable[[str], bool]:
    if entries is None:
        return lambda name: os.path.lexists(f"{location}{os.sep}{name}")
    return entries.__contains__


def _is_environment(folder: Path) -> bool:
    return any(os.path.lexists(folder / marker) for marker in builtin.ENVIRONMENT_MARKERS)
