"""`footnote lineage`."""

import sys
import textwrap
from contextlib import closing
from pathlib import Path

from footnote.cli import output
from footnote.cli.asking import find_place
from footnote.cli.session import Session


def lineage(place: str, root: Path | None, as_json: bool) -> None:
    session = Session(root)  # Not entered, since this needs no index.
    with closing(session.engine):
        found = session.engine.lineage(find_place(session, place))
    if as_json:
        output.say_json(found)
    for passage in () if as_json else found.passages:
        body = passage.text.partition("\n")[2].strip("\n")
        about = "\n".join(filter(None, (passage.reason, passage.web_link)))
        output.say(passage.label)
        output.say(textwrap.indent(f"{about}\n\n{body}".rstrip(), "    ") + "\n")
    sys.stdout.flush()
    output.warn(*found.notices)
