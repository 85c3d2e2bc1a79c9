"""The passages for a query, a question or a tool call, all from one snapshot."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import TypeVar

from footnote.base.errors import FootnoteError
from footnote.base.settings import NO_TEAM
from footnote.base.text import some
from footnote.context.provider import Context, Sources
from footnote.context.published import TeamSearch
from footnote.context.question import LONGEST_QUERY, Question, checked
from footnote.evidence.document import Document
from footnote.evidence.found import Found
from footnote.index import guesses
from footnote.index.snapshot import IndexedFile
from footnote.workspace.globs import is_glob
from footnote.workspace.roots import NO_ROOT

STILL_INDEXING = "The workspace is still being indexed, so this draws on part of it."
STILL_CHANGING = "This leaves out large files that are changing: {}. Name one to have it read."
CUT_QUERY = "The query is very long, so only its errors, or else its start, were searched for."
MOST_RESULTS = 1000

Result = TypeVar("Result", bound=Found)


class DocumentRetriever:
    def __init__(self, sources: Sources, attached: Sequence[Document] = ()) -> None:
        self._attached = {each.path: each for each in attached}
        self.sources, self.snapshot = sources, sources.snapshot
        self._roots, self._gaps = sources.roots, sources.gaps

    def context(self, question: Question) -> Context:
        from footnote.context.gather import gather

        text = question.text
        text = checked(text, "question") if text.strip() or not question.place else ""
        question = replace(question, text=text, paths=self._narrowed(question.paths))
        return self._finish(gather(question, self.sources))

    def search(
        self, query: str, limit: int = 10, paths: Sequence[str] = (), team: bool = False
    ) -> Found:
        query, paths = checked(query, "query"), self._narrowed(paths)
        if not 0 < limit <= MOST_RESULTS:
            raise FootnoteError(f"The limit must be between 1 and {MOST_RESULTS:,}.")
        cut = [CUT_QUERY] if query[LONGEST_QUERY:] else []
        if cut:
            from footnote.context.attached.texts import gist_of

            query = gist_of(query)
        published = TeamSearch(self.sources, query, limit if team else 0)
        found = published.mixed_with(self.sources.searcher.search(query, limit, paths))
        return self._finish(Found(found.passages[:limit], (*cut, *found.notices)), query)

    def grep(
        self,
        pattern: str,
        paths: Sequence[str] = (),
        ignore_case: bool = False,
        only_files: bool = False,
    ) -> Found:
        from footnote.navigate.grep import grep, grep_text

        if len(paths) == 1 and (text := self._attachment(paths[0])):
            return grep_text(text, pattern, ignore_case)
        locks = {path: self._lock_files(path) for path in paths}
        results = [grep_text(each, pattern, ignore_case) for path in locks for each in locks[path]]
        if (rest := [path for path in paths if not locks[path]]) or not paths:
            results += [grep(self.snapshot, pattern, self._narrowed(rest), ignore_case, only_files)]
        return self._finish(reduce(Found.joined, results), pattern)

    def read(
        self,
        path: str,
        start_line: int | None = None,
        end_line: int | None = None,
        repository: str | None = None,
    ) -> Found:
        from footnote.navigate.lookup import read

        if repository:
            if not self.sources.team:
                raise FootnoteError(NO_TEAM)
            return self.sources.team.read(repository, path, start_line, end_line)
        if text := self._attachment(path):
            return read([text], start_line, end_line)
        documents = self._lock_files(path)
        documents = documents or list(
            filter(None, map(self.snapshot.document, self.indexed_files(path)))
        )
        return self._finish(read(documents, start_line, end_line))

    def definition(self, name: str, path: str | None = None) -> Found:
        from footnote.navigate.lookup import definition

        return self._finish(
            definition(self.snapshot, name, self.indexed_files(path)[0] if path else None)
        )

    def references(self, name: str, paths: Sequence[str] = (), only_files: bool = False) -> Found:
        from footnote.navigate.lookup import references

        return self._finish(references(self.snapshot, name, self._narrowed(paths), only_files))

    def files(self, paths: Sequence[str] = ()) -> Found:
        from footnote.navigate import files

        spelled = self._roots.spelled_out(paths)
        if entries := files.entries(self.snapshot, self._roots, spelled, self._gaps.under(spelled)):
            listed = files.flat(entries) if any(map(is_glob, paths)) else files.tree(entries)
            return self._finish(Found((), notes=(listed,)))
        readings = (each for path in paths for each in self._roots.readings(path))
        why = filter(None, (self._gaps.why_absent(*each) for each in readings))
        return self._finish(Found((), tuple(why)))

    def looked_in(self, paths: Sequence[str], found: Found) -> Found:
        """Finding nothing must not pass for there being nothing."""
        if found.passages or found.notes:
            return found
        return found.telling(*self._gaps.not_searched(self._roots.spelled_out(paths)))

    def _finish(self, found: Result, words: str = "") -> Result:
        # A wrong guess also hides a file from a search for words that are not ASCII.
        guessed = guesses.guesses(self.snapshot, found.passages if words.isascii() else None)
        found = found.telling(*guesses.notices(guessed))
        if self._roots.paths[1:]:
            found = replace(found, passages=tuple(map(self._roots.named, found.passages)))
        if names := [self._roots.name(*file) for file in self.snapshot.left_out]:
            found = found.telling(STILL_CHANGING.format(some(names)))
        return found if self.snapshot.complete else found.telling(STILL_INDEXING)

    def _narrowed(self, paths: Sequence[str]) -> list[str]:
        spelled = self._roots.spelled_out(paths)
        if paths and self.snapshot.complete and not self.snapshot.files_under(spelled).any():
            why = self._gaps.not_searched(spelled)
            raise FootnoteError(" ".join([f"No indexed file is in {', '.join(paths)}.", *why]))
        return spelled

    def _lock_files(self, path: str) -> list[Document]:
        """Those that a path points at. A folder or a glob that holds indexed files means those."""
        spelled = self._roots.spelled_out([path])
        locks = self._gaps.lock_files(spelled)
        is_meant = locks and not self.snapshot.files_under(spelled).any()
        return self.sources.lock_files(locks) if is_meant else []

    def _attachment(self, name: str) -> Document | None:
        return None if self.snapshot.find(name) else self._attached.get(name)

    def indexed_files(self, path: str) -> list[IndexedFile]:
        """Only the snapshot is consulted, so no path can reach a file that it leaves out."""
        if loose := [file for file in self.snapshot.find(path) if file.root == NO_ROOT]:
            return loose
        readings = self._roots.readings(path)
        files = [f for root, name in readings for f in self.snapshot.find(name) if f.root == root]
        if not files:
            why = next(filter(None, (self._gaps.why_absent(*each) for each in readings)), None)
            raise FootnoteError(why or f"There is no file {path}. Use `files` to find its path.")
        # A path that starts with a root's name means that root alone.
        return files[:1] if files[0].path != files[-1].path else files
