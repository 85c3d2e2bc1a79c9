"""Wires the parts together. It is all that a front end imports, with the types that it returns."""

import asyncio
import os
import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from footnote import __version__
from footnote.answers.model import Anchor, Answer, Conversation, Event, Preview, Reference
from footnote.base import storage
from footnote.base.background import in_background
from footnote.base.errors import FootnoteError
from footnote.base.interpreter import release_memory
from footnote.base.settings import NO_HISTORY, NO_TEAM, Settings, config_file
from footnote.base.text import decode, some
from footnote.base.uris import canonical
from footnote.context.history.ahead import Ahead
from footnote.context.place import Place, in_text, select
from footnote.context.provider import Context, Sources
from footnote.context.question import (
    LONGEST_QUERY,
    MOST_BYTES,
    REVIEW,
    TOO_LARGE,
    WHY,
    Attached,
    Diagnostic,
    Question,
    checked,
)
from footnote.context.retriever import DocumentRetriever, Result
from footnote.evidence import gate
from footnote.evidence.cells import from_file
from footnote.evidence.document import Document, Passage, Selection
from footnote.evidence.found import Found
from footnote.evidence.origin import COMMIT_SCHEME, Lines
from footnote.index import installed
from footnote.index.buffers import Cell
from footnote.index.documents import noticing_stale
from footnote.index.live import Index
from footnote.index.status import PathStatus, Status
from footnote.index.words import load_lexicon
from footnote.languages import NOTEBOOK_FILES, language_of
from footnote.voyage.cache import clear_vectors
from footnote.voyage.plan import Plan
from footnote.voyage.vectors import PaidVectors
from footnote.workspace.files import find_root
from footnote.workspace.roots import Roots

if TYPE_CHECKING:
    from footnote.answers.assistant import Assistant
    from footnote.answers.history import History
    from footnote.answers.sharing import Shared
    from footnote.answers.texts import Text
    from footnote.doctor import Diagnosis
    from footnote.team import Team

__all__ = [
    "MOST_BYTES",
    "NOTEBOOK_FILES",
    "REVIEW",
    "TOO_LARGE",
    "WHY",
    "Anchor",
    "Answer",
    "Attached",
    "Cell",
    "Conversation",
    "Diagnostic",
    "Engine",
    "Event",
    "Found",
    "Lines",
    "Passage",
    "PathStatus",
    "Place",
    "Plan",
    "Preview",
    "Question",
    "Reference",
    "Status",
    "checked",
    "clear_cache",
    "find_root",
    "import_for_answers",
    "language_of",
    "open_team",
]

ATTEMPTS = 3


