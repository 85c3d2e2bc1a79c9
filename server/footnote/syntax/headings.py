"""The sections of a document, or the keys of some data, as nested definitions."""

from collections.abc import Iterable
from itertools import islice

from msgspec.structs import replace

from footnote.languages.model import Heading
from footnote.syntax.outline import Definition

MAX_TITLE = 120
MAX_SCOPE = 300
MOST_HEADINGS = 100_000


def sections_of(headings: Iterable[Heading], line_count: int) -> list[Definition]:
    sections: list[Definition] = []
    # The index and the level of each section that has not ended, outermost first.
    unclosed: list[tuple[int, int]] = []
    for start, line, level, title in islice(headings, MOST_HEADINGS):
        while unclosed and unclosed[-1][1] >= level:
            ended = sections[index := unclosed.pop()[0]]
            sections[index] = replace(ended, end=max(ended.line, start - 1))
        if name := title.strip()[:MAX_TITLE]:
            parent = unclosed[-1][0] if unclosed else -1
            scope = sections[parent].symbol[-MAX_SCOPE:] if unclosed else ""
            unclosed.append((len(sections), level))
            sections.append(Definition(name, "heading", start, line, line_count, parent, scope))
    return sections
