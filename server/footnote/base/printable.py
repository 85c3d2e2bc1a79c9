"""Text that a terminal or a page can show without obeying it."""

import re

# Control characters but for tab and line feed, line separators, the overrides that reorder
# text, and the surrogates that stand for bytes of a name that is not UTF-8.
UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
CONTROL_PICTURES = 0x2400
# A terminal's colours, cursor moves, titles and links.
_ESCAPE = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\(B)"


def printable(text: str) -> str:
    """Swap each such character for a visible one: an escape becomes ␛."""
    return UNPRINTABLE.sub(_picture, text)


def without_escapes(text: str) -> str:
    """A program's output as a terminal would show it."""
    return re.sub(_ESCAPE, "", text) if "\x1b" in text else text


def one_line(text: str, limit: int = 200) -> str:
    text = printable(" ".join(text.split()))
    return text if len(text) <= limit else text[: limit - 1] + "…"


def line_range(start: int, end: int) -> str:
    return f"{start}-{end}" if end > start else str(start)


def _picture(match: re.Match[str]) -> str:
    return chr(CONTROL_PICTURES + ord(match[0])) if match[0] < " " else "\ufffd"
