"""Grammars and queries, loaded when first needed, and parsing within bounds."""

from functools import cache
from importlib import import_module, resources

import tree_sitter

from footnote.syntax.languages import LANGUAGES

# A syntax tree takes up to a hundred times the memory of its source.
MAX_SOURCE_BYTES = 4_000_000


@cache
def grammar(language: str) -> tree_sitter.Language:
    loader = LANGUAGES[language].grammar or f"tree_sitter_{language}.language"
    module, _, function = loader.partition(".")
    return tree_sitter.Language(getattr(import_module(module), function)())


@cache
def definitions_query(language: str) -> tree_sitter.Query:
    folder = resources.files("footnote.syntax") / "queries"
    names = (LANGUAGES[language].queries or language).split()
    source = "\n".join((folder / f"{name}.scm").read_text("utf-8") for name in names)
    return tree_sitter.Query(grammar(language), source)


def parse(source: bytes, language: str) -> tree_sitter.Tree | None:
    """The syntax tree, or None for a source that would take too much time or memory."""
    if len(source) > MAX_SOURCE_BYTES:
        return None
    return tree_sitter.Parser(grammar(language)).parse(source)
