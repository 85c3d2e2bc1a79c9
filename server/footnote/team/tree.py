"""The files of a checkout's last commit, through the same rules as files on disk."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from footnote.base.errors import FootnoteError
from footnote.git.checkout import Checkout
from footnote.git.run import GitFailed, GitMissing, run, start
from footnote.workspace.rules import Rules

LISTING_SECONDS = 600


class Blob(NamedTuple):
    path: str
    id: str
    size: int


class CommittedTree:
    """Git itself reads the objects: it knows every pack format."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        head = self._git("rev-parse", "--verify", "--quiet", "HEAD^{commit}")
        self.commit = head.decode().strip()

    def files(self) -> list[Blob]:
        """Those that neither the commit's own ignore files nor the working tree's exclude."""
        top, folder = self._checkout.top, self._checkout.folder
        blobs, on_disk = list(self._blobs()), Rules(top / folder)
        with tempfile.TemporaryDirectory() as temporary, self.reader() as read:
            copy = Path(temporary)
            (copy / ".git").mkdir()
            for blob in (blob for blob in blobs if on_disk.is_rule_file(blob.path)):
                (copy / blob.path).parent.mkdir(parents=True, exist_ok=True)
                (copy / blob.path).write_bytes(read(blob))
            committed = Rules(copy / folder)
            inside = (
                b._replace(path=b.path[len(folder) :]) for b in blobs if b.path.startswith(folder)
            )
            return [
                blob
                for blob in inside
                if not (on_disk.exclusion(blob.path) or committed.exclusion(blob.path))
            ]

    @contextmanager
    def reader(self) -> Iterator[Callable[[Blob], bytes]]:
        def read(blob: Blob) -> bytes:
            assert git.stdin and git.stdout
            with suppress(BrokenPipeError):  # It would pass for a closed standard output.
                os.write(git.stdin.fileno(), f"{blob.id}\n".encode())
            is_blob = git.stdout.readline().split()[1:2] == [b"blob"]
            if not is_blob or len(data := git.stdout.read(blob.size + 1)) <= blob.size:
                raise FootnoteError(f"Git cannot read {blob.path} at {self.commit[:12]}.")
            return data[:-1]

        with start(self._checkout.top, "cat-file", "--batch") as git:
            yield read

    def _blobs(self) -> Iterator[Blob]:
        """Regular files only: no links or submodules, and no name that is unsafe as a path."""
        for entry in self._git("ls-tree", "-r", "-l", "-z", self.commit).split(b"\0")[:-1]:
            facts, _, name = entry.partition(b"\t")
            mode, _, id, size = facts.decode().split()
            path = name.decode(errors="replace")
            is_unsafe = {"", ".", "..", ".git"} & set(path.lower().split("/"))
            if os.name == "nt":
                is_unsafe |= {"\\", ":"} & set(path)
            if mode.startswith("100") and path.encode() == name and not is_unsafe:
                if not size.isdecimal():
                    raise FootnoteError(f"Git cannot read {path} at {self.commit[:12]}.")
                yield Blob(path, id, int(size))

    def _git(self, command: str, *arguments: str) -> bytes:
        try:
            return run(self._checkout.top, command, *arguments, timeout=LISTING_SECONDS)
        except GitMissing:
            raise FootnoteError("Publishing needs git, which is not on the PATH.") from None
        except GitFailed as error:
            why = error.said or "it has no commit yet"
            raise FootnoteError(f"Cannot publish {self._checkout.top}: {why}.") from None
