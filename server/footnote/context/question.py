"""A question, and all that it carries."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from footnote.base.errors import FootnoteError
from footnote.base.text import Guessed
from footnote.context.place import Place

# A longer question is attached, and a longer query is cut to its gist.
LONGEST_QUERY = 20_000
MOST_BYTES = 10_000_000
MOST_CARRIED = 50
TOO_LARGE = "The text is too large: a question and its attachments can hold 10 MB. Send less of it."
WHY = "Why is this here?"
REVIEW = "Review my changes."


@dataclass(frozen=True)
class Attached:
    name: str
    text: str
    # Where it was read from, if that is known.
    file: Path | None = None


@dataclass(frozen=True)
class Diagnostic:
    """What an editor has marked. Its line and column are 1-based."""

    uri: str | None
    line: int
    column: int
    severity: str
    message: str
    source: str = ""
    related: Sequence["Diagnostic"] = ()


@dataclass(frozen=True)
class Question:
    # With a place it may be empty, to find what is related to that code.
    text: str
    # What "this code" means.
    place: Place | None = None
    # Folders, files or globs that narrow the search.
    paths: Sequence[str] = ()
    # The one that it follows up on.
    conversation: str | None = None
    # It is about the changes since this revision. An empty one is the default branch.
    diff: str | None = None
    # It is about the past of its place, so git is waited for.
    why: bool = False
    # "This code" also means these. They need a `place`.
    more_places: Sequence[Place] = ()
    attachments: Sequence[Attached] = ()
    diagnostics: Sequence[Diagnostic] = ()
    # For this question alone.
    model: str | None = None

    def __post_init__(self) -> None:
        if max(len(self.more_places) + 1, len(self.attachments)) > MOST_CARRIED:
            raise FootnoteError(f"A question can carry {MOST_CARRIED} places, and as many texts.")
        texts = [each.text for each in self.attachments] + [d.message for d in self.diagnostics]
        _check_size([self.text, *texts])


def _check_size(texts: Sequence[str]) -> None:
    if sum(len(text.encode(errors="replace")) for text in texts) > MOST_BYTES:
        raise FootnoteError(TOO_LARGE)


def checked(text: str, name: str) -> str:
    if not text.strip():
        raise FootnoteError(f"The {name} is empty.")
    _check_size([text])
    return text if isinstance(text, Guessed) else text.encode(errors="replace").decode()
