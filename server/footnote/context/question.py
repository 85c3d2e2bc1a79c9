"""A question, and all that it carries."""

from collections.abc import Sequence
from dataclasses import dataclass

from footnote.base.errors import FootnoteError
from footnote.context.place import Place

LONGEST_QUERY = 20_000
WHY = "Why is this here?"
REVIEW = "Review my changes."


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


def checked(text: str, name: str) -> str:
    if not text.strip():
        raise FootnoteError(f"The {name} is empty.")
    if len(text) > LONGEST_QUERY:
        raise FootnoteError(f"The {name} is longer than {LONGEST_QUERY:,} characters.")
    return text.encode(errors="replace").decode()
