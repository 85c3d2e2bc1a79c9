"""A loopback stand-in for Voyage, which refuses what the real API refuses.

`script` holds what to do with the next requests for documents, and `query_script` with the next
queries. An entry is a function from the right reply to the one to send: see `refuse` and `Stall`.
"""

import base64
import json
import re
import threading
import zlib
from collections import Counter, deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

KEY = "pa-stand-in-key"
DIMENSIONS = {"voyage-code-4": 1024, "voyage-code-3": 1024, "voyage-code-2": 1536}
RERANKERS = ("rerank-3", "rerank-3-lite")
NO_PAYMENT_METHOD = (
    "You have not yet added your payment method and will have reduced rate limits of "
    "3 RPM and 10K TPM."
)
PATIENCE_SECONDS = 90


@dataclass
class Reply:
    status: int
    body: dict
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    kind: str  # "document", "query" or "rerank"
    body: dict
    texts: list
    status: int | None = None  # None until it is answered.


def refuse(status, detail="Refused.", **headers):
    headers = {name.replace("_", "-"): str(value) for name, value in headers.items()}
    return lambda _: Reply(status, {"detail": detail}, headers)


def accept(reply):
    return reply


def reverse_order(reply):
    reply.body["data"].reverse()
    return reply


def drop_last(reply):
    reply.body["data"].pop()
    return reply


def shorten_vectors(reply):
    for item in reply.body["data"]:
        item["embedding"] = item["embedding"][:256]
    return reply


class Stall:
    """Holds a request until `release` is set. `reached` is set when it has arrived."""

    def __init__(self):
        self.reached, self.release = threading.Event(), threading.Event()

    def __call__(self, reply):
        self.reached.set()
        self.release.wait(10 * PATIENCE_SECONDS)
        return reply


def modules(count, folder="src", size=300):
    """Files of one function each, every one different and of about this many characters."""
    note = "# " + "words " * (size // 6 - 8)
    return {
        f"{folder}/m{n}.py": f"def {folder}_step_{n}(value):\n    {note}\n    return value + {n}\n"
        for n in range(count)
    }


def status_when(editor, state, **fields):
    """The first Voyage status in this state that the server reported, or is yet to."""
    wanted = ({"state": state} | fields).items()
    return editor.wait_for("footnote/status", lambda s: wanted <= s["voyage"].items())["voyage"]


def count_tokens(texts):
    return sum(len(text.encode()) // 4 + 1 for text in texts)


class VoyageStandIn:
    def __init__(self, tls=None):
        self.requests = []
        self.script, self.query_script = deque(), deque()
        # Words that it takes to mean another, as no local model would.
        self.synonyms = {}
        self.most_tokens = 120_000
        # Called with a request's texts. It returns a script entry, or None to carry on.
        self.limit = lambda texts: None
        self._stalls = []
        self._changed = threading.Condition()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.stand_in = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}/v1"
        self.env = {"VOYAGE_API_KEY": KEY, "VOYAGE_BASE_URL": self.url}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        for stall in self._stalls:
            stall.release.set()
        self._server.shutdown()
        self._server.server_close()

    def sent(self, kind="document"):
        """Every text that arrived, whatever the reply was."""
        return [text for r in self.requests if r.kind == kind for text in r.texts]

    def bought(self):
        """The documents that it embedded."""
        answered = (r for r in self.requests if r.kind == "document" and r.status == 200)
        return [text for request in answered for text in request.texts]

    def bought_twice(self):
        return [text for text, count in Counter(self.bought()).items() if count > 1]

    def wait_until(self, condition):
        with self._changed:
            assert self._changed.wait_for(condition, PATIENCE_SECONDS), "Voyage waited in vain"

    def vectors(self, texts, model):
        """A hashed bag of words, which differs from one model to the next."""
        matrix = np.zeros((len(texts), DIMENSIONS[model]), np.float32)
        matrix[:, 0] = 0.1
        for row, text in zip(matrix, texts, strict=True):
            for word in set(re.findall(r"[^\W_]+", text.lower())):
                row[zlib.crc32(f"{model} {self.synonyms.get(word, word)}".encode()) % len(row)] += 1
        return matrix / np.linalg.norm(matrix, axis=1, keepdims=True)

    def answer(self, path, headers, body):
        if path.endswith("/rerank"):
            request = Request("rerank", body, body.get("documents", []))
        else:
            request = Request(body.get("input_type") or "document", body, body.get("input", []))
        self.requests.append(request)
        if problem := self._problem(path, headers, request):
            reply = refuse(*problem)(None)
        else:
            script = self.script if request.kind == "document" else self.query_script
            step = script.popleft() if script else self.limit(request.texts) or accept
            if isinstance(step, Stall):
                self._stalls.append(step)
            reply = step(self._reply(request))
        with self._changed:
            request.status = reply.status
            self._changed.notify_all()
        return reply

    def _problem(self, path, headers, request):
        body, texts, model = request.body, request.texts, request.body.get("model")
        if path not in ("/v1/embeddings", "/v1/rerank"):
            return 404, "Not Found"
        if headers.get("Authorization") != f"Bearer {KEY}":
            return 401, "Provided API key is invalid."
        if headers.get("X-Voyage-Model") != model:
            return 400, "X-Voyage-Model must match the model."
        if model not in (RERANKERS if request.kind == "rerank" else DIMENSIONS):
            return 400, f"Model {model} is not supported."
        if request.kind not in ("document", "query", "rerank"):
            return 400, "input_type must be query or document."
        if body.get("output_dimension") not in (None, DIMENSIONS.get(model)):
            return 400, "The stand-in has only each model's default dimension."
        if not texts or not all(isinstance(text, str) and text for text in texts):
            return 400, "Input cannot contain empty strings or empty lists."
        if len(texts) > 1000:
            return 400, f"The batch size limit is 1000. Your batch size is {len(texts)}."
        if count_tokens(texts) > self.most_tokens:
            return 400, f"The max allowed tokens per submitted batch is {self.most_tokens}."
        return None

    def _reply(self, request):
        if request.kind == "rerank":
            query, *documents = self.vectors(
                [request.body["query"], *request.texts], "voyage-code-4"
            )
            data = [
                {"index": n, "relevance_score": float(query @ d)} for n, d in enumerate(documents)
            ]
            data.sort(key=lambda item: -item["relevance_score"])
        else:
            vectors = self.vectors(request.texts, request.body["model"])
            data = [{"index": n, "embedding": vector} for n, vector in enumerate(vectors)]
        return Reply(200, {"data": data, "usage": {"total_tokens": count_tokens(request.texts)}})


@pytest.fixture
def voyage(monkeypatch):
    """A stand-in, which the environment points to."""
    with VoyageStandIn() as stand_in:
        for name, value in stand_in.env.items():
            monkeypatch.setenv(name, value)
        yield stand_in


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # Tests kill clients on purpose.
            super().handle()

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        content = self.rfile.read(length)
        if len(content) < length:
            raise ConnectionAbortedError
        body = json.loads(content)
        reply = self.server.stand_in.answer(self.path, self.headers, body)

        def encode(vector):
            packed = body.get("encoding_format") == "base64"
            return base64.b64encode(vector.tobytes()).decode() if packed else vector.tolist()

        data = json.dumps(reply.body, default=encode).encode()
        self.send_response(reply.status)
        headers = {"Content-Type": "application/json", "Content-Length": str(len(data))}
        for name, value in (headers | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
