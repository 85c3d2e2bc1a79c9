"""Who wrote the lines of a file as it is now. What git has said of a file is kept for the next."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import accumulate

from footnote.base.text import WIDE_MARKS, Unreadable, decode
from footnote.evidence.cells import in_file
from footnote.git.changes import working_deltas
from footnote.git.hunks import shared
from footnote.git.lineage import ignored_commits, trace
from footnote.git.patches import MOVED_CHARACTERS, Spot, squeeze
from footnote.git.store import Store
from footnote.languages.cells import CellText, sections
from footnote.workspace.files import as_read

LARGEST_FILE = 20_000_000


class Committed:
    """A file in one commit. Threads may trace its lines at once, and read what is known so far."""

    def __init__(
        self, store: Store, commit: str, path: str, ignored: tuple[str, ...], legacy: str | None
    ) -> None:
        self._legacy = legacy
        self._store, self._commit, self.path, self._ignored = store, commit, path, ignored
        # For each line, the commit that wrote it, and then any that put it back.
        self.writers: dict[int, tuple[Spot, ...]] = {}
        self.traced: set[int] = set()
        self.is_loaded = False
        self._data = b""
        self._latest: tuple[str, dict[int, int]] = "", {}

    def load(self) -> None:
        if self.is_loaded:
            return
        store, path = self._store, self.path
        if not (side := store.files(self._commit, [path]).get(path)):
            renames = working_deltas(store, self._commit)
            side = next((delta.old for delta in renames if delta.path == path), None)
        if side:
            if isinstance(data := store.blobs([side.blob], LARGEST_FILE)[side.blob], Unreadable):
                raise Unreadable(f"The committed {path} is {data}.")
            self.path, self._data = side.path, data
        self.is_loaded = True

    def lines_of(self, text: str) -> dict[int, int]:
        """From the lines of a later text to git's, for those that are committed."""
        if (latest := self._latest)[0] != text:
            old, new = self._squeezed, squeeze(text.encode()).split(b"\n")
            pairs = {b: a for a, b in shared(old, new)}
            # A long line that has only been moved.
            counts, used = Counter(old) + Counter(new), set(pairs.values())
            left = {x: a for a, x in enumerate(old) if a not in used and len(x) >= MOVED_CHARACTERS}
            pairs |= {b: left[x] for b, x in enumerate(new) if x in left and counts[x] == 2}
            numbers = self._numbers
            lines = {b + 1: numbers[a] for b, a in pairs.items() if a < len(numbers)}
            latest = self._latest = text, lines
        return latest[1]

    def trace(self, lines: Iterable[int]) -> None:
        if missing := set(lines) - self.traced:
            found: dict[int, tuple[Spot, ...]] = {}
            traced = trace(self._store, self._commit, self.path, self._data, missing, self._ignored)
            for line, spot in traced:
                found[line] = spot, *found.get(line, ())
                if len(found[line]) > len(self.writers.get(line, ())):
                    self.writers[line] = found[line]
            self.traced |= missing

    @cached_property
    def _text(self) -> str:
        with suppress(Unreadable):
            return as_read(decode(self._data, self._legacy), self.path)
        return ""

    @cached_property
    def _squeezed(self) -> list[bytes]:
        return squeeze(self._text.encode()).split(b"\n") if self._data else []

    @cached_property
    def _numbers(self) -> list[int]:
        """Git's number for each line. To an editor, a carriage return alone also ends one."""
        if isinstance(self._text, CellText):
            cells = ((s, n) for s in sections(self._text) for n in range(s.start, s.end + 1))
            return [(in_file([section], line, line) or (1, 1))[0] for section, line in cells]
        lines = self._data.splitlines(keepends=True)
        if self._data.startswith(WIDE_MARKS):
            narrow = self._data.decode("utf-16", "replace").encode().splitlines(keepends=True)
            lines = [line.decode().encode("utf-16") for line in narrow]
        return list(accumulate((line.count(b"\n") for line in lines), initial=1))[:-1]


def committed(store: Store, path: str, legacy: str | None) -> Committed:
    """Runs git only if HEAD has moved."""
    return _committed(store, store.head(), path, ignored_commits(store), store.edges(), legacy)


@lru_cache(maxsize=32)
def _committed(
    store: Store,
    commit: str,
    path: str,
    ignored: tuple[str, ...],
    edges: frozenset[str],
    legacy: str | None,
) -> Committed:
    return Committed(store, commit, path, ignored, legacy)
