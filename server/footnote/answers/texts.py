"""The read-only text that a reference's lines refer to, where that is no file."""

from collections.abc import Iterable
from dataclasses import dataclass

from footnote.answers.model import Answer
from footnote.base.errors import FootnoteError
from footnote.base.printable import one_line


@dataclass(frozen=True)
class Text:
    # For an editor's tab. Its ending chooses the highlighting.
    name: str
    text: str


def as_sent(uri: str, answers: Iterable[Answer]) -> Text:
    """From the passages that were stored. A line that was never sent is blank."""
    passages = [passage for answer in answers for passage in answer.passages if passage.uri == uri]
    if not passages:
        raise FootnoteError("That text is in no stored answer with this id.")
    lines = {n: line for p in passages for n, line in enumerate(p.text.split("\n"), p.start_line)}
    text = "".join(f"{lines.get(number, '')}\n" for number in range(1, max(lines) + 1))
    return Text(one_line(passages[0].name.rpartition("/")[2], 80), text)
