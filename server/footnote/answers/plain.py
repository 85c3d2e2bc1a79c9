"""Passages as numbered plain text, and citations of them, for an endpoint that reads no others."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from footnote.answers.prompt import Block, Message, Source, text_block

# `[3]`, `[3:40]` or `[3:40-45]`, but no subscript.
_CITATION = re.compile(r" ?(?<![\w)])\[(\d{1,4})(?:: ?L?(\d{1,9})(?: ?[-–] ?L?(\d{1,9}))?)?\]")
_UNFINISHED = re.compile(r" ?\[[\d: L–-]{0,30}\Z| \Z")
_FENCE = re.compile(r"^\s*(?:```|~~~)", re.MULTILINE)

# A passage's number from 1, and its first and last line, if they are given.
Cited = tuple[int, int | None, int | None]


def as_text(messages: list[Message], sources: Sequence[Source]) -> list[Message]:
    numbered = enumerate(sources, 1)

    def convert(block: Block) -> Block:
        if block["type"] == "search_result":
            number, source = next(numbered)
            # A model cannot count lines, so each has its number.
            lines = enumerate(source.passage.text.split("\n"), source.passage.start_line)
            rows = "".join(f"{n} {line}\n" for n, line in lines)
            return text_block(f"[{number}] {block['title']}\n{rows}\n")
        if block["type"] == "tool_result" and isinstance(block["content"], list):
            return block | {"content": "".join(convert(each)["text"] for each in block["content"])}
        return text_block(block["text"]) if block["type"] == "text" else block

    return [message | {"content": [*map(convert, message["content"])]} for message in messages]


def characters(value: Any) -> int:
    """Of all that a model reads in a request, with each run of spaces as one."""
    if isinstance(value, str):
        return len(" ".join(value.split()))
    if isinstance(value, dict):
        unread = "type", "citations", "signature", "thinking", "source"
        return sum(characters(item) for key, item in value.items() if key not in unread)
    return sum(map(characters, value)) if isinstance(value, list) else 0


class Citations:
    """Splits streamed text into text and citations, however it is cut. Code holds none."""

    def __init__(self) -> None:
        self._text, self._done = "", 0

    def take(self, text: str, is_last: bool = False) -> Iterator[str | tuple[Cited, str]]:
        """Each citation comes with the way that it was written."""
        self._text += text
        unfinished = None if is_last else _UNFINISHED.search(self._text, self._done)
        end = unfinished.start() if unfinished else len(self._text)
        for found in _CITATION.finditer(self._text, self._done, end):
            if not self._is_code(found.start()):
                yield self._text[self._done : found.start()]
                first, last = (int(line) if line else None for line in (found[2], found[3]))
                yield (int(found[1]), first, last or first), found[0]
                self._done = found.end()
        yield self._text[self._done : end]
        self._done = end

    def _is_code(self, place: int) -> bool:
        line = self._text[self._text.rfind("\n", 0, place) + 1 : place]
        return bool(line.count("`") % 2 or len(_FENCE.findall(self._text, 0, place)) % 2)
