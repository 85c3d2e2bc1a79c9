"""Definitions, from one query over a syntax tree.

A pattern captures a definition as its kind (`@function`, `@type`, `@module`, `@variable` or
`@macro`) with its `@name`, and optionally a `@scope` (a receiver) and a `@doc` (a docstring).
A pattern that captures `@leading` marks a decorator, which belongs to the definition below it.
Where several patterns find one name, the widest match gives the lines and the first the kind.
"""

import re
from dataclasses import dataclass
from operator import attrgetter
from typing import get_args

from tree_sitter import Node, QueryCursor

from footnote.syntax.grammars import definitions_query, parse
from footnote.syntax.languages import Language
from footnote.syntax.outline import Definition, Kind

MAX_NAME = 200
MAX_COMMENT_LINES = 300

_KINDS: dict[str, Kind] = {kind: kind for kind in get_args(Kind)}
_TYPE_ARGUMENTS = re.compile(r"[<\[(].*", re.DOTALL)
_SEPARATORS = re.compile(r"::|[:\\]")


@dataclass(slots=True)
class _Match:
    name: str
    kind: Kind
    pattern: int
    start_byte: int
    end_byte: int
    start: int
    line: int
    end: int
    scope: str
    doc: Node | None


def find_definitions(text: str, lines: list[str], language: Language) -> list[Definition]:
    source = text.encode(errors="replace")
    tree = parse(source, language.name)
    if tree is None:
        return []
    matches, leading = _matches(tree.root_node, source, language, len(lines))
    if language.clauses:
        matches = _join_clauses(matches)
    return _nest(matches, leading, lines, language)


def _matches(
    root: Node, source: bytes, language: Language, line_count: int
) -> tuple[list[_Match], dict[int, int]]:
    """The definitions in order, and the first line of each decorator by its last."""
    cursor = QueryCursor(definitions_query(language.name), match_limit=256)
    cursor.set_max_start_depth(language.depth)
    by_name: dict[int, _Match] = {}
    leading: dict[int, int] = {}
    for pattern, captures in cursor.matches(root):
        if "leading" in captures:
            node = captures["leading"][0]
            leading[_last_line(node)] = node.start_point[0] + 1
            continue
        if "name" in captures:
            name_node = captures["name"][0]
        elif declared := _declared(captures["declarator"][0], "variable" in captures):
            name_node = declared
        else:
            continue
        name_start, name_end = name_node.byte_range
        if not 0 < name_end - name_start <= MAX_NAME:
            continue
        for capture in captures:
            if capture in _KINDS:
                break
        node = captures[capture][0]
        start_byte, end_byte = node.byte_range
        name = source[name_start:name_end].decode(errors="replace")
        scope = ""
        if "scope" in captures:
            scope = _scope(source, captures["scope"][0])
        if not name.isidentifier():
            scope, name = _split_name(name, scope, _KINDS[capture])
        line = min(name_node.start_point[0] + 1, line_count)
        match = _Match(
            name, _KINDS[capture], pattern, start_byte, end_byte,
            min(node.start_point[0] + 1, line), line, max(line, min(_last_line(node), line_count)),
            scope, captures["doc"][0] if "doc" in captures else None,
        )  # fmt: skip
        if (other := by_name.setdefault(name_start, match)) is not match:
            by_name[name_start] = _combine(match, other)
    found = sorted(by_name.values(), key=attrgetter("end_byte"), reverse=True)
    found.sort(key=attrgetter("start_byte"))
    return found, leading


def _declared(node: Node, is_variable: bool) -> Node | None:
    """The name inside a C or C++ declarator, or None if it only declares a function."""
    is_function = False
    while (kind := node.type).endswith("_declarator"):
        if kind in ("function_declarator", "pointer_declarator"):
            is_function = kind == "function_declarator"
        inner = node.child_by_field_name("declarator")
        if inner is None and not node.named_child_count:
            return None
        node = inner or node.named_children[-1]
    return None if is_function and is_variable else node


def _last_line(node: Node) -> int:
    row, column = node.end_point
    return row + 1 if column else row


def _scope(source: bytes, node: Node) -> str:
    start, end = node.byte_range
    text = source[start : min(end, start + MAX_NAME)].decode(errors="replace")
    if not text.isidentifier():
        text = _SEPARATORS.sub(".", _TYPE_ARGUMENTS.sub("", text)).strip("*&?. \n")
        text = text.removesuffix(".prototype")
    return "" if text in ("this", "self", "exports", "module.exports") else text


