"""Storing a commit's files as documents: only those that changed, and all in one transaction."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from posixpath import splitext
from typing import Any

import msgspec

from footnote.base.errors import FootnoteError
from footnote.base.settings import Settings
from footnote.base.text import Unreadable
from footnote.evidence.document import Document
from footnote.git.checkout import Checkout, find_checkout
from footnote.git.run import GitFailed, GitMissing
from footnote.git.tree import Blob, CommittedTree
from footnote.index import record
from footnote.languages import language_of
from footnote.syntax.outline import Outline
from footnote.team import terms
from footnote.team.model import Connection, Published, Repository
from footnote.team.packed import PACKED_VERSION, pack
from footnote.workspace.builtin import BINARY_ENDINGS
from footnote.workspace.files import largest, text_of
from footnote.workspace.rules import Rules

# A tsvector holds at most 1 MB, which a chunk of one very long line could pass.
MOST_TERMS = 20_000
ANALYZE_FROM_FILES = 100
# Their rows of `files` wait in memory until their documents are written.
FILES_PER_COPY = 200
_BINARY = BINARY_ENDINGS.split()
_COPY_DOCUMENTS = (
    "COPY documents (repository, path, start_line, terms, embedding, content, metadata) FROM STDIN"
)


class Publication:
    """Reads the commit before any connection is made."""

    def __init__(self, root: Path, name: str | None, settings: Settings) -> None:
        self._legacy = settings.legacy_encoding
        if not (checkout := find_checkout(root)):
            raise FootnoteError(
                f"{root} is not in a git repository, and only commits are published."
            )
        try:
            self._tree, self._max_bytes = CommittedTree(checkout.top), settings.max_file_bytes
            self._blobs = _allowed(self._tree, checkout)
        except GitMissing:
            raise FootnoteError("Publishing needs git, which is not on the PATH.") from None
        except GitFailed as error:
            why = error.said or "it has no commit yet"
            raise FootnoteError(f"Cannot publish {checkout.top}: {why}.") from None
        self._repository = _describe(checkout, name, self._tree.commit)
        self._counts: Counter[str] = Counter()

    def store(self, connection: Connection, on_progress: Callable[[int, int], None]) -> Published:
        repository, name = self._repository, self._repository.name
        versions = repository.terms_version, repository.packed_version
        recipe = f"{versions} {self._max_bytes} {self._legacy} {repository.url}"
        with connection.transaction():
            _lock(connection, name)
            is_same_recipe = self._last_recipe(connection) == recipe
            select = "SELECT path, blob FROM files WHERE repository = %s"
            stored: dict[str, str] = dict(connection.execute(select, (name,)).fetchall())
            changed = [b for b in self._blobs if not is_same_recipe or stored.get(b.path) != b.id]
            removed = stored.keys() - {blob.path for blob in self._blobs}
            self._delete(connection, [*removed, *(b.path for b in changed if b.path in stored)])
            written = self._insert(connection, changed, on_progress)
            self._update_counts(connection)
            [(files, documents)] = connection.execute(
                "SELECT count(*), sum(documents) FROM files"
                " WHERE repository = %s AND documents > 0",
                (name,),
            ).fetchall()
            if not files:
                raise FootnoteError(
                    f"Nothing was published: {name} has no committed text that the ignore rules "
                    "allow. `footnote team remove` takes a published repository away."
                )
            connection.execute("DELETE FROM repositories WHERE name = %s", (name,))
            connection.execute(
                """INSERT INTO repositories VALUES (%(name)s, %(origin)s, %(folder)s, %(url)s,
                    %(commit)s, %(terms_version)s, %(packed_version)s, %(recipe)s, %(files)s,
                    %(documents)s)""",
                vars(repository) | {"recipe": recipe, "files": files, "documents": documents},
            )
        if len(changed) >= ANALYZE_FROM_FILES:
            connection.execute("ANALYZE (SKIP_LOCKED) documents, files, term_counts")
        skipped = len(self._blobs) - files
        return Published(name, repository.commit, files, documents, written, len(removed), skipped)

    def _last_recipe(self, connection: Connection) -> str | None:
        repository = self._repository
        select = "SELECT origin, folder, recipe FROM repositories WHERE name = %s"
        for origin, folder, recipe in connection.execute(select, (repository.name,)):
            if (origin, folder) != (repository.origin, repository.folder):
                raise FootnoteError(
                    f"The name {repository.name} is taken by {origin}/{folder}. "
                    "Choose another with --name, or remove that one first."
                )
            return str(recipe)
        return None

    def _delete(self, connection: Connection, paths: list[str]) -> None:
        values = self._repository.name, paths
        connection.execute("DELETE FROM files WHERE repository = %s AND path = ANY(%s)", values)
        gone = connection.execute(
            """WITH gone AS (
                DELETE FROM documents WHERE repository = %s AND path = ANY(%s) RETURNING terms)
            SELECT term, count(*) FROM gone, unnest(tsvector_to_array(terms)) term GROUP BY term""",
            values,
        )
        self._counts.subtract(dict(gone.fetchall()))

    def _insert(
        self, connection: Connection, blobs: list[Blob], on_progress: Callable[[int, int], None]
    ) -> int:
        """Gives the number of them that had text."""
        name, written = self._repository.name, 0
        for start in range(0, len(blobs), FILES_PER_COPY):
            files = []
            with self._tree.reader() as read, connection.cursor().copy(_COPY_DOCUMENTS) as copy:
                for done, blob in enumerate(blobs[start : start + FILES_PER_COPY], start + 1):
                    document = Document("", blob.path, text := self._text(blob, read))
                    made = record.extract(document, language_of(blob.path), terms.team_lexicon())
                    rows = list(self._rows(document, made))
                    for row in rows:
                        copy.write_row(row)
                    packed = pack("\n".join(document.lines), made) if rows else None
                    files.append((name, blob.path, blob.id, len(text), len(rows), packed))
                    written += bool(rows)
                    on_progress(done, len(blobs))
            with connection.cursor().copy("COPY files FROM STDIN") as copy:
                for row in files:
                    copy.write_row(row)
        return written

    def _text(self, blob: Blob, read: Callable[[Blob], bytes]) -> str:
        """Empty for a file that the local index would skip."""
        is_large = blob.size > largest(blob.path, self._max_bytes)
        if is_large or splitext(blob.path)[1][1:].lower() in _BINARY:
            return ""
        try:
            return text_of(read(blob), blob.path, self._max_bytes, self._legacy)
        except Unreadable:
            return ""

    def _rows(self, document: Document, extracted: record.Record) -> Iterator[tuple[Any, ...]]:
        repository, path = self._repository, document.path
        outline = msgspec.msgpack.decode(extracted.outline, type=Outline)
        if not (count := len(outline.chunks)):
            return
        found = terms.chunk_terms(extracted, path, count), terms.chunk_vectors(extracted, count)
        for chunk, words, vector in zip(outline.chunks, *found, strict=True):
            kept = words if len(words) <= MOST_TERMS else sorted(words)[-MOST_TERMS:]
            self._counts.update(kept)
            symbol = outline.definitions[chunk.definition].symbol if chunk.definition >= 0 else None
            metadata = {
                "repository": repository.name,
                "commit": repository.commit,
                "path": path,
                "startLine": chunk.start,
                "endLine": chunk.end,
                "title": symbol or path,
                "url": repository.link(path, chunk.start, chunk.end),
            }
            content = "\n".join(document.lines[chunk.start - 1 : chunk.end])
            encoded = msgspec.json.encode(metadata).decode()
            yield repository.name, path, chunk.start, " ".join(kept), vector, content, encoded

    def _update_counts(self, connection: Connection) -> None:
        """How many documents hold each term: PostgreSQL's own text ranking does not know."""
        name = self._repository.name
        changes = sorted(change for change in self._counts.items() if change[1])
        connection.execute(
            """INSERT INTO term_counts SELECT %s, * FROM unnest(%b::text[], %b::integer[])
            ON CONFLICT (term, repository)
            DO UPDATE SET documents = term_counts.documents + excluded.documents""",
            (name, [term for term, _ in changes], [change for _, change in changes]),
        )
        connection.execute(
            "DELETE FROM term_counts WHERE repository = %s AND term = ANY(%b) AND documents = 0",
            (name, [term for term, change in changes if change < 0]),
        )


