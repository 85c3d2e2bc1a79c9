"""A small blocking editor that drives a real `footnote lsp` process. Any thread may use it.

with Editor(root) as editor:
    editor.command("status", wait=True)
    editor.open(root / "a.py", "unsaved text")
    answer = editor.command("ask", question="why?", **at(root / "a.py", 3, 5))

    asking = editor.start("ask", question="why?")   # A future, with an `id`.
    editor.wait_for("footnote/answerEvent", lambda event: event["kind"] == "text")
    editor.cancel(asking)
"""

import itertools
import json
import os
import subprocess
import tempfile
import threading
from concurrent.futures import Future
from contextlib import suppress

from footnote.lsp.stdio import frame, read_bodies
from support.programs import FOOTNOTE

TIMEOUT = 120
CAPABILITIES = {
    "textDocument": {"hover": {"contentFormat": ["markdown"]}},
    "window": {"workDoneProgress": True, "showDocument": {"support": True}},
    "workspace": {"workspaceFolders": True},
}
NO_REPLY, UNSUPPORTED = object(), object()


class ServerError(Exception):
    """The server replied with an error, or went away, and then `code` is None."""

    def __init__(self, message, code=None):
        super().__init__(message)
        self.code = code


def uri(file):
    """With a drive's letter in lower case, as VS Code and the server spell it."""
    if isinstance(file, str):
        return file
    return file.as_uri().replace(file.drive, file.drive.lower(), 1)


def position(line, character=0):
    return {"line": line, "character": character}


def at(file, first, last=None):
    """Command arguments for 1-based lines: a selection, or without `last` a cursor."""
    end = position(first - 1 if last is None else last)
    return {"uri": uri(file), "range": {"start": position(first - 1), "end": end}}


def folders(roots):
    return [{"uri": uri(root), "name": "folder"} for root in roots]


