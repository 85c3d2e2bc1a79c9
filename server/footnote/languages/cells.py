"""A notebook as text: its cells and their outputs in order, each under a line that says what it is.

No marker holds a number, so adding a cell changes no other: not its vector, nor a diff.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from footnote.languages.model import Language

OUTPUT, MARKDOWN, RAW = "output", "markdown", "raw"
USUAL_KERNEL = "python"
_MARKER = r"(?m)^# %% \[([\w+#-]{1,30})\]$"

NOTEBOOK = Language("notebook", "ipynb", masking="prose", has_cells=True)


class Section(Struct, frozen=True, array_like=True, gc=False):
    """A cell's source, or one of its outputs. Its first line is the marker."""

    cell: int
    # A language's name, or one of the three above.
    kind: str
    start: int
    end: int
    # The lines of the notebook's file that hold it, if that is known.
    file_start: int = 0
    file_end: int = 0

    @property
    def is_code(self) -> bool:
        return self.kind not in (OUTPUT, MARKDOWN, RAW)

    @property
    def is_output(self) -> bool:
        return self.kind == OUTPUT

    @property
    def is_line_for_line(self) -> bool:
        return self.file_end - self.file_start == self.end - self.start - 1


class Block(NamedTuple):
    """A section, before it has a place in the text."""

    kind: str
    lines: Sequence[str]
    file_start: int = 0
    file_end: int = 0


class CellText(str):
    """It passes wherever a file's text does, and remembers where in the file each part lies."""

    blocks: Sequence[Block]

    @classmethod
    def of(cls, blocks: Sequence[Block]) -> "CellText":
        parts: list[str] = []
        for kind, lines, _, _ in blocks:
            body = "".join(f"{line}\n" for line in lines)
            # A space keeps a line of the user's from passing for a marker.
            parts += f"# %% [{kind}]\n", re.sub(_MARKER, r"\g<0> ", body)
        text = cls("".join(parts))
        text.blocks = blocks
        return text


def kind_of(language: str) -> str:
    """From a kernel's or an editor's name for a language, such as "C++17"."""
    name = re.match(r"[a-z+#-]{0,30}", language.lower())
    return name[0].rstrip("-") if name and name[0].rstrip("-") not in ("", OUTPUT) else RAW


def sections(text: str) -> list[Section]:
    """None for other text, such as a notebook that an editor shows as a script."""
    if not re.match(_MARKER, text):
        return []
    found, cell, start = list[Section](), 0, 1
    _, *pieces = re.split(_MARKER, text.removesuffix("\n") + "\n")
    blocks = text.blocks if isinstance(text, CellText) else ()
    for number, (kind, body) in enumerate(zip(pieces[::2], pieces[1::2], strict=True)):
        cell, after = cell + (kind != OUTPUT), start + body.count("\n")
        found.append(Section(cell, kind, start, after - 1, *(blocks[number][2:] if blocks else ())))
        start = after
    return found


def magic_of(first_line: str) -> str:
    """What IPython's `%%bash`, `%%script perl` or `%%writefile a.yaml` says that a cell holds."""
    named = re.match(r"%%(?:(?:writefile|file)\s.*?([^\s/]*)\s*$|(?:script\s+)?(\w+))", first_line)
    return "" if not named else f"/{named[1]}" if named[1] else (named[2] or "").lower()


def without_magics(code: str) -> str:
    """With a plain statement for each line that is IPython's own. What is timed is still code."""
    code = re.sub(r"(?m)^([ \t]*)%time(?:it)? +(?!-)", r"\1", code)
    return re.sub(
        r"(?m)^([ \t]*(?:\w+ *= *)?)(?:%%?[a-zA-Z]\w*(?![\w%])|![\w./{]).*", r"\g<1>0", code
    )
