"""An answer in the making, which reports each part as it arrives."""

from collections.abc import Callable, Sequence
from typing import Any

from footnote.answers.markdown import MarkdownWriter
from footnote.answers.model import Event, Step, Usage
from footnote.answers.prompt import Source
from footnote.answers.references import ReferenceBuilder
from footnote.evidence.document import Passage

OnEvent = Callable[[Event], None]


class Draft:
    def __init__(
        self, id: str, conversation: str, sources: Sequence[Source], on_event: OnEvent | None
    ) -> None:
        self.id, self.conversation, self._on_event = id, conversation, on_event
        self.markdown = ""
        self.passages: list[Passage] = []
        self.steps: list[Step] = []
        self.notices: list[str] = []
        self.usage = Usage()
        # The model that replied, if it is not Claude.
        self.other_model: str | None = None
        self.builder = ReferenceBuilder(sources, lambda new: self._tell("reference", reference=new))
        self._writer = MarkdownWriter(self._link)
        self._needs_gap = False

    def write(self, text: str) -> None:
        if self._needs_gap and text.strip():
            text, self._needs_gap = "\n\n" + text, False
        self._writer.write(text)
        self.add_markdown(self._writer.take())

    def mark(self, number: int) -> None:
        self._writer.mark(number)
        self.add_markdown(self._writer.take())

    def end_paragraph(self) -> None:
        self._writer.end()
        self.add_markdown(self._writer.take())
        self._needs_gap = bool(self.markdown)

    def add_markdown(self, markdown: str) -> None:
        """For Markdown that is safe already."""
        if markdown:
            self.markdown += markdown
            self._tell("text", text=markdown)

    def add_passages(self, passages: Sequence[Passage]) -> None:
        self.passages += passages
        self._tell("passages", passages=tuple(passages))

    def add_step(self, step: Step, passages: Sequence[Passage]) -> None:
        self.steps.append(step)
        self.passages += passages
        self._tell("step", step=step, passages=tuple(passages))

    def wait(self, text: str) -> None:
        self._tell("waiting", text=text)

    def add_usage(self, usage: Usage) -> None:
        self.usage = self.usage + usage

    def _link(self, before: str, start: int, end: int) -> int | None:
        reference = self.builder.mention(before, start, end)
        return reference.number if reference else None

    def _tell(self, kind: Any, **content: Any) -> None:
        if self._on_event:
            self._on_event(Event(self.id, kind, self.conversation, **content))
