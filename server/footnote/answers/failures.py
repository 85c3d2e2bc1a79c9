"""What to tell the user when Claude fails or stops early: the cause, and what to do."""

import math
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING

from footnote.base.printable import one_line
from footnote.evidence.gate import mask

if TYPE_CHECKING:
    from anthropic import APIStatusError

SET_KEY = "Set ANTHROPIC_API_KEY, or give the API key to Footnote in your editor."
TOO_LONG = (
    "The conversation is too long for Claude. Start a new one, or lower the setting "
    "contextCharacters."
)
BAD_PROXY = "The proxy cannot be used to reach Claude. Check HTTPS_PROXY, HTTP_PROXY and ALL_PROXY."
BAD_CERTIFICATES = "The trusted certificates cannot be read. Check SSL_CERT_FILE and SSL_CERT_DIR."
CUT_SHORT = "The connection to Claude ended before the answer did. Ask again."
NO_ANSWER = "Claude finished without writing an answer. Ask again, in other words."
STOP_REASONS = {
    "max_tokens": "Claude reached its token limit. Ask it to go on, or raise maxAnswerTokens.",
    "model_context_window_exceeded": TOO_LONG,
    "refusal": "Claude declined to answer. Try asking in other words, or about other code.",
    "tool_use": "Claude was still looking when its tool calls ran out. Ask a narrower question.",
}


def describe_stop(reason: str | None, explanation: str | None = None) -> str:
    if reason is None:
        return CUT_SHORT
    message = STOP_REASONS.get(reason, f"Claude stopped early ({one_line(reason)}). Ask again.")
    return f"{message} It said: {one_line(explanation)}" if explanation else message


def describe(error: Exception, model: str) -> str:
    import anthropic

    if isinstance(error, anthropic.APIStatusError):
        return _describe_status(error, model)
    if isinstance(error, anthropic.APITimeoutError):
        return "Claude did not reply in time. Check your connection, and ask again."
    if isinstance(error, anthropic.APIConnectionError):
        return (
            f"The connection to Claude at {error.request.url.host or 'its address'} failed. "
            "Check your network and ANTHROPIC_BASE_URL, and ask again."
        )
    if isinstance(error, anthropic.AnthropicError):
        return f"The Anthropic credentials cannot be used: {_quote(str(error))} {SET_KEY}"
    return "Claude's reply could not be read. Check any proxy on the way, and ask again."


def retry_seconds(headers: Mapping[str, str]) -> float:
    """How long the server asks us to wait, or 0."""
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return 0


def _describe_status(error: "APIStatusError", model: str) -> str:
    # An error in mid-stream has the status 200, so only its type tells what it is.
    status, kind = error.status_code, error.type
    said = _quote(str(error.api_message or f"HTTP status {status}"))
    if status == 401 or kind == "authentication_error":
        return f"Anthropic refused the API key (401). {SET_KEY}"
    if status == 402 or kind == "billing_error" or "spend_limit" in (error.error_code or ""):
        return f"Anthropic refused to bill this request: {said} Check your credit and spend limit."
    if status == 403:
        return f"These credentials may not use {model}: {said} Check the key's permissions."
    if status == 404:
        return f"Anthropic has no model named {model}. Check FOOTNOTE_MODEL and ANTHROPIC_BASE_URL."
    if status == 413 or "prompt is too long" in said:
        return TOO_LONG
    if status == 429 or kind == "rate_limit_error":
        return f"Claude's rate limit was reached (429). Ask again in {_wait(error)}."
    if status == 529 or kind == "overloaded_error":
        return f"Claude is overloaded. Ask again in {_wait(error)}."
    if 400 <= status < 500:
        return f"Anthropic refused the request ({status}): {said} Check the model's settings."
    return f"Claude failed: {said} Ask again in {_wait(error)}."


def _wait(error: "APIStatusError") -> str:
    seconds = retry_seconds(error.response.headers)
    if not 1 < seconds < math.inf:
        return "a moment"
    return (
        f"{math.ceil(seconds)} seconds" if seconds < 120 else f"{math.ceil(seconds / 60)} minutes"
    )


def _quote(message: str) -> str:
    return one_line(mask(message), 300).rstrip(".") + "."
