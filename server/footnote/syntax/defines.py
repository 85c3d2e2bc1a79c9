"""Runs of one-line `#define`s, which make up most of many C headers.

The parser sees only the first line of a run. If it finds a macro there, and not a comment or a
string, the other lines are macros too.
"""

import re

from footnote.syntax.matches import Match

_LINE = rb"#[ \t]*+define[ \t]++[A-Za-z_]\w{0,190}+(?>[^\n/\\]++|/\*[^\n*\\]*+\*/|/(?!\*))*+\n"
_RUN = re.compile(rb"\n(?=#)(%b)((?>\n*+%b)++)" % (_LINE, _LINE))
_NAME = re.compile(r"#[ \t]*+define[ \t]++(\w++)")

# By the line of a run's first macro: how many lines follow it.
Runs = dict[int, int]


def without_runs(source: bytes) -> tuple[bytes, Runs]:
    kept: list[bytes] = []
    runs: Runs = {}
    copied, line = 0, 1
    for run in _RUN.finditer(source):
        start, end = run.span(2)
        line += source.count(b"\n", copied, start)
        runs[line - 1] = count = source.count(b"\n", start, end)
        kept += source[copied:start], b"\n" * count
        copied, line = end, line + count
    return b"".join((*kept, source[copied:])), runs


def with_runs(matches: list[Match], runs: Runs, source: bytes, lines: list[str]) -> list[Match]:
    """`source` is what was parsed, in which each line of a run is one line feed."""
    restored = []
    for match in matches:
        restored.append(match)
        if match.kind == "macro" and (count := runs.get(match.line)):
            match.end, match.end_byte = match.line, source.index(b"\n", match.start_byte) + 1
            after = match.end_byte - 1 - match.line
            for line in range(match.line + 1, match.line + count + 1):
                if found := _NAME.match(lines[line - 1]):
                    place = after + line, after + line + 1, line, line, line
                    restored.append(Match(found[1], "macro", match.pattern, *place, "", None))
    return restored
