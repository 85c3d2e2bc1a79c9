"""Cutting a file at its definitions, into chunks that cover every line exactly once."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, count
from operator import add

from footnote.syntax.outline import Chunk, Definition

# Sizes are in characters. A longer run of lines is split, at a boundary between these two.
LONGEST = 1500
SHORTEST_PIECE = 700
# A split leaves at least this much for the last piece.
SHORTEST_REST = 300
# Types and variables under these sizes share a chunk with their neighbours.
TINY_TYPE = 100
TINY_VARIABLE = 400
# Functions nested in a function stay in its chunks, unless it is this long.
VERY_LONG = 3000

# Blank lines, closing brackets and their like, which say nothing by themselves.
_FILLER = re.compile(
    r"(?>[ \t\f]*+(?:[)\]}>;, \t]++|end\b[),]*+|#endif\b.*+|\{-#.*+|fi\b|</script>)?\n)*+"
)
_AFTER_BLANK = re.compile(r"\n[ \t]*+\n([ \t]*+)(?=[^\s)\]}])")
_ANY_LINE = re.compile(r"\n([ \t]*+)(?=[^\s)\]}.])(?!end\b)")


def cut(text: str, lines: list[str], definitions: Sequence[Definition]) -> list[Chunk]:
    if not lines:
        return []
    if not text.endswith("\n"):
        text += "\n"
    # `offsets[n]` is where line n starts. The last is the end of the text.
    offsets = [0, *map(add, accumulate(map(len, lines), initial=0), count())]
    runs = list(_runs(definitions, offsets))
    starts: list[int] = []
    owners: list[int] = []
    for start, after, owner in runs:
        filler = _FILLER.match(text, offsets[start], offsets[after])
        assert filler
        if filler.end() == offsets[after]:
            continue
        if filler.end() > offsets[start]:
            start = bisect_left(offsets, filler.end(), start)
        while start:
            starts.append(start)
            owners.append(owner)
            start = _next_piece(text, offsets, start, after)
    if not starts:
        return [Chunk(1, len(lines), -1)]
    starts[0] = 1
    ends = [start - 1 for start in starts[1:]]
    return list(map(Chunk, starts, [*ends, len(lines)], owners))


def _runs(definitions: Sequence[Definition], offsets: list[int]) -> Iterator[tuple[int, int, int]]:
    """The first line, the line after the last, and the owner of each run of lines."""
    position = 1
    # The definitions that have chunks of their own and have not ended, outermost first.
    unclosed: list[int] = []
    # Lines up to this one belong to a definition that is not cut any further.
    sealed = 0
    for index, definition in enumerate(definitions):
        start, end = definition.start, definition.end
        if start <= sealed:
            continue
        size = offsets[end + 1] - offsets[start]
        has_members = index + 1 < len(definitions) and definitions[index + 1].parent == index
        if not _stands_alone(definition, size, has_members):
            continue
        while unclosed and (after := definitions[unclosed[-1]].end + 1) <= start:
            owner = unclosed.pop()
            if position < after:
                yield position, after, owner
                position = after
        if position < start:
            yield position, start, unclosed[-1] if unclosed else -1
            position = start
        unclosed.append(index)
        is_whole = definition.kind == "function" and size < VERY_LONG
        if is_whole or not has_members:
            sealed = end
        elif definition.kind != "heading":
            # A key's own line goes with the first key inside it.
            sealed = definition.line
    for owner in (*reversed(unclosed), -1):
        after = definitions[owner].end + 1 if owner >= 0 else len(offsets) - 1
        if position < after:
            yield position, after, owner
            position = after


def _stands_alone(definition: Definition, size: int, has_members: bool) -> bool:
    if definition.kind in ("function", "heading"):
        return True
    if definition.start == definition.end:
        return False
    if definition.kind in ("type", "module"):
        return has_members or size >= TINY_TYPE
    return size >= TINY_VARIABLE


def _next_piece(text: str, offsets: list[int], start: int, after: int) -> int:
    """Where the next piece of a run starts, or 0 if the rest is one piece."""
    first, last = offsets[start], offsets[after]
    if last - first <= LONGEST:
        return 0
    low, high = first + SHORTEST_PIECE, min(first + LONGEST, last - SHORTEST_REST)
    for boundary in (_AFTER_BLANK, _ANY_LINE):
        # The least indented line is the likeliest to start a statement. Of those, the last.
        if found := [(-len(m[1]), m.start(1)) for m in boundary.finditer(text, low, high)]:
            return bisect_left(offsets, max(found)[1], start)
    # Long lines or filler: cut at the next line that says something.
    line = max(start + 1, bisect_right(offsets, high, start) - 1)
    filler = _FILLER.match(text, offsets[line], last)
    assert filler
    return bisect_left(offsets, filler.end(), start) if filler.end() < last else 0
