"""Stored answers. They live in the data folder, where no index rebuild touches them."""

import json
import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import unquote

import msgspec
import zstandard

from footnote.answers.followup import Turn
from footnote.answers.model import Answer, Conversation
from footnote.answers.relocation import NEIGHBOURS, Current, Files, Pin, Placed, locate, placed
from footnote.base.errors import FootnoteError
from footnote.base.pages import page_tag, pages_folder
from footnote.base.printable import one_line
from footnote.base.storage import Database, StorageError, data_folder
from footnote.base.uris import to_uri
from footnote.evidence.document import Document
from footnote.evidence.origin import Team
from footnote.languages import language_of

Stored = TypeVar("Stored")

# `anchor` is an `AnchorPin` in JSON, and `record` is packed by `_pack`. A new field in any of their
# types needs a default.
MIGRATIONS = [
    (
        """CREATE TABLE answers (
            id TEXT NOT NULL, conversation TEXT NOT NULL, created_at TEXT NOT NULL,
            title TEXT NOT NULL, roots TEXT NOT NULL, anchor_uri TEXT, anchor TEXT,
            record BLOB NOT NULL)""",
        "CREATE INDEX answers_by_id ON answers (id)",
        "CREATE INDEX answers_by_conversation ON answers (conversation)",
        "CREATE INDEX answers_by_anchor ON answers (anchor_uri)",
    ),
    # Format 2 gives passages an origin. Its tables are the same, and `_decode` reads both.
    (),
]
INSERT = "INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
DAMAGED = "A stored answer is damaged. Delete its conversation."


class AnchorPin(msgspec.Struct, frozen=True):
    pin: Pin
    # How many lines of comments and decorators come before the line of the definition's name.
    lead: int = 0


class Entry(msgspec.Struct, frozen=True):
    answer: Answer
    # One for each reference, or None for text that cannot change.
    pins: list[Pin | None]
    anchor: AnchorPin | None

    def relocated(self, files: Files) -> Answer:
        """The answer, with its references where their code is now."""
        pairs = zip(self.answer.references, self.pins, strict=True)
        references = tuple(_moved(ref, pin, files) if pin else ref for ref, pin in pairs)
        anchor = self.answer.anchor
        if anchor and self.anchor:
            anchor = _moved(anchor, self.anchor.pin, files)
        return replace(self.answer, references=references, anchor=anchor)


