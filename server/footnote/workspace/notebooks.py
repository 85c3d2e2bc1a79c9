"""Jupyter's JSON to cell text: sources, and the start of each output that is text. No images."""

import json
import re
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from footnote.base.text import Unreadable, normalise, split_lines
from footnote.languages.cells import MARKDOWN, OUTPUT, RAW, USUAL_KERNEL, Block, CellText, kind_of

# For all the outputs of one cell.
OUTPUT_LINES, OUTPUT_CHARACTERS = 20, 1500

_ESCAPES = r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0e-\x1f]"
_TEXT_TYPES = ("text/markdown", "text/plain", "text")
# What stands in for a picture or a widget.
_STAND_IN = r"<[\w.]+(?: size .*| object.*| at 0x\w+)>"
_CELLS = r'"cells"\s*+:\s*+\[\s*+\{'
_DECODER = json.JSONDecoder(strict=False)


def cell_text(text: str) -> str:
    """Other text under a notebook's name, such as a script that an editor shows, stays as it is."""
    if not (text.lstrip().startswith("{") or re.search(_CELLS, text)):
        return text
    try:
        return CellText.of(list(_blocks(_DECODER.decode(text), _Finder(text))))
    except json.JSONDecodeError as error:
        is_conflict = text.startswith("<<<<<<<", error.pos)
        fault = "has a merge conflict" if is_conflict else "is not valid"
        raise Unreadable(f"a notebook whose JSON {fault} at line {error.lineno}") from None
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
        raise Unreadable("not a Jupyter notebook: its cells are missing or malformed") from None


def with_cells(saved: str, cells: Sequence[tuple[str, str]]) -> CellText:
    """An editor's cells, as language and source. Those that are as saved keep their outputs."""
    known: dict[tuple[bool, Sequence[str]], deque[list[Block]]] = defaultdict(deque)
    for block in saved.blocks if isinstance(saved, CellText) else ():
        if block.kind != OUTPUT:
            known[block.kind == MARKDOWN, block.lines].append(cell := list[Block]())
        cell.append(block)
    blocks = []
    for language, source in cells:
        kind, lines = kind_of(language), _lines(source)
        same = known.get((kind == MARKDOWN, lines))
        blocks += same.popleft() if same else [Block(kind, lines)]
    return CellText.of(blocks)


class _Finder:
    """The lines on which values lie, which JSON's parser does not tell. Each key goes in order."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._reached: dict[str, tuple[int, int]] = {}

    def lines(self, holder: dict[str, Any], key: str) -> tuple[int, int]:
        text, (position, line) = self._text, self._reached.get(key, (0, 1))
        for found in re.compile(rf'"{key}"\s*:\s*').finditer(text, position):
            value, end = _DECODER.raw_decode(text, found.end())
            if value == holder[key]:
                line += text.count("\n", position, found.end())
                last = line + text.count("\n", found.end(), end)
                self._reached[key] = end, last
                # A list's brackets have lines of their own.
                return (line + 1, last - 1) if last - line > 1 else (line, last)
        self._reached[key] = len(text), line
        return 0, 0


def _blocks(notebook: dict[str, Any], finder: _Finder) -> Iterator[Block]:
    about = notebook.get("metadata") or {}
    kernel = (about.get("kernelspec") or {}).get("language")
    kernel = kernel or (about.get("language_info") or {}).get("name") or USUAL_KERNEL
    # Format 3 had worksheets, and other names for some fields.
    for sheet in notebook.get("worksheets") or [notebook]:
        for cell in sheet["cells"]:
            key = "input" if "input" in cell else "source"
            lines, kind = _lines(cell.get(key) or ""), MARKDOWN
            if cell["cell_type"] == "code":
                editor = (cell.get("metadata") or {}).get("vscode") or {}
                kind = kind_of(editor.get("languageId") or cell.get("language") or kernel)
            elif cell["cell_type"] not in (MARKDOWN, "heading"):
                kind = RAW
            yield Block(kind, lines, *(finder.lines(cell, key) if key in cell else ()))
            yield from _outputs(cell.get("outputs") or (), finder)


def _outputs(outputs: Sequence[dict[str, Any]], finder: _Finder) -> Iterator[Block]:
    lines, errors, places = list[str](), list[str](), list[int]()
    for output in outputs:
        data = output.get("data", output)
        key = next((key for key in ("evalue", *_TEXT_TYPES) if key in data), None)
        text = "".join(data[key] or "") if key else ""
        if key == "evalue":
            errors += _shown(f"{output.get('ename')}: {text}")
        elif not re.fullmatch(_STAND_IN, text):
            lines += _shown(text)
        if any(name.startswith("image/") or name in ("png", "jpeg", "svg") for name in data):
            lines.append("[image left out]")
        places += filter(None, finder.lines(data, key)) if key else ()
    if kept := [*_start([line for line, _ in groupby(lines)]), *_start(errors)]:
        yield Block(OUTPUT, kept, min(places, default=0), max(places, default=0))


def _shown(text: str) -> tuple[str, ...]:
    """As a terminal leaves it: a progress bar writes over its own line."""
    lines = (line.rstrip().rpartition("\r")[2] for line in re.sub(_ESCAPES, "", text).split("\n"))
    return _lines("\n".join(lines).strip("\n"))


def _start(lines: list[str]) -> list[str]:
    """Whole lines only, since the gate might not know half of a credential."""
    room = OUTPUT_CHARACTERS
    kept = [line for line in lines[:OUTPUT_LINES] if (room := room - len(line)) >= 0]
    rest = len(lines) - len(kept)
    return kept + [f"[{rest:,} line{'s' * (rest > 1)} of output left out]"] * bool(rest)


def _lines(source: str | list[str]) -> tuple[str, ...]:
    # JSON can spell half of a surrogate pair, which no encoding can write.
    return tuple(split_lines(normalise("".join(source).encode(errors="replace").decode())))
