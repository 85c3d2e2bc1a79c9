"""Where Claude is: the folders, their notes for agents, the branch and the changed files.

It opens each conversation, and stays the same from one to the next, so the prompt cache serves it.
"""

import posixpath
import time
import zlib
from concurrent.futures import Future
from functools import lru_cache
from itertools import compress
from pathlib import Path

from footnote.base.background import in_background
from footnote.base.printable import one_line
from footnote.base.text import some
from footnote.context.provider import Provider, Sources
from footnote.evidence.budget import Budget
from footnote.evidence.gate import mask
from footnote.git.run import GitError
from footnote.git.status import WorkInProgress, last_written, work_in_progress
from footnote.index.documents import RecentlyUsed
from footnote.index.roles import Role
from footnote.index.snapshot import Part
from footnote.navigate.files import tree
from footnote.workspace.files import find_repository
from footnote.workspace.roots import NO_ROOT

AGENT_NOTES = ("AGENTS.md", "CLAUDE.md")
# These two are shared among the folders.
NOTES_CHARACTERS = 1800
TREE_ROWS = 80
MOST_CHANGES = 15
GIT_SECONDS = 0.5

_trees: RecentlyUsed[str] = RecentlyUsed(16)


class Orientation(Provider):
    def start(self) -> None:
        self._deadline = time.monotonic() + GIT_SECONDS
        self._parts: dict[Path, list[Part]] = {}
        self._work: dict[Path, tuple[Path, Future[WorkInProgress]]] = {}
        self._open: list[str] = []
        # A follow-up has had it, and a look for related code asks nobody.
        if self.question.text and not self.question.conversation:
            for part in self.sources.snapshot.parts:
                if part.root == NO_ROOT:
                    self._open = sorted(part.buffers)
                else:
                    self._parts.setdefault(part.root, []).append(part)
        for root, parts in self._parts.items():
            if self.sources.settings.git_history and (top := find_repository(root.resolve())):
                self._work[root] = top, _work(top, last_written(top), _fingerprint(parts))

    def fill(self, budget: Budget) -> None:
        if self._open:
            budget.orient(
                mask(f"The workspace is these open files: {some(self._open, TREE_ROWS)}.")
            )
        for root, parts in self._parts.items():
            name, count = self.sources.roots.names[root], len(self._parts)
            rows = [f"The workspace folder {one_line(name or root.name)}:"]
            rows += [_tree(parts, name, TREE_ROWS // count)]
            rows += self._progress(root)
            if unsaved := sorted(path for part in parts for path in part.buffers):
                rows.append(f"With unsaved edits: {some(unsaved, MOST_CHANGES)}.")
            budget.orient(mask("\n".join(rows)))
            self._add_notes(root, budget, NOTES_CHARACTERS // count)

    def _progress(self, root: Path) -> list[str]:
        if root not in self._work:
            return []
        top, reply = self._work[root]
        try:
            work = reply.result(max(0, self._deadline - time.monotonic()))
        except (GitError, TimeoutError):
            return ["The branch and the changed files are not known."]
        rows = [f"Git is on the branch {work.branch}." if work.branch else "Git is on no branch."]
        changes = _within(self.sources, root, top, work.changes)
        return [
            *rows,
            f"Not yet committed: {some(changes, MOST_CHANGES) or 'none that can be seen'}.",
        ]

    def _add_notes(self, root: Path, budget: Budget, room: int) -> None:
        snapshot = self.sources.snapshot
        files = [file for name in AGENT_NOTES for file in snapshot.find(name) if file.root == root]
        # One often only points to the other.
        documents = filter(None, map(snapshot.document, files))
        if (document := max(documents, key=lambda d: len(d.text), default=None)) and document.lines:
            whole = document.passage(
                1, len(document.lines), reason="the project's notes for agents"
            )
            if opening := whole.opening(room):
                budget.orient(self.sources.roots.named(opening))


@lru_cache(maxsize=8)
def _work(top: Path, *version: object) -> Future[WorkInProgress]:
    """Git is asked again only once the repository or a file has changed."""
    return in_background(lambda: work_in_progress(top))


def _fingerprint(parts: list[Part]) -> tuple[int, ...]:
    saved = (part for part in parts if not part.unsaved)
    return tuple(zlib.crc32(part.segment.files["digest"][part.live].tobytes()) for part in saved)


def _tree(parts: list[Part], root_name: str, rows: int) -> str:
    """It is drawn again only when a file comes or goes, whichever layers the files are in."""
    shown = [(part.segment, part.live & ~part.segment.files["is_skipped"]) for part in parts]
    paths = sum(int(segment.path_hashes[wanted].sum()) for segment, wanted in shown) % 2**64
    if (drawn := _trees.get(key := (paths, root_name, rows))) is not None:
        return drawn
    way, files, source = posixpath.join(root_name, ""), dict[str, str](), set[str]()
    for segment, wanted in shown:
        is_source = wanted & (segment.files["role"] == Role.SOURCE)
        files |= {way + path: "" for path in compress(segment.paths, wanted.tolist())}
        source.update(way + path for path in compress(segment.paths, is_source.tolist()))
    return _trees.put(key, tree(files, rows, source), 1)


def _within(sources: Sources, root: Path, top: Path, changes: dict[str, str]) -> list[str]:
    """Those in this folder that no rule excludes."""
    folder = sources.index.folders.get(root)

    def counts(path: str) -> bool:
        if path.endswith("/"):  # A rule may exclude all that a new folder holds.
            return bool(sources.snapshot.files_under([str(root / path)]).any())
        return bool(folder and path and not folder.rules.exclusion(path))

    way = "".join(f"{name}/" for name in root.resolve().relative_to(top).parts)
    inside = {path[len(way) :]: how for path, how in changes.items() if path.startswith(way)}
    return [f"{path} ({how})" for path, how in inside.items() if counts(path)]
