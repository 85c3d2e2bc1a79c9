"""What a name can stand for, and the bounds on finding out."""

from collections.abc import Callable, Hashable, Iterable
from enum import Enum

from footnote.navigate.codebase import Symbol
from footnote.navigate.resolve.imports import Module

MAX_VALUES = 12
MAX_DEPTH = 20
# Look-ups for one request. Past this, receivers are unknown and names go by nearness.
MAX_STEPS = 4000


class Outside(Enum):
    # Of a library: so is all that it leads to.
    LIBRARY = 1
    # Of the language, and maybe a collection of the workspace's own values.
    BUILT_IN = 2


Value = Symbol | Module | Outside


def symbols_in(values: Iterable[Value]) -> list[Symbol]:
    return [value for value in values if isinstance(value, Symbol)]


def distinct(values: Iterable[Value]) -> list[Value]:
    return list(dict.fromkeys(values))[:MAX_VALUES]


class Memo:
    """Remembers look-ups. One that leads back to itself finds nothing the second time."""

    def __init__(self) -> None:
        self._known: dict[Hashable, list[Value]] = {}
        self._depth = 0
        # Whether the look-up under way rests on a guess, and the finished ones that do.
        self.has_guessed = False
        self._guesses: set[Hashable] = set()

    def guess(self, values: Iterable[Value]) -> list[Value]:
        """Marks these, and so all that is found through them."""
        found = list(values)
        self.has_guessed |= bool(found)
        return found

    def __call__(self, key: Hashable, compute: Callable[[], Iterable[Value]]) -> list[Value]:
        if key not in self._known:
            if self._depth > MAX_DEPTH or len(self._known) > MAX_STEPS:
                return []
            self._known[key] = []
            self._depth += 1
            before, self.has_guessed = self.has_guessed, False
            self._known[key] = distinct(compute())
            if self.has_guessed and self._known[key]:
                self._guesses.add(key)
            self._depth, self.has_guessed = self._depth - 1, before
        self.has_guessed |= key in self._guesses
        return self._known[key]
