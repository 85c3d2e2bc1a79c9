"""The code that a question names: the frames of a trace, other lines, files and modules."""

import re

from footnote.base.printable import line_range, one_line
from footnote.base.text import some
from footnote.context.provider import Provider
from footnote.evidence.budget import Budget
from footnote.evidence.cells import from_file
from footnote.evidence.document import Document
from footnote.languages import language_of
from footnote.navigate.codebase import Codebase, SourceFile
from footnote.navigate.excerpts import outline_of
from footnote.search.places import Spot
from footnote.syntax.outline import Definition

MOST_LINES, MOST_FILES = 12, 4
# Of the room that is left. The rest is for the search.
SHARE = 0.6
REPORT_CHARACTERS = 600
# A longer function is sent in part. The first place gets three times as much.
WHOLE_FUNCTION = 2500
OPENING_LINES, MARGIN = 4, 12
LONGEST_OUTLINE = 1500

_CELL = re.compile(r"(?i)\bcell (\d{1,6})\b")


class Named(Provider):
    def fill(self, budget: Budget) -> None:
        if not (spots := self.carried.places.spots):
            return
        codebase = Codebase(self.sources.snapshot)
        self._floor = int(budget.room() * (1 - SHARE))
        rows, missing = [], []
        lines = [spot for spot in spots if spot.line or spot.definition or _is_in_cells(spot)]
        for number, spot in enumerate(lines):
            source = codebase.source(spot.file)
            name = self.sources.roots.name(*self.sources.snapshot.name_of(spot.file)[::-1])
            if number >= MOST_LINES or not source.document.lines:
                missing += [f"{name}:{spot.mention.line}"] * bool(spot.mention.line)
                continue
            spot = by_its_code(_in_cell_text(spot, source), source)
            size = WHOLE_FUNCTION * (1 if number else 3)
            if not self._add_place(spot, source.document, size, budget):
                missing += [f"{name}:{spot.mention.line}"] * bool(spot.mention.line)
            rows += [frame_row(spot, name, source.document)] * bool(spot.mention.line)
        if rows:
            title = "The lines that were named, with each trace's deepest frame first:"
            budget.note("\n".join([title, *rows]))
        if missing:
            budget.notices.append(f"There was no room for the code at {some(missing)}.")
        # A report's files are among the signals of its search.
        is_report = len(self.question.text) > REPORT_CHARACTERS
        files = [] if is_report else [spot for spot in spots if spot not in lines][:MOST_FILES]
        for number, spot in enumerate(files):
            self._add_file(codebase.source(spot.file), len(files) - number, budget)

    def _add_place(self, spot: Spot, document: Document, size: int, budget: Budget) -> bool:
        definition, line = spot.definition, spot.line
        first = last = line
        if line and spot.mention.end > line:
            last = min(spot.mention.end, len(document.lines))
        reason, symbol = _reason(spot, last), definition.symbol if definition else None
        top, end = (definition.start, definition.end) if definition else (1, len(document.lines))
        end = max(end, last)
        whole = document.passage(top, end, symbol, reason)
        if definition and len(whole.text) <= min(size, budget.room() - self._floor):
            return budget.add(whole)
        if line:
            spans = [(max(top, first - MARGIN), min(end, last + MARGIN // 2))]
            spans += (
                [(definition.line, min(end, definition.line + OPENING_LINES))] if definition else []
            )
        elif definition and definition.line < definition.doc_start < definition.doc_end < end:
            spans = [(definition.doc_end + 1, end), (definition.line, definition.doc_start)]
        else:
            spans = [(definition.line if definition else top, end)]
        room = budget.room() - self._floor
        for number, span in enumerate(spans):
            part = document.passage(*span, symbol, reason).opening(
                room if line else min(size, room)
            )
            if not (part and part.end_line >= min(line, span[1]) and budget.add(part)):
                return bool(number)
        return True

    def _add_file(self, source: SourceFile, among: int, budget: Budget) -> None:
        """All of it, or else its outline and the parts that match the question."""
        document, room = source.document, (budget.room() - self._floor) // among
        whole = document.passage(1, len(document.lines), None, "the question names this file")
        # "Cell 12 of sales.ipynb": Claude could not tell which that is by counting.
        wanted = set(map(int, _CELL.findall(self.question.text))) if document.sections else set()
        for section in (section for section in document.sections if section.cell in wanted):
            budget.add_opening(document.passage(section.start, section.end, None, "named"))
            budget.note(f"Cell {section.cell} has lines {section.start}-{section.end}.")
        if len(whole.text) <= room:
            budget.add(whole)
            return
        outline = outline_of(source, 1, whole.end_line, min(room // 4, LONGEST_OUTLINE))
        about = f"{source.path}, which the question names, has {whole.end_line:,} lines"
        budget.note(f"{about}, and only parts are here." + f" It holds: {outline}." * bool(outline))
        if opening := whole.opening(room // 5):
            budget.add(opening)
        paths = [str(source.root / source.path)] if source.root else []
        hits = self.sources.searcher.context(self.carried.query, "", paths, room // 2)
        for passage in hits.passages:
            budget.add(passage)


def _is_in_cells(spot: Spot) -> bool:
    return bool(spot.mention.line) and language_of(spot.mention.path).has_cells


def _in_cell_text(spot: Spot, source: SourceFile) -> Spot:
    """People name a notebook's lines as labels do: by those of its file."""
    mention = spot.mention
    if not (mention.line and (sections := source.document.sections)):
        return spot
    line, end = from_file(sections, mention.line, max(mention.line, mention.end))
    around = source.outline.enclosing(line, end)
    return spot._replace(line=line, definition=around, mention=mention._replace(line=line, end=end))


def by_its_code(spot: Spot, source: SourceFile) -> Spot:
    """A trace from another version may quote the line, which shows where that is now."""
    code, definition, lines = spot.mention.code.strip(), spot.definition, source.document.lines
    if not (code and definition):
        return spot

    def places(holder: Definition) -> list[int]:
        numbers = range(holder.start, min(holder.end, len(lines)) + 1)
        # A log may have put more before it.
        return [n for n in numbers if (t := lines[n - 1].strip())[3:] and code.endswith(t)]

    namesakes = [each.definition for each in source.named(definition.name)]
    found = [(line, each) for each in (definition, *namesakes) for line in places(each)]
    if not found:
        return spot
    line, definition = min(found, key=lambda each: abs(each[0] - spot.mention.line))
    is_known = line == spot.mention.line or len(set(found)) == 1
    return spot._replace(line=line * is_known, definition=definition)


def _reason(spot: Spot, last: int) -> str:
    doubt = "" if spot.is_sure else ", if this is the file that is meant"
    if spot.line:
        lines = f"line{'s' * (last > spot.line)} {line_range(spot.line, last)}"
        return (f"a frame is at {lines}" if spot.is_frame else f"named at {lines}") + doubt
    name = spot.definition.name if spot.definition else ""
    return (f"a frame is in {name}" if spot.is_frame else f"the question names {name}") + doubt


def frame_row(spot: Spot, name: str, document: Document) -> str:
    """Claude cannot count lines, so it is shown each one's text."""
    within = f" in {spot.definition.symbol}" if spot.definition else ""
    was = f"given as line {spot.mention.line}, of another version"
    if not spot.line:
        return f"- {name}{within} ({was})"
    moved = f" ({was})" if spot.line != spot.mention.line else ""
    return f"- {name}:{spot.line}{within}{moved}: {one_line(document.lines[spot.line - 1])}"
