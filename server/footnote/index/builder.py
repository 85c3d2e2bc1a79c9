"""Files to a segment, parsing only the texts that have no record yet."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from footnote import __version__
from footnote.embeddings.local import model_identity
from footnote.errors import FootnoteError
from footnote.index import record, segment
from footnote.index.cache import Records
from footnote.index.record import Draft, Record
from footnote.index.segment import Entry, Segment
from footnote.index.words import Lexicon, load_lexicon
from footnote.storage import StorageError
from footnote.syntax import parse
from footnote.syntax.languages import language_of
from footnote.text import Unreadable, digest
from footnote.workspace import gate
from footnote.workspace.document import Document
from footnote.workspace.files import check_text, read_text

log = logging.getLogger(__name__)

# Enough to share out numpy's fixed costs, while the arrays still fit the processor's cache.
FINISHED_TOGETHER_CHARACTERS = 150_000


@dataclass(frozen=True)
class Recipe:
    """The settings that decide what an index holds."""

    local_model: str | None
    max_file_bytes: int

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


class Builder:
    def __init__(self, recipe: Recipe) -> None:
        self.recipe, self.records = recipe, Records()

    def build(self, batch: Batch) -> Built:
        entries: list[tuple[Entry, bytes]] = []
        # By key. Drafts wait here until there are enough to finish together.
        found: dict[bytes, Record] = {b"": Record()}
        drafts: dict[bytes, Draft] = {}
        origins: dict[bytes, bytes | None] = {}
        waiting = 0
        for path, stamp in batch.files:
            try:
                text = read_text(batch.root, path, self.recipe.max_file_bytes)
                key = self._key(path, version := digest(text))
                if key not in origins and (stored := self._stored(key)):
                    found[key] = stored
                elif key not in origins:
                    drafts[key] = record.draft(Document("", path, text), language_of(path))
                    origins[key] = digest(ascii(batch.root / path)) if batch.is_edit else None
                    waiting += len(text)
                entries.append((Entry(path, stamp, version), key))
            except Exception as error:
                entries.append((_skipped(path, stamp, error), b""))
            if waiting > FINISHED_TOGETHER_CHARACTERS:
                found |= self._finish(drafts)
                drafts, waiting = {}, 0
        found |= self._finish(drafts)
        if origins:
            try:
                self.records.put([(key, origin, found[key]) for key, origin in origins.items()])
            except StorageError as error:
                warn_not_stored(error)
        whole = [entry._replace(record=found[key]) for entry, key in entries]
        return Built(self.segment_of(whole), len(origins))

    def build_unsaved(self, document: Document, version: bytes) -> Segment:
        """Unsaved text is never written to the cache."""
        try:
            check_text(document.raw, self.recipe.max_file_bytes)
            found = self._stored(self._key(document.path, version)) or record.extract(
                document, language_of(document.path), self._lexicon()
            )
        except Exception as error:
            return self.segment_of([_skipped(document.path, 0, error)])
        return self.segment_of([Entry(document.path, 0, version, found)])

    def segment_of(self, entries: Sequence[Entry]) -> Segment:
        return segment.build(entries, self._lexicon())

    def _finish(self, drafts: dict[bytes, Draft]) -> dict[bytes, Record]:
        records = record.finish(list(drafts.values()), self._lexicon()) if drafts else []
        return dict(zip(drafts, records, strict=True))

    def _lexicon(self) -> Lexicon:
        return load_lexicon(self.recipe.local_model)

    def _key(self, path: str, version: bytes) -> bytes:
        reading = f"{language_of(path)} {gate.mask_mode(path)} {self.recipe.extractor}"
        return digest(f"{version.hex()} {reading}")

    def _stored(self, key: bytes) -> Record | None:
        try:
            return self.records.get(key)
        except StorageError:
            return None  # Storing it will fail too, and say why.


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
