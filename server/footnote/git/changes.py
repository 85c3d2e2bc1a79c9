"""What differs between a commit and the working tree, and where a branch left the default one."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

from footnote.base.errors import FootnoteError
from footnote.git.run import GitFailed
from footnote.git.store import SUBMODULE, Delta, NoCommits, Side, Store

USUAL_DEFAULTS = ("main", "master", "trunk", "develop")
NO_DEFAULT = "No default branch was found, so only uncommitted changes are taken. Give a base."
REBASING = "A rebase is in progress, so the commits that it has yet to apply are left out."

# `:/text` and `^{/text}` would search messages that nobody has masked.
_REVISION = re.compile(r"(?!-|.*\{/)[^\s:\\]{1,300}")


def find_commit(store: Store, revision: str) -> str:
    if commit := _REVISION.fullmatch(revision) and store.resolve(revision):
        return commit
    shallow = " It is a shallow clone: `git fetch --unshallow` brings the rest." * bool(
        store.edges()
    )
    raise FootnoteError(f"The repository has no branch, tag or commit named {revision}.{shallow}")


def fork_point(store: Store, name: str, commit: str, others: Iterable[str]) -> str:
    """The nearest commit that this one shares with any of the others, which are called `name`."""
    try:
        return store.git("merge-base", commit, *others).decode().strip()
    except GitFailed as error:
        if error.said:
            raise
    why = " in this shallow clone: run `git fetch --unshallow`" if store.edges() else ""
    raise FootnoteError(f"This branch shares no commit with {name}{why}.")


def find_base(store: Store, base: str) -> tuple[str | None, str, list[str]]:
    """The commit to compare with, if there is one yet, words for it, and notices."""
    try:
        head = store.head()
    except NoCommits:
        if base:
            raise
        return None, "the repository was made", []
    notices = [REBASING] * store.is_rebasing()
    if base:
        return fork_point(store, base, head, [find_commit(store, base)]), base, notices
    name, tips = _default_branch(store)
    if not tips:
        return head, "the last commit", notices + [NO_DEFAULT] * (not name)
    return fork_point(store, name, head, tips), name, notices


def _default_branch(store: Store) -> tuple[str, list[str]]:
    """Its name, and its tips here and on each remote, but for the one that is checked out."""
    form = "--format=%(HEAD)%(objectname) %(refname) %(symref)"
    listed = os.fsdecode(store.git("for-each-ref", form, "refs/heads", "refs/remotes"))
    refs = re.findall(r"(?m)^(.)(\w+) refs/(heads|remotes/[^/]+)/(\S+) (\S*)$", listed)
    heads = sorted((place != "remotes/origin", to) for _, _, place, _, to in refs if to)
    names = [*(to.split("/", 3)[-1] for _, to in heads), *USUAL_DEFAULTS]
    with suppress(GitFailed):
        names.append(os.fsdecode(store.git("config", "--get", "init.defaultBranch")).strip())
    known = {ref[3] for ref in refs}
    name = next((name for name in names if name in known), "")
    return name, [id for mark, id, _, branch, _ in refs if branch == name and mark != "*"]


def working_deltas(store: Store, base: str | None, unsaved: Iterable[str] = ()) -> list[Delta]:
    """Committed, staged, edited and untracked files, and these others, which may not differ."""
    deltas: dict[str, Delta] = {}
    if base:
        # A raw listing also holds the files that were only touched.
        counts = store.git("diff-index", "--numstat", "-z", "--no-renames", base, "--")
        differing = {os.fsdecode(row.split(b"\t", 2)[-1]) for row in counts.split(b"\0")}
        listed = store.compare("diff-index", base, "--")[""]
        deltas = {delta.path: delta for delta in listed if delta.path in differing}
    others = store.git(
        "ls-files", "-z", "--others", "--exclude-standard", *["--cached"] * (not base)
    )
    for path in map(os.fsdecode, others.split(b"\0")[:-1]):
        # After `git rm --cached`, a file is both deleted and untracked.
        old = deltas[path].old if path in deltas else None
        side = Side(path.removesuffix("/"), SUBMODULE if path.endswith("/") else "", "")
        deltas[side.path] = Delta(old, side)
    edited = [path for path in unsaved if path not in deltas]
    committed = store.files(base, edited) if base else {}
    deltas |= {path: Delta(committed.get(path), Side(path, "", "")) for path in edited}
    return _paired(sorted(deltas.values(), key=lambda delta: delta.path))


def _paired(deltas: list[Delta]) -> list[Delta]:
    """Git sees a rename only once it is staged. Until then, the name must show it."""
    names = Counter(posixpath.basename(d.path) for d in deltas if not (d.old and d.new))
    removed = {posixpath.basename(old.path): old for old, new in deltas if old and not new}
    moves = {
        new: removed[name]
        for old, new in deltas
        if new and not old and names[name := posixpath.basename(new.path)] == 2 and name in removed
    }
    moved = set(moves.values())
    return [Delta(old or (new and moves.get(new)), new) for old, new in deltas if old not in moved]
