"""Connections to the team's database, deadlines, and failures in words that hold no password."""

import math
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

import psycopg
from psycopg.conninfo import conninfo_to_dict

from footnote.base.background import in_background
from footnote.base.errors import FootnoteError
from footnote.team import schema
from footnote.team.model import Connection, NotAllowed

Result = TypeVar("Result")

# Longer than the deadlines, so that a host that stays silent counts as slow.
CONNECT_SECONDS = 20
IDLE_CONNECTIONS = 2
# For this many times a missed deadline, like work fails at once. So the searches of one answer, or
# the batches of one upload, don't each wait for it again.
REST_DEADLINES = 5

# Local to the transaction, so that they suit a connection pooler.
_BEGIN_READING = """
    SELECT version, set_config('statement_timeout', %s, true), set_config('jit', 'off', true),
        set_config('enable_seqscan', 'off', true), set_config('hnsw.ef_search', '100', true),
        set_config('hnsw.iterative_scan', 'relaxed_order', true)
    FROM footnote_schema
"""
_ADDRESS = {"host": "PGHOST", "port": "PGPORT", "dbname": "PGDATABASE"}
_CONNECTION_PROBLEMS = {
    "password|authentication|pg_hba|role .* does not exist": "refused the user or the password",
    "database .* does not exist": "does not exist",
    "SSL|certificate": "could not agree on TLS",
}


class Database:
    def __init__(self, url: str) -> None:
        self._url = url
        try:
            parts = {key: str(value) for key, value in conninfo_to_dict(url).items()}
        except (psycopg.Error, ValueError):  # Its message would quote the password.
            parts = {"host": "@"}
        host, port, name = (
            parts.get(key) or os.environ.get(variable, "") for key, variable in _ADDRESS.items()
        )
        self.address = f"{host or 'localhost'}:{port or 5432}/{name}"
        # A password lands in these parts if it has an unescaped "@" or "/", or no host follows it.
        if "@" in self.address or ":" in name or not re.fullmatch(r"[\d,]*", port):
            raise FootnoteError(
                "FOOTNOTE_TEAM_URL is not a valid PostgreSQL connection string. "
                "Write postgresql://USER:PASSWORD@HOST/DATABASE, and in a password write @ as %40, "
                "/ as %2F, a space as %20 and % as %25."
            )
        self._idle: list[Connection] = []
        self._resting_until: dict[float, float] = {}
        self._is_closed = False

    def read(self, work: Callable[[Connection], Result], seconds: float) -> Result | None:
        """Run `work` on one snapshot. None while the tables don't exist."""

        def transaction(connection: Connection) -> Result | None:
            with suppress(psycopg.errors.UndefinedTable), connection.transaction():
                connection.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
                timeout = str(math.ceil(seconds * 1000))
                schema.check(connection.execute(_BEGIN_READING, (timeout,)).fetchall()[0][0])
                return work(connection)
            return None

        return self._within(seconds, transaction)

    def write(self, work: Callable[[Connection], None], seconds: float) -> None:
        def migrated(connection: Connection) -> None:
            schema.migrate(connection)
            work(connection)

        self._within(seconds, migrated)

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """For long work, with no deadline."""
        with self._connection() as connection:
            schema.migrate(connection)
            yield connection

    def close(self) -> None:
        self._is_closed = True
        self._close_idle()

    def _within(self, seconds: float, work: Callable[[Connection], Result]) -> Result:
        """`work` must be safe to repeat: it runs again if an idle connection has been cut."""

        def run() -> Result:
            while True:
                was_idle = bool(self._idle)
                with self._connection() as connection:
                    try:
                        return work(connection)
                    except psycopg.OperationalError:
                        if not (was_idle and connection.broken):
                            raise

        if time.monotonic() < self._resting_until.get(seconds, 0):
            raise self._slow()
        try:
            return in_background(run).result(seconds)
        except TimeoutError:
            self._resting_until[seconds] = time.monotonic() + REST_DEADLINES * seconds
            self._close_idle()
            raise self._slow() from None

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        try:
            connection = self._take()
            try:
                yield connection
            finally:
                self._give_back(connection)
        except psycopg.Error as error:
            raise self._explain(error) from None

    def _take(self) -> Connection:
        with suppress(IndexError):
            return self._idle.pop()
        return psycopg.connect(
            self._url,
            autocommit=True,
            prepare_threshold=None,
            connect_timeout=CONNECT_SECONDS,
            client_encoding="utf8",
            fallback_application_name="footnote",
        )

    def _give_back(self, connection: Connection) -> None:
        is_idle = connection.info.transaction_status == psycopg.pq.TransactionStatus.IDLE
        if is_idle and not self._is_closed and len(self._idle) < IDLE_CONNECTIONS:
            self._idle.append(connection)
        else:
            connection.close()

    def _close_idle(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    def _slow(self) -> FootnoteError:
        return FootnoteError(f"The team database at {self.address} did not answer in time.")

    def _explain(self, error: psycopg.Error) -> FootnoteError:
        name, said = f"The team database at {self.address}", error.diag.message_primary
        if isinstance(error, psycopg.errors.QueryCanceled):
            return self._slow()
        if isinstance(
            error, psycopg.errors.InsufficientPrivilege | psycopg.errors.ReadOnlySqlTransaction
        ):
            return NotAllowed(f"{name} does not allow this role to do that: {said}.")
        if isinstance(error, psycopg.DataError) and not said:
            return FootnoteError(f"{name} cannot hold a name with a NUL character.")
        if error.sqlstate and not isinstance(error, psycopg.OperationalError):
            return FootnoteError(f"{name} reported an error: {said}.")
        # libpq's own words are not shown: they can repeat parts of the connection string.
        found = (
            words for sign, words in _CONNECTION_PROBLEMS.items() if re.search(sign, str(error))
        )
        other = f"reported an error: {said}" if error.sqlstate else "could not be reached"
        return FootnoteError(f"{name} {next(found, other)}.")
