"""The files, lines and modules that a text names, as stack traces, compilers and people write them.

One pass finds each word that could be a path. What stands just before and after it then gives
its line and its function. No pattern starts at the start of a line, so a log's prefixes do no
harm, and none looks far, so the time is linear.
"""

import re
from typing import Literal, NamedTuple
from urllib.parse import unquote

from footnote.base.printable import without_escapes
from footnote.base.text import normalise

# Of more than this many, the first and the last are kept: a trace's deepest frame is at one end.
MOST_MENTIONS = 600
REACH = 400

_WORD = r"[\w@$+~%-]"
_PATH = re.compile(
    rf"(?<!{_WORD}){_WORD}*+(?>(?>(?:[./\\]{{1,6}}|::){_WORD}++)++|(?<=[a-z]file)|(?=:\d))",
    re.ASCII,
)
_ESCAPES = {"n": "\n", "t": "\t", "r": ""}
_LINE = re.compile(
    r"""(?:\?[\w=&.%-]{1,80})?
    (?: :\[? | \#L | \#lines- | ,line= | \n\ +(?=\d+:\d+\ +(?:error|warning))
      | (?::\ )?\((?=\d+(?:,\ ?\d+){0,3}\))
      | ["'`]?[,:]?\ ?\(?(?:on\ |at\ |around\ )?(?:[Ll]ines?|Zeile|ligne)\  )
    (\d{1,7})(?!\d) (?:(?:C\d+)?[-–]L?(\d{1,7}))?""",
    re.VERBOSE,
)
_NAME = r"[\w$<][\w$.:#<>{}|`?!~\\-]{0,300}+"
# These name the function after the place. The group tells which end of the trace is the deepest.
_AFTER = re.compile(
    rf"""(?:,|:)\ in\ (?!(?:function|method|field|local|upvalue|main\ chunk)\b)(?P<last>{_NAME})
    | (?P<bare>:\ ?(?:(?:[A-Z]\w*)?(?:Error|Exception|Warning)|Failed)?[ ]*$)
    | (?: :in\ [`'‘](?:(?:block|rescue|ensure)[^'\n]{{0,20}}?\ in\ )?
        | :\ in\ \w+\ ['<] | (?::\d+:\ 0x\w+)?\ in\  | :\ (?=[A-Z][\w.]+[?!]?/\d)
        | \ \(0x\w+\)\n\t(?:\(\*?\w+\)\.)?
      )(?P<first>{_NAME})
    | \):\ (?P<callee>{_NAME})\(""",
    re.VERBOSE | re.MULTILINE,
)
# A notebook's traceback marks the line in the code that follows.
_ARROW = re.compile(r"(?: in ([\w.<>]+)\(.*)?\n(?:.*\n){0,8}?-+> *(\d+) (.*)")
_ARGUMENTS = re.compile(r"\([^()\n]*\)|(?<=\w)<[^<>\n]*>|\[[^\[\]\n]*\]")
# What a path's word leaves out: a drive, a scheme, or all up to a space in it.
_PATH_START = r"(?:[\w-]+:|(?:[\w-]+:)?\.?[/\\].*)"
_BEFORE = re.compile(
    rf"""(?:\b(?:at|in|bei)\ |\#\d+\ +|0x\w+:\ |❯\ |\w`)(?:async\ |new\ )?(?:[\w.@-]*/){{0,3}}
    (?!0x)({_NAME})(?:\ const)?(?:\ *\(|\ +(?:at|in)\ |\ +){_PATH_START}?$""",
    re.VERBOSE,
)
_ABOVE = re.compile(r"(\w[\w.:<>{}*-]{0,300}+)(?: in goroutine \d+)? *$")
_INDENTED = re.compile(r"(?:\t| {4}|\sat )(?:\w:)?$")
_RECEIVER = re.compile(r"\.\(\*?(\w+)[^()]*\)")
_NEW_TRACE = re.compile(
    r"Traceback|Caused by|goroutine \d+ \[|backtrace:|Uncaught|by thread|_{4} \w|above exception"
)
_CALLED_IN = re.compile(r"\([\w$]+\.\w+:\d")
_NO_FILE = re.compile(r"\((?!.*:(?:line )?\d)")
_ENDING = re.compile(r"\.[A-Za-z]\w{0,9}$")


class Mention(NamedTuple):
    # A "frame" is part of a stack trace. A "name" may be a file's or a module's.
    kind: Literal["frame", "line", "name"]
    # With forward slashes. It stops at a space or a bracket, and `before` is the text up to there.
    path: str
    before: str = ""
    line: int = 0
    end: int = 0
    # As it was written, perhaps with its package and class.
    function: str = ""
    # The line of code that the trace quotes.
    code: str = ""
    # The frames of one trace share this number.
    trace: int = 0


def mentions(text: str) -> list[Mention]:
    """Each trace from its deepest frame outwards, and a cause before its effect. Then the rest."""
    text = normalise(without_escapes(text))
    if "\\n" in text:
        text = "\n".join(map(_unescaped, text.split("\n")))
    words = [word for word in _PATH.finditer(text) if not word[0].replace(".", "0").isdigit()]
    if len(words) > MOST_MENTIONS:
        # Those with a line come first, and a repeated one counts once.
        distinct = {(w[0], line[1]): w for w in words if (line := _LINE.match(text, w.end()))}
        rest = {word[0]: word for word in reversed(words)}
        chosen = {*_ends(list(distinct.values())), *_ends(list(rest.values()))}
        words = sorted(chosen, key=re.Match.start)
    traces, others = _Traces(), dict[object, Mention]()
    for word in words:
        mention, style = _read(text, word)
        if mention.kind == "frame":
            traces.add(mention, style, text[max(traces.end, word.start() - 2000) : word.start()])
            traces.end = word.end()
        elif mention.path:
            others.setdefault((mention.path, mention.line, mention.function), mention)
    return [*traces.frames(), *sorted(others.values(), key=lambda other: not other.line)]


