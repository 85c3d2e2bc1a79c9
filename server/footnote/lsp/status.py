"""Keeping the editor told of the index: status, progress bars, warnings and consent."""

import asyncio
from typing import Any

from footnote.base.wire import to_json
from footnote.lsp.progress import Progress
from footnote.lsp.session import Session

PAUSE_SECONDS = 0.1


class StatusReporter:
    def __init__(self, server: Session) -> None:
        self._server, self._loop = server, asyncio.get_running_loop()
        self._changed = asyncio.Event()
        # Set once the index has first caught up.
        self.indexed = asyncio.Event()
        self._bars: dict[str, Progress] = {}
        self._sent: dict[str, Any] = {}

    def changed(self) -> None:
        """Any thread may call this, however often."""
        if not self._changed.is_set():
            self._loop.call_soon_threadsafe(self._changed.set)

    async def run(self) -> None:
        server = self._server
        self._bar("Indexing", bool(server.engine.roots), 0, 0, "files")
        while True:
            self._changed.clear()
            self._report()
            for root, plan in server.consent.due():
                server.spawn(server.consent.ask(root, plan))
            await asyncio.sleep(PAUSE_SECONDS)
            await self._changed.wait()

    def _report(self) -> None:
        engine = self._server.engine
        status, voyage = engine.status(), engine.voyage.status
        if status.state != "indexing":
            self.indexed.set()
        fields = to_json(status) | {"voyage": to_json(voyage)}
        if fields != self._sent:
            self._sent = fields
            self._server.protocol.notify("footnote/status", fields)
        self._bar("Indexing", status.state == "indexing", status.done, status.total, "files")
        is_embedding = voyage.state == "embedding"
        self._bar("Embedding with Voyage", is_embedding, voyage.done, voyage.total, "chunks")
        for warning in status.warnings:
            self._server.warnings.show(warning)
        if voyage.state == "error" and voyage.error:
            self._server.warnings.show(voyage.error)

    def _bar(self, title: str, is_running: bool, done: int, total: int, unit: str) -> None:
        if is_running and title not in self._bars:
            self._bars[title] = Progress(self._server, title, percentage=0)
        if is_running and total:
            self._bars[title].report(f"{done:,} of {total:,} {unit}", min(100 * done // total, 100))
        if not is_running and title in self._bars:
            self._bars.pop(title).end()
