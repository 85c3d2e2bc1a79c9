"""What the handlers and commands of one editor's session share."""

import asyncio
from collections.abc import Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from footnote import __version__
from footnote.base.errors import FootnoteError
from footnote.engine import Answer, Engine
from footnote.lsp.consent import ConsentPrompts
from footnote.lsp.messages import Warnings, tell
from footnote.lsp.notebooks import SYNC
from footnote.lsp.pages import Pages
from footnote.lsp.protocol import Protocol, report_failure

# A hover reads stored answers, and gives up on a disk that has stopped responding.
HOVER_SECONDS = 10


class Session(LanguageServer):
    protocol: Protocol
    # These exist from `initialize` on, and no other handler runs before that.
    engine: Engine
    consent: ConsentPrompts

    def __init__(self) -> None:
        super().__init__(
            "footnote", __version__, protocol_cls=Protocol, notebook_document_sync=SYNC
        )
        self.warnings, self.pages = Warnings(self), Pages(self)
        self._hovers = ThreadPoolExecutor(1, "footnote-hover")
        self._tasks: set[asyncio.Task[None]] = set()

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(report_failure)

    @contextmanager
    def showing_errors(self) -> Iterator[None]:
        """Editors with no plugin only log the error of a command."""
        try:
            yield
        except FootnoteError as error:
            tell(self, types.MessageType.Error, str(error))
            raise

    async def answer_at(self, uri: str, line: int) -> Answer | None:
        """Has a thread of its own, so that it never queues behind searches."""

        def look() -> Answer | None:
            return self.engine.answer_at(uri, line)

        with suppress(FootnoteError, TimeoutError):
            async with asyncio.timeout(HOVER_SECONDS):
                return await asyncio.wrap_future(self._hovers.submit(look))
        return None

    async def stored_answer(self, id: str) -> Answer:
        if answer := await asyncio.to_thread(self.engine.history.answer, id, self.engine.document):
            return answer
        raise FootnoteError("That answer is not stored.")
