"""Images and other encoded data, which say nothing to a reader and would crowd out the code."""

import re
import string
from collections.abc import Iterator

# In characters. Hashes, ids and signatures are shorter.
LONG = 200
# Encoders wrap their lines at 60 characters or more.
WRAPPED_WIDTH, WRAPPED_LINES = 60, 4
# Tables that people read, such as a cipher's, have fewer.
LISTED_BYTES = 1025

_ALPHABET = f"{string.ascii_letters}{string.digits}+/_-\\%".encode()
_SHAPES = bytes(byte in _ALPHABET for byte in range(256))
# As a string or a URL may spell it, with its line ends.
_RUN = r"(?>[A-Za-z0-9+/_-]++|\\{1,2}[nr/]|%2[BbFf]|&#1[03];)++(?>=|%3[Dd]){0,2}+"
_DATA_URI = (
    r"data:[\w.+-]++/[\w.+-]++(?>;(?!base64)[\w=-]++){0,3}+"
    rf"(?:;base64,(?P<base64>{_RUN})|,(?P<data>(?:%3[Cc]svg|<svg)[^\n]{{0,100000}}?"
    r"(?:/svg(?:>|%3[Ee])|$)|[^\s\"'`)]++))"
)
_NEXT_LINE = (
    r"""(?>\\[nr])*+[ \t"'`+.&,\\]*+\n(?>[ \t"'`#*>]|\+ |// |b(?=["']))*+"""
    r"""([\w+/-]++={0,2})(?=["'`<)\\]|[ \t]*+(?:\n|\Z))"""
)
_LISTED = r"0x[0-9a-fA-F]{2}\b(?>\s*+,\s*+0x[0-9a-fA-F]{2}\b)*+"
_ESCAPED = r"\\x[0-9a-fA-F]{2}(?>\\x[0-9a-fA-F]{2})*+"

Span = tuple[int, int, str]


def without(text: str) -> str:
    return replaced(text, marks(text))


def replaced(text: str, spans: list[Span]) -> str:
    """With no line moved. Of spans that overlap, the first and longest gives the mark."""
    pieces, position = [], 0
    for start, end, mark in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= position:
            pieces += [text[position:start], mark]
        pieces.append("\n" * text.count("\n", max(start, position), end))
        position = max(position, end)
    return "".join([*pieces, text[position:]]) if pieces else text


def marks(text: str) -> list[Span]:
    """Each blob's start, its end, and what is to stand for it."""
    found: list[Span] = []
    # Each search is ruled out far sooner than it is run.
    if "data:" in text:
        for uri in re.finditer(_DATA_URI, text, re.MULTILINE):
            if (kind := uri.lastgroup) and len(uri[kind]) >= (LONG if kind == "data" else 24):
                found.append((*uri.span(kind), kind))
    if b"\1" * (WRAPPED_WIDTH // 4) in _shapes(text[::4]):
        found += [*_runs(text), *_bytes(text, _ESCAPED, "\\x", LONG // 2)]
    if text.count("x") >= LISTED_BYTES:
        found += _bytes(text, _LISTED, "0x", LISTED_BYTES)
    return [(a, b, f"[{kind} left out: {b - a:,} characters]") for a, b, kind in found]


def _kind(run: str) -> str | None:
    """None for a rule, a path or a long name. Encoded bytes have runs of capitals, and no words."""
    sample = run[:20_000]
    if re.fullmatch(r"(?:0x)?(?=.*\d)(?=.*[a-fA-F])[0-9a-fA-F]++", sample):
        return "hex"
    is_mixed = re.search(r"\d", sample) and re.search("[a-z]", sample)
    capitals = sum(map(len, re.findall("[A-Z]{2,}", sample)))
    if sum(map(len, re.findall("[a-z]{6,}", sample))) > len(sample) / 3:
        return None
    return "base64" if is_mixed and capitals > len(sample) / 8 > sample.count("_") else None


def _shapes(text: str) -> bytes:
    """A one for each character that a blob may hold, and a zero for any other."""
    return text.encode("ascii", "replace").translate(_SHAPES)


def _bytes(text: str, pattern: str, start: str, least: int) -> list[Span]:
    runs = re.finditer(pattern, text)
    return [(*run.span(), "hex") for run in runs if run[0].count(start) >= least]


def _runs(text: str) -> Iterator[Span]:
    runs, shapes, position = re.compile(_RUN), _shapes(text), 0
    while (start := shapes.find(b"\1" * WRAPPED_WIDTH, position)) >= 0:
        if not (run := runs.search(text, start)):
            return
        lines = _wrapped(text, run) if len(run[0]) >= WRAPPED_WIDTH else [run]
        position, joined = lines[-1].end(), run[0]
        joined += "".join(line[1] for line in lines[1:300])
        kind = _kind(joined) if len(joined) >= LONG else None
        # A list of hashes has commas between them.
        if kind and not (kind == "hex" and lines[1:] and "," in lines[1][0]):
            yield run.start(), position, kind


def _wrapped(text: str, first: re.Match[str]) -> list[re.Match[str]]:
    """It, and the lines that continue it: all of one width, but for a shorter last one."""
    lines, following = [first], re.compile(_NEXT_LINE, re.ASCII)
    is_open = not first[0].endswith("=")
    while is_open and (line := following.match(text, lines[-1].end())):
        width = len(lines[1][1] if lines[1:] else line[1])
        if len(line[1]) > width or width < WRAPPED_WIDTH:
            break
        lines.append(line)
        is_open = len(line[1]) == width and not line[1].endswith("=")
    return lines if len(lines) >= WRAPPED_LINES else [first]
