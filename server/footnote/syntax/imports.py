"""What a file imports and re-exports, from the matches of its language's query.

A pattern captures one of these:

- `@import`, which binds a name: `@name` out of the module `@from`, or that module itself, under
  an optional `@alias`. `@path` is a module and a name in one, as in `a.b.C`.
- `@import.prefix`, the same for a name that is only seen before a dot. Its alias ends in one.
- `@export`, the same for a name that only the file's importers see.
- `@import.all`, which takes every name of the module `@from`.
- `@import.group`, whose `@from` comes before that of each import inside it, as in `a::{b, c::d}`.
- `@package`, whose `@from` is the namespace of the file's own definitions.

`(#set! name "default")` stands for a capture that is not written in the source.
"""

import re
from collections.abc import Iterable

from tree_sitter import Node, Query

from footnote.syntax.grammars import Captures
from footnote.syntax.outline import Import, ImportKind

LONGEST_TEXT = 300

_KINDS: dict[str, ImportKind] = {
    "import": "name",
    "import.prefix": "name",
    "import.all": "all",
    "export": "export",
    "package": "package",
}
# `yaml` is the name of `example.com/go-yaml.v3` and of `example.com/yaml/v3`.
_MODULE_NAME = re.compile(r"(?:go-)?(\w*)[^/]*(?:/v\d+)?$")


def imports_of(
    matches: Iterable[tuple[int, Captures]], query: Query, source: bytes
) -> list[Import]:
    rows = []
    for pattern, captures in matches:
        texts = query.pattern_settings(pattern).copy()
        for capture, nodes in captures.items():
            if capture in _KINDS or capture == "import.group":
                kind, (start, end) = _KINDS.get(capture), nodes[0].byte_range
            elif capture[0] != "_":
                texts[capture] = _text(source, nodes[0], capture in ("from", "path"))
        if "import.prefix" in captures:
            texts["alias"] = f"{texts['alias']}."
        rows.append((start, -end, kind, texts))
    rows.sort(key=lambda row: (row[0], row[1], row[2] is not None))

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
            groups.append((-end, module))
        elif kind in ("all", "package"):
            imports.append(Import(kind, module))
        else:
            alias = texts.get("alias") or name or _MODULE_NAME.findall(module)[0]
            imports.append(Import(kind, module, name, alias))
    return list(dict.fromkeys(imports))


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
