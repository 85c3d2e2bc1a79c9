"""Which workspaces may go to Voyage, and how much each has sent since the user last said so."""

import os
from pathlib import Path
from typing import NamedTuple

from footnote.base.storage import Database
from footnote.embeddings.cache import voyage_folder

_MIGRATIONS = [
    [
        """CREATE TABLE consent (
            root BLOB PRIMARY KEY,
            allowed INTEGER NOT NULL, unasked INTEGER NOT NULL, error TEXT)"""
    ]
]


class Standing(NamedTuple):
    # None until the user has decided.
    allowed: bool | None = None
    # Tokens sent beyond the last plan agreed to. Negative while some of that plan is left.
    unasked_tokens: int = 0
    # Why the last upload stopped, so that `footnote status` can tell.
    error: str | None = None


class Consent:
    """Nothing is remembered in memory, so a withdrawal in one window stops all of them."""

    def __init__(self) -> None:
        self._database = Database(voyage_folder() / "consent.sqlite", _MIGRATIONS)

    def of(self, root: Path) -> Standing:
        if not os.path.exists(self._database.path):
            return Standing()
        select = "SELECT allowed, unasked, error FROM consent WHERE root = ?"
        row = self._database.read(lambda store: store.execute(select, (_key(root),)).fetchone())
        return Standing(bool(row[0]), row[1], row[2]) if row else Standing()

    def decide(self, root: Path, allow: bool, agreed_tokens: int) -> None:
        unasked = -agreed_tokens if allow else 0
        self._write("REPLACE INTO consent VALUES (?1, ?2, ?3, NULL)", root, allow, unasked)

    def spend(self, root: Path, tokens: int) -> None:
        self._write("UPDATE consent SET unasked = unasked + ?2 WHERE root = ?1", root, tokens)

    def settle(self, root: Path) -> None:
        """The upload is finished. What is left of its plan is no leave to send something else."""
        self._write("UPDATE consent SET unasked = 0 WHERE root = ?1 AND unasked < 0", root)

    def set_error(self, root: Path, error: str | None) -> None:
        self._write(
            "UPDATE consent SET error = ?2 WHERE root = ?1 AND error IS NOT ?2", root, error
        )

    def close(self) -> None:
        self._database.close()

    def _write(self, statement: str, root: Path, *values: int | str | None) -> None:
        self._database.write(lambda store: store.execute(statement, (_key(root), *values)))


def _key(root: Path) -> bytes:
    """The same however an editor or a shell spells the folder."""
    return os.fsencode(os.path.normcase(root.resolve()))
