"""An answer and its parts, as front ends show them. Lines are 1-based and inclusive."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, field
from operator import add
from typing import Any, Literal

from footnote.base.wire import INTERNAL
from footnote.evidence.document import Passage
from footnote.evidence.origin import WORKSPACE, Lines, Origin
from footnote.languages.cells import Section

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
    sections: tuple[Section, ...] = field(default=(), repr=False, metadata=INTERNAL)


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
    sections: tuple[Section, ...] = field(default=(), repr=False, metadata=INTERNAL)


@dataclass(frozen=True)
class Usage:
    """`input_tokens` leaves out those read from the prompt cache or written to it."""

    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    # At list prices. None where they are not known.
    cost_usd: float | None = None

    @property
    def prompt_tokens(self) -> int:
        return self.input_tokens + self.cache_read_tokens + self.cache_write_tokens

    def __add__(self, other: "Usage") -> "Usage":
        counts = map(add, astuple(self)[:4], astuple(other)[:4])
        costs = [each.cost_usd for each in (self, other) if each != Usage()]
        return Usage(*counts, cost_usd=total_cost(costs) if costs else None)  # type: ignore[misc]

    @property
    def label(self) -> str:
        cached = f" ({self.cache_read_tokens:,} cached)" if self.cache_read_tokens else ""
        cost = "" if self.cost_usd is None else f", {dollars(self.cost_usd)}"
        return f"{self.prompt_tokens:,} tokens in{cached}, {self.output_tokens:,} out{cost}"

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
    # Of its conversation, up to and with this answer.
    total_cost_usd: float | None = None

    @property
    def total_label(self) -> str | None:
        """None where it would only repeat this answer's own price."""
        total = self.total_cost_usd
        is_more = total is not None and total != self.usage.cost_usd
        return f"{dollars(total)} for the conversation" if total and is_more else None

    @property
    def cost_label(self) -> str:
        return "; ".join(filter(None, (f"{self.model}: {self.usage.label}", self.total_label)))

    def shown(self) -> dict[str, str | None]:
        return {"totalLabel": self.total_label}


@dataclass(frozen=True)
class Event:
    """Progress of the answer `id`. The text events, joined, are its Markdown so far.

    A reference comes before the first text that holds its marker.
    """

    id: str
    kind: Literal["passages", "text", "reference", "step", "waiting"]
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


@dataclass(frozen=True)
class Preview:
    """The first request that a question would send."""

    request: dict[str, Any]
    # The same, for people to read.
    text: str
    passages: tuple[Passage, ...]
    notices: tuple[str, ...]
    # Estimated, as if nothing were cached, and with no answer.
    usage: Usage


def total_cost(costs: Sequence[float | None]) -> float | None:
    """None if any is unknown."""
    return None if None in costs else sum(filter(None, costs))


def dollars(amount: float) -> str:
    return (
        f"${amount:,.2f}" if amount >= 0.1 else f"${amount:.3f}" if amount >= 0.001 else "<$0.001"
    )
