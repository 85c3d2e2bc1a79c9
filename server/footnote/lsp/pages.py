"""Markdown files that show an answer or related code, in editors with no plugin."""

import asyncio
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from footnote.base.pages import page_tag, pages_folder
from footnote.base.storage import replace_file
from footnote.base.uris import canonical, to_uri
from footnote.engine import Answer, Found, Passage, Reference
from footnote.lsp import render
from footnote.lsp.messages import tell

KEPT_PAGES = 50
# How long an editor has to say that it opened a page, before the user is told where it is.
OPEN_SECONDS = 5


@dataclass(frozen=True)
class Page:
    """What its markers, such as `[^3]`, stand for."""

    places: Mapping[int, Reference | Passage]
    answer: Answer | None = None


class Pages:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._folder = pages_folder()
        self._pages: dict[str, Page] = {}

    def get(self, uri: str) -> Page | None:
        return self._pages.get(canonical(uri))

    async def show_answer(self, answer: Answer) -> None:
        name = f"{_slug(answer.question)}-{page_tag(answer.conversation)}{page_tag(answer.id)}.md"
        page = Page({reference.number: reference for reference in answer.references}, answer)
        where = answer.anchor and f"{answer.anchor.path}:{answer.anchor.opened_lines[0]}"
        hint = f" Hover over {where} to read it." if where else ""
        await self._show(name, render.answer_page(answer), page, "The answer", hint)

    async def show_related(self, about: Passage, found: Found) -> None:
        title = f"Code related to {about.label}"
        text = render.related_page(title, found.passages, found.notices)
        page = Page(dict(enumerate(found.passages, 1)))
        await self._show(f"related-{page_tag(text)}.md", text, page, "The related code")

    async def show_lineage(self, found: Found) -> None:
        text = render.related_page("The commits behind these lines", found.passages, found.notices)
        page = Page(dict(enumerate(found.passages, 1)))
        await self._show(f"lineage-{page_tag(text)}.md", text, page, "The list of commits")

    async def show_text(
        self, name: str, text: str, place: Reference | Passage, answer: Answer | None
    ) -> None:
        """Evidence that is no file. Its page goes when the conversation is deleted."""
        tags = page_tag(answer.conversation if answer else "") + page_tag(place.uri)
        page, above = render.text_page(place.label, name, text)
        line = above + place.start_line
        await self._show(f"{_slug(name)}-{tags}.md", page, Page({}), place.label, line=line)

    def show_place(self, place: Reference | Passage) -> None:
        params = types.ShowDocumentParams(uri=place.uri, external=True)
        if place.origin.opens == "file":
            selection = _at(place.opened_lines[0])
            params = types.ShowDocumentParams(uri=place.uri, take_focus=True, selection=selection)
        self._open(params, f"This editor cannot open {place.label} by itself.")

    async def _show(
        self, name: str, text: str, page: Page, what: str, hint: str = "", line: int = 0
    ) -> None:
        path = self._folder / name
        try:
            await asyncio.to_thread(self._write, path, text)
        except OSError as error:
            message = f"{what} cannot be written to {self._folder}: {error.strerror}.{hint}"
            return tell(self._server, types.MessageType.Warning, message)
        self._pages[to_uri(path)] = page
        if len(self._pages) > KEPT_PAGES:
            del self._pages[next(iter(self._pages))]
        params = types.ShowDocumentParams(uri=to_uri(path), take_focus=True)
        if line:
            params.selection = _at(line)
        self._open(params, f"{what} is in {path}.{hint}")

    def _write(self, path: Path, text: str) -> None:
        replace_file(path, [text.encode(errors="replace")])
        with suppress(OSError):  # Another window may be tidying up too.
            for old in sorted(self._folder.iterdir(), key=lambda p: p.stat().st_mtime)[
                :-KEPT_PAGES
            ]:
                old.unlink()

    def _open(self, params: types.ShowDocumentParams, otherwise: str) -> None:
        """Asks even an editor that does not claim it can, because Helix can and does not."""

        def replied(reply: asyncio.Future[object]) -> None:
            deadline.cancel()
            result = None if reply.cancelled() or reply.exception() else reply.result()
            if not (isinstance(result, dict) and result.get("success")):
                tell(self._server, types.MessageType.Info, otherwise)

        reply = self._server.protocol.send_request_async(types.WINDOW_SHOW_DOCUMENT, params)
        deadline = asyncio.get_running_loop().call_later(OPEN_SECONDS, reply.cancel)
        reply.add_done_callback(replied)


def _slug(text: str) -> str:
    return "-".join(re.findall("[a-z0-9]+", text.lower()))[:40].strip("-") or "answer"


def _at(line: int) -> types.Range:
    start = types.Position(line=line - 1, character=0)
    return types.Range(start=start, end=start)
