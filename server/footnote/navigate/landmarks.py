"""The modules and definitions that the rest of a project leans on most."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from footnote.index.postings import run_starts
from footnote.index.roles import Role
from footnote.index.snapshot import Snapshot
from footnote.index.words import split_identifier, use_term
from footnote.navigate.codebase import Codebase, SourceFile, Symbol
from footnote.navigate.resolve.names import is_extension
from footnote.syntax.outline import Definition

# The longest source files are the candidates, which bounds the work in a huge project.
MOST_FILES = 600
# A function named by one common word is mostly mentioned by chance.
ONE_WORD = 0.2
_MAIN = ("type", "function")


def landmarks(snapshot: Snapshot, count: int) -> list[list[Symbol]]:
    """The definitions of the main modules, each best first.

    A definition weighs by how many source files name it, and how much it holds.
    """
    table = snapshot.file_table
    is_source = snapshot.live_files & (table["role"] == Role.SOURCE)
    numbers = is_source.nonzero()[0]
    longest = numbers[np.argsort(-table["chunks"][numbers], kind="stable")[:MOST_FILES]].tolist()
    # Each is let go once it is read: together, their texts and outlines may take 100 MB.
    sources = (SourceFile(snapshot, snapshot.file_at(number)) for number in longest)
    by_file = dict(zip(longest, map(_outermost, sources), strict=True))
    sized = [each for found in by_file.values() for each in found]
    weights = iter(_weights(snapshot, sized, is_source))
    modules = []
    for number, found in by_file.items():
        if best := sorted(((next(weights), each) for each, _ in found), key=lambda pair: -pair[0]):
            total = sum(weight / rank**1.5 for rank, (weight, _) in enumerate(best, 1))
            modules.append((-total, snapshot.name_of(number), number, best))
    codebase = Codebase(snapshot)
    return [
        [Symbol(codebase.source(number), definition) for _, definition in best]
        for *_, number, best in sorted(modules)[:count]
    ]


def _weights(
    snapshot: Snapshot, sized: list[tuple[Definition, int]], is_source: NDArray[np.bool_]
) -> list[float]:
    terms, term_of = np.unique([use_term(each.name) for each, _ in sized], return_inverse=True)
    hits = snapshot.chunk_hits(terms.astype(np.uint32))
    files = snapshot.file_of_chunk[hits.owners]
    pairs = np.sort((hits.terms * snapshot.file_count + files)[is_source[files]])
    users = np.bincount(pairs[run_starts(pairs)] // max(1, snapshot.file_count), None, len(terms))
    others = np.maximum(users - 1, 0) / np.bincount(term_of)
    weights = np.log1p(others[term_of]) * np.log1p([lines for _, lines in sized]) ** 1.5
    is_plain = [d.kind == "function" and len(split_identifier(d.name)) < 2 for d, _ in sized]
    found: list[float] = np.where(is_plain, weights * ONE_WORD, weights).tolist()
    return found


def _outermost(source: SourceFile) -> list[tuple[Definition, int]]:
    """A file's public types and functions, one of each name, looking through namespaces.

    Each comes with its number of lines, which counts the methods that stand outside it.
    """
    definitions, found = source.outline.definitions, dict[str, Definition]()
    lines = Counter[str]()
    for definition in definitions:
        parent = definitions[definition.parent] if definition.parent >= 0 else None
        is_outer = parent.kind == "module" if parent else not definition.scope
        if is_outer or not parent:
            owner = definition.name if is_outer else definition.scope
            lines[owner] += definition.end - definition.line
        is_new = is_outer and definition.name not in found and definition.name[:1] != "_"
        if is_new and definition.kind in _MAIN and not is_extension(Symbol(source, definition)):
            found[definition.name] = definition
    return [(definition, lines[name]) for name, definition in found.items()]
