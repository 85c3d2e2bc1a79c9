"""The definitions in libraries that a question's own words name."""

import re
from collections.abc import Container, Iterable, Iterator
from itertools import islice

from footnote.navigate.codebase import Symbol
from footnote.navigate.libraries.names import LibraryNames, parts_of

MOST_NAMES, MOST_WORDS = 4, 30

_WORD = r"(?:@[\w-]+/)?[A-Za-z_$][\w$-]*+(?>(?:[./]|::)[\w$-]++)*+"
# It is quoted, called or qualified, or has a capital or an underscore inside.
_LIKE_CODE = re.compile(r"^`|\($|\w\w(?:\.|::)\w\w|[a-z][A-Z]|\w_\w")
_OWNED = re.compile(rf"({_WORD})`?['’]s `?({_WORD})")
_PLACED = re.compile(rf"\b(?:[Ii]n|of|from) `?({_WORD})")


def named_in(text: str, names: LibraryNames, known: Container[str]) -> Iterator[Symbol]:
    """The workspace's own definition is what is meant, unless a library is named with it."""
    words = re.findall(rf"`?{_WORD}\(?", text)
    capitalised = [word for word in words[1:] if word[0].isupper() and word[1:].islower()]
    owned = _OWNED.findall(text)
    wanted = [*(name for _, name in owned), *filter(_LIKE_CODE.search, words), *capitalised]
    owners = [*(owner for owner, _ in owned), *_PLACED.findall(text)]
    defining = names.code.defining
    for name in islice(dict.fromkeys(word.strip("`(") for word in wanted), MOST_NAMES):
        parts = parts_of(name)
        is_own = all(map(defining, parts[-2:]))
        if parts[-1] in known or (is_own and not owners):
            continue
        found = [] if is_own else names.qualified(parts) or names.as_used(parts)
        others = owners if defining(parts[-1]) else [*owners, parts[0], *words]
        yield from (found or _within(others, parts, names))[:2]


def _within(words: Iterable[str], parts: list[str], names: LibraryNames) -> list[Symbol]:
    """Many plain words are also modules of the standard library."""
    others = dict.fromkeys(word.strip("`(").lower() for word in words if word != parts[-1])
    spots = (spot for word in islice(others, MOST_WORDS) for spot in names.code.called(word))
    return names.within((spot for spot in spots if not spot.entry.library.is_standard), parts)
