"""Grammars and queries, loaded when first needed, and parsing within bounds."""

import re
import sys
import time
from collections.abc import Callable
from functools import cache
from importlib import import_module, resources
from itertools import pairwise

import tree_sitter

from footnote.languages.model import Grammar

# A syntax tree takes up to a hundred times the memory of its source.
MAX_SOURCE_BYTES = 2_000_000
# Every other node may be a definition, whose captures take a kilobyte.
MAX_NODES = 1_000_000
# Deeper than real code, and bounds the time that a query takes.
MAX_DEPTH = 80
# The lexer reads this much at a time. Real code is read two or three times over.
PAGE = 4096
MAX_READS_PER_PAGE = 40
# For each megabyte. Ten times what the slowest grammar takes: only error recovery gets there.
MAX_CPU_SECONDS = 4.0

# One endless expression that is ambiguous or wrong at every turn makes a parser keep each reading,
# in memory that grows with the square of its length. It shows as very many steps for little text,
# or as a long run of `<`, each of which may compare or open type arguments.
REPORTS_IN_WINDOW = 80
FEWEST_BYTES_IN_WINDOW = 3000
_AMBIGUOUS = re.compile(rb"<(?:[\w\s.,:?]{1,60}+<){150}")
_HEADING = re.compile(r"^; (Imports|Locals)$", re.MULTILINE)

Captures = dict[str, list[tree_sitter.Node]]


@cache
def _load(loader: str) -> tree_sitter.Language:
    module, _, function = loader.partition(".")
    return tree_sitter.Language(getattr(import_module(module), function)())


@cache
def query_of(grammar: Grammar, *sections: str) -> tree_sitter.Query:
    """A query file has "Definitions", and then "Imports" and "Locals" under those headings."""
    folder = resources.files("footnote.languages")
    patterns: list[str] = []
    for name in grammar.queries.split():
        parts = ["Definitions", *_HEADING.split((folder / f"{name}.scm").read_text("utf-8"))]
        patterns += (text for heading, text in pairwise(parts) if heading in sections)
    return tree_sitter.Query(_load(grammar.loader), "\n".join(patterns))


def run(
    query: tree_sitter.Query, root: tree_sitter.Node, source: bytes
) -> list[tuple[int, Captures]]:
    """Each match, with its pattern. None if they take too long."""
    cursor = tree_sitter.QueryCursor(query, match_limit=256)
    cursor.set_max_start_depth(MAX_DEPTH)
    is_late = deadline(source)
    matches = cursor.matches(root, progress_callback=is_late)
    return [] if is_late() else matches


def deadline(source: bytes) -> Callable[..., bool]:
    """Tells when the work on a source is overdue. It counts CPU time, not time spent waiting."""
    allowed = MAX_CPU_SECONDS * (len(source) / 1e6 + 0.25)
    end = time.thread_time() + allowed
    # Reading that clock is a system call, and the wall clock cannot be behind it.
    earliest = time.monotonic() + allowed
    return lambda *_: time.monotonic() > earliest and time.thread_time() > end


def parse(source: bytes, grammar: Grammar) -> tree_sitter.Tree | None:
    """The syntax tree, or None for a source that would take too much time or memory."""
    if len(source) > MAX_SOURCE_BYTES or _AMBIGUOUS.search(source):
        return None
    parser, guard = tree_sitter.Parser(_load(grammar.loader)), _Guard(source)
    try:
        tree = parser.parse(guard.read, progress_callback=guard.should_stop)
    except ValueError:
        return None
    if guard.reads_left <= 0 or tree.root_node.descendant_count > MAX_NODES:
        return None
    # Predicates and `Node.text` read through the same function.
    guard.reads_left = sys.maxsize
    return tree


class _Guard:
    def __init__(self, source: bytes) -> None:
        self._source, self._is_late = source, deadline(source)
        self.reads_left = MAX_READS_PER_PAGE * (len(source) // PAGE + 100)
        self._reports = self._window_start = 0

    def read(self, offset: int, _point: tree_sitter.Point) -> bytes:
        # An unclosed comment or string makes the lexer read to the end again at each token.
        self.reads_left -= 1
        return self._source[offset : offset + PAGE] if self.reads_left > 0 else b""

    def should_stop(self, offset: int, _has_error: bool) -> bool:
        """The parser reports after every hundred steps."""
        self._reports += 1
        if self._reports % REPORTS_IN_WINDOW:
            return self._is_late()
        # Reports go on at the end of the source, while the tree is balanced.
        end = offset if offset < len(self._source) - PAGE // 8 else 0
        window = self._source[self._window_start : end].translate(None, b" \t")
        self._window_start = offset
        is_endless = b";" not in window and b"," not in window
        return (is_endless and 0 < len(window) < FEWEST_BYTES_IN_WINDOW) or self._is_late()
