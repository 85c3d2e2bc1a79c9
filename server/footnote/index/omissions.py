"""What the rules leave out, by name. It may run git, so it is worked out only on request."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from footnote.git.run import GitError, run
from footnote.index.folder import FolderIndex
from footnote.index.live import Index
from footnote.index.status import PathStatus, skipped
from footnote.workspace.exclusion import Kind

MOST_LISTED = 200
# An ignored folder can be huge, and clones lie near its top.
CLONE_DEPTH = 3
MOST_FOLDERS_SEARCHED = 2_000
LIFT = "the setting include lifts that"
_FIRST = (Kind.CREDENTIALS, Kind.FOOTNOTEIGNORE, Kind.GIT)


def report(folders: Iterable[FolderIndex]) -> dict[str, object]:
    """The fields of the full status. Whatever would surprise the user leads `skipped`."""
    passed_over: list[tuple[str, str]] = []
    by_rule: list[tuple[str, str]] = []
    for folder in folders:
        surprises = _unexpected(folder)
        passed_over = [*sorted(surprises.items()), *passed_over, *sorted(skipped(folder).items())]
        by_rule += [entry for entry in _excluded(folder) if entry[0].rstrip("/") not in surprises]
    fields: dict[str, object] = {}
    for name, entries in (("skipped", passed_over), ("excluded", by_rule)):
        fields[name] = [{"path": path, "reason": why} for path, why in entries[:MOST_LISTED]]
        fields[f"{name}Count"] = len(entries)
    return fields


def explain(index: Index, file: Path) -> PathStatus:
    location = index.locate(file)
    folder, path = location.folder, location.path
    if folder is None and file.is_symlink():
        return PathStatus(str(file), False, f"a link to {path}, which is outside the workspace")
    if folder is None:
        return PathStatus(path, False, "outside the workspace")
    if folder.state.refusal:
        return PathStatus(path, False, folder.state.refusal)
    if path != "." and (exclusion := location.exclusion()):
        return PathStatus(path, False, f"excluded by {exclusion.rule}")
    if reason := skipped(folder).get(path):
        return PathStatus(path, False, f"skipped: {reason}")
    if count := int(index.saved().files_under([str(folder.root / path)]).sum()):
        holds = f"; it holds {count:,} indexed files" if location.file.is_dir() else ""
        return PathStatus(path, True, f"no rule excludes it{holds}")
    return PathStatus(path, False, "it holds no text files" if file.exists() else "no such file")


def _excluded(folder: FolderIndex) -> list[tuple[str, str]]:
    """The topmost excluded entries and their rules, those that may hold the user's code first."""
    entries = sorted(folder.state.excluded.items(), key=lambda e: (e[1].kind not in _FIRST, e[0]))
    return [
        ((path or ".") + "/" * why.is_folder, why.rule)
        for path, why in entries
        if why.kind not in (Kind.VERSION_CONTROL, Kind.RULE_FILE)
    ]


def _unexpected(folder: FolderIndex) -> dict[str, str]:
    """Excluded code that a user would take to be indexed, and why it is not."""
    entries = folder.state.excluded
    ignored = [path for path, why in entries.items() if path and why.kind is Kind.GIT]
    found = {
        path: f"excluded by {why.rule}; {LIFT}"
        for path, why in entries.items()
        if why.kind is Kind.WORKTREE
    }
    clones = _clones(folder.real_root, [path for path in ignored if entries[path].is_folder])
    for what, paths in (("a repository", clones), ("tracked", _tracked(folder, ignored))):
        for path in paths:
            why = folder.rules.exclusion(path, os.path.isdir(folder.root / path))
            if why and why.kind is Kind.GIT and os.path.lexists(folder.root / path):
                found.setdefault(path, f"{what}, but excluded by {why.rule}; {LIFT}")
    return found


def _tracked(folder: FolderIndex, ignored: list[str]) -> Iterator[str]:
    """The files at or below these paths that their repository tracks."""
    by_top: dict[Path, set[str]] = {}
    for path in ignored:
        top = folder.rules.folder(path.rpartition("/")[0]).repositories[-1].top
        inner = top if top.is_relative_to(folder.real_root) else folder.real_root
        by_top.setdefault(inner, set()).add(path)
    for top, paths in by_top.items():
        way = "".join(f"{name}/" for name in top.relative_to(folder.real_root).parts)
        with suppress(GitError):  # Outside git, or without it, nothing is known to be tracked.
            for name in os.fsdecode(run(top, "ls-files", "-z")).split("\0")[:-1]:
                above = way + name
                while above and above not in paths:
                    above = above.rpartition("/")[0]
                if above:
                    yield way + name


def _clones(root: Path, folders: list[str]) -> Iterator[str]:
    pending = deque((path, 0) for path in folders)
    for _ in range(MOST_FOLDERS_SEARCHED):
        if not pending:
            return
        path, depth = pending.popleft()
        if os.path.lexists(root / path / ".git"):
            yield path
        elif depth < CLONE_DEPTH:
            with suppress(OSError), os.scandir(root / path) as listing:
                names = [entry.name for entry in listing if entry.is_dir(follow_symlinks=False)]
                pending += [(f"{path}/{name}", depth + 1) for name in names]
