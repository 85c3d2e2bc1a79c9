"""Where evidence comes from. An origin knows its label, how it opens, and whether it can change.

Origins are stored with answers, so a class keeps its name, and a new field needs a default.
"""

from typing import Any, ClassVar, Literal
from urllib.parse import parse_qs

import msgspec

from footnote.base.printable import line_range
from footnote.base.wire import to_json
from footnote.evidence.cells import InCell, in_cell, in_file
from footnote.git.permalinks import with_lines
from footnote.languages.cells import Section

COMMIT_SCHEME = "footnote-commit:"
# It counts as excluded while libraries are turned off.
LIBRARIES = "footnote-libraries:"
Part = Literal["message", "diff", "file"]


class _Origin(msgspec.Struct, frozen=True, tag_field="origin", tag=str.lower, rename="camel"):
    # Its `uri` is a file for the editor, a page for the browser, or a text that the server gives.
    opens: ClassVar[Literal["file", "web", "text"]] = "file"
    # Then its references follow their lines, and a follow-up checks them.
    can_change: ClassVar[bool] = True

    def name(self, path: str) -> str:
        """What Claude knows the text as."""
        return path

    def label(self, path: str, start: int, end: int) -> str:
        """What the user knows these lines as."""
        return f"{self.name(path)}:{line_range(start, end)}"

    def remark(self) -> str:
        """What Claude should know of the source."""
        return ""

    def link(self, uri: str, start: int, end: int) -> str:
        """The `uri` of some of a passage's lines."""
        return uri

    def web_link(self, uri: str, start: int, end: int) -> str | None:
        """Where other people can see these lines."""
        return uri if self.opens == "web" else None

    def files(self, uri: str) -> list[str]:
        """The URIs whose exclusion keeps this text from being sent again."""
        return [uri] if self.opens == "file" else []


class Workspace(_Origin, frozen=True):
    """A file or a buffer."""

    # The name of its workspace folder, where there are several.
    root: str | None = None

    def name(self, path: str) -> str:
        return f"{self.root}/{path}" if self.root else path


class Team(_Origin, frozen=True):
    """A published repository. The `uri` is a permalink."""

    opens = "web"
    can_change = False

    repository: str
    commit: str

    def name(self, path: str) -> str:
        return f"{self.repository}/{path}"

    def label(self, path: str, start: int, end: int) -> str:
        return f"{self.repository}@{self.commit[:7]}/{path}:{line_range(start, end)}"

    def remark(self) -> str:
        return f"{self.repository} is a published repository"

    def link(self, uri: str, start: int, end: int) -> str:
        return with_lines(uri, start, end)


class Change(Workspace, frozen=True):
    """Lines of a file that are among the changes that were asked about."""


class Commit(_Origin, frozen=True):
    """A commit's message, its diff of one file, or a file as it was then."""

    opens = "text"
    can_change = False

    commit: str
    subject: str
    author: str
    date: str
    part: Part = "message"
    # The diff is of all the commits since this one.
    base: str | None = None
    permalink: str | None = None

    def name(self, path: str) -> str:
        return f"{path}@{self._hashes(12)}" if path else f"commit {self._hashes(12)}"

    def label(self, path: str, start: int, end: int) -> str:
        about = "" if self.base else f" {self.subject} ({self.author}, {self.date})"
        if self.part == "file":
            return f"{path}:{line_range(start, end)} as of {self._hashes(7)}{about}"
        return f"{self._hashes(7)}{about}" + f", in {path}" * bool(path)

    def remark(self) -> str:
        by = f"by {self.author} on {self.date}"
        if self.part == "diff":
            return "a diff, whose lines are not the file's" + f"; {by}" * (not self.base)
        return f"its message, {by}" if self.part == "message" else "the file as it was then"

    def web_link(self, uri: str, start: int, end: int) -> str | None:
        link = self.permalink
        return with_lines(link, start, end) if link and self.part == "file" else link

    def files(self, uri: str) -> list[str]:
        """Its own `uri` is excluded while history is turned off."""
        return [uri, *parse_qs(uri.partition("?")[2]).get("file", ())]

    def _hashes(self, length: int) -> str:
        return "..".join(id[:length] for id in (self.base, self.commit) if id)


class Attachment(_Origin, frozen=True):
    """Text that came with a question. Its path is its name."""

    opens = "text"
    can_change = False

    # The URIs of the files whose diffs or lines it holds.
    holds: tuple[str, ...] = ()

    def remark(self) -> str:
        return "attached"

    def files(self, uri: str) -> list[str]:
        return list(self.holds)


class Dependency(_Origin, frozen=True):
    """Source of an installed library. Its path starts with the name that it is imported by."""

    # Its name and version.
    package: str

    def name(self, path: str) -> str:
        name, _, version = self.package.partition(" ")
        return f"{name}@{version}/{path.removeprefix(f'{name}/')}" if version else path

    def label(self, path: str, start: int, end: int) -> str:
        return f"{path}:{line_range(start, end)} ({self.package})"

    def remark(self) -> str:
        return "an installed library"

    def files(self, uri: str) -> list[str]:
        return [uri, LIBRARIES]


Origin = Attachment | Workspace | Team | Change | Commit | Dependency
WORKSPACE = Workspace()
_UNSET = dict.fromkeys(("repository", "commit", "package", "cell"))


class Lines:
    """What passages, references and anchors share. Lines are 1-based and inclusive."""

    uri: str
    path: str
    start_line: int
    end_line: int
    origin: Origin
    # In a notebook, the cells that hold them. The lines are then those of its cell text.
    sections: tuple[Section, ...] = ()

    @property
    def name(self) -> str:
        return self.origin.name(self.path)

    @property
    def label(self) -> str:
        return self.label_as(self.path)

    def label_as(self, path: str) -> str:
        label = self.origin.label(path, *self.opened_lines)
        if not (cell := self.cell):
            return label
        if self.origin.opens != "text" and not in_file(
            self.sections, self.start_line, self.end_line
        ):
            label = label.rpartition(":")[0]
        return f"{label} ({cell.label})"

    @property
    def cell(self) -> InCell | None:
        return in_cell(self.sections, self.start_line, self.end_line) if self.sections else None

    @property
    def opened_lines(self) -> tuple[int, int]:
        """In what a click opens, which for a notebook is its JSON."""
        own = self.start_line, self.end_line
        return (
            self.sections and self.origin.opens == "file" and in_file(self.sections, *own)
        ) or own

    @property
    def web_link(self) -> str | None:
        return self.origin.web_link(self.uri, self.start_line, self.end_line)

    def shown(self) -> dict[str, Any]:
        fields: dict[str, Any] = msgspec.to_builtins(self.origin)
        fields.pop("holds", None)
        if self.sections:
            fields["startLine"], fields["endLine"] = self.opened_lines
            fields["cell"] = to_json(self.cell)
        return _UNSET | fields | {"label": self.label, "opens": self.origin.opens}
