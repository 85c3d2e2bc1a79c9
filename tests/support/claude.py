"""A loopback stand-in for Claude's Messages API, which the real SDK talks to.

    with Claude() as claude:
        claude.script(Reply(Tool("grep", pattern="retry")), Reply(Text("Twice.", cite="retry(2)")))
        run_footnote(env=claude.env)
        assert "retry(2)" in claude.requests[-1].text

Once the script runs out, it answers by citing the first passages sent with the latest question.
`python tests/support/claude.py` serves that answer and prints the variables that point to it.
"""

import json
import re
import selectors
import sys
import threading
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

if __name__ == "__main__":
    sys.path[0] = str(Path(__file__).parents[1])

from support.claude_cache import PromptCache
from support.claude_rules import Invalid, blocks_of, check_request, search_results, signature

KEY = "stand-in-key"
ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}


@dataclass
class Text:
    """A text block. A list gives its exact deltas, and may hold a `Pause` or a `Cut`.

    `cite` is some code (the latest block that holds it is cited), the index of a search result
    (its first block), a raw citation, or a list of these.
    """

    text: str | list
    cite: object = None


class Tool:
    def __init__(self, tool, /, **arguments):
        self.name, self.arguments = tool, arguments


@dataclass
class Pause:
    """Holds the stream until `release` is set or the client hangs up."""

    reached: threading.Event = field(default_factory=threading.Event)
    release: threading.Event = field(default_factory=threading.Event)


@dataclass
class Cut:
    """Ends the stream early: with an "error" event, a clean "end", a "drop" or "garbage"."""

    how: str = "end"


class Reply:
    """A streamed message, which opens with a thinking block. A plain string is a `Text`."""

    def __init__(self, *parts, stop=None):
        self.parts = [Text(part) if isinstance(part, str) else part for part in parts]
        self.stop = stop or ("tool_use" if any(isinstance(p, Tool) for p in parts) else "end_turn")


@dataclass
class Failure:
    """An HTTP error. The SDK tries 429 and 5xx three times, so script those three times."""

    status: int
    message: str = "The stand-in was told to fail."
    retry_after: float = 0.001
    code: str | None = None


@dataclass
class Request:
    body: dict
    # By `time.perf_counter`.
    arrived: float
    headers: dict = field(default_factory=dict)
    # The input tokens that it is billed for, as `usage` gives them.
    usage: dict = field(default_factory=dict)

    @property
    def results(self):
        return search_results(self.body["messages"])

    @property
    def text(self):
        """Every string in the request, with each search result's blocks joined."""
        return "\n".join(_strings(self.body))


def result_text(result):
    return "".join(block["text"] for block in result["content"])


def default_reply(request):
    messages = request.body["messages"]
    asked = max(
        number
        for number, message in enumerate(messages)
        if message["role"] == "user" and blocks_of(message)[0]["type"] != "tool_result"
    )
    earlier, count = len(search_results(messages[:asked])), len(request.results)
    cited = range(earlier, count)[:2] or range(count)[:2]
    parts = [Text("This is a scripted answer.")]
    for index in cited:
        source = request.results[index]["source"]
        parts += [Text(" "), Text(f"It rests on `{source}`.", cite=index)]
    return Reply(*parts)


class Claude:
    """`delay` is the time between deltas, for watching an answer stream."""

    handler = None

    def __init__(self, port=0, delay=0.0):
        self.requests = []
        # Why requests were refused as invalid. Leaving the `with` block fails if there are any.
        self.refused = []
        self.hung_up = threading.Event()
        self.default, self.delay = default_reply, delay
        self._script, self.cache = deque(), PromptCache()
        self._server = ThreadingHTTPServer(("127.0.0.1", port), self.handler or Handler)
        self._server.claude = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.env = {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": self.url}

    def script(self, *replies):
        """Queue a `Reply`, a `Failure`, or a function from a `Request` to either, per request."""
        self._script.extend(replies)

    def forget(self):
        """For a stand-in that serves one test after another."""
        for held in (self._script, self.requests, self.hung_up):
            held.clear()

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, kind, error, traceback):
        self._server.shutdown()
        self._server.server_close()
        assert kind or not self.refused, self.refused

    def lets_in(self, headers):
        return headers.get("Authorization") == f"Bearer {KEY}"

    def reply_to(self, request, headers):
        self.requests.append(request)
        if not self.lets_in(headers):
            return Failure(401, "invalid API key")
        try:
            check_request(request.body, headers)
        except Invalid as reason:
            self.refused.append(str(reason))
            return Failure(400, str(reason))
        request.usage = self.cache.bill(request.body)
        reply = self._script.popleft() if self._script else self.default
        return reply(request) if callable(reply) else reply


