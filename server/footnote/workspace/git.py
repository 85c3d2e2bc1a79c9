"""What a repository's configuration says about ignoring, read without running git."""

import logging
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from footnote.workspace.files import read_small
from footnote.workspace.patterns import parse

log = logging.getLogger(__name__)

_RELEVANT = re.compile(rb"excludesfile|ignorecase|\[include", re.IGNORECASE)


@dataclass(frozen=True)
class GitSettings:
    ignore_case: bool
    # The ignore files outside the working tree, strongest first.
    ignore_files: tuple[str, ...]
    config_files: tuple[str, ...]


def git_settings(top: Path) -> GitSettings:
    """`top` is the top of a working tree, or a folder outside git."""
    own = _linked_folder(top / ".git", b"gitdir:") or top / ".git"
    shared = _linked_folder(own / "commondir") or own
    user = os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git")
    configs = []
    if not os.environ.get("GIT_CONFIG_NOSYSTEM"):
        configs.append(os.environ.get("GIT_CONFIG_SYSTEM", "/etc/gitconfig"))
    if "GIT_CONFIG_GLOBAL" in os.environ:
        configs.append(os.environ["GIT_CONFIG_GLOBAL"])
    else:
        configs += [os.path.join(user, "config"), os.path.expanduser("~/.gitconfig")]
    configs += [str(shared / "config"), str(own / "config.worktree")]

    values = {b"excludesfile": os.fsencode(os.path.join(user, "ignore")), b"ignorecase": b"false"}
    for config in configs:
        values |= _core_section(config, own)
    excludes = os.path.join(top, os.path.expanduser(os.fsdecode(values[b"excludesfile"])))
    ignore_case = values[b"ignorecase"].lower() in (b"true", b"yes", b"on", b"1")
    return GitSettings(ignore_case, (str(shared / "info" / "exclude"), excludes), tuple(configs))


def _linked_folder(file: Path, prefix: bytes = b"") -> Path | None:
    """Worktrees and submodules have a file that names the folder with their git data."""
    name = read_small(str(file)).removeprefix(prefix).strip()
    if not name or b"\0" in name:  # A crash can leave a file full of zeros.
        return None
    return Path(os.path.normpath(file.parent / os.fsdecode(name)))


def _core_section(path: str, git_folder: Path) -> dict[bytes, bytes]:
    content = read_small(path)
    if not _RELEVANT.search(content):  # The usual case, which spares a command the import.
        return {}
    from dulwich.config import ConfigFile

    folder = os.path.dirname(path)
    conditions = {
        "gitdir:": lambda glob: _is_in(git_folder, glob, folder, ignore_case=False),
        "gitdir/i:": lambda glob: _is_in(git_folder, glob, folder, ignore_case=True),
    }
    try:
        config = ConfigFile.from_file(
            BytesIO(content),
            config_dir=folder,
            condition_matchers=conditions,
            file_opener=lambda included: BytesIO(read_small(os.fspath(included))),
        )
    except ValueError:
        log.warning("%s is not valid git configuration, so its ignore settings are unused.", path)
        return {}
    values = {}
    for name in (b"excludesfile", b"ignorecase"):
        with suppress(KeyError):
            values[name] = config.get(b"core", name)
    return values


def _is_in(git_folder: Path, glob: str, config_folder: str, *, ignore_case: bool) -> bool:
    """The condition of an `[includeIf "gitdir:..."]` section."""
    glob = config_folder + glob[1:] if glob.startswith("./") else os.path.expanduser(glob)
    glob = glob.replace(os.sep, "/")
    glob = ("" if os.path.isabs(glob) else "**/") + glob + ("**" if glob.endswith("/") else "")
    path = os.fsencode(git_folder.as_posix().removeprefix("/"))
    return parse(os.fsencode(glob), ignore_case).match(path, b"", True) is not None
