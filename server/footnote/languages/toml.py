import re
from collections.abc import Iterator

from footnote.languages.model import HASH, Heading, Language

_TABLE = r"""\s*+\[\[?\s*+((?>[\w. -]++|"[^"]*+"|'[^']*+')++)\]\]?\s*+(?:#.*)?"""


def _tables(lines: list[str]) -> Iterator[Heading]:
    is_table = re.compile(_TABLE).fullmatch
    quotes, depth, start = "", 0, 1
    for number, line in enumerate(lines, 1):
        if quotes:
            quotes = "" if quotes in line else quotes
        elif line.lstrip().startswith("#"):
            continue
        elif depth <= 0 and (table := is_table(line)):
            yield start, number, 1, re.sub("[\"']", "", table[1])
        else:
            quotes = next((q for q in ('"""', "'''") if line.count(q) % 2), "")
            # A row of an array may look like a table.
            code = re.sub(r"""#.*|"(?>[^"\\]|\\.)*+"?|'[^']*+'?""", "", line)
            depth = max(0, depth + code.count("[") - code.count("]"))
        start = number + 1


TOML = Language(
    "toml", "toml", HASH, files="pipfile", purpose="config", masking="config", headings=_tables
)
