import re
from collections.abc import Iterator

from footnote.languages.model import Heading, Language

_UNDERLINE = r"([=\-~^\"'`#*+_:.])\1+\s*"


def _headings(lines: list[str]) -> Iterator[Heading]:
    is_underline = re.compile(_UNDERLINE).fullmatch
    # A style's level is the order in which it first appears.
    levels: dict[tuple[str, bool], int] = {}
    for index, line in enumerate(lines[1:], 1):
        if not is_underline(line):
            continue
        title = lines[index - 1]
        above = lines[index - 2].strip() if index > 1 else ""
        overlined = above == line.strip()
        if not title.strip() or is_underline(title):
            continue
        if not overlined and (above or title[0].isspace()):
            continue
        if len(line.rstrip()) >= min(len(title.strip()), 4):
            level = levels.setdefault((line[0], overlined), len(levels))
            yield index - overlined, index, level, title


RESTRUCTUREDTEXT = Language(
    "restructuredtext", "rst", purpose="prose", masking="prose", headings=_headings
)
