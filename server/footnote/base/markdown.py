"""Plain text as Markdown, and an answer's safe Markdown as other text."""

import re
from collections.abc import Callable

from footnote.base.printable import printable

PUNCTUATION = r"[!-/:-@\[-`{-~]"
CODE_SPAN = r"(?P<ticks>`++).*?(?<!`)(?P=ticks)(?!`)"
SAFE_TOKEN = re.compile(
    r"^ {0,3}(?P<fence>`{3,}+|~{3,}+)[^`\n]*\n(?s:.*?)(?:^ {0,3}(?P=fence)$|\Z)"
    rf"|{CODE_SPAN}|(?P<escape>\\{PUNCTUATION}|&lt;|&amp;)|\[\^(?P<number>\d+)\]",
    re.MULTILINE,
)


def escape(text: str) -> str:
    """Plain text, such as a question or a path, as Markdown that shows just that text."""
    special = r"[\\`*\[\]<>&|~#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|(?<=\])\("
    return re.sub(special, r"\\\g<0>", printable(text))


def replace_markers(markdown: str, render: Callable[[int], str]) -> str:
    """Swap each marker in an answer's Markdown for `render(number)`. Code holds no markers."""
    return SAFE_TOKEN.sub(lambda m: render(int(m["number"])) if m["number"] else m[0], markdown)


def plain_text(markdown: str) -> str:
    """An answer's Markdown for reading as it is: no escapes, and `[1]` for a marker."""

    def plain(match: re.Match[str]) -> str:
        if escaped := match["escape"]:
            return "<" if escaped == "&lt;" else "&" if escaped == "&amp;" else escaped[1]
        return f"[{match['number']}]" if match["number"] else match[0]

    return SAFE_TOKEN.sub(plain, markdown)
