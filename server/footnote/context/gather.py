"""The evidence for a question: every provider, under one budget."""

from functools import partial

from footnote.context.attached.provider import Attachments, Touched
from footnote.context.carried import unpack
from footnote.context.history.changes import Changes
from footnote.context.history.lineage import Lineage
from footnote.context.libraries.provider import Libraries
from footnote.context.locks import Locks
from footnote.context.matches import Matches
from footnote.context.named import Named
from footnote.context.orientation import Orientation
from footnote.context.provider import Context, Sources
from footnote.context.question import Question
from footnote.context.selected import Related, Selected
from footnote.context.unseen import Unseen
from footnote.evidence.budget import Budget
from footnote.evidence.document import Passage
from footnote.index.snapshot import Snapshot

# In the order in which they take from the budget.
PROVIDERS = (
    Locks,
    Selected,
    Attachments,
    Named,
    Touched,
    Related,
    Libraries,
    Lineage,
    Changes,
    Matches,
    Unseen,
    Orientation,
)


def gather(question: Question, sources: Sources) -> Context:
    # Only now are the ignore rules sure to be current.
    question, carried, notices = unpack(question, sources)
    budget = Budget(sources.settings.context_characters, partial(_lines, sources.snapshot))
    budget.notices += notices
    providers = [kind(question, carried, sources) for kind in PROVIDERS]
    for provider in providers:
        provider.start()
    for provider in providers:
        provider.fill(budget)
    found = budget.found()
    attached = [excerpt.whole for excerpt in carried.excerpts if excerpt.whole]
    about = providers[0].selection, budget.orientation, question.text, attached
    return Context(found.passages, found.notices, found.notes, *about)


def _lines(snapshot: Snapshot, near: Passage, start: int, end: int) -> Passage | None:
    file = snapshot.file(near.uri) if near.origin.can_change else None
    return snapshot.lines(file, start, end) if file else None
