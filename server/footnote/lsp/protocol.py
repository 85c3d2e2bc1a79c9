"""Where pygls falls short of the specification, or of the speed that Footnote needs.

Every request gets one reply, whatever is wrong with it. Cancelling a command stops its handler.
No log line holds a message's body, which may be a key or a file.
"""

import asyncio
import json
import logging
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

import cattrs
import msgspec
from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams
from pygls.protocol import LanguageServerProtocol, lsp_method
from pygls.protocol.json_rpc import MsgId

from footnote.base.errors import FootnoteError
from footnote.lsp.stdio import frame

log = logging.getLogger(__name__)

# The server has its own handlers for these. Those of pygls end lines at form feeds, and keep
# a future for every notification.
REPLACED = (
    types.TEXT_DOCUMENT_DID_OPEN,
    types.TEXT_DOCUMENT_DID_CHANGE,
    types.TEXT_DOCUMENT_DID_CLOSE,
    types.NOTEBOOK_DOCUMENT_DID_OPEN,
    types.NOTEBOOK_DOCUMENT_DID_CHANGE,
    types.NOTEBOOK_DOCUMENT_DID_CLOSE,
    types.EXIT,
)


class Protocol(LanguageServerProtocol):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.running: set[asyncio.Task[Any]] = set()
        self.is_shut_down = False
        for method in REPLACED:
            del self.fm.builtin_features[method]

    def receive(self, body: bytes) -> None:
        try:
            data = _decode(body)
        except (ValueError, RecursionError):
            return self._refuse(None, types.ErrorCodes.ParseError, "The message is not JSON.")
        if not isinstance(data, dict) or not isinstance(data.get("id"), int | str | None):
            return self._refuse(None, types.ErrorCodes.InvalidRequest, "That is no request.")
        if "method" in data:
            self._receive_call(data["method"], data.get("id"), data.get("params"))
        elif "id" in data:
            self._receive_reply(data)

    @lsp_method(types.WORKSPACE_EXECUTE_COMMAND)
    async def lsp_workspace__execute_command(self, params: types.ExecuteCommandParams) -> Any:  # type: ignore[override]
        if not (command := self.fm.commands.get(params.command)):
            raise JsonRpcInvalidParams(f"Footnote has no command {params.command}.")
        task = asyncio.current_task()
        assert task
        self.running.add(task)
        try:
            return await command(params)
        finally:
            self.running.discard(task)

    @lsp_method(types.SHUTDOWN)
    async def lsp_shutdown(self, _: None) -> None:  # type: ignore[override]
        await self.fm.features[types.SHUTDOWN](None)

    def _receive_call(self, method: Any, id: MsgId | None, params: Any) -> None:
        if refusal := self._refusal(method):
            return None if id is None else self._refuse(id, *refusal)
        kind: Any = types.METHOD_TO_TYPES[method][2]
        try:
            params = kind and self._converter.structure(params or {}, kind)
        except Exception as error:
            fault = f"Invalid parameters for {method}: {cattrs.transform_error(error)[0]}."
            if id is None:
                return log.warning(fault)
            return self._refuse(id, types.ErrorCodes.InvalidParams, fault)
        if id is None:
            self._handle_notification(method, params)
        else:
            self.is_shut_down = method == types.SHUTDOWN
            self._handle_request(id, method, params)

    def _refusal(self, method: Any) -> tuple[int, str] | None:
        if not isinstance(method, str):
            return types.ErrorCodes.InvalidRequest, "The method must be a string."
        if method == types.EXIT:
            return None
        if self.is_shut_down:
            return types.ErrorCodes.InvalidRequest, "The server has been shut down."
        if self._workspace is None and method != types.INITIALIZE:
            return types.ErrorCodes.ServerNotInitialized, "Send initialize first."
        if self._workspace is not None and method == types.INITIALIZE:
            return types.ErrorCodes.InvalidRequest, "The server is already initialized."
        handled = method in self.fm.builtin_features or method in self.fm.features
        if not handled and method != types.CANCEL_REQUEST:
            return types.ErrorCodes.MethodNotFound, f"Footnote does not handle {method}."
        return None

    def _receive_reply(self, data: dict[str, Any]) -> None:
        """Results stay plain JSON, because editors vary in what they send."""
        future = self._request_futures.get(data["id"])
        if not isinstance(future, Future):
            return
        if data.get("error"):
            future.set_exception(JsonRpcException("The editor refused."))
        else:
            future.set_result(data.get("result"))

    def _refuse(self, id: MsgId | None, code: int, message: str) -> None:
        self._send_data({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})

    def _send_handler_result(self, future: Future[Any], *, msg_id: MsgId) -> None:
        self._request_futures.pop(msg_id, None)
        if future.cancelled():
            self._refuse(msg_id, types.LSPErrorCodes.RequestCancelled, "Cancelled.")
        elif (error := future.exception()) is None:
            self._send_data({"jsonrpc": "2.0", "id": msg_id, "result": future.result()})
        elif isinstance(error, FootnoteError):
            self._refuse(msg_id, types.LSPErrorCodes.RequestFailed, str(error))
        elif isinstance(error, JsonRpcException):
            self._refuse(msg_id, error.code, error.message)
        else:
            self._refuse(msg_id, types.ErrorCodes.InternalError, _log_failure(error))

    def _check_handler_result(self, future: Future[Any]) -> None:
        report_failure(future)

    def notify(self, method: str, params: Any | None = None) -> None:
        self._send_data({"jsonrpc": "2.0", "method": method, "params": params})

    def _send_data(self, data: Any) -> None:
        """Plain dictionaries go straight to JSON. Only LSP types pass through cattrs."""
        assert self.writer
        body = _encode(data, self._serialize_message)
        with suppress(OSError):  # The editor has gone, and the end of its input follows.
            self.writer.write(frame(body))


def report_failure(work: Future[Any] | asyncio.Future[Any]) -> None:
    """For work that no request is waiting on."""
    if not work.cancelled() and (error := work.exception()):
        log.warning("%s", error if isinstance(error, FootnoteError) else _log_failure(error))


def _log_failure(error: BaseException) -> str:
    """Log a fault of Footnote's own, and return what to tell the user."""
    log.info("Unexpected failure", exc_info=error)
    return f"Footnote failed unexpectedly ({type(error).__name__}). Its log has the details."


def _decode(body: bytes) -> Any:
    try:
        return msgspec.json.decode(body)
    except ValueError:
        # Neovim sends a buffer's stray bytes as they are, and VS Code its lone surrogates.
        data = json.loads(body.decode(errors="surrogateescape"))
        return json.loads(_encode(data))


def _encode(data: Any, default: Any = None) -> bytes:
    """Each surrogate becomes "?", which is one unit long in every position encoding."""
    if isinstance(data, dict) and isinstance(data.get("result"), dict):
        with suppress(UnicodeEncodeError):  # A command's result is plain JSON, and often long.
            return msgspec.json.encode(data)
    return json.dumps(data, ensure_ascii=False, default=default).encode(errors="replace")
