"""One work-done progress bar, in editors that have them."""

import uuid
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from footnote.lsp.messages import plain


class Progress:
    """Begins at once with the editor's `token`, else when the editor has made room for ours.

    No method waits, so an editor that never replies holds nothing up.
    """

    def __init__(
        self,
        server: LanguageServer,
        title: str,
        *,
        token: types.ProgressToken | None = None,
        percentage: int | None = None,
        on_cancel: Callable[[], object] | None = None,
    ) -> None:
        self._bars, self._title, self._on_cancel = server.work_done_progress, title, on_cancel
        self._token = str(uuid.uuid4()) if token is None else token
        self._message: str | None = None
        self._percentage = percentage
        self._begun = self._ended = False
        window = server.client_capabilities.window
        if token is not None:
            self._begin()
        elif window and window.work_done_progress:
            params = types.WorkDoneProgressCreateParams(token=self._token)
            server.window_work_done_progress_create(params).add_done_callback(self._created)

    def report(self, message: str, percentage: int | None = None) -> None:
        if self._percentage is not None:  # A bar may never go backwards.
            percentage = max(self._percentage, percentage or 0)
        self._message, self._percentage = plain(message), percentage
        if self._begun:
            report = types.WorkDoneProgressReport(message=self._message, percentage=percentage)
            self._bars.report(self._token, report)

    def end(self) -> None:
        self._ended = True
        if self._begun:
            self._bars.end(self._token, types.WorkDoneProgressEnd())

    def _created(self, reply: Future[None]) -> None:
        if not reply.exception():
            self._begin()

    def _begin(self) -> None:
        self._begun = True
        begin = types.WorkDoneProgressBegin(
            title=self._title,
            message=self._message,
            percentage=self._percentage,
            cancellable=self._on_cancel is not None,
        )
        self._bars.begin(self._token, begin)
        self._bars.tokens[self._token].add_done_callback(self._cancelled)
        if self._ended:
            self.end()

    def _cancelled(self, _: Future[Any]) -> None:
        if self._on_cancel:
            self._on_cancel()
