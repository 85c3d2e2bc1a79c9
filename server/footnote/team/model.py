"""The types that the team's modules share. Naming them does not import psycopg."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias
from urllib.parse import quote

from footnote.base.errors import FootnoteError
from footnote.base.wire import INTERNAL
from footnote.git.permalinks import permalink

if TYPE_CHECKING:
    import psycopg

Connection: TypeAlias = "psycopg.Connection[tuple[Any, ...]]"


class NotAllowed(FootnoteError):
    """The database role may not do this."""


@dataclass(frozen=True)
class Repository:
    name: str
    commit: str
    # Its page on the web, if its remote suggested one.
    url: str | None
    files: int
    documents: int
    published_at: str
    # The remote's path in lower case, and the folder of it that was published.
    origin: str
    folder: str
    # Those of the Footnote that published it.
    terms_version: str = field(metadata=INTERNAL)
    packed_version: str = field(metadata=INTERNAL)

    def link(self, path: str, start: int, end: int) -> str:
        home = self.url or f"footnote-team:///{quote(self.origin)}"
        return permalink(home, self.commit, self.folder + path, start, end)


@dataclass(frozen=True)
class Published:
    repository: str
    commit: str
    files: int
    documents: int
    changed_files: int
    removed_files: int
    # Binary, too large or minified, or with no text.
    skipped_files: int


@dataclass(frozen=True)
class TeamStatus:
    address: str | None
    repositories: int | None = None
    error: str | None = None
