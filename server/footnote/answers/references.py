"""Citations to numbered references. Lines always come from what was sent, never from Claude."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from footnote.answers.model import Reference
from footnote.answers.prompt import Source
from footnote.answers.relocation import Hashes
from footnote.evidence.cells import holding, without_markers
from footnote.evidence.document import Passage

# What may stand before a path in prose. A path that follows anything else is part of a longer one.
PATH_OPENERS = " \t`'\"([{<*_,;“‘（「、，。："
LAST_WORD = re.compile(rf"[^{re.escape(PATH_OPENERS.replace('_', ''))}]*")


class ReferenceBuilder:
    """Numbers the lines that an answer rests on. `sources` may grow while it is in use."""

    def __init__(self, sources: Sequence[Source], on_new: Callable[[Reference], None]) -> None:
        self.references: list[Reference] = []
        # Of each reference's lines before masking.
        self.line_hashes: list[Hashes] = []
        self._sources, self._on_new = sources, on_new
        self._numbers: dict[tuple[str, int, str], int] = {}

    def citation(self, citation: Mapping[str, Any]) -> Reference | None:
        """None unless it names blocks that were sent, and quotes what they hold."""
        match citation:
            case {
                "type": "search_result_location",
                "search_result_index": int(index),
                "start_block_index": int(first),
                "end_block_index": int(last),
            } if 0 <= index < len(self._sources):
                source = self._sources[index]
            case _:
                return None
        if not 0 <= first < last <= len(source.blocks):
            return None
        start, end = source.blocks[first][0], source.blocks[last - 1][1]
        lines = source.passage.text.split("\n")[_within(source.passage, start, end)]
        if _solid(citation.get("cited_text") or "") not in _solid("".join(lines)):
            return None
        filled = [number for number, line in enumerate(lines, start) if line.strip()]
        return self.add(source.passage, filled[0], filled[-1])

    def numbered(self, number: int, start: int | None, end: int | None) -> Reference | None:
        """For a citation in plain text: of a whole passage, or of some lines that it holds."""
        if not 0 < number <= len(self._sources):
            return None
        passage = self._sources[number - 1].passage
        start, end = start or passage.start_line, end or passage.end_line
        if not passage.start_line <= start <= end <= passage.end_line:
            return None
        return self.add(passage, start, end) if passage.part(start, end).text.strip() else None

    def mention(self, before: str, start: int, end: int) -> Reference | None:
        """The reference for a `path:start-end` in prose, where `before` ends with the path.

        None unless the path names just one file that was sent, and those lines were among it.
        """
        passages = [source.passage for source in self._sources]
        named = _named(before, passages)
        if len({p.origin.link(p.uri, start, end) for p in named}) != 1:
            return None
        holders = (p for p in reversed(named) if p.start_line <= start <= end <= p.end_line)
        passage = next(holders, None)
        return self.add(passage, start, end) if passage else None

    def add(self, passage: Passage, start: int, end: int) -> Reference:
        start, end = without_markers(passage.sections, start, end)
        lines = _within(passage, start, end)
        text = "\n".join(passage.text.split("\n")[lines])
        number = self._numbers.setdefault((passage.uri, start, text), len(self.references) + 1)
        if number > len(self.references):
            uri, origin = passage.origin.link(passage.uri, start, end), passage.origin
            reference = Reference(number, uri, passage.path, start, end, text, "current", origin)
            reference = replace(reference, sections=holding(passage.sections, start, end))
            self.references.append(reference)
            self.line_hashes.append(passage.line_hashes()[lines])
            self._on_new(reference)
        return self.references[number - 1]


def _named(before: str, passages: list[Passage]) -> list[Passage]:
    """The passages whose whole path ends the text, or else whose last folders and name do."""

    def is_whole(path: str) -> bool:
        rest = before.removesuffix(path).removesuffix("./")
        return before.endswith(path) and (not rest or rest.rstrip("_")[-1:] in PATH_OPENERS)

    if whole := [passage for passage in passages if is_whole(passage.name)]:
        longest = max(len(passage.name) for passage in whole)
        return [passage for passage in whole if len(passage.name) == longest]
    word = LAST_WORD.findall(before[::-1])[0][::-1]
    return [passage for passage in passages if passage.name.endswith(f"/{word}")]


def _within(passage: Passage, start: int, end: int) -> slice:
    return slice(start - passage.start_line, end - passage.start_line + 1)


def _solid(text: str) -> str:
    return "".join(text.split())
