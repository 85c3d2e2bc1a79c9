"""What a file imports and re-exports, from the matches of its language's query.

A pattern captures one of these:

- `@import`, which binds a name: `@name` out of the module `@from`, or that module itself, under
  an optional `@alias`. `@path` is a module and a name in one, as in `a.b.C`, and `@names` is a
  pattern of names, as in `{a, b: c}`.
- `@import.prefix`, the same for a name that is only seen before a dot. Its alias ends in one.
- `@export`, the same for a name that only the file's importers see.
- `@import.all`, which takes every name of the module `@from`.
- `@import.open`, the same for a namespace, in a language whose other imports name files.
- `@import.group`, whose `@from` comes before that of each import inside it, as in `a::{b, c::d}`.
- `@package`, whose `@from` is the namespace of the file's own definitions.

`(#set! name "default")` stands for a capture that is not written in the source. A match that
captures `@unless` is dropped.
"""

import re
from collections.abc import Iterable

from tree_sitter import Node, Query

from footnote.syntax.bindings import bound_by
from footnote.syntax.grammars import Captures
from footnote.syntax.outline import Import, ImportKind

LONGEST_TEXT = 300

_KINDS: dict[str, ImportKind | None] = {
    "import": "name",
    "import.prefix": "name",
    "import.all": "all",
    "import.open": "open",
    "import.group": None,
    "export": "export",
    "package": "package",
}
_TEXTS = ("from", "name", "alias", "path")
# `yaml` is the name of `example.com/go-yaml.v3` and of `example.com/yaml/v3`.
_MODULE_NAME = re.compile(r"(?:go-)?(\w*)[^/]*(?:/v\d+)?$")


def imports_of(
    matches: Iterable[tuple[int, Captures]], query: Query, source: bytes
) -> list[Import]:
    rows = [row for pattern, captures in matches for row in _rows(pattern, captures, query, source)]
    # Outer before inner, and a group before an import of the same node.
    rows.sort(key=lambda row: (row[0], -row[1], row[2] is not None))
    imports: list[Import] = []
    # The end and the whole module of each group around an import, outermost first.
    groups: list[tuple[int, str]] = []
    for start, end, kind, texts in rows:
        while groups and groups[-1][0] <= start:
            groups.pop()
        module, name = texts.get("from") or "", texts.get("name") or ""
        if groups and not (kind == "all" and module == groups[-1][1]):
            module = _joined(groups[-1][1], module)
        if path := texts.get("path"):
            module, _, name = _joined(module, path).removesuffix(".self").rpartition(".")
        if kind is None:
            groups.append((end, module))
        elif kind in ("all", "open", "package"):
            imports.append(Import(kind, module))
        else:
            alias = texts.get("alias") or name or _MODULE_NAME.findall(module)[0]
            imports.append(Import(kind, module, name, alias))
    return list(dict.fromkeys(imports))


def _rows(
    pattern: int, captures: Captures, query: Query, source: bytes
) -> list[tuple[int, int, ImportKind | None, dict[str, str | None]]]:
    """The bytes, the kind (None for a group) and the texts of each import in a match."""
    if "unless" in captures:
        return []
    texts = query.pattern_settings(pattern).copy()
    for capture, nodes in captures.items():
        if capture in _KINDS:
            kind, (start, end) = _KINDS[capture], nodes[0].byte_range
        elif capture in _TEXTS:
            texts[capture] = _text(source, nodes[0], capture in ("from", "path"))
    if "import.prefix" in captures:
        texts["alias"] = f"{texts['alias']}."
    if "names" not in captures:
        return [(start, end, kind, texts)]
    bound = ((alias, steps) for alias, steps in bound_by(captures["names"][0]) if len(steps) == 1)
    return [(start, end, kind, {**texts, "name": name, "alias": alias}) for alias, (name,) in bound]


def _text(source: bytes, node: Node, is_path: bool) -> str:
    """Without quotes or type arguments, and with dots between the names of a path."""
    start, end = node.byte_range
    # Scala has no node for a path: its last name stands for it.
    while is_path and source[start - 1] == ord(".") and end - start < LONGEST_TEXT:
        if not (before := node.prev_named_sibling):
            break
        node, start = before, before.start_byte
    text = source[start : min(end, start + LONGEST_TEXT)].decode(errors="replace")
    return text.strip("\"'`<> ").partition("<")[0].replace("::", ".").replace("\\", ".")


def _joined(outer: str, inner: str) -> str:
    return f"{outer}.{inner}"[-LONGEST_TEXT:] if outer and inner else outer or inner
