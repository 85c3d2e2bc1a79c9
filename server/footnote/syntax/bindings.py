"""The variables, parameters and fields of some code, from the matches of its language's query.

A pattern captures a name, or a pattern of names, as `@local`, or as `@assigned` where it is given
a value without being declared. What it holds comes from the first of `@local.type`,
`@local.value` and `@local.each` (a collection) that says anything. `@local.all` declares each
lower-case name inside it.
"""

from collections.abc import Iterable, Iterator

from tree_sitter import Node

from footnote.syntax.chains import (
    ELEMENT,
    PART,
    SELF,
    UNKNOWN,
    Chain,
    chains_of,
    declared_name,
    member_of,
    name_of,
)
from footnote.syntax.grammars import Captures

MAX_DEPTH = 8

_TUPLES = frozenset(("pattern_list", "tuple_pattern", "list_pattern", "array_pattern"))


class Bindings:
    def __init__(self, matches: Iterable[Captures]) -> None:
        self.declared: set[str] = set()
        # All that each name is given. `self.a = b` gives to "self.a".
        self.values: dict[str, list[Chain]] = {}
        for captures in matches:
            for pattern in captures.get("local.all", ()):
                self.declared.update(_variables(pattern))
            for target in captures.get("local") or captures.get("assigned") or ():
                chains = _held(captures)
                for name, steps in bound_by(target):
                    self.values.setdefault(name, []).extend(chain + steps for chain in chains)
                    if "local" in captures:
                        self.declared.add(name)


def _held(captures: Captures) -> list[Chain]:
    for capture in ("local.type", "local.value", "local.each"):
        for node in captures.get(capture, ()):
            chains = chains_of(node, capture == "local.type")
            if chains and chains != [("var",)]:
                return [(*chain, ELEMENT) for chain in chains] if "each" in capture else chains
    return []


def _variables(pattern: Node, depth: int = MAX_DEPTH) -> Iterator[str]:
    if name := name_of(pattern):
        yield from [] if name[0].isupper() else [name]
    elif depth and pattern.type != "call" and not member_of(pattern):
        for child in pattern.named_children:
            yield from _variables(child, depth - 1)


def bound_by(target: Node, depth: int = MAX_DEPTH) -> Iterator[tuple[str, Chain]]:
    """The names that a pattern binds, each with the steps from the value to it."""
    kind = target.type
    if kind in ("shorthand_property_identifier_pattern", "shorthand_field_identifier"):
        key = (target.text or b"").decode(errors="replace")
        yield key, (key,)
    elif name := name_of(target):
        yield name, ()
    elif kind.endswith("_declarator"):
        inner = target.child_by_field_name("name") or declared_name(target, skip_functions=True)
        if inner and (name := name_of(inner)):
            yield name, ()
    elif member_of(target):
        for chain in chains_of(target):
            if len(chain) == 2 and chain[0] == SELF:
                yield ".".join(chain), ()
    elif depth and kind == "pair_pattern":
        key = name_of(target.named_children[0]) or UNKNOWN
        yield from (
            (n, (key, *steps)) for n, steps in bound_by(target.named_children[-1], depth - 1)
        )
    elif depth and kind.endswith(("pattern", "_list", "_target", "tuple")):
        # Not the `Some` of `Some(a)`, nor the default of `a = b`.
        named = (n for n in target.named_children if n != target.child_by_field_name("type"))
        unpacked = (PART,) * (kind in _TUPLES)
        for part in target.children_by_field_name("left") or named:
            yield from ((n, (*unpacked, *steps)) for n, steps in bound_by(part, depth - 1))
