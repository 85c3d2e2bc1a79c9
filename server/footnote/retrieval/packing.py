"""Fitting passages into a budget, with no line sent twice."""

from dataclasses import replace

from footnote.workspace.document import Passage

# A passage that doesn't fit is cut, unless less than this would be left of it.
SMALLEST_CUT = 600


class Packer:
    """Passages that overlap or touch become one, in the place of the earliest."""

    def __init__(self, budget: int) -> None:
        self.room = budget
        self._passages: dict[int, Passage] = {}
        self._by_file: dict[str, list[int]] = {}
        self._added = 0

    @property
    def passages(self) -> tuple[Passage, ...]:
        return tuple(self._passages.values())

    def add(self, passage: Passage, may_cut: bool = True) -> None:
        if passage.text.isspace() or not passage.text:
            return
        numbers = self._by_file.setdefault(passage.uri, [])
        near = [number for number in numbers if _touch(self._passages[number], passage)]
        merged = _merge([*(self._passages[number] for number in near), passage])
        cost = _size(merged) - sum(_size(self._passages[number]) for number in near)
        if cost > self.room:
            kept = len(passage.text) - (cost - self.room)
            if may_cut and kept >= SMALLEST_CUT:
                start = passage.start_line
                self.add(passage.part(start, start + passage.text.count("\n", 0, kept) - 1))
        elif cost > 0:
            self.room -= cost
            for number in near[1:]:
                del self._passages[number]
                numbers.remove(number)
            if not near:
                self._added += 1
                numbers.append(self._added)
            self._passages[near[0] if near else self._added] = merged


def _size(passage: Passage) -> int:
    return len(passage.text) + 1


def _touch(one: Passage, other: Passage) -> bool:
    return one.start_line <= other.end_line + 1 and other.start_line <= one.end_line + 1


def _merge(passages: list[Passage]) -> Passage:
    if len(passages) == 1:
        return passages[0]
    start = min(passage.start_line for passage in passages)
    lines: list[str] = []
    hashes: list[int] = []
    for passage in sorted(passages, key=lambda p: p.start_line):
        known = start + len(lines) - passage.start_line
        lines += passage.text.split("\n")[known:]
        hashes += passage.line_hashes()[known:]
    reasons = dict.fromkeys(part for p in passages for part in p.reason.split("; ") if part)
    return replace(
        passages[0],
        start_line=start,
        end_line=start + len(lines) - 1,
        text="\n".join(lines),
        reason="; ".join(reasons),
        raw_hashes=tuple(hashes),
    )
