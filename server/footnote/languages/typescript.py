from msgspec.structs import replace

from footnote.languages import javascript

GRAMMAR = replace(
    javascript.GRAMMAR,
    loader="tree_sitter_typescript.language_typescript",
    queries="ecmascript typescript",
    clauses=True,
)
WITH_JSX = replace(GRAMMAR, loader="tree_sitter_typescript.language_tsx")
TYPESCRIPT = replace(
    javascript.JAVASCRIPT,
    name="typescript",
    endings="ts mts cts",
    interpreters="bun|deno|tsx|ts-node",
    built_as=("js", "mjs", "cjs"),
    grammar=GRAMMAR,
)
TSX = replace(
    TYPESCRIPT,
    name="tsx",
    endings="tsx",
    interpreters="",
    grammar=WITH_JSX,
)
