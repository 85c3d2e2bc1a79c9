"""A working tree and its buffers against a base, as passages.

New lines are cut from the file as it is now, and removed ones from the file as it was, so that
each citation opens the very lines that it quotes.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from footnote.base.errors import FootnoteError
from footnote.base.text import Unreadable
from footnote.base.uris import to_uri
from footnote.context.history.lineage import SHORT_MESSAGE, shortened, spans
from footnote.context.provider import Sources
from footnote.evidence.document import Document, Passage
from footnote.evidence.origin import Change
from footnote.git.changes import find_base, working_deltas
from footnote.git.commits import Shown, why_alike, why_unread
from footnote.git.hunks import Edit, edits, hunks
from footnote.git.past import Past, masked_pair
from footnote.git.store import SUBMODULE, Delta
from footnote.index.roles import Role, role_of
from footnote.workspace.files import find_repository
from footnote.workspace.paths import is_under

MARGIN = 3
MOST_FILES = 300
MOST_MESSAGES = 10
LEFT_OUT = "Changed files that are {} are left out: {:,}."


@dataclass
class ChangedFile:
    name: str
    # For the summary.
    about: str
    now: Document | None = None
    then: Document | None = None
    edits: list[Edit] = field(default_factory=list)
    # The new side of each hunk, and what it removed.
    hunks: list[list[Passage]] = field(default_factory=list)
    is_over_the_limit: bool = False


def describe(past: Past, delta: Delta) -> str:
    if not (delta.old and delta.new):
        return "added" if delta.new else "deleted"
    return f"renamed from {past.name(delta.old.path)}" if delta.paths[1:] else "edited"


def by_role(delta: Delta) -> tuple[bool, bool]:
    """Source code first, and deleted files last."""
    return not delta.new, role_of(delta.path) != Role.SOURCE


class Comparison:
    """One repository's working tree and buffers, against a base."""

    def __init__(self, sources: Sources, past: Past, base: str, paths: Sequence[str]) -> None:
        self._sources, self._past = sources, past
        commit, self.since, self.notices = find_base(past.store, base)
        self._base = Shown(past, past.store.records([commit])[0]) if commit else None
        every = working_deltas(past.store, commit, self._unsaved())
        deltas = past.permitted(every)
        if commit:
            # A file that changed much as it moved to a private path is not seen to be renamed.
            hidden = past.moved_away((d.path for d in deltas if not d.new), commit)
            deltas = [delta for delta in deltas if delta.path not in hidden]
        inside = [delta for delta in deltas if past.inside(delta.path)]
        others = (past.file(delta.path) for delta in deltas if not past.inside(delta.path))
        outside = sum(not sources.index.locate(file).folder for file in others)
        left_out = {"excluded": len(every) - len(deltas), "outside the workspace": outside}
        self.notices += (LEFT_OUT.format(why, count) for why, count in left_out.items() if count)
        wanted = (d for d in inside if is_under(past.opened_as, past.name(d.path), paths))
        self.files = list(self._read(sorted(wanted, key=by_role)))

    def messages(self) -> Iterator[Passage]:
        if self._base:
            store, span = self._past.store, f"{self._base.record.id}..HEAD"
            ids = store.git("rev-list", "--no-merges", f"-{MOST_MESSAGES}", span, "--").decode()
            store.deltas(ids.split())  # All in one run of git.
            for shown in (Shown(self._past, record) for record in store.records(ids.split())):
                if shown.witness is not None:
                    message = shown.message(shown.witness, "is among the changes")
                    yield shortened(message, SHORT_MESSAGE // 2)

    def _unsaved(self) -> Iterator[str]:
        past, parts = self._past, self._sources.snapshot.parts
        for path in (
            path for part in parts if part.root == past.opened_as for path in part.buffers
        ):
            if find_repository(past.root / path) == past.store.top:
                yield past.path_of(past.root / path)

    def _read(self, deltas: list[Delta]) -> Iterator[ChangedFile]:
        past = self._past
        unread = {delta: why_unread(past, delta) for delta in deltas[:MOST_FILES]}
        texts = past.texts(delta.old for delta, why in unread.items() if not why)
        for delta, why in unread.items():
            name = self._name(delta)
            try:
                old = texts[delta.old] if delta.old and not why else ""
                if why or isinstance(old, Unreadable):
                    raise Unreadable(why or str(old))
                if file := self._compare(name, delta, old, self._now(delta)):
                    yield file
            except Unreadable as reason:
                about = f"{describe(past, delta)} ({str(reason).rstrip('.')})"
                yield ChangedFile(name, about)
        for delta in deltas[MOST_FILES:]:
            yield ChangedFile(self._name(delta), describe(past, delta), is_over_the_limit=True)

    def _name(self, delta: Delta) -> str:
        return self._sources.roots.name(self._past.opened_as, self._past.name(delta.path))

    def _now(self, delta: Delta) -> Document | None:
        if not delta.new:
            return None
        file = self._past.file(delta.path)
        if delta.new.mode == SUBMODULE or file.is_symlink():
            raise Unreadable("a link" if file.is_symlink() else "another repository")
        try:
            document = self._sources.roots.named(self._sources.index.document(to_uri(file)))
        except FootnoteError as error:
            raise Unreadable(str(error)) from None
        return replace(document, origin=Change(getattr(document.origin, "root", None)))

    def _compare(
        self, name: str, delta: Delta, old: str, now: Document | None
    ) -> ChangedFile | None:
        raw, what = now.raw if now else "", describe(self._past, delta)
        if old == raw and what == "edited":
            modes = {side.mode for side in delta if side and side.mode}
            return ChangedFile(name, "only its mode changed") if len(modes) > 1 else None
        before, after = masked_pair(old, delta.paths[0], raw, delta.path)
        if not (changes := edits(before, after)):
            return ChangedFile(name, f"{what} ({why_alike(old, raw)})")
        then = self._base.old_file(delta, before) if self._base and delta.old else None
        found = []
        for hunk in hunks(changes, MARGIN):
            added, removed = ([n + 1 for edit in hunk for n in edit[side]] for side in (1, 0))
            first, last, sides = hunk[0].new.start, hunk[-1].new.stop, []
            if now and now.lines:
                reason = f"new: {spans(added)}" if added else f"code was removed after line {first}"
                sides.append(now.passage(max(1, first + 1 - MARGIN), last + MARGIN, None, reason))
            if then and removed:
                reason = f"before the changes; removed or replaced: {spans(removed)}"
                sides.append(then.passage(removed[0], removed[-1], None, reason))
            found.append(sides)
        plus, minus = (sum(len(edit[side]) for edit in changes) for side in (1, 0))
        new = [n + 1 for edit in changes for n in edit.new] if delta.old else []
        about = f"{what}, +{plus} -{minus}" + (f"; new: {spans(new)}" if new else "")
        return ChangedFile(name, about, now, then, changes, found)
