"""One repository's commits and files, as git has them. Nothing here is masked or judged yet."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from footnote.base.errors import FootnoteError
from footnote.base.text import Unreadable
from footnote.git.config import Repository
from footnote.git.run import TIMEOUT_SECONDS, GitFailed, run
from footnote.workspace.files import read_small

CACHED_COMMITS = 2000
# For a walk through the whole history.
LONG_SECONDS = 60
# With `rev-list`. `%aN` is the name that the mailmap gives. No address is asked for.
RECORD = ("--encoding=UTF-8", "--format=%x00%H%x00%P%x00%aN%x00%as%x00%B%x00")
RAW = ("-r", "--raw", "-z", "--no-abbrev")
SUBMODULE, LINK = "160000", "120000"
NOT_HERE = "not in this clone, and Footnote fetches nothing"

_ENTRY = re.compile(rb":(\d+) (\d+) (\w+) (\w+) ([A-Z])\d*")


class NoCommits(FootnoteError):
    pass


class Record(NamedTuple):
    id: str
    parents: tuple[str, ...]
    author: str
    date: str
    message: str


class Side(NamedTuple):
    """A file in one tree. Its path starts at the repository's top."""

    path: str
    mode: str
    blob: str


class Delta(NamedTuple):
    """What became of one file. The paths differ if it was renamed."""

    old: Side | None
    new: Side | None

    @property
    def path(self) -> str:
        return self.paths[-1]

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(side.path for side in self if side))


