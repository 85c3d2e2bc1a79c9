"""A repository's past as one workspace folder may see it: judged by today's rules, and masked."""

import os
import posixpath
import re
from collections.abc import Iterable
from functools import cached_property, lru_cache
from pathlib import Path

from footnote.base.errors import FootnoteError
from footnote.base.text import Unreadable, normalise, split_lines
from footnote.evidence.gate import mask
from footnote.git.changes import working_deltas
from footnote.git.store import LINK, SUBMODULE, Delta, Side, open_store
from footnote.workspace.exclusion import Kind
from footnote.workspace.files import LINK as A_LINK
from footnote.workspace.files import largest, text_of
from footnote.workspace.rules import Rules

ADDRESS = "[address]"
LONGEST_MESSAGE = 100_000
# Such files are left out as noise. Their names, and the commits that changed them, are no secret.
NOISE = (Kind.LOCK_FILE, Kind.GENERATED, Kind.DEPENDENCY)

# `lodash@4.17.21` and `checkout@v4` are no addresses, but in angle brackets even `me@laptop` is.
_ADDRESS = re.compile(
    r"<[^<>\s@]*+@[^<>\s]*+>"
    r'|(?:"[^"\n]{1,64}"|(?<![\w.+%\[\]-])[\w.+%\[\]-]++)@[\w-][\w.-]{0,250}\.[^\W\d_]{2,}\b'
)


class Past:
    """Paths start at the repository's top, which may lie above the folder or inside it."""

    def __init__(
        self, top: Path, root: Path, rules: Rules, max_bytes: int, legacy: str | None = None
    ) -> None:
        """`top` and `root` hold no links."""
        self.opened_as, self.legacy_encoding = rules.root, legacy
        # The way from the top to the folder, or from the folder to the top.
        self._above, self._below = (
            "".join(f"{name}/" for name in inner.parts[len(outer.parts) :])
            for outer, inner in ((top, root), (root, top))
        )
        self.store, self.root, self._rules, self.max_bytes = open_store(top), root, rules, max_bytes

    def inside(self, path: str) -> str | None:
        """The path in the workspace folder, if it is in it."""
        return self._below + path[len(self._above) :] if path.startswith(self._above) else None

    def file(self, path: str) -> Path:
        inside = self.inside(path)
        return self.opened_as / inside if inside else self.store.top / path

    def name(self, path: str) -> str:
        """As a reader is given it."""
        return (
            self.inside(path) or Path(os.path.relpath(self.store.top / path, self.root)).as_posix()
        )

    def path_of(self, file: Path) -> str:
        """The reverse of `file`."""
        if file.is_relative_to(self.opened_as):
            file = self.root / file.relative_to(self.opened_as)
        if not file.is_relative_to(self.store.top):
            raise FootnoteError(f"{file} is not in the repository at {self.store.top}.")
        return file.relative_to(self.store.top).as_posix()

    def exclusion(self, path: str, is_folder: bool = False) -> Kind | None:
        if not _is_plain(path):
            return Kind.VERSION_CONTROL
        inside = self.inside(path)
        why = (self._rules if inside else self._outer_rules).exclusion(inside or path, is_folder)
        return why.kind if why else None

    def is_private(self, path: str, is_folder: bool = False) -> bool:
        return self.exclusion(path, is_folder) not in (None, *NOISE)

    def permitted(self, deltas: Iterable[Delta]) -> list[Delta]:
        """Those that may be named. A file that came from a private path seems to be new."""
        deltas = list(deltas)
        named = [delta for delta in deltas if not self.is_private(delta.path)]
        # Git pairs no files that differ much, and none that are untracked.
        arrived = (d.path for d in deltas if not d.old and self.is_private(d.path))
        taken = set(map(posixpath.basename, arrived))
        return [
            Delta(old if old and not self.is_private(old.path) else None, new)
            for old, new in named
            if new or (old and posixpath.basename(old.path) not in taken)
        ]

    def moved_away(self, paths: Iterable[str], since: str | None) -> set[str]:
        """Those whose file lives on at a private path. Its earlier text is much the same text."""
        names, hidden = {path: {path} for path in paths}, set()
        frontier = names
        while gone := {n for each in frontier.values() for n in each if not self.exists(n)}:
            renames = self.store.renames(gone, since)
            later = {name: {*renames[name], self._moves.get(name, name)} for name in gone}
            frontier = {
                path: {new for name in each & gone for new in later[name]} - names[path]
                for path, each in frontier.items()
            }
            names = {path: names[path] | frontier[path] for path in names}
            hidden |= {path for path, each in frontier.items() if any(map(self.is_private, each))}
        return hidden

    def exists(self, path: str) -> bool:
        return os.path.lexists(self.store.top / path)

    def texts(self, sides: Iterable[Side | None]) -> dict[Side, str | Unreadable]:
        """Not masked yet."""
        files = list(filter(None, sides))
        ids = [side.blob for side in files if side.mode not in (LINK, SUBMODULE)]
        most = max((largest(side.path, self.max_bytes) for side in files), default=0)
        blobs = self.store.blobs(ids, most)
        return {side: self._text(side, blobs.get(side.blob, b"")) for side in files}

    def _text(self, side: Side, data: bytes | Unreadable) -> str | Unreadable:
        if side.mode in (LINK, SUBMODULE):
            return Unreadable(A_LINK if side.mode == LINK else "a submodule")
        if isinstance(data, Unreadable):
            return data
        try:
            return text_of(data, side.path, self.max_bytes, self.legacy_encoding)
        except Unreadable as reason:
            return reason

    @cached_property
    def _moves(self) -> dict[str, str]:
        """The renames that are not committed yet."""
        deltas = working_deltas(self.store, self.store.head())
        return {old.path: new.path for old, new in deltas if old and new}

    @cached_property
    def _outer_rules(self) -> Rules:
        return Rules(self.store.top)


def _is_plain(path: str) -> bool:
    """Git stores any tree, even one with names that lead out of it."""
    return {"", ".", ".."}.isdisjoint(path.replace("\\", "/").split("/"))


def masked_pair(old: str, old_path: str, new: str, new_path: str) -> tuple[list[str], list[str]]:
    """Each whole file is masked. A line that either hides is hidden in both."""
    sides = [
        list(zip(split_lines(text), split_lines(mask(text, path)), strict=True))
        for text, path in ((old, old_path), (new, new_path))
    ]
    hidden = {raw: shown for side in sides for raw, shown in side if raw != shown}
    before, after = ([hidden.get(shown, shown) for _, shown in side] for side in sides)
    return before, after


@lru_cache(maxsize=256)
def scrubbed(message: str) -> str:
    """With no credentials and no email addresses."""
    text = mask(normalise(message))[:LONGEST_MESSAGE]
    return (_ADDRESS.sub(ADDRESS, text) if "@" in text else text).strip()
