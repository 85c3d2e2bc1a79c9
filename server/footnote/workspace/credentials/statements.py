"""Reading the literals of a statement or block, without knowing its language."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from footnote.workspace.credentials.detector import Mode, Span
from footnote.workspace.credentials.values import is_scrambled

QUOTED = r"""(?:[rbufLNE@]{1,2}\#?)? (?P<quote>\"\"\"|'''|\\?["'`])
    (?P<quoted>(?:(?!(?P=quote))(?:\\.|[^\\\n])|''(?=\w)){0,4096}) (?P=quote)"""
_PIECE = re.compile(
    rf"""(?x)
    # The first argument of a lookup names a secret, and is not one.
      (?: \b(?i:get|read|load|fetch|find|lookup|env)\w{{0,30}}\( | (?<=\w)\[ ) ["'][\w./:-]*["']
    | (?P<around>\\?["'])? (?P<label>[A-Za-z_][\w.-]{{0,40}}) (?(around)(?P=around))
      (?=[ ]{{0,40}}=[ ]{{0,9}}[^\s=]|:[\s"'])
    | <(?!\w{{1,9}}://)(?P<tag>[A-Za-z]\w{{0,40}}) (?:[ ][^<>\n]{{0,200}}(?<!/)(?=>[^<\n]))?
    | (?<=\s)--?(?P<flag>[A-Za-z][\w-]{{0,40}})
    | (?P<opens>\"\"\"|'''|`)(?=\n) | {QUOTED} | \\\w | [a-z]{{2,9}}://[^\s"<)]*
    | (?P<bare>[^\s"'`,;:=()<>\[\]{{}}|\\]+=*) | ["'`;}}]"""
)
_STRINGS_AND_COMMENTS = re.compile(
    r"""(?P<comment>(?:^|\s)(?:\#|//|--\s)|^\s*/?\*)|"(?:\\.|[^"\\])*"|(?<!\w)'(?:\\.|[^'\\])*'"""
    r"""|`[^`]*`|(?P<open>["`]|(?<!\w)'|(?<=\b[fbr])')"""
)
_LINE = re.compile(r"\n([ \t]*)([^\n]*)")
_GOES_ON = re.compile(r"""(?i)["<]?(?:value|default|string>|return\b)|[?.]|\|\|""")
_HEADING = re.compile(r'\|(?:[\w *]+\|){2,}|[\w"]+(?:,[\w"][\w" ]*)+')
_PAIR_END = re.compile(r"[;&][A-Za-z][A-Za-z_ ]{1,30}=")


class Literal(NamedTuple):
    span: Span
    is_bare: bool
    # The latest name before it, and where that ends.
    label: str
    label_end: int


def line_before(text: str, place: int) -> str:
    return text[max(0, place - 300) : place].rpartition("\n")[2]


def enclosing(before: str) -> str:
    """The quote of the string that is open after this much of a line, "#" in a comment, or ""."""
    for found in _STRINGS_AND_COMMENTS.finditer(before):
        if found.lastgroup:
            return found["open"] or "#"
    return ""


def literals(text: str, start: int, mode: Mode, before: str, reach: int) -> Iterator[Literal]:
    """From `start` to the end of its statement. `before` is its line so far."""
    end, inside = _end(text, start, mode, before, start + reach), enclosing(before)
    origin, label, label_end, is_flag = start, "", 0, False
    while piece := _PIECE.search(text, start, end):
        start, quoted, bare = piece.end(), piece["quoted"], piece["bare"]
        if piece[0][0] == inside != "#":
            start, inside = piece.start() + 1, ""
        elif piece["opens"]:
            inside = "#"
        elif name := piece["label"] or piece["tag"] or piece["flag"]:
            label, label_end, is_flag = name, start, bool(piece["flag"])
        elif quoted and "{" in quoted and "'" in quoted:  # A template, with strings of its own.
            start, inside = piece.start("quoted"), piece["quote"]
        elif quoted:
            yield Literal(piece.span("quoted"), False, label, label_end)
        elif bare and (mode != "code" or inside) and piece.start() > origin:
            value = bare.rstrip(".?*").lstrip("*")
            if not text.startswith(("(", "["), start) and (
                label or not value.isalpha() or len(value) > 11
            ):
                first = piece.start() + bare.find(value)
                yield Literal((first, first + len(value)), True, label, label_end)
        elif piece[0] == ";" and mode == "code" and not inside:
            return
        if piece[0] == "}" or (is_flag and (quoted or bare)):
            label = ""


def _end(text: str, start: int, mode: Mode, before: str, limit: int) -> int:
    """A statement takes in the lines that are deeper than its first, or plainly go on from it."""
    depth = len(before) - len(before.lstrip())
    end = text.find("\n", start, limit)
    if end < 0:
        return limit
    last = text[start:end]
    while line := _LINE.match(text, end, limit):
        opens_body = mode == "code" and last.endswith((":", ") {"))
        is_deeper = len(line[1]) > depth and not opens_body
        is_open = last.endswith(("\\", "=", "(", '"""')) or (last[-1:] == ":" and mode != "code")
        if not (is_deeper or is_open or _GOES_ON.match(line[2])):
            break
        end, last = line.end(), line[2]
    return end


def column(text: str, start: int, before: str) -> Iterator[Span]:
    """The cells below a heading that ends at `start`, in a table or comma-separated values."""
    heading = _HEADING.fullmatch(before + text[start : start + 300].partition("\n")[0])
    if not heading or (start := text.find("\n", start)) < 0:
        return
    bar = "|" if "|" in heading[0] else ","
    while (row := _LINE.match(text, start)) and row[2].count(bar) == heading[0].count(bar):
        cells, number, start = row[2].split(bar), before.count(bar), row.end()
        value = cells[number].strip(' `"')
        first = row.start(2) + sum(map(len, cells[:number])) + number + cells[number].find(value)
        yield first, first + len(value)


def bare_word(rest: str, is_pair: bool) -> str:
    """The value that `rest` begins with. A pair is one of several, as in a query."""
    word = re.split(r"""[\s"'`\\]""", rest, maxsplit=1)[0]
    if is_pair or not is_scrambled(word):
        word = _PAIR_END.split(rest, maxsplit=1)[0][: len(word)]
    return word.rstrip(",;" if is_scrambled(word) else ",;.)}")


def block(text: str, start: int, depth: int) -> Iterator[re.Match[str]]:
    """The lines after `start` that are deeper than `depth`. Group 2 has no indent."""
    while (line := _LINE.match(text, start)) and (len(line[1]) > depth or not line[2]):
        yield line
        start = line.end()
