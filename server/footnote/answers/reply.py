"""One streamed message from Claude: written into the draft, and kept to be sent back."""

import json
from contextlib import suppress
from dataclasses import replace
from typing import Any

from footnote.answers.draft import Draft
from footnote.answers.model import Usage
from footnote.answers.models import price
from footnote.answers.plain import Citations
from footnote.answers.prompt import Block
from footnote.base.printable import one_line

# In the order of `Usage`.
COUNTS = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


class Reply:
    def __init__(self, draft: Draft, model: str, is_plain: bool = False) -> None:
        # Stays None if the stream ends early, which raises nothing.
        self.stop_reason: str | None = None
        self.explanation: str | None = None
        self._draft, self._model = draft, model
        self._plain = Citations() if is_plain else None
        self._blocks: list[Block] = []
        self._counts: dict[str, int] = {}
        self._arguments = ""
        self._citations: list[dict[str, Any]] = []

    def count(self, event: dict[str, Any]) -> None:
        """A reply is paid for even if it is never shown."""
        message = event.get("message") or event
        usage = message.get("usage") or {}
        self._counts |= {name: usage[name] for name in COUNTS if usage.get(name) is not None}
        if isinstance(model := message.get("model"), str) and model:
            self._model = model
            self._draft.other_model = None if "claude" in model else one_line(model)

    def take(self, event: dict[str, Any]) -> None:
        match event:
            case {"type": "content_block_start", "content_block": {"type": str()}}:
                self._start_block(event["content_block"])
            case {"type": "content_block_delta", "delta": dict(delta)} if self._blocks:
                self._add(delta)
            case {"type": "content_block_stop"}:
                self._end_block()
            case {"type": "message_delta", "delta": dict(delta)}:
                self.stop_reason = delta.get("stop_reason")
                self.explanation = (delta.get("stop_details") or {}).get("explanation")

    def end(self) -> None:
        """Call this however the stream ended."""
        self._end_block()
        self._draft.end_paragraph()
        if self._counts:
            usage = usage_of(self._counts)
            self._draft.add_usage(replace(usage, cost_usd=price(self._model, usage)))

    def blocks(self, kind: str | None = None) -> list[Block]:
        """Its content, fit to send back: the API refuses a text block that is only space."""
        kept: list[Block] = []
        for block in self._blocks:
            if block["type"] != "text" or block["text"].strip():
                kept.append(block)
            elif kept and kept[-1]["type"] == "text":
                kept[-1] = kept[-1] | {"text": kept[-1]["text"] + block["text"]}
        return [block for block in kept if kind in (None, block["type"])]

    def _start_block(self, block: Block) -> None:
        if block["type"] != "text":
            return self._blocks.append(block)
        self._blocks.append({"type": "text", "text": ""})
        self._citations = list(block.get("citations") or ())
        self._add({"text": block.get("text", "")})

    def _add(self, delta: dict[str, Any]) -> None:
        block = self._blocks[-1]
        for name in ("text", "thinking", "signature"):
            if name in delta:
                block[name] = (block.get(name) or "") + delta[name]
        self._arguments += delta.get("partial_json", "")
        if "citation" in delta:
            self._citations.append(delta["citation"])
        if "text" in delta:
            self._write(delta["text"])

    def _write(self, text: str, is_last: bool = False) -> None:
        for piece in self._plain.take(text, is_last) if self._plain else [text]:
            if isinstance(piece, str):
                self._draft.write(piece)
            elif reference := self._draft.builder.numbered(*piece[0]):
                self._draft.mark(reference.number)
            else:
                self._draft.write(piece[1])

    def _end_block(self) -> None:
        self._write("", is_last=True)
        citations, self._citations = self._citations, []
        for citation in citations:
            if reference := self._draft.builder.citation(citation):
                self._blocks[-1].setdefault("citations", []).append(citation)
                self._draft.mark(reference.number)
        # Arguments that were cut short stay empty, which the tool then refuses.
        with suppress(ValueError):
            if isinstance(arguments := json.loads(self._arguments), dict):
                self._blocks[-1]["input"] = arguments
        self._arguments = ""


def usage_of(counts: dict[str, Any]) -> Usage:
    return Usage(*(counts.get(name) or 0 for name in COUNTS))
