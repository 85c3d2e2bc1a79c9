"""What each command takes. Unknown fields are ignored, as everywhere in LSP."""

from typing import Annotated, TypeVar

import msgspec
from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from footnote.base.errors import FootnoteError
from footnote.base.printable import one_line
from footnote.engine import REVIEW, WHY, Attached, Diagnostic, Place, Question

Index = Annotated[int, msgspec.Meta(ge=0, le=2**32)]
Count = Annotated[int, msgspec.Meta(ge=1, le=2**32)]
Name = Annotated[str, msgspec.Meta(min_length=1)]
Arguments = TypeVar("Arguments", bound=msgspec.Struct)

EXPLAIN = "Explain this code: what it does, why, and how it is used."
SEVERITIES = {2: "warning", 3: "note", 4: "hint"}


def problem(severity: int | None) -> str:
    return SEVERITIES.get(severity or 1, "error")


def about_problem(what: str, message: str) -> str:
    return f"Explain this {what}, and how to fix it: {one_line(message, 300)}"


class Position(msgspec.Struct, order=True):
    line: Index
    character: Index


class Range(msgspec.Struct):
    start: Position
    end: Position


class Code(msgspec.Struct, kw_only=True):
    uri: Name | None = None
    range: Range | None = None
    show: bool | None = None

    def place(self) -> Place | None:
        if self.uri is None:
            if self.range:
                raise FootnoteError("A range needs the uri of its file.")
            return None
        if not self.range:
            return Place(self.uri)
        start, end = self.range.start, self.range.end
        if end < start:
            raise FootnoteError("The range ends before it starts.")
        stops_short = end.character == 0 and end.line > start.line
        return Place(self.uri, start.line + 1, end.line + (not stops_short), start == end)


class Related(Code, kw_only=True):
    uri: Name


class Attachment(msgspec.Struct):
    text: str
    name: str = ""


class Location(msgspec.Struct):
    uri: Name
    range: Range


class RelatedInformation(msgspec.Struct):
    location: Location
    message: str

    def read(self) -> Diagnostic:
        start = self.location.range.start
        return Diagnostic(
            self.location.uri, start.line + 1, start.character + 1, "note", self.message
        )


class Marked(msgspec.Struct, rename="camel"):
    """LSP's `Diagnostic`."""

    range: Range
    message: str
    severity: int | None = None
    source: str | None = None
    code: int | str | None = None
    related_information: list[RelatedInformation] | None = None

    def read(self, uri: str | None) -> Diagnostic:
        start, source = self.range.start, f"{self.source or ''} {self.code or ''}".strip()
        related = [each.read() for each in self.related_information or ()]
        where = uri, start.line + 1, start.character + 1
        return Diagnostic(*where, problem(self.severity), self.message, source, related)


class Ask(Code, kw_only=True):
    question: str | None = None
    explain: bool | None = None
    why: bool | None = None
    review: bool | None = None
    diff: bool | str | None = None
    places: list[Related] | None = None
    attachments: list[Attachment] | None = None
    diagnostics: list[Marked] | None = None
    paths: list[str] | None = None
    conversation: Name | None = None
    id: Name | None = None
    model: str | None = None

    def __post_init__(self) -> None:
        if self.question is None and not (
            self.explain or self.why or self.review or self.diagnostics
        ):
            raise ValueError("Object missing required field `question`")

    def asked(self) -> Question:
        worded = WHY if self.why else REVIEW if self.review else EXPLAIN if self.explain else ""
        has_diff = self.diff or self.review
        places = [place for code in (self, *(self.places or ())) if (place := code.place())]
        marked = [each.read(places[0].uri if places else None) for each in self.diagnostics or ()]
        if marked and not worded:
            worded = about_problem(marked[0].severity, marked[0].message)
        return Question(
            self.question or worded,
            places[0] if places else None,
            self.paths or (),
            self.conversation,
            diff=self.diff if isinstance(self.diff, str) else "" if has_diff else None,
            why=bool(self.why),
            more_places=places[1:],
            attachments=[Attached(each.name, each.text) for each in self.attachments or ()],
            diagnostics=marked,
            model=self.model,
        )


class Search(msgspec.Struct):
    query: str
    limit: Count | None = None
    paths: list[str] | None = None
    team: bool | None = None


class Files(msgspec.Struct):
    query: str = ""
    limit: Count = 20


class Locate(msgspec.Struct, rename="camel"):
    uri: Name
    start_line: Count
    text: str


class History(msgspec.Struct):
    conversation: Name | None = None
    uri: Name | None = None
    line: Count = 1
    all: bool | None = None


class Show(msgspec.Struct):
    id: Name


class Text(msgspec.Struct):
    uri: Name
    id: Name | None = None


class Markdown(msgspec.Struct):
    id: Name | None = None
    conversation: Name | None = None


class Open(msgspec.Struct):
    uri: Name
    number: Count


class DeleteConversation(msgspec.Struct):
    conversation: Name


class Status(msgspec.Struct):
    wait: bool | None = None
    uri: Name | None = None


class Consent(msgspec.Struct):
    allow: bool | None = None
    uri: Name | None = None


def parse(params: types.ExecuteCommandParams, kind: type[Arguments]) -> Arguments:
    argument, *others = params.arguments or [None]
    if others:
        raise JsonRpcInvalidParams(f"{params.command} takes one object.")
    try:
        # Lua and Emacs Lisp write an empty object as [] or null.
        return msgspec.convert({} if argument in (None, []) else argument, kind)
    except msgspec.ValidationError as error:
        raise JsonRpcInvalidParams(f"Bad argument for {params.command}: {error}.") from None
