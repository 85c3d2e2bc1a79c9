"""A real PostgreSQL with pgvector on loopback."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg
from psycopg import sql

PASSWORD = "correct-horse-battery"


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


class Postgres:
    """`initdb` is the path of that program. `settings` go into postgresql.conf."""

    def __init__(self, initdb, **settings):
        self._programs = Path(initdb).resolve().parent
        self._settings = {"fsync": "off", "shared_buffers": "32MB"} | settings
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        self.port = free_port()

    def __enter__(self):
        # Not under pytest's own folder, which another user could not enter.
        self._folder = Path(tempfile.mkdtemp(prefix="footnote-postgres-"))
        (self._folder / "password").write_text(PASSWORD)
        if self._user:
            for path in (self._folder, self._folder / "password"):
                shutil.chown(path, self._user)
        options = "--username=admin --pwfile=password --auth=scram-sha-256 -E UTF8 --no-locale"
        self._run("initdb", *options.split(), "--no-sync")
        place = {"listen_addresses": "127.0.0.1", "port": self.port, "unix_socket_directories": ""}
        with (self._folder / "data" / "postgresql.conf").open("a") as file:
            file.writelines(
                f"{key} = '{value}'\n" for key, value in (self._settings | place).items()
            )
        self._run("pg_ctl", "start", "--wait", "--log=log")
        return self

    def __exit__(self, *_):
        self._run("pg_ctl", "stop", "--mode=immediate")
        shutil.rmtree(self._folder)

    def url(self, database, user="admin"):
        return f"postgresql://{user}:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        """The URL of an empty database."""
        name = f"team_{secrets.token_hex(4)}"
        query(self.url("postgres"), sql.SQL("CREATE DATABASE {}").format(sql.Identifier(name)))
        return self.url(name)

    def _run(self, program, *arguments):
        result = subprocess.run(
            [self._programs / program, "--pgdata=data", *arguments],
            cwd=self._folder,
            user=self._user,
            capture_output=True,
            text=True,
        )
        assert result.returncode == 0, result.stdout + result.stderr


def query(url, statement, values=None):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement, values)
        return cursor.fetchall() if cursor.description else None
