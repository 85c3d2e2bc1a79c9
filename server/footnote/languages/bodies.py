"""Emptying function bodies before a parse that looks for definitions.

Most of a file is inside function bodies, and parsing them is most of the cost of indexing it. A
body is found by its indentation and emptied, keeping its line feeds, only if its brackets and
quotes pair up and nothing in it could start a definition. Any other is left to the parser.
"""

import re
from collections.abc import Callable
from functools import cached_property

# Nested bodies are each scanned again. This many passes over a file are enough for real code.
MAX_PASSES = 8

# The end of a signature, and a parameter list with all that may follow it on its line.
SIGNED = r"\)[^\n(){};]{0,200}+(?:\n[ \t]*+)?"
PARAMETERS = r"[^\n({]{0,200}+\((?>[^(){}]|\([^(){}]{0,200}+\)){0,600}+\)[^\n{]{0,200}+"
# The start of a function that has no keyword, only a type before its name.
TYPED_FUNCTION = (
    r"\n[ \t]++(?!(?:return|await|throw|new|else|yield|case|if|for|try)\b|//)[^\n=;\"(]{0,200}?"
    r"[\w>\]?](?<!new) \w++(?:<[\w, ]++>)?\([^;{]{0,400}?\)\s*+(?:\{|=>|where |throws )"
)

# Lines indented at least as the first, with blank lines, directives, comments and labels.
_INDENTED = rb"(?>\n|#.*+\n)*+([ \t]++).*+\n(?>\1.*+\n|[ \t]*+(?:[#/*].*+|\w++:.*+|case .*+)?\n)*+"
_CLOSES = rb"[ \t]*+\}"
_TYPE_HEADER = rb"(?:class|record|interface|namespace|enum) \w[^{};]*+\{\n\Z"


class Braces:
    def __init__(self, after: str, *nested: str) -> None:
        """Patterns for what precedes a body's brace, and for what could define something in it.

        Each of these is looked for by itself, which is fast if it starts with fixed text.
        """
        self._opening = rb"(?:%b)\{\n" % after.encode()
        self._nested = nested

    @cached_property
    def _searches(self) -> list[Callable[[bytes, int, int], object]]:
        return [re.compile(pattern.encode()).search for pattern in self._nested]

    def __call__(self, source: bytes) -> bytes:
        opening, indented, closes = map(re.compile, (self._opening, _INDENTED, _CLOSES))
        kept: list[bytes] = []
        copied = position = 0
        budget = MAX_PASSES * len(source)
        while budget > 0 and (header := opening.search(source, position)):
            position = header.end()
            if not (block := indented.match(source, position)):
                continue
            body, end = block[0], block.end()
            budget -= len(body)
            if not closes.match(source, end):
                continue
            if _is_paired(body) and not any(
                search(source, position - 1, end) for search in self._searches
            ):
                above = source[max(copied, header.start() - 400) : position].rpartition(b"\n\n")[2]
                if not _opens_type(above) and not _is_flush(above, block[1]):
                    kept += source[copied:position], b"\n" * body.count(b"\n")
                    copied = position = end
        return b"".join((*kept, source[copied:]))


def _opens_type(above: bytes) -> bool:
    """Whether these lines open a type with parameters, such as `record Point(int x) {`."""
    return re.search(_TYPE_HEADER, above.rpartition(b"*/")[2]) is not None


def _is_flush(above: bytes, indent: bytes) -> bool:
    """Whether a block is indented like its header, as `case`s are. Then its end is not known."""
    header = above[:-1].rpartition(b"\n")[2]
    return header.startswith(indent) and header.count(b"(") >= header.count(b")")


def _is_paired(body: bytes) -> bool:
    count = body.count
    # The branches of an `#if` often open one block twice.
    braces = count(b"{") == count(b"}") or b"#if" in body
    return braces and count(b"/*") <= count(b"*/") and not (count(b"`") | count(b'"""')) & 1
