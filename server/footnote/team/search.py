"""Searching published code: the database finds the files, and the local ranking the lines."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from footnote.errors import FootnoteError
from footnote.index import record, segment
from footnote.index.documents import Documents, RecentlyUsed
from footnote.index.segment import Entry
from footnote.index.snapshot import Layer, Snapshot
from footnote.index.words import load_lexicon
from footnote.retrieval.retriever import DocumentRetriever
from footnote.settings import Settings
from footnote.syntax.languages import language_of
from footnote.team.candidates import File, Query
from footnote.team.checkout import Checkout
from footnote.team.model import Connection, Repository
from footnote.text import digest
from footnote.workspace.document import Document, Passage

CANDIDATE_FILES = 30
# Files are fetched whole while this lasts. Of the rest, only the best documents are.
WHOLE_FILE_CHARACTERS = 500_000
LARGEST_WHOLE_FILE = 300_000
DOCUMENTS_PER_PARTIAL_FILE = 8
CACHED_CHARACTERS = 4_000_000
_LAST_LINE = 2**31 - 1

# The documents of some files, by their first lines.
Fetched = dict[Repository, dict[str, dict[int, str]]]


def repositories(connection: Connection) -> list[Repository]:
    rows = connection.execute(
        "SELECT name, commit, url, files, documents, published_at, origin, folder"
        " FROM repositories ORDER BY name"
    )
    return [
        Repository(name, commit, url, files, documents, time.isoformat("T", "seconds"), *source)
        for name, commit, url, files, documents, time, *source in rows
    ]


def fetch(
    connection: Connection, query: Query, limit: int, checkouts: Sequence[Checkout]
) -> Fetched:
    published = {repository.name: repository for repository in repositories(connection)}
    local = list(_local_copies(published.values(), checkouts))
    if all((name, "") in local for name in published):
        return {}
    total = sum(repository.documents for repository in published.values())
    candidates = query.candidates(connection, total, local)
    files = list(candidates)[: max(CANDIDATE_FILES, limit)]
    spans = list(_spans(connection, {file: candidates[file] for file in files}))
    fetched: Fetched = defaultdict(lambda: defaultdict(dict))
    for name, path, line, content in _contents(connection, spans):
        fetched[published[name]][path][line] = content
    return fetched


def fetch_file(connection: Connection, name: str, path: str) -> Fetched:
    published = {repository.name: repository for repository in repositories(connection)}
    if name not in published:
        raise FootnoteError(f"No repository named {name} is published.")
    rows = _contents(connection, [(name, path, 1, _LAST_LINE)])
    if not rows:
        raise FootnoteError(f"{name} has no published file {path}.")
    return {published[name]: {path: {line: content for _, _, line, content in rows}}}


class Ranker:
    """Indexes the fetched text afresh, so that readers and publishers may differ in version."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._entries: RecentlyUsed[Entry] = RecentlyUsed(CACHED_CHARACTERS)

    def retriever(self, fetched: Fetched) -> DocumentRetriever:
        """Over these files alone. Its passages have the repository's name as their `uri`."""
        lexicon, layers = load_lexicon(self._settings.local_model), []
        for number, (repository, files) in enumerate(fetched.items()):
            documents = {
                path: Document(repository.name, path, _text(files[path])) for path in files
            }
            built = segment.build([self._entry(d) for d in documents.values()], lexicon)
            layers.append((Path(f"/{number}").absolute(), Layer.of(built), documents))
        return DocumentRetriever(Snapshot(layers, Documents(0, lambda *_: None)), self._settings)

    def _entry(self, document: Document) -> Entry:
        key = document.path, digest(document.raw)
        if entry := self._entries.get(key):
            return entry
        lexicon = load_lexicon(self._settings.local_model)
        extracted = record.extract(document, language_of(document.path), lexicon)
        return self._entries.put(key, Entry(key[0], 0, key[1], extracted), len(document.raw))


def attributed(passages: Iterable[Passage], fetched: Fetched) -> list[Passage]:
    """The passages with their repositories, commits and permalinks."""
    by_name = {repository.name: repository for repository in fetched}
    result = []
    for passage in passages:
        repository = by_name[passage.uri]
        for start, end in _fetched_runs(passage, fetched[repository][passage.path]):
            lines = slice(start - passage.start_line, end - passage.start_line + 1)
            result.append(
                replace(
                    passage,
                    uri=repository.link(passage.path, start, end),
                    start_line=start,
                    end_line=end,
                    text="\n".join(passage.text.split("\n")[lines]),
                    line_hashes=passage.line_hashes[lines],
                    reason=f"published in {repository.name}",
                    repository=repository.name,
                    commit=repository.commit,
                )
            )
    return result


def _local_copies(published: Iterable[Repository], checkouts: Sequence[Checkout]) -> Iterable[File]:
    """Each published repository, or folder of one, that a checkout has a fresher copy of."""
    for repository in published:
        for checkout in checkouts:
            if repository.origin not in (remote.name.lower() for remote in checkout.remotes):
                continue
            if repository.folder.startswith(checkout.folder):
                yield repository.name, ""
            elif checkout.folder.startswith(repository.folder):
                yield repository.name, checkout.folder.removeprefix(repository.folder)


def _spans(
    connection: Connection, candidates: dict[File, list[int]]
) -> Iterable[tuple[str, str, int, int]]:
    rows = connection.execute(
        """SELECT repository, path, characters FROM files
        JOIN unnest(%s::text[], %s::text[]) wanted (repository, path) USING (repository, path)""",
        ([name for name, _ in candidates], [path for _, path in candidates]),
    )
    sizes, room = {(name, path): size for name, path, size in rows}, WHOLE_FILE_CHARACTERS
    for file, lines in candidates.items():
        if sizes[file] <= min(room, LARGEST_WHOLE_FILE):
            room -= sizes[file]
            yield *file, 1, _LAST_LINE
        else:
            yield from ((*file, line, line) for line in lines[:DOCUMENTS_PER_PARTIAL_FILE])


def _contents(
    connection: Connection, spans: list[tuple[str, str, int, int]]
) -> list[tuple[str, str, int, str]]:
    """The documents that start within each span of lines."""
    return connection.execute(
        """SELECT found.* FROM unnest(%s::text[], %s::text[], %s::int[], %s::int[])
            AS span (name, file, first, last), LATERAL (
            SELECT repository, path, start_line, content FROM documents
            WHERE (repository, path) = (name, file) AND start_line BETWEEN first AND last
            ORDER BY start_line) found""",
        [[span[column] for span in spans] for column in range(4)],
    ).fetchall()


def _text(contents: dict[int, str]) -> str:
    """Lines that were not fetched are left empty, so that the others keep their numbers."""
    lines: list[str] = []
    for start in sorted(contents):
        lines += [""] * (start - 1 - len(lines)) + contents[start].split("\n")
    return "\n".join(lines) + "\n"


def _fetched_runs(passage: Passage, contents: dict[int, str]) -> list[tuple[int, int]]:
    """The parts of the passage that are the file's true text, and not filling."""
    runs: list[tuple[int, int]] = []
    for first in sorted(contents):
        start = max(first, passage.start_line)
        end = min(first + contents[first].count("\n"), passage.end_line)
        if start <= end:
            runs.append((runs.pop()[0] if runs and runs[-1][1] == start - 1 else start, end))
    return runs
