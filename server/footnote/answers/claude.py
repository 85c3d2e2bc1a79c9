"""The connection to Claude. The SDK takes a second to import, so that happens in a thread."""

import asyncio
import json
from collections.abc import AsyncGenerator
from typing import TYPE_CHECKING, Any

from footnote.answers import failures
from footnote.answers.hosts import HOSTS, client_arguments, model_id
from footnote.base.background import in_background
from footnote.base.errors import FootnoteError
from footnote.base.interpreter import importing, skip_unused_transport
from footnote.base.settings import Settings

if TYPE_CHECKING:
    from anthropic import APIRequest, AsyncAnthropic, AsyncAPIResponse, AsyncCallNext

# Someone is waiting for the answer, and would rather be told of a longer wait.
MAX_RETRY_SECONDS = 10
CONNECT_SECONDS = 5


class Claude:
    """One SDK client, and so one pool of connections, which starts loading at once."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._host = settings, HOSTS[settings.provider]
        self._client = in_background(lambda: _load(settings))

    @staticmethod
    def key(settings: Settings) -> tuple[object, ...]:
        """Settings with the same key can share a client."""
        address = settings.provider, settings.anthropic_base_url, settings.anthropic_workspace_id
        return *address, settings.anthropic_api_key, settings.silence_seconds

    @property
    def failed(self) -> bool:
        return self._client.done() and self._client.exception() is not None

    async def stream(self, request: dict[str, Any]) -> AsyncGenerator[dict[str, Any]]:
        """The reply's events, as the API sends them. Closing this hangs up."""
        if not self._client.done():
            # A cancelled question leaves the client loading, for the next one.
            await asyncio.shield(asyncio.wrap_future(self._client))
        client, settings = self._client.result(), self._settings
        import anthropic

        # `messages.create` would copy the request and build a model of each event. Plain JSON is
        # quicker, and goes back unchanged in later turns. "replace" is for names not in UTF-8.
        request = request | {"stream": True, "model": model_id(request["model"], settings, client)}
        data = json.dumps(request, ensure_ascii=False).encode(errors="replace")
        body = {"body": json.loads(data)} if self._host.edits_body else {"content": data}
        try:
            # This spans the SDK's retries. From then on, the limit is on each read.
            async with asyncio.timeout(settings.silence_seconds):
                events: Any = await client.post(
                    "/v1/messages",
                    cast_to=object,
                    stream=True,
                    stream_cls=anthropic.AsyncStream[object],
                    **body,
                )
            async with events:
                async for event in events:
                    yield event
        except Exception as error:  # Each cloud's library has errors of its own.
            raise failures.explain(error, request["model"], settings) from None

    async def aclose(self) -> None:
        if self._client.done() and not self.failed:
            await self._client.result().close()


def _load(settings: Settings) -> "AsyncAnthropic":
    skip_unused_transport()
    with importing():
        return _make_client(settings)


def _make_client(settings: Settings) -> "AsyncAnthropic":
    import anthropic
    import anyio
    import httpx2

    host, arguments = HOSTS[settings.provider], client_arguments(settings)
    # The HTTP library would otherwise load its sockets during the first question.
    anyio.run(anyio.sleep, 0)
    try:
        connections = anthropic.DefaultAsyncHttpxClient()
    except (ImportError, ValueError, httpx2.InvalidURL):
        raise FootnoteError(failures.BAD_PROXY) from None
    except OSError:
        raise FootnoteError(failures.BAD_CERTIFICATES) from None
    try:
        client: AsyncAnthropic = getattr(anthropic, host.client)(
            **arguments,
            http_client=connections,
            timeout=httpx2.Timeout(settings.silence_seconds, connect=CONNECT_SECONDS),
            middleware=[_refuse_long_waits],
            open_telemetry=False,
        )
    except httpx2.InvalidURL:
        raise FootnoteError(f"{host.address} is no valid URL.") from None
    except Exception as error:
        raise failures.unusable(error, host) from None
    if arguments and not (client.api_key or client.auth_token or client.credentials):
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
