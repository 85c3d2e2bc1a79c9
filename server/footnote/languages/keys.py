"""The keys of indented data, such as YAML and JSON, that deserve a passage of their own."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise

from footnote.languages.model import Heading

# In characters: a longer value is cut at its own keys, and a shorter one joins its neighbours.
# The top levels of a file that a person could have written are cut finely, and the rest coarsely.
FINE, COARSE = (300, 40), (1500, 500)
FINE_LEVELS, FINE_FILE = 3, 200_000
MAX_DEPTH = 12

_KEY = r"""(?:"([^"]{1,200}+)"|'([^']{1,200}+)') ?:|([^\s#"'\[\]{},][^#]{0,200}?):(?!\S)"""
_ITEM = r"-(?: +|$)|[\[{]"
# What may follow a key whose value is no scalar, or stand for an item that is none.
_OPENS = r"\s*+(?:[&!]\S*+\s*+)*(?:[\[{]\s*+)*(?:#.*|//.*)?"
_TITLE = r"""- +(?:name|id): +["']?([^"'#|>{\[]{1,60})"""


def indented_keys(lines: list[str]) -> Iterator[Heading]:
    return _Keys(lines).within(0, len(lines), 0, 1, FINE_LEVELS)


class _Keys:
    def __init__(self, lines: list[str]) -> None:
        self._texts = list(map(str.lstrip, lines))
        # Comments and blank lines have none.
        self._indents = [
            len(line) - len(text) if text and text[0] != "#" and text[:2] != "//" else -1
            for line, text in zip(lines, self._texts, strict=True)
        ]
        self._offsets = [0, *accumulate(map(len, lines))]
        self._key, self._item, self._opens = (re.compile(p) for p in (_KEY, _ITEM, _OPENS))

    def within(self, first: int, after: int, top: int, level: int, fine: int) -> Iterator[Heading]:
        """Of these lines, counted from 0. The first key takes in the lines from `top` on."""
        is_fine = fine > 0 and self._offsets[-1] < FINE_FILE
        longest, shortest = FINE if is_fine else COARSE
        lines = self._entries(first, after) if level < MAX_DEPTH else []
        starts = [top, *(self._with_comments(line) for line in lines[1:]), after]
        for line, (start, end) in zip(lines, pairwise(starts), strict=False):
            size, text = self._offsets[end] - self._offsets[line], self._texts[line]
            is_small = size < shortest or max(self._indents[line + 1 : end], default=-1) < 0
            item = self._item.match(text)
            named = None if is_small else re.match(_TITLE, text) if item else self._key.match(text)
            # With no title, it only ends the section before it.
            yield start + 1, line + 1, level, named[named.lastindex or 0] if named else ""
            if item and (size > COARSE[0] or (len(lines) == 1 and not named)):
                self._texts[line] = rest = text[item.end() :]
                self._indents[line] = self._indents[line] + item.end() if rest.strip() else -1
                yield from self.within(line, end, start, level + 1, fine - bool(named))
            elif named and size > longest and self._opens.fullmatch(text, named.end()):
                yield from self.within(line + 1, end, start, level + 1, fine - 1)

    def _entries(self, first: int, after: int) -> list[int]:
        """The lines of the outermost keys or items."""
        indents, texts = self._indents, self._texts
        solid = (n for n in range(first, after) if indents[n] >= 0 and texts[n][:3] != "---")
        if (head := next(solid, None)) is None:
            return []
        level = (n for n in range(head, after) if indents[n] == indents[head])
        if self._item.match(texts[head]):
            return [n for n in level if self._item.match(texts[n])]
        # A list may be as deep as the key that holds it.
        return [n for n in level if texts[n][:2] != "- " and self._key.match(texts[n])]

    def _with_comments(self, line: int) -> int:
        while self._indents[line - 1] < 0 and self._texts[line - 1]:
            line -= 1
        return line
