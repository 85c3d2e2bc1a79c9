from footnote.languages.model import HASH, Grammar, Language, Naming

ELIXIR = Language(
    "elixir",
    "ex exs",
    HASH,
    doc_decorators=("@doc ", "@typedoc "),
    interpreters="elixir",
    grammar=Grammar("tree_sitter_elixir.language", "elixir", clauses=True),
    naming=Naming(calls_past_variables=True, capitals_are_types=False),
)
