"""Commit messages, by their words and meaning. The cache holds hashes and vectors, and no text."""

import io
import logging
import os
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from footnote.base import storage
from footnote.base.background import in_background
from footnote.base.errors import FootnoteError
from footnote.base.text import digest
from footnote.evidence import gate
from footnote.git.past import scrubbed
from footnote.git.store import LONG_SECONDS, RECORD, Store, parse_records
from footnote.index import postings, record
from footnote.index.postings import COUNT, NAME, Postings
from footnote.index.vectors import cosines, model_identity
from footnote.index.words import load_lexicon

log = logging.getLogger(__name__)

FORMAT = 1
MOST_COMMITS = 100_000
KEPT_REPOSITORIES = 30
# In characters. A message's point is in its start, and a squashed one goes on for pages.
INDEXED_CHARACTERS = 2000
BATCH = 2000
# Fewer commits than this are not worth a process of their own.
FEW = 300
# A commit that shares no word with the query must be this near to it in meaning.
NEAR = 0.35
_START = f"import sys, {__name__} as commits; commits.serve(*sys.argv[1:])"


class Messages(NamedTuple):
    """The commits that lead to one head, newest first."""

    ids: NDArray[np.bytes_]
    lengths: NDArray[np.uint16]
    vectors: NDArray[np.int8]
    terms: NDArray[np.uint32]
    offsets: NDArray[np.uint32]
    entries: NDArray[np.uint32]

    @property
    def postings(self) -> Postings:
        return Postings(self.terms, self.offsets, self.entries)


def search(
    store: Store, model: str | None, query: str, among: Sequence[str] | None, limit: int
) -> tuple[list[str], list[str]]:
    """The best commits, and notices. Words are scored by BM25, with a subject's counted thrice."""
    messages, lexicon = update(store, model), load_lexicon(model)
    count, scanned = len(messages.ids), lexicon.scan_rows([query.encode(errors="replace")])
    entries, sizes = messages.postings.find(np.unique(scanned.terms))
    rows, repeats = entries >> 8, (entries & COUNT) + 2.0 * (entries & NAME > 0)
    rarity = np.log1p((count - sizes + 0.5) / (sizes + 0.5)).repeat(sizes)
    damping = 1.2 * (0.5 + 0.5 * messages.lengths[rows] / max(1.0, messages.lengths.mean()))
    words = np.bincount(rows, rarity * repeats / (repeats + damping), count)
    vector = lexicon.model.embed(scanned.token_rows, scanned.tokens, 1)[0]
    meaning = cosines(messages.vectors, vector)
    is_match = (words > 0) | (meaning >= NEAR)
    if among is not None:
        is_match &= np.isin(messages.ids, np.array(among, "S"))
    (matches,) = is_match.nonzero()
    scores = words[matches] / max(words[matches].max(initial=0), 1e-9) + meaning[matches]
    best = matches[np.argsort(-scores, kind="stable")[:limit]]
    notices = [f"Only the newest {MOST_COMMITS:,} commits were searched."] * (count >= MOST_COMMITS)
    return [id.decode() for id in messages.ids[best]], notices


def update(store: Store, model: str | None) -> Messages:
    """Only the commits that the cache lacks are read."""
    file = _file(store, model)
    if known := _load(file):
        return known
    try:
        # Another process may be at it, and this waits for its result.
        with storage.file_lock(file.parent / "lock"):
            if known := _load(file):
                return known
            older = list(file.parent.glob("*.npz"))
            known = _build(store, file.stem, model, older[0] if older else None)
            np.savez(packed := io.BytesIO(), **known._asdict())
            storage.replace_file(file, [packed.getbuffer()])
            _prune(file, older)
    except OSError as error:
        log.info("The index of commits is not stored: %s", error)
    return known or _build(store, file.stem, model, None)


def update_apart(store: Store, model: str | None) -> None:
    """A long history gets a process of its own, which neither slows the server nor swells it."""
    if _file(store, model).exists():
        return
    if int(store.git("rev-list", "--count", f"-{FEW}", store.head(), "--")) < FEW:
        update(store, model)
        return
    command = [sys.executable, "-P", "-c", _START, str(store.top), *filter(None, [model])]
    # Its standard input closes when the server ends, which is its sign to end too.
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    ) as process:
        process.wait()


