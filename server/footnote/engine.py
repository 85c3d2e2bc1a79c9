"""All that a front end imports: the engine that answers it, and the types that it returns."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from footnote.answers.model import Anchor, Answer, Conversation, Event, Preview, Reference
from footnote.base.errors import FootnoteError
from footnote.base.settings import NO_HISTORY, NO_TEAM
from footnote.base.text import some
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
from footnote.index.status import PathStatus, Status
from footnote.index.words import load_lexicon
from footnote.languages import NOTEBOOK_FILES, language_of
from footnote.voyage.plan import Plan
from footnote.wiring import Wiring, clear_cache, open_team
from footnote.workspace.files import find_root
from footnote.workspace.roots import Roots

if TYPE_CHECKING:
    from footnote.answers.sharing import Shared
    from footnote.answers.texts import Text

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


class Engine(Wiring):
    # Text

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

        return share(answers, self.settings.legacy_encoding)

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
