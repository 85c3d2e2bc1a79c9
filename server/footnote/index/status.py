"""What the index has to say about itself, and about one path."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from footnote.index.folder import FolderIndex
from footnote.index.live import Index

State = Literal["indexing", "ready", "empty", "refused"]
Watching = Literal["events", "polling", "off"]

NO_FOLDER = "No folder is open, so nothing is indexed. You can still ask about an open file."


@dataclass(frozen=True)
class Status:
    state: State
    files: int
    chunks: int
    # In files, while indexing.
    done: int
    total: int
    # How many files this process had to parse, for want of a stored record.
    parsed: int
    roots: tuple[str, ...]
    warnings: tuple[str, ...]
    last_error: str | None
    watching: Watching
    skipped_count: int


@dataclass(frozen=True)
class PathStatus:
    path: str
    indexed: bool
    reason: str


def status(index: Index) -> Status:
    folders = list(index.folders.values())
    states = [folder.state for folder in folders]
    snapshot = index.saved()
    files = int(snapshot.live_files.sum())
    state: State = "ready" if snapshot.live_chunk_count else "empty"
    if any(s.is_indexing for s in states):
        state = "indexing"
    elif all(s.refusal for s in states):
        state = "refused"
    modes = {folder.watcher.mode for folder in folders if folder.watcher}
    return Status(
        state=state,
        files=files,
        chunks=snapshot.live_chunk_count,
        done=sum(s.done for s in states if s.is_indexing),
        total=sum(s.total for s in states if s.is_indexing),
        parsed=sum(s.parsed for s in states),
        roots=tuple(str(folder.root) for folder in folders),
        warnings=warnings(index),
        last_error=next((s.last_error for s in states if s.last_error), None),
        watching="polling" if "polling" in modes else "events" if modes else "off",
        skipped_count=sum(len(skipped(folder)) for folder in folders),
    )


def warnings(index: Index) -> tuple[str, ...]:
    """Why a folder, or the whole workspace, has nothing to search."""
    if not index.folders:
        return (NO_FOLDER,)
    return tuple(filter(None, map(_why_empty, index.folders.values())))


def skipped(folder: FolderIndex) -> dict[str, str]:
    return folder.state.passed_over | folder.state.layers.skipped()


def _why_empty(folder: FolderIndex) -> str | None:
    state = folder.state
    if state.refusal or state.is_indexing or state.layers.has_text:
        return state.refusal
    rules = Counter(exclusion.rule for exclusion in state.excluded.values())
    causes = [f"excluded by {rule}" for rule, _ in rules.most_common(3)]
    causes += [f"skipped ({reason})" for reason in sorted(set(skipped(folder).values()))[:3]]
    cause = f"what it holds is {', or '.join(causes)}" if causes else "it holds no text"
    return f"Nothing in {folder.root} is indexed: {state.last_error or cause}."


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
