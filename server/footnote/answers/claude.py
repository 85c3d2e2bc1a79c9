"""The connection to Claude. The SDK takes a second to import, so that happens in a thread."""

import asyncio
import json
import os
import sys
from collections.abc import AsyncGenerator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from footnote.answers import failures
from footnote.base.background import in_background
from footnote.base.errors import FootnoteError
from footnote.base.interpreter import importing
from footnote.base.settings import Settings

if TYPE_CHECKING:
    from anthropic import APIRequest, AsyncAnthropic, AsyncAPIResponse, AsyncCallNext

# Someone is waiting for the answer, and would rather be told of a longer wait.
MAX_RETRY_SECONDS = 10
VARIABLES = {
    "ANTHROPIC_AUTH_TOKEN": "auth token",
    "ANTHROPIC_PROFILE": "profile",
    "ANTHROPIC_FEDERATION_RULE_ID": "workload identity",
}


def find_credentials(settings: Settings) -> str | None:
    """The kind of credentials that the SDK would use, found without importing it."""
    if settings.anthropic_api_key:
        return "API key"
    for variable, kind in VARIABLES.items():
        if os.environ.get(variable):
            return kind
    default = "~/.config/anthropic"
    if sys.platform == "win32":
        default = os.path.join(os.environ.get("APPDATA", "~/AppData/Roaming"), "Anthropic")
    folder = Path(os.path.expanduser(os.environ.get("ANTHROPIC_CONFIG_DIR") or default))
    profiles = ("active_config", "configs/default.json")
    return "profile" if any(os.path.exists(folder / name) for name in profiles) else None


class Claude:
    """One SDK client, and so one pool of connections, which starts loading at once."""

    def __init__(self, api_key: str | None, base_url: str | None) -> None:
        self._client = in_background(lambda: _load(api_key, base_url))

    @property
    def failed(self) -> bool:
        return self._client.done() and self._client.exception() is not None

    async def stream(self, request: dict[str, Any]) -> AsyncGenerator[dict[str, Any]]:
        """The reply's events, as the API sends them. Closing this hangs up."""
        if not self._client.done():
            # A cancelled question leaves the client loading, for the next one.
            await asyncio.shield(asyncio.wrap_future(self._client))
        client = self._client.result()
        import anthropic

        # `messages.create` would copy the request and build a model of each event. Plain JSON is
        # quicker, and goes back unchanged in later turns. "replace" is for names not in UTF-8.
        body = json.dumps(request | {"stream": True}, ensure_ascii=False).encode(errors="replace")
        try:
            events: Any = await client.post(
                "/v1/messages",
                content=body,
                cast_to=object,
                stream=True,
                stream_cls=anthropic.AsyncStream[object],
            )
            async with events:
                async for event in events:
                    yield event
        except (anthropic.AnthropicError, ValueError) as error:
            raise FootnoteError(failures.describe(error, request["model"])) from None

    async def aclose(self) -> None:
        if self._client.done() and not self.failed:
            await self._client.result().close()


def _load(api_key: str | None, base_url: str | None) -> "AsyncAnthropic":
    with importing():
        return _make_client(api_key, base_url)


def _make_client(api_key: str | None, base_url: str | None) -> "AsyncAnthropic":
    import anthropic
    import anyio
    import httpx2

    if api_key and not (api_key.isascii() and api_key.isprintable()):
        raise FootnoteError(
            "The Anthropic API key holds a character that no key has. Set it again."
        )
    # The HTTP library would otherwise load its sockets during the first question.
    anyio.run(anyio.sleep, 0)
    try:
        client = anthropic.AsyncAnthropic(
            api_key=api_key,
            base_url=base_url,
            middleware=[_refuse_long_waits],
            open_telemetry=False,
        )
    except httpx2.InvalidURL:
        raise FootnoteError("ANTHROPIC_BASE_URL or a proxy variable is no valid URL.") from None
    except anthropic.AnthropicError as error:
        raise FootnoteError(failures.describe(error, "")) from None
    except (ImportError, ValueError):
        raise FootnoteError(failures.BAD_PROXY) from None
    except OSError:
        raise FootnoteError(failures.BAD_CERTIFICATES) from None
    if not (client.api_key or client.auth_token or client.credentials):
        raise FootnoteError(f"The Anthropic credentials are incomplete. {failures.SET_KEY}")
    return client


async def _refuse_long_waits(
    request: "APIRequest", call_next: "AsyncCallNext"
) -> "AsyncAPIResponse[Any]":
    """Left alone, the SDK sleeps for as long as `retry-after` says, even for hours."""
    response = await call_next(request)
    if failures.retry_seconds(response.headers) > MAX_RETRY_SECONDS:
        response.headers["x-should-retry"] = "false"
    return response
