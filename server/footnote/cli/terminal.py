"""Highlighted code and clickable places, in the terminal's own colours."""

import textwrap
from urllib.parse import quote

from rich.console import Console, Group, RenderableType
from rich.style import Style
from rich.syntax import Syntax
from rich.text import Text
from rich.theme import Theme

from footnote.base.printable import one_line, printable
from footnote.engine import Passage, Reference, language_of

# Only the 16 named colours, and no background: these suit a light terminal as well as a dark one.
CODE_THEME = "ansi_light"
THEME = Theme({"markdown.code": "cyan", "markdown.code_block": "none"})
# Highlighting a minified line takes long, and no terminal is this wide.
LINE_CHARACTERS = 400


def make_console() -> Console:
    return Console(theme=THEME, markup=False, emoji=False, highlight=False)


def link(place: Passage | Reference) -> Style:
    """An OSC 8 link. `#12` is the form of a line that kitty, iTerm2 and VS Code all follow."""
    line = place.opened_lines[0]
    target = f"{place.uri}#{line}" if place.origin.opens == "file" else place.web_link
    if not target or not target.startswith(("file:", "https:", "http:")):
        return Style()
    return Style(link=quote(target, safe="%/:?#=&@+", errors="replace"))


def heading(label: str, place: Passage | Reference, remark: str | None) -> Text:
    text = Text.assemble((printable(label), Style(bold=True, color="blue") + link(place)))
    return text.append(f"  {one_line(remark)}", "dim") if remark else text


def code(place: Passage | Reference, most_lines: int) -> RenderableType:
    lines = place.text.split("\n")
    # A note about one more line would take as much room as the line.
    shown = lines if len(lines) <= most_lines + 1 else lines[:most_lines]
    text = textwrap.dedent(printable("\n".join(line[:LINE_CHARACTERS] for line in shown)))
    # Guessing by file name would load every lexer, so that is left for the other files.
    language = language_of(place.path)
    lexer = language.name if language.is_outlined else Syntax.guess_lexer(place.path)
    lexer = place.cell.language if place.cell else lexer
    highlighted = Syntax(text, lexer, theme=CODE_THEME).highlight(text)
    rows = [
        Text.assemble(
            (f"{_shown(place, number):>6}  ", "dim"),
            line,
            no_wrap=True,
            overflow="ellipsis",
            tab_size=4,
        )
        for number, line in enumerate(highlighted.split()[: len(shown)], place.start_line)
    ]
    if more := len(lines) - len(shown):
        rows.append(Text(f"{'⋮':>6}  {more} more lines", "dim"))
    return Group(*rows)


def _shown(place: Passage | Reference, line: int) -> str:
    """A notebook's lines are numbered within their cells."""
    holder = next((each for each in place.sections if each.start < line <= each.end), None)
    if not holder:
        return "" if place.sections else str(line)
    return "" if holder.is_output else str(line - holder.start)
