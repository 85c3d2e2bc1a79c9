"""A folder's rules as they once were, to judge paths by after the ignore files have changed."""

import os
from collections.abc import Collection
from pathlib import Path

import msgspec

from footnote.workspace import builtin
from footnote.workspace.exclusion import Exclusion, Kind
from footnote.workspace.folder_rules import FolderRules, IgnoreFile
from footnote.workspace.include import Include
from footnote.workspace.patterns import Patterns, parse
from footnote.workspace.rules import Rules

_EARLIER = "an earlier rule"

# The number of each ignore file in the record, and the way from its folder.
_Files = list[tuple[int, bytes]]


class _Folder(msgspec.Struct):
    git: _Files
    own: _Files
    # The name of the `Kind` that excludes it.
    inherited: str | None
    may_include: bool
    is_included: bool
    is_environment: bool


class _Record(msgspec.Struct):
    """Part of the stored format of consent."""

    include: list[bytes]
    # Each ignore file's text, and whether it ignores case.
    files: list[tuple[bytes, bool]]
    # Those whose rules are not just their parent's, by their `way`.
    folders: dict[bytes, _Folder]


def record(rules: Rules) -> bytes:
    """All that `rules` has read so far. After a scan, that decides every path, even a later one."""
    numbers: dict[Patterns, int] = {}
    folders = {}

    def stored(files: tuple[IgnoreFile, ...]) -> _Files:
        return [(numbers.setdefault(file.patterns, len(numbers)), file.way) for file in files]

    pending: list[tuple[FolderRules, object]] = [(rules.folder(""), None)]
    while pending:
        folder, parents = pending.pop()
        inherited = folder.inherited.kind.name if folder.inherited else None
        state = inherited, folder.include is not None, folder.is_included
        summary = len(folder.git), len(folder.own), len(folder.repositories), state
        is_environment = folder.local is _environment() if folder.local else False
        if summary != parents or is_environment:
            folders[folder.way] = _Folder(
                stored(folder.git), stored(folder.own), *state, is_environment
            )
        if folder.children:
            pending += [(child, summary) for _, child in sorted(folder.children.copy().items())]
    texts = [(patterns.content, patterns.ignore_case) for patterns in numbers]
    return msgspec.msgpack.encode(_Record(list(map(os.fsencode, rules.include)), texts, folders))


class RecordedRules(Rules):
    """Gives the verdicts of the rules that were recorded, whatever the ignore files say now."""

    def __init__(self, root: Path, recorded: bytes) -> None:
        self._record = msgspec.msgpack.decode(recorded, type=_Record)
        super().__init__(root, list(map(os.fsdecode, self._record.include)))

    def enter(
        self, parent: FolderRules, name: str, entries: Collection[str] | None = None
    ) -> FolderRules:
        return self._restored(parent.below(name))

    def _read_to_root(self) -> FolderRules:
        return self._restored(FolderRules(os.path.realpath(self.root)))

    def _restored(self, folder: FolderRules) -> FolderRules:
        self._read(folder, lambda name: False)  # The rules that go by a folder's name.
        if stored := self._record.folders.get(folder.way):
            folder.git = self._files(stored.git, Kind.GIT)
            folder.own = self._files(stored.own, Kind.FOOTNOTEIGNORE)
            kind = stored.inherited
            folder.inherited = Exclusion(Kind[kind], _EARLIER, True) if kind else None
            folder.include = Include(self.include) if stored.may_include else None
            folder.is_included = stored.is_included
            folder.local = _environment() if stored.is_environment else folder.local
        return folder

    def _files(self, stored: _Files, kind: Kind) -> tuple[IgnoreFile, ...]:
        texts = self._record.files
        return tuple(IgnoreFile(parse(*texts[n]), _EARLIER, kind, way=way) for n, way in stored)


def _environment() -> builtin.Globs:
    return builtin.globs(builtin.ENVIRONMENT_GLOBS, Kind.DEPENDENCY)