def _split_name(name: str, scope: str, kind: Kind) -> tuple[str, str]:
    """Separate `a::b::name` into its scope and name, and unquote a test's title."""
    if name[0] in "\"'`":
        return scope, " ".join(name.strip("\"'`").split()) or name
    if "operator" not in name and name[0] not in "<[(":
        name = _TYPE_ARGUMENTS.sub("", name)
    outer, _, last = _SEPARATORS.sub(".", name).rpartition(".")
    if outer.strip(".") and last:
        return f"{scope}.{outer}".strip("."), last.strip()
    return scope, " ".join(name.split())


def _combine(one: _Match, other: _Match) -> _Match:
    first, second = (one, other) if one.pattern < other.pattern else (other, one)
    if second.end_byte - second.start_byte > first.end_byte - first.start_byte:
        first.start_byte, first.end_byte = second.start_byte, second.end_byte
        first.start, first.end = second.start, second.end
    first.scope = first.scope or second.scope
    first.doc = first.doc or second.doc
    return first


def _join_clauses(matches: list[_Match]) -> list[_Match]:
    joined: list[_Match] = []
    unclosed: list[_Match] = []
    for match in matches:
        sibling = None
        while unclosed and unclosed[-1].end_byte <= match.start_byte:
            sibling = unclosed.pop()
        if sibling and sibling.name == match.name and sibling.kind == match.kind == "function":
            sibling.end_byte, sibling.end = match.end_byte, match.end
            unclosed.append(sibling)
        else:
            joined.append(match)
            unclosed.append(match)
    return joined


def _nest(
    matches: list[_Match], leading: dict[int, int], lines: list[str], language: Language
) -> list[Definition]:
    definitions: list[Definition] = []
    # The enclosing definitions: the index, the end and the symbol of each.
    unclosed: list[tuple[int, int, str]] = []
    # Comments at or above this line belong to an earlier definition.
    floor = 0
    previous: _Match | None = None
    for match in matches:
        # Several names of one statement, as in `int a, b;`, are siblings.
        is_twin = previous is not None and previous.start_byte == match.start_byte
        is_twin = is_twin and previous is not None and previous.end_byte == match.end_byte
        if is_twin:
            unclosed.pop()
        while unclosed and unclosed[-1][1] < match.end_byte:
            floor = max(floor, definitions[unclosed.pop()[0]].end)
        parent, _, scope = unclosed[-1] if unclosed else (-1, 0, "")
        if match.kind == "variable" and parent >= 0 and definitions[parent].kind == "function":
            previous = None
            continue
        if match.scope:
            scope = f"{scope}.{match.scope}" if scope else match.scope
        if is_twin:
            twin = definitions[-1]
            start, doc_start, doc_end = twin.start, twin.doc_start, twin.doc_end
        else:
            start, doc_start, doc_end = _preamble(match.start, floor, leading, lines, language)
        if match.doc:
            doc_start, doc_end = match.doc.start_point[0] + 1, _last_line(match.doc)
        definition = Definition(
            match.name, match.kind, start, match.line, match.end, parent, scope, doc_start, doc_end
        )
        symbol = f"{scope}.{match.name}" if scope else match.name
        unclosed.append((len(definitions), match.end_byte, symbol[-MAX_NAME:]))
        definitions.append(definition)
        floor = max(floor, match.line)
        previous = match
    return definitions


def _preamble(
    start: int, floor: int, leading: dict[int, int], lines: list[str], language: Language
) -> tuple[int, int, int]:
    """The first line of the comments and decorators above `start`, and the comments' lines."""
    doc_start = doc_end = 0
    while (above := start - 1) > floor:
        line = lines[above - 1].strip()
        if floor < leading.get(above, 0) <= above:
            start = leading[above]
            if not line.endswith('"""') and not line.startswith("@doc"):
                continue
        elif line.endswith(("*/", "-}")) and (first := _block_start(above, floor, lines, language)):
            start = first
        elif line.startswith(language.comments) and not line.startswith("#!"):
            start = above
        else:
            break
        doc_start, doc_end = start, doc_end or above
    return start, doc_start, doc_end


def _block_start(last: int, floor: int, lines: list[str], language: Language) -> int:
    """The line that a block comment starts, or 0 if it follows code."""
    opening = "{-" if "{-" in language.comments else "/*"
    for number in range(last, max(floor, last - MAX_COMMENT_LINES), -1):
        if opening in (line := lines[number - 1]):
            if line.lstrip().startswith(opening):
                return number
            if number == last:
                break
    return 0
