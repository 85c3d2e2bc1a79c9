"""Files to a segment, parsing only the texts that have no record yet."""

import logging
from collections import ChainMap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from footnote import __version__
from footnote.base.errors import FootnoteError
from footnote.base.storage import StorageError
from footnote.base.text import Guessed, Unreadable, digest
from footnote.evidence import gate
from footnote.evidence.document import Document
from footnote.index import record, segment
from footnote.index.cache import Records
from footnote.index.record import Draft, Record
from footnote.index.segment import Entry, Segment
from footnote.index.vectors import model_identity
from footnote.index.words import Lexicon, load_lexicon
from footnote.languages import language_of
from footnote.syntax import parse
from footnote.workspace.files import check_text, read_text

log = logging.getLogger(__name__)

# Files go through each step in groups: large enough to share out the fixed costs of numpy and
# SQLite, and small enough for the processor's cache.
GROUP_CHARACTERS = 150_000
GROUP_FILES = 200


@dataclass(frozen=True)
class Recipe:
    """The settings that decide what an index holds."""

    local_model: str | None
    max_file_bytes: int
    legacy_encoding: str | None = None

    def read(self, root: Path, path: str) -> str:
        return read_text(root, path, self.max_file_bytes, self.legacy_encoding)

    @cached_property
    def extractor(self) -> str:
        versions = __version__, record.VERSION, parse.VERSION, gate.VERSION
        return f"{versions} {model_identity(self.local_model)!a}"


@dataclass(frozen=True)
class Batch:
    root: Path
    # Each file's path and stamp.
    files: Sequence[tuple[str, int]]
    # A few saved files, as opposed to a first index or a checkout.
    is_edit: bool = False


@dataclass(frozen=True)
class Built:
    segment: Segment
    parsed: int = 0


class _File(NamedTuple):
    entry: Entry
    # Of its record. Empty for a file that is skipped.
    key: bytes = b""
    text: str = ""


class Builder:
    def __init__(self, recipe: Recipe) -> None:
        self.recipe, self.records = recipe, Records()

    def build(self, batch: Batch) -> Built:
        entries: list[Entry] = []
        fresh: dict[bytes, Record] = {}
        origins: dict[bytes, bytes] = {}
        for group in self._read(batch):
            entries += self._with_records(group, fresh)
            if batch.is_edit:
                origins |= {key: digest(ascii(batch.root / entry.path)) for entry, key, _ in group}
        if fresh:
            try:
                self.records.put([(key, origins.get(key), made) for key, made in fresh.items()])
            except StorageError as error:
                warn_not_stored(error)
        return Built(self.segment_of(entries), len(fresh))

    def build_unsaved(self, document: Document, version: bytes) -> Segment:
        """Unsaved text is never written to the cache."""
        try:
            check_text(document.raw, self.recipe.max_file_bytes)
        except Unreadable as reason:
            return self.segment_of([_skipped(document.path, 0, reason)])
        file = self._file(Entry(document.path, 0, version), document.raw)
        return self.segment_of(self._with_records([file], {}))

    def segment_of(self, entries: Sequence[Entry]) -> Segment:
        return segment.build(entries, self._lexicon())

    def _read(self, batch: Batch) -> Iterator[list[_File]]:
        group: list[_File] = []
        characters = 0
        for path, stamp in batch.files:
            if characters > GROUP_CHARACTERS or len(group) == GROUP_FILES:
                yield group
                group, characters = [], 0
            try:
                text = self.recipe.read(batch.root, path)
                guess = text.encoding if isinstance(text, Guessed) else None
                group.append(self._file(Entry(path, stamp, digest(text), guessed=guess), text))
                characters += len(text)
            except Exception as error:
                group.append(_File(_skipped(path, stamp, error)))
        yield group

    def _with_records(self, files: list[_File], fresh: dict[bytes, Record]) -> list[Entry]:
        """The records that have to be made are added to `fresh`."""
        known = ChainMap(fresh, self._stored([file.key for file in files]), {b"": Record()})
        drafts: dict[bytes, Draft] = {}
        for place, (entry, key, text) in enumerate(files):
            if key not in known and key not in drafts:
                try:
                    document = Document("", entry.path, text)
                    drafts[key] = record.draft(document, language_of(entry.path))
                except Exception as error:
                    files[place] = _File(_skipped(entry.path, 0, error))
        if drafts:
            fresh |= zip(drafts, record.finish([*drafts.values()], self._lexicon()), strict=True)
        return [entry._replace(record=known[key]) for entry, key, _ in files]

    def _lexicon(self) -> Lexicon:
        return load_lexicon(self.recipe.local_model)

    def _file(self, entry: Entry, text: str) -> _File:
        language = language_of(entry.path).name
        reading = f"{language} {gate.mask_mode(entry.path)} {self.recipe.extractor}"
        return _File(entry, digest(f"{entry.digest.hex()} {reading}"), text)

    def _stored(self, keys: list[bytes]) -> dict[bytes, Record]:
        try:
            return self.records.get(keys)
        except StorageError:
            return {}  # Storing it will fail too, and say why.


def _skipped(path: str, stamp: int, error: Exception) -> Entry:
    """One file must not fail the others. With no stamp, it is tried again at the next start."""
    if isinstance(error, Unreadable):
        # The system's refusal, such as too many open files, may pass with no change to the file.
        may_pass = isinstance(error.__context__, OSError)
        return Entry(path, 0 if may_pass else stamp, skipped=str(error))
    if isinstance(error, FootnoteError):
        raise error
    log.info("Indexing %r failed.", path, exc_info=error)
    return Entry(path, 0, skipped=f"indexing it failed ({type(error).__name__})")


_warned = False


def warn_not_stored(error: Exception) -> None:
    global _warned
    if not _warned:
        _warned = True
        log.warning("The index cannot be stored, so it is kept in memory. %s", error)
