"""One streamed message from Claude: written into the draft, and kept to be sent back."""

import json
from contextlib import suppress
from typing import Any

from footnote.answers.draft import Draft
from footnote.answers.model import Usage
from footnote.answers.prompt import Block

# In the order of `Usage`.
COUNTS = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


class Reply:
    def __init__(self, draft: Draft) -> None:
        # Stays None if the stream ends early, which raises nothing.
        self.stop_reason: str | None = None
        self.explanation: str | None = None
        self._draft = draft
        self._blocks: list[Block] = []
        self._counts: dict[str, int] = {}
        self._arguments = ""
        self._citations: list[dict[str, Any]] = []

    def take(self, event: dict[str, Any]) -> None:
        match event:
            case {"type": "message_start", "message": {"usage": dict(usage)}}:
                self._count(usage)
            case {"type": "content_block_start", "content_block": {"type": str()}}:
                self._start_block(event["content_block"])
            case {"type": "content_block_delta", "delta": dict(delta)} if self._blocks:
                self._add(delta)
            case {"type": "content_block_stop"}:
                self._end_block()
            case {"type": "message_delta", "delta": dict(delta)}:
                self.stop_reason = delta.get("stop_reason")
                self.explanation = (delta.get("stop_details") or {}).get("explanation")
                self._count(event.get("usage") or {})

    def end(self) -> None:
        """Call this however the stream ended."""
        self._end_block()
        self._draft.end_paragraph()
        self._draft.add_usage(Usage(*(self._counts.get(name, 0) for name in COUNTS)))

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
            self._draft.write(delta["text"])

    def _end_block(self) -> None:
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

    def _count(self, usage: dict[str, Any]) -> None:
        self._counts |= {name: usage[name] for name in COUNTS if usage.get(name) is not None}
