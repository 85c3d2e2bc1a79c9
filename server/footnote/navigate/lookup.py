"""Reading a file, and finding where a name is defined and used. Every result is bounded."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np

from footnote.base.errors import FootnoteError
from footnote.base.text import some
from footnote.evidence.document import Document, Passage
from footnote.evidence.found import Found
from footnote.index.snapshot import IndexedFile, Snapshot
from footnote.languages import language_of
from footnote.navigate.codebase import Codebase, SourceFile, Symbol
from footnote.navigate.excerpts import excerpt, outline_of
from footnote.navigate.listing import MOST_CHARACTERS, Listing
from footnote.navigate.mentions import files_with, lines_with
from footnote.navigate.resolve.resolver import Resolver
from footnote.syntax.uses import Use

LONGEST_NAME = 300
MOST_DEFINITIONS = 8
MOST_DEFINING_FILES = 200
# In characters. A longer class or module is given as its start and an outline.
LONGEST_WHOLE_TYPE = 8000
TYPE_HEAD = 1500

_SEPARATOR = re.compile(r"::|->|(?<=\w)[.:#\\](?=[\w$#])")


def read(documents: Sequence[Document], start: int | None = None, end: int | None = None) -> Found:
    """One passage of each, as several workspace folders may have a path."""
    whole: list[Passage] = []
    empty: list[str] = []
    first = 1 if start is None else start
    if first < 1 or (end is not None and end < first):
        raise FootnoteError("Lines are counted from 1, and the last cannot be before the first.")
    for document in documents:
        count = len(document.lines)
        if not count:
            empty.append(f"{document.path} is empty.")
        elif first <= count:
            whole.append(document.passage(first, end or count, reason="read on request"))
    if documents and not whole and not empty:
        raise FootnoteError(f"{document.path} has no line {first}: its lines are 1-{count}.")
    return _fitted(whole).telling(*empty)


def definition(snapshot: Snapshot, name: str, user: IndexedFile | None = None) -> Found:
    """`name` may be qualified. A file that uses it chooses among namesakes."""
    codebase = Codebase(snapshot)
    *outer, last = _parts(name, codebase)
    symbols: list[Symbol] = []
    total, guessed = 0, list[Symbol]()
    origin = codebase.source(user.number) if user else None
    if origin:
        use = Use(last, (tuple(outer),) if outer else (), 0, is_call=True)
        resolved, is_sure = Resolver(codebase).resolve(origin, use)
        symbols, guessed = (resolved, []) if is_sure else ([], resolved)
    if not symbols:
        symbols, total = _namesakes(codebase, outer, last, origin)
        symbols = symbols or guessed

    found = show_definitions(symbols[:MOST_DEFINITIONS], last)
    if origin and guessed:
        found = found.telling(f"Which {last} is meant in {origin.path} is a guess.")
    if all(symbol.definition.kind == "heading" for symbol in symbols):
        unparsed = _in_unparsed_files(codebase, last)
        found = Found(unparsed.passages + found.passages, unparsed.notices + found.notices)
    if max(total, len(symbols)) <= MOST_DEFINITIONS:
        return found
    return found.telling(
        f"{last} has more definitions. Qualify the name, or give a file that uses it."
    )


def show_definitions(symbols: list[Symbol], name: str) -> Found:
    shown = [symbol for symbol in symbols if symbol.source.document.uri]
    passages, outlines = [], []
    for symbol in shown:
        passage = excerpt(symbol, symbol.definition.end, f"defines {name}", comment=2000)
        if symbol.definition.kind != "function" and len(passage.text) > LONGEST_WHOLE_TYPE:
            head = passage.opening(TYPE_HEAD) or passage
            room = MOST_CHARACTERS // len(shown) - TYPE_HEAD
            if members := outline_of(symbol.source, head.end_line + 1, passage.end_line, room):
                passage = head
                outlines.append(
                    f"{symbol.definition.symbol} is long, so only its start is shown. "
                    f"The rest of it, by line of {head.name}: {members}."
                )
        passages.append(passage)
    return _fitted(passages).telling(*outlines)


def references(
    snapshot: Snapshot, name: str, paths: Sequence[str] = (), only_files: bool = False
) -> Found:
    codebase = Codebase(snapshot)
    last = _parts(name, codebase)[-1]
    listing = Listing(codebase, f"mentions {last}", only_files)
    for source in listing.sources(files_with(last, snapshot), paths):
        listing.add(source, lines_with(last, source))
    return listing.found()


def _in_unparsed_files(codebase: Codebase, name: str) -> Found:
    """The lines that hold the name, in the files whose definitions are not known."""

    def is_unparsed(source: SourceFile) -> bool:
        return not source.language.is_outlined or source.outline.is_partial

    numbers = [
        number
        for number, _, path in codebase.paths(files_with(name, codebase.snapshot).tolist())
        if language_of(path).purpose != "prose" and is_unparsed(codebase.source(number))
    ]
    listing = Listing(codebase, f"may define {name}: the name matches", only_files=False)
    for source in listing.sources(np.array(numbers, np.intp), ()):
        listing.add(source, lines_with(name, source))
    found = listing.found()
    paths = list(dict.fromkeys(passage.path for passage in found.passages))
    notice = (
        f"No definition of {name} was found in what is parsed. These lines hold the name in "
        f"files that are not, for their language or size ({some(paths)}), and may only use it."
    )
    return found.telling(notice) if paths else found


def _namesakes(
    codebase: Codebase, outer: list[str], name: str, origin: SourceFile | None
) -> tuple[list[Symbol], int]:
    """Definitions by name alone, best first, and how many files were not looked at."""
    numbers = codebase.defining(name)
    if outer and len(numbers) > MOST_DEFINING_FILES:
        qualified = np.intersect1d(numbers, files_with(outer[-1], codebase.snapshot)).tolist()
        numbers = qualified or numbers
    ordered = codebase.by_role(numbers)
    most = MOST_DEFINING_FILES if outer else 3 * MOST_DEFINITIONS
    near: Iterable[SourceFile] = islice(codebase.nearest(numbers, origin), most) if origin else []
    sources = list(dict.fromkeys([*near, *map(codebase.source, ordered[:most])]))[:most]
    symbols = [symbol for source in sources for symbol in source.named(name)]
    if outer:
        # A qualifier is an enclosing definition, or else a module: a file or a folder.
        scoped = [s for s in symbols if outer[-1] == s.definition.scope.rpartition(".")[2]]
        filed = [s for s in symbols if outer[-1] in re.split(r"[/.]", s.source.path)]
        filed = [s for s in filed if s.definition.kind != "heading"]
        if scoped or filed:
            return scoped or [s for s in filed if not s.definition.scope] or filed, 0
    # A heading of that name is only worth showing where no code has it.
    symbols = [symbol for symbol in symbols if symbol.definition.kind != "heading"] or symbols
    symbols.sort(key=lambda symbol: symbol.definition.kind == "variable")
    return symbols, len(numbers)


def _parts(name: str, codebase: Codebase) -> list[str]:
    name = name.strip().removesuffix("()")
    if not name or len(name) > LONGEST_NAME:
        raise FootnoteError("Give the name of a function, a type or another definition.")
    dotted = map(codebase.source, codebase.defining(name)[:MOST_DEFINITIONS] if "." in name else ())
    if any(source.language.is_source for source in dotted):
        return [name]  # As R's `read.table` is.
    if name.endswith(":"):
        return [name.partition(":")[0]]  # A selector goes by its first word.
    return [part for part in _SEPARATOR.split(name) if part] or [name]


def _fitted(passages: list[Passage]) -> Found:
    """Each gets an equal share of the room."""
    openings = [passage.opening(MOST_CHARACTERS // len(passages)) for passage in passages]
    notices = (
        f"{whole.path} is cut short here, which leaves out {rest}."
        for whole, opening in zip(passages, openings, strict=True)
        if (rest := whole.left_out(opening))
    )
    return Found(tuple(filter(None, openings)), tuple(notices))