class Store:
    def __init__(self, top: Path) -> None:
        self.top, self._repository = top, Repository(top)
        self._head: tuple[object, str] = None, ""
        self._records: dict[str, Record] = {}
        self._deltas: dict[str, list[Delta]] = {}
        self._renames: dict[str, set[str]] = {}

    def git(
        self,
        command: str,
        *arguments: str,
        stdin: Iterable[str] = (),
        timeout: float = TIMEOUT_SECONDS,
    ) -> bytes:
        lines = os.fsencode("".join(f"{line}\n" for line in stdin))
        try:
            return run(self.top, command, *arguments, stdin=lines, timeout=timeout)
        except GitFailed as error:
            if re.search("promisor|lazy fetch|transport '", error.said):
                raise FootnoteError(f"That part of the history is {NOT_HERE}.") from None
            raise

    def head(self) -> str:
        """Git is asked only when a file that could change the answer has changed."""
        own, shared = self._repository.own, self._repository.shared
        head = read_small(f"{own}/HEAD")
        branch = os.fsdecode(head.removeprefix(b"ref: ").strip().replace(b"\0", b""))
        files = (
            f"{shared}/{branch}",
            f"{own}/reftable/tables.list",
            f"{shared}/reftable/tables.list",
        )
        state: list[object] = [head, *map(read_small, files), self.edges()]
        with suppress(OSError):
            packed = os.stat(f"{shared}/packed-refs")
            state += packed.st_ino, packed.st_mtime_ns
        if (latest := self._head)[0] != state:
            # The commits of a clone that is deepened gain parents.
            self._records, self._deltas, self._renames = {}, {}, {}
            if not (commit := self.resolve("HEAD")):
                raise NoCommits(f"The repository {self.top.name} has no commits yet.")
            latest = self._head = state, commit
        return latest[1]

    def edges(self) -> frozenset[str]:
        """The commits at which a shallow clone's history is cut off."""
        listed = read_small(f"{self._repository.shared}/shallow")
        return frozenset(listed.decode(errors="replace").split())

    def is_rebasing(self) -> bool:
        return any(
            (self._repository.own / f"rebase-{kind}").is_dir() for kind in ("merge", "apply")
        )

    def resolve(self, revision: str) -> str | None:
        """The commit's full hash. `HEAD:path` and the like name no commit."""
        if not revision.isprintable():
            return None
        line = self.git("cat-file", "--batch-check", stdin=[f"{revision}^{{commit}}"]).split()
        return line[0].decode() if line[1:2] == [b"commit"] and len(line) == 3 else None

    def records(self, ids: Sequence[str]) -> list[Record]:
        known = self._records = self._records if len(self._records) < CACHED_COMMITS else {}
        if missing := [id for id in ids if id not in known]:
            listed = self.git("rev-list", "--no-walk", *RECORD, "--stdin", stdin=missing)
            known |= {record.id: record for record in parse_records(listed)}
        return [known[id] for id in ids]

    def deltas(self, ids: Sequence[str]) -> list[list[Delta]]:
        """What each commit changed. A merge is compared with its first parent."""
        known = self._deltas = self._deltas if len(self._deltas) < CACHED_COMMITS else {}
        if missing := self.records([id for id in dict.fromkeys(ids) if id not in known]):
            pairs = [" ".join((record.id, *record.parents[:1])) for record in missing]
            listed = self.compare("diff-tree", "--stdin", "--root", "--always", stdin=pairs)
            known |= listed
        return [known[id] for id in ids]

    def compare(
        self, command: str, *arguments: str, stdin: Sequence[str] = ()
    ) -> dict[str, list[Delta]]:
        """The files that differ, under each commit that the output names, or else under ""."""
        try:
            listed = self.git(command, *RAW, "-M", *arguments, stdin=stdin)
        except FootnoteError as error:
            if isinstance(error, GitFailed) or NOT_HERE not in str(error):
                raise
            # Without the files' contents, only an exact copy shows a rename.
            listed = self.git(command, *RAW, "-M100%", *arguments, stdin=stdin)
        found: dict[str, list[Delta]] = {"": (deltas := [])}
        fields = iter(listed.split(b"\0")[:-1])
        for field in fields:
            if not (entry := _ENTRY.fullmatch(field)):
                deltas = found[field.decode()] = []
                continue
            old_mode, new_mode, old_blob, new_blob, status = map(bytes.decode, entry.groups())
            old = new = os.fsdecode(next(fields))
            if status == "R":
                new = os.fsdecode(next(fields))
            sides = Side(old, old_mode, old_blob), Side(new, new_mode, new_blob)
            deltas.append(Delta(*(side if int(side.mode) else None for side in sides)))
        return found

    def files(self, commit: str, paths: Sequence[str]) -> dict[str, Side]:
        """Those of these paths that are files in the commit."""
        listed = os.fsdecode(self.git("ls-tree", "-z", commit, "--", *paths)) if paths else ""
        rows = re.findall(r"(\d+) blob (\w+)\t([^\0]*)\0", listed)
        return {path: Side(path, mode, blob) for mode, blob, path in rows}

    def renames(self, paths: set[str], since: str | None) -> dict[str, set[str]]:
        """The names that the files at each path were given, one step on.

        Those from before `since` may be missing, which saves walking that far.
        """
        head, known = self.head(), self._renames
        found: dict[str, set[str]] = {path: set() for path in paths if path not in known}
        if listable := [path for path in found if "\n" not in path]:
            options = "--format=%H", "--diff-filter=D", "--no-renames", "--no-follow", "--stdin"
            asked = head, *[f"^{since}"] * bool(since), "--", *listable
            removals = self.git("log", *options, stdin=asked, timeout=LONG_SECONDS).decode().split()
            for old, new in (delta for deltas in self.deltas(removals) for delta in deltas):
                if old and new and old.path in found:
                    found[old.path].add(new.path)
        if not since:
            known |= found
        return known | found

    def blobs(self, ids: Sequence[str], max_bytes: int) -> dict[str, bytes | Unreadable]:
        """Each is a hash, or `commit:path`."""
        found: dict[str, bytes | Unreadable] = dict.fromkeys(ids, Unreadable(NOT_HERE))
        asked = [id for id in found if "\n" not in id]
        rows = self.git("cat-file", "--batch-check", stdin=asked).splitlines() if asked else []
        facts = ((id, row.split()) for id, row in zip(asked, rows, strict=False))
        sizes = {id: int(f[2]) for id, f in facts if f[1] == b"blob" and f[-1].isdigit()}
        found |= {id: Unreadable("too large") for id, size in sizes.items() if size > max_bytes}
        if wanted := [id for id, size in sizes.items() if size <= max_bytes]:
            data, end = self.git("cat-file", "--batch", stdin=wanted), 0
            for id in wanted:
                start = data.index(b"\n", end) + 1
                found[id], end = data[start : start + sizes[id]], start + sizes[id] + 1
        return found


@lru_cache(maxsize=32)
def open_store(top: Path) -> Store:
    return Store(top)


def parse_records(listed: bytes) -> Iterator[Record]:
    fields = listed.decode(errors="replace").split("\0")
    for at in range(1, len(fields) - 1, 6):
        id, parents, author, date, message = fields[at : at + 5]
        yield Record(id, tuple(parents.split()), author, date, message)
