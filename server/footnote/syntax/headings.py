"""The sections of Markdown and reStructuredText, as nested definitions."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from footnote.syntax.outline import Definition

MAX_TITLE = 120
MAX_SCOPE = 300
MOST_HEADINGS = 100_000

_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
_HASHES = re.compile(r" {0,3}(#{1,6})[ \t]+(?=\S)")
_UNDERLINE = re.compile(r"([=\-~^\"'`#*+_:.])\1+\s*")

# The first line, the line of the title, the level and the title.
Heading = tuple[int, int, int, str]


def markdown_headings(lines: list[str]) -> list[Definition]:
    return _sections(_markdown(lines), len(lines))


def restructuredtext_headings(lines: list[str]) -> list[Definition]:
    return _sections(_restructuredtext(lines), len(lines))


def _markdown(lines: list[str]) -> Iterator[Heading]:
    # Front matter is skipped as a fenced block is.
    has_front_matter = lines[:1] == ["---"] and "---" in lines[1:]
    fence = ""
    for number, line in enumerate(lines, 1):
        if fence:
            if fence in line and not line.strip().strip(fence[0]):
                fence = ""
        elif number == 1 and has_front_matter:
            fence = "---"
        elif opening := _FENCE.match(line):
            fence = opening[1]
        elif hashes := _HASHES.match(line):
            title = line[hashes.end() :].rstrip()
            bare = title.rstrip("#")
            yield number, number, len(hashes[1]), bare if bare.endswith(" ") else title
        elif line.startswith(("==", "--")) and number > 1 and _UNDERLINE.fullmatch(line):
            title = lines[number - 2]
            alone = number == 2 or not lines[number - 3].strip()
            if alone and title.strip() and not title.startswith(("#", "    ", "- ", ">", "|")):
                yield number - 1, number - 1, 1 if line[0] == "=" else 2, title


def _restructuredtext(lines: list[str]) -> Iterator[Heading]:
    # A style's level is the order in which it first appears.
    levels: dict[tuple[str, bool], int] = {}
    for index, line in enumerate(lines[1:], 1):
        if not _UNDERLINE.fullmatch(line):
            continue
        title = lines[index - 1]
        above = lines[index - 2].strip() if index > 1 else ""
        overlined = above == line.strip()
        if not title.strip() or _UNDERLINE.fullmatch(title):
            continue
        if not overlined and (above or title[0].isspace()):
            continue
        if len(line.rstrip()) >= min(len(title.strip()), 4):
            level = levels.setdefault((line[0], overlined), len(levels))
            yield index - overlined, index, level, title


def _sections(headings: Iterable[Heading], line_count: int) -> list[Definition]:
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
