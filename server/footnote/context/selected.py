"""The code that the question is about, and what is related to it."""

from footnote.base.printable import line_range, one_line
from footnote.context.carried import SELECTED_SHARE
from footnote.context.provider import Provider
from footnote.evidence.budget import Budget, fair_shares
from footnote.evidence.cells import in_cell
from footnote.evidence.document import Selection
from footnote.navigate.related import SHARE, add_related, add_selected

MOST_RELATED = 3
UNPARSED = (
    "{} is too large or too complex to parse whole, so its definitions, and the code that is "
    "related to them, may be missing."
)


class Selected(Provider):
    def fill(self, budget: Budget) -> None:
        if not (selections := self.carried.selections):
            return
        names = ", ".join(map(_name, selections))
        budget.note(f'"This code" is {names}, which the user is asking about.')
        for selection in selections:
            if line := selection.cursor:
                text = one_line(selection.document.lines[line - 1]) or "(blank)"
                budget.note(f"The cursor is on line {line} of {selection.document.path}: {text}")
        budget.allow_more(len(selections) - 10)
        sizes = [selection.size for selection in selections]
        room = budget.room(SELECTED_SHARE + 0.05 if self.carried.excerpts else SHARE)
        for selection, size in zip(selections, fair_shares(sizes, room), strict=True):
            add_selected(self.sources.snapshot, selection, budget, size)


class Related(Provider):
    def fill(self, budget: Budget) -> None:
        for selection in self.carried.selections[:MOST_RELATED]:
            add_related(self.sources.snapshot, selection, budget)
            if self.sources.index.outline(selection.document).is_partial:
                budget.notices.append(UNPARSED.format(selection.document.path))


def _name(selection: Selection) -> str:
    name = selection.document.origin.name(selection.document.path)
    start, end = selection.start_line, selection.end_line
    cell = in_cell(selection.document.sections, start, end)
    return f"{name}:{line_range(start, end)}" + (f" ({cell.label})" if cell else "")
