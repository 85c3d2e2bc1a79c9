"""What a few lines of code use, bind and return. They are parsed when a question needs them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from tree_sitter import Node

from footnote.languages.model import Language
from footnote.syntax.bindings import Bindings
from footnote.syntax.chains import (
    MESSAGES,
    QUALIFIED,
    UNKNOWN,
    Chain,
    chains_of,
    member_of,
    name_of,
    parts_of,
    qualifiers_of,
    quoted_type,
    words,
)
from footnote.syntax.grammars import Captures, parse, query_of, run
from footnote.syntax.imports import imports_of
from footnote.syntax.outline import Import

_HERITAGE = words(
    "class_heritage extends_type_clause superclass super_interfaces base_list base_clause"
    " base_class_clause extends_clause delegation_specifiers inheritance_specifier"
)
_ALIASES = {
    "class_definition": "superclasses",
    "type_alias_declaration": "value",
    "type_alias_statement": "right",
    "alias_declaration": "type",
    "type_spec": "type",
    "type_alias": "type",
    "impl_item": "trait",
}
# Names in these places are labels: they refer to nothing.
_MEMBERS_ONLY = frozenset(("property_identifier", "field_identifier"))
_LABELLED = frozenset(("keyword_argument", "keyed_element", "value_argument_label"))
_DEFINERS = ("_definition", "_declaration", "_item", "function_expression")
_IMPORTING = (b"import", b"require", b" use ", b"alias ", b"using ", b"namespace ")
_CALLED = re.compile(rb" ?[({]|![(\[]|(?:::)?<\w?")
_TAGGED = frozenset(("struct_specifier", "union_specifier", "enum_specifier"))


@dataclass(frozen=True, slots=True)
class Use:
    """A name in code. `receivers` is what stands before its dot, if anything does."""

    name: str
    receivers: tuple[Chain, ...]
    line: int
    is_call: bool = False
    # It follows `struct`, `union` or `enum`, so no function of that name is meant.
    is_tag: bool = False
    # A dot follows it.
    is_receiver: bool = False


class Fragment:
    """Some whole definitions or statements, the first of them at line `start`."""

    def __init__(self, text: str, start: int, language: Language) -> None:
        self._start, self._grammar = start, (grammar := language.grammar)
        self._source = grammar.rewrite(text.encode(errors="replace")) + b"\n" if grammar else b""
        tree = parse(self._source, grammar) if grammar else None
        self._root = tree.root_node if tree else None

    def uses(self, first: int, last: int) -> Iterator[Use]:
        """The uses on these lines, in order."""
        top, bottom = first - self._start, last - self._start
        # Each node, with what it is a member of, and its parent's type.
        stack: list[tuple[Node, Node | None, str]] = [(self._root, None, "")] if self._root else []
        while stack:
            node, receiver, parent = stack.pop()
            if node.end_point[0] < top or (row := node.start_point[0]) > bottom:
                continue
            kind, line = node.type, row + self._start
            if name := name_of(node):
                if receiver or not (
                    kind in _MEMBERS_ONLY or (kind, name[0]) == ("variable_name", "$")
                ):
                    yield self._use(node, name, receiver, line, parent)
            elif kind == "string" and parent == "type":
                for *outer, name in quoted_type(node):
                    yield Use(name, (tuple(outer),) if outer else (), line)
            elif children := parts_of(node):
                member = member_of(node)
                defined = node.child_by_field_name("name") if kind.endswith(_DEFINERS) else None
                for index in reversed(
                    range(kind in _LABELLED and not _is_in_map(node), len(children))
                ):
                    owner = children[0] if member and index == member else None
                    if kind == "token_tree":
                        owner = _token_receiver(children, index)
                    if children[index] != defined:
                        stack.append((children[index], owner, kind))

    def _use(self, node: Node, name: str, receiver: Node | None, line: int, parent: str) -> Use:
        receivers = (chains_of(receiver) or [(UNKNOWN,)]) if receiver else []
        if parent == QUALIFIED and (before := qualifiers_of(node)):
            receivers = [(*before, *chain) for chain in receivers or [()]]
        if "." in name:
            *outer, name = name.split(".")
            receivers = [tuple(outer)]
        after = self._source[node.end_byte : node.end_byte + 3]
        is_call = _CALLED.match(after) is not None or node.type == "command_name"
        is_call = is_call or (receiver is not None and parent in MESSAGES)
        return Use(name, tuple(receivers), line, is_call, parent in _TAGGED, after.startswith(b"."))

    @cached_property
    def bindings(self) -> Bindings:
        return Bindings(captures for _, captures in self._matches("Locals"))

    @cached_property
    def imports(self) -> list[Import]:
        """Outlines skip most function bodies, and so the imports in them."""
        # Few have any, and compiling a query takes longer than answering.
        if not self._grammar or not any(word in self._source for word in _IMPORTING):
            return []
        query = query_of(self._grammar, "Imports")
        return imports_of(self._matches("Imports"), query, self._source)

    def _matches(self, section: str) -> list[tuple[int, Captures]]:
        if not self._root or not self._grammar:
            return []
        return run(query_of(self._grammar, section), self._root, self._source)

    @cached_property
    def results(self) -> list[Chain]:
        """What the first function returns: its declared type, or else what it is seen to."""
        for node in self._walk():
            if node.child_by_field_name("parameters") or node.type == "function_definition":
                for field in ("return_type", "result", "returns", "type"):
                    if declared := node.child_by_field_name(field):
                        return chains_of(declared, True)
                if node.type == "arrow_function":
                    body = node.child_by_field_name("body")
                    if body and body.type != "statement_block":
                        return chains_of(body)
                break
        returns = (node for node in self._nodes if node.type == "return_statement")
        return [chain for node in returns for chain in chains_of(node)]

    @cached_property
    def bases(self) -> list[Chain]:
        """The types that the first type extends, embeds or is another name for."""
        found: list[Node] = []
        is_first = True
        for node in self._nodes:
            kind = node.type
            if is_first and kind in _ALIASES:
                found += _at(node, _ALIASES[kind])
                is_first = False
            elif kind in _HERITAGE or (kind == "type_elem" and _is_in_interface(node)):
                found.append(node)
            elif kind == "field_declaration" and not _at(node, "name declarator"):
                found += _at(node, "type")
        return [chain for node in found for chain in chains_of(node, True)]

    @cached_property
    def _nodes(self) -> list[Node]:
        return list(self._walk())

    def _walk(self) -> Iterator[Node]:
        """The named nodes that have others inside, in order."""
        stack = [self._root] if self._root else []
        while stack:
            node = stack.pop()
            if children := node.named_children:
                yield node
                stack += reversed(children)


def _token_receiver(tokens: list[Node], index: int) -> Node | None:
    """The arguments of a Rust macro are a flat row, in which only a chain's first dot is known."""
    dots = [n >= 0 and tokens[n].type in (".", "::") for n in (index - 1, index - 3)]
    if not dots[0]:
        return None
    is_known = not dots[1] and name_of(tokens[index - 2])
    return tokens[index - 2 if is_known else index - 1]


def _is_in_map(element: Node) -> bool:
    """The keys of a Go map are expressions, where those of a struct are labels."""
    literal = element.type == "keyed_element" and element.parent and element.parent.parent
    return bool(literal) and any(n.type == "map_type" for n in _at(literal or element, "type"))


def _is_in_interface(node: Node) -> bool:
    return node.parent is not None and node.parent.type == "interface_type"


def _at(node: Node, fields: str) -> list[Node]:
    return [child for field in fields.split() for child in node.children_by_field_name(field)]
