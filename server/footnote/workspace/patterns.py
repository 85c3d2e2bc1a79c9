"""One ignore file, arranged so that a name costs a few look-ups however many lines it has."""

import codecs
import os
import re
from dataclasses import dataclass
from functools import lru_cache

from dulwich.wildmatch import MalformedPattern, translate

_WILDCARD = re.compile(rb"[*?\[\\]")
_ANY_FOLDERS = b"(?:[^/]+/)*"
# A star and the fixed text after it, when another star follows in the same name.
_INNER_STAR = re.compile(
    rb"\\.|\[\^/\]\*((?:\\[^/]|\[(?:\\.|[^\]\\])+\]|[^\\\[/(.])+?)(?=\[\^/\]\*)", re.DOTALL
)


@dataclass(frozen=True)
class Line:
    number: int
    text: str
    excludes: bool


class Patterns:
    """Lines in git's ignore syntax. The last one that matches decides."""

    def __init__(self, content: bytes, ignore_case: bool) -> None:
        self.content, self.ignore_case = content, ignore_case
        self._lines: dict[int, Line] = {}
        for_files, for_folders = [], []
        for number, raw in enumerate(content.removeprefix(codecs.BOM_UTF8).split(b"\n"), 1):
            line = _trim(raw)
            glob = line.removeprefix(b"!").removesuffix(b"/")
            if not glob or line.startswith(b"#"):
                continue
            self._lines[number] = Line(number, os.fsdecode(line), not line.startswith(b"!"))
            for_folders.append((number, glob))
            if not line.endswith(b"/"):
                for_files.append((number, glob))
        self._tables = (_Table(for_files, ignore_case), _Table(for_folders, ignore_case))

    def __bool__(self) -> bool:
        return bool(self._lines)

    def match(self, folder: bytes, name: bytes, is_dir: bool) -> Line | None:
        """`folder` is relative to the ignore file, and is empty or ends in a slash."""
        if self.ignore_case:
            folder, name = folder.lower(), name.lower()
        return self._lines.get(self._tables[is_dir].last_match(folder, name))


@lru_cache(maxsize=4096)
def parse(content: bytes, ignore_case: bool = False) -> Patterns:
    return Patterns(content, ignore_case)


class _Table:
    """Most lines are a plain name, path or `*.ending`, and need no regular expression."""

    def __init__(self, globs: list[tuple[int, bytes]], ignore_case: bool) -> None:
        self._names: dict[bytes, int] = {}
        self._paths: dict[bytes, int] = {}
        self._endings: dict[bytes, int] = {}
        name_globs, path_globs = [], []
        for number, glob in globs:
            plain = glob.lower() if ignore_case else glob
            if not _WILDCARD.search(glob):
                (self._paths if b"/" in glob else self._names)[plain.removeprefix(b"/")] = number
            elif b"/" in glob:
                path_globs.append((number, glob.removeprefix(b"/")))
            elif glob.startswith(b"*") and not _WILDCARD.search(glob, 1):
                self._endings[plain[1:]] = number
            else:
                name_globs.append((number, glob))
        self._any_ending = tuple(self._endings)
        self._name_globs = _Alternatives(name_globs, ignore_case) if name_globs else None
        self._path_globs = _Alternatives(path_globs, ignore_case) if path_globs else None

    def last_match(self, folder: bytes, name: bytes) -> int:
        last = self._names.get(name, 0)
        if self._paths:
            last = max(last, self._paths.get(folder + name, 0))
        if name.endswith(self._any_ending):
            last = max(last, *(n for ending, n in self._endings.items() if name.endswith(ending)))
        if self._name_globs and (match := self._name_globs.match(name)):
            last = max(last, self._name_globs.numbers[match.lastindex or 0])
        if self._path_globs and (match := self._path_globs.match(folder + name)):
            last = max(last, self._path_globs.numbers[match.lastindex or 0])
        return last


class _Alternatives:
    """One expression for many globs, last line first. An empty group marks which one matched."""

    def __init__(self, globs: list[tuple[int, bytes]], ignore_case: bool) -> None:
        self.numbers = [0]
        expressions = []
        for number, glob in reversed(globs):
            if expression := _expression(glob):
                self.numbers.append(number)
                expressions.append(expression + rb"\Z()")
        flags = re.DOTALL | (re.IGNORECASE if ignore_case else 0)
        self.match = re.compile(b"|".join(expressions) or b"(?!)", flags).match


def _expression(glob: bytes) -> bytes | None:
    """None for a glob that git gives up on, which matches nothing."""
    if _ends_in_escape(glob):
        return None
    try:
        expression = translate(re.sub(rb"(?<![^/])\*{3,}(?![^/])", b"**", glob))
    except MalformedPattern:
        return None
    # Between two stars, the first place where the text fits is as good as any. Trying no other
    # keeps `*a*a*a*b` and `**/a/**/a/**/b` from taking exponential time.
    expression = _INNER_STAR.sub(lambda m: b"(?>[^/]*?%s)" % m[1] if m[1] else m[0], expression)
    first, *parts = expression.replace(b"(?:.*/)??", _ANY_FOLDERS).split(_ANY_FOLDERS)
    inner = b"".join(b"(?>%s?%s)" % (_ANY_FOLDERS, part) for part in parts[:-1])
    return first + inner + _ANY_FOLDERS + parts[-1] if parts else first


def _trim(line: bytes) -> bytes:
    line = line.removesuffix(b"\r")
    trimmed = line.rstrip(b" ")
    return line[: len(trimmed) + 1] if _ends_in_escape(trimmed) else trimmed


def _ends_in_escape(text: bytes) -> bool:
    return (len(text) - len(text.rstrip(b"\\"))) % 2 == 1
