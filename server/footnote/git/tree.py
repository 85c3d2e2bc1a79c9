"""The files of a repository's last commit."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from footnote.git.run import GitError, run, start

LISTING_SECONDS = 600


class Blob(NamedTuple):
    path: str
    id: str
    size: int


class CommittedTree:
    """Git itself reads the objects: it knows every pack format."""

    def __init__(self, top: Path) -> None:
        self._top = top
        self.commit = run(top, "rev-parse", "--verify", "--quiet", "HEAD^{commit}").decode().strip()

    @contextmanager
    def reader(self) -> Iterator[Callable[[Blob], bytes]]:
        def read(blob: Blob) -> bytes:
            assert git.stdin and git.stdout
            with suppress(BrokenPipeError):  # It would pass for a closed standard output.
                os.write(git.stdin.fileno(), f"{blob.id}\n".encode())
            is_blob = git.stdout.readline().split()[1:2] == [b"blob"]
            if not is_blob or len(data := git.stdout.read(blob.size + 1)) <= blob.size:
                raise GitError(f"Git cannot read {blob.path} at {self.commit[:12]}.")
            return data[:-1]

        with start(self._top, "cat-file", "--batch") as git:
            yield read

    def blobs(self) -> Iterator[Blob]:
        """Regular files only: no links or submodules, and no name that is unsafe as a path."""
        listing = run(self._top, "ls-tree", "-r", "-l", "-z", self.commit, timeout=LISTING_SECONDS)
        for entry in listing.split(b"\0")[:-1]:
            facts, _, name = entry.partition(b"\t")
            mode, _, id, size = facts.decode().split()
            path = name.decode(errors="replace")
            is_unsafe = {"", ".", "..", ".git"} & set(path.lower().split("/"))
            if os.name == "nt":
                is_unsafe |= {"\\", ":"} & set(path)
            if mode.startswith("100") and path.encode() == name and not is_unsafe:
                if not size.isdecimal():
                    raise GitError(f"Git cannot read {path} at {self.commit[:12]}.")
                yield Blob(path, id, int(size))
