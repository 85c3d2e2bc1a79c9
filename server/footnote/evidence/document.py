"""One version of one file, and the passages cut from it: the only form in which code is shown."""

import zlib
from dataclasses import dataclass, field, replace
from functools import cached_property

from footnote.base.printable import line_range
from footnote.base.text import split_lines
from footnote.base.wire import INTERNAL
from footnote.evidence.cells import holding
from footnote.evidence.gate import mask
from footnote.evidence.origin import WORKSPACE, Lines, Origin
from footnote.languages import language_of
from footnote.languages.cells import Section, sections

# A line is cut in two only where stopping before it would waste more room than this.
LONG_LINE = 2000


@dataclass(frozen=True)
class Passage(Lines):
    """Lines of one file, 1-based and inclusive, with credentials masked."""

    uri: str
    path: str
    start_line: int
    end_line: int
    text: str
    symbol: str | None = None
    reason: str = ""
    origin: Origin = field(default=WORKSPACE, metadata=INTERNAL)
    # May be left empty if no line is masked.
    raw_hashes: tuple[int, ...] = field(default=(), repr=False, metadata=INTERNAL)
    sections: tuple[Section, ...] = field(default=(), repr=False, metadata=INTERNAL)

    @property
    def title(self) -> str:
        """For Claude: where it is, and why it is sent."""
        place = f"{self.name}:{line_range(self.start_line, self.end_line)}"
        cell = self.cell.label if self.cell else ""
        about = "; ".join(filter(None, (cell, self.origin.remark(), self.symbol, self.reason)))
        return f"{place} ({about})" if about else place

    def line_hashes(self) -> tuple[int, ...]:
        """Of the lines before masking, so that references can follow them without storing them."""
        return self.raw_hashes or hash_lines(self.text.split("\n"))

    def part(self, start: int, end: int) -> "Passage":
        lines = slice(start - self.start_line, end - self.start_line + 1)
        text, hashes = "\n".join(self.text.split("\n")[lines]), self.raw_hashes[lines]
        return replace(self, start_line=start, end_line=end, text=text, raw_hashes=hashes)

    def opening(self, size: int) -> "Passage | None":
        """Its first lines within this size, of which only a very long last one is not whole."""
        if len(self.text) <= size:
            return self
        end = self.text.rfind("\n", 0, max(0, size + 1))
        if not (text := self.text[: size if size - end > LONG_LINE else max(0, end)]):
            return None
        count = text.count("\n") + 1
        last, hashes = self.start_line + count - 1, self.line_hashes()[:count]
        return replace(self, end_line=last, text=text, raw_hashes=hashes)

    def left_out(self, opening: "Passage | None") -> str:
        """What an opening of it lacks, such as "lines 41-90"."""
        last, rest = opening.end_line if opening else self.start_line - 1, []
        if opening and self.text[len(opening.text) :][:1] not in ("", "\n"):
            rest.append(f"the end of line {last}")
        if last < self.end_line:
            is_one = last + 1 == self.end_line
            rest.append(f"line {last + 1}" if is_one else f"lines {last + 1}-{self.end_line}")
        return " and ".join(rest)


@dataclass(frozen=True)
class Document:
    """`raw` is normalised text that may hold credentials. Only `text` may be shown or sent."""

    uri: str
    path: str
    raw: str = field(repr=False)
    # The index has already put this very text through the gate, which found nothing.
    known_clean: bool = False
    origin: Origin = WORKSPACE

    @cached_property
    def text(self) -> str:
        return self.raw if self.known_clean else mask(self.raw, self.path)

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.text)

    @cached_property
    def _raw_lines(self) -> list[str]:
        return split_lines(self.raw)

    @cached_property
    def sections(self) -> tuple[Section, ...]:
        """Of a notebook."""
        return tuple(sections(self.raw)) if language_of(self.path).has_cells else ()

    def line_hashes(self, start: int = 1, end: int | None = None) -> tuple[int, ...]:
        return hash_lines(self._raw_lines[start - 1 : end])

    def passage(self, start: int, end: int, symbol: str | None = None, reason: str = "") -> Passage:
        end = min(end, len(self.lines))
        text = "\n".join(self.lines[start - 1 : end])
        hashes = () if self.text == self.raw else self.line_hashes(start, end)
        cells = holding(self.sections, start, end) if self.sections else ()
        place = self.uri, self.path, start, end
        return Passage(*place, text, symbol, reason, self.origin, hashes, cells)


@dataclass(frozen=True)
class Selection:
    """What "this code" means. With a `cursor`, it is the definition around that line."""

    document: Document
    start_line: int
    end_line: int
    cursor: int = 0

    @property
    def size(self) -> int:
        lines = self.document.lines[self.start_line - 1 : self.end_line]
        return sum(map(len, lines)) + len(lines)


def hash_lines(lines: list[str]) -> tuple[int, ...]:
    return tuple(map(zlib.crc32, map(str.encode, lines)))
