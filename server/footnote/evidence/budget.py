"""The one budget that all the evidence for a question is fitted into, with no line sent twice."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from footnote.evidence.document import Passage
from footnote.evidence.found import Found

# A reader gets less from many scraps than from a few passages. A larger budget allows more.
MOST_PASSAGES = 40
CHARACTERS_A_PASSAGE = 800
TITLE_CHARACTERS = 100
# A gap this small between two passages costs less than the second one's title.
GAP_LINES = 4
GAP_CHARACTERS = 240

# Gives some other lines of a passage's text, if they can be had.
Reader = Callable[[Passage, int, int], Passage | None]


def fair_shares(sizes: Sequence[int], room: int) -> list[int]:
    """Room for each. The small ones get all that they need, and the others share the rest."""
    shares = list(sizes)
    for done, number in enumerate(sorted(range(len(sizes)), key=sizes.__getitem__)):
        shares[number] = min(sizes[number], max(0, room) // (len(sizes) - done))
        room -= shares[number]
    return shares


class Budget:
    """In characters. What is only nice to have stops at a `share` of it, leaving the rest."""

    def __init__(self, total: int, reader: Reader = lambda passage, start, end: None) -> None:
        self.total, self._spent, self._reader = total, 0, reader
        # One is kept for the orientation.
        self._count, self._most = 0, max(MOST_PASSAGES, total // CHARACTERS_A_PASSAGE) - 1
        # Most useful first. A later one may extend an earlier one.
        self.added: list[Passage] = []
        # For the user and Claude both.
        self.notices: list[str] = []
        self._notes: list[str] = []
        self._lines: dict[str, dict[int, str]] = {}
        # What opens the conversation. It is apart, so that it is the same for every question.
        self.orientation: Found | None = None

    def room(self, share: float = 1.0) -> int:
        return max(0, int(share * self.total) - self._spent)

    def add(self, passage: Passage, share: float = 1.0) -> bool:
        """All of it or none. True if its lines are now among those to be sent."""
        if not passage.text or passage.text.isspace():
            return False
        taken = self._lines.setdefault(passage.uri, {})
        pieces = [passage, *self._gaps(passage, taken)] if taken else [passage]
        lines = (line for p in pieces for line in enumerate(p.text.split("\n"), p.start_line))
        if not (new := {number: line for number, line in lines if number not in taken}):
            return True
        cost = sum(map(len, new.values())) + len(new)
        # Each run of new lines starts a passage, unless it continues one, and may join the next.
        more = sum((n - 1 not in new and n - 1 not in taken) - (n + 1 in taken) for n in new)
        if cost > self.room(share) or (more > 0 and self._count >= share * self._most):
            return False
        self.added += pieces
        self._spent, self._count = self._spent + cost, self._count + more
        taken.update(new)
        return True

    def add_opening(self, passage: Passage, share: float = 1.0) -> Passage | None:
        """As much of its start as there is room for, which is returned."""
        if self.add(passage, share):
            return passage
        opening = passage.opening(self.room(share) - 1)
        return opening if opening and self.add(opening, share) else None

    def allow_more(self, passages: int) -> None:
        """For evidence that comes in scraps, as a diff does. Their titles then take room."""
        if (more := min(passages, self.room() // (5 * TITLE_CHARACTERS))) > 0:
            self._most, self._spent = self._most + more, self._spent + more * TITLE_CHARACTERS

    def leave_only(self, share: float) -> None:
        """For evidence that all but settles the question: what follows gets no more than this."""
        self.total = min(self.total, self._spent + int(share * self.total))

    def note(self, text: str) -> None:
        """For Claude alone."""
        self._notes.append(text)
        self._spent += len(text)

    def orient(self, part: str | Passage) -> None:
        """It takes no room. A passage that was already added, even in part, is left out."""
        before = self.orientation or Found(())
        if isinstance(part, str):
            self.orientation = replace(before, notes=(*before.notes, part))
        elif self._lines.get(part.uri, {}).keys().isdisjoint(range(1, part.end_line + 1)):
            self.orientation = replace(before, passages=(*before.passages, part))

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
        opening = self.orientation.passages if self.orientation else ()
        return Found((*merged, *opening), tuple(self.notices), tuple(self._notes))

    def _gaps(self, passage: Passage, taken: dict[int, str]) -> Iterator[Passage]:
        """The few lines, on either side, that would join it to what is already being sent."""
        for edge, step in ((passage.start_line, -1), (passage.end_line, 1)):
            size = next((n for n in range(GAP_LINES + 1) if edge + step * (n + 1) in taken), 0)
            if size and edge not in taken:
                gap = self._reader(passage, *sorted((edge + step, edge + step * size)))
                if gap and len(gap.text) <= GAP_CHARACTERS:
                    yield gap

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
            sections=tuple(sorted({s for p in run for s in p.sections}, key=lambda s: s.start)),
        )