def remove(connection: Connection, name: str) -> None:
    with connection.transaction():
        _lock(connection, name)
        if not connection.execute("DELETE FROM repositories WHERE name = %s", (name,)).rowcount:
            raise FootnoteError(f"{name} is not published. `footnote team list` shows what is.")
        connection.execute("DELETE FROM documents WHERE repository = %s", (name,))
        connection.execute("DELETE FROM files WHERE repository = %s", (name,))
        connection.execute("DELETE FROM term_counts WHERE repository = %s", (name,))


def _lock(connection: Connection, name: str) -> None:
    """Two publishers of one repository take turns."""
    connection.execute("SELECT pg_advisory_xact_lock(hashtext('footnote'), hashtext(%s))", (name,))


def _allowed(tree: CommittedTree, checkout: Checkout) -> list[Blob]:
    """The folder's files that neither the commit's own rules nor the working tree's exclude."""
    folder, blobs = checkout.folder, list(tree.blobs())
    on_disk = Rules(checkout.top / folder)
    with tempfile.TemporaryDirectory() as temporary, tree.reader() as read:
        copy = Path(temporary)
        (copy / ".git").mkdir()
        for blob in (blob for blob in blobs if on_disk.is_rule_file(blob.path)):
            (copy / blob.path).parent.mkdir(parents=True, exist_ok=True)
            (copy / blob.path).write_bytes(read(blob))
        committed = Rules(copy / folder)
        inside = (
            b._replace(path=b.path[len(folder) :]) for b in blobs if b.path.startswith(folder)
        )
        return [b for b in inside if not (on_disk.exclusion(b.path) or committed.exclusion(b.path))]


def _describe(checkout: Checkout, name: str | None, commit: str) -> Repository:
    remote = checkout.remotes[0]
    # Hosts take a remote's path in any case, and two spellings must not make two copies.
    origin = remote.name.lower()
    if name is None:
        name = f"{origin}/{checkout.folder}".rstrip("/")
    if not (name.strip() and name.isprintable() and len(name) <= 200):
        raise FootnoteError("A repository's name must be 1 to 200 printable characters.")
    versions = terms.TERMS_VERSION, PACKED_VERSION
    return Repository(name, commit, remote.home, 0, 0, "", origin, checkout.folder, *versions)
