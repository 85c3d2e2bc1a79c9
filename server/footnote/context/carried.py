"""What a question carries, worked out once for all the providers."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache

from footnote.base.errors import FootnoteError
from footnote.base.text import Guessed
from footnote.context.place import select
from footnote.context.provider import Carried, Excerpt, Sources
from footnote.context.question import LONGEST_QUERY, Attached, Diagnostic, Question
from footnote.index import guesses
from footnote.search import places
from footnote.search.subject import has_subject

# Of a question that is too long, so much of each end stays in it. All of it is attached.
KEPT_END = 1500
SEE_ATTACHED = '\n[… the middle is in the attachment "question" …]\n'
# With attachments, selections take no more of the budget.
SELECTED_SHARE = 0.4
# These point at the attachment, and say nothing of the code.
_POINTING = re.compile(
    r"(?i)\b(?:review|diff|patch|change|commit|log|output|trace(?:back)?|error|warning|bug|fail"
    r"|failure|crash|happen|went|fix|cause|problem|issue|attach|attachment|find|help|anything)"
    r"(?:s|d|es|ed|ing)?\b"
)


def unpack(question: Question, sources: Sources) -> tuple[Question, Carried, list[str]]:
    """Also the question as it is to be sent, and the notices of what was taken out of it."""
    wanted = dict.fromkeys([question.place, *question.more_places] if question.place else ())
    selections = [select(sources.index, place, sources.settings) for place in wanted]
    text = query = question.text
    found, notices = list[Excerpt](), list[str]()
    if question.attachments or question.diagnostics or "\n" in text or text[LONGEST_QUERY:]:
        from footnote.context.attached.screen import Screen
        from footnote.context.attached.texts import clean, excerpts

        screen, attachments = Screen(sources), list(question.attachments)
        pasted = screen.screened(clean(text))
        text = query = "\n".join(pasted.lines)
        notices = pasted.notices("the question")
        if text[LONGEST_QUERY:]:
            attachments.insert(0, Attached("question", text))
            first, last = text[:KEPT_END], text[-KEPT_END:]
            # People ask before what they paste, or after it.
            query = "\n".join((first.partition("\n")[0], last.rstrip().rpartition("\n")[2]))
            text = first + SEE_ATTACHED + last
        if question.diagnostics:
            rows = _rows(question.diagnostics, sources)
            attachments.insert(0, Attached("diagnostics", "\n".join(rows)))
        total = sources.settings.context_characters
        selected = min(sum(each.size for each in selections), int(SELECTED_SHARE * total))
        if found := excerpts(attachments, screen, query, total, selected):
            words = [query] * has_subject(_POINTING.sub("", query))
            query = "\n".join([*words, *(each.gist for each in found)]).strip()[:LONGEST_QUERY]
    given = [("the question", question.text), *((a.name, a.text) for a in question.attachments)]
    notices += guesses.notices([(n, t.encoding) for n, t in given if isinstance(t, Guessed)])
    named = places.find(sources.snapshot, "\n".join([text, *(each.prose for each in found)]))
    return replace(question, text=text), Carried(query, selections, found, named), notices


def _rows(diagnostics: Sequence[Diagnostic], sources: Sources) -> Iterator[str]:
    """As a compiler writes them, so that their places are found like any others."""

    @cache
    def path_of(uri: str) -> str | None:
        with suppress(FootnoteError):  # A related place may lie in an excluded file.
            return sources.index.document(uri).path
        return None

    for each in (each for first in diagnostics for each in (first, *first.related)):
        if (path := path_of(each.uri) if each.uri else "") is not None:
            where = f"{path}:{each.line}:{each.column}: " * bool(path)
            if cell := sources.index.notebook_of(each.uri or "")[1]:
                where = f"{path} (cell {cell}, its line {each.line}): "
            source = f" [{each.source}]" if each.source else ""
            yield f"{where}{each.severity}: {each.message}{source}"
