"""An answer and its parts, as front ends show them. Lines are 1-based and inclusive."""

from dataclasses import dataclass, field
from typing import Literal

from footnote.base.wire import INTERNAL
from footnote.evidence.document import Passage
from footnote.evidence.origin import WORKSPACE, Lines, Origin

# "moved": the same code, now at these lines. "changed": edited or gone, so the lines are a guess.
State = Literal["current", "moved", "changed"]
AnswerStatus = Literal["complete", "partial", "refused", "cancelled"]


@dataclass(frozen=True)
class Reference(Lines):
    """What the marker `[^number]` stands for. `text` is always the code that was cited."""

    number: int
    uri: str
    path: str
    start_line: int
    end_line: int
    text: str
    state: State = "current"
    origin: Origin = field(default=WORKSPACE, metadata=INTERNAL)
    # Nothing at these lines is known to be that code, even in an edited form.
    gone: bool = False


@dataclass(frozen=True)
class Anchor(Lines):
    """The code that was asked about."""

    uri: str
    path: str
    start_line: int
    end_line: int
    state: State = "current"
    origin: Origin = field(default=WORKSPACE, metadata=INTERNAL)
    gone: bool = False


@dataclass(frozen=True)
class Usage:
    """`input_tokens` leaves out those read from the prompt cache or written to it."""

    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0

    @property
    def label(self) -> str:
        read = self.input_tokens + self.cache_read_tokens + self.cache_write_tokens
        cached = f" ({self.cache_read_tokens:,} cached)" if self.cache_read_tokens else ""
        return f"{read:,} tokens in{cached}, {self.output_tokens:,} out"

    def shown(self) -> dict[str, str]:
        return {"label": self.label}


@dataclass(frozen=True)
class Step:
    """One use of a tool. `summary` is a line of plain text, such as "Read app.py:10-40"."""

    tool: str
    summary: str
    failed: bool = False
    # Why it failed, or what its result left out.
    notices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Answer:
    id: str
    conversation: str
    question: str
    status: AnswerStatus
    # Holds markers such as `[^3]`, and no footnote definitions.
    markdown: str
    references: tuple[Reference, ...] = ()
    # Those sent with the question, then those that tools returned.
    passages: tuple[Passage, ...] = ()
    steps: tuple[Step, ...] = ()
    notices: tuple[str, ...] = ()
    # Why the answer is partial or refused, and what to do.
    error: str | None = None
    # None where Claude was not asked.
    model: str | None = None
    usage: Usage = field(default_factory=Usage)
    # ISO 8601, in UTC.
    created_at: str = ""
    anchor: Anchor | None = None


@dataclass(frozen=True)
class Event:
    """Progress of the answer `id`. The text events, joined, are its Markdown so far.

    A reference comes before the first text that holds its marker.
    """

    id: str
    kind: Literal["passages", "text", "reference", "step"]
    conversation: str
    text: str | None = None
    reference: Reference | None = None
    step: Step | None = None
    passages: tuple[Passage, ...] | None = None


@dataclass(frozen=True)
class Conversation:
    id: str
    # Its first question.
    title: str
    updated_at: str
    answer_count: int
    # The code that the first question was about, such as "storage.py:57".
    about: str | None = None
    # The URIs of the workspace folders that its latest question was asked in.
    folders: tuple[str, ...] = ()
