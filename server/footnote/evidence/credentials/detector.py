"""Running many patterns over a text at little more than the cost of reading it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from footnote.evidence.credentials.values import is_generated

# In code a bare word is an expression. In configuration it is a value. In prose it may be either.
# Labels are prose in which a plain word is never a password.
Mode = Literal["code", "config", "prose", "labels"]
Span = tuple[int, int]

_BLOCK = 1 << 18
_NEXT_WORD = re.compile(r"""(?:[\s"'`,+\\]|-[ ]){1,80}([\w+/-]{20,4096}={0,2})(?=["'`,\\\n]|\Z)""")


@dataclass(frozen=True)
class Detector:
    """`pattern` is tried only where one of the `triggers` starts. `spans` says what to mask."""

    triggers: Sequence[str]
    pattern: str
    spans: Callable[[re.Match[str], Mode], Iterable[Span]]


class Scanner:
    """Looks up every three characters in a table, which says which detectors may match there."""

    def __init__(self, detectors: Sequence[Detector]) -> None:
        assert len(detectors) <= 8  # One bit each.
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
        # A detector is not tried again inside its own latest find, which would take quadratic time.
        latest: dict[object, range] = {}
        for place, choice in self._places(text):
            for match_at, spans in self._choices[choice]:
                match = place not in latest.get(spans, ()) and match_at(text, place)
                if match and (found := sorted(spans(match, mode))):
                    found += _further_pieces(text, found[-1][1])
                    latest[spans] = range(found[0][0], found[-1][1])
                    yield from found

    def _places(self, text: str) -> Iterator[tuple[int, int]]:
        for start in range(0, len(text), _BLOCK):
            # Highlighted code in a web page says this of every word.
            block = text[start : start + _BLOCK + 3].replace('class="token ', " " * 13)
            trigrams = _trigrams(block)
            first = self._table.take(trigrams[:-1])
            places = first.astype(bool).nonzero()[0]
            choices = first[places] & self._next_table[trigrams[1:][places]]
            kept = choices.nonzero()[0]
            yield from zip((places[kept] + start).tolist(), choices[kept].tolist(), strict=True)


def _further_pieces(text: str, end: int) -> Iterator[Span]:
    """The rest of a long key, the other keys of a list, or the secret that follows an id."""
    while (word := _NEXT_WORD.match(text, end)) and is_generated(word[1]):
        yield word.span(1)
        end = word.end()


def _trigrams(text: str) -> "np.typing.NDArray[np.uint16]":
    """Five bits a character, which tell the letters apart and are the same in either case."""
    codes = np.frombuffer(text.encode("ascii", "replace"), np.uint8).astype(np.uint16)
    codes &= 31
    trigrams = codes[:-2] * np.uint16(1024)
    trigrams |= codes[1:-1] * np.uint16(32)
    trigrams |= codes[2:]
    return trigrams