class History:
    """Thread-safe. An answer that cannot be written waits in memory, where reads find it too."""

    def __init__(self) -> None:
        self.path = data_folder() / "history.sqlite"
        # A hover must not queue behind a write, which can wait for the disk or another process.
        self._reader = Database(self.path, MIGRATIONS)
        self._writer = Database(self.path, MIGRATIONS)
        self._waiting = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        for migration in MIGRATIONS:
            self._waiting.executescript(";".join(migration))
        self._waiting_lock, self._write_lock = threading.Lock(), threading.Lock()

    def save(self, entry: Entry, turn: Turn | None, roots: Sequence[Path]) -> None:
        """Raises `StorageError` if the answer could only be kept in memory."""
        answer = entry.answer
        row = (answer.id, answer.conversation, answer.created_at, one_line(answer.question))
        folders = "\n".join(_root_keys(roots))
        # An answer that was stopped before any text must not hide an earlier one from hovers.
        anchor = answer.anchor if answer.markdown else None
        pinned = (anchor.uri, _encode(entry.anchor)) if anchor else (None, None)
        self._in_memory(INSERT, (*row, folders, *pinned, _pack(entry, turn)))
        self._write_waiting()

    def conversations(self, roots: Sequence[Path] | None = None) -> list[Conversation]:
        """Newest first: all, or those held in any of these folders (or in none, if it is empty)."""
        wanted = set(_root_keys(roots or ()))
        found: dict[str, Conversation] = {}
        here = set()
        columns = "conversation, title, roots, anchor_uri, json_extract(anchor, '$.pin.start')"
        for created_at, id, title, folders, uri, line in self._select(columns):
            # A notebook's line is one of its cell text, which would mean nothing to the user.
            at = "" if not uri or language_of(uri).has_cells else f":{line}"
            about = uri and one_line(unquote(uri.rpartition("/")[2]) + at)
            before = found.pop(id, None) or Conversation(id, title, created_at, 0, about)
            count, uris = before.answer_count + 1, tuple(folders.split())
            found[id] = replace(before, updated_at=created_at, answer_count=count, folders=uris)
            if roots is None or wanted.intersection(folders.split("\n")):
                here.add(id)
        return [found[id] for id in reversed(found) if id in here]

    def answers(self, conversation: str, current: Current) -> list[Answer]:
        """Oldest first, and none for a conversation that is not stored."""
        files = Files(current)
        rows = self._select("record", "conversation = ?", conversation)
        return [_entry(record).relocated(files) for _, record in rows]

    def answer(self, id: str, current: Current) -> Answer | None:
        rows = self._select("record", "id = ?", id)
        return _entry(rows[-1][1]).relocated(Files(current)) if rows else None

    def cost(self, conversation: str) -> float | None:
        """Of all its answers, or None where a price is not known."""
        rows = self._select("record", "conversation = ?", conversation)
        return _entry(rows[-1][1]).answer.total_cost_usd if rows else 0

    def has_turns(self, conversation: str) -> bool:
        """False until Claude has answered in it."""
        rows = self._select("record", "conversation = ?", conversation)
        return any(_unpack(record)[1] for _, record in rows)

    def turns(self, conversation: str) -> list[Turn] | None:
        """What was said to Claude, oldest first. None for a conversation that is not stored."""
        rows = self._select("record", "conversation = ?", conversation)
        turns = (_unpack(record)[1] for _, record in rows)
        return [_decode(turn, Turn) for turn in turns if turn] if rows else None

    def at(self, document: Document, line: int, current: Current) -> Answer | None:
        """The latest complete answer about the code that starts at this line, else the latest."""
        answers = self._starting_at(document, line)
        latest = next(answers, None)
        if latest and latest.answer.status != "complete":
            latest = next((each for each in answers if each.answer.status == "complete"), latest)
        return latest.relocated(Files(current)) if latest else None

    def _starting_at(self, document: Document, line: int) -> Iterator[Entry]:
        """Newest first."""
        rows = self._select("anchor", "anchor_uri = ?", document.uri)
        hashes = document.line_hashes() if rows else ()

        @cache
        def starts_here(stored: str) -> bool:
            anchor = _decode(stored, AnchorPin)
            # Most hovers are far from it, and are spared the search.
            if set(anchor.pin.lines).isdisjoint(hashes[line - 1 : line + NEIGHBOURS]):
                return False
            spot = locate(anchor.pin, hashes)
            return spot.recognised and spot.start <= line <= spot.start + anchor.lead

        for created_at, stored in reversed(rows):
            if starts_here(stored):
                where = "anchor_uri = ? AND created_at = ?"
                for _, record in self._select("record", where, document.uri, created_at):
                    yield _entry(record)

    def delete(self, conversation: str) -> None:
        """Erases it from every file, though other processes have them open."""
        statement = "DELETE FROM answers WHERE conversation = ?"

        def erase(connection: sqlite3.Connection) -> None:
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute(statement, (conversation,))

        for page in pages_folder().glob(f"*-{page_tag(conversation)}?*.md"):
            page.unlink(missing_ok=True)
        with self._write_lock:
            self._in_memory(statement, (conversation,))
            self._writer.write(erase)
            try:
                self._writer.scrub()
            except StorageError as error:
                raise StorageError(
                    f"The conversation is deleted, but traces remain until another is. {error}"
                ) from error

    def close(self) -> None:
        with suppress(StorageError):
            self._write_waiting()
        self._reader.close()
        self._writer.close()

    def _write_waiting(self) -> None:
        with self._write_lock:
            if rows := self._in_memory("SELECT rowid, * FROM answers ORDER BY rowid"):
                self._writer.write(lambda db: db.executemany(INSERT, [row[1:] for row in rows]))
                self._in_memory("DELETE FROM answers WHERE rowid <= ?", rows[-1][:1])

    def _in_memory(self, statement: str, values: Sequence[Any] = ()) -> list[Any]:
        with self._waiting_lock:
            return self._waiting.execute(statement, values).fetchall()

    def _select(self, columns: str, where: str = "1", *values: str) -> list[Any]:
        """Rows of `created_at` and these columns, oldest first."""
        # SQLite reads a row that has been zeroed on the disk as nulls, and reports no damage.
        is_whole = "typeof(created_at) = 'text' AND typeof(record) = 'blob'"
        query = f"SELECT created_at, {columns} FROM answers WHERE {where} AND {is_whole}"
        rows = self._in_memory(query, values)
        try:
            if os.path.exists(self.path):
                rows += self._reader.read(lambda db: db.execute(query, values).fetchall())
        except StorageError:
            if not self._in_memory("SELECT 1 FROM answers"):
                raise
        # A row is in both places for a moment, while it is being written.
        return sorted(dict.fromkeys(rows), key=lambda row: row[0])


def _root_keys(roots: Sequence[Path]) -> list[str]:
    """The same for an editor that opened a link to a folder as for a shell inside it."""
    return [to_uri(Path(os.path.realpath(root))) for root in roots] or [""]


def _moved(place: Placed, pin: Pin, files: Files) -> Placed:
    return placed(place, locate(pin, files.hashes(place.uri)), files.document(place.uri))


def _pack(entry: Entry, turn: Turn | None) -> bytes:
    """Two lines of JSON, which hold each passage three times. zlib's window would not see that."""
    lines = f"{_encode(entry)}\n{_encode(turn) if turn else ''}"
    return zstandard.ZstdCompressor(level=6, write_checksum=True).compress(lines.encode())


def _unpack(record: bytes) -> tuple[str, str]:
    try:
        entry, _, turn = zstandard.decompress(record).decode().partition("\n")
    except zstandard.ZstdError:
        raise FootnoteError(DAMAGED) from None
    return entry, turn


def _entry(record: bytes) -> Entry:
    return _decode(_unpack(record)[0], Entry)


# The standard library's JSON is used because it can carry a name that is not UTF-8.
def _encode(value: object) -> str:
    return json.dumps(msgspec.to_builtins(value), separators=(",", ":"))


def _decode(text: str, kind: type[Stored]) -> Stored:
    try:
        return msgspec.convert(json.loads(text, object_hook=_with_origin), kind)
    except ValueError:
        raise FootnoteError(DAMAGED) from None


def _with_origin(stored: dict[str, Any]) -> dict[str, Any]:
    """In format 1, a passage or a reference of the team's had these two fields instead."""
    if "uri" in stored and stored.get("repository") and stored.get("commit"):
        stored["origin"] = msgspec.to_builtins(Team(stored["repository"], stored["commit"]))
    return stored
