"""Commits as read-only texts: a message, a diff, or a file as it was.

A commit's whole text starts with its message, and then the diff of the file that its `uri` names.
So a passage's lines are known without reading the rest, and no later exclusion moves them.
"""

import posixpath
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qs, urlencode

from footnote.base.errors import FootnoteError
from footnote.base.printable import one_line
from footnote.base.text import Unreadable
from footnote.base.uris import to_path, to_uri
from footnote.evidence.document import Document, Passage
from footnote.evidence.gate import mask
from footnote.evidence.origin import COMMIT_SCHEME, Commit, Part
from footnote.git import hunks, permalinks
from footnote.git.changes import find_commit
from footnote.git.checkout import web_home
from footnote.git.past import Past, masked_pair, scrubbed
from footnote.git.store import Delta, Record

# The header's three lines and a blank one come before it.
MESSAGE_LINE = 5
MOST_FILES_OPENED = 300
FILES_AT_ONCE = 50


class Address(NamedTuple):
    """What a commit's `uri` holds."""

    commit: str
    top: Path
    root: Path
    part: str
    base: str | None
    file: Path | None

    @classmethod
    def of(cls, uri: str) -> "Address":
        commit, _, query = uri.removeprefix(COMMIT_SCHEME).partition("?")
        fields = {key: values[-1] for key, values in parse_qs(query).items()}
        top, root, file = (to_path(fields.get(key, "")) for key in ("top", "root", "file"))
        if not (top and root):
            raise FootnoteError("That is not the address of a commit.")
        return cls(commit, top, root, fields.get("part", ""), fields.get("base"), file)