class Editor:
    """`replies` maps the server's requests to functions giving a result, NO_REPLY or UNSUPPORTED.

    `initialize` holds fields to override in that request, or is False to skip the handshake.
    """

    def __init__(self, *roots, env=None, settings=None, replies=None, initialize=(), command=None):
        self.received = []
        self.replies = {"window/showDocument": lambda _: {"success": True}} | (replies or {})
        self._ids, self._pending = itertools.count(1), {}
        self._changed, self._writing, self._gone = threading.Condition(), threading.Lock(), False
        # Read by its name: a seek on the shared handle would make the server overwrite it.
        self._log = tempfile.NamedTemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(
            command or [FOOTNOTE, "lsp"],
            env=os.environ | (env or {}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
        )
        threading.Thread(target=self._read, daemon=True).start()
        if initialize is not False:
            params = {
                "processId": os.getpid(),
                "rootUri": uri(roots[0]) if roots else None,
                "workspaceFolders": folders(roots) or None,
                "capabilities": CAPABILITIES,
                "initializationOptions": settings,
            }
            self.initialized = self.request("initialize", params | dict(initialize))
            self.notify("initialized", {})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def command(self, name, **argument):
        return self.start(name, **argument).result(TIMEOUT)

    def start(self, name, **argument):
        params = {"command": f"footnote.{name}", "arguments": [argument]}
        return self.start_request("workspace/executeCommand", params)

    def cancel(self, future):
        self.notify("$/cancelRequest", {"id": future.id})

    def open(self, file, text=None):
        text = file.read_bytes().decode() if text is None else text
        document = {"uri": uri(file), "languageId": "", "version": 0, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": document})

    def change(self, file, text, start=None, end=None):
        """Replace everything, or what lies between two LSP `(line, character)` pairs."""
        change = {"text": text}
        if start:
            change["range"] = {"start": position(*start), "end": position(*(end or start))}
        document = {"uri": uri(file), "version": next(self._ids)}
        self.notify(
            "textDocument/didChange", {"textDocument": document, "contentChanges": [change]}
        )

    def saved(self, file):
        self.notify("textDocument/didSave", {"textDocument": {"uri": uri(file)}})

    def close_buffer(self, file):
        self.notify("textDocument/didClose", {"textDocument": {"uri": uri(file)}})

    def configure(self, **settings):
        self.notify("workspace/didChangeConfiguration", {"settings": {"footnote": settings}})

    def change_folders(self, added=(), removed=()):
        event = {"added": folders(added), "removed": folders(removed)}
        self.notify("workspace/didChangeWorkspaceFolders", {"event": event})

    def hover(self, file, line):
        """The text of the hover on a 1-based line, or None."""
        params = {"textDocument": {"uri": uri(file)}, "position": position(line - 1)}
        hover = self.request("textDocument/hover", params)
        return hover and hover["contents"]["value"]

    def params_of(self, method):
        """Of every notification or request with this method so far."""
        return [message["params"] for message in self.received if message.get("method") == method]

    def wait_for(self, method, matches=lambda _: True):
        """The params of the first such message, whether it has come or is yet to."""

        def found():
            return next(filter(matches, self.params_of(method)), None)

        with self._changed:
            self._changed.wait_for(lambda: found() or self._gone, TIMEOUT)
        assert found(), f"No such {method} came. The log:\n{self.log}"
        return found()

    @property
    def messages(self):
        return [params["message"] for params in self.params_of("window/showMessage")]

    @property
    def log(self):
        flags = os.O_RDONLY | getattr(os, "O_TEMPORARY", 0)
        with open(os.open(self._log.name, flags), "rb") as file:
            return file.read().decode(errors="replace")

    def request(self, method, params=None):
        return self.start_request(method, params).result(TIMEOUT)

    def start_request(self, method, params=None):
        future = Future()
        future.id = next(self._ids)
        with self._changed:
            if self._gone:
                raise ServerError(f"The server exited. The log:\n{self.log}")
            self._pending[future.id] = future
        self._send({"id": future.id, "method": method, "params": params})
        return future

    def notify(self, method, params=None):
        self._send({"method": method, "params": params})

    def send_bytes(self, body):
        with self._writing, suppress(OSError, ValueError):
            self.process.stdin.write(frame(body))
            self.process.stdin.flush()

    def close(self):
        """Shut down as an editor does, and return the exit code."""
        try:
            with suppress(ServerError):
                self.request("shutdown")
            self.notify("exit")
            return self.process.wait(TIMEOUT)
        finally:
            self.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()
        with self._writing, suppress(OSError):
            self.process.stdin.close()

    def _send(self, message):
        self.send_bytes(json.dumps({"jsonrpc": "2.0"} | message).encode())

    def _read(self):
        with self.process.stdout, suppress(json.JSONDecodeError):  # Killed in mid-message.
            for body in read_bodies(self.process.stdout):
                self._receive(json.loads(body))
        with self._changed:
            self._gone = True
            self._changed.notify_all()
        for future in self._pending.values():
            future.set_exception(ServerError(f"The server exited. The log:\n{self.log}"))

    def _receive(self, message):
        if "method" not in message and (future := self._pending.pop(message["id"], None)):
            if error := message.get("error"):
                return future.set_exception(ServerError(error["message"], error["code"]))
            return future.set_result(message["result"])
        if "method" in message and "id" in message:
            result = self.replies.get(message["method"], lambda _: None)(message["params"])
            if result is UNSUPPORTED:
                self._send({"id": message["id"], "error": {"code": -32601, "message": "Unknown."}})
            elif result is not NO_REPLY:
                self._send({"id": message["id"], "result": result})
        with self._changed:
            self.received.append(message)
            self._changed.notify_all()


RETRY = '''"""Sending with retries."""

from backoff import delay_for


def send_with_retry(request):
    for attempt in range(3):
        if request.send():
            return True
        request.sleep(delay_for(attempt))
    return False
'''
BACKOFF = '''"""How long to wait."""

LIMIT = 30


def delay_for(attempt):
    """Exponential backoff, in seconds."""
    return min(2**attempt, LIMIT)
'''
# A small workspace. `send_with_retry` starts on line 6 of its file, and so does `delay_for`.
PROJECT = {"retry.py": RETRY, "backoff.py": BACKOFF, "docs/colours.md": "# Colours\n\nTeal.\n"}
