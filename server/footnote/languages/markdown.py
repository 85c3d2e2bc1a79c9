import re
from collections.abc import Iterator

from footnote.languages.model import Heading, Language

_FENCE = r"\s*(`{3,}(?=[^`]*$)|~{3,})"
_HASHES = r" {0,3}(#{1,6})[ \t]+(?=\S)"
_UNDERLINE = r"(?:=+|-+)\s*"


def _headings(lines: list[str]) -> Iterator[Heading]:
    fences, titles = re.compile(_FENCE), re.compile(_HASHES)
    # Front matter is skipped as a fenced block is.
    has_front_matter = lines[:1] == ["---"] and "---" in lines[1:]
    fence = ""
    for number, line in enumerate(lines, 1):
        if fence:
            if fence in line and not line.strip().strip(fence[0]):
                fence = ""
        elif number == 1 and has_front_matter:
            fence = "---"
        elif opening := fences.match(line):
            fence = opening[1]
        elif hashes := titles.match(line):
            title = line[hashes.end() :].rstrip()
            bare = title.rstrip("#")
            yield number, number, len(hashes[1]), bare if bare.endswith(" ") else title
        elif line.startswith(("==", "--")) and number > 1 and re.fullmatch(_UNDERLINE, line):
            title = lines[number - 2]
            alone = number == 2 or not lines[number - 3].strip()
            if alone and title.strip() and not title.startswith(("#", "    ", "- ", ">", "|")):
                yield number - 1, number - 1, 1 if line[0] == "=" else 2, title


MARKDOWN = Language(
    "markdown", "md markdown mdx", purpose="prose", masking="prose", headings=_headings
)
