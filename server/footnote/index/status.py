"""What the index has to say about itself."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from footnote.index import guesses
from footnote.index.folder import FolderIndex, Watching
from footnote.index.snapshot import Snapshot

State = Literal["indexing", "ready", "empty", "refused"]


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
    # Why a folder, or the whole workspace, has nothing to search.
    warnings: tuple[str, ...]
    last_error: str | None
    watching: Watching
    skipped_count: int
    # What the user should know of the files that are indexed.
    notices: tuple[str, ...] = ()


@dataclass(frozen=True)
class PathStatus:
    path: str
    indexed: bool
    reason: str


def status_of(folders: list[FolderIndex], snapshot: Snapshot) -> Status:
    states = [folder.state for folder in folders]
    state: State = "ready" if snapshot.live_chunk_count else "empty"
    if any(s.is_indexing for s in states):
        state = "indexing"
    elif all(s.refusal for s in states):
        state = "refused"
    modes = {s.watching for s in states}
    return Status(
        state=state,
        files=snapshot.live_file_count,
        chunks=snapshot.live_chunk_count,
        done=sum(s.done for s in states if s.is_indexing),
        total=sum(s.total for s in states if s.is_indexing),
        parsed=sum(s.parsed for s in states),
        roots=tuple(str(folder.root) for folder in folders),
        warnings=tuple(filter(None, map(_why_empty, folders))),
        last_error=next((s.last_error for s in states if s.last_error), None),
        watching="polling" if "polling" in modes else "events" if "events" in modes else "off",
        skipped_count=sum(len(skipped(folder)) for folder in folders),
        notices=guesses.notices(guesses.guesses(snapshot)),
    )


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
