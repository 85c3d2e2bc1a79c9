"""A conversation as one request: its parameters, and its cache breakpoints."""

import json
from collections.abc import Set
from typing import Any

from footnote.answers import models, plain, tools
from footnote.answers.instructions import instructions
from footnote.answers.prompt import (
    WORKSPACE_TAG,
    Block,
    Message,
    PromptContextGenerator,
    text_block,
    without_thinking,
)
from footnote.answers.quirks import Quirk
from footnote.base.settings import Settings
from footnote.base.text import digest

# Code takes more tokens than prose does, so this errs on the side of too many.
CHARACTERS_A_TOKEN = 3.2
# Of the model's window, which must also hold the tools' results and the answer.
FULL = 0.8


def fitted_request(
    settings: Settings,
    generator: PromptContextGenerator,
    quirks: Set[Quirk],
    must_answer: bool = False,
) -> dict[str, Any]:
    """Old evidence goes before the window is full."""
    while True:
        request = _request(settings, generator, quirks, must_answer)
        is_full = estimated_tokens(request) > FULL * models.window(settings.model)
        if not (is_full and generator.shed()):
            return request


def readable(request: dict[str, Any], generator: PromptContextGenerator) -> str:
    names = ", ".join(tool["name"] for tool in request["tools"])
    parts = [f"== system ==\n{request['system'][0]['text']}", f"== tools ==\n{names}"]
    for message in plain.as_text(without_thinking(generator.prompt), generator.metadata):
        texts = (b.get("text") or b.get("content") or json.dumps(b) for b in message["content"])
        parts.append("\n".join([f"== {message['role']} ==", *map(str.rstrip, texts)]))
    return "\n\n".join(parts)


def _request(
    settings: Settings, generator: PromptContextGenerator, quirks: Set[Quirk], must_answer: bool
) -> dict[str, Any]:
    is_plain = Quirk.NO_SEARCH_RESULTS in quirks
    system = text_block(instructions(settings, is_plain))
    messages = plain.as_text(generator.prompt, generator.metadata) if is_plain else generator.prompt
    if Quirk.NO_CACHE not in quirks:
        system, messages = _marked(system), _with_breakpoints(messages)
    request = {
        "model": settings.model,
        "max_tokens": settings.max_answer_tokens,
        "system": [system],
        # The tools stay listed at the bound, because earlier thinking depends on them.
        "tools": tools.definitions(settings),
        "messages": messages,
    }
    effort = models.effort_for(settings.model, settings.effort)
    if effort and Quirk.NO_EFFORT not in quirks:
        request["output_config"] = {"effort": effort}
    # A change of this loses the cache, so it is the last resort.
    if must_answer or not settings.max_tool_rounds:
        request["tool_choice"] = {"type": "none"}
    return request


def setup_digest(settings: Settings, quirks: Set[Quirk]) -> str:
    """Thinking is valid only with the model, system prompt and tools that it was written under."""
    system = instructions(settings, Quirk.NO_SEARCH_RESULTS in quirks)
    return digest(json.dumps([settings.model, system, tools.definitions(settings)])).hex()


def estimated_tokens(request: dict[str, Any]) -> int:
    return round(plain.characters(request) / CHARACTERS_A_TOKEN)


def _with_breakpoints(messages: list[Message]) -> list[Message]:
    """After the orientation, where the request before this one ended, and at the end.

    A breakpoint finds an earlier entry only within 20 blocks, so the second must be marked too.
    """
    marked = list(messages)
    first = messages[0]["content"]
    sketches = (
        n for n, block in enumerate(first) if block.get("text", "").startswith(WORKSPACE_TAG)
    )
    users = [number for number, message in enumerate(messages) if message["role"] == "user"]
    for number, place in (*((0, n) for n in [*sketches][:1]), *((n, -1) for n in users[-2:])):
        content = list(marked[number]["content"])
        content[place] = _marked(content[place])
        marked[number] = marked[number] | {"content": content}
    return marked


def _marked(block: Block) -> Block:
    return block | {"cache_control": {"type": "ephemeral"}}
