"""Which repository a folder belongs to, going by its remotes. No credential leaves this module."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from footnote.evidence.gate import mask
from footnote.git.config import Repository
from footnote.workspace.files import find_repository, read_small

_ADDRESS = re.compile(
    r"(?P<host>[A-Za-z0-9][\w.-]*)(?P<port>:\d+(?=/))?[:/]/?(?P<path>[\w.~%+-][\w.~%+/-]*)",
    re.ASCII,
)
# The hosts' second doors for SSH, and the aliases that people make for a second key.
_SSH_ALIAS = re.compile(r"(?:ssh\.|altssh\.)?(github\.com|gitlab\.com|bitbucket\.org)(?:[-_].+)?")
# Their pages are not at any path that `permalink` builds.
_UNLINKED_HOSTS = ("dev.azure.com", ".visualstudio.com")


@dataclass(frozen=True)
class Remote:
    # Such as "acme/billing", however the remote is reached.
    name: str
    # The repository's page on the web, if the remote suggests one.
    home: str | None = None


@dataclass(frozen=True)
class Checkout:
    top: Path
    # The way from the top to the folder: empty, or ending in a slash.
    folder: str
    # `origin` is first. A repository without remotes has one that is named after its folder.
    remotes: tuple[Remote, ...]


def find_checkout(root: Path) -> Checkout | None:
    """Reads git's files without running git, since this is done for every workspace."""
    from dulwich.config import ConfigFile

    root = root.resolve()
    if not (top := find_repository(root)):
        return None
    # Worktrees share this file, and are named after the checkout that holds it.
    file = Repository(top).shared / "config"
    main, urls = file.parents[1] if file.parent.name == ".git" else top, {}
    with suppress(OSError, ValueError):
        config = ConfigFile.from_path(file)
        for section in config.sections():
            if section[0] == b"remote" and (url := config[section].get(b"url")):
                urls[section[-1]] = os.fsdecode(url)
    parsed = (parse_remote(urls[name]) for name in sorted(urls, key=lambda n: n != b"origin"))
    remotes = tuple(filter(None, parsed)) or (Remote(_printable(main.name)),)
    folder = "".join(f"{_printable(name)}/" for name in root.relative_to(top).parts)
    return Checkout(top, folder, remotes)


def web_home(top: Path) -> str | None:
    """The page of the first remote that has one."""
    return _web_home(top, read_small(Repository(top).config_files[0]))


@lru_cache(maxsize=32)
def _web_home(top: Path, config: bytes) -> str | None:
    checkout = find_checkout(top) if b"url" in config.lower() else None
    return (
        next((remote.home for remote in checkout.remotes if remote.home), None)
        if checkout
        else None
    )


def parse_remote(url: str) -> Remote | None:
    """Only the host and the path are kept. None for a form that is not understood."""
    scheme, _, rest = url.strip().partition("://") if "://" in url else ("", "", url.strip())
    if scheme == "file" or (not scheme and re.match(r"[A-Za-z]:[\\/]|[^:]*(/|$)", rest)):
        name = re.split(r"[\\/]", _without_suffix(rest))[-1]
        return Remote(_printable(name)) if name.strip(".") else None
    if scheme not in ("", "http", "https", "ssh", "git", "git+ssh") or re.search(r"[?#].*@", rest):
        return None
    # A password may hold any character, so all before the last "@" goes, and any query too.
    match = _ADDRESS.fullmatch(re.split("[?#]", rest.rpartition("@")[2])[0])
    if not match or mask(match[0]) != match[0] or not (name := _without_suffix(match["path"])):
        return None
    if match["host"].endswith(_UNLINKED_HOSTS):
        return Remote(name)
    if scheme.startswith("http"):
        return Remote(name, f"{scheme}://{match['host']}{match['port'] or ''}/{name}")
    alias = _SSH_ALIAS.fullmatch(match["host"])
    return Remote(name, f"https://{alias[1] if alias else match['host']}/{name}")


def _without_suffix(path: str) -> str:
    return path.rstrip("/\\").removesuffix(".git").rstrip("/\\")


def _printable(name: str) -> str:
    return "".join(filter(str.isprintable, name))
