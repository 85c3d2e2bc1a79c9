"""The user's folders, versioned SQLite files, locks and atomic replacement."""

import logging
import os
import sqlite3
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import platformdirs

from footnote.base.errors import FootnoteError

if TYPE_CHECKING:
    from filelock import BaseFileLock

log = logging.getLogger(__name__)
Result = TypeVar("Result")

BUSY_SECONDS = 30


class StorageError(FootnoteError):
    """A store cannot be used just now: the disk is full, say, or the folder is read-only."""


def cache_folder() -> Path:
    """Holds only what can be rebuilt for free."""
    return platformdirs.user_cache_path("footnote", appauthor=False)


def data_folder() -> Path:
    """Holds what the user paid for or decided: answers, Voyage vectors and consent."""
    return platformdirs.user_data_path("footnote", appauthor=False)


def make_private(folder: Path) -> Path:
    """Create the folder, and any missing parents, for their owner alone."""
    if not folder.is_dir():
        make_private(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def file_lock(path: Path) -> "BaseFileLock":
    """A lock between processes, which the OS releases when its holder dies."""
    from filelock import FileLock

    make_private(path.parent)
    return FileLock(path, mode=0o600, thread_local=False)


def replace_file(path: Path, pieces: Iterable[bytes | memoryview]) -> None:
    """Readers see the old file or the new one, whenever the writer dies."""
    handle, temporary = tempfile.mkstemp(dir=make_private(path.parent), suffix=".partial")
    try:
        with open(handle, "wb") as file:
            file.writelines(pieces)
        os.replace(temporary, path)
    finally:
        Path(temporary).unlink(missing_ok=True)


def folder_bytes(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        with suppress(OSError):  # Another process may remove it meanwhile.
            total += path.stat().st_size if path.is_file() else 0
    return total


class Database:
    """A versioned SQLite file, shared by threads and processes, and opened on first use.

    `migrations[n]` holds the statements that take the format from version n to n + 1. A damaged
    file is replaced by an empty one, and kept beside it unless it is `disposable`.
    """

    def __init__(
        self, path: Path, migrations: Sequence[Sequence[str]], *, disposable: bool = False
    ) -> None:
        self.path, self._migrations, self._disposable = path, migrations, disposable
        self._connection: sqlite3.Connection | None = None
        self._inode = 0
        self._lock = threading.RLock()

    def read(self, work: Callable[[sqlite3.Connection], Result]) -> Result:
        """Run `work` in one transaction, which waits for no writer in another process."""
        return self._run(work, "BEGIN")

    def write(self, work: Callable[[sqlite3.Connection], Result]) -> Result:
        """Run `work` in one transaction. It runs again if the file turns out to be damaged."""
        return self._run(work, "BEGIN IMMEDIATE")

    def scrub(self) -> None:
        """Leave no trace of deleted rows: in the log, or where a page once held a copy of them."""

        def rewrite(connection: sqlite3.Connection) -> None:
            connection.execute("VACUUM")
            is_busy, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            if is_busy:
                raise sqlite3.OperationalError("another program is reading it")

        self._run(rewrite, begin="")  # Neither can run in a transaction.

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    def _run(self, work: Callable[[sqlite3.Connection], Result], begin: str) -> Result:
        def attempt() -> Result:
            with self._connect() as connection:
                connection.execute(begin)
                return work(connection)

        with self._lock:
            try:
                try:
                    return attempt()
                except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
                    if not _is_damage(error):
                        raise
                    self._set_aside()
                    return attempt()
            except (sqlite3.OperationalError, OSError) as error:
                raise StorageError(f"Cannot use {self.path}: {error}.") from error

    def _connect(self) -> sqlite3.Connection:
        if self._connection and self._is_our_file():
            return self._connection
        self.close()
        # SQLite's busy timeout does not cover two processes switching a new file to WAL.
        with file_lock(self.path.with_suffix(".lock")):
            if not self.path.exists():
                self.path.touch(mode=0o600)
            self._inode = self.path.stat().st_ino
            connection = sqlite3.connect(
                self.path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            try:
                self._prepare(connection)
            except BaseException:
                connection.close()
                raise
        self._connection = connection
        return connection

    def _prepare(self, connection: sqlite3.Connection) -> None:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > len(self._migrations):
            raise StorageError(f"{self.path} was written by a newer Footnote. Upgrade to open it.")
        if version == 0:
            connection.execute("PRAGMA page_size = 16384")  # Most rows hold kilobytes.
            connection.execute("PRAGMA auto_vacuum = FULL")
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA journal_size_limit = 4000000")
        connection.execute(f"PRAGMA synchronous = {'OFF' if self._disposable else 'FULL'}")
        for number, statements in enumerate(self._migrations[version:], version + 1):
            with connection, closing(connection.execute("BEGIN IMMEDIATE")):
                for statement in statements:
                    connection.execute(statement)
                connection.execute(f"PRAGMA user_version = {number}")

    def _is_our_file(self) -> bool:
        """False once another process has cleared or replaced it."""
        try:
            return self.path.stat().st_ino == self._inode
        except FileNotFoundError:
            return False

    def _set_aside(self) -> None:
        self.close()
        with file_lock(self.path.with_suffix(".lock")):
            if not self._is_our_file():
                return
            kept = self.path.with_suffix(f".damaged-{time.time_ns()}")
            for ending in ("-wal", "-shm", ""):
                with suppress(FileNotFoundError):
                    if self._disposable:
                        os.unlink(f"{self.path}{ending}")
                    else:
                        os.replace(f"{self.path}{ending}", f"{kept}{ending}")
        if self._disposable:
            log.warning("%s was damaged, so it is being rebuilt.", self.path)
        else:
            log.warning("%s was damaged. It is kept as %s, beside a new one.", self.path, kept.name)


def _is_damage(error: Exception) -> bool:
    if isinstance(error, UnicodeDecodeError):  # SQLite's message quotes the damaged bytes.
        return error.object.startswith(b"malformed database schema")
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    is_bad_header = str(error) == "unsupported file format"
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or is_bad_header