class Engine:
    """`on_change` is called, on any thread, when the status may have changed."""

    def __init__(
        self,
        settings: Settings,
        roots: Sequence[Path],
        *,
        watch: bool,
        on_change: Callable[[], None] = lambda: None,
    ) -> None:
        self.settings, self.roots = settings, [Path(os.path.abspath(root)) for root in roots]
        self._watch, self._on_change = watch, on_change
        self._is_started = False
        self._index = self._new_index()
        self._ahead = Ahead(lambda: (self._index, self.settings))
        self._connect()

    def _new_index(self) -> Index:
        def on_rules(root: Path, record: bytes) -> None:
            self.voyage.past_rules.remember(root, record)

        return Index(self.settings, self._watch, self._index_changed, on_rules)

    def _connect(self) -> None:
        self.team = open_team(self.settings) if self.settings.team_url else None
        # A new setting may replace the index.
        self.voyage = PaidVectors(self.settings, lambda: self._index, self.team, self._on_change)

    @cached_property
    def history(self) -> "History":
        from footnote.answers.history import History

        return History()

    @cached_property
    def assistant(self) -> "Assistant":
        from footnote.answers.assistant import Assistant

        return Assistant(self.settings, self.history)

    # Life cycle

    def start(self) -> None:
        self._is_started = True
        for root in self.roots:
            self._index.add_root(root)
        if self._watch:
            self.preload()
            self._ahead.index_messages()

    def preload(self) -> None:
        """Load what the first query needs, while the index catches up."""

        def load() -> None:
            load_lexicon(self.settings.local_model)
            if self._watch:
                gate.mask(decode(b"x"))
                import_module("footnote.context.gather")
                import_module("numpy.ma")  # `numpy.unique` would, during the first question.
                release_memory()

        in_background(load)

    def close(self) -> None:
        self._ahead.close()
        self._index.close()
        _disconnect(self.voyage, self.team)
        if "history" in vars(self):
            self.history.close()

    def configure(self, settings: Settings) -> None:
        if settings == self.settings:
            return
        before, self.settings = self.settings, settings
        # Closing waits for a request in flight, which the editor must not.
        in_background(partial(_disconnect, self.voyage, self.team))
        self._connect()
        self.assistant.configure(settings)
        if _index_settings(before) != _index_settings(settings):
            old, self._index = self._index, self._new_index()
            old.close()
            self._index.buffers = {uri: buffer.afresh() for uri, buffer in old.buffers.items()}
            if self._is_started:
                self.start()
        self._index_changed()

    def add_root(self, path: Path) -> None:
        if (root := Path(os.path.abspath(path))) not in self.roots:
            self.roots = [*self.roots, root]
            if self._is_started:
                self._index.add_root(root)

    def remove_root(self, path: Path) -> None:
        gone = Path(os.path.abspath(path))
        self.roots = [root for root in self.roots if root != gone]
        self._index.remove_root(gone)

    def _index_changed(self) -> None:
        if self._watch:
            self.voyage.refresh()
        self._on_change()

    # Files

    def set_buffer(self, uri: str, text: str | Sequence[Cell]) -> None:
        is_new = canonical(uri) not in self._index.buffers
        self._index.set_buffer(uri, text)
        if is_new and self._watch:
            self._ahead.trace(uri)

    def close_buffer(self, uri: str) -> None:
        self._index.set_buffer(uri, None)

    def saved(self, uri: str) -> None:
        self._index.hint(uri)

    def document(self, uri: str) -> Document:
        if uri.startswith(COMMIT_SCHEME) and not self.settings.git_history:
            raise FootnoteError(NO_HISTORY)
        return installed.document(self._index, self.settings, uri)

    def selection(self, place: Place) -> Selection:
        return select(self._index, place, self.settings)

    def complete_path(self, typed: str, limit: int) -> dict[str, str]:
        """URIs by path. It does not wait for the index, since someone is typing."""
        from footnote.navigate.completion import complete

        return complete(self._index.saved(), Roots(self.roots), typed, limit)

    def locate(self, uri: str, start_line: int, text: str) -> Anchor:
        """Where the lines that held this text are now."""
        from footnote.answers.relocation import find_text

        try:
            document = self.document(uri)
        except FootnoteError:
            document = Document(uri, unquote(uri.rpartition("/")[2]), "")
        start_line = from_file(document.sections, start_line, start_line)[0]
        return find_text(Roots(self.roots).named(document), start_line, text)

    def answer_at(self, uri: str, line: int) -> Answer | None:
        """The latest one about the code that starts at an editor's line."""
        if (document := self.document(uri)).sections:
            line = in_text(self._index, Place(uri, line), document).start_line or line
        return self.history.at(document, line, self.document)

    # The past

    def lineage(self, place: Place) -> Found:
        """The commits that wrote these lines, the most telling first."""
        from footnote.context.history.lineage import lineage

        return lineage(self._index, self.settings, place)

    def text(self, uri: str, id: str | None) -> "Text":
        """Of evidence that is no file. `id` is that of the answer that rests on it."""
        from footnote.answers.texts import Text, as_sent
        from footnote.context.history.repositories import Repositories

        if uri.startswith(COMMIT_SCHEME):
            self._index.catch_up()  # So that the rules are current.
            return Text(*Repositories(self._index, self.settings).text(uri))
        answer = self.history.answer(id, self.document) if id else None
        return as_sent(
            uri, self.history.answers(answer.conversation, self.document) if answer else ()
        )

    def share(self, answers: Sequence[Answer]) -> "Shared":
        from footnote.answers.sharing import share

        return share(answers)

    # Status

    def status(self) -> Status:
        return self._index.status

    def explain(self, path: Path) -> PathStatus:
        from footnote.index.omissions import explain

        return explain(self._index, path)

    def details(self) -> dict[str, Any]:
        """The status and all that is slower to find out, in the camelCase of the JSON."""
        from footnote.answers.hosts import other_host
        from footnote.base.wire import to_json
        from footnote.index import omissions

        settings, status, voyage = self.settings, self.status(), self.voyage.measure()
        more = {
            "version": __version__,
            "lastError": status.last_error or voyage.error,
            "models": {
                "claude": settings.model,
                "local": settings.local_model or "built-in",
                "voyage": settings.embedding_model,
                "rerank": settings.rerank_model,
            },
            "credentials": {
                "claude": self.assistant.credentials(),
                "voyage": bool(settings.voyage_api_key),
                "team": bool(settings.team_url),
            },
            "disk": {
                "cacheFolder": storage.cache_folder(),
                "cacheBytes": storage.folder_bytes(storage.cache_folder()),
                "dataFolder": storage.data_folder(),
                "dataBytes": storage.folder_bytes(storage.data_folder()),
            },
            "advice": other_host(settings),
            "provider": settings.provider,
            "configFile": config_file(),
            **omissions.report(self._index.folders.values()),
            "voyage": voyage,
            "team": self.team.status() if self.team else None,
        }
        details: dict[str, Any] = to_json(status) | to_json(more)
        return details

    async def doctor(self) -> "Diagnosis":
        doctor = await asyncio.to_thread(import_module, "footnote.doctor")
        diagnosis: Diagnosis = await doctor.diagnose(self.settings, self.roots)
        return diagnosis

    async def wait(self) -> Status:
        await asyncio.to_thread(self._index.catch_up, None)
        return self.status()

    async def reindex(self) -> Status:
        for folder in self._index.folders.values():
            folder.hint("", distrust_stamps=True)
        return await self.wait()

    # Questions

    def retriever(self, request: str = "") -> DocumentRetriever:
        """Over the code as it is now, for which it waits. `request` may name files."""
        load_lexicon(self.settings.local_model)  # The index is catching up meanwhile.
        snapshot = self._index.current(request)
        return DocumentRetriever(
            Sources(self._index, snapshot, self.settings, self.voyage.querier, self.team)
        )

    async def search(
        self, query: str, limit: int = 10, paths: Sequence[str] = (), team: bool = False
    ) -> Found:
        if team and not self.team:
            raise FootnoteError(NO_TEAM)
        found = await self._retrieve(
            lambda retriever: retriever.search(query, limit, paths, team), query, *paths
        )
        return found.telling(*self.status().warnings)

    async def context(self, question: Question) -> Found:
        found = await self._gather(question)
        if question.conversation:
            preview = await self._preview(question, found)
            found = replace(found, passages=preview.passages, notices=preview.notices)
        return found.telling(*self.status().warnings)

    async def preview(self, question: Question) -> Preview:
        """The first request to Claude, and its price."""
        return await self._preview(question, await self._gather(question))

    async def _preview(self, question: Question, found: Context) -> Preview:
        asked = replace(question, text=found.question)
        return await asyncio.to_thread(self.assistant.preview, asked, found, self.document)

    async def ask(
        self,
        question: Question,
        id: str | None = None,
        on_event: Callable[[Event], None] | None = None,
    ) -> Answer:
        question = replace(question, text=checked(question.text, "question"))
        found = await self._gather(question)
        return await self.assistant.ask(
            replace(question, text=found.question),
            found=found,
            run_tool=partial(self.run_tool, paths=question.paths, attached=found.attached),
            roots=self.roots,
            warnings=self.status().warnings,
            current=self.document,
            outline=self._index.outline,
            id=id,
            on_event=on_event,
        )

    def tools(self) -> list[dict[str, Any]]:
        """Each one's `name`, `description` and `input_schema`."""
        from footnote.answers.tools import definitions

        return definitions(self.settings)

    async def run_tool(
        self,
        name: str,
        arguments: object,
        paths: Sequence[str] = (),
        attached: Sequence[Document] = (),
    ) -> Found:
        """Every call of Claude's or of an MCP client's. `paths` narrows one that gives none."""
        from footnote.answers.tools import parse_call

        tool = parse_call(name, arguments)
        self._index.rescan_unwatched()
        await asyncio.to_thread(gate.check)  # What the index found clean is not masked again.
        return await self._retrieve(
            lambda retriever: tool.run(DocumentRetriever(retriever.sources, attached), paths),
            repr(tool),
            *paths,
        )

    async def _gather(self, question: Question) -> Context:
        named = question.text[:LONGEST_QUERY], *question.paths
        if (id := question.conversation) and not await asyncio.to_thread(
            self.history.has_turns, id
        ):
            question = replace(question, conversation=None)  # Claude has nothing to build on.
        found = await self._retrieve(lambda retriever: retriever.context(question), *named)
        if question.place and question.text and self._watch:
            self._ahead.trace(question.place.uri)  # For the next question about this file.
        return found

    async def _retrieve(self, work: Callable[[DocumentRetriever], Result], *request: str) -> Result:
        """A file that changed with no event is noticed when it is read, and indexed again."""

        def until_current() -> Result:
            for _ in range(ATTEMPTS):
                with noticing_stale() as stale:
                    found = work(self.retriever("\n".join(request)))
                if not stale:
                    return found
            return found.telling(f"This leaves out what keeps changing: {some(sorted(stale))}.")

        return await asyncio.to_thread(until_current)


