"""Code without its comments and strings, and with the brackets closed that were left open."""

import re
from functools import cache

from footnote.languages.model import Language

CLOSERS = {"(": ")", "[": "]", "{": "}"}

_STRINGS = r'''"""[\s\S]*?(?:"""|\Z)|'{3}[\s\S]*?(?:'{3}|\Z)''' + "".join(
    rf"|{quote}(?>[^{quote}\\\n]++|\\[\s\S])*+{quote}?" for quote in "\"'`"
)
_BRACKET_OR_LINE = re.compile(r"[][(){}]|\n[ \t]*+(?=[^\s#])")


def blanked(text: str, language: Language, keep: str = "") -> str:
    """Spaces for comments and for what is between quotes, but for matches of `keep` in strings."""

    def blank(literal: re.Match[str]) -> str:
        found = literal[0]
        if literal.lastgroup == "code":
            return found
        if literal.lastgroup == "comment":
            return _spaces(found)
        parts = re.split(f"({keep})", found[1:-1]) if keep else [found[1:-1]]
        parts[::2] = map(_spaces, parts[::2])
        return "".join((found[0], *parts, found[1:][-1:]))

    return _literals(language).sub(blank, text)


def _spaces(text: str) -> str:
    if "\n" not in text:
        return " " * len(text)
    return "\n".join([" " * len(line) for line in text.split("\n")])


@cache
def _literals(language: Language) -> re.Pattern[str]:
    opening, closing = map(re.escape, language.block_comment)
    comments = (
        rf"{opening}[\s\S]*?(?:{closing}|\Z)" if mark == opening else f"{mark}.*"
        for mark in map(re.escape, language.comments)
    )
    scanner = language.scanner
    strings = scanner.strings if scanner and scanner.strings else _STRINGS
    return re.compile(f"(?P<comment>{'|'.join(comments)})|{strings}")


def missing_closers(code: str) -> list[tuple[int, str]]:
    """Where to put each, in order: before the next line that is no deeper than its opener's."""
    # The closer that each open bracket needs, the indentation of its statement, and where that
    # ends if the closer never comes.
    unclosed: list[tuple[str, int, list[int]]] = []
    undecided: list[tuple[str, int, list[int]]] = []
    lost: list[tuple[int, int, str]] = []
    indent = line_start = 0
    for token in _BRACKET_OR_LINE.finditer(code):
        text, start = token[0], token.start()
        if text[0] == "\n":
            indent, line_start = len(text) - 1, token.end()
            while undecided and undecided[-1][1] >= indent:
                undecided.pop()[2].append(start)
        elif text in CLOSERS:
            unclosed.append((CLOSERS[text], indent, []))
            undecided.append(unclosed[-1])
        elif any(closer == text for closer, _, _ in unclosed[-8:]):
            while True:
                closer, depth, ends = unclosed.pop()
                is_deeper = start == line_start and depth > indent
                if not unclosed or (closer == text and not is_deeper):
                    break
                lost.append((ends[0] if ends else start, -len(unclosed), closer))
            indent = depth
    for depth, (closer, _, ends) in enumerate(unclosed):
        lost.append((ends[0] if ends else len(code), -depth, closer))
    # A closer goes straight after the code, so that it takes in no comment or blank line.
    return [(_after_code(code, place), closer) for place, _, closer in sorted(lost)]


def _after_code(code: str, place: int) -> int:
    before = code[max(0, place - 2000) : place]
    return place - len(before) + len(before.rstrip())


def is_balanced(text: str) -> bool:
    return all(text.count(opener) == text.count(closer) for opener, closer in CLOSERS.items())


def inserted(text: str, additions: list[tuple[int, str]]) -> str:
    pieces: list[str] = []
    copied = 0
    for place, addition in additions:
        pieces += text[copied:place], addition
        copied = max(copied, place)
    return "".join((*pieces, text[copied:]))
