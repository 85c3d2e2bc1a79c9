"""Passages to citable blocks, keeping what is needed to map a citation back to its lines."""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from footnote.answers.relocation import Pin
from footnote.evidence.document import Passage
from footnote.evidence.found import Found

Block = dict[str, Any]
Message = dict[str, Any]

BLOCK_LINES = 8
CACHE = {"type": "ephemeral"}


class Source(msgspec.Struct, frozen=True):
    """A passage that was sent. Its place in the list of sources is its `search_result_index`."""

    passage: Passage
    # The first and last line of each text block.
    blocks: tuple[tuple[int, int], ...]
    # Set when the turn is stored, so that a follow-up can tell whether the code has changed.
    pin: Pin | None = None


class PromptContextGenerator:
    """`prompt` is the messages to send, and `metadata` says where each search result came from.

    Both only grow: Claude refuses a history that differs from the one that it thought about.
    """

    def __init__(self, messages: Iterable[Message] = (), sources: Iterable[Source] = ()) -> None:
        self.prompt: list[Message] = list(messages)
        self.metadata: list[Source] = list(sources)

    def add_question(
        self, question: str, found: Found, orientation: Found | None, *, cache: bool
    ) -> None:
        opening = []
        if orientation:
            sketch = text_block("\n".join(["<workspace>", *orientation.notes, "</workspace>"]))
            opening = [
                *self.search_results(orientation.passages),
                sketch | {"cache_control": CACHE},
            ]
        results = self.search_results(_by_file(found.passages))
        asked = text_block(question) | ({"cache_control": CACHE} if cache else {})
        self.add("user", [*opening, *results, *note_blocks([*found.notes, *found.notices]), asked])

    def add(self, role: str, content: list[Block]) -> None:
        self.prompt.append({"role": role, "content": content})

    def search_results(self, passages: Iterable[Passage]) -> list[Block]:
        """Blocks for the caller to add, in this order, to the next message."""
        results = []
        for passage in passages:
            lines = passage.text.split("\n")
            if not (cuts := _cut(lines)):
                continue
            first = passage.start_line
            self.metadata.append(
                Source(passage, tuple((first + a, first + b - 1) for a, b in cuts))
            )
            texts = ("\n".join(lines[a:b]) + "\n" * (b < len(lines)) for a, b in cuts)
            results.append(
                {
                    "type": "search_result",
                    "source": passage.name,
                    "title": passage.title,
                    "content": [text_block(text) for text in texts],
                    "citations": {"enabled": True},
                }
            )
        return results


def text_block(text: str) -> Block:
    return {"type": "text", "text": text}


def note_blocks(notes: Sequence[str]) -> list[Block]:
    return [text_block("\n".join(["<notes>", *notes, "</notes>"]))] if notes else []


def _by_file(passages: Sequence[Passage]) -> list[Passage]:
    """In the order of their lines, with the file that holds the most useful one first."""
    files = list(dict.fromkeys((passage.origin, passage.path) for passage in passages))
    return sorted(passages, key=lambda p: (files.index((p.origin, p.path)), p.start_line))


def _cut(lines: list[str]) -> list[tuple[int, int]]:
    """Slices of a few lines each, which end at a blank line where they can. None is all blank."""
    # One letter a line, "x" for text and " " for none, so that string methods do the searching.
    shape = "".join(["x" if line and not line.isspace() else " " for line in lines])
    cuts, start = [], 0
    while start < len(lines):
        end = min(start + BLOCK_LINES, len(lines))
        if (first := shape.find("x", start, end)) >= 0:
            gap = shape.rfind(" x", first, end + 1) if end < len(lines) else -1
            end = gap + 1 if gap >= 0 else end
            cuts.append((start, end))
        start = end
    return cuts
