"""The context for "this code": what it is part of, what it uses, who calls it, and a test."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from footnote.base.text import some
from footnote.evidence.budget import Budget
from footnote.evidence.document import Passage, Selection
from footnote.index.snapshot import Snapshot
from footnote.navigate.callers import Callers, callers_and_test
from footnote.navigate.codebase import Codebase, SourceFile, Symbol
from footnote.navigate.excerpts import around_line, excerpt, outline_of
from footnote.navigate.resolve.resolver import Resolver
from footnote.syntax.uses import Use

# Lines of each used definition. All get the first share before any gets the next.
OPENING_LINES = 14
DEEPER_LINES = (30, 60)
# Shares of the budget. What is only nice to have stops early, to leave room for search hits.
SHARE = 0.95
ENCLOSING_SHARE = 0.19
GUESS_SHARE = 0.85
BEFORE_CALLERS_SHARE = 0.8
DEPTH_SHARE = 0.71
# Of the room of a selection that does not fit. The rest is for an outline.
CUT_SHARE = 0.84
# Lines on each side of a call.
CALL_MARGIN = 8
LEAST_MARGIN = 1
MOST_USES = 400
MOST_PER_NAME = 5
SAMPLE = "This holds only a sample of the callers and tests of {}: more code names it."


def add_related(snapshot: Snapshot, selection: Selection, budget: Budget) -> None:
    """Most useful first."""
    codebase = Codebase(snapshot)
    resolver = Resolver(codebase)
    source = codebase.adopt(selection.document)
    first, last = selection.start_line, selection.end_line
    around = source.around(first, last)
    subject = _subject(source, around, first, last)
    name = subject.definition.symbol if subject else None
    this = name or "the selection"

    reason = _reason(selection)
    outer, enclosing_room = around, int(budget.total * ENCLOSING_SHARE)
    if around and first <= around[0].definition.line and around[0].definition.end <= last:
        # The selection is this definition, at most without the comments above it.
        budget.add(excerpt(around[0], 1, reason, comment=enclosing_room), SHARE)
        outer = around[1:]
    for passage in _enclosing(outer, first, enclosing_room):
        budget.add(passage, SHARE)

    used, guessed = _used(resolver, source, uses_in(source, around, first, last), first, last)
    reasons = dict.fromkeys(guessed, f"may be used by {this}: the name matches")
    reasons |= dict.fromkeys(used, f"used by {this}")
    shown: list[Symbol] = []

    def show(symbols: Iterable[Symbol], share: float) -> None:
        for symbol in (symbol for symbol in symbols if symbol not in shown):
            if budget.add(excerpt(symbol, OPENING_LINES, reasons[symbol], comment=0), share):
                shown.append(symbol)

    # However much it uses, the lines that call it get their room.
    show(used, BEFORE_CALLERS_SHARE)
    callers = callers_and_test(codebase, resolver, subject) if subject else None
    if subject and callers and len(shown) < len(used):
        _add_calls(callers, subject, budget, LEAST_MARGIN)
    show(used, SHARE)
    if missing := [symbol.definition.symbol for symbol in used if symbol not in shown]:
        budget.notices.append(f"There was no room for all that {this} uses: {some(missing)}.")
    if subject and callers and not _add_calls(callers, subject, budget, CALL_MARGIN):
        budget.notices.append(SAMPLE.format(name))
    show(guessed, GUESS_SHARE)
    for symbol in shown:
        budget.add(excerpt(symbol, OPENING_LINES, reasons[symbol]), GUESS_SHARE)
    for lines in DEEPER_LINES:
        for symbol in shown:
            if symbol in used:
                budget.add(excerpt(symbol, lines, reasons[symbol], comment=30 * lines), DEPTH_SHARE)


def add_selected(snapshot: Snapshot, selection: Selection, budget: Budget, room: int) -> None:
    """All of it, or else what fits in this room, with an outline of the rest."""
    source = Codebase(snapshot).adopt(selection.document)
    first, last, cursor = selection.start_line, selection.end_line, selection.cursor
    subject = _subject(source, source.around(first, last), first, last)
    name = subject.definition.symbol if subject else None
    whole = source.document.passage(first, last, name, _reason(selection))
    if not whole.text.strip() or (selection.size <= room and budget.add(whole)):
        return
    floor, but = budget.room() - room, ""
    sent = whole.opening(int(room * CUT_SHARE) - 1)
    sent = sent if sent and budget.add(sent) else None
    if cursor > (sent.end_line if sent else 0):
        near = whole.part(max(first, cursor - CALL_MARGIN), min(last, cursor + CALL_MARGIN))
        but = ", but for those around the cursor" * budget.add(near)
    budget.notices.append(
        f"The selection is too long to send whole, so this leaves out "
        f"{whole.left_out(sent)} of {whole.path}{but}. "
        "The setting contextCharacters gives the limit."
    )
    first = sent.end_line + 1 if sent else whole.start_line
    if outline := outline_of(source, first, whole.end_line, budget.room() - floor):
        budget.note(f"The part of {whole.path} that was left out holds, by line: {outline}.")


def _reason(selection: Selection) -> str:
    return "the definition at the cursor" if selection.cursor else "the selection"


def _subject(source: SourceFile, around: list[Symbol], first: int, last: int) -> Symbol | None:
    """The definition that the selection is about: the only one in it, or the one around it."""
    definitions = source.outline.definitions
    inside = [d for d in definitions if first <= d.line and d.end <= last]
    outermost = [d for d in inside if d.parent < 0 or definitions[d.parent].line < first]
    in_function = around and around[0].definition.kind == "function"
    if len(outermost) == 1 and not in_function:
        return Symbol(source, outermost[0])
    return around[0] if around else source.component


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


def uses_in(source: SourceFile, around: list[Symbol], first: int, last: int) -> Iterable[Use]:
    """Parses the least that makes sense by itself: a definition around the lines, if short."""
    for symbol in around[:1]:
        if symbol.is_short:
            return symbol.fragment().uses(first, last)
    text = "\n".join(source.code[first - 1 : last])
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


def add_callers(codebase: Codebase, resolver: Resolver, subject: Symbol, budget: Budget) -> bool:
    """False if they are only a sample."""
    return _add_calls(callers_and_test(codebase, resolver, subject), subject, budget, CALL_MARGIN)


def _add_calls(found: Callers, subject: Symbol, budget: Budget, margin: int) -> bool:
    callers, test, is_sample = found
    name = subject.definition.symbol
    use = "call" if subject.definition.kind == "function" else "use"
    calls = [(call, use) for call in callers]
    if test:
        calls.insert(1, (test, "test"))
    for call, verb in calls:
        reason = f"{verb}s {name}" if call.is_sure else f"may {verb} {name}: the name matches"
        *header, passage = around_line(call.caller, call.line, margin, reason)
        least = around_line(call.caller, call.line, LEAST_MARGIN, reason)[-1]
        is_sample |= not (budget.add(passage, SHARE) or budget.add(least, SHARE))
        for passage in header if margin > LEAST_MARGIN else ():
            budget.add(passage, SHARE)
    return not is_sample
