"""Showing an answer as it streams: as JSON, as plain text, or rendered in a terminal."""

import sys
import textwrap

from footnote.base.markdown import plain_text
from footnote.cli import output
from footnote.cli.session import Session
from footnote.engine import Answer, Event, Reference

# Where Claude was not asked, the code of this many passages is shown, and the rest are listed.
PASSAGES_SHOWN = 5
PASSAGE_LINES = 14
STATES = {"current": "", "moved": "", "changed": "changed since this answer"}


class View:
    """Shows nothing until the end, and then JSON."""

    def __init__(self, session: Session) -> None:
        self._session = session

    def question(self, answer: Answer) -> None:
        """Show what a stored answer replies to."""

    def start(self) -> None:
        """The question is on its way."""

    def take(self, event: Event) -> None:
        """More of the answer has arrived."""
        if event.kind == "waiting" and event.text:
            output.tell(event.text)

    def close(self) -> None:
        """Nothing more will arrive."""

    def finish(self, answer: Answer) -> None:
        """Show all that has not been shown yet."""
        output.say_json(answer)

    def _asked(self, answer: Answer) -> str:
        about = f", about {self._session.label(answer.anchor)}" if answer.anchor else ""
        return f"Asked {output.local_time(answer.created_at)}{about}"


class PlainView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._markdown, self._written = "", 0

    def question(self, answer: Answer) -> None:
        output.say(textwrap.indent(f"{answer.question}\n({self._asked(answer)})", "> ") + "\n")

    def take(self, event: Event) -> None:
        if event.kind == "waiting":
            super().take(event)
        elif event.text:
            self._markdown += event.text
            self._write(self._markdown)
            sys.stdout.flush()

    def finish(self, answer: Answer) -> None:
        self._write(body(answer))
        output.say("\n" * bool(answer.references))
        for reference in answer.references:
            note = f" ({about})" if (about := remark(answer, reference)) else ""
            link = f" {reference.web_link}" if reference.web_link else ""
            output.say(f"[{reference.number}] {self._session.label(reference)}{note}{link}")
            if not answer.model and reference.number <= PASSAGES_SHOWN:
                output.say(textwrap.indent(reference.text, "    ") + "\n")
        if answer.model:
            output.say(f"\n{answer.cost_label}")

    def _write(self, markdown: str) -> None:
        text = plain_text(markdown)
        output.say(text[self._written :], end="")
        self._written = len(text)


def body(answer: Answer) -> str:
    """Where Claude was not asked, the list of passages would only repeat the references."""
    is_list = answer.references and not answer.model
    return answer.markdown.partition("\n\n")[0] if is_list else answer.markdown


def remark(answer: Answer, reference: Reference) -> str:
    symbol = None if answer.model else answer.passages[reference.number - 1].symbol
    return ", ".join(filter(None, (symbol, STATES[reference.state])))