def import_for_answers() -> None:
    """Else the first answer would, which a server must not leave to its event loop."""
    import_module("footnote.answers.assistant")


def open_team(settings: Settings) -> "Team":
    from footnote.team import Team

    return Team(settings)


def clear_cache(vectors: bool = False) -> int:
    """Remove the index, and the paid vectors if asked. Answers stay. Gives the bytes freed."""
    cache, data = storage.cache_folder(), storage.data_folder()
    folders = {data} if cache.is_relative_to(data) else {cache, data}  # As it is on Windows.
    before = sum(map(storage.folder_bytes, folders))
    # By name, in case the user has made one folder serve as both.
    for folder in *cache.glob("index-*"), *cache.glob("endpoints-*"), cache / "pages":
        shutil.rmtree(folder, ignore_errors=True)
    if vectors:
        clear_vectors()
    return max(0, before - sum(map(storage.folder_bytes, folders)))


def _disconnect(voyage: PaidVectors, team: "Team | None") -> None:
    voyage.close()
    if team:
        team.close()


def _index_settings(settings: Settings) -> tuple[object, ...]:
    return (
        settings.include,
        settings.local_model,
        settings.max_file_megabytes,
        settings.max_workspace_files,
        settings.max_workspace_megabytes,
        settings.cache_megabytes,
    )
