"""One editor's session: its life cycle, settings, folders, buffers, hovers and code actions."""

import asyncio
import logging
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import psutil
from lsprotocol import types
from pygls.io_ import StdoutWriter

from footnote.base.markdown import plain_text
from footnote.base.settings import Settings, load_settings
from footnote.base.uris import canonical, to_path, to_uri
from footnote.engine import Answer, Engine
from footnote.lsp import actions, render
from footnote.lsp.buffers import Buffer
from footnote.lsp.commands import COMMANDS
from footnote.lsp.consent import ConsentPrompts
from footnote.lsp.messages import start_logging
from footnote.lsp.notebooks import Notebook
from footnote.lsp.session import Session
from footnote.lsp.status import StatusReporter
from footnote.lsp.stdio import read_bodies

log = logging.getLogger(__name__)

EDITOR_CHECK_SECONDS = 2
CLOSE_SECONDS = 10
INDEX_FIRST_SECONDS = 5
# Against the specification, these editors end no line at a lone carriage return.
LINE_FEED_EDITORS = ("neovim", "helix")


class Server(Session):
    def __init__(self) -> None:
        super().__init__()
        self._reporter = StatusReporter(self)
        self._buffers: dict[str, Buffer] = {}
        self._notebooks: dict[str, Notebook] = {}
        self._stopped = asyncio.Event()
        self._closing: asyncio.Task[None] | None = None
        self._options: dict[str, Any] = {}
        self._returns_end_lines = True

        handlers: dict[str, Callable[..., Any]] = {
            types.INITIALIZE: self._initialize,
            types.INITIALIZED: self._initialized,
            types.SHUTDOWN: self._shut_down,
            types.EXIT: lambda _: self._stopped.set(),
            types.WORKSPACE_DID_CHANGE_CONFIGURATION: self._did_change_configuration,
            types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: self._did_change_folders,
            types.TEXT_DOCUMENT_DID_OPEN: self._did_open,
            types.TEXT_DOCUMENT_DID_CHANGE: self._did_change,
            types.TEXT_DOCUMENT_DID_SAVE: self._did_save,
            types.TEXT_DOCUMENT_DID_CLOSE: self._did_close,
            types.NOTEBOOK_DOCUMENT_DID_OPEN: self._did_open_notebook,
            types.NOTEBOOK_DOCUMENT_DID_CHANGE: self._did_change_notebook,
            types.NOTEBOOK_DOCUMENT_DID_SAVE: lambda p: self.engine.saved(p.notebook_document.uri),
            types.NOTEBOOK_DOCUMENT_DID_CLOSE: self._did_close_notebook,
            types.TEXT_DOCUMENT_HOVER: self._hover,
            types.TEXT_DOCUMENT_CODE_ACTION: self._code_action,
        }
        self.protocol.fm.features.update(handlers)
        self.protocol.fm.commands.update({n: partial(run, self) for n, run in COMMANDS.items()})

    async def run(self, reader: BinaryIO, writer: BinaryIO) -> int:
        """Returns the exit code."""
        loop = asyncio.get_running_loop()

        def read() -> None:
            with suppress(OSError, MemoryError, OverflowError):
                for body in read_bodies(reader):
                    loop.call_soon_threadsafe(self.protocol.receive, body)
            loop.call_soon_threadsafe(self._stopped.set)

        start_logging(self.warnings)
        self.protocol.set_writer(StdoutWriter(writer))
        if sys.platform != "win32":
            for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
                loop.add_signal_handler(number, self._stopped.set)
        threading.Thread(target=read, name="footnote-stdin", daemon=True).start()
        await self._stopped.wait()
        await self._shut_down(None)
        return 0 if self.protocol.is_shut_down else 1

    def _initialize(self, params: types.InitializeParams) -> None:
        name = params.client_info.name.lower() if params.client_info else ""
        self._returns_end_lines = name not in LINE_FEED_EDITORS
        self._options = _our_settings(params.initialization_options)
        root = params.root_uri or (params.root_path and to_uri(Path(params.root_path)))
        roots = _paths([f.uri for f in params.workspace_folders or ()] or ([root] if root else []))
        self.engine = Engine(
            self._settings({}), roots, watch=True, on_change=self._reporter.changed
        )
        self.consent = ConsentPrompts(self, self.engine)
        asyncio.get_running_loop().call_soon(self.engine.start)  # After the reply.
        # Seen from a container, the editor's process does not exist.
        with suppress(psutil.Error, ValueError):
            if params.process_id:
                self.spawn(self._watch_editor(psutil.Process(params.process_id)))

    def _initialized(self, _: types.InitializedParams) -> None:
        self.spawn(self._reporter.run())
        self.spawn(self._preload_claude())

    async def _preload_claude(self) -> None:
        """The SDK's import would slow the index down, so a short build goes first."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._reporter.indexed.wait(), INDEX_FIRST_SECONDS)
        self.engine.assistant.preload()

    async def _watch_editor(self, editor: psutil.Process) -> None:
        """The end of stdin is not enough: a child of the editor may hold the pipe open."""
        with suppress(psutil.NoSuchProcess):
            while editor.is_running() and editor.status() != psutil.STATUS_ZOMBIE:
                await asyncio.sleep(EDITOR_CHECK_SECONDS)
        self._stopped.set()

    async def _shut_down(self, _: None) -> None:
        self._closing = self._closing or asyncio.create_task(self._close())
        await asyncio.wait([self._closing], timeout=CLOSE_SECONDS)

    async def _close(self) -> None:
        """Cancelling a question stores its answer so far, on a thread that must finish."""
        tasks = self._tasks | self.protocol.running
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        if hasattr(self, "engine"):
            await asyncio.to_thread(self.engine.close)
        await asyncio.get_running_loop().shutdown_default_executor()

    def _settings(self, changes: dict[str, Any]) -> Settings:
        return load_settings(self._options | changes, on_error=self.warnings.show)

    def _did_change_configuration(self, params: types.DidChangeConfigurationParams) -> None:
        settings = self._settings(_our_settings(params.settings))
        if settings != self.engine.settings:
            self.engine.configure(settings)
            self.spawn(self._preload_claude())
            self._reporter.changed()

    def _did_change_folders(self, params: types.DidChangeWorkspaceFoldersParams) -> None:
        for root in _paths([folder.uri for folder in params.event.removed]):
            self.engine.remove_root(root)
        for root in _paths([folder.uri for folder in params.event.added]):
            self.engine.add_root(root)

    def _new_buffer(self, text: str) -> Buffer:
        return Buffer(text, self.workspace.position_encoding or "utf-16", self._returns_end_lines)

    def _did_open(self, params: types.DidOpenTextDocumentParams) -> None:
        uri = canonical(params.text_document.uri)
        self._buffers[uri] = self._new_buffer(params.text_document.text)
        self._show_engine(uri)

    def _did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        uri = canonical(params.text_document.uri)
        if buffer := self._buffers.get(uri):
            for change in params.content_changes:
                buffer.apply(change)
            self._show_engine(uri)

    def _did_save(self, params: types.DidSaveTextDocumentParams) -> None:
        self.engine.saved(params.text_document.uri)

    def _did_close(self, params: types.DidCloseTextDocumentParams) -> None:
        uri = canonical(params.text_document.uri)
        if self._buffers.pop(uri, None):
            self._show_engine(uri)

    def _did_open_notebook(self, params: types.DidOpenNotebookDocumentParams) -> None:
        uri = canonical(params.notebook_document.uri)
        self._notebooks[uri] = Notebook(self._new_buffer)
        self._notebooks[uri].open(params)
        self._show_engine(uri)

    def _did_change_notebook(self, params: types.DidChangeNotebookDocumentParams) -> None:
        uri = canonical(params.notebook_document.uri)
        if (notebook := self._notebooks.get(uri)) and params.change.cells:
            notebook.apply(params.change.cells)
            self._show_engine(uri)

    def _did_close_notebook(self, params: types.DidCloseNotebookDocumentParams) -> None:
        uri = canonical(params.notebook_document.uri)
        if self._notebooks.pop(uri, None):
            self._show_engine(uri)

    def _show_engine(self, uri: str) -> None:
        """A notebook may be open both as cells and as JSON. The cells count."""
        if notebook := self._notebooks.get(uri):
            self.engine.set_buffer(uri, notebook.cells())
        elif buffer := self._buffers.get(uri):
            self.engine.set_buffer(uri, buffer.text)
        else:
            self.engine.close_buffer(uri)

    async def _hover(self, params: types.HoverParams) -> types.Hover | None:
        answer = await self.answer_at(params.text_document.uri, params.position.line + 1)
        return types.Hover(contents=self._hover_content(answer)) if answer else None

    def _hover_content(self, answer: Answer) -> types.MarkupContent:
        editor = self.client_capabilities
        hover = editor.text_document.hover if editor.text_document else None
        formats = hover.content_format if hover else None
        if formats and types.MarkupKind.Markdown not in formats:
            text = plain_text(render.hover(answer, links=False))
            return types.MarkupContent(kind=types.MarkupKind.PlainText, value=text)
        extras = editor.experimental if isinstance(editor.experimental, dict) else {}
        text = render.hover(answer, links=extras.get("footnoteLinks", True))
        return types.MarkupContent(kind=types.MarkupKind.Markdown, value=text)

    async def _code_action(
        self, params: types.CodeActionParams
    ) -> list[types.Command | types.CodeAction]:
        only = params.context.only
        offered = self.client_capabilities.text_document
        literals = (
            offered and offered.code_action and offered.code_action.code_action_literal_support
        )
        fixes = actions.for_diagnostics(params, bool(literals))
        if only:  # A request for fixes or refactorings, often run on save.
            return fixes if {"", actions.QUICK_FIX} & set(only) else []
        return [*fixes, *await self._commands_at(params)]

    async def _commands_at(self, params: types.CodeActionParams) -> list[types.Command]:
        uri = canonical(params.text_document.uri)
        cells = (each.buffers[uri] for each in self._notebooks.values() if uri in each.buffers)
        buffer = self._buffers.get(uri) or next(cells, None)
        line = buffer.line(params.range.start.line) if buffer else ""
        if page := self.pages.get(uri):
            return actions.for_page(uri, page, line)
        # Offering more unasked would put a light bulb on every line.
        if params.context.trigger_kind == types.CodeActionTriggerKind.Automatic:
            return actions.for_comment(params, line)
        answer = await self.answer_at(uri, params.range.start.line + 1)
        has_history = self.engine.settings.git_history
        return actions.for_comment(params, line) + actions.for_code(
            params, line, answer, has_history
        )


def _our_settings(value: Any) -> dict[str, Any]:
    value = value.get("footnote", value) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def _paths(uris: Sequence[str]) -> list[Path]:
    paths = [to_path(uri) for uri in uris]
    if None in paths:
        log.warning("A workspace folder is not on this machine's disk, so it is not indexed.")
    return [path for path in paths if path]
