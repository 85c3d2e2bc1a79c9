"""The passages for a query, a question or a tool call, all from one snapshot."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from footnote.base.errors import FootnoteError
from footnote.base.settings import Settings
from footnote.base.text import some
from footnote.evidence.budget import Budget
from footnote.evidence.document import Passage, Selection
from footnote.evidence.found import NO_TEAM, Found, PassageSource, VectorSource
from footnote.index.live import Index
from footnote.index.memory import release_pages
from footnote.index.snapshot import IndexedFile, Snapshot
from footnote.index.words import load_lexicon
from footnote.navigate.gaps import Gaps
from footnote.search import fusion
from footnote.search.intent import asks_for_overview
from footnote.search.query import parse
from footnote.search.ranking import Purpose, Ranked, gather, rank, shipped_weights
from footnote.search.spans import Span, context_spans, search_spans
from footnote.workspace.globs import is_glob
from footnote.workspace.roots import Roots

STILL_INDEXING = "The workspace is still being indexed, so this draws on part of it."
STILL_CHANGING = "This leaves out large files that are changing: {}. Name one to have it read."
MATCHES = "matches the question"
NARROWED = "The user narrowed this question to {}. Searches with no paths keep to that."

LONGEST_QUERY = 20_000
MOST_RESULTS = 1000
RERANKED = 30
TEAM_PASSAGES = 6
READMES = ("README.md", "README.rst", "README.txt", "README", "readme.md", "Readme.md")
README_LINES = 100


class DocumentRetriever:
    def __init__(
        self,
        snapshot: Snapshot,
        settings: Settings,
        index: Index | None = None,
        vectors: VectorSource | None = None,
        team: PassageSource | None = None,
    ) -> None:
        self.snapshot, self._settings = snapshot, settings
        self._vectors, self._team = vectors, team
        folders = index.folders if index else {}
        self.roots = Roots(list(folders) or [part.root for part in snapshot.parts])
        self._gaps = Gaps(folders, self.roots)

    def search(
        self, query: str, limit: int = 10, paths: Sequence[str] = (), team: bool = False
    ) -> Found:
        query = checked(query, "query")
        if not 0 < limit <= MOST_RESULTS:
            raise FootnoteError(f"The limit must be between 1 and {MOST_RESULTS:,}.")
        notices: list[str] = []
        paths = self._narrowed(paths)
        with self._team_search(query, limit if team else 0, notices) as published:
            ranked = self._rank(query, query, paths, "search", limit)
            spans = search_spans(self.snapshot, ranked, limit) if ranked else []
            passages = list(self._passages(spans, ""))
        if published:
            passages = fusion.interleave(passages, published, query)[:limit]
        return self._finish(Found(tuple(passages), tuple(notices)))

    def context(
        self, question: str, selection: Selection | None = None, paths: Sequence[str] = ()
    ) -> Found:
        from footnote.context.related import add_related

        question = checked(question, "question") if question.strip() or not selection else ""
        budget, query = Budget(self._settings.context_characters), question
        if paths:
            budget.note(NARROWED.format(", ".join(paths)))
        paths = self._narrowed(paths)
        if selection:
            add_related(self.snapshot, selection, budget)
            # "What does this do?" says nothing to search for, but the name of "this" does.
            for first in budget.added[:1]:
                query += f" {first.symbol or ''}" if question else first.text[:1000]

        limit = 0 if paths else TEAM_PASSAGES
        with self._team_search(question, limit, budget.notices) as published:
            ranked = self._rank(query, question, paths, "context")
            spans = context_spans(self.snapshot, ranked, budget.room()) if ranked else []
            hits = list(self._passages(spans, MATCHES))
        # A question about the whole project has no words that would find its description.
        if not (selection or paths) and (not hits or asks_for_overview(question)):
            for passage in self._readmes():
                budget.add_opening(passage)
        for passage in fusion.interleave(hits, published, question) if published else hits:
            budget.add(passage)
        for note in (*self._gaps.beside(budget.added), *self._gaps.unindexed()):
            budget.note(note)
        return self._finish(budget.found())

    def grep(self, pattern: str, paths: Sequence[str] = (), ignore_case: bool = False) -> Found:
        from footnote.navigate.grep import grep

        return self._finish(grep(self.snapshot, pattern, self._narrowed(paths), ignore_case))

    def read(
        self,
        path: str,
        start_line: int | None = None,
        end_line: int | None = None,
        repository: str | None = None,
    ) -> Found:
        from footnote.navigate.lookup import read

        if repository:
            return self._team_or_error().read(repository, path, start_line, end_line)
        documents = list(filter(None, map(self.snapshot.document, self._files(path))))
        return self._finish(read(documents, start_line, end_line))

    def definition(self, name: str, path: str | None = None) -> Found:
        from footnote.navigate.lookup import definition

        return self._finish(definition(self.snapshot, name, self._files(path)[0] if path else None))

    def references(self, name: str, paths: Sequence[str] = ()) -> Found:
        from footnote.navigate.lookup import references

        return self._finish(references(self.snapshot, name, self._narrowed(paths)))

    def files(self, paths: Sequence[str] = ()) -> Found:
        from footnote.navigate import files

        spelled = self.roots.spelled_out(paths)
        entries = files.entries(self.snapshot, self.roots, spelled, self._gaps.under(spelled))
        if entries:
            listed = files.flat(entries) if any(map(is_glob, paths)) else files.tree(entries)
            return self._finish(Found((), notes=(listed,)))
        readings = (each for path in paths for each in self.roots.readings(path))
        why = filter(None, (self._gaps.why_absent(*each) for each in readings))
        return self._finish(Found((), tuple(why)))

    def _readmes(self) -> Iterator[Passage]:
        for name in READMES:
            for file in self.snapshot.find(name):
                if file.chunks and (document := self.snapshot.document(file)):
                    yield document.passage(1, README_LINES, reason="describes the project")

    def _finish(self, found: Found) -> Found:
        for part in self.snapshot.parts:
            release_pages(part.segment.mapping)
        if names := [self.roots.name(*file) for file in self.snapshot.left_out]:
            found = found.telling(STILL_CHANGING.format(some(names)))
        return found if self.snapshot.complete else found.telling(STILL_INDEXING)

    def looked_in(self, paths: Sequence[str], found: Found) -> Found:
        """Finding nothing must not pass for there being nothing."""
        if found.passages:
            return found
        return found.telling(*self._gaps.not_searched(self.roots.spelled_out(paths)))

    def _narrowed(self, paths: Sequence[str]) -> list[str]:
        spelled = self.roots.spelled_out(paths)
        if paths and self.snapshot.complete and not self.snapshot.files_under(spelled).any():
            why = [*self._gaps.not_searched(spelled)]
            raise FootnoteError(" ".join([f"No indexed file is in {', '.join(paths)}.", *why]))
        return spelled

    def _files(self, path: str) -> list[IndexedFile]:
        """Only the snapshot is consulted, so no path can reach a file that it leaves out."""
        readings = self.roots.readings(path)
        files = [f for root, name in readings for f in self.snapshot.find(name) if f.root == root]
        if not files:
            why = next(filter(None, (self._gaps.why_absent(*each) for each in readings)), None)
            raise FootnoteError(why or f"There is no file {path}. Use `files` to find its path.")
        # A path that starts with a root's name means that root alone.
        return files[:1] if files[0].path != files[-1].path else files

    def _team_or_error(self) -> PassageSource:
        if self._team is None:
            raise FootnoteError(NO_TEAM)
        return self._team

    @contextmanager
    def _team_search(self, query: str, limit: int, notices: list[str]) -> Iterator[list[Passage]]:
        """Runs beside the local search. The list is filled once the block ends."""
        passages: list[Passage] = []
        if not (self._team and limit and query):
            yield passages
            return
        with ThreadPoolExecutor(1) as thread:
            reply = thread.submit(self._team.search, query, limit, self._checkouts())
            yield passages
        try:
            found = reply.result()
        except FootnoteError as error:
            found = Found((), (str(error),))
        passages += found.passages
        notices += found.notices

    def _checkouts(self) -> list[Path]:
        """The workspace folders, and the submodules and other repositories inside them."""
        folders = {f"{p.root}/{name}" for p in self.snapshot.parts for name in p.segment.folders}
        return [*self.roots.paths, *(Path(f) for f in folders if os.path.lexists(f"{f}/.git"))]

    def _rank(
        self, query: str, question: str, paths: Sequence[str], purpose: Purpose, limit: int = 0
    ) -> Ranked | None:
        """Only the user's own `question` goes to Voyage: the query may hold unsaved code."""
        snapshot, allowed, nearest = self.snapshot, None, None
        if paths:
            allowed = snapshot.files_under(paths)[snapshot.file_of_chunk]
        vectors = self._vectors if question and snapshot.live_chunk_count else None
        similarities = vectors.similarities(snapshot, question) if vectors else None
        if similarities is not None:
            usable = snapshot.live_chunks() if allowed is None else allowed
            nearest = fusion.nearest(similarities, usable)
        parsed = parse(query, load_lexicon(self._settings.local_model).model)
        if (evidence := gather(snapshot, parsed, purpose, limit, allowed, nearest)) is None:
            return None
        ranked = rank(evidence, purpose, shipped_weights())
        # These are the scores that decide, and a second opinion changes them in place.
        scores = ranked.search_scores if ranked.context_scores is None else ranked.context_scores
        if similarities is not None:
            groups = ranked.files if purpose == "search" else None
            scores[:] = fusion.fuse(scores, similarities[ranked.chunks], groups)
        if vectors and self._settings.rerank_model:
            top = np.argsort(-scores)[:RERANKED]
            relevance = vectors.rerank(snapshot, question, ranked.chunks[top].tolist())
            if relevance is not None:
                scores[top] = fusion.reorder(scores[top], relevance)
        return ranked

    def _passages(self, spans: list[Span], reason: str) -> Iterator[Passage]:
        for _, start, end, chunk in spans:
            if passage := self.snapshot.passage(chunk, start, end, reason):
                yield passage


def checked(text: str, name: str) -> str:
    if not text.strip():
        raise FootnoteError(f"The {name} is empty.")
    if len(text) > LONGEST_QUERY:
        raise FootnoteError(f"The {name} is longer than {LONGEST_QUERY:,} characters.")
    return text.encode(errors="replace").decode()
