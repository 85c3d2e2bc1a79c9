"""Expressions and types of any grammar, reduced to the names that they go through.

`self.pool.take().send` is the chain ("self", "pool", "take", "()", "send"). An expression that
could be several things, such as `a or b` or the type `list[A | B]`, gives a chain for each.
"""

import re

from tree_sitter import Node

from footnote.languages import LANGUAGES

Chain = tuple[str, ...]

# Steps that are not names, and heads that are not.
CALL, ELEMENT, PART = "()", "[]", ","
UNKNOWN, LITERAL, SELF, SUPER = "?", "!", "self", "super"
# Starts the head of `require("a").b`.
MODULE = "="

# A node that nests to the right: `a::(b::c)`.
QUALIFIED = "qualified_identifier"

MAX_CHAINS = 8
MAX_DEPTH = 24


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_NAMES = words(
    "identifier type_identifier field_identifier property_identifier package_identifier"
    " private_property_identifier shorthand_property_identifier namespace_identifier"
    " simple_identifier name constant variable constructor alias command_name module_id"
    " this self super self_expression this_expression variable_name crate qualified"
    " relative_scope namespace_name implicit_parameter"
)
_SYNONYMS = {"this": SELF, "$this": SELF, "cls": SELF, "Self": SELF}
_DOTS = words(". ?. ?-> :: &. \\ optional_chain")
# Elsewhere, these start a function's result, a lambda's body or a type.
_DOTS_IN = {
    **dict.fromkeys(
        words("field_expression member_access_expression member_call_expression"), _DOTS | {"->"}
    ),
    "method_index_expression": words(":"),
    **dict.fromkeys(words("signature field generic_function token_tree"), words("")),
}
_WRAPS_MEMBER = words(
    "navigation_expression member_access_expression field_expression qualified_identifier"
)
_WRAPPERS = words("navigation_suffix generic_name template_method template_function template_type")
MESSAGES = frozenset(g.message for row in LANGUAGES.values() if (g := row.grammar) and g.message)
_CALLS = MESSAGES | words(
    "call call_expression new_expression invocation_expression function_call method_invocation"
    " function_call_expression member_call_expression scoped_call_expression"
    " object_creation_expression nullsafe_member_call_expression"
)
_INDEXING = frozenset(("subscript", "subscript_expression", "index_expression"))
_LITERALS = words(
    "string template_string concatenated_string interpreted_string_literal string_literal regex"
    " integer number list array dictionary set list_comprehension dictionary_comprehension"
    " set_comprehension"
)
_CONTAINERS = frozenset(("array_type", "tuple_type"))
_OPAQUE = words(
    "lambda arrow_function function_expression func_literal object_type comment"
    " comparison_operator not_operator literal_type struct_type interface_type"
)
# The one field that decides what these are.
_DECIDED_BY = {
    **dict.fromkeys(
        words(
            "composite_literal type_assertion_expression type_conversion_expression"
            " cast_expression parameter_declaration struct_expression"
        ),
        "type",
    ),
    "map_type": "value",
    "slice_expression": "operand",
}
# Built-in functions that hand back their argument's type, or a collection of it.
_TRANSPARENT = words(
    "new make append cast list tuple sorted reversed enumerate zip iter next type copy"
)
_DOTTED = re.compile(r"[A-Za-z_]\w*(?:\.\w+)*")
_PARTS = re.compile(r"[^.:\\]+")


def name_of(node: Node) -> str | None:
    """The name that this node is, if it is one."""
    if node.type not in _NAMES or not node.is_named or not (text := node.text):
        return None
    if node.type == "relative_scope":
        return SUPER if text == b"parent" else SELF
    name = ".".join(_PARTS.findall(text.decode(errors="replace")))
    return _SYNONYMS.get(name, name) or None


def declared_name(node: Node, skip_functions: bool = False) -> Node | None:
    """The name inside a C or C++ declarator. A pointer to a function is not a function."""
    is_function = False
    while (kind := node.type).endswith("_declarator"):
        if kind in ("function_declarator", "pointer_declarator"):
            is_function = kind == "function_declarator"
        inner = node.child_by_field_name("declarator")
        if inner is None and not node.named_child_count:
            return None
        node = inner or node.named_children[-1]
    return None if is_function and skip_functions else node


