"""Listing the files that count, without opening them or entering an excluded folder."""

import os
import stat
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from footnote.base.errors import FootnoteError
from footnote.base.text import Unreadable
from footnote.workspace.builtin import BINARY_ENDINGS
from footnote.workspace.exclusion import Exclusion
from footnote.workspace.files import (
    GONE,
    LINK,
    NOT_REGULAR,
    Stamp,
    is_link,
    reason_for,
    stamp_of,
    status_within,
)
from footnote.workspace.folder_rules import FolderRules
from footnote.workspace.rules import Rules

BINARY = "binary"
_BINARY_ENDINGS = {f".{ending}" for ending in BINARY_ENDINGS.split()}


@dataclass
class Scan:
    # By relative path: the stamp and the size in bytes.
    files: dict[str, tuple[Stamp, int]] = field(default_factory=dict)
    # The topmost excluded entries: nothing below an excluded folder. "" is the root.
    excluded: dict[str, Exclusion] = field(default_factory=dict)
    # Entries that no rule excludes but that cannot be read, and why.
    skipped: dict[str, str] = field(default_factory=dict)


def scan(
    rules: Rules,
    under: str = "",
    *,
    max_files: int,
    on_folder: Callable[[str], None] | None = None,
) -> Scan:
    """`under` may be a file, a folder or gone. `on_folder` runs before each folder is listed."""
    found = Scan()
    pending = _starting_point(rules, under, found)
    while pending:
        parent, path = pending.pop()
        if on_folder:
            on_folder(path)
        pending += _list_folder(rules, parent, path, found)
        if len(found.files) > max_files:
            raise FootnoteError(
                f"{rules.root} holds more than {max_files:,} files. Exclude folders in"
                " .footnoteignore, or raise the setting maxWorkspaceFiles."
            )
    return found


def _starting_point(rules: Rules, under: str, found: Scan) -> list[tuple[FolderRules | None, str]]:
    above, _, name = under.rpartition("/")
    if exclusion := rules.exclusion(above, is_dir=True):
        if not under:
            found.excluded[under] = exclusion
        return []
    if not under:
        return [(None, "")]
    parent = rules.folder(above)
    parent.children.pop(name, None)  # Another folder, with other rules, may have taken its name.
    try:
        status = status_within(rules.root, under)
    except Unreadable as error:
        if str(error) != GONE and not parent.exclusion(name, False):
            found.skipped[under] = str(error)
        return []
    if exclusion := parent.exclusion(name, stat.S_ISDIR(status.st_mode)):
        found.excluded[under] = exclusion
        return []
    return [(parent, under)] if _record(under, status, time.time_ns(), found) else []


def _list_folder(
    rules: Rules, parent: FolderRules | None, path: str, found: Scan
) -> list[tuple[FolderRules | None, str]]:
    """Record the folder's files, and return its subfolders."""
    now = time.time_ns()
    try:
        with os.scandir(os.path.join(rules.root, path)) as listing:
            entries = {entry.name: entry for entry in listing}
    except OSError as error:
        _skip(path, error, found)
        return []
    if parent is None:
        folder = rules.folder("")
        folder.children.clear()
    else:
        name = path.rpartition("/")[2]
        folder = parent.children[name] = rules.enter(parent, name, entries)
        if folder.closed:
            found.excluded[path] = folder.closed
            return []
    prefix = f"{path}/" if path else ""
    subfolders: list[tuple[FolderRules | None, str]] = []
    for name, entry in entries.items():
        try:
            if exclusion := folder.exclusion(name, entry.is_dir(follow_symlinks=False)):
                found.excluded[prefix + name] = exclusion
            elif _record(prefix + name, entry.stat(follow_symlinks=False), now, found):
                subfolders.append((folder, prefix + name))
        except OSError as error:
            _skip(prefix + name, error, found)
    return subfolders


def _record(path: str, status: os.stat_result, now: int, found: Scan) -> bool:
    """True for a folder, which is still to be listed."""
    if stat.S_ISREG(status.st_mode):
        if path[path.rfind(".") :].lower() in _BINARY_ENDINGS:
            found.skipped[path] = BINARY
        else:
            found.files[path] = (stamp_of(status, now), status.st_size)
    elif is_link(status):
        found.skipped[path] = LINK
    elif stat.S_ISDIR(status.st_mode):
        return True
    else:
        found.skipped[path] = NOT_REGULAR
    return False


def _skip(path: str, error: OSError, found: Scan) -> None:
    if (reason := reason_for(error)) != GONE:
        found.skipped[path or "."] = reason
