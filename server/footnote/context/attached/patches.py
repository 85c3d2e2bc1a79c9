"""The unified diffs in a text, whichever tool wrote them and whatever stands before each line."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from footnote.git.patches import unquoted

_OPENS = re.compile(r"(.{0,100}?)(?:diff --(?:git|cc|combined) |(--- )(?=\S))")
_NAMES = re.compile(r"(?:--- |\+\+\+ |(?:rename|copy) (?:from|to) )([^\t]+)")
_HUNK = re.compile(
    r"(@{2,9}) (?:-\d+(?:,\d+)? )*?-(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @"
)
_NEXT_COMMIT = re.compile(r"(?:commit|From) [0-9a-f]{7}")


class Row(NamedTuple):
    """A line of a hunk."""

    # Its place in the text, from 0, and the column at which the file's own line starts.
    at: int
    column: int
    sign: str


class Hunk(NamedTuple):
    at: int
    old_start: int
    new_start: int
    rows: list[Row]


@dataclass
class FileDiff:
    start: int
    stop: int
    # As they are written, so perhaps behind `a/` or `b/`. The new one is last.
    paths: list[str] = field(default_factory=list)
    hunks: list[Hunk] = field(default_factory=list)


def has_diff(text: str) -> bool:
    return "diff --" in text or "@@ -" in text


def file_diffs(lines: Sequence[str]) -> Iterator[FileDiff]:
    at = 0
    while at < len(lines):
        if (indent := _opening(lines, at)) is None:
            at += 1
        else:
            yield (diff := _read(lines, at, indent))
            at = diff.stop


def _opening(lines: Sequence[str], at: int) -> int | None:
    """The width of what stands before it, if a file's diff opens at this line."""
    if "--" not in lines[at] or not (found := _OPENS.match(lines[at])):
        return None
    indent = found.end(1)
    is_pair = any(line.startswith("+++ ", indent) for line in lines[at + 1 : at + 2])
    return indent if is_pair or not found[2] else None


def _read(lines: Sequence[str], start: int, indent: int) -> FileDiff:
    diff, old, new, width = FileDiff(start, start), 0, 0, 1
    for at in range(start, len(lines)):
        line = lines[at][indent:]
        is_within = old > 0 or new > 0
        if at > start and (line.startswith("diff --") or _NEXT_COMMIT.match(line)):
            break
        if line[:1] == "@" and (hunk := _HUNK.match(line)):
            old, new, width = int(hunk[3] or 1), int(hunk[5] or 1), len(hunk[1]) - 1
            diff.hunks.append(Hunk(at, int(hunk[2]), int(hunk[4]), []))
        elif not diff.hunks:
            diff.paths += [unquoted(name.encode()) for name in _NAMES.findall(line)[:1]]
        # An edited diff may hold more lines than it says.
        elif is_within or (line[:1] in tuple(" +-\\") and _opening(lines, at) is None):
            signs = line[:width]
            sign = "-" if "-" in signs else "+" if "+" in signs else signs[:1]
            if sign != "\\":
                old, new = old - (sign != "+"), new - (sign != "-")
                column = indent + (width if sign in "+- " else 0)
                diff.hunks[-1].rows.append(Row(at, column, sign if sign in ("+", "-") else " "))
        else:
            break
        diff.stop = at + 1
    # A binary file has no other names than those of its first line.
    named = re.findall(r'"[^"]+"|\w/.+?(?= "?\w/|$)|\S+', lines[start][indent:][:1000])[2:]
    diff.paths = [p for p in diff.paths if p != "/dev/null"] or [
        unquoted(n.encode()) for n in named
    ]
    return diff
