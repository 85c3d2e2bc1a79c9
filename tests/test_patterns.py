"""Before 3.11.5, `re` goes on from the middle of a failed round of `(?:...)*+`.

Debian 12 has 3.11.2. Write `(?>...)*+`, which means the same, and is right and linear everywhere.
A possessive repeat of one character is right too.
"""

import ast
import re
import warnings
from contextlib import suppress
from pathlib import Path
from re import _parser

import pytest

SOURCE = Path(__file__).parents[1] / "server" / "footnote"
SAFE = {"LITERAL", "NOT_LITERAL", "ANY", "IN", "ATOMIC_GROUP"}


def operations(tree):
    if isinstance(tree, _parser.SubPattern):
        yield from tree
    if isinstance(tree, _parser.SubPattern | list | tuple):
        for part in tree:
            yield from operations(part)


def is_faulty(pattern):
    for flags in (0, re.VERBOSE):
        with suppress(re.error), warnings.catch_warnings(action="ignore"):
            for operation, arguments in operations(_parser.parse(pattern, flags)):
                if operation.name == "POSSESSIVE_REPEAT":
                    body = arguments[2]
                    # Other releases lose track of what is captured in such a repeat.
                    captures = any(o.name == "SUBPATTERN" and a[0] for o, a in operations(body))
                    if captures or len(body) != 1 or body[0][0].name not in SAFE:
                        return True
    return False


def text_of(node, constants):
    """A string, with the module's constants filled in."""
    match node:
        case ast.Constant(str(text)):
            return text
        case ast.Constant(bytes(data)):
            return data.decode("latin-1")
        case ast.JoinedStr(parts):
            return "".join(text_of(part, constants) for part in parts)
        case ast.BinOp(left, ast.Add(), right):
            return text_of(left, constants) + text_of(right, constants)
        case ast.FormattedValue(value):
            return text_of(value, constants)
        case ast.Name(name):
            return constants.get(name, "x")
    return "x"


def faulty_lines(code):
    constants, lines = {}, set()
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            constants[node.targets[0].id] = text_of(node.value, constants)
        elif "+" in (text := text_of(node, constants)):
            # A piece of a pattern may refer to the groups of another piece.
            text = re.sub(r"(?<!\\)\\[1-9]|\(\?P=\w+\)", "xx", re.sub(r"\(\?\(\w+\)", "(?:", text))
            if is_faulty(text):
                lines.add(getattr(node, "lineno", 0))
    return lines


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (r'a = r"(?:[ \t]*\n)*+"', True),
        (r'f(rb"(a)(?:b\1){0,9}+")', True),
        (r'f(r"(?:b\1)?+")', True),
        ('A = "(?:a|bc)"\nf(f"{A}++")', True),
        (r'a = r"(?>(a)|b)*+"', True),
        (r'a = r"(?>[ \t]*+\n)*+\w++\)?+"', False),
    ],
)
def test_the_faulty_syntax_is_recognised(code, expected):
    assert bool(faulty_lines(code)) == expected


def test_no_pattern_repeats_a_plain_group_possessively():
    files = list(SOURCE.rglob("*.py"))
    found = {file.name: lines for file in files if (lines := faulty_lines(file.read_bytes()))}
    assert found == {}
