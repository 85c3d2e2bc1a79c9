"""What a few lines use and bind, in a language that has a `Scanner` rather than a grammar."""

import re
from collections.abc import Iterator
from functools import cached_property

from footnote.languages.model import Language, Scanner
from footnote.syntax.bindings import Bindings
from footnote.syntax.chains import SELF, UNKNOWN, Chain
from footnote.syntax.literals import blanked
from footnote.syntax.outline import Import
from footnote.syntax.uses import Fragment, Use

LONGEST_CHAIN = 8


class ScannedFragment:
    """Answers what a `Fragment` does."""

    def __init__(self, text: str, start: int, language: Language, scanner: Scanner) -> None:
        self._start, self._scanner = start, scanner
        self._code = blanked(text, language, scanner.interpolation)
        self.imports: list[Import] = []

    def uses(self, first: int, last: int) -> Iterator[Use]:
        code, scanner = self._code, self._scanner
        line, counted = self._start, 0
        chain: Chain = ()
        for found in re.finditer(rf"(?P<dot>{scanner.dot})?(?P<name>{scanner.name})", code):
            line += code.count("\n", counted, found.start("name"))
            if not found["dot"]:
                chain = ()
            elif found.start() != counted or len(chain) > LONGEST_CHAIN:
                chain = (UNKNOWN,)
            counted = found.end()
            name = SELF if found["name"] == "this" else found["name"]
            after = code[counted : counted + 1]
            if first <= line <= last and (after != ":" or not scanner.has_labels):
                receivers = (chain,) if chain else ()
                yield Use(name, receivers, line, after == "(", is_receiver=after == ".")
            chain += (name,)

    @cached_property
    def bindings(self) -> Bindings:
        bindings = Bindings(())
        for pattern in self._scanner.variables:
            for found in re.finditer(pattern, self._code):
                bindings.declared.add(found["name"])
                if kind := found.groupdict().get("type"):
                    bindings.values.setdefault(found["name"], []).append((kind,))
        return bindings

    @property
    def results(self) -> list[Chain]:
        return self._types(self._scanner.result)

    @property
    def bases(self) -> list[Chain]:
        return self._types(self._scanner.bases)

    def _types(self, pattern: str) -> list[Chain]:
        found = re.search(pattern, self._code.partition("{")[0]) if pattern else None
        return [(name,) for name in re.findall(r"\b[A-Z]\w*", found[0])] if found else []


AnyFragment = Fragment | ScannedFragment


def fragment_of(text: str, start: int, language: Language) -> AnyFragment:
    if language.scanner:
        return ScannedFragment(text, start, language, language.scanner)
    return Fragment(text, start, language)
