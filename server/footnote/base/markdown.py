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
# A pipe is left out, since in a table even a code span needs its escape.
ESCAPED = rf"\\(?!\|){PUNCTUATION}|&lt;|&amp;"
ESCAPED_WORD = re.compile(
    rf"(?<![\w./])(?P<word>[\w./]*+(?:{ESCAPED})(?:{ESCAPED}|[\w/>\]]|[.-](?=[\w\\]))*)"
    rf"|{SAFE_TOKEN.pattern}",
    re.MULTILINE,
)
# How much room is given up in order to end at the end of a line or a word.
LONGEST_LOSS = 200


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


def backticks(text: str, fewest: int) -> str:
    """Enough of them to enclose the text as code."""
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", text))])


def code_span(text: str) -> str:
    ticks, pad = backticks(text, 1), " " if "`" in text else ""
    return f"{ticks}{pad}{text}{pad}{ticks}"


def without_escapes(markdown: str) -> str:
    """For an editor that would show the backslashes: a word that needs any becomes code."""

    def as_code(match: re.Match[str]) -> str:
        if not match["word"]:
            return match[0]
        # Backticks that touch would be counted together, and a backslash would escape one.
        before = " " * markdown.endswith(("`", "\\"), 0, match.start())
        after = " " * markdown.startswith("`", match.end())
        return before + code_span(plain_text(match["word"])) + after

    return ESCAPED_WORD.sub(as_code, markdown)


def opening(markdown: str, size: int) -> str:
    """As much of an answer as fits. A cut inside code would turn what it holds into markup."""
    if len(markdown) <= size:
        return markdown
    breaks = (markdown.rfind(gap, max(0, size - LONGEST_LOSS), size) for gap in "\n ")
    end = next((at for at in breaks if at > 0), size)
    token = next((found for found in SAFE_TOKEN.finditer(markdown) if found.end() > end), None)
    if token and token.start() < end:
        if token["fence"] and "\n" in markdown[token.start() : end]:
            closer = markdown[token.start() : token.end("fence")]
            return f"{markdown[:end]}\n{closer}\n\n…"
        end = token.start()
    head = markdown[:end].rstrip()
    return f"{head}\n\n…" if "\n" in markdown[len(head) : end + 1] else f"{head} …"
