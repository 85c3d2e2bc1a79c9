"""Between the three ways to count a notebook's lines: in its cell text, in a cell, and in its file.

All of the server counts the first way. Users and editors are given the other two.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from footnote.languages.cells import OUTPUT, Section


@dataclass(frozen=True)
class InCell:
    """Lines within a cell. For its output, they are all of the cell's."""

    number: int
    start_line: int
    end_line: int
    output: bool
    # The lines may run on into later cells.
    last_number: int
    language: str

    @property
    def label(self) -> str:
        if self.last_number > self.number:
            return f"cells {self.number}-{self.last_number}"
        return f"{'output of ' * self.output}cell {self.number}"


def holding(sections: Sequence[Section], start: int, end: int) -> tuple[Section, ...]:
    """Those of each cell that these lines touch."""
    cells = {each.cell for each in sections if each.start <= end and start <= each.end}
    return tuple(each for each in sections if each.cell in cells)


def without_markers(sections: Sequence[Section], start: int, end: int) -> tuple[int, int]:
    markers = {each.start for each in sections}
    own = [line for line in range(start, end + 1) if line not in markers] if markers else []
    return (own[0], own[-1]) if own else (start, end)


def in_cell(sections: Sequence[Section], start: int, end: int) -> InCell | None:
    if not (touched := _touched(sections, start, end)):
        return None
    first = touched[0]
    source = next(each for each in sections if each.cell == first.cell)
    count, is_output = max(1, source.end - source.start), first.kind == OUTPUT
    lines = (min(count, max(1, line - source.start)) for line in (start * (not is_output), end))
    return InCell(first.cell, next(lines), next(lines), is_output, touched[-1].cell, first.kind)


def in_file(sections: Sequence[Section], start: int, end: int) -> tuple[int, int] | None:
    """None where they are not saved. Beside a cell's source, its output is not counted."""
    touched = _touched(sections, start, end)
    touched = [each for each in touched if each.kind != OUTPUT] or touched
    if not touched or not all(each.file_start for each in touched):
        return None
    firsts, lasts = zip(*(_in_file(each, start, end) for each in touched), strict=True)
    return min(firsts), max(lasts)


def from_cell(sections: Sequence[Section], cell: int, line: int) -> int:
    source = next(each for each in sections if each.cell == cell)
    return min(source.start + line, source.end)


def from_file(sections: Sequence[Section], start: int, end: int) -> tuple[int, int]:
    """Lines that hold no cell's text, such as those of an image, stand for the nearest that do."""
    if not (saved := [each for each in sections if each.file_start]):
        return start, end
    nearest = min(saved, key=lambda each: max(each.file_start - start, start - each.file_end))
    touched = [each for each in saved if each.file_start <= end and start <= each.file_end]
    firsts, lasts = zip(*(_from_file(s, start, end) for s in touched or [nearest]), strict=True)
    return min(firsts), max(lasts)


def _touched(sections: Sequence[Section], start: int, end: int) -> list[Section]:
    """A marker alone counts only where there is nothing else."""
    touched = [each for each in sections if each.start <= end and start <= each.end]
    return [each for each in touched if each.start < min(end, each.end)] or touched


def _in_file(section: Section, start: int, end: int) -> tuple[int, int]:
    first, last = section.file_start, section.file_end
    if not section.is_line_for_line:
        return first, last
    return _within(first, last, first - section.start - 1, start, end)


def _from_file(section: Section, start: int, end: int) -> tuple[int, int]:
    first, last = min(section.start + 1, section.end), section.end
    if not section.is_line_for_line:
        return first, last
    return _within(first, last, first - section.file_start, start, end)


def _within(first: int, last: int, shift: int, start: int, end: int) -> tuple[int, int]:
    return min(last, max(first, start + shift)), min(last, max(first, end + shift))