class Shown:
    """One commit or, with a `base`, all that changed from there to it."""

    def __init__(self, past: Past, record: Record, base: str | None = None) -> None:
        self.past, self.record, self.base = past, record, base

    @cached_property
    def all_deltas(self) -> list[Delta]:
        store, id = self.past.store, self.record.id
        return store.compare("diff-tree", self.base, id)[""] if self.base else store.deltas([id])[0]

    @cached_property
    def deltas(self) -> list[Delta]:
        """Those that may be named."""
        deltas = self.past.permitted(self.all_deltas)
        paths = {path for delta in deltas for path in delta.paths}
        # Either end of a range may be the older.
        hidden = self.past.moved_away(paths, None if self.base else self.record.id)
        return [delta for delta in deltas if hidden.isdisjoint(delta.paths)]

    @cached_property
    def witness(self) -> list[str] | None:
        """A file that it changed and that counts. None if its message is of private files alone."""
        past = self.past

        def counting(deltas: list[Delta]) -> Iterator[str]:
            return (delta.path for delta in deltas if not past.exclusion(delta.path))

        present = filter(past.exists, counting(past.permitted(self.all_deltas)))
        if path := next(present, None) or next(counting(self.deltas), None):
            return [path]
        return [] if len(self.deltas) == len(self.all_deltas) else None

    def message(self, witness: Sequence[str], reason: str) -> Passage:
        document = self._document("message", witness, self._header)
        return document.passage(MESSAGE_LINE, len(document.lines), reason=reason)

    def diffs(self, deltas: Sequence[Delta]) -> Iterator[tuple[Delta, Passage | str]]:
        """Each file's diff, or why there is none."""
        past = self.past
        for start in range(0, len(deltas), FILES_AT_ONCE):
            batch = {d: why_unread(past, d) for d in deltas[start : start + FILES_AT_ONCE]}
            texts = past.texts(side for delta, why in batch.items() if not why for side in delta)
            for delta, why in batch.items():
                old, new = (texts.get(side, "") if side else "" for side in delta)
                if why or isinstance(old, Unreadable) or isinstance(new, Unreadable):
                    yield delta, why or str(old if isinstance(old, Unreadable) else new)
                elif lines := list(
                    hunks.unified(*masked_pair(old, delta.paths[0], new, delta.path))
                ):
                    yield delta, self._diff(delta, lines)
                else:
                    yield delta, why_alike(old, new)

    def old_file(self, delta: Delta, lines: list[str]) -> Document:
        """`lines` are masked."""
        return self._document("file", delta.paths[::-1], lines)

    def text(self, part: str, file: Path | None) -> tuple[str, str]:
        """A file name for it, and all of the text that its passages are cut from."""
        past, short = self.past, self.record.id[:7]
        if part == "file":
            path = past.path_of(file) if file else ""
            side = past.store.files(self.record.id, [path]).get(path) if path else None
            if not side or past.exclusion(path):
                raise FootnoteError("That file is excluded now, or is not in the commit.")
            if isinstance(text := past.texts([side])[side], Unreadable):
                raise Unreadable(f"Cannot read {path} at {short}: {text}.")
            return f"{short}-{posixpath.basename(path)}", mask(text, path)
        deltas = sorted(self.deltas, key=lambda delta: past.file(delta.path) != file)
        is_named = bool(deltas) and past.file(deltas[0].path) == file
        if self.witness is None or (part == "diff" and not is_named):
            raise FootnoteError(f"That part of commit {short} is excluded now.")
        parts = ["\n".join(self._header)]
        for delta, diff in self.diffs(deltas[:MOST_FILES_OPENED]):
            parts.append(f"{past.name(delta.path)}: {diff}" if isinstance(diff, str) else diff.text)
        if rest := len(self.all_deltas) - len(deltas[:MOST_FILES_OPENED]):
            parts.append(
                f"Files that are excluded, or past the first {MOST_FILES_OPENED}: {rest:,}"
            )
        return f"{short}.diff", "\n\n".join(parts) + "\n"

    @cached_property
    def _header(self) -> list[str]:
        record = self.record
        if self.base:
            return [f"Changes from {self.base} to {record.id}"]
        facts = f"commit {record.id}", f"Author: {self._author}", f"Date: {record.date}"
        return [*facts, "", *(scrubbed(record.message) or "(no message)").split("\n")]

    @cached_property
    def _author(self) -> str:
        return one_line(scrubbed(self.record.author), 60)

    def _diff(self, delta: Delta, lines: list[str]) -> Passage:
        old, new = (
            f"{prefix}/{self.past.name(side.path)}".replace("\n", "␊") if side else "/dev/null"
            for prefix, side in zip("ab", delta, strict=True)
        )
        text = [*self._header, "", f"--- {old}", f"+++ {new}", *lines]
        return self._document("diff", delta.paths, text).passage(len(self._header) + 2, len(text))

    def _document(self, part: Part, paths: Sequence[str], lines: list[str]) -> Document:
        """It is shown under the last of `paths`, and sent again only while all are permitted."""
        past, record, home = self.past, self.record, web_home(self.past.store.top)
        files = [to_uri(past.file(path)) for path in paths]
        place = {"top": to_uri(past.store.top), "root": to_uri(past.root), "part": part}
        query = urlencode(place | {"base": self.base or [], "file": files}, doseq=True)
        link = None
        if home and not self.base:
            link = permalinks.commit_link(home, record.id, paths[-1] if part == "file" else None)
        subject = one_line(scrubbed(record.message).partition("\n")[0], 100)
        origin = Commit(record.id, subject, self._author, record.date, part, self.base, link)
        path = "" if part == "message" else past.name(paths[-1])
        text = "".join(f"{line}\n" for line in lines)
        return Document(f"{COMMIT_SCHEME}{record.id}?{query}", path, text, True, origin)


def show(past: Past, commit: str, base: str | None = None) -> Shown:
    """Either may be any revision."""
    (record,) = past.store.records([find_commit(past.store, commit)])
    return Shown(past, record, base and find_commit(past.store, base))


def why_unread(past: Past, delta: Delta) -> str:
    if kind := next(filter(None, map(past.exclusion, delta.paths)), None):
        return f"left out, as are all {kind.value}"
    return "" if past.inside(delta.path) else "outside the workspace"


def why_alike(old: str, new: str) -> str:
    if old.removesuffix("\n") != new.removesuffix("\n"):
        return "only masked text changed"
    return "no line changed"
