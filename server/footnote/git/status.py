"""The branch that is checked out, and the files that differ from its last commit."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from footnote.git.config import Repository
from footnote.git.run import run


class WorkInProgress(NamedTuple):
    # None where no branch is checked out.
    branch: str | None
    # By path from the top: "new", "deleted", "conflicted" or "edited". A new folder ends in "/".
    changes: dict[str, str]


def work_in_progress(top: Path) -> WorkInProgress:
    listed = run(
        top, "status", "--porcelain", "--branch", "--no-ahead-behind", "--no-renames", "-z"
    )
    head, *rows = os.fsdecode(listed).removesuffix("\0").split("\0")
    branch = head.removeprefix("## ").removeprefix("No commits yet on ").partition("...")[0]
    return WorkInProgress(None if " " in branch else branch, {r[3:]: _change(r[:2]) for r in rows})


def last_written(top: Path) -> tuple[int, ...]:
    """Changes with each commit, checkout and staging."""
    own, times = Repository(top).own, []
    for name in ("HEAD", "index", "logs/HEAD"):
        with suppress(OSError):
            times.append(os.stat(own / name).st_mtime_ns)
    return tuple(times)


def _change(code: str) -> str:
    if "U" in code or code in ("AA", "DD"):
        return "conflicted"
    return "deleted" if "D" in code else "new" if code[0] in "A?" else "edited"
