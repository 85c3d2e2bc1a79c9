"""Reading the literals of a statement or block, without knowing its language."""

import re
from collections.abc import Iterator

from footnote.evidence.credentials.detector import Mode, Span

QUOTED = r"""(?:[rbufLNE@]{1,2}\#?)? (?P<quote>\"\"\"|'''|\\?["'`])
    (?P<quoted>(?:(?!(?P=quote))(?:\\.|[^\\\n])|''(?=\w)){0,4096}) (?P=quote)"""
_PIECE = re.compile(
    rf"""(?x) (?P<long>\"\"\"|'''|`)\n | \\\w | <?[a-z]{{2,9}}://[^\s"'<)]*
    # The first argument of a lookup names a secret, and is not one.
    | (?: \b(?i:get|read|load|fetch|find|lookup|env)\w{{0,30}}\( | (?<=\w)\[ ) ["'][\w./:-]*["']
    | (?P<around>\\?["'])? (?P<label>[A-Za-z_][\w.-]{{0,40}}) (?(around)(?P=around))
      (?=[ ]{{0,40}}=[ ]{{0,9}}[^\s=]|:[\s"'])
    | <(?P<tag>[A-Za-z][\w-]{{0,40}}) (?:[ ][^<>\n]{{0,200}}(?<!/)(?=>[^<\n]))?
    | (?<=\s)--?(?P<flag>[A-Za-z][\w-]{{0,40}})
    | {QUOTED} | (?P<bare>[^\s"'`,;:=()<>\[\]{{}}|\\]+=*) [(\[]? | ["'`}}]"""
)
_STRINGS_AND_COMMENTS = re.compile(
    r"""(?P<comment>(?:^|\s)(?:\#|//|--\s)|^\s*/?\*)|"(?:\\.|[^"\\])*"|(?<!\w)'(?:\\.|[^'\\])*'"""
    r"""|`[^`]*`|(?P<open>["`]|(?<!\w)'|(?<=\b[fbr])')"""
)
_LINE = re.compile(r"\n([ \t]*)([^\n]*)")
_GOES_ON = re.compile(r"""(?i)["<]?(?:[\w-]{0,9}value|default|string>|return\b)|[?.]|\|\|""")


def line_before(text: str, place: int) -> str:
    return text[max(0, place - 300) : place].rpartition("\n")[2]


def enclosing(before: str) -> str:
    """The quote of the string that is open after this much of a line, "#" in a comment, or ""."""
    found = next((each for each in _STRINGS_AND_COMMENTS.finditer(before) if each.lastgroup), None)
    return (found["open"] or "#") if found else ""


def end_of(text: str, start: int, mode: Mode, reach: int) -> int:
    """A statement takes in the lines that are deeper than its first, or plainly go on from it."""
    before, last = line_before(text, start), text[start : start + reach].partition("\n")[0]
    depth, end = len(before) - len(before.lstrip()), start + len(last)
    while line := _LINE.match(text, end, start + reach):
        opens_body = mode == "code" and last.endswith((":", ") {")) and last != ":"
        is_open = last.endswith(("\\", "=", "(", '"""', ":")) or len(line[1]) > depth
        if not ((is_open and not opens_body) or _GOES_ON.match(line[2])):
            break
        end, last = line.end(), line[2]
    return end


def literals(text: str, start: int, end: int, mode: Mode) -> Iterator[tuple[Span, str, int]]:
    """Each with the name that it belongs to, if there is one, and where that name ends."""
    origin, inside, label, label_end = start, enclosing(line_before(text, start)), "", 0
    while piece := _PIECE.search(text, start, end):
        start, quoted, bare = piece.end(), piece["quoted"], piece["bare"]
        if piece[0][0] == inside != "#":
            start, inside = piece.start() + 1, ""
        elif piece["long"]:
            inside = "#"
        elif name := piece["label"] or piece["tag"] or (piece["flag"] and piece[0]):
            label, label_end = name, start
        elif quoted and "{" in quoted and "'" in quoted:  # A template, with strings of its own.
            start, inside = piece.start("quoted"), piece["quote"]
        elif quoted:
            yield piece.span("quoted"), label, label_end
        elif bare == piece[0] and (mode != "code" or inside) and piece.start() > origin:
            yield (
                (start - len(bare.lstrip("*")), piece.start() + len(bare.rstrip(".?*"))),
                label,
                label_end,
            )
        if piece[0] == "}" or (label[:1] == "-" and (quoted or bare)):
            label = ""


def block(text: str, start: int, depth: int) -> Iterator[Span]:
    """The lines after `start` that are deeper than `depth`, without their indents."""
    while (line := _LINE.match(text, start)) and (len(line[1]) > depth or not line[2]):
        yield from [] if line[2].startswith(("#", "-----")) else [line.span(2)]
        start = line.end()
