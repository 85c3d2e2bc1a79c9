"""What a few lines of code use, bind and return. They are parsed when a question needs them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from tree_sitter import Node

from footnote.syntax.chains import (
    ELEMENT,
    SELF,
    UNKNOWN,
    Chain,
    chains_of,
    member_of,
    name_of,
    quoted_type,
    words,
)
from footnote.syntax.grammars import parse
from footnote.syntax.languages import LANGUAGES
from footnote.syntax.macros import without_macros
from footnote.syntax.matches import declared_name

# Nodes that bind names: the field of the names, then the fields that say what they hold, of which
# the first that says anything counts. A number is the position of a child with no field.
_BINDERS: dict[str, tuple[str | int, ...]] = {
    kind: fields
    for kinds, fields in {
        "assignment assignment_expression short_var_declaration": ("left", "type", "right"),
        "for_statement for_in_clause for_in_statement range_clause": ("left", "right"),
        "typed_parameter": (0, "type"),
        "as_pattern": ("alias", 0),
        "type_switch_statement": ("alias",),
        "arrow_function catch_clause": ("parameter",),
        "type_parameter": ("name", "constraint"),
        "type_parameter_declaration variadic_parameter_declaration": ("name", "type"),
        "default_parameter typed_default_parameter named_expression variable_declarator var_spec"
        " const_spec property_signature public_field_definition formal_parameter simple_parameter"
        " enhanced_for_statement": ("name", "type", "value"),
        "field_definition": ("property", "value"),
        "required_parameter optional_parameter let_declaration": ("pattern", "type", "value"),
        "parameter parameter_declaration field_declaration declaration"
        " local_variable_declaration": ("name pattern declarator", "type"),
    }.items()
    for kind in kinds.split()
}
_LOOPS = frozenset(("for_statement", "for_in_clause", "for_in_statement", "range_clause"))
_PARAMETER_LISTS = frozenset(("parameters", "lambda_parameters", "formal_parameters"))
_HERITAGE = words(
    "class_heritage extends_type_clause superclass super_interfaces base_list base_clause"
    " base_class_clause extends_clause delegation_specifiers inheritance_specifier"
)
_ALIASES = {
    "class_definition": "superclasses",
    "type_alias_declaration": "value",
    "type_alias_statement": "right",
    "type_spec": "type",
    "type_alias": "type",
}
# Names in these places are labels: they refer to nothing.
_MEMBERS_ONLY = frozenset(("property_identifier", "field_identifier", "variable_name"))
_LABELLED = frozenset(("keyword_argument", "keyed_element"))
_DEFINERS = ("_definition", "_declaration", "_item", "function_expression")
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

    def __init__(self, text: str, start: int, language: str) -> None:
        self._start = start
        self._source = without_macros(text.encode(errors="replace"), language) + b"\n"
        tree = parse(self._source, language) if language in LANGUAGES else None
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
                if receiver or kind not in _MEMBERS_ONLY:
                    yield self._use(node, name, receiver, line, parent)
            elif kind == "string" and parent == "type":
                for *outer, name in quoted_type(node):
                    yield Use(name, (tuple(outer),) if outer else (), line)
            elif children := node.children:
                member = member_of(children)
                defined = node.child_by_field_name("name") if kind.endswith(_DEFINERS) else None
                for index in reversed(range(kind in _LABELLED, len(children))):
                    owner = children[0] if member and index == member else None
                    if children[index] != defined:
                        stack.append((children[index], owner, kind))

    def _use(self, node: Node, name: str, receiver: Node | None, line: int, parent: str) -> Use:
        receivers = (chains_of(receiver) or [(UNKNOWN,)]) if receiver else []
        if "." in name:
            *outer, name = name.split(".")
            receivers = [tuple(outer)]
        after = self._source[node.end_byte : node.end_byte + 2].lstrip(b" ")
        is_call = after.startswith((b"(", b"!(", b"{")) or node.type == "command_name"
        return Use(name, tuple(receivers), line, is_call, parent in _TAGGED, after.startswith(b"."))

    @cached_property
    def bindings(self) -> dict[str, list[Chain]]:
        """All that each variable, parameter or field is given. `self.a = b` binds "self.a"."""
        bindings: defaultdict[str, list[Chain]] = defaultdict(list)
        for node in self._nodes:
            if fields := _BINDERS.get(kind := node.type):
                values = (chains_of(n, f == "type") for f in fields[1:] for n in _at(node, f))
                chains = next(filter(None, values), [])
                if kind in _LOOPS:
                    chains = [(*chain, ELEMENT) for chain in chains]
                for target in _at(node, fields[0]):
                    for name, steps in _bound(target):
                        bindings[name] += [chain + steps for chain in chains]
            elif kind in _PARAMETER_LISTS:
                for parameter in node.named_children:
                    if parameter.type not in _BINDERS:
                        for name, _ in _bound(parameter):
                            bindings[name] += []
        return dict(bindings)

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


def _is_in_interface(node: Node) -> bool:
    return node.parent is not None and node.parent.type == "interface_type"


def _at(node: Node, fields: str | int) -> list[Node]:
    if isinstance(fields, int):
        return node.named_children[fields : fields + 1]
    return [child for field in fields.split() for child in node.children_by_field_name(field)]


def _bound(target: Node, depth: int = 8) -> Iterator[tuple[str, Chain]]:
    """The names that a pattern binds, each with the steps from the value to it."""
    kind = target.type
    if kind == "shorthand_property_identifier_pattern" and target.text:
        yield target.text.decode(), (target.text.decode(),)
    elif name := name_of(target):
        yield name, ()
    elif kind.endswith("_declarator"):
        inner = target.child_by_field_name("name") or declared_name(target, skip_functions=True)
        if inner and (name := name_of(inner)):
            yield name, ()
    elif member_of(target.children):
        for chain in chains_of(target):
            if len(chain) == 2 and chain[0] == SELF:
                yield ".".join(chain), ()
    elif depth and kind == "pair_pattern":
        key = name_of(target.named_children[0]) or UNKNOWN
        yield from ((n, (key, *steps)) for n, steps in _bound(target.named_children[-1], depth - 1))
    elif depth and kind.endswith(("pattern", "_list", "_target", "tuple")):
        parts = _at(target, "left") or target.named_children
        yield from (found for part in parts for found in _bound(part, depth - 1))
