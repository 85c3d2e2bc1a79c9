"""Which workspaces may go to Voyage, and what has happened since the user last said so."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from footnote.base.storage import Database
from footnote.voyage.cache import voyage_folder

_MIGRATIONS = [
    [
        """CREATE TABLE consent (
            root BLOB PRIMARY KEY,
            allowed INTEGER NOT NULL, unasked INTEGER NOT NULL, error TEXT)"""
    ],
    [
        "ALTER TABLE consent ADD COLUMN withdrawn INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE consent ADD COLUMN decisions INTEGER NOT NULL DEFAULT 1",
        # Each set of ignore rules since the last yes. `kept`: the user wants it to go on holding.
        """CREATE TABLE rules (
            root BLOB NOT NULL, record BLOB NOT NULL, kept INTEGER NOT NULL DEFAULT 0,
            PRIMARY KEY (root, record)) WITHOUT ROWID""",
    ],
]

# In each statement, ?1 is the folder.
_DECIDE = """INSERT INTO consent (root, allowed, unasked) VALUES (?1, ?2, ?3)
    ON CONFLICT (root) DO UPDATE SET allowed = ?2, unasked = ?3, error = NULL,
        withdrawn = NOT ?2 AND (allowed OR withdrawn), decisions = decisions + 1"""
_REMEMBER = """INSERT OR IGNORE INTO rules (root, record)
    SELECT root, ?2 FROM consent WHERE root = ?1 AND allowed"""


class Standing(NamedTuple):
    # None until the user has decided.
    allowed: bool | None = None
    # Tokens sent beyond the last plan agreed to. Negative while some of that plan is left.
    unasked_tokens: int = 0
    # Why the last upload stopped, so that `footnote status` can tell.
    error: str | None = None
    # Whether the no came after a yes.
    withdrawn: bool = False
    # How often the user has decided, so that a window notices a decision made in another.
    decisions: int = 0


class ConsentStore:
    """Nothing is remembered in memory, so a withdrawal in one window stops all of them."""

    def __init__(self) -> None:
        self._database = Database(voyage_folder() / "consent.sqlite", _MIGRATIONS)

    def of(self, root: Path) -> Standing:
        select = "SELECT allowed, unasked, error, withdrawn, decisions FROM consent WHERE root = ?1"
        for allowed, unasked, error, withdrawn, decisions in self._read(select, root):
            return Standing(bool(allowed), unasked, error, bool(withdrawn), decisions)
        return Standing()

    def past_rules(self, root: Path) -> dict[bytes, bool]:
        """The record of each set of rules since the last yes, and whether the user has kept it."""
        return dict(self._read("SELECT record, kept FROM rules WHERE root = ?1", root))

    def allow(
        self, root: Path, agreed_tokens: int, lifted: Collection[bytes], rules: Collection[bytes]
    ) -> None:
        """The `lifted` records of rules hold no longer. The other `rules` do, from now on."""
        self._write(
            root,
            (_DECIDE, True, -agreed_tokens),
            *(("DELETE FROM rules WHERE root = ?1 AND record = ?2", record) for record in lifted),
            *((_REMEMBER, record) for record in rules),
        )

    def refuse(self, root: Path) -> None:
        self._write(root, (_DECIDE, False, 0), ("DELETE FROM rules WHERE root = ?1",))

    def remember(self, root: Path, record: bytes) -> None:
        """These rules have held in the folder. That matters only while it is allowed."""
        if self.of(root).allowed:
            self._write(root, (_REMEMBER, record))

    def keep(self, root: Path, records: Collection[bytes]) -> None:
        self._write(
            root,
            ("UPDATE consent SET decisions = decisions + 1 WHERE root = ?1",),
            *(("UPDATE rules SET kept = 1 WHERE root = ?1 AND record = ?2", r) for r in records),
        )

    def spend(self, root: Path, tokens: int) -> None:
        self._write(root, ("UPDATE consent SET unasked = unasked + ?2 WHERE root = ?1", tokens))

    def settle(self, root: Path) -> None:
        """The upload is finished. What is left of its plan is no leave to send something else."""
        self._write(root, ("UPDATE consent SET unasked = 0 WHERE root = ?1 AND unasked < 0",))

    def set_error(self, root: Path, error: str | None) -> None:
        update = "UPDATE consent SET error = ?2 WHERE root = ?1 AND error IS NOT ?2"
        self._write(root, (update, error))

    def close(self) -> None:
        self._database.close()

    def _read(self, select: str, root: Path) -> list[Any]:
        if not os.path.exists(self._database.path):
            return []
        return self._database.read(lambda store: store.execute(select, (_key(root),)).fetchall())

    def _write(self, root: Path, *statements: Sequence[Any]) -> None:
        """Each is a statement and its further values. They are one transaction."""
        self._database.write(
            lambda store: [store.execute(sql, (_key(root), *values)) for sql, *values in statements]
        )


def _key(root: Path) -> bytes:
    """The same however an editor or a shell spells the folder."""
    return os.fsencode(os.path.normcase(root.resolve()))
