"""Code actions, which give editors with no plugin a way to ask."""

import re
from typing import Any

from lsprotocol import types

from footnote.lsp.arguments import EXPLAIN
from footnote.lsp.messages import plain
from footnote.lsp.pages import Page
from footnote.lsp.render import label

LONGEST_LINE = 2000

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


def for_code(params: types.CodeActionParams, line: str) -> list[types.Command]:
    """`line` is the first line of the range."""
    about = {"uri": params.text_document.uri, "range": params.range}
    start, end = params.range.start, params.range.end
    if start.line == end.line and end.character - start.character <= 1:
        # The cursor of Helix and Kakoune is a selection of one character.
        about["range"] = types.Range(start=start, end=start)
    actions = []
    if question := question_in(line):
        is_cursor = end <= types.Position(line=start.line + 1, character=0)
        around = {"range": types.Range(start=start, end=start)} if is_cursor else {}
        actions.append(_action(f"Ask Claude: {question}", "ask", about | around, question=question))
    # Offering these unasked would put a light bulb on every line.
    if params.context.trigger_kind != types.CodeActionTriggerKind.Automatic:
        actions.append(_action("Ask Claude to explain this code", "ask", about, question=EXPLAIN))
        actions.append(_action("Find related code", "related", about))
    return actions


def for_page(uri: str, page: Page, line: str) -> list[types.Command]:
    numbers = dict.fromkeys(map(int, MARKER.findall(line)))
    actions = [
        _action(f"Open {label(page.places[number])}", "open", {"uri": uri, "number": number})
        for number in numbers
        if number in page.places
    ]
    if page.answer and (question := question_in(line)):
        about = {"conversation": page.answer.conversation}
        actions.append(_action(f"Ask Claude: {question}", "ask", about, question=question))
    return actions


def _action(title: str, command: str, about: dict[str, Any], **more: str) -> types.Command:
    arguments = [about | more | {"show": True}]
    return types.Command(title=plain(title), command=f"footnote.{command}", arguments=arguments)
