"""Claude's text to safe Markdown, as it streams: no HTML, images, links or forged markers.

Code is left as it is, so every parser must agree with us on what is code. The output therefore
holds only code spans that close on their own line, and fences that no list or quote can end.
A fence in a quote is taken out of it.
"""

import re
from collections import deque
from collections.abc import Callable

from footnote.base.markdown import CODE_SPAN, PUNCTUATION
from footnote.base.printable import printable

# Holds a marker's place in the line. `printable` keeps it out of Claude's text.
MARK = "\0"
GAP = " \t\n|"
LINES = r":(?P<start>\d{1,9}+)(?:[-–](?P<end>\d{1,9}+)|:\d{1,9}+)?"

OPENER = re.compile(r"([ \t>]*+)(`{3,}+(?!.*`)|~{3,}+)[ \t]*([\w+#.-]*)")
RULE = re.compile(r"[ \t>|:-]*")
# The start of a line that may yet become a fence or the rule under a table's header.
UNDECIDED = re.compile(rf"{RULE.pattern}|[ \t>]*+(?:`+|~+|```.*|~~~.*)")
TOKEN = re.compile(
    rf"(?P<kept>\\{PUNCTUATION})|(?P<code>{CODE_SPAN})|(?P<unclosed>`+)|(?P<lines>{LINES})"
    rf"|(?P<mark>{MARK})|(?P<entity><(?![ \t])|&(?=[#\w]{{1,32}};))"
    rf"|(?P<escaped>\[|(?<=\[)\^|(?<=\])\(|\\(?={MARK})|(?<=~~)~"
    # Two underscores are far likelier to be part of `__init__.py` than to mean bold.
    r"|_(?=_)|(?<=_)_|:(?=//)|(?<=[wW]{3})\.|(?<=[\w.+-])@)"
)
# An ending whose meaning depends on what comes next.
OPEN_END = re.compile(r"(?:[\\<_]|&[#\w]{0,32}|:/|:(?:\d{1,9}(?:[-–:]\d{0,9})?)?)\Z")
ENTITIES = {"<": "&lt;", "&": "&amp;"}


