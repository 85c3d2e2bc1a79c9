"""Emptying function bodies before a parse that looks for definitions.

Most of a file is inside function bodies, and parsing them is most of the cost of indexing it. A
body is found by its indentation and emptied, keeping its line feeds, only if its brackets and
quotes pair up and nothing in it could start a definition. Any other is left to the parser.
"""

import re
from functools import cache

from footnote.syntax.languages import Language

# Nested bodies are each scanned again. This many passes over a file are enough for real code.
MAX_PASSES = 8

# Lines indented at least as the first, with blank lines, directives, comments and labels.
_INDENTED = re.compile(
    rb"(?>\n|#.*+\n)*+([ \t]++).*+\n(?>\1.*+\n|[ \t]*+(?:[#/*].*+|\w++:.*+|case .*+)?\n)*+"
)
_CLOSES = re.compile(rb"[ \t]*+\}")
_PYTHON = re.compile(
    rb"\n([ \t]*+)(?:async )?def .*+(?>(?<!:)\n\1[ \t)].*+){0,60}+(?<=:)\n"
    rb'(?>[ \t]++r?"""(?>[^"\\]++|\\.|\\\n|"(?!""))*+"""\n)?+'
    rb"(?P<body>(?>(?>[ \t]*+(?:#.*+)?\n)*+\1[ \t].*+\n)++)"
)
_PYTHON_INDENT = re.compile(rb"(?>[ \t]*+(?:#.*+)?\n)*+([ \t]*+)")
_PYTHON_RESUMES = re.compile(rb"\s*+(?:[\w@#]|\Z)")


def without_bodies(source: bytes, language: Language) -> bytes:
    if language.name == "python":
        return _without_indented_bodies(source)
    if not language.body_after:
        return source
    opening = _opening(language.body_after)
    markers = [marker.encode() for marker in language.nested.split("|") if marker]
    kept: list[bytes] = []
    copied = position = 0
    budget = MAX_PASSES * len(source)
    while budget > 0 and (header := opening.search(source, position)):
        position = header.end()
        if not (block := _INDENTED.match(source, position)):
            continue
        body = block[0]
        budget -= len(body)
        if not _CLOSES.match(source, block.end()):
            continue
        if _is_paired(body) and not any(map(body.__contains__, markers)):
            above = source[max(copied, header.start() - 400) : position].rpartition(b"\n\n")[2]
            if not _opens_type(above) and not _is_flush(above, block[1]):
                kept += source[copied:position], b"\n" * body.count(b"\n")
                copied = position = block.end()
    return b"".join((*kept, source[copied:]))


@cache
def _opening(body_after: str) -> re.Pattern[bytes]:
    return re.compile(rb"(?:%b)\{\n" % body_after.encode())


_TYPE_HEADER = re.compile(rb"(?:class|record|interface|namespace|enum) \w[^{};]*+\{\n\Z")


def _opens_type(above: bytes) -> bool:
    """Whether these lines open a type with parameters, such as `record Point(int x) {`."""
    return _TYPE_HEADER.search(above.rpartition(b"*/")[2]) is not None


def _is_flush(above: bytes, indent: bytes) -> bool:
    """Whether a block is indented like its header, as `case`s are. Then its end is not known."""
    header = above[:-1].rpartition(b"\n")[2]
    return header.startswith(indent) and header.count(b"(") >= header.count(b")")


def _is_paired(body: bytes) -> bool:
    count = body.count
    # The branches of an `#if` often open one block twice.
    braces = count(b"{") == count(b"}") or b"#if" in body
    return braces and count(b"/*") <= count(b"*/") and not (count(b"`") | count(b'"""')) & 1


def _without_indented_bodies(source: bytes) -> bytes:
    kept: list[bytes] = []
    copied = position = 0
    budget = MAX_PASSES * len(source)
    while budget > 0 and (function := _PYTHON.search(source, position)):
        body = function["body"]
        start, end = function.span("body")
        budget -= len(body)
        position = start - 1
        in_string = (body.count(b'"""') | body.count(b"'''")) & 1
        if in_string or b"def " in body or b"class " in body:
            continue
        if (indent := _PYTHON_INDENT.match(body)) and _PYTHON_RESUMES.match(source, end):
            # One statement on the last line keeps the function's end where it was.
            kept += source[copied:start], b"\n" * (body.count(b"\n") - 1), indent[1], b"pass\n"
            copied, position = end, end - 1
    return b"".join((*kept, source[copied:]))
