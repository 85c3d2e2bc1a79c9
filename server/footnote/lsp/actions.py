"""Code actions, which give editors with no plugin a way to ask."""

import re
from typing import Any

from lsprotocol import types

from footnote.base.printable import one_line
from footnote.engine import Answer
from footnote.lsp.arguments import EXPLAIN, about_problem, problem
from footnote.lsp.messages import plain
from footnote.lsp.pages import Page

LONGEST_LINE = 2000
MOST_DIAGNOSTICS = 3
QUICK_FIX = types.CodeActionKind.QuickFix

# `??` is also an operator, so it counts only straight after something that opens a comment.
OPENS_ANYWHERE = r"\#{1,9}|//[/!]?|--|/\*\*?|;{1,9}|%{1,9}|<!--|\(\*|\{[-\#%]|\{/\*|<\#|--\[\["
OPENS_A_LINE = r"""[-*!'">/]{1,9}|[\#;%][!'|:=]|\.\.|::|⍝|<%[-\#]{1,2}|\{\{!-*|@\*|(?i:@?rem|dnl)"""
QUESTION = re.compile(
    rf"(?: (?:^|[\s;])(?:{OPENS_ANYWHERE}) | ^\s*(?:{OPENS_A_LINE}) | ^(?!\s) | ^(?=.*\?$) )"
    r"\s* \?\? \s* (?P<question>[^?=\s].*)",
    re.VERBOSE,
)
CLOSES = re.compile(r"""(\*/\}?|-->|\*[)@]|-*\}\}|[-#%]\}|-*[#%]>|\]\]|\"\"\"|''')$""")
MARKER = re.compile(r"\[\^(\d{1,6})\]")


def question_in(line: str) -> str | None:
    """The question in a comment such as `# ?? why is this retried`."""
    found = "??" in line and QUESTION.search(line[:LONGEST_LINE].rstrip())
    return (CLOSES.sub("", found["question"]).strip() or None) if found else None


def for_comment(params: types.CodeActionParams, line: str) -> list[types.Command]:
    """`line` is the first line of the range."""
    if not (question := question_in(line)):
        return []
    about = _about(params, line, widest_cursor=None)
    return [_action(f"Ask Claude: {question}", "ask", about, question=question)]


def for_code(
    params: types.CodeActionParams, line: str, last: Answer | None, has_history: bool
) -> list[types.Command]:
    # The cursor of Helix is a selection of one character, which may be the line's end.
    about = _about(params, line, widest_cursor=1)
    actions = [
        _action("Ask Claude to explain this code", "ask", about, question=EXPLAIN),
        _action("Find related code", "related", about),
    ]
    if has_history:
        actions.append(_action("Why is this here?", "ask", about | {"why": True}))
        actions.append(_action("Review my changes", "ask", {"review": True}))
    if last:
        stored = {"id": last.id, "conversation": last.conversation}
        actions.append(_action(f"Open the answer: {one_line(last.question, 80)}", "show", stored))
    return actions


def for_diagnostics(
    params: types.CodeActionParams, as_literals: bool
) -> list[types.Command | types.CodeAction]:
    """As quick fixes, which is all that an editor shows beside a problem. None is preferred."""
    actions: dict[str, types.Command | types.CodeAction] = {}
    for diagnostic in sorted(params.context.diagnostics, key=lambda each: each.severity or 1):
        what, message = problem(diagnostic.severity), diagnostic.message
        about = {"uri": params.text_document.uri, "range": diagnostic.range}
        title = f"Explain this {what}: {one_line(message, 60)}"
        ask = {"diagnostics": [diagnostic], "question": about_problem(what, message)}
        command = _action(title, "ask", about | ask)
        fix = types.CodeAction(command.title, QUICK_FIX, [diagnostic], command=command)
        actions.setdefault(title, fix if as_literals else command)
    return list(actions.values())[:MOST_DIAGNOSTICS]


def for_page(uri: str, page: Page, line: str) -> list[types.Command]:
    numbers = dict.fromkeys(map(int, MARKER.findall(line)))
    actions = [
        _action(f"Open {page.places[number].label}", "open", {"uri": uri, "number": number})
        for number in numbers
        if number in page.places
    ]
    if page.answer and (question := question_in(line)):
        about = {"conversation": page.answer.conversation}
        actions.append(_action(f"Ask Claude: {question}", "ask", about, question=question))
    return actions


def _about(params: types.CodeActionParams, line: str, widest_cursor: int | None) -> dict[str, Any]:
    """A selection within one line counts as a cursor, unless it is wider than `widest_cursor`."""
    start, end = params.range.start, params.range.end
    width = (end.character if end.line == start.line else len(line) + 1) - start.character
    in_one_line = end <= types.Position(line=start.line + 1, character=0)
    if in_one_line and (widest_cursor is None or width <= widest_cursor):
        end = start
    about = {"uri": params.text_document.uri, "range": types.Range(start=start, end=end)}
    return about | ({"diagnostics": marked} if (marked := params.context.diagnostics) else {})


def _action(title: str, command: str, about: dict[str, Any], **more: str) -> types.Command:
    arguments = [about | more | {"show": True}]
    return types.Command(title=plain(title), command=f"footnote.{command}", arguments=arguments)
