"""What a repository's configuration says about ignoring: by git's word, where it is installed."""

import logging
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from pathlib import Path

from footnote.git.run import Entry, GitError, GitMissing, config_path, read_config
from footnote.workspace.files import read_small
from footnote.workspace.patterns import parse

log = logging.getLogger(__name__)

_RELEVANT = re.compile(rb"(?i)\b(?:excludesfile|ignorecase|bare|worktreeconfig)\b.*|\[include")
_INCLUDE = re.compile(r"include(?:if\.(?P<test>[^:]*):(?P<glob>.*))?\.path", re.DOTALL)
_MOST_NESTED_INCLUDES = 10


@dataclass(frozen=True)
class Repository:
    """Where git keeps the data of the working tree at `top`, which may be outside git."""

    top: Path

    @cached_property
    def own(self) -> Path:
        return _linked_folder(self.top / ".git", b"gitdir:") or self.top / ".git"

    @cached_property
    def shared(self) -> Path:
        """The same for all its worktrees."""
        return _linked_folder(self.own / "commondir") or self.own

    @property
    def config_files(self) -> list[str]:
        return [str(self.shared / "config"), str(self.own / "config.worktree")]

    def is_worktree_of(self, other: "Repository") -> bool:
        if self.own.parent.name == "worktrees" and not os.path.isdir(self.own):
            # The repository was moved, or is mounted elsewhere, so the link leads nowhere.
            return os.path.isdir(other.shared / "worktrees" / self.own.name)
        return os.path.realpath(self.shared) == os.path.realpath(other.shared)


@dataclass(frozen=True)
class GitSettings:
    ignore_case: bool
    is_bare: bool
    # Strongest first. A relative one starts at the top of the working tree.
    global_ignore_files: tuple[str, ...]
    # A change to one of these, or to the repository's own config, may change the settings.
    sources: frozenset[str]


class GitConfig:
    """One reading. Repositories that are set up alike, as submodules are, share one run of git."""

    def __init__(self, opened_as: Path) -> None:
        self._opened_as = opened_as
        self._known: dict[object, GitSettings] = {}

    def settings(self, repository: Repository) -> GitSettings:
        lines = [tuple(_RELEVANT.findall(read_small(file))) for file in repository.config_files]
        if known := self._known.get(repository) or self._known.get(tuple(lines)):
            return known
        entries, excludes = _read(repository, repository.top)
        includes = list(_includes(entries))
        ignore_files, sources = [excludes], set(_user_files())
        if folders := [(e.file, glob) for e, test, glob in includes if test.startswith("gitdir")]:
            # Git's answer depends on the way to the folder, and a file that any way hides stays so.
            readings = [_read(repository, way) for way in self._ways(repository.top, folders)]
            ignore_files = [excludes for _, excludes in readings]
            entries = [entry for entries, _ in reversed(readings) for entry in entries]
            includes = list(_includes(entries))
        sources |= {entry.file for entry in entries if entry.file}
        sources |= {_included_file(entry) for entry, _, _ in includes}
        if any(test == "onbranch" for _, test, _ in includes):
            sources |= {str(repository.own / name) for name in ("HEAD", "reftable/tables.list")}
        values = {entry.key: entry.value for entry in entries}
        settings = GitSettings(
            _is_true(values.get("core.ignorecase", "")),
            _is_true(values.get("core.bare", "")),
            tuple(dict.fromkeys(ignore_files)),
            frozenset(sources),
        )
        is_special = any(test or e.file not in _user_files() for e, test, _ in includes)
        # Git reads no config from a damaged repository, so that says nothing about its like.
        is_whole = "core.repositoryformatversion" in values
        self._known[tuple(lines) if is_whole and not is_special else repository] = settings
        return settings

    def _ways(self, top: Path, conditions: list[tuple[str, str]]) -> list[Path]:
        """The path by which `top` was opened, and those through links that the conditions name."""
        named = (self._opened_as, Path(os.environ.get("PWD") or top))
        ways = [next((way for way in _through_links(top, *named) if way != top), top)]
        for file, glob in conditions:
            ways += _through_links(top, Path(re.split(r"[*?\[]", _folder_glob(glob, file))[0]))
        return list(dict.fromkeys(way for way in ways if way != top or way == ways[0]))


def _through_links(top: Path, *paths: Path) -> Iterator[Path]:
    """For each path, `top` as it is reached by as much of that path as leads to it."""
    for path in filter(Path.is_absolute, paths):
        for folder in (path, *path.parents):
            if top.is_relative_to(real := os.path.realpath(folder)):
                yield folder / top.relative_to(real)
                break


