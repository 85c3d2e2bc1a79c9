"""The evidence for a question: every provider, under one budget."""

from functools import partial

from footnote.context.history.changes import Changes
from footnote.context.history.lineage import Lineage
from footnote.context.matches import Matches
from footnote.context.orientation import Orientation
from footnote.context.place import select
from footnote.context.provider import Context, Sources
from footnote.context.question import Question
from footnote.context.selected import Selected
from footnote.context.unseen import Unseen
from footnote.evidence.budget import Budget
from footnote.evidence.document import Passage
from footnote.index.snapshot import Snapshot

# In the order in which they take from the budget.
PROVIDERS = (Selected, Lineage, Changes, Matches, Unseen, Orientation)


def gather(question: Question, sources: Sources) -> Context:
    # Only now are the ignore rules sure to be current.
    selection = select(sources.index, question.place) if question.place else None
    budget = Budget(sources.settings.context_characters, partial(_lines, sources.snapshot))
    providers = [kind(question, selection, sources) for kind in PROVIDERS]
    for provider in providers:
        provider.start()
    for provider in providers:
        provider.fill(budget)
    found = budget.found()
    return Context(found.passages, found.notices, found.notes, selection, budget.orientation)


def _lines(snapshot: Snapshot, near: Passage, start: int, end: int) -> Passage | None:
    file = snapshot.file(near.uri) if near.origin.can_change else None
    document = snapshot.document(file) if file else None
    return document.passage(start, end) if document and end <= len(document.lines) else None
