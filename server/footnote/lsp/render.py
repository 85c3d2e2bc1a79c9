"""Answers and passages as Markdown, for hovers and for editors with no plugin."""

import json
import re
from collections.abc import Callable, Sequence
from urllib.parse import quote

from footnote.base.markdown import (
    backticks,
    code_span,
    escape,
    opening,
    replace_markers,
    without_escapes,
)
from footnote.base.printable import one_line, printable
from footnote.engine import Answer, Passage, Reference, language_of

HOVER_CHARACTERS = 1200
HOVER_QUESTION_CHARACTERS = 200
HOVER_REFERENCES = 12

STATES = {"current": "", "moved": "", "changed": " (changed since this answer)"}


def hover(answer: Answer, *, links: bool | str) -> str:
    """`links` may be the id of a command of the editor's, which each link then runs."""
    by_number = {reference.number: reference for reference in answer.references}

    def linked(text: str, number: int) -> str:
        if isinstance(links, str):
            return _command_link(text, links, answer, number=number)
        return _link(text, by_number[number])

    def marker(number: int) -> str:
        # Neovim hides one pair of brackets, as it would for a link.
        return " " + linked(f"[{number}]", number) if links else f" [[{number}]]"

    def row(reference: Reference) -> str:
        label, number = reference.label, reference.number
        place = linked(escape(label), number) if links else code_span(one_line(label, 500))
        return f"-{marker(number)} {place}{STATES[reference.state]}"

    def literal(text: str) -> str:
        # Neovim would show the backslashes.
        return escape(text) if links or escape(text) == text else code_span(one_line(text, 2000))

    body = opening(answer.markdown, HOVER_CHARACTERS)
    rows = [row(reference) for reference in answer.references[:HOVER_REFERENCES]]
    if more := answer.references[HOVER_REFERENCES:]:
        rows.append(f"- and {len(more)} more")
    is_stale = answer.anchor and answer.anchor.state == "changed"
    return _paragraphs(
        f"**Footnote: {literal(one_line(answer.question, HOVER_QUESTION_CHARACTERS))}**",
        "*This code has changed since the answer was written.*" if is_stale else "",
        _outcome(answer, literal),
        replace_markers(body if links else without_escapes(body), marker),
        "\n".join(rows),
        _command_link("Open the conversation", links, answer) if isinstance(links, str) else "",
    )


def answer_page(answer: Answer) -> str:
    footnotes = [
        f"[^{r.number}]: {_location(r)}{STATES[r.state]}\n\n{_code(r)}" for r in answer.references
    ]
    cost = f"{answer.cost_label}."
    return _page(
        answer.question,
        answer.markdown,
        _outcome(answer),
        *map(escape, answer.notices),
        "## References" if footnotes else "",
        *footnotes,
        footer=[
            escape(cost) if answer.model else "Claude was not asked.",
            "To open a reference, run a code action on a line that names it.",
            "To follow up, type `?? your question` on a new line and run a code action there.",
        ],
    )


def related_page(title: str, passages: Sequence[Passage], notices: Sequence[str]) -> str:
    entries = [
        _paragraphs(f"[^{number}]: {_location(p)} {escape(p.reason)}".strip(), _code(p))
        for number, p in enumerate(passages, 1)
    ]
    return _page(
        title,
        *map(escape, notices),
        *entries or ["Nothing related was found."],
        footer=[
            "Found in the local index.",
            "Claude was not asked.",
            "To open a passage, run a code action on the line that names it.",
        ],
    )


def text_page(title: str, name: str, text: str) -> tuple[str, int]:
    """The page, and how many of its lines come before the text."""
    fence = backticks(text, 3)
    opener = fence + ("diff" if name.endswith(".diff") else language_of(name).name)
    footer = [
        "This is a read-only copy.",
        "Credentials are masked.",
        "Changing it changes nothing.",
    ]
    page = _page(title, f"{opener}\n{printable(text)}\n{fence}", footer=footer)
    return page, page.split("\n").index(opener) + 1


def _page(title: str, *paragraphs: str, footer: list[str]) -> str:
    """Vim reads modelines in the first and last five lines, so those hold no answer or code."""
    head = f"# {escape(one_line(title, 2000))}\n\n---\n\n\n"
    page = head + _paragraphs(*paragraphs, "---", "\n".join(footer)) + "\n"
    # Emacs reads such a list anywhere after the last form feed.
    return page + "\f\n" if "local variables:" in page.lower() else page


def _paragraphs(*paragraphs: str) -> str:
    return "\n\n".join(paragraph.strip("\n") for paragraph in paragraphs if paragraph)


def _outcome(answer: Answer, literal: Callable[[str], str] = escape) -> str:
    if answer.status == "complete":
        return ""
    return f"*This answer is {answer.status}.* {literal(answer.error or '')}".strip()


def _location(place: Reference | Passage) -> str:
    return _link(escape(place.label), place)


def _command_link(text: str, command: str, answer: Answer, **more: int) -> str:
    argument = {"conversation": answer.conversation, "id": answer.id, **more}
    query = quote(json.dumps([argument]), safe="")
    return f'[{text}](command:{quote(command)}?{query} "Open")'


def _link(text: str, place: Reference | Passage) -> str:
    uri = place.web_link or place.uri
    if not uri.startswith(("file:", "https:", "http:")):
        return text
    lines = "#L{}-L{}".format(*place.opened_lines) if place.origin.opens == "file" else ""
    target = re.sub(r"[\x00-\x20()<>\\]", lambda found: f"%{ord(found[0]):02X}", uri)
    return f"[{text}]({target}{lines})"


def _code(place: Reference | Passage) -> str:
    fence = backticks(place.text, 3)
    language = place.cell.language if place.cell else language_of(place.path).name
    return f"{fence}{language}\n{printable(place.text)}\n{fence}"
