"""`footnote search`."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from footnote.base.printable import one_line
from footnote.cli import output
from footnote.cli.session import Session
from footnote.engine import Passage, checked

PREVIEW_LINES = 6


def search(
    query: str, limit: int, folders: Sequence[str], team: bool, root: Path | None, as_json: bool
) -> None:
    query = checked(query, "query")
    with Session(root) as session:
        session.engine.preload()
        paths = session.folders(folders)
        session.wait(may_be_refused=team)
        found = session.run(session.engine.search(query, limit, paths, team))
    output.warn(*found.notices)
    if as_json:
        output.say_json(found)
    elif not found.passages:
        output.tell("Nothing matched.")
    elif output.is_terminal(sys.stdout):
        from footnote.cli import terminal

        console = terminal.make_console()
        for number, passage in enumerate(found.passages):
            heading = terminal.heading(session.label(passage), passage, passage.symbol)
            console.print("\n" * bool(number), heading, sep="", soft_wrap=True)
            console.print(terminal.code(passage, PREVIEW_LINES))
    else:
        for passage in found.passages:
            passage = _past_marker(passage)
            label = session.label(replace(passage, end_line=passage.start_line))
            # Editors read `path:line:`, so the cell comes after that.
            place, bracket, cell = label.rpartition(" (") if passage.cell else (label, "", "")
            output.say(f"{place}:{bracket}{cell} {_gist(passage)}")


def _past_marker(passage: Passage) -> Passage:
    start, end = passage.start_line, passage.end_line
    is_marker = start < end and any(section.start == start for section in passage.sections)
    return passage.part(start + 1, end) if is_marker else passage


def _gist(passage: Passage) -> str:
    """Its first line with a word in it, and the definition that it is part of."""
    lines = (line for line in passage.text.split("\n") if any(map(str.isalnum, line)))
    line = one_line(next(lines, passage.text), 160)
    return f"{line}  ({one_line(passage.symbol)})" if passage.symbol else line
