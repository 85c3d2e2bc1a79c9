"""The one budget that all the evidence for a question is fitted into, with no line sent twice."""

from dataclasses import replace

from footnote.evidence.document import Passage
from footnote.evidence.found import Found


class Budget:
    """In characters. What is only nice to have stops at a `share` of it, leaving the rest."""

    def __init__(self, total: int) -> None:
        self.total, self._spent = total, 0
        # Most useful first. A later one may extend an earlier one.
        self.added: list[Passage] = []
        # For the user and Claude both.
        self.notices: list[str] = []
        self._notes: list[str] = []
        self._lines: dict[str, dict[int, str]] = {}

    def room(self, share: float = 1.0) -> int:
        return max(0, int(share * self.total) - self._spent)

    def add(self, passage: Passage, share: float = 1.0) -> bool:
        """All of it or none. True if its lines are now among those to be sent."""
        taken = self._lines.setdefault(passage.uri, {})
        lines = enumerate(passage.text.split("\n"), passage.start_line)
        new = {number: line for number, line in lines if number not in taken}
        cost = sum(map(len, new.values())) + len(new)
        if cost > self.room(share) or not passage.text or passage.text.isspace():
            return False
        if new:
            self.added.append(passage)
            self._spent += cost
            taken.update(new)
        return True

    def add_opening(self, passage: Passage, share: float = 1.0) -> Passage | None:
        """As much of its start as there is room for, which is returned."""
        if self.add(passage, share):
            return passage
        opening = passage.opening(self.room(share) - 1)
        return opening if opening and self.add(opening, share) else None

    def note(self, text: str) -> None:
        """For Claude alone."""
        self._notes.append(text)
        self._spent += len(text)

    def found(self) -> Found:
        """Passages that overlap or touch become one, in the place of the earliest."""
        runs: list[list[int]] = []
        added, uri, end = self.added, "", 0
        for number in sorted(range(len(added)), key=lambda n: (added[n].uri, added[n].start_line)):
            passage = added[number]
            if not runs or passage.uri != uri or passage.start_line > end + 1:
                runs.append([])
                uri, end = passage.uri, 0
            runs[-1].append(number)
            end = max(end, passage.end_line)
        merged = (self._merge([added[n] for n in run]) for run in sorted(map(sorted, runs)))
        return Found(tuple(merged), tuple(self.notices), tuple(self._notes))

    def _merge(self, run: list[Passage]) -> Passage:
        if len(run) == 1:
            return run[0]
        numbers = range(min(p.start_line for p in run), max(p.end_line for p in run) + 1)
        lines, hashes = self._lines[run[0].uri], dict[int, int]()
        if any(passage.raw_hashes for passage in run):
            for passage in run:
                hashes.update(enumerate(passage.line_hashes(), passage.start_line))
        return replace(
            run[0],
            start_line=numbers[0],
            end_line=numbers[-1],
            text="\n".join(lines[number] for number in numbers),
            reason="; ".join(dict.fromkeys(p.reason for p in run if p.reason)),
            raw_hashes=tuple(hashes[number] for number in numbers) if hashes else (),
        )
