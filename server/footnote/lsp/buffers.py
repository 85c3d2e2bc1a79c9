"""An open document under incremental edits, with the editor's own line numbers."""

import re

from lsprotocol import types

LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
LINE_TO_LINE_FEED = re.compile(r"[^\n]*\n|[^\n]+")
LONE_RETURN = re.compile(r"\r(?!\n)")

# The codec of each position encoding, and the bytes in one of its units.
CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Buffer:
    """With `returns_end_lines` off, a lone carriage return among line feeds is just a space."""

    def __init__(self, text: str, encoding: str, returns_end_lines: bool = True) -> None:
        self._codec, self._unit = CODECS[encoding]
        self._returns_end_lines = returns_end_lines
        self.replace(text)

    @property
    def text(self) -> str:
        text = "".join(self._lines)
        return text if self._line is LINE else LONE_RETURN.sub(" ", text)

    def line(self, index: int) -> str:
        return self._lines[index].rstrip("\r\n") if index < len(self._lines) else ""

    def replace(self, text: str) -> None:
        only_returns = "\r" in text and "\n" not in text
        self._line = LINE if self._returns_end_lines or only_returns else LINE_TO_LINE_FEED
        self._lines: list[str] = self._line.findall(text)

    def apply(self, change: types.TextDocumentContentChangeEvent) -> None:
        if not isinstance(change, types.TextDocumentContentChangePartial):
            return self.replace(change.text)
        start, end = sorted((change.range.start, change.range.end))
        # The lines on either side are split again too: an edit may join "\r" to "\n".
        first, last = max(min(start.line, len(self._lines)) - 1, 0), end.line + 2
        before = "".join(self._lines[first : start.line]) + self._cut(start)[0]
        after = self._cut(end)[1] + "".join(self._lines[end.line + 1 : last])
        self._lines[first:last] = self._line.findall(before + change.text + after)

    def _cut(self, position: types.Position) -> tuple[str, str]:
        """Its line, before and after the position. A column past the end means the end."""
        line = self._lines[position.line] if position.line < len(self._lines) else ""
        content = line.removesuffix("\n").removesuffix("\r").encode(self._codec)
        head = content[: position.character * self._unit].decode(self._codec, errors="ignore")
        return head, line[len(head) :]