def _read(repository: Repository, way: Path) -> tuple[list[Entry], str]:
    """The configuration, and the global ignore file that it names."""
    try:
        entries = read_config(way)
        if any(entry.key == "core.excludesfile" for entry in entries):
            return entries, config_path(way, "core.excludesfile")
    except GitError as error:
        if not isinstance(error, GitMissing):
            log.info("%s Its configuration is read without it.", error)
        files = [*_user_files(), *repository.config_files]
        entries = [entry for file in files for entry in _parse(file, repository, way)]
    named = [entry.value for entry in entries if entry.key == "core.excludesfile"]
    return entries, os.path.expanduser(named[-1]) if named else _in_user_folder("ignore")


def _includes(entries: list[Entry]) -> Iterator[tuple[Entry, str, str]]:
    """Each include, with its condition's test and pattern if it has one."""
    for entry in entries:
        if match := _INCLUDE.fullmatch(entry.key):
            yield entry, match["test"] or "", match["glob"] or ""


def _included_file(entry: Entry) -> str:
    return os.path.join(os.path.dirname(entry.file), os.path.expanduser(entry.value))


def _is_true(value: str) -> bool:
    return value.lower() not in ("", "false", "no", "off", "0")


def _in_user_folder(name: str) -> str:
    folder = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return os.path.join(folder, "git", name)


def _user_files() -> list[str]:
    has_system = not _is_true(os.environ.get("GIT_CONFIG_NOSYSTEM", ""))
    system = [os.environ.get("GIT_CONFIG_SYSTEM", "/etc/gitconfig")] if has_system else []
    if "GIT_CONFIG_GLOBAL" in os.environ:
        return [*system, os.environ["GIT_CONFIG_GLOBAL"]]
    return [*system, _in_user_folder("config"), os.path.expanduser("~/.gitconfig")]


def _linked_folder(file: Path, prefix: bytes = b"") -> Path | None:
    """Worktrees and submodules have a file that names the folder with their git data."""
    name = read_small(str(file)).removeprefix(prefix).strip()
    if not name or b"\0" in name:  # A crash can leave a file full of zeros.
        return None
    return Path(os.path.normpath(file.parent / os.fsdecode(name)))


def _parse(file: str, repository: Repository, way: Path, depth: int = 0) -> Iterator[Entry]:
    """What git would list for this file, where git cannot be asked."""
    for entry in _entries_in(file):
        yield entry
        for _, test, glob in _includes([entry]):
            if depth < _MOST_NESTED_INCLUDES and _holds(test, glob, file, repository, way):
                yield from _parse(_included_file(entry), repository, way, depth + 1)


def _entries_in(file: str) -> Iterator[Entry]:
    from dulwich.config import ConfigFile

    # A section at a time, to keep their order, and so that a broken one spoils no other.
    for text in re.split(rb"(?m)^(?=[ \t]*\[)", read_small(file)):
        try:
            config = ConfigFile.from_file(BytesIO(text), file_opener=lambda _: BytesIO())
        except ValueError:
            log.warning("Part of %s is not valid git configuration, and is not used.", file)
            continue
        for section in config.sections():
            for name, value in config.items(section):
                key = b".".join((section[0].lower(), *section[1:], name.lower()))
                yield Entry(file, os.fsdecode(key), os.fsdecode(value))


def _holds(test: str, glob: str, file: str, repository: Repository, way: Path) -> bool:
    """The condition of an `[includeIf "test:glob"]` section in `file`."""
    if test in ("gitdir", "gitdir/i"):
        glob, texts = (
            _folder_glob(glob, file),
            [repository.own.as_posix(), f"{way.as_posix()}/.git"],
        )
    elif test == "onbranch":
        head = os.fsdecode(read_small(str(repository.own / "HEAD")))
        texts = re.findall(r"^ref: refs/heads/(\S+)", head)
    elif test == "hasconfig" and glob.startswith("remote.*.url:"):
        entries = _entries_in(repository.config_files[0])
        glob = glob.partition(":")[2]
        texts = [entry.value for entry in entries if re.fullmatch(r"remote\..*\.url", entry.key)]
    else:
        return not test
    glob = "/" + glob.lstrip("/") + ("**" if glob.endswith("/") else "")
    patterns = parse(os.fsencode(glob.replace("//", "/")), ignore_case=test == "gitdir/i")
    paths = (os.fsencode(text.lstrip("/").replace("//", "/")) for text in texts)
    return any(patterns.match(path, b"", True) for path in paths)


def _folder_glob(glob: str, config_file: str) -> str:
    if glob.startswith("./"):
        glob = os.path.dirname(config_file) + glob[1:]
    glob = os.path.expanduser(glob).replace(os.sep, "/")
    return glob if os.path.isabs(glob) else f"**/{glob}"
