"""The code that the question is about, and what is related to it."""

from footnote.base.printable import line_range
from footnote.context.provider import Provider
from footnote.evidence.budget import Budget
from footnote.navigate.related import add_related


class Selected(Provider):
    def fill(self, budget: Budget) -> None:
        if selection := self.selection:
            name = selection.document.origin.name(selection.document.path)
            lines = line_range(selection.start_line, selection.end_line)
            budget.note(f'"This code" is {name}:{lines}, which the user is asking about.')
            add_related(self.sources.snapshot, selection, budget)
