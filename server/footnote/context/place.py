"""From the place that a user points at to the lines that they mean."""

from dataclasses import dataclass, replace

from footnote.base.errors import FootnoteError
from footnote.base.settings import Settings
from footnote.evidence.cells import from_cell, from_file
from footnote.evidence.document import Document, Selection
from footnote.index import installed
from footnote.index.live import Index
from footnote.workspace.roots import Roots


@dataclass(frozen=True)
class Place:
    """Lines of a file, or all of it. A cursor stands for the definition around it."""

    uri: str
    start_line: int | None = None
    end_line: int | None = None
    is_cursor: bool = False


def select(index: Index, place: Place, settings: Settings | None = None) -> Selection:
    """With `settings`, a library's file is known as one."""
    found = (
        installed.document(index, settings, place.uri) if settings else index.document(place.uri)
    )
    document = Roots(list(index.folders)).named(found)
    count = len(document.lines)
    if not count:
        raise FootnoteError(f"{document.path} is empty.")
    if document.sections:
        place = in_text(index, place, document)
    if place.start_line is None:
        return Selection(document, 1, count)
    start = place.start_line
    end = start if place.end_line is None else place.end_line
    # An editor shows one more line than the file has, after its last line end.
    last = count + document.raw.endswith("\n")
    if not 1 <= start <= end or start > (last if place.is_cursor else count) or end > last:
        lines = f"line {start}" if start == end else f"lines {start}-{end}"
        raise FootnoteError(f"{document.path} has no {lines}: its lines are 1-{count}.")
    start, end = min(start, count), min(end, count)
    if cursor := start * place.is_cursor:
        parsed = index.outline(document)
        around = parsed.enclosing(start, end)
        if chunk := around or next((c for c in parsed.chunks if c.end >= start), None):
            start, end = chunk.start, chunk.end
    return Selection(document, start, end, cursor)


def in_text(index: Index, place: Place, notebook: Document) -> Place:
    """An editor counts lines in a cell, or in the notebook's file."""
    start, end, sections = place.start_line, place.end_line or place.start_line, notebook.sections
    if cell := index.notebook_of(place.uri)[1]:
        if cell > sections[-1].cell:
            raise FootnoteError("That cell has just been removed.")
        last = max(section.end for section in sections if section.cell == cell)
        start = from_cell(sections, cell, start or 1)
        end = from_cell(sections, cell, end) if end else last
    elif start and end and 1 <= start <= end:
        start, end = from_file(sections, start, end)
    return replace(place, start_line=start, end_line=end)
