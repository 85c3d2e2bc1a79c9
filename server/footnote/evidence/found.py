"""What a search, a provider or a tool gives."""

from dataclasses import dataclass, field, replace
from typing import Self

from footnote.base.wire import INTERNAL
from footnote.evidence.document import Passage

NOTHING_FOUND = "Nothing was found."


@dataclass(frozen=True)
class Found:
    passages: tuple[Passage, ...]
    # What the user and Claude should know of these results, such as that indexing is not done.
    notices: tuple[str, ...] = ()
    # What only Claude needs, such as an outline of the lines that did not fit.
    notes: tuple[str, ...] = field(default=(), metadata=INTERNAL)

    def telling(self, *notices: str) -> Self:
        return replace(self, notices=(*notices, *self.notices)) if notices else self

    def joined(self, other: "Found") -> "Found":
        return Found(
            self.passages + other.passages, self.notices + other.notices, self.notes + other.notes
        )

    def remarks(self) -> list[str]:
        """All that a tool's result says besides its passages."""
        is_empty = not (self.passages or self.notes)
        return [*[NOTHING_FOUND] * is_empty, *self.notes, *self.notices]