class _Ended(Exception):
    pass


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def handle(self):
        try:
            super().handle()
        except ConnectionError:
            self.server.claude.hung_up.set()

    def body_of(self, sent):
        """As the Messages API has it, or None for a wrong address."""
        return sent if self.path == "/v1/messages" else None

    def message(self, request):
        usage = request.usage | {"output_tokens": 1}
        return {"id": "msg_1", "model": request.body["model"], "usage": usage}

    def do_POST(self):
        data = self.rfile.read(int(self.headers["Content-Length"]))
        arrived = time.perf_counter()
        if not (body := self.body_of(json.loads(data))):
            return self._fail(Failure(404, "Not found"))
        request = Request(body, arrived, self.headers)
        reply = self.server.claude.reply_to(request, self.headers)
        if isinstance(reply, Failure):
            return self._fail(reply)
        self._begin(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        with suppress(_Ended):
            self._stream(request, reply)
        if not self.close_connection:
            self._chunk(b"")

    def _begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def _fail(self, failure):
        error = {"type": ERROR_TYPES.get(failure.status, "api_error"), "message": failure.message}
        if failure.code:
            error["details"] = {"error_code": failure.code}
        data = json.dumps({"type": "error", "error": error}).encode()
        headers = {"Content-Type": "application/json", "Content-Length": len(data)}
        self._begin(failure.status, headers | {"Retry-After": failure.retry_after})
        self.wfile.write(data)

    def _chunk(self, data):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def _send(self, kind, **fields):
        self._chunk(f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode())

    def _stream(self, request, reply):
        body = request.body
        message = {"type": "message", "role": "assistant", "content": []}
        self._send("message_start", message=message | self.message(request))
        self._send("ping")
        self._index = 0
        self._block(
            {"type": "thinking", "thinking": "", "signature": ""},
            {"type": "thinking_delta", "thinking": "Let me think."},
            {"type": "signature_delta", "signature": signature(body, body["messages"])},
        )
        for part in reply.parts:
            if isinstance(part, Text):
                self._block({"type": "text", "text": ""}, *_text_deltas(part, request.results))
            elif isinstance(part, Tool):
                id = f"toolu_{len(body['messages'])}_{self._index}"
                pieces = re.findall(".{1,7}", json.dumps(part.arguments))
                deltas = [{"type": "input_json_delta", "partial_json": p} for p in ["", *pieces]]
                self._block({"type": "tool_use", "id": id, "name": part.name, "input": {}}, *deltas)
            else:
                self._interrupt(part)
        self._send("message_delta", delta={"stop_reason": reply.stop}, usage={"output_tokens": 42})
        self._send("message_stop")

    def _block(self, block, *deltas):
        self._send("content_block_start", index=self._index, content_block=block)
        for delta in deltas:
            if isinstance(delta, dict):
                self._send("content_block_delta", index=self._index, delta=delta)
                time.sleep(self.server.claude.delay)
            else:
                self._interrupt(delta)
        self._send("content_block_stop", index=self._index)
        self._index += 1

    def _interrupt(self, part):
        if isinstance(part, Pause):
            part.reached.set()
            with selectors.DefaultSelector() as selector:
                selector.register(self.connection, selectors.EVENT_READ)
                while not part.release.wait(0.01):
                    if selector.select(0):
                        raise ConnectionResetError
            return
        if part.how == "error":
            self._send("error", error={"type": "overloaded_error", "message": "Overloaded"})
        elif part.how == "garbage":
            self._chunk(b'event: content_block_delta\ndata: {"type": "cont\n\n')
        self.close_connection = part.how == "drop"
        raise _Ended


def _text_deltas(part, results):
    cites = part.cite if isinstance(part.cite, list) else [] if part.cite is None else [part.cite]
    for cite in cites:
        yield {"type": "citations_delta", "citation": _citation(cite, results)}
    for piece in re.findall(r"\S+\s*|\s+", part.text) if isinstance(part.text, str) else part.text:
        yield {"type": "text_delta", "text": piece} if isinstance(piece, str) else piece


def _citation(cite, results):
    if isinstance(cite, dict):
        return cite
    index, block = cite, 0
    if isinstance(cite, str):
        holders = [
            (index, -block)
            for index, result in enumerate(results)
            for block, content in enumerate(result["content"])
            if cite in content["text"]
        ]
        assert holders, f"{cite!r} was not sent, so it cannot be cited"
        index, block = map(abs, max(holders))
    return {
        "type": "search_result_location",
        "source": results[index]["source"],
        "title": results[index]["title"],
        "cited_text": results[index]["content"][block]["text"],
        "search_result_index": index,
        "start_block_index": block,
        "end_block_index": block + 1,
    }


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict) and value.get("type") == "search_result":
        yield from (value["source"], value["title"], result_text(value))
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


if __name__ == "__main__":
    with Claude(port=int(sys.argv[1]) if sys.argv[1:] else 0, delay=0.03) as claude:
        print(*(f"{name}={value}" for name, value in claude.env.items()), flush=True)
        threading.Event().wait()
