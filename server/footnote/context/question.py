"""A question, and all that it carries."""

from collections.abc import Sequence
from dataclasses import dataclass

from footnote.base.errors import FootnoteError
from footnote.context.place import Place

LONGEST_QUERY = 20_000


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


def checked(text: str, name: str) -> str:
    if not text.strip():
        raise FootnoteError(f"The {name} is empty.")
    if len(text) > LONGEST_QUERY:
        raise FootnoteError(f"The {name} is longer than {LONGEST_QUERY:,} characters.")
    return text.encode(errors="replace").decode()
