"""The read-only tools that Claude and MCP clients call. Each class's docstring is shown to them."""

import inspect
from collections.abc import Awaitable, Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
from msgspec import Meta

from footnote.base.errors import FootnoteError
from footnote.base.settings import Settings

if TYPE_CHECKING:
    from footnote.context.libraries.tools import Reach
    from footnote.context.retriever import DocumentRetriever
    from footnote.evidence.found import Found

Words = Annotated[str, Meta(pattern=r"\S")]
Line = Annotated[int, Meta(ge=1)]
Paths = Annotated[
    tuple[str, ...], Meta(description="Only these folders, files or globs, such as `src/**/*.py`.")
]
OnlyFiles = Annotated[
    bool, Meta(description="List only the files, each with its number of matching lines.")
]


class Tool(msgspec.Struct, frozen=True):
    def run(self, retriever: "DocumentRetriever", paths: Sequence[str]) -> "Found":
        """`paths` are the question's, which apply to a call that gives none of its own."""
        raise NotImplementedError

    def summary(self) -> str:
        raise NotImplementedError


class Search(Tool, frozen=True):
    """Find code and docs by meaning and keywords, best first. Use it when you don't know the
    exact name."""

    query: Annotated[Words, Meta(description="What the code does, in words or identifiers.")]
    paths: Paths = ()
    limit: Annotated[int, Meta(ge=1, le=30, description="How many passages to return.")] = 8

    def run(self, retriever: "DocumentRetriever", paths: Sequence[str]) -> "Found":
        paths = self.paths or paths
        return retriever.looked_in(
            paths, retriever.search(self.query, self.limit, paths, not paths)
        )

    def summary(self) -> str:
        return f'Search for "{self.query}"'


class Grep(Tool, frozen=True):
    """Find the lines of the workspace that match a regular expression, with the lines around
    them and their total. Use it for exact text, such as an error message or a setting's name."""

    pattern: Annotated[str, Meta(min_length=1, description="In Python's syntax.")]
    paths: Paths = ()
    ignore_case: bool = False
    only_files: OnlyFiles = False

    def run(self, retriever: "DocumentRetriever", paths: Sequence[str]) -> "Found":
        paths = self.paths or paths
        return _reach(retriever).grep(self.pattern, paths, self.ignore_case, self.only_files)

    def summary(self) -> str:
        return f"Grep for {self.pattern}"


class Read(Tool, frozen=True):
    """Read a file, or some of its lines. A long file is cut short, so give lines to read on."""

    path: Annotated[Words, Meta(description="Relative to the workspace, as results give it.")]
    start_line: Annotated[Line | None, Meta(description="Counted from 1.")] = None
    end_line: Annotated[Line | None, Meta(description="Inclusive.")] = None
    repository: Annotated[
        str | None, Meta(description="Only for a file of a published repository: its name.")
    ] = None

    def run(self, retriever: "DocumentRetriever", paths: Sequence[str]) -> "Found":
        if self.repository:
            return retriever.read(self.path, self.start_line, self.end_line, self.repository)
        return _reach(retriever).read(self.path, self.start_line, self.end_line)

    def summary(self) -> str:
        lines = f":{self.start_line or 1}-{self.end_line or ''}".removesuffix(":1-")
        return f"Read {self.path}{lines}" + (f" in {self.repository}" if self.repository else "")


class Definition(Tool, frozen=True):
    """Show where a function, method, type, constant or macro is defined, with its body."""

    name: Annotated[Words, Meta(description="Such as `retry` or `Client.send`.")]
    path: Annotated[
        str | None, Meta(description="A file that uses the name, to choose among namesakes.")
    ] = None

    def run(self, retriever: "DocumentRetriever", paths: Sequence[str]) -> "Found":
        return _reach(retriever).definition(self.name, self.path)

    def summary(self) -> str:
        return f"Find the definition of {self.name}"


class References(Tool, frozen=True):
    """Show the places that use a name, such as a function's callers, and their total. It
    matches by name, so the uses of a namesake can be among them."""

    name: Annotated[Words, Meta(description="An identifier, such as `retry`.")]
    paths: Paths = ()
    only_files: OnlyFiles = False

    def run(self, retriever: "DocumentRetriever", paths: Sequence[str]) -> "Found":
        paths = self.paths or paths
        return retriever.looked_in(paths, retriever.references(self.name, paths, self.only_files))

    def summary(self) -> str:
        return f"Find references to {self.name}"


