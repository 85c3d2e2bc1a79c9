"""Passages to citable blocks, keeping what is needed to map a citation back to its lines."""

from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import count, pairwise
from typing import Any

import msgspec

from footnote.answers.relocation import Pin
from footnote.evidence.document import Passage
from footnote.evidence.found import Found
from footnote.evidence.origin import Attachment

Block = dict[str, Any]
Message = dict[str, Any]

BLOCK_LINES = 8
WORKSPACE_TAG = "<workspace>"
THINKING = ("thinking", "redacted_thinking")
DROPPED = "This result was dropped to make room."
SHED = "The oldest passages were dropped to make room. Read again any that you need."


class Source(msgspec.Struct, frozen=True):
    """A passage that was sent. Its place in the list of sources is its `search_result_index`."""

    passage: Passage
    # The first and last line of each text block.
    blocks: tuple[tuple[int, int], ...]
    # Set when the turn is stored, so that a follow-up can tell whether the code has changed.
    pin: Pin | None = None


class PromptContextGenerator:
    """`prompt` is the messages to send, and `metadata` says where each search result came from.

    Claude refuses thinking whose history has been altered, so any edit of the earlier turns drops
    it, and is recorded for the follow-ups to make too.
    """

    def __init__(self, messages: Iterable[Message] = (), sources: Iterable[Source] = ()) -> None:
        self.prompt: list[Message] = list(messages)
        self.metadata: list[Source] = list(sources)
        self._first_message = len(self.prompt)
        # The numbers that the earlier turns' remaining sources had at first.
        self._earlier = list(range(len(self.metadata)))
        self.dropped: list[int] = []
        self.forgot_thinking = False
        # Earlier sources that stand for passages of this question, and so must stay.
        self.needed: set[int] = set()

    @property
    def own(self) -> tuple[list[Message], list[Source]]:
        """What this question has added."""
        return self.prompt[self._first_message :], self.metadata[len(self._earlier) :]

    def add_question(self, question: str, found: Found, orientation: Found | None) -> None:
        opening = []
        if orientation:
            sketch = text_block("\n".join([WORKSPACE_TAG, *orientation.notes, "</workspace>"]))
            opening = [*self.search_results(orientation.passages), sketch]
        results = self.search_results(_by_file(found.passages))
        notes = note_blocks([*found.notes, *found.notices])
        self.add("user", [*opening, *results, *notes, text_block(question)])

    def forget_thinking(self) -> bool:
        """False if there was none."""
        before, self.prompt = self.prompt, without_thinking(self.prompt)
        self.forgot_thinking = True
        return self.prompt != before

    def shed(self) -> bool:
        """Drop the older half of the earlier turns' passages. False if none is left to drop."""
        spare = [place for place, number in enumerate(self._earlier) if number not in self.needed]
        # What was attached cannot be read again, so it goes last.
        spare = [p for p in spare if not _is_attached(self.metadata[p])] or spare
        if not (gone := set(spare[: (len(spare) + 1) // 2])):
            return False
        self.prompt = without_results(self.prompt, gone)
        if not self.dropped:
            *evidence, question = self.prompt[self._first_message]["content"]
            content = [*evidence, *note_blocks([SHED]), question]
            self.prompt[self._first_message] = {"role": "user", "content": content}
        self.dropped += (self._earlier[place] for place in sorted(gone))
        # In place, because the references are built from this list.
        self.metadata[:] = (s for place, s in enumerate(self.metadata) if place not in gone)
        self._earlier = [number for place, number in enumerate(self._earlier) if place not in gone]
        return True

    def add(self, role: str, content: list[Block]) -> None:
        self.prompt.append({"role": role, "content": content})

    def search_results(self, passages: Iterable[Passage]) -> list[Block]:
        """Blocks for the caller to add, in this order, to the next message."""
        results = []
        for passage in passages:
            lines = passage.text.split("\n")
            if not (cuts := _cut_by_cell(passage, lines)):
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


def results_in(messages: Iterable[Message]) -> Iterator[Block]:
    """In the order that citations count them."""
    for block in (block for message in messages for block in message["content"]):
        is_holder = block["type"] == "tool_result" and isinstance(block["content"], list)
        inner = block["content"] if is_holder else [block]
        yield from (each for each in inner if each["type"] == "search_result")


def without_thinking(messages: Iterable[Message]) -> list[Message]:
    return [
        m | {"content": [b for b in m["content"] if b["type"] not in THINKING]} for m in messages
    ]


def without_results(messages: Iterable[Message], places: Container[int]) -> list[Message]:
    """Citations go too, because they count the results."""
    numbers = count()

    def kept(blocks: list[Block]) -> Iterator[Block]:
        for block in blocks:
            if block["type"] == "tool_result" and isinstance(block["content"], list):
                yield block | {"content": list(kept(block["content"])) or DROPPED}
            elif block["type"] == "text":
                yield text_block(block["text"])
            elif block["type"] != "search_result" or next(numbers) not in places:
                yield block

    return [m | {"content": list(kept(m["content"]))} for m in without_thinking(messages)]


def _is_attached(source: Source) -> bool:
    return isinstance(source.passage.origin, Attachment)


def _by_file(passages: Sequence[Passage]) -> list[Passage]:
    """In the order of their lines, with the file that holds the most useful one first."""
    files = list(dict.fromkeys((passage.origin, passage.path) for passage in passages))
    return sorted(passages, key=lambda p: (files.index((p.origin, p.path)), p.start_line))


def _cut_by_cell(passage: Passage, lines: list[str]) -> list[tuple[int, int]]:
    """In a notebook, no block holds parts of two cells, or of a cell and its output."""
    starts = (section.start - passage.start_line for section in passage.sections)
    edges = [0, *(start for start in starts if 0 < start < len(lines)), len(lines)]
    return [(at + a, at + b) for at, end in pairwise(edges) for a, b in _cut(lines[at:end])]


def _cut(lines: list[str]) -> list[tuple[int, int]]:
    """Slices of a few lines each, which end at a blank line where they can. None is all blank."""
    # One letter a line, "x" for text and " " for none, so that string methods do the searching.
    shape = "".join(["x" if line and not line.isspace() else " " for line in lines])
    cuts, start = [], 0
    while start < len(lines):
        end = min(start + BLOCK_LINES, len(lines))
        if (first := shape.find("x", start, end)) >= 0:
            gap = shape.rfind(" x", first, end + 1) if end < len(lines) else -1
            # A block that ran on into the next definition would give a footnote to both.
            outer = (n for n in range(first + 1, end) if _starts_item(lines[n - 1], lines[n]))
            end = next(outer, gap + 1 if gap >= 0 else end)
            cuts.append((start, end))
        start = end
    return cuts


def _starts_item(above: str, line: str) -> bool:
    return not above and bool(line) and not line[0].isspace()
