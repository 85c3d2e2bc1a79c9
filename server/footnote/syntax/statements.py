"""Definitions and imports in a language that has a `Scanner` rather than a grammar.

Code is split into statements, within each pair of brackets, and the start of each statement is
tried against the language's rules. One pass over the text does it.
"""

import re
from dataclasses import dataclass
from functools import cache
from operator import attrgetter

from footnote.languages.model import Language, Place, Rule, Scanner
from footnote.syntax.literals import CLOSERS, blanked, inserted, is_balanced, missing_closers
from footnote.syntax.matches import MAX_NAME, Match
from footnote.syntax.outline import Import

# Each bracket that is open, and each definition, takes some hundred bytes.
MOST_BRACKETS = 1_000_000
MOST_DEFINITIONS = 200_000

_SOLID = re.compile(r"[^\s;,]")


@dataclass(slots=True)
class _Block:
    """What lies between a pair of brackets, and the statement in it that is being read."""

    place: Place
    tokens: re.Pattern[str] | None = None
    rule: Rule | None = None
    match: Match | None = None


def scan(text: str, language: Language, scanner: Scanner) -> tuple[list[Match], list[Import], bool]:
    """Also whether a limit was reached. A match's bytes are characters here."""
    if not re.search(scanner.hint, text):
        return [], [], False
    if sum(map(text.count, CLOSERS)) > MOST_BRACKETS:
        return [], [], True
    code = blanked(text, language)
    if not is_balanced(code):
        closers = missing_closers(code)
        text, code = inserted(text, closers), inserted(code, closers)
    reader = _Reader(text, code, scanner)
    reader.read()
    matches = sorted(reader.matches, key=attrgetter("start_byte"))
    return matches, reader.imports, len(matches) >= MOST_DEFINITIONS


class _Reader:
    def __init__(self, text: str, code: str, scanner: Scanner) -> None:
        self._text, self._code, self._scanner = text, code, scanner
        self.matches: list[Match] = []
        self.imports: list[Import] = []
        self._counted, self._line = 0, 1

    def read(self) -> None:
        blocks, position = [block := _Block("top")], 0
        while len(self.matches) < MOST_DEFINITIONS:
            if block.tokens is None:
                position = self._begin(block, position)
            assert block.tokens
            if not (token := block.tokens.search(self._code, position)):
                break
            position = token.end()
            if token.lastgroup == "opener":
                inside = block.rule.opens if block.rule and token[0] == "{" else "code"
                blocks.append(block := _Block(inside))
            elif token.lastgroup != "closer":
                self._finish(block, position)
            elif len(blocks) > 1:
                self._finish(blocks.pop(), token.start())
                block = blocks[-1]
                # The closer may end the statement that holds it.
                if end := _compiled(self._end(block)).match(self._code, token.start()):
                    self._finish(block, position := end.end())
        for block in reversed(blocks):
            self._finish(block, len(self._code))

    def _end(self, block: _Block) -> str:
        return (block.rule and block.rule.end) or self._scanner.end

    def _begin(self, block: _Block, position: int) -> int:
        """Starts a statement, and gives where to go on: after its name, if it has one."""
        rules = _rules(self._scanner, block.place)
        if rules:
            solid = _SOLID.search(self._code, position)
            position = solid.start() if solid else len(self._code)
            for pattern, rule in rules:
                if found := pattern.match(self._code, position):
                    block.rule, block.match = rule, self._declared(rule, found)
                    position = found.end()
                    break
        block.tokens = _tokens(self._end(block) if rules else "")
        return position

    def _declared(self, rule: Rule, found: re.Match[str]) -> Match | None:
        groups = {g: self._text[slice(*found.span(g))] for g in found.re.groupindex if found[g]}
        if rule.kind == "import":
            alias = groups.get("alias", "")
            self.imports.append(Import("name" if alias else "all", groups["name"], "", alias))
            return None
        name = " ".join(_unquoted(groups.get("name", "")).split())
        if not 0 < len(name) <= MAX_NAME:
            return None
        scope = re.sub(r"[\"`\[\]]", "", groups.get("scope", "")[:MAX_NAME])
        scope = f"{rule.scope}.{scope}".strip(".")
        start, line = self._line_at(found.start()), self._line_at(found.start("name"))
        match = Match(
            name, rule.kind, 0, found.start(), found.end(), start, line, line, scope, None
        )
        self.matches.append(match)
        return match

    def _finish(self, block: _Block, end: int) -> None:
        if match := block.match:
            while end > match.end_byte and self._code[end - 1].isspace():
                end -= 1
            match.end_byte, match.end = end, self._line_at(end - 1)
        block.tokens = block.rule = block.match = None

    def _line_at(self, position: int) -> int:
        """Fast for a position near the last one."""
        count, counted = self._code.count, self._counted
        self._line += count("\n", counted, position) - count("\n", position, counted)
        self._counted = position
        return self._line


def _unquoted(name: str) -> str:
    return name[1:-1] if name.startswith(("'", '"', "`", "[")) else name


_compiled = cache(re.compile)


@cache
def _tokens(end: str) -> re.Pattern[str]:
    return re.compile(r"(?P<opener>[(\[{])|(?P<closer>[)\]}])" + (f"|{end}" if end else ""))


@cache
def _rules(scanner: Scanner, place: Place) -> list[tuple[re.Pattern[str], Rule]]:
    return [(re.compile(rule.pattern), rule) for rule in scanner.rules if place in rule.places]