def qualifiers_of(name: Node) -> Chain:
    """What stands before the `a::b` that this name is part of."""
    found: Chain = ()
    node = name.parent if name.parent and name.parent.type in _WRAPPERS else name
    inner = node.parent
    while inner and (inner := inner.parent) and inner.type == QUALIFIED and len(found) < MAX_DEPTH:
        found = (*next(iter(chains_of(inner.child_by_field_name("scope"))), ()), *found)
    return found


def parts_of(node: Node) -> list[Node]:
    """Its children, with those that only wrap a member's name opened."""
    if node.type in MESSAGES:
        # The later words of its selector refer to nothing.
        labels = node.children_by_field_name("method")[1:]
        return [child for child in node.named_children if child not in labels]
    children = node.children
    if node.type in _WRAPS_MEMBER and children and children[-1].type in _WRAPPERS:
        return [*children[:-1], *children[-1].children]
    return children


def member_of(node: Node) -> int:
    """Which of a node's parts is a name after a dot, or 0."""
    if node.type in MESSAGES:
        return min(1, node.named_child_count - 1)
    parts, dots = parts_of(node), _DOTS_IN.get(node.type, _DOTS)
    for index in range(min(len(parts) - 1, 4), 0, -1):
        if parts[index - 1].type in dots:
            return index
    return 0


def chains_of(node: Node | None, is_type: bool = False, depth: int = MAX_DEPTH) -> list[Chain]:
    if node is None or not depth or (kind := node.type) in _OPAQUE:
        return []
    if name := name_of(node):
        return [tuple(name.split("."))]
    is_type, depth = is_type or kind in ("type", "type_annotation"), depth - 1
    if kind == "string" and is_type:
        return quoted_type(node)
    if kind in _LITERALS and not is_type:
        return [(LITERAL,)]
    if field := _DECIDED_BY.get(kind):
        return chains_of(node.child_by_field_name(field), True, depth)
    children, named = parts_of(node), node.named_children[:MAX_CHAINS]
    if not named:
        return []
    if kind == QUALIFIED and len(named) > 1 and named[-1].type == QUALIFIED:
        first, *rest = chains_of(named[-1], is_type, depth) or [()]
        return [*((*outer, *first) for outer in chains_of(named[0], False, depth)[:1]), *rest]
    call = (CALL,) if kind in _CALLS else ()
    if (index := member_of(node)) and (name := name_of(children[index])):
        receivers = chains_of(children[0], is_type, depth) or [(UNKNOWN,)]
        # The arguments of `std::vector<Job>`.
        inner = chains_of(children[-1], True, depth) if is_type and children[index + 1 :] else []
        return [*((*chain, name, *call) for chain in receivers), *inner][:MAX_CHAINS]
    if call:
        if (callee := name_of(named[0])) == "require":
            argument = (named[-1].text or b"")[:300].decode(errors="replace").strip("()")
            return [(MODULE + argument.strip("\"'"),)]
        if callee in _TRANSPARENT:
            return chains_of(named[-1], callee == "cast", depth)
        return [(*chain, CALL) for chain in chains_of(named[0], False, depth)]
    if kind in _INDEXING and not is_type:
        return [(*chain, ELEMENT) for chain in chains_of(named[0], False, depth)]
    if kind == "object":
        # It has the members of what is spread into it, the last first.
        named = [child for child in reversed(named) if child.type == "spread_element"]
    if kind in ("as_expression", "function_type"):
        named, is_type = named[-1:], True
    found: list[Chain] = [(LITERAL,)] if kind in _CONTAINERS else []
    for child in named:
        if len(found) < MAX_CHAINS:
            found += chains_of(child, is_type, depth)
    return found[:MAX_CHAINS]


def quoted_type(string: Node) -> list[Chain]:
    """The names in an annotation that Python lets one write as a string."""
    names = _DOTTED.findall((string.text or b"")[:400].decode(errors="replace"))
    return [tuple(name.split(".")) for name in names[:MAX_CHAINS]]
