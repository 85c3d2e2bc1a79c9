"""Running a language's query over a syntax tree.

A pattern captures a definition as its kind (`@function`, `@type`, `@module`, `@variable` or
`@macro`) with its `@name`, and optionally a `@scope` (a receiver) and a `@doc` (a docstring).
C's `@declarator` stands for the name inside it. A pattern that captures `@leading` marks a
decorator, which belongs to the definition below it. Where several patterns find one name, the
widest match gives the lines and the first pattern the kind. `imports.py` reads the other patterns.
"""

import re
from dataclasses import dataclass
from operator import attrgetter
from typing import get_args

from tree_sitter import Node

from footnote.languages.model import Grammar
from footnote.syntax.chains import declared_name
from footnote.syntax.grammars import Captures, query_of, run
from footnote.syntax.imports import imports_of
from footnote.syntax.outline import Import, Kind

MAX_NAME = 200

_KINDS: dict[str, Kind] = {kind: kind for kind in get_args(Kind)}
_TYPE_ARGUMENTS = re.compile(r"<[^<>]*>|[<\[(].*", re.DOTALL)
_SEPARATORS = re.compile(r"::|[:\\]")
_OPERATOR = re.compile(r"(?<![\w.])operator\b(?![.:]).*")
_NO_SCOPE = frozenset(("this", "self", "exports", "module", "module.exports"))


@dataclass(slots=True)
class Match:
    name: str
    kind: Kind
    pattern: int
    start_byte: int
    end_byte: int
    start: int
    line: int
    end: int
    scope: str
    doc: tuple[int, int] | None


def find_matches(
    root: Node, source: bytes, grammar: Grammar
) -> tuple[list[Match], dict[int, int], list[Import]]:
    """Definitions, outer before inner; each decorator's first line by its last; and imports."""
    query = query_of(grammar, "Definitions", "Imports")
    by_name: dict[int, Match] = {}
    leading: dict[int, int] = {}
    importing: list[tuple[int, Captures]] = []
    for pattern, captures in run(query, root, source):
        for capture in captures:
            if kind := _KINDS.get(capture):
                break
        else:
            if nodes := captures.get("leading"):
                leading[_last_line(nodes[0], source)] = nodes[0].start_point[0] + 1
            else:
                importing.append((pattern, captures))
            continue
        node = captures[kind][0]
        if "name" in captures:
            name_node = captures["name"][0]
        elif declared := declared_name(captures["declarator"][0], kind == "variable"):
            name_node = declared
            if kind == "variable" and source.startswith(b"extern ", node.start_byte):
                continue
            if kind == "variable" and node.has_error:
                continue
        else:
            continue
        name_start, name_end = name_node.byte_range
        if name_end - name_start > MAX_NAME:
            # The arguments of a specialised template are no part of its name.
            name_end = source.find(b"<", name_start, name_start + MAX_NAME)
        if name_end <= name_start:
            continue
        name = source[name_start:name_end].decode(errors="replace")
        scope = _scope(source, captures["scope"][0]) if "scope" in captures else ""
        if not name.isidentifier():
            scope, name = _split_name(name, scope)
        doc = None
        if "doc" in captures:
            doc = captures["doc"][0].start_point[0] + 1, captures["doc"][0].end_point[0] + 1
        start_byte, end_byte = node.byte_range
        start, line = node.start_point[0] + 1, name_node.start_point[0] + 1
        end = max(line, _last_line(node, source))
        match = Match(name, kind, pattern, start_byte, end_byte, start, line, end, scope, doc)
        if (other := by_name.setdefault(name_start, match)) is not match:
            by_name[name_start] = _combine(match, other)
    for _, captures in importing:
        # `const a = require("a")` defines nothing.
        if "import" in captures and "alias" in captures:
            by_name.pop(captures["alias"][0].start_byte, None)
    found = sorted(by_name.values(), key=attrgetter("end_byte"), reverse=True)
    found.sort(key=attrgetter("start_byte"))
    return found, leading, imports_of(importing, query, source)


def _last_line(node: Node, source: bytes) -> int:
    """Some grammars let a node run on through the white space after it."""
    last, end = node.end_point[0] + 1, node.end_byte
    if source[end - 1] <= ord(" "):
        tail = source[max(node.start_byte, end - MAX_NAME) : end]
        last -= tail.count(b"\n", len(tail.rstrip()))
    return last


def _scope(source: bytes, node: Node) -> str:
    start, end = node.byte_range
    text = source[start : min(end, start + MAX_NAME)].decode(errors="replace")
    if not text.isidentifier():
        words = _TYPE_ARGUMENTS.sub("", text.lstrip("(*&[")).split()
        text = words[0].rstrip(")],").removesuffix(".prototype") if words else ""
    return "" if text in _NO_SCOPE else text


def _split_name(name: str, scope: str) -> tuple[str, str]:
    """Separate `a::b<T>::name` into its scope and name, and unquote a test's title."""
    name = " ".join(name.split())
    if name.startswith(("'", '"', "`")):
        return scope, name.strip("\"'` ") or name
    if operator := _OPERATOR.search(name):
        outer, last = _SEPARATORS.sub(".", name[: operator.start()]).rstrip("."), operator[0]
    else:
        name = _TYPE_ARGUMENTS.sub("", name).rstrip("> ") or name
        outer, _, last = _SEPARATORS.sub(".", name).rpartition(".")
    if outer.strip(".") and last.strip():
        return f"{scope}.{outer}".strip("."), last.strip()
    return scope, name


def _combine(one: Match, other: Match) -> Match:
    first, second = (one, other) if one.pattern < other.pattern else (other, one)
    if second.end_byte - second.start_byte > first.end_byte - first.start_byte:
        first.start_byte, first.end_byte = second.start_byte, second.end_byte
        first.start, first.end = second.start, second.end
    first.scope = first.scope or second.scope
    first.doc = first.doc or second.doc
    return first
