"""The sections of a document, as nested definitions."""

from collections.abc import Iterable
from itertools import islice

from footnote.languages.model import Heading
from footnote.syntax.outline import Definition

MAX_TITLE = 120
MAX_SCOPE = 300
MOST_HEADINGS = 100_000


def sections_of(headings: Iterable[Heading], line_count: int) -> list[Definition]:
    found = list(islice(headings, MOST_HEADINGS))
    ends = [line_count] * len(found)
    parents: list[int] = []
    unclosed: list[int] = []
    for index, (start, _, level, _) in enumerate(found):
        while unclosed and found[unclosed[-1]][2] >= level:
            ends[unclosed.pop()] = start - 1
        parents.append(unclosed[-1] if unclosed else -1)
        unclosed.append(index)
    sections: list[Definition] = []
    for (start, line, _, title), end, parent in zip(found, ends, parents, strict=True):
        scope = sections[parent].symbol[-MAX_SCOPE:] if parent >= 0 else ""
        name = title.strip()[:MAX_TITLE]
        sections.append(Definition(name, "heading", start, line, max(end, line), parent, scope))
    return sections
