"""PostgreSQL: shared vectors and published repositories."""

import posixpath
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from footnote.base.errors import FootnoteError
from footnote.base.settings import NO_TEAM, Settings
from footnote.evidence.found import Found
from footnote.evidence.gate import mask
from footnote.git.checkout import find_checkout
from footnote.navigate.lookup import read
from footnote.search.searcher import Searcher
from footnote.team import search, vectors
from footnote.team.candidates import Query
from footnote.team.model import NotAllowed, Published, Repository, TeamStatus
from footnote.team.publish import Publication, remove
from footnote.voyage.models import Model

if TYPE_CHECKING:
    from footnote.team.database import Database

__all__ = ["Published", "Repository", "Team", "TeamStatus"]

# For work that no question is waiting on.
PATIENT_SECONDS = 15
KEYS_PER_QUERY = 5000


class Team:
    """It connects on first use. Every method but `status` raises FootnoteError when it fails."""

    def __init__(self, settings: Settings) -> None:
        if not settings.team_url:
            raise FootnoteError(NO_TEAM)
        self._url, self._deadline = settings.team_url, settings.team_deadline_seconds
        self._settings = settings
        self._may_share = True

    # Asking

    def search(self, query: str, limit: int, roots: Sequence[Path]) -> Found:
        checkouts = list(filter(None, map(find_checkout, roots)))
        fetch = partial(search.fetch, query=Query(mask(query)), limit=limit, checkouts=checkouts)
        try:
            fetched, notices = self._database.read(fetch, self._deadline) or ({}, ())
        except FootnoteError as error:
            raise FootnoteError(f"{error} Only local code was searched.") from None
        if not fetched:
            return Found((), notices)
        found = Searcher(search.snapshot(fetched, self._settings), self._settings).search(
            query, limit
        )
        return Found(search.attributed(found, fetched)[:limit], notices)

    def read(
        self, repository: str, path: str, start_line: int | None, end_line: int | None
    ) -> Found:
        fetch = partial(search.fetch_file, name=repository, path=posixpath.normpath(path))
        if not (fetched := self._database.read(fetch, self._deadline)):
            raise FootnoteError("No repository is published.")
        documents = [f.document(r, p) for r, files in fetched.items() for p, f in files.items()]
        found = read(documents, start_line, end_line)
        return Found(search.attributed(found.passages, fetched), found.notices)

    # Publishing

    def publish(
        self,
        root: Path,
        on_progress: Callable[[int, int], None] = lambda done, total: None,
        name: str | None = None,
    ) -> Published:
        publication = Publication(root, name, self._settings)
        with self._database.writing() as connection:
            return publication.store(connection, on_progress)

    def remove(self, name: str) -> None:
        with self._database.writing() as connection:
            remove(connection, name)

    def repositories(self) -> list[Repository]:
        return self._database.read(search.repositories, PATIENT_SECONDS) or []

    # Sharing vectors

    def known_vectors(self, model: Model, keys: Sequence[bytes]) -> set[bytes]:
        return set(self._vectors(model, keys, with_vectors=False))

    def get_vectors(self, model: Model, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        return self._vectors(model, keys, with_vectors=True)

    def put_vectors(self, model: Model, bought: Mapping[bytes, bytes]) -> None:
        """A read-only role shares nothing, and that is no failure."""
        try:
            if self._may_share:
                insert = partial(vectors.insert, model=model, vectors=bought)
                self._database.write(insert, PATIENT_SECONDS)
        except NotAllowed:
            self._may_share = False

    def _vectors(
        self, model: Model, keys: Sequence[bytes], with_vectors: bool
    ) -> dict[bytes, bytes]:
        found: dict[bytes, bytes] = {}
        for start in range(0, len(keys), KEYS_PER_QUERY):
            some = keys[start : start + KEYS_PER_QUERY]
            select = partial(vectors.select, model=model, keys=some, with_vectors=with_vectors)
            found |= self._database.read(select, PATIENT_SECONDS) or {}
        return found

    # Life cycle

    def status(self) -> TeamStatus:
        address = None
        try:
            address = self._database.address
            published = self._database.read(search.repositories, self._deadline) or []
        except FootnoteError as error:
            return TeamStatus(address, error=str(error))
        return TeamStatus(address, len(published))

    def close(self) -> None:
        if "_database" in vars(self):
            self._database.close()

    @cached_property
    def _database(self) -> "Database":
        """The one place that imports psycopg, which is optional and slow to load."""
        try:
            from footnote.team.database import Database
        except ImportError:
            raise FootnoteError(
                "FOOTNOTE_TEAM_URL is set, but psycopg is missing. Install footnote-lsp[team]."
                " On Windows for Arm, also put PostgreSQL's libpq on PATH."
            ) from None
        return Database(self._url)