def _unescaped(line: str) -> str:
    """In a structured log, a trace is one string. Elsewhere a backslash may be part of a path."""
    escapes = r"\\(.)" if re.search(r'":\s*"|\w="', line) else r"\\([nt])(?=\s|\\t|at )"
    return re.sub(escapes, lambda found: _ESCAPES.get(found[1], found[1]), line)


def _ends(words: list[re.Match[str]]) -> list[re.Match[str]]:
    return words[: MOST_MENTIONS // 2] + words[-MOST_MENTIONS // 2 :]


def _read(text: str, word: re.Match[str]) -> tuple[Mention, str]:
    """And which group of `_AFTER` found its function."""
    start, end = max(word.start(), word.end() - REACH), word.end()
    path, function = text[start:end], ""
    if "::" in path and _ENDING.search(head := path.partition("::")[0]):
        path, function = head, path[len(head) + 2 :]
    if "%" in path:
        path = unquote(path)
    path = _slashes(path)
    above, _, lead = text[max(0, start - REACH) : start].rpartition("\n")
    before = _slashes(lead[-100:])
    if not (line := _LINE.match(text, end)):
        arrow = text.startswith(" in ", end) and _ARROW.match(text, end, end + 4 * REACH)
        if arrow and arrow[1]:
            return Mention("frame", path, before, int(arrow[2]), 0, arrow[1], arrow[3]), "last"
        if _CALLED_IN.match(text, end):  # It is the function of the frame that follows.
            return Mention("name", ""), ""
        if lead.endswith("at ") and _NO_FILE.match(text, end, end + REACH):
            return Mention("frame", path, function=path), "first"
        return Mention("name", path, before, function=function), ""

    style, code, after = "first", "", _AFTER.match(text, line.end(), line.end() + REACH)
    if after and after.lastgroup:
        style = after.lastgroup
        function = "" if style == "bare" else after[style]
    if "Stack trace:" in text[line.end() : line.end() + 100].partition("#0 ")[0]:
        style = "callee"
    if style == "last":
        below = text[line.end() : line.end() + 4 * REACH]
        arrow = _ARROW.search(below) if text[end] == ":" and below[0] == "," else None
        code = arrow[3] if arrow else below.partition("\n")[2].partition("\n")[0]
    elif style == "first" and not function:
        function = _function_before(above.rpartition("\n")[2], lead)
    # A test runner's bare line is a frame. So is a nameless one, as in `at /app/main.js:3:1`.
    is_bare = style == "bare" and (not lead or text.startswith(": ", line.end()))
    is_nameless = is_bare or re.search(r"\s\s(at|at async|from) ([\w-]+:)?$", lead)
    is_frame = function or style == "callee" or is_nameless
    numbers = int(line[1]), int(line[2] or 0)
    return Mention("frame" if is_frame else "line", path, before, *numbers, function, code), style


def _slashes(text: str) -> str:
    return text.replace("\\\\", "/").replace("\\", "/")


def _function_before(above: str, lead: str) -> str:
    if lead.strip() == "at" and above.startswith("#"):  # A debugger wraps a long frame.
        lead = f"{above} at "
    if (named := _BEFORE.search(_bare(lead))) and named[1] not in ("at", "in", "async", "file"):
        return named[1]
    is_below = _INDENTED.search(lead) and " at " not in above
    named = _ABOVE.search(_bare(above)[-REACH // 2 :]) if is_below else None
    return named[1] if named and ("::" in named[1] or "." in named[1].strip(".")) else ""


def _bare(line: str) -> str:
    """Without the arguments of its calls and types."""
    line = _RECEIVER.sub(r".\1", line)
    for _ in range(3):
        line = _ARGUMENTS.sub("", line)
    return line


class _Traces:
    """Sorts frames into their traces."""

    def __init__(self) -> None:
        self.end = 0
        self._traces: list[list[Mention]] = []
        self._current: list[Mention] = []
        self._place, self._is_deepest_last, self._style = 0, False, ""

    def add(self, frame: Mention, style: str, gap: str) -> None:
        style = "last" if style == "bare" else style
        is_next_error = style == "first" and "Error: " in gap
        if style != self._style or is_next_error or _NEW_TRACE.search(gap):
            self._place = self._place if "Caused by" in gap else len(self._traces)
            self._traces.insert(self._place, current := list[Mention]())
            self._current, self._style = current, style
            self._is_deepest_last = style == "last" or "recent call last" in gap
        if style == "callee":
            # Each of these names what its line calls, which is where the frame before it lies.
            if self._current:
                self._current[-1] = self._current[-1]._replace(function=frame.function)
            frame = frame._replace(function="")
        self._current.insert(0 if self._is_deepest_last else len(self._current), frame)

    def frames(self) -> list[Mention]:
        numbered = enumerate(self._traces)
        return [frame._replace(trace=number) for number, trace in numbered for frame in trace]