class MarkdownWriter:
    """Takes text and markers in pieces, and gives the same output however they are cut.

    `link(text, start, end)` gives the footnote for a `:start-end` that follows `text`, or None.
    """

    def __init__(self, link: Callable[[str, int, int], int | None]) -> None:
        self._link = link
        self._output: list[str] = []
        self._last_character = ""
        # The line being written, and how much of it is in the output.
        self._line, self._done = "", 0
        # Trailing space and pipes wait, so that a marker can go before them.
        self._held = ""
        self._marks: deque[int] = deque()
        self._adjacent_marks: set[int] = set()
        self._marks_after_code: list[int] = []
        self._marks_after_rule: list[int] = []
        self._fence, self._fence_indent, self._fence_quotes = "", 0, 0
        self._in_table = self._pipe_in_code = self._pipe_in_code_above = False

    def write(self, text: str) -> None:
        text = self._held + printable(text.replace("\r", ""))
        solid = text.rstrip(GAP)
        self._held = text[len(solid) :]
        if solid and self._marks_after_rule:
            words = solid.lstrip(GAP)
            self._add(solid.removesuffix(words))
            self._add_marks(self._marks_after_rule)
            solid = words
        self._add(solid)

    def mark(self, number: int) -> None:
        # A table shows nothing after a row's last pipe, and a marker would spoil its rule.
        if not self._is_row or self._line.endswith("\\"):
            self._add_held_pipes()
        if self._fence or OPENER.match(self._line):
            self._marks_after_code.append(number)
        elif self._is_row and RULE.fullmatch(self._line):
            self._marks_after_rule.append(number)
        else:
            self._add_marks([number])

    def end(self) -> None:
        """Let out whatever was held back, and close an open fence."""
        self._add_held_pipes()
        self._held = ""
        if self._marks_after_rule:
            self._add("\n")
            self._add_marks(self._marks_after_rule)
        self._advance(whole=True)
        self._line, self._done = "", 0
        if self._fence:
            self._put("\n")
            self._close_fence()

    def take(self) -> str:
        """The Markdown that is ready and has not been taken yet."""
        text, self._output = "".join(self._output), []
        return text

    @property
    def _is_row(self) -> bool:
        return self._in_table or self._line.lstrip(" \t>").startswith("|")

    def _add_held_pipes(self) -> None:
        end = self._held.rfind("|") + 1
        pipes, self._held = self._held[:end], self._held[end:]
        self._add(pipes)

    def _add_marks(self, numbers: list[int]) -> None:
        while numbers:
            self._marks.append(numbers.pop(0))
            self._add(MARK)

    def _add(self, text: str) -> None:
        *ended, rest = text.split("\n")
        for piece in ended:
            self._line += piece
            self._advance(whole=True)
            self._put("\n")
            self._in_table = self._in_table and bool(self._line.strip(" \t"))
            self._pipe_in_code_above, self._pipe_in_code = self._pipe_in_code, False
            self._line, self._done = "", 0
        self._line += rest
        self._advance(whole=False)

    def _advance(self, whole: bool) -> None:
        line = self._line
        if self._fence:
            self._write_code(whole)
        elif not self._done and not whole and UNDECIDED.fullmatch(line):
            pass
        elif not self._done and (opener := OPENER.match(line)):
            self._fence, self._in_table = opener[2], False
            self._fence_quotes = opener[1].count(">")
            self._fence_indent = len(opener[1].rpartition(">")[2])
            self._put(self._margin + self._fence + opener[3])
        elif "-" in line and RULE.fullmatch(line):
            # A table cuts its rows at every bare pipe, even within a code span.
            self._put(line.replace("-", "\\-", 1) if self._pipe_in_code_above else line)
            self._in_table = True
        else:
            self._write_prose(whole)

    @property
    def _margin(self) -> str:
        """Past three spaces, whether a fence is one depends on the lists around it."""
        return "" if self._fence_quotes else " " * min(self._fence_indent, 3)

    def _write_code(self, whole: bool) -> None:
        line = self._line
        if not self._done:
            if not whole and not line.strip(" \t`~>"):
                return
            lead = rf"(?:[ \t]*+>){{{self._fence_quotes}}}[ \t]{{0,{self._fence_indent}}}"
            if not (inside := re.match(lead, line)):  # The quote has ended, and its fence with it.
                self._close_fence()
                self._put("\n")
                return self._advance(whole)
            self._done = inside.end()
            if re.fullmatch(rf"(?! {{4}})[ \t]*{self._fence}[`~]*+[ \t]*", line[self._done :]):
                return self._close_fence()
            self._put(self._margin if line else "")
        self._put(line[self._done :])
        self._done = len(line)

    def _close_fence(self) -> None:
        self._put(self._margin + self._fence)
        self._fence = ""
        if self._marks_after_code:
            self._put("\n" + self._margin)
            self._put_marks_after_code()

    def _write_prose(self, whole: bool) -> None:
        line = self._line
        open_end = None if whole else OPEN_END.search(line, max(self._done, len(line) - 40))
        stop = open_end.start() if open_end else len(line)
        for token in TOKEN.finditer(line, self._done):
            waits = token["unclosed"] or (token["code"] and token.end() == len(line))
            if token.start() >= stop or (waits and not whole):
                stop = min(stop, token.start())
                break
            self._put(line[self._done : token.start()])
            self._done = token.end()
            self._write_token(token)
        self._put(line[self._done : stop])
        self._done = max(self._done, stop)
        if whole:
            self._put_marks_after_code()

    def _write_token(self, token: re.Match[str]) -> None:
        text = token[0]
        if token["code"]:
            self._write_span(text)
        elif token["mark"]:
            self._put_mark(self._marks.popleft())
        elif token["entity"]:
            self._put(ENTITIES[text])
        elif token["escaped"] or token["unclosed"]:
            self._put("".join(f"\\{character}" for character in text))
        else:
            self._put(text)
            if token["lines"]:
                self._put_link(token)

    def _write_span(self, span: str) -> None:
        code = re.sub(f"(?<=`){MARK}+(?=`)", " ", span).replace(MARK, "")
        if self._is_row:
            code = re.sub(r"(?<!\\)((?>\\\\)*+)\|", r"\1\\|", code)
        elif "|" in code:
            self._pipe_in_code = True
        self._put(code)
        for lines in re.finditer(LINES, code):
            self._put_link(lines)
        for _ in range(span.count(MARK)):
            self._put_mark(self._marks.popleft())

    def _put_link(self, lines: re.Match[str]) -> None:
        before = lines.string[max(0, lines.start() - 1000) : lines.start()]
        start = int(lines["start"])
        if number := self._link(before, start, int(lines["end"] or start)):
            self._put_mark(number)

    def _put_marks_after_code(self) -> None:
        while self._marks_after_code:
            self._put_mark(self._marks_after_code.pop(0))

    def _put_mark(self, number: int) -> None:
        adjacent = self._adjacent_marks
        if number not in adjacent:
            # A client turns a marker into a link, which after "!" would be an image.
            self._put(" " * (self._last_character in ("!", "\\")) + f"[^{number}]")
            self._adjacent_marks = adjacent | {number}

    def _put(self, text: str) -> None:
        if not text:
            return
        # `[^1](url)` would be a link, and a line that opens with `[^1]: url` a definition.
        if self._adjacent_marks and (
            text[0] == "(" or (text[0] == ":" and re.match(rf"[\W\d]*{MARK}", self._line))
        ):
            text = "\\" + text
        self._output.append(text)
        self._last_character, self._adjacent_marks = text[-1], set()
