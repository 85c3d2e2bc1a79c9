"""The vectors that the user has paid for: one store for all of their workspaces."""

import hashlib
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Protocol

from footnote.base.storage import Database, data_folder, folder_bytes
from footnote.voyage.models import Model

KEY_BYTES = 16
_KEYS_PER_QUERY = 900
_TABLES = ("vectors", "holds")

_MIGRATIONS = [
    [
        # Ids only grow, so a window can ask what the others have added since it last looked.
        """CREATE TABLE vectors (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            space TEXT NOT NULL, key BLOB NOT NULL, vector BLOB NOT NULL, UNIQUE (space, key))""",
        # The keys that each workspace uses, in groups, so that a save rewrites only a small one.
        """CREATE TABLE holds (
            root BLOB NOT NULL, name BLOB NOT NULL, space TEXT NOT NULL, keys BLOB NOT NULL,
            PRIMARY KEY (root, name))""",
    ]
]


class SharedVectors(Protocol):
    """Vectors that colleagues have paid for. Each method raises FootnoteError when it is down."""

    def known_vectors(self, model: Model, keys: Sequence[bytes]) -> set[bytes]: ...
    def get_vectors(self, model: Model, keys: Sequence[bytes]) -> dict[bytes, bytes]: ...
    def put_vectors(self, model: Model, vectors: Mapping[bytes, bytes]) -> None: ...


class Hold:
    """A group of keys in use, end to end."""

    def __init__(self, model: Model, keys: memoryview) -> None:
        self.keys = keys
        digest = hashlib.sha256(model.space.encode())
        digest.update(keys)
        self.name = digest.digest()


class VectorCache:
    """Compact vectors of one model, by the digest of the text embedded."""

    def __init__(self, model: Model, limit_bytes: int) -> None:
        self.model = model
        self._database = _open()
        self._limit_bytes = self._next_trim_bytes = limit_bytes

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        return dict(self._select("key, vector", keys))

    def known(self, keys: Sequence[bytes]) -> set[bytes]:
        return {key for key, _ in self._select("key, NULL", keys)}

    def put(self, vectors: Mapping[bytes, bytes]) -> None:
        """Store all of them or none."""
        insert = "INSERT OR IGNORE INTO vectors (space, key, vector) VALUES (?, ?, ?)"
        rows = [(self.model.space, key, vector) for key, vector in vectors.items()]
        if rows:
            self._database.write(lambda database: database.executemany(insert, rows))

    def newest_id(self) -> int:
        return self._number("SELECT max(id) FROM vectors")

    def keys_after(self, id: int) -> bytes:
        """The keys added since `newest_id` returned this, end to end."""
        select = "SELECT key FROM vectors NOT INDEXED WHERE id > ? AND space = ?"
        return self._database.read(
            lambda database: b"".join(
                k for (k,) in database.execute(select, (id, self.model.space))
            )
        )

    def hold(self, root: Path, holds: Iterable[Hold]) -> None:
        """Say which vectors a workspace uses now. While its folder exists, `trim` keeps them."""
        wanted = {hold.name: hold for hold in holds}

        def replace(database: sqlite3.Connection) -> None:
            rows = database.execute("SELECT name FROM holds WHERE root = ?", (bytes(root),))
            stored = {name for (name,) in rows}
            for name in stored - wanted.keys():
                database.execute(
                    "DELETE FROM holds WHERE root = ? AND name = ?", (bytes(root), name)
                )
            for name in wanted.keys() - stored:
                row = (bytes(root), name, self.model.space, wanted[name].keys)
                database.execute("INSERT INTO holds VALUES (?, ?, ?, ?)", row)

        self._database.write(replace)

    def trim(self) -> None:
        """Past the size limit, drop the oldest vectors that no workspace uses."""
        size = self._size()
        if size <= self._next_trim_bytes:
            return
        slack = self._limit_bytes // 10
        self._database.write(
            lambda database: _drop_unused(database, size - self._limit_bytes + slack)
        )
        # If what is in use passes the limit, looking again after every save would be in vain.
        self._next_trim_bytes = max(self._limit_bytes, self._size() + slack)

    def close(self) -> None:
        self._database.close()

    def _size(self) -> int:
        return self._number(
            "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        )

    def _number(self, select: str) -> int:
        return self._database.read(lambda database: database.execute(select).fetchone()[0] or 0)

    def _select(self, columns: str, keys: Sequence[bytes]) -> Iterator[tuple[bytes, bytes]]:
        def select(group: Sequence[bytes]) -> list[tuple[bytes, bytes]]:
            marks = ",".join("?" * len(group))
            query = f"SELECT {columns} FROM vectors WHERE space = ? AND key IN ({marks})"
            values = (self.model.space, *group)
            return self._database.read(lambda database: database.execute(query, values).fetchall())

        for start in range(0, len(keys), _KEYS_PER_QUERY):
            yield from select(keys[start : start + _KEYS_PER_QUERY])


def voyage_folder() -> Path:
    return data_folder() / "voyage"


def split_keys(keys: bytes) -> list[bytes]:
    return [keys[start : start + KEY_BYTES] for start in range(0, len(keys), KEY_BYTES)]


def clear_vectors() -> int:
    """Delete every paid vector, and return the bytes freed. Consent is kept."""
    before = folder_bytes(voyage_folder())
    if before:
        store = _open()
        store.write(lambda database: [database.execute(f"DELETE FROM {t}") for t in _TABLES])
        store.close()
    return max(0, before - folder_bytes(voyage_folder()))


def _open() -> Database:
    return Database(voyage_folder() / "vectors.sqlite", _MIGRATIONS)


def _drop_unused(database: sqlite3.Connection, excess_bytes: int) -> None:
    held: dict[str, set[bytes]] = {}
    for root, space, keys in database.execute("SELECT root, space, keys FROM holds").fetchall():
        if os.path.isdir(root):
            held.setdefault(space, set()).update(split_keys(keys))
        else:
            database.execute("DELETE FROM holds WHERE root = ?", (root,))
    unused = []
    rows = database.execute("SELECT id, space, key, length(vector) FROM vectors ORDER BY id")
    for id, space, key, size in rows:
        if excess_bytes > 0 and key not in held.get(space, ()):
            unused.append((id,))
            excess_bytes -= size
    database.executemany("DELETE FROM vectors WHERE id = ?", unused)
