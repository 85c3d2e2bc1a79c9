"""Stand-ins for the clouds that serve Claude, and for endpoints that only look like it."""

import base64
import json
import re
import struct
import zlib
from urllib.parse import unquote

from support.claude import KEY, Claude, Handler, Reply, Request
from support.claude_cache import PromptCache
from support.claude_rules import blocks_of

# With these, no library looks for credentials at a cloud's metadata address.
OFFLINE = {"AWS_EC2_METADATA_DISABLED": "true", "NO_GCE_CHECK": "true"}
AWS = {"AWS_ACCESS_KEY_ID": "stand-in", "AWS_SECRET_ACCESS_KEY": KEY, "AWS_REGION": "eu-west-1"}


class _Cloud(Claude):
    def __init__(self):
        super().__init__()
        self.env = OFFLINE | {"FOOTNOTE_PROVIDER": type(self).__name__.lower()} | self.variables()


class _Addressed(Handler):
    """The model is in the address, and the API's version in the body."""

    def body_of(self, sent):
        if not (found := re.fullmatch(self.address, unquote(self.path))) or "model" in sent:
            return None
        del self.headers["anthropic-version"]
        self.headers["anthropic-version"] = sent.pop("anthropic_version", "")
        return sent | {"model": found[1], "stream": True}


class Bedrock(_Cloud):
    class handler(_Addressed):
        address = r"/model/((?:\w+\.)?anthropic\..+)/invoke-with-response-stream"

        def body_of(self, sent):
            return None if sent.keys() & {"stream", "cache_control"} else super().body_of(sent)

        def _send(self, kind, **fields):
            """In AWS's binary framing."""
            event = base64.b64encode(json.dumps({"type": kind, **fields}).encode()).decode()
            payload = json.dumps({"bytes": event}).encode()
            names = {b":message-type": b"event", b":event-type": b"chunk"}
            head = b"".join(
                bytes([len(name)]) + name + struct.pack(">BH", 7, len(value)) + value
                for name, value in names.items()
            )
            frame = struct.pack(">II", 16 + len(head) + len(payload), len(head))
            frame += struct.pack(">I", zlib.crc32(frame)) + head + payload
            self._chunk(frame + struct.pack(">I", zlib.crc32(frame)))

    def variables(self):
        return AWS | {"ANTHROPIC_BEDROCK_BASE_URL": self.url}

    def lets_in(self, headers):
        return "/eu-west-1/bedrock/aws4_request" in headers.get("Authorization", "")


class Aws(_Cloud):
    def variables(self):
        return AWS | {"ANTHROPIC_AWS_BASE_URL": self.url, "ANTHROPIC_AWS_WORKSPACE_ID": "wrkspc_1"}

    def lets_in(self, headers):
        is_signed = "/aws-external-anthropic/aws4_request" in headers.get("Authorization", "")
        return is_signed and headers["anthropic-workspace-id"] == "wrkspc_1"


class Foundry(_Cloud):
    def variables(self):
        return {"ANTHROPIC_FOUNDRY_BASE_URL": self.url, "ANTHROPIC_FOUNDRY_API_KEY": KEY}

    def lets_in(self, headers):
        return headers["api-key"] == KEY


class Vertex(_Cloud):
    """It also gives the access token, for the credentials that `login` writes."""

    class handler(_Addressed):
        address = (
            r"/projects/lab/locations/global/publishers/anthropic/models/(.+):streamRawPredict"
        )

        def do_POST(self):
            if self.path != "/token":
                return super().do_POST()
            self.rfile.read(int(self.headers["Content-Length"]))
            data = json.dumps({"access_token": KEY, "expires_in": 3600}).encode()
            self._begin(200, {"Content-Type": "application/json", "Content-Length": len(data)})
            self.wfile.write(data)

    def variables(self):
        names = "ANTHROPIC_VERTEX_BASE_URL", "ANTHROPIC_VERTEX_PROJECT_ID", "CLOUD_ML_REGION"
        return dict(zip(names, (self.url, "lab", "global"), strict=True))

    def login(self, file):
        user = dict.fromkeys(("refresh_token", "client_id", "client_secret"), "stand-in")
        kind = {"type": "external_account_authorized_user", "token_url": f"{self.url}/token"}
        file.write_text(json.dumps(user | kind))
        self.env |= {"GOOGLE_APPLICATION_CREDENTIALS": str(file), "GOOGLE_CLOUD_PROJECT": "lab"}


class Dropping(Claude):
    """It drops `search_result` blocks and answers anyway, as `llama-server` does."""

    class handler(Handler):
        def message(self, request):
            claude = self.server.claude
            messages = [m | {"content": claude.read(m)} for m in request.body["messages"]]
            usage = PromptCache().bill(request.body | {"messages": messages})
            return super().message(Request(request.body, 0, usage=usage)) | claude.identity

    def __init__(self, only_from_tools=False, **identity):
        super().__init__()
        self.only_from_tools, self.identity = only_from_tools, identity
        self.default = lambda request: Reply("Invented." if request.results else "Read [1].")

    def read(self, message):
        return [
            block | {"content": ""} if isinstance(block.get("content"), list) and is_tool else block
            for block in blocks_of(message)
            if (is_tool := block["type"] == "tool_result")
            or self.only_from_tools
            or block["type"] != "search_result"
        ]
