"""The context for "this code": what it is part of, what it uses, who calls it, and a test."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from footnote.index.snapshot import Snapshot
from footnote.retrieval.callers import callers_and_test
from footnote.retrieval.codebase import Codebase, SourceFile, Symbol
from footnote.retrieval.excerpts import around_line, excerpt
from footnote.retrieval.resolve.resolver import Resolver
from footnote.syntax.uses import Use
from footnote.workspace.document import Passage, Selection

# Lines of each used definition. All get the first share before any gets the next.
OPENING_LINES = 14
DEEPER_LINES = (30, 60)
# Shares of the budget. What is only nice to have stops early, to leave room for search hits.
ENCLOSING_SHARE = 0.2
GUESS_SHARE = 0.9
DEPTH_SHARE = 0.75
# Lines on each side of a call.
CALL_MARGIN = 8
MOST_USES = 400
MOST_PER_NAME = 5


class _Plan:
    """Passages in order of use, each line counted once against the budget."""

    def __init__(self, budget: int) -> None:
        self.passages: list[Passage] = []
        self._budget, self._spent = budget, 0
        self._lines: dict[str, set[int]] = {}

    def add(self, passage: Passage, share: float = 1.0, force: bool = False) -> bool:
        taken = self._lines.setdefault(passage.uri, set())
        lines = enumerate(passage.text.split("\n"), passage.start_line)
        new = {number: len(line) + 1 for number, line in lines if number not in taken}
        cost = sum(new.values())
        if not passage.text or (cost and self._spent + cost > share * self._budget and not force):
            return False
        if new:
            self.passages.append(passage)
            self._spent += cost
            taken.update(new)
        return True


def related(snapshot: Snapshot, selection: Selection, budget: int = 30_000) -> list[Passage]:
    """Most useful first, in about `budget` characters. Later passages may extend earlier ones."""
    codebase = Codebase(snapshot)
    resolver = Resolver(codebase)
    source = codebase.adopt(selection.document)
    first, last = selection.start_line, selection.end_line
    around = source.around(first, last)
    subject = _subject(source, around, first, last)
    name = subject.definition.symbol if subject else None
    this = name or "the selection"

    plan = _Plan(budget)
    reason = "the definition at the cursor" if selection.is_cursor else "the selection"
    plan.add(source.document.passage(first, last, name, reason), force=True)
    outer = around
    if around and first <= around[0].definition.line and around[0].definition.end <= last:
        # The selection is this definition, at most without the comments above it.
        plan.add(excerpt(around[0], 1, reason, comment=int(budget * ENCLOSING_SHARE)))
        outer = around[1:]
    for passage in _enclosing(outer, first, int(budget * ENCLOSING_SHARE)):
        plan.add(passage)

    used, guessed = _used(resolver, source, _uses(source, around, first, last), first, last)
    reasons = dict.fromkeys(guessed, f"may be used by {this}: the name matches")
    reasons |= dict.fromkeys(used, f"used by {this}")
    shown = [s for s in used if plan.add(excerpt(s, OPENING_LINES, reasons[s], comment=0))]
    for symbol in guessed:
        if plan.add(excerpt(symbol, OPENING_LINES, reasons[symbol], comment=0), GUESS_SHARE):
            shown.append(symbol)
    if subject:
        for passage in _callers(codebase, resolver, subject):
            plan.add(passage)
    for symbol in shown:
        plan.add(excerpt(symbol, OPENING_LINES, reasons[symbol]), GUESS_SHARE)
    for lines in DEEPER_LINES:
        for symbol in shown:
            if symbol in used:
                plan.add(excerpt(symbol, lines, reasons[symbol], comment=30 * lines), DEPTH_SHARE)
    return plan.passages


def _subject(source: SourceFile, around: list[Symbol], first: int, last: int) -> Symbol | None:
    """The definition that the selection is about: the only one in it, or the one around it."""
    definitions = source.outline.definitions
    inside = [d for d in definitions if first <= d.line and d.end <= last]
    outermost = [d for d in inside if d.parent < 0 or definitions[d.parent].line < first]
    in_function = around and around[0].definition.kind == "function"
    if len(outermost) == 1 and not in_function:
        return Symbol(source, outermost[0])
    return around[0] if around else None


def _enclosing(around: list[Symbol], line: int, room: int) -> Iterator[Passage]:
    """The whole function if it is short, and the opening of each other definition outwards."""
    for symbol in around[:3]:
        source, definition = symbol
        reason = "encloses the selection"
        if definition.kind == "function" and source.size(definition.start, definition.end) <= room:
            yield source.document.passage(
                definition.start, definition.end, definition.symbol, reason
            )
        elif definition.kind == "function":
            yield excerpt(symbol, OPENING_LINES, reason)
            yield from around_line(symbol, line, OPENING_LINES, reason)
        else:
            members = (d for d in source.outline.definitions if d.start > definition.line)
            after = next((d.start for d in members if d.kind == "function"), definition.end + 1)
            yield excerpt(symbol, min(OPENING_LINES, after - definition.line), reason)


def _uses(source: SourceFile, around: list[Symbol], first: int, last: int) -> Iterable[Use]:
    """Parses the least that makes sense by itself: a definition around the lines, if short."""
    for symbol in around[:1]:
        if symbol.is_short:
            return symbol.fragment().uses(first, last)
    text = "\n".join(source.document.lines[first - 1 : last])
    if source.family == "php" and "<?" not in text:
        text = f"<?php {text}"
    return source.fragment(text, first).uses(first, last)


def _used(
    resolver: Resolver, source: SourceFile, uses: Iterable[Use], first: int, last: int
) -> tuple[dict[Symbol, None], list[Symbol]]:
    """The definitions that are surely used, and those that only match by name, best first."""
    distinct: dict[object, Use] = {}
    for use in uses:
        holder = resolver.namesakes.around(source, use.line)[:1]
        distinct.setdefault((replace(use, line=0), *holder), use)
    ranks: tuple[dict[Symbol, int], dict[Symbol, int]] = {}, {}
    for use in islice(distinct.values(), MOST_USES):
        symbols, is_sure = resolver.resolve(source, use)
        for rank, symbol in enumerate(symbols[:MOST_PER_NAME]):
            if not (symbol.source is source and first <= symbol.definition.line <= last):
                # Each name's first definition comes before any name's second.
                ranks[is_sure].setdefault(symbol, rank + (symbol.definition.kind == "macro"))
    guessed, used = (sorted(found, key=found.__getitem__) for found in ranks)
    return dict.fromkeys(used), [symbol for symbol in guessed if symbol not in ranks[True]]


def _callers(codebase: Codebase, resolver: Resolver, subject: Symbol) -> Iterator[Passage]:
    callers, test = callers_and_test(codebase, resolver, subject)
    name = subject.definition.symbol
    calls = [(call, "call" if subject.definition.kind == "function" else "use") for call in callers]
    if test:
        calls.insert(1, (test, "test"))
    for call, verb in calls:
        reason = f"{verb}s {name}" if call.is_sure else f"may {verb} {name}: the name matches"
        yield from around_line(call.caller, call.line, CALL_MARGIN, reason)
