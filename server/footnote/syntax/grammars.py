"""Grammars and queries, loaded when first needed, and parsing within bounds."""

import re
import sys
import time
from collections.abc import Callable
from functools import cache
from importlib import import_module, resources

import tree_sitter

from footnote.syntax.languages import LANGUAGES

# A syntax tree takes up to a hundred times the memory of its source.
MAX_SOURCE_BYTES = 2_000_000
# The lexer reads this much at a time. Real code is read two or three times over.
PAGE = 4096
MAX_READS_PER_PAGE = 40
# For each megabyte. Ten times what the slowest grammar takes: only error recovery gets there.
MAX_CPU_SECONDS = 4.0
# Each `<` may be a comparison or open type arguments, and a parser keeps every reading in memory.
_AMBIGUOUS = re.compile(rb"<(?:[\w\s.,:?]{1,60}+<){150}")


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


def deadline(source: bytes) -> Callable[..., bool]:
    """Tells when the work on a source is overdue. It counts CPU time, so load changes nothing."""
    end = time.thread_time() + MAX_CPU_SECONDS * (len(source) / 1e6 + 0.1)
    return lambda *_: time.thread_time() > end


def parse(source: bytes, language: str) -> tree_sitter.Tree | None:
    """The syntax tree, or None for a source that would take too much time or memory."""
    if len(source) > MAX_SOURCE_BYTES or _AMBIGUOUS.search(source):
        return None
    reads_left = MAX_READS_PER_PAGE * (len(source) // PAGE + 100)
    is_late = deadline(source)

    def read(offset: int, _point: tree_sitter.Point) -> bytes:
        # An unclosed comment or string makes the lexer read to the end again at each token.
        nonlocal reads_left
        reads_left -= 1
        return source[offset : offset + PAGE] if reads_left > 0 else b""

    def should_stop(_offset: int, _has_error: bool) -> bool:
        return reads_left <= 0 or is_late()

    try:
        tree = tree_sitter.Parser(grammar(language)).parse(read, progress_callback=should_stop)
    except ValueError:
        return None
    if reads_left <= 0:
        return None
    # Predicates and `Node.text` read through the same function.
    reads_left = sys.maxsize
    return tree
