"""What to keep of a long text: a log's errors and its end, or some of each file of a diff."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice, pairwise

from footnote.context.attached.patches import FileDiff
from footnote.evidence.budget import fair_shares
from footnote.index.roles import Role, role_of

MOST_ERRORS = 12
MOST_FILES = 25
OPENING_LINES, LAST_LINES, MARGIN, LONGEST_TRACE = 3, 50, 2, 120
# Shares of the room. The last lines come before anything else, and grow once the errors are in.
LAST_SHARE, ERROR_SHARE, ONE_ERROR_SHARE, END_SHARE = 0.1, 0.75, 0.35, 0.2
LONG_LINE = 1000

# Most telling first. They are matched in lower case.
_TROUBLE = [
    re.compile(r"traceback|panic|fatal|exception|segmentation|sanitizer|assert|critical|caused by"),
    re.compile(
        r"(?<!\b0 )(?<!no )(?:err(?:or|\b)|fail|denied|refused|timed out|killed|not ok\b|[✗✕×●])"
    ),
    re.compile(r"warn|cannot|unable|invalid|not found|undefined"),
]
_IN_TRACE = re.compile(
    r'^\s|\t|\s\s(?:at |from |File ")|Traceback|goroutine |Caused by|#\d+ |\.[a-z]+:\d'
)
# Lines that differ only in their numbers and ids are alike.
_COUNTING = str.maketrans("", "", "0123456789abcdef")
# What a question may point at: an id, a name in code, or a quotation.
_POINTER = re.compile(r"""(?<!\w)["'`]([^"'`\n]{4,80})["'`]|([\w.:-]{0,40}[\d_][\w.:-]{0,40}\w)""")


class Cutter:
    def __init__(self, lines: Sequence[str], room: int, question: str = "") -> None:
        self._lines, self._room, self._question = lines, room, question
        self._longest = max(LONG_LINE, room // (len(lines) + 1) - 100)
        self._kept: dict[int, str] = {}
        self._spent = 0

    def of_log(self) -> dict[int, str]:
        """By their places, from 0. A very long line is shortened."""
        backwards = range(len(self._lines) - 1, -1, -1)
        self._take(backwards[:1], 1)
        self._take(backwards[:LAST_LINES], LAST_SHARE)
        self._take(range(min(OPENING_LINES, len(self._lines))), LAST_SHARE)
        for line in self._errors:
            if self._spent < ERROR_SHARE * self._room:
                self._take(self._around(line), ONE_ERROR_SHARE)
        if self._errors and self._is_repetitive:
            self._take(backwards[:LAST_LINES], END_SHARE)
        else:
            # This is more likely prose or code, whose start says most.
            self._take(range(len(self._lines)), 0.75 * (1 - self._spent / self._room))
            self._take(backwards, 1)
        return self._kept

    def of_diff(self, diffs: Sequence[FileDiff]) -> dict[int, str]:
        self._take(range(diffs[0].start), LAST_SHARE)
        chosen = sorted(diffs, key=lambda diff: role_of(diff.paths[-1]) != Role.SOURCE)[:MOST_FILES]
        parts = [range(diff.start, diff.stop) for diff in chosen]
        parts.append(range(len(self._lines) - 1, diffs[-1].stop - 1, -1))
        sizes = [sum(min(len(self._lines[n]), self._longest + 50) + 1 for n in p) for p in parts]
        for part, size in zip(parts, fair_shares(sizes, self._room - self._spent), strict=True):
            self._take(part, size / self._room)
        return self._kept

    def gist(self) -> str:
        """What to search for: the errors among a log's noise, or else each distinct line."""
        numbers: Iterable[int] = sorted(self._first.values())
        if self._is_repetitive and self._errors:
            numbers = dict.fromkeys(n for line in self._errors for n in sorted(self._around(line)))
        lines = (self._shortened(number) for number in islice(numbers, self._room // 10))
        return "\n".join(lines)[: self._room]

    @cached_property
    def _shapes(self) -> list[str]:
        return "\n".join(self._lines).translate(_COUNTING).split("\n")

    @cached_property
    def _first(self) -> dict[str, int]:
        return dict(zip(reversed(self._shapes), range(len(self._lines) - 1, -1, -1), strict=False))

    @property
    def _is_repetitive(self) -> bool:
        return len(self._first) * 2 < len(self._lines) or len(self._lines) > 1000

    @cached_property
    def _errors(self) -> list[int]:
        """Lines that the question points at. Then the rare before the common, from both ends."""
        lines, counts = self._lines, Counter(self._shapes)
        found: list[int] = []
        for word in [a or b for a, b in _POINTER.findall(self._question[:1000]) if a or b[3:]][:4]:
            holders = [number for number, line in enumerate(lines) if word in line]
            found += holders[:2] + holders[-2:]
        found = found[: MOST_ERRORS // 3]
        ranks: list[list[int]] = [[] for _ in range(2 * len(_TROUBLE))]
        for shape, number in self._first.items():
            line = lines[number].lower()
            if (
                rank := next((n for n, p in enumerate(_TROUBLE) if p.search(line)), None)
            ) is not None:
                ranks[2 * rank + (counts[shape] > 20)].append(number)
        # A trace is seen whole from its last line, which also tells it from the others.
        in_turns = [_from_both_ends(sorted(numbers)) for numbers in ranks]
        found += [number for rank in (0, 2) for number in in_turns[rank][: MOST_ERRORS // 2]]
        found += [number for numbers in in_turns for number in numbers[:MOST_ERRORS]]
        return list(dict.fromkeys(found))[:MOST_ERRORS]

    def _around(self, line: int) -> Iterator[int]:
        """It, and the trace on either side of it, nearest first."""
        yield line
        misses = {-1: 0, 1: 0}
        for distance in range(1, LONGEST_TRACE):
            for step in misses:
                if misses[step] < MARGIN and 0 <= (at := line + step * distance) < len(self._lines):
                    is_trace = _IN_TRACE.search(self._lines[at], 0, LONG_LINE)
                    misses[step] = 0 if is_trace else misses[step] + 1
                    yield at

    def _take(self, numbers: Iterable[int], share: float) -> None:
        limit = min(self._room, self._spent + round(share * self._room))
        for number in numbers:
            if number not in self._kept:
                if self._spent + len(line := self._shortened(number)) + 1 > limit:
                    return
                self._kept[number] = line
                self._spent += len(line) + 1

    def _shortened(self, number: int) -> str:
        """Its start and its end, and between them its first trouble."""
        if len(line := self._lines[number]) <= self._longest:
            return line
        third, lower = self._longest // 3, line.lower()
        trouble = filter(None, (p.search(lower, third, len(line) - third) for p in _TROUBLE[:2]))
        middle = max(third, next((found.start() for found in trouble), 0) - third // 3)
        middle = min(middle, len(line) - 2 * third)
        pieces = [line[:third], line[middle : middle + third], line[-third:]]
        return " […] ".join(pieces) if middle > third else f"{line[: 2 * third]} […] {pieces[2]}"


def _from_both_ends(numbers: list[int]) -> list[int]:
    ends = zip(numbers[::-1], numbers[:MOST_ERRORS], strict=False)
    return list(dict.fromkeys(number for pair in ends for number in pair))


def runs(numbers: Iterable[int]) -> list[range]:
    ordered = sorted(numbers)
    breaks = [n for n, (a, b) in enumerate(pairwise(ordered), 1) if b > a + 1]
    edges = pairwise([0, *breaks, len(ordered)]) if ordered else ()
    return [range(ordered[a], ordered[b - 1] + 1) for a, b in edges]
