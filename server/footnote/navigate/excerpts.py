"""Which lines of a definition to show when there is no room for all of them."""

from footnote.evidence.document import Passage
from footnote.navigate.codebase import SourceFile, Symbol

# A longer comment above a definition is left out of a short excerpt.
SHORT_COMMENT = 300
# In lines. Up to this, a `typedef` is shown down to its name.
LONGEST_TYPEDEF = 60


def excerpt(symbol: Symbol, lines: int, reason: str, comment: int = SHORT_COMMENT) -> Passage:
    """Its first lines from its name on, and what stands above the name if that is short."""
    source, definition = symbol
    start, name = definition.start, definition.line
    # C puts the name of `typedef struct {...} name` last.
    if definition.kind == "type":
        opening = (n for n in range(name, start - 1, -1) if _line(symbol, n).startswith("typedef"))
        name = next(opening, name)
    if source.size(start, name - 1) > comment:
        start = definition.doc_end + 1 if start <= definition.doc_end < name else start
        start = start if source.size(start, name - 1) <= comment else name
    end = min(definition.end, name + lines - 1)
    if end < definition.line <= name + LONGEST_TYPEDEF:
        end = definition.line
    # The last few lines cost less than the doubt about what they hold.
    end = definition.end if definition.end - end <= 2 else end
    return source.document.passage(start, end, definition.symbol, reason)


def _line(symbol: Symbol, number: int) -> str:
    return "".join(symbol.source.document.lines[number - 1 : number]).lstrip()


def around_line(symbol: Symbol, line: int, margin: int, reason: str) -> list[Passage]:
    """A line with its neighbours, under the first line of the definition that holds it."""
    source, definition = symbol
    if not definition.name:
        first, last = max(definition.start, line - margin), min(definition.end, line + margin)
        return [source.document.passage(first, last, None, reason)]
    start, end = line - margin, min(definition.end, line + margin)
    spans = [(definition.line, definition.line), (start, end)]
    if start - definition.line <= margin:
        spans = [(min(definition.line, line), end)]
    return [source.document.passage(*span, definition.symbol, reason) for span in spans]


def outline_of(source: SourceFile, first: int, last: int, room: int) -> str:
    """The definitions that reach into these lines, with their own. The outermost get the room."""
    definitions = [d for d in source.outline.definitions if d.line <= last and first <= d.end]
    rows: dict[int, str] = {}
    for d in sorted(definitions, key=lambda d: (d.kind == "variable", len(d.scope))):
        row = f"{d.line}-{d.end} {d.symbol}" if d.end > d.line else f"{d.line} {d.symbol}"
        if (room := room - len(row) - 2) < 0:
            break
        rows.setdefault(d.line, row)
    more = len({d.line for d in definitions}) - len(rows)
    listed = ", ".join(rows[line] for line in sorted(rows))
    return f"{listed} and {more:,} more" if listed and more else listed
