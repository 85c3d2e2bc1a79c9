"""From the place that a user points at to the lines that they mean."""

from dataclasses import dataclass

from footnote.base.errors import FootnoteError
from footnote.evidence.document import Selection
from footnote.index.live import Index
from footnote.workspace.roots import Roots


@dataclass(frozen=True)
class Place:
    """Lines of a file, or all of it. A cursor stands for the definition around it."""

    uri: str
    start_line: int | None = None
    end_line: int | None = None
    is_cursor: bool = False


def select(index: Index, place: Place) -> Selection:
    document = Roots(list(index.folders)).named(index.document(place.uri))
    count = len(document.lines)
    if not count:
        raise FootnoteError(f"{document.path} is empty.")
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
