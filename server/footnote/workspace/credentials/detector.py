"""Running many patterns over a text at little more than the cost of reading it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

# In code a bare word is an expression. In configuration it is a value. In prose it may be either.
Mode = Literal["code", "config", "prose"]
Span = tuple[int, int]

_BLOCK = 1 << 18


@dataclass(frozen=True)
class Detector:
    """`pattern` is tried only where one of the `triggers` starts. `spans` says what to mask."""

    triggers: Sequence[str]
    pattern: str
    spans: Callable[[re.Match[str], Mode], Iterable[Span]]


class Scanner:
    """Looks up every three characters in a table, which says which detectors may match there."""

    def __init__(self, detectors: Sequence[Detector]) -> None:
        self._table = np.zeros(1 << 15, np.uint8)
        # The same, one character on: most of what the first table lets through ends here.
        self._next_table = np.zeros(1 << 15, np.uint8)
        for bit, detector in enumerate(detectors):
            for trigger in detector.triggers:
                self._table[_trigrams(trigger[:3])] |= 1 << bit
                for fourth in trigger[3:4] or map(chr, range(32)):
                    self._next_table[_trigrams(trigger[1:3] + fourth)] |= 1 << bit
        compiled = [(re.compile(each.pattern).match, each.spans) for each in detectors]
        self._choices = [
            [each for bit, each in enumerate(compiled) if choice >> bit & 1]
            for choice in range(1 << len(detectors))
        ]

    def spans(self, text: str, mode: Mode) -> Iterator[Span]:
        for start in range(0, len(text), _BLOCK):
            trigrams = _trigrams(text[start : start + _BLOCK + 3])
            first = self._table.take(trigrams[:-1])
            places = first.astype(bool).nonzero()[0]
            choices = first[places] & self._next_table[trigrams[1:][places]]
            kept = choices.nonzero()[0]
            for place, choice in zip(places[kept].tolist(), choices[kept].tolist(), strict=True):
                for match_at, spans in self._choices[choice]:
                    if match := match_at(text, start + place):
                        yield from spans(match, mode)


def _trigrams(text: str) -> "np.typing.NDArray[np.uint16]":
    """Five bits a character, which tell the letters apart and are the same in either case."""
    codes = np.frombuffer(text.encode("ascii", "replace"), np.uint8).astype(np.uint16)
    codes &= 31
    trigrams = codes[:-2] * np.uint16(1024)
    trigrams |= codes[1:-1] * np.uint16(32)
    trigrams |= codes[2:]
    return trigrams
