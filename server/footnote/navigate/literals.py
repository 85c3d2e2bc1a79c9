"""The strings that a text must hold for a regular expression to match in it.

Only common syntax is understood. A pattern with any other asks for nothing, and rules nothing out.
"""

import re
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple

import regex

from footnote.index.trigrams import fold

# Past this many spellings, a string is cut in two.
MOST_SPELLINGS = 16

_TOKEN = re.compile(
    r"""
      (?P<repeat> (?: [*+?] | \{ \d*, \d* \} | \{ \d+ \} ) [?+]? )
    | (?P<flags> \(\? [aimsu]+ \) )
    | (?P<look> \(\? <? [=!] )
    | (?P<group> \( (?: \? (?: [aimsu]* (?:-[ims]+)? : | > | P?<\w+> ) | (?![?*]) ) )
    | (?P<end> [|)] | \Z )
    | (?P<edge> [$^] | \\[bBAZ] )
    | (?P<any> \. | \\[dDsSwWn] | \\?\n | \\[pP]\{\w+\} )
    | (?P<set> \[ (?: \^ | (?!\^) ) (?: \\. | [^[\\] ) (?: \\. | [^][\\] )* \] )
    # After a brace, these would ask for a fuzzy match.
    | (?P<character> \\[t\W_] | \{(?![\ddeis]) | [^[({\\] )
    """,
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_IGNORES_CASE = re.compile(r"\(\?[amsu]*i")
_ASCII = "".join(map(chr, range(128)))

Spellings = frozenset[bytes]
_EMPTY: Spellings = frozenset([b""])


class AllOf(NamedTuple):
    parts: "tuple[Need, ...]" = ()


class AnyOf(NamedTuple):
    choices: "tuple[Need, ...]"


# A string here is folded, as trigrams are, and holds no line feed.
Need = bytes | AllOf | AnyOf
# A part of a pattern gives all the strings that it matches if they are few, and else its need.
_Part = Spellings | Need


class _NotUnderstood(Exception):
    pass


def need_of(pattern: str, ignore_case: bool) -> Need:
    """`pattern` must be one that compiles."""
    try:
        reader = _Reader(pattern, ignore_case or bool(_IGNORES_CASE.search(pattern)))
        return _as_need(reader.choice())
    except (_NotUnderstood, UnicodeEncodeError, RecursionError):
        return AllOf()


class _Reader:
    def __init__(self, pattern: str, ignore_case: bool) -> None:
        self._pattern, self._ignore_case, self._end = pattern, ignore_case, 0
        self._kind, self._text = "", ""

    def choice(self) -> _Part:
        """Reads up to the closing bracket, or to the end."""
        branches = [self._sequence()]
        while self._text == "|":
            branches.append(self._sequence())
        spelt = [branch for branch in branches if isinstance(branch, frozenset)]
        if len(spelt) == len(branches) and sum(map(len, spelt)) <= MOST_SPELLINGS:
            return frozenset().union(*spelt)
        return AnyOf(tuple(map(_as_need, branches)))

    def _sequence(self) -> _Part:
        needs: list[Need] = []
        run = _EMPTY
        self._advance()
        while self._kind != "end":
            for part in self._repeated(self._atom()):
                if isinstance(part, frozenset) and len(run) * len(part) <= MOST_SPELLINGS:
                    run = frozenset(map(b"".join, product(run, part)))
                elif isinstance(part, frozenset):
                    needs, run = [*needs, _as_need(run)], part
                else:
                    needs, run = [*needs, _as_need(run), part], _EMPTY
        return AllOf((*needs, _as_need(run))) if needs else run

    def _repeated(self, atom: _Part) -> list[_Part]:
        self._advance()
        if self._kind != "repeat":
            return [atom]
        repeat = self._text
        self._advance()
        if repeat[0] == "?" and isinstance(atom, frozenset):
            return [atom | _EMPTY]
        least = repeat[1:].lstrip("0")[:1] if repeat[0] == "{" else ""
        if repeat[0] != "+" and not least.isdigit():
            return [AllOf()]
        # It starts with the atom, and ends with it.
        return [atom, AllOf(), atom] if isinstance(atom, frozenset) else [atom]

    def _atom(self) -> _Part:
        match self._kind:
            case "group":
                return self.choice()
            case "look":
                self.choice()
                return _EMPTY
            case "edge":
                return _EMPTY
            case "any":
                return AllOf()
            case "set":
                return _members(self._text)
            case "character":
                plain = "\t" if self._text == r"\t" else self._text[-1]
                return _cases(plain) if self._ignore_case else frozenset([fold(plain.encode())])
        raise _NotUnderstood

    def _advance(self) -> None:
        if not (token := _TOKEN.match(self._pattern, self._end)):
            raise _NotUnderstood
        self._kind, self._text, self._end = token.lastgroup or "", token[0], token.end()
        if self._kind == "flags":
            self._advance()
            if self._kind == "repeat":
                raise _NotUnderstood


def _as_need(part: _Part) -> Need:
    return AnyOf(tuple(sorted(part))) if isinstance(part, frozenset) else part


def _members(characters: str) -> _Part:
    """Of a set in square brackets. Folding takes care of the case of ASCII letters."""
    if not characters.isascii() or characters[1] == "^" or "\\" in characters:
        return AllOf()
    members = frozenset(fold(member.encode()) for member in regex.findall(characters, _ASCII))
    return members if len(members) <= MOST_SPELLINGS // 4 and b"\n" not in members else AllOf()


@lru_cache(maxsize=1000)
def _cases(character: str) -> Spellings:
    """The engine itself is asked, as its Unicode is newer than Python's."""
    others = [] if character.isascii() else regex.findall(f"(?i){character}", _cased())
    return frozenset(fold(other.encode()) for other in (character, *others))


@cache
def _cased() -> str:
    """Only the first two planes hold letters that have a case."""
    return "".join(regex.findall(r"\p{Cased}", "".join(map(chr, range(0x20000)))))
