"""The modules and definitions that the rest of a project leans on most."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from footnote.index.roles import Role
from footnote.index.snapshot import Snapshot
from footnote.index.words import split_identifier, use_term
from footnote.navigate.codebase import Codebase, Symbol
from footnote.navigate.resolve.names import is_extension

# The longest source files are the candidates, which bounds the work in a huge project.
MOST_FILES = 600
# A function named by one common word is mostly mentioned by chance.
ONE_WORD = 0.2


class Module(NamedTuple):
    # Best first.
    symbols: list[Symbol]
    weight: float


def landmarks(snapshot: Snapshot) -> list[Module]:
    """Best first. A definition weighs by how many source files name it, and how much it holds."""
    table, codebase = snapshot.file_table, Codebase(snapshot)
    is_source = snapshot.live_files & (table["role"] == Role.SOURCE)
    numbers = is_source.nonzero()[0]
    longest = numbers[np.argsort(-table["chunks"][numbers], kind="stable")[:MOST_FILES]]
    sized = [each for number in longest.tolist() for each in _outermost(codebase, number)]
    symbols = [symbol for symbol, _ in sized]
    terms, term_of = np.unique([use_term(s.definition.name) for s in symbols], return_inverse=True)
    hits = snapshot.chunk_hits(terms.astype(np.uint32))
    files = snapshot.file_of_chunk[hits.owners]
    pairs = np.unique((hits.terms * snapshot.file_count + files)[is_source[files]])
    users = np.bincount(pairs // max(1, snapshot.file_count), minlength=len(terms))
    namesakes = Counter(term_of.tolist())

    by_file: dict[tuple[str, str], list[tuple[float, Symbol]]] = {}
    for (symbol, lines), term in zip(sized, term_of.tolist(), strict=True):
        source, definition = symbol
        weight = np.log1p((users[term] - 1) / namesakes[term] if users[term] else 0)
        weight *= np.log1p(lines) ** 1.5
        if definition.kind == "function" and len(split_identifier(definition.name)) < 2:
            weight *= ONE_WORD
        by_file.setdefault((source.path, str(source.root)), []).append((float(weight), symbol))
    modules = []
    for _, found in sorted(by_file.items()):
        found.sort(key=lambda pair: -pair[0])
        total = sum(weight / rank**1.5 for rank, (weight, _) in enumerate(found, 1))
        modules.append(Module([symbol for _, symbol in found], total))
    return sorted(modules, key=lambda module: -module.weight)


def _outermost(codebase: Codebase, number: int) -> list[tuple[Symbol, int]]:
    """A file's public types and functions, one of each name, looking through namespaces.

    Each comes with its number of lines, which counts the methods that stand outside it.
    """
    source = codebase.source(number)
    definitions, found = source.outline.definitions, dict[str, Symbol]()
    lines = Counter[str]()
    for definition in definitions:
        parent = definitions[definition.parent] if definition.parent >= 0 else None
        is_outer = parent.kind == "module" if parent else not definition.scope
        if is_outer or not parent:
            owner = definition.name if is_outer else definition.scope
            lines[owner] += definition.end - definition.line
        if is_outer and definition.kind in ("type", "function") and definition.name[:1] != "_":
            symbol = Symbol(source, definition)
            if definition.name not in found and not is_extension(symbol):
                found[definition.name] = symbol
    return [(symbol, lines[name]) for name, symbol in found.items()]