class Files(Tool, frozen=True):
    """List a folder as a tree, or the files that a glob matches, with their sizes. It also names
    the files that exist but are withheld or skipped, which no other tool searches."""

    pattern: Annotated[
        str | None, Meta(description="A folder, or a glob such as `*.tf`. Else the workspace.")
    ] = None

    def run(self, retriever: "DocumentRetriever", paths: Sequence[str]) -> "Found":
        return _reach(retriever).files([self.pattern] if self.pattern else paths)

    def summary(self) -> str:
        return f"List {self.pattern or 'the files'}"


class History(Tool, frozen=True):
    """Find commits, with their messages: by meaning, those of a file or of some of its lines, or
    those that added or removed some text. Use it for why code is as it is, for when it changed,
    and for code that has been deleted. With no arguments, it gives the latest."""

    query: Annotated[Words | None, Meta(description="What the commit did, in words.")] = None
    path: Annotated[Words | None, Meta(description="A file or folder, which may be gone.")] = None
    start_line: Annotated[
        Line | None, Meta(description="With `path`: the commits that wrote these lines.")
    ] = None
    end_line: Annotated[Line | None, Meta(description="Inclusive.")] = None
    text: Annotated[
        Annotated[str, Meta(pattern=r"^[^\x00]*$", max_length=1000)] | None,
        Meta(description="Exact code that came or went. The diff around it is shown."),
    ] = None

    def run(self, retriever: "DocumentRetriever", paths: Sequence[str]) -> "Found":
        from footnote.context.history.lookups import history

        first = self.start_line or self.end_line
        lines = (first, self.end_line or first) if first else None
        return history(retriever.sources, self.query, self.path, lines, self.text)

    def summary(self) -> str:
        lines = f":{self.start_line}-{self.end_line or ''}".rstrip("-") if self.start_line else ""
        about = "".join(f' for "{words}"' for words in (self.query, self.text) if words)
        return "Search the history" + f" of {self.path}{lines}" * bool(self.path) + about


class Diff(Tool, frozen=True):
    """Show what a commit or a range changed. With no revision, show all that has changed since
    this branch left the default branch, whether or not it is committed or saved."""

    revision: Annotated[
        str | None, Meta(description="A hash, a branch or a tag, or a range such as `v1..v2`.")
    ] = None
    paths: Paths = ()

    def run(self, retriever: "DocumentRetriever", paths: Sequence[str]) -> "Found":
        from footnote.context.history.lookups import diff

        return diff(retriever.sources, self.revision, self.paths or paths)

    def summary(self) -> str:
        where = f" in {', '.join(self.paths)}" if self.paths else ""
        return f"Show {self.revision or 'the changes'}{where}"


def _reach(retriever: "DocumentRetriever") -> "Reach":
    from footnote.context.libraries.tools import Reach

    return Reach(retriever)


_IN_LIBRARIES: dict[type[Tool], str] = {
    Grep: " To search an installed library, give its name in `paths`, as in `urllib3` or "
    "`express/lib`.",
    Read: " It also reads an installed library: give the path that a result or a stack trace "
    "gives, or one that starts with the library's name, as in `urllib3/util/retry.py`.",
    Definition: " It reaches installed libraries too: qualify the name, as in `urllib3.Retry`, or "
    "give the library's name as `path`.",
    Files: " Give an installed library's name to list its source.",
}
TOOLS = {
    tool.__name__.lower(): tool
    for tool in (Search, Grep, Read, Definition, References, Files, History, Diff)
}
# From a tool's name and arguments to its result.
RunTool = Callable[[str, object], Awaitable["Found"]]


@cache
def definitions(settings: Settings) -> list[dict[str, Any]]:
    """Each tool's `name`, `description` and `input_schema`."""
    _, schemas = msgspec.json.schema_components(list(TOOLS.values()))
    if not settings.team_url:
        del schemas["Read"]["properties"]["repository"]
    return [
        {
            "name": name,
            "description": " ".join((inspect.getdoc(tool) or "").split())
            + _IN_LIBRARIES.get(tool, "") * settings.dependencies,
            "input_schema": {
                key: schemas[tool.__name__][key] for key in ("type", "properties", "required")
            },
        }
        for name, tool in TOOLS.items()
        if settings.git_history or tool not in (History, Diff)
    ]


def summary(name: str, arguments: object) -> str:
    """A line for the user, also of a call that is not valid."""
    try:
        return parse_call(name, arguments).summary()
    except FootnoteError:
        return f"Call {name}"


def parse_call(name: str, arguments: object) -> Tool:
    if name not in TOOLS:
        raise FootnoteError(f"There is no tool named {name}. Use one of: {', '.join(TOOLS)}.")
    try:
        return msgspec.convert(arguments, TOOLS[name], strict=False)
    except msgspec.ValidationError as error:
        raise FootnoteError(f"The arguments of {name} are not valid: {error}.") from None
