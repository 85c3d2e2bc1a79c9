"""A real PostgreSQL on loopback."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import threading
from pathlib import Path

import psycopg
from psycopg import sql

PASSWORD = "correct-horse-battery"


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


class Postgres:
    """`initdb` is the path of that program."""

    def __init__(self, initdb):
        self._programs = Path(initdb).resolve().parent
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None

    def __enter__(self):
        # Not under pytest's own folder, which another user could not enter.
        self._folder = Path(tempfile.mkdtemp(prefix="footnote-postgres-"))
        (self._folder / "password").write_text(PASSWORD)
        if self._user:
            for path in (self._folder, self._folder / "password"):
                shutil.chown(path, self._user)
        options = "--username=admin --pwfile=password --auth=scram-sha-256 -E UTF8 --no-locale"
        with self._start("initdb", *options.split(), "--no-sync") as initdb:
            output = initdb.stdout.read()
        assert initdb.returncode == 0, output
        self.port = free_port()  # At the last moment, before another process can take it.
        # A child, not a daemon, so that it ends with a test run that is interrupted.
        options = f"-h 127.0.0.1 -p {self.port} -F -c unix_socket_directories= -c lc_messages=C"
        self._server = self._start("postgres", *options.split())
        log = []
        while not log or "ready to accept connections" not in log[-1]:
            log.append(self._server.stdout.readline())
            assert log[-1], "".join(log)
        self._reader = threading.Thread(target=self._server.stdout.read, daemon=True)
        self._reader.start()
        return self

    def __exit__(self, *_):
        with self._server:
            self._start("pg_ctl", "stop", "--mode=immediate").communicate()
            self._reader.join()
        shutil.rmtree(self._folder)

    def has_pgvector(self):
        """Of a version that Footnote can use."""
        versions = "SELECT default_version FROM pg_available_extensions WHERE name = 'vector'"
        rows = query(self.url("postgres"), versions)
        return any(tuple(map(int, version.split("."))) >= (0, 8) for (version,) in rows)

    def url(self, database, user="admin"):
        return f"postgresql://{user}:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        """The URL of an empty database."""
        name = f"team_{secrets.token_hex(4)}"
        query(self.url("postgres"), sql.SQL("CREATE DATABASE {}").format(sql.Identifier(name)))
        return self.url(name)

    def _start(self, program, *arguments):
        return subprocess.Popen(
            [self._programs / program, "-D", "data", *arguments],
            cwd=self._folder,
            user=self._user,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )


def query(url, statement, values=None):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement, values)
        return cursor.fetchall() if cursor.description else None