def serve(top: str, model: str | None = None) -> None:
    if hasattr(os, "nice"):
        os.nice(10)
    in_background(lambda: os.read(0, 1)).add_done_callback(lambda _: os._exit(0))
    with suppress(FootnoteError):  # A search will fail in the same way, and say why.
        update(Store(Path(top)), model)


def _file(store: Store, model: str | None) -> Path:
    recipe = store.top, sorted(store.edges()), model_identity(model), gate.VERSION, record.VERSION
    folder = storage.cache_folder() / f"index-commits-{FORMAT}" / digest(ascii(recipe)).hex()
    return folder / f"{store.head()}.npz"


def _load(file: Path) -> Messages | None:
    """None if it is missing, or if the archive's checksums show damage."""
    try:
        return _read(file, file.stat().st_mtime_ns)
    except (OSError, ValueError, EOFError, KeyError, NotImplementedError, zipfile.BadZipFile):
        return None


@lru_cache(maxsize=1)
def _read(file: Path, version: int) -> Messages:
    with file.open("rb") as stream, np.lib.npyio.NpzFile(stream) as arrays:
        return Messages(*(arrays[name] for name in Messages._fields))


def _build(store: Store, head: str, model: str | None, older: Path | None) -> Messages:
    def listed(*arguments: str) -> bytes:
        return store.git("rev-list", *arguments, "--", timeout=5 * LONG_SECONDS)

    old = _load(older) if older and store.resolve(older.stem) else None
    before = [f"^{older.stem}"] if old and older else []
    records = list(parse_records(listed(f"-{MOST_COMMITS}", *RECORD, head, *before)))
    lexicon, ids = load_lexicon(model), [np.array([each.id for each in records], f"S{len(head)}")]
    keys, lengths = [np.empty(0, np.uint64)], [np.empty(0, np.uint16)]
    vectors = [np.empty((0, lexicon.model.dimension), np.int8)]
    for first in range(0, len(records), BATCH):
        texts = [
            scrubbed.__wrapped__(r.message[:INDEXED_CHARACTERS])
            for r in records[first : first + BATCH]
        ]
        # Each message is two rows: its subject, and the rest.
        halves = [half.encode() for text in texts for half in text.partition("\n")[::2]]
        terms, term_rows, tokens, token_rows = lexicon.scan_rows(halves)
        how = np.where(term_rows & 1, 1, 1 | NAME)
        if len(terms):
            keys.append(postings.combine(postings.pack(terms, first + term_rows // 2, how)))
        lengths.append(np.bincount(term_rows // 2, minlength=len(texts)).astype(np.uint16))
        vectors.append(lexicon.model.embed(token_rows // 2, tokens, len(texts)))
    if old and older:
        # An amended commit, or one of another branch, is no part of this history.
        kept = ~np.isin(old.ids, np.array(listed(older.stem, f"^{head}").split(), "S"))
        numbers = len(records) + kept.cumsum() - 1
        kept &= numbers < MOST_COMMITS
        keys.append(old.postings.renumbered(np.where(kept, numbers, -1)))
        ids, lengths = [*ids, old.ids[kept]], [*lengths, old.lengths[kept]]
        vectors.append(old.vectors[kept])
    joined = np.concatenate(ids), np.concatenate(lengths), np.concatenate(vectors)
    if len(old.ids if old else ()) >= MOST_COMMITS > len(joined[0]):
        return _build(store, head, model, None)  # There is room for older ones again.
    return Messages(*joined, *Postings.of(np.concatenate(keys)))


def _prune(newest: Path, older: list[Path]) -> None:
    for file in set(older) - {newest}:
        file.unlink(missing_ok=True)
    folders = sorted(newest.parents[1].iterdir(), key=lambda folder: folder.stat().st_mtime)
    for folder in folders[:-KEPT_REPOSITORIES]:
        shutil.rmtree(folder, ignore_errors=True)
