"""What to tell the user when Claude fails or stops early: the cause, and what to do."""

import json
import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import TYPE_CHECKING

from footnote.answers.hosts import HOSTS, Host, host_name
from footnote.answers.quirks import Quirk
from footnote.base.errors import FootnoteError
from footnote.base.printable import one_line
from footnote.base.settings import Settings
from footnote.evidence.gate import MASK, mask

if TYPE_CHECKING:
    from anthropic import APIStatusError

SET_KEY = "Set ANTHROPIC_API_KEY, or give the API key to Footnote in your editor."
TOO_LONG = (
    "The conversation is too long for the model. Start a new one, or lower the setting "
    "contextCharacters."
)
BAD_PROXY = "The proxy cannot be used to reach Claude. Check HTTPS_PROXY, HTTP_PROXY and ALL_PROXY."
BAD_CERTIFICATES = "The trusted certificates cannot be read. Check SSL_CERT_FILE and SSL_CERT_DIR."
CUT_SHORT = "The connection to Claude ended before the answer did. Ask again."
NO_ANSWER = "Claude finished without writing an answer. Ask again, in other words."
UNREADABLE = "Claude's reply could not be read. Check any proxy on the way, and ask again."
NOT_READ = "The endpoint did not read the code, so its answer is not shown."
STOP_REASONS = {
    "max_tokens": "Claude reached its token limit. Ask it to go on, or raise maxAnswerTokens.",
    "model_context_window_exceeded": TOO_LONG,
    "refusal": "Claude declined to answer. Try asking in other words, or about other code.",
    "tool_use": "Claude was still looking when its tool calls ran out. Ask a narrower question.",
}


class Cause(Enum):
    TOO_LONG = auto()
    THINKING = auto()


class Unsuited(FootnoteError):
    """The request was refused for something that another form of it may avoid."""

    def __init__(self, message: str, cause: Cause | Quirk) -> None:
        super().__init__(message)
        self.cause = cause


_CAUSES: dict[Cause | Quirk, str] = {
    Cause.TOO_LONG: r"(prompt|input) is too long|context (window|size|length|limit)|many tokens",
    Quirk.NO_EFFORT: r"effort|output_config",
    Quirk.NO_CACHE: r"cache_control",
    Cause.THINKING: r"thinking|signature",
    Quirk.NO_SEARCH_RESULTS: r"search.result|\bsource\b|citations|content.?(block|type|part)",
}


def describe_stop(reason: str | None, explanation: str | None = None) -> str:
    if reason is None:
        return CUT_SHORT
    message = STOP_REASONS.get(reason, f"Claude stopped early ({one_line(reason)}). Ask again.")
    return f"{message} It said: {one_line(explanation)}" if explanation else message


def explain(error: Exception, model: str, settings: Settings) -> FootnoteError:
    import anthropic

    host = HOSTS[settings.provider]._replace(name=host_name(settings))
    if isinstance(error, anthropic.APIStatusError):
        said = _said(error)
        if len(key := settings.anthropic_api_key or "") >= 8:  # A gateway may quote it.
            said = said.replace(key, MASK)
        message = _describe_status(error, said, model, host)
        # A refusal has no type that tells these apart, so its words must.
        causes = (cause for cause, words in _CAUSES.items() if re.search(words, said, re.I))
        cause = Cause.TOO_LONG if error.status_code == 413 else next(causes, None)
        if cause is Cause.TOO_LONG:
            message = f"{TOO_LONG} {host.name} said: {said}"
        is_refusal = error.status_code in (400, 413, 422, 500)
        return Unsuited(message, cause) if cause and is_refusal else FootnoteError(message)
    if isinstance(error, anthropic.APITimeoutError | TimeoutError):
        return FootnoteError(
            f"Claude did not reply in time. {check_address(settings)} A slow local model may need "
            f"more than the {settings.silence_seconds:g} s of FOOTNOTE_SILENCE_SECONDS."
        )
    if isinstance(error, anthropic.APIConnectionError):
        return FootnoteError(
            f"The connection to Claude at {error.request.url.host or 'its address'} failed"
            f"{_because(error)}. {check_address(settings)}"
        )
    if isinstance(error, json.JSONDecodeError | UnicodeError):
        return FootnoteError(UNREADABLE)
    return unusable(error, host)


def unusable(error: Exception, host: Host) -> FootnoteError:
    said = _quote(str(error) or type(error).__name__)
    return FootnoteError(f"{host.name} cannot be used: {said} Check {host.credentials}.")


def check_address(settings: Settings) -> str:
    return f"Check your network and {HOSTS[settings.provider].address}."


def truncated(tokens: int) -> str:
    return (
        f"The endpoint read only {tokens:,} tokens of the request, so its answer is not shown. "
        "Give the model a larger context, or lower FOOTNOTE_CONTEXT_CHARACTERS."
    )


def retry_seconds(headers: Mapping[str, str]) -> float:
    """How long the server asks us to wait, or 0."""
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return 0


def _describe_status(error: "APIStatusError", said: str, model: str, host: Host) -> str:
    # An error in mid-stream has the status 200, so only its type tells what it is.
    status, kind, name = error.status_code, error.type, host.name
    is_cloud = bool(host.signs)
    if "workspace" in said.lower() and status in (400, 401, 403) and not is_cloud:
        return f"{name} refused the request ({status}): {said} Check ANTHROPIC_WORKSPACE_ID."
    if status == 401 or kind == "authentication_error":
        what = "credentials" if is_cloud else "API key"
        return f"{name} refused the {what} (401): {said} Check {host.credentials}."
    if status == 402 or kind == "billing_error" or "spend_limit" in (error.error_code or ""):
        return f"{name} refused to bill this request: {said} Check your credit and spend limit."
    if status == 403:
        return f"These credentials may not use {model}: {said} Check the key's permissions."
    if status == 404:
        return f"{name} has no model named {model}: {said} Check FOOTNOTE_MODEL and {host.address}."
    if status == 429 or kind == "rate_limit_error":
        return f"Claude's rate limit was reached (429): {said} Ask again in {_wait(error)}."
    if status == 529 or kind == "overloaded_error":
        return f"Claude is overloaded. Ask again in {_wait(error)}."
    if 400 <= status < 500:
        return f"{name} refused the request ({status}): {said} Check the model's settings."
    return f"Claude failed: {said} Ask again in {_wait(error)}."


def _said(error: "APIStatusError") -> str:
    """The server's own words, in whichever shape its errors have."""
    body = error.body[0] if isinstance(error.body, list) and error.body else error.body
    while isinstance(body, dict):
        keys = ("error", "message", "Message", "detail")
        body = next((body[key] for key in keys if body.get(key)), None) or str(body)
    return _quote(str(body or f"HTTP status {error.status_code}"))


def _because(error: BaseException) -> str:
    """The system's own word for it, such as that a certificate is not trusted."""
    while cause := error.__cause__ or error.__context__:
        error = cause
    return f" ({_quote(str(error))[:-1]})" if isinstance(error, OSError) and str(error) else ""


def _wait(error: "APIStatusError") -> str:
    seconds = retry_seconds(error.response.headers)
    if not 1 < seconds < math.inf:
        return "a moment"
    return (
        f"{math.ceil(seconds)} seconds" if seconds < 120 else f"{math.ceil(seconds / 60)} minutes"
    )


def _quote(message: str) -> str:
    return one_line(mask(message), 300).rstrip(".") + "."
