"""Searching published code: the database finds the files, and the local ranking the lines."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from footnote.base.errors import FootnoteError
from footnote.base.settings import Settings
from footnote.base.text import digest
from footnote.evidence.document import Document, Passage
from footnote.evidence.origin import Team
from footnote.git.checkout import Checkout
from footnote.index import record, segment
from footnote.index.given import GivenSnapshot
from footnote.index.words import load_lexicon
from footnote.languages import language_of
from footnote.team.candidates import File, Query
from footnote.team.model import Connection, Repository
from footnote.team.packed import PACKED_VERSION, unpack
from footnote.team.terms import TERMS_VERSION

CANDIDATE_FILES = 30
# Files are fetched whole while this lasts. Of the rest, only the best documents are.
WHOLE_FILE_CHARACTERS = 500_000
LARGEST_WHOLE_FILE = 300_000
DOCUMENTS_PER_PARTIAL_FILE = 8
_LAST_LINE = 2**31 - 1

# A file, and the range in which the wanted documents start.
Span = tuple[str, str, int, int]


@dataclass
class FetchedFile:
    # Some or all of its text, in pieces by their first lines.
    contents: dict[int, str] = field(default_factory=dict)
    # What the publisher's index made of it, if it is whole and this version would make the same.
    made: record.Record | None = None

    def document(self, repository: Repository, path: str) -> Document:
        """Until it is `attributed`, a passage of it has the repository's name as its `uri`."""
        return Document(repository.name, path, _text(self.contents), known_clean=bool(self.made))


Fetched = dict[Repository, dict[str, FetchedFile]]


def repositories(connection: Connection) -> list[Repository]:
    rows = connection.execute(
        "SELECT name, commit, url, files, documents, published_at, origin, folder, terms_version,"
        " packed_version FROM repositories ORDER BY name"
    )
    return [
        Repository(name, commit, url, files, documents, time.isoformat("T", "seconds"), *source)
        for name, commit, url, files, documents, time, *source in rows
    ]


def fetch(
    connection: Connection, query: Query, limit: int, checkouts: Sequence[Checkout]
) -> tuple[Fetched, tuple[str, ...]]:
    """The candidate files, and notices."""
    published = repositories(connection)
    local = list(_local_copies(published, checkouts))
    if not (searched := [r for r in published if (r.name, "") not in local]):
        return {}, ()
    total = sum(repository.documents for repository in published)
    candidates = query.candidates(connection, total, local)
    files = list(candidates)[: max(CANDIDATE_FILES, limit)]
    spans = list(_spans(connection, {file: candidates[file] for file in files}))
    return _files(connection, spans, searched), _other_versions(searched)


def fetch_file(connection: Connection, name: str, path: str) -> Fetched:
    published = repositories(connection)
    if name not in (repository.name for repository in published):
        raise FootnoteError(f"No repository named {name} is published.")
    if not (fetched := _files(connection, [(name, path, 1, _LAST_LINE)], published)):
        raise FootnoteError(f"{name} has no published file {path}.")
    return fetched


def snapshot(fetched: Fetched, settings: Settings) -> GivenSnapshot:
    """An index of these files alone, with a root named after each repository."""
    lexicon, given = load_lexicon(settings.local_model), {}
    for number, (repository, files) in enumerate(fetched.items()):
        entries = []
        documents = {path: file.document(repository, path) for path, file in files.items()}
        for path, document in documents.items():
            # A publisher's record holds the built-in model's vectors.
            made = None if settings.local_model else files[path].made
            made = made or record.extract(document, language_of(path), lexicon)
            entries.append(segment.Entry(path, 0, digest(document.raw), made))
        given[Path(str(number), repository.name)] = segment.build(entries, lexicon), documents
    return GivenSnapshot(given)


def attributed(passages: Iterable[Passage], fetched: Fetched) -> tuple[Passage, ...]:
    """The passages with their repositories, commits and permalinks."""
    by_name = {repository.name: repository for repository in fetched}
    result = []
    for passage in passages:
        repository = by_name[passage.uri]
        contents = fetched[repository][passage.path].contents
        for start, end in _fetched_runs(passage, contents):
            result.append(
                replace(
                    passage.part(start, end),
                    uri=repository.link(passage.path, start, end),
                    origin=Team(repository.name, repository.commit),
                    # Cells cannot be counted in pieces of a notebook.
                    sections=passage.sections if len(contents) == 1 else (),
                )
            )
    return tuple(result)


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


def _other_versions(searched: list[Repository]) -> tuple[str, ...]:
    if not (names := [r.name for r in searched if r.terms_version != TERMS_VERSION]):
        return ()
    listed = ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if names[3:] else "")
    return (
        f"Another version of Footnote published {listed}, so searches may miss code there. "
        "Use one version to publish and to search.",
    )


def _spans(connection: Connection, candidates: dict[File, list[int]]) -> Iterable[Span]:
    rows = _column(connection, "characters", list(candidates))
    sizes, room = {(name, path): size for name, path, size in rows}, WHOLE_FILE_CHARACTERS
    for file, lines in candidates.items():
        if sizes[file] <= min(room, LARGEST_WHOLE_FILE):
            room -= sizes[file]
            yield *file, 1, _LAST_LINE
        else:
            yield from ((*file, line, line) for line in lines[:DOCUMENTS_PER_PARTIAL_FILE])


def _files(connection: Connection, spans: list[Span], published: list[Repository]) -> Fetched:
    by_name = {repository.name: repository for repository in published}
    fetched: Fetched = defaultdict(lambda: defaultdict(FetchedFile))
    whole = [
        (name, path)
        for name, path, _, last in spans
        if last == _LAST_LINE and by_name[name].packed_version == PACKED_VERSION
    ]
    for name, path, packed in _column(connection, "packed", whole):
        if packed:
            text, made = unpack(packed)
            fetched[by_name[name]][path] = FetchedFile({1: text}, made)
    rest = [span for span in spans if span[:2] not in whole]
    documents = connection.execute(
        """SELECT found.* FROM unnest(%s::text[], %s::text[], %s::int[], %s::int[])
            AS span (name, file, first, last), LATERAL (
            SELECT repository, path, start_line, content FROM documents
            WHERE (repository, path) = (name, file) AND start_line BETWEEN first AND last
            ORDER BY start_line) found""",
        [[span[column] for span in rest] for column in range(4)],
    )
    for name, path, line, content in documents.fetchall():
        fetched[by_name[name]][path].contents[line] = content
    return fetched


def _column(
    connection: Connection, column: Literal["characters", "packed"], files: list[File]
) -> list[tuple[str, str, Any]]:
    return connection.execute(
        f"""SELECT repository, path, {column} FROM files
        JOIN unnest(%s::text[], %s::text[]) wanted (repository, path) USING (repository, path)""",
        ([name for name, _ in files], [path for _, path in files]),
        binary=True,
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
