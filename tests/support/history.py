"""Stored answers are compressed, so a search of their file's bytes would miss what they hold."""

import sqlite3
from contextlib import closing

import zstandard

from footnote.base.storage import data_folder


def stored_records():
    with closing(sqlite3.connect(data_folder() / "history.sqlite")) as connection:
        rows = connection.execute("SELECT record FROM answers").fetchall()
    return b"\n".join(zstandard.decompress(record) for (record,) in rows)
