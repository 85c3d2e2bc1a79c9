"""Where evidence comes from. An origin knows its label, how it opens, and whether it can change.

Origins are stored with answers, so a class keeps its name, and a new field needs a default.
"""

from typing import Any, ClassVar, Literal

import msgspec

from footnote.base.printable import line_range
from footnote.git.permalinks import with_lines


class _Origin(msgspec.Struct, frozen=True, tag_field="origin", tag=str.lower, rename="camel"):
    # Whether its `uri` is a file for the editor, or a page for the browser.
    opens: ClassVar[Literal["file", "web"]] = "file"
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

    def file(self, uri: str) -> str | None:
        """The local file whose exclusion keeps this text from being sent again."""
        return uri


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

    def file(self, uri: str) -> None:
        return None


Origin = Workspace | Team
WORKSPACE = Workspace()
_UNSET = dict.fromkeys(("repository", "commit", "package"))


class Lines:
    """What passages, references and anchors share. Lines are 1-based and inclusive."""

    uri: str
    path: str
    start_line: int
    end_line: int
    origin: Origin

    @property
    def name(self) -> str:
        return self.origin.name(self.path)

    @property
    def label(self) -> str:
        return self.origin.label(self.path, self.start_line, self.end_line)

    def shown(self) -> dict[str, Any]:
        fields: dict[str, Any] = msgspec.to_builtins(self.origin)
        return _UNSET | fields | {"label": self.label, "opens": self.origin.opens}
